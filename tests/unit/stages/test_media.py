import cv2
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from deepconvart import load_style, paint
from deepconvart.images import Picture, Size
from deepconvart.settings import CanvasSettings
from deepconvart.stages.media import MARKS, apply_technique
from deepconvart.stages.task import Task
from deepconvart.styles.presets import Preset, presets
from deepconvart.styles.technique import Technique
from tests import pictures
from tests.pictures import difference, rises

RAMP = np.broadcast_to(np.linspace(20, 235, 384)[:, None], (256, 384, 3)).astype(np.uint8)


def preset_with(**technique):
    return Preset(presets()["udnie"].entry.model_copy(update={"technique": Technique(**technique)}))


def worked(pixels, **technique):
    task = Task(
        Picture(pixels, None, Size.of(pixels)),
        preset_with(**technique),
        CanvasSettings.model_construct(size=max(Size.of(pixels))),
        Size.of(pixels),
    )
    return apply_technique(task, pixels)


def grey(image):
    return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2GRAY).astype(float)


@pytest.mark.parametrize("mark", ["chalk", "engraving", "wash", "flat", "tiles"])
def test_marks_show_and_add_up_to_the_tone(mark):
    result = grey(worked(RAMP, **{mark: 1}))
    assert difference(result, grey(RAMP)) > 3
    assert abs(result - grey(RAMP)).max() > 12
    assert abs((result - grey(RAMP)).reshape(256, 4, -1).mean((0, 2))).max() < 7


@pytest.mark.parametrize("name", ["signac-ciboure", "leonardo-red-chalk", "xu-wei-grapes"])
def test_paper_is_left_bare_in_the_lights_and_the_margin(name):
    result = grey(paint(Image.fromarray(RAMP), name, size=384))
    for bare in (result[:, -24:], result[:2]):
        assert np.median(bare) > 222
    assert result[:, -24:].std() < 6
    assert result[60:200, 30:60].mean() < 130


def test_lines_are_drawn_on_outlines_and_nowhere_else():
    disc = cv2.circle(np.full((256, 256, 3), 220, np.uint8), (128, 128), 70, (150,) * 3, -1, cv2.LINE_AA)
    darkened = grey(disc) - grey(worked(disc, outlines=1))
    from_edge = abs(np.hypot(*(np.indices((256, 256)) - 128)) - 69)
    assert darkened[from_edge < 1].mean() > 30
    assert darkened[from_edge > 6].max() == 0


def test_blocks_take_the_paintings_colours_and_spare_the_subject():
    person = Image.fromarray(pictures.data.astronaut())
    result, plain = (np.asarray(paint(person, preset_with(blocks=x, joints=1), size=512)) for x in (1, 1e-3))
    assert difference(result[:150, 400:], plain[:150, 400:]) > 15
    assert difference(result[100:140, 200:250], plain[100:140, 200:250]) < 1


def test_a_technique_follows_strength_and_blends_and_a_single_pass_has_none(photo):
    def small(style, **settings):
        return paint(photo, style, size=256, output_size=256, **settings)

    engraved = preset_with(engraving=1)
    assert rises(difference(*(small(x, style_weight=w) for x in (engraved, "udnie"))) for w in (0, 0.3, 0.6, 1))
    assert load_style({engraved: 1, "udnie": 3}).technique == Technique(engraving=0.25)
    assert difference(small(engraved, layers=1), small("udnie", layers=1)) == 0


@given(st.integers(1, 60), st.integers(1, 60), st.sampled_from([0, 128, 255, None]))
@example(1, 1, 0)
@example(3000, 1, None)
@pytest.mark.filterwarnings("error")
def test_every_mark_takes_any_shape_and_a_flat_picture(width, height, level):
    pixels = np.asarray(pictures.photo().resize((width, height)))
    pixels = pixels if level is None else np.full_like(pixels, level)
    everything = {mark.__name__: 0.5 for mark in MARKS} | {"forms": 1, "colour": 1, "bare": 1, "joints": 1}
    assert worked(pixels, **everything).shape == pixels.shape
