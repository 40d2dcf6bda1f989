import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepconvart import load_style, paint
from deepconvart.styles import style as styles
from deepconvart.styles.dictionary import ATOMS, SIDE, Dictionary, learn_dictionary
from deepconvart.styles.presets import presets
from tests import pictures
from tests.pictures import difference

CELLS = np.asarray(pictures.painting())
DICTIONARY = Dictionary(learn_dictionary(CELLS, 0))


def test_a_painting_is_nearly_its_own_projection_in_every_pose():
    for turned in (CELLS, CELLS[::-1], CELLS[:, ::-1], CELLS.swapaxes(0, 1), np.rot90(CELLS)):
        projected = DICTIONARY.project(turned.copy())
        assert difference(projected, turned) < 0.8 * difference(cv2.GaussianBlur(turned, (0, 0), 3), turned)
        assert difference(projected, turned) < 0.9 * difference(np.roll(projected, 1, 0), turned)


def test_projection_removes_colour_fringes():
    def fringes(pixels):
        chroma = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)[..., 1:].astype(np.float32)
        return (chroma - cv2.GaussianBlur(chroma, (0, 0), 3)).std()

    fringed = np.dstack([np.roll(CELLS[..., channel], 2 * channel - 2, 1) for channel in range(3)])
    assert fringes(DICTIONARY.project(fringed)) < 0.4 * fringes(fringed)


def test_a_smooth_sky_in_a_foreign_colour_gets_no_grid_or_bands():
    sky = np.broadcast_to(np.linspace((20, 60, 160), (120, 190, 250), 300), (200, 300, 3)).astype(np.uint8)
    assert max(np.abs(np.diff(DICTIONARY.project(sky).astype(int), axis=axis)).max() for axis in (0, 1)) <= 3


@given(st.integers(1, 70), st.integers(1, 70))
def test_any_shape_is_projected(width, height):
    assert DICTIONARY.project(CELLS[:height, :width]).shape == (height, width, 3)


def test_a_painting_learns_its_dictionary_once(photo, painting, monkeypatch):
    calls = []
    monkeypatch.setattr(styles, "learn_dictionary", lambda *given: calls.append(1) or learn_dictionary(*given))
    style = load_style(painting)
    for each in (style, style, [style, "udnie"]):
        paint(photo, each, size=256, output_size=256)
    assert len(calls) == 1


@pytest.mark.parametrize("name", presets())
def test_a_preset_ships_its_dictionary(name):
    preset = presets()[name]
    assert [preset.atoms(level).shape for level in range(3)] == [(count, SIDE, SIDE, 3) for count in ATOMS]
    assert round(preset.tones.monochrome) == (preset.entry.medium in {"chalk", "ink", "engraving"})
