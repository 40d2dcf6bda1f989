from dataclasses import replace

import numpy as np
import pytest
from pydantic import Field

from deepconvart import paint
from deepconvart.errors import SettingError
from deepconvart.methods import METHODS, configure, flat_settings
from deepconvart.settings import Settings
from tests.pictures import detail_likeness, difference, fineness, rises

BOTH = ["deepconvart1", "deepconvart2"]
both_methods = pytest.mark.parametrize("method", BOTH)
with_stylebank = pytest.mark.parametrize("method", [*BOTH, "stylebank"])


def chroma(image):
    return np.asarray(image.convert("YCbCr"))[..., 1:]


@with_stylebank
def test_style_weight_runs_smoothly_from_the_photo_to_the_full_style(photo, method):
    weights = [0, 0.01, 0.1, 0.249, 0.251, 0.5, 0.75, 0.99, 1]
    changes = [difference(paint(photo, "starry-night", method=method, style_weight=w), photo) for w in weights]
    assert rises(changes)
    assert changes[0] == 0
    assert changes[1] < 1
    assert changes[4] - changes[3] < 0.5
    assert changes[-1] - changes[-2] < 1


def test_half_weight_is_not_a_double_exposure(photo):
    exposure = (np.asarray(photo, float) + paint(photo, "udnie")) / 2
    assert difference(paint(photo, "udnie", style_weight=0.5), exposure) > 5


@with_stylebank
def test_a_larger_stroke_is_coarser(photo, method):
    assert rises(fineness(paint(photo, "udnie", method=method, stroke=s, output_size=1024)) for s in (2, 1, 0.5))


@both_methods
def test_a_larger_size_is_finer(photo, method):
    assert rises(fineness(paint(photo, "udnie", method=method, size=s, output_size=1024)) for s in (256, 512, 1024))


@both_methods
def test_enhance_replaces_more_of_the_photos_detail(photo, method):
    assert rises(
        detail_likeness(paint(photo, "udnie", method=method, enhance=e), photo) for e in (1, 0.75, 0.5, 0.25, 0)
    )


@both_methods
def test_preserve_color_keeps_colours_and_takes_brushwork(photo, method):
    kept = paint(photo, "starry-night", method=method, preserve_color=True)
    assert difference(chroma(kept), chroma(photo)) < 2
    assert difference(chroma(paint(photo, "starry-night", method=method)), chroma(photo)) > 15
    assert difference(kept.convert("L"), photo.convert("L")) > 10


def test_the_seed_decides_the_picture(photo):
    assert paint(photo, "udnie", seed=1).tobytes() == paint(photo, "udnie", seed=1).tobytes()
    assert difference(paint(photo, "udnie", seed=1), paint(photo, "udnie", seed=2)) > 1


def test_methods_and_encoders_paint_differently(photo):
    results = [paint(photo, "udnie", method=m, encoder=e, size=256) for m in BOTH for e in ("lite", "vgg")]
    assert all(difference(a, b) > 3 for i, a in enumerate(results) for b in results[:i])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("style_weight", 1.1),
        ("style_weight", float("nan")),
        ("size", 255),
        ("stroke", "1,5"),
        ("encoder", "resnet"),
        ("layers", 5),
        ("subject", "person"),
        ("seed", -1),
        ("output_size", 9000),
        ("method", "magic"),
        ("strokes", 1),
    ],
)
def test_a_bad_setting_is_refused_by_name(photo, name, value):
    with pytest.raises(SettingError, match=name):
        paint(photo, "udnie", **{name: value})


@pytest.mark.parametrize("steps", [60, 61])
def test_a_setting_that_the_method_lacks_is_refused_whatever_its_value(photo, run, steps):
    with pytest.raises(SettingError, match="deepconvart2 has no setting 'steps'"):
        paint(photo, "udnie", steps=steps)
    photo.save("me.jpg")
    outcome = run("paint", "me.jpg", "-s", "udnie", "-o", "out.jpg", "--steps", steps)
    assert outcome == (1, [], ["deepconvart2 has no setting 'steps'"])


def test_methods_may_define_one_name_differently(monkeypatch):
    class Longer(Settings):
        steps: int = Field(default=5000, le=9000)

    monkeypatch.setitem(METHODS, "longer", replace(METHODS["gatys"], settings=Longer))
    assert [configure(method, {})[1].steps for method in ("gatys", "longer")] == [60, 5000]
    assert configure("longer", {"steps": 2000})[1].steps == 2000
    with pytest.raises(SettingError, match="steps=2000"):
        configure("gatys", {"steps": 2000})
    assert (flat_settings()["steps"].metadata, flat_settings()["size"].default) == ([], 768)
