from itertools import groupby
from typing import get_args

import numpy as np
import pytest
from PIL import Image

from deepconvart import load_style, paint
from deepconvart.errors import StyleError
from deepconvart.styles.names import add_style
from deepconvart.styles.presets import Medium, Preset, pack, presets
from tests.pictures import difference, saved


def small(photo, style, **settings):
    return paint(photo, style, size=256, output_size=256, **settings)


def test_the_presets_are_credited_and_distinct_and_grouped_by_medium(photo):
    entries = [preset.entry for preset in presets().values()]
    assert len(entries) >= 36
    assert all(entry.title and entry.artist and entry.year for entry in entries)
    assert tuple(medium for medium, _ in groupby(entry.medium for entry in entries)) == get_args(Medium)
    results = [small(photo, name) for name in presets()]
    assert min(difference(a, b) for i, a in enumerate(results) for b in results[:i]) > 8


@pytest.mark.parametrize("encoder", ["lite", "vgg"])
def test_a_packed_preset_paints_like_its_painting(photo, painting, tmp_path, encoder):
    preset = Preset(presets()["udnie"].entry)
    preset.path = tmp_path / "packed.safetensors"
    preset.path.write_bytes(pack(style := load_style(painting), {}))
    assert difference(*(small(photo, each, encoder=encoder, layers=1) for each in (preset, style))) < 2
    assert difference(preset.atoms(0), style.atoms(0)) == difference(preset.colours, style.colours) == 0


def test_the_result_takes_the_paintings_colours(photo, painting):
    assert np.mean(small(photo, painting), (0, 1)) == pytest.approx(np.mean(painting, (0, 1)), abs=15)


@pytest.mark.parametrize("size", [(2, 2), (5000, 20), (40, 3000)])
def test_a_painting_of_any_shape_gives_its_colours(photo, painting, size):
    blue = Image.merge("RGB", painting.split()[::-1]).resize(size)
    result = small(photo, blue)
    got, wanted = (np.mean(each, (0, 1)) - np.mean(each) for each in (result, blue))
    assert got == pytest.approx(wanted, abs=8)
    assert np.std(result.convert("L")) > 10


@pytest.mark.parametrize("name", ["Starry Night", " starry_night ", "STARRY-NIGHT", "starry-night:3"])
def test_a_name_may_be_typed_loosely(name):
    assert load_style(name) is presets()["starry-night"]


def test_a_blend_moves_from_one_style_to_the_other(photo):
    first = small(photo, "starry-night")
    blends = [small(photo, {"starry-night": 1 - w, "the-scream": w}) for w in (0, 0.25, 0.5, 0.75, 1)]
    distances = [difference(blend, first) for blend in blends]
    assert distances == sorted(set(distances))
    assert distances[0] == difference(blends[-1], small(photo, "the-scream")) == 0
    assert difference(blends[1], small(photo, ["starry-night:3", ("the-scream", 1)])) == 0


def test_a_colon_in_a_file_name_is_not_a_weight(photo, painting, tmp_path):
    (path := tmp_path / "scan 12:30").write_bytes(saved(painting, "PNG"))
    assert difference(small(photo, [str(path), f"{path}:2"]), small(photo, painting)) < 1.5


@pytest.mark.parametrize(
    ("style", "cause"),
    [
        ("stary-night", "Did you mean 'starry-night'"),
        ("x" * 5000, "no style or file"),
        ("udnie:0,5", "must be a number"),
        (["udnie:-1", "senecio"], "0 or more"),
        (["udnie:nan", "senecio"], "0 or more"),
        (["udnie:0", "senecio:0"], "above 0"),
        ([], "No style"),
        (Image.new("RGB", (99, 99), "teal"), "blank"),
        (Image.effect_noise((99, 99), 90).convert("LA").point([*range(256), *[0] * 256]), "blank"),
    ],
    ids=range(9),
)
def test_a_bad_style_is_refused_with_the_cause(style, cause):
    with pytest.raises(StyleError, match=cause):
        load_style(style)


def test_a_kept_style_paints_like_its_painting_and_is_not_replaced_by_accident(photo, painting):
    assert add_style("Ma Peinture é", painting) == "ma-peinture-é"
    with pytest.raises(StyleError, match="already"):
        add_style("ma-peinture-é", photo)
    assert difference(small(photo, "ma peinture é"), small(photo, painting)) == 0
    add_style("ma-peinture-é", photo, replace=True)
    assert difference(small(photo, "ma-peinture-é"), small(photo, photo)) == 0


@pytest.mark.parametrize("name", ["../up", "a/b", "", "a:2", "x" * 61, "Udnie"])
def test_a_style_cannot_be_kept_under_a_path_or_a_presets_name(painting, name):
    with pytest.raises(StyleError):
        add_style(name, painting)
