from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from skimage import data

from deepconvart import paint, texture
from deepconvart.errors import SettingError, StyleError
from deepconvart.methods.quilt.seams import cheapest_seams
from deepconvart.methods.quilt.search import Search

SAMPLE = Image.fromarray(data.gravel()[:96, :96]).convert("RGB")


@given(st.integers(1, 6), st.integers(1, 4), st.integers(0, 1000))
def test_a_seam_is_the_cheapest_of_all_paths(length, width, seed):
    errors = np.random.default_rng(seed).integers(20, size=(2, length, width)).astype(np.float32)
    paths = [path for path in product(range(width), repeat=length) if np.abs(np.diff(path)).max(initial=0) <= 1]
    for each, seam in zip(errors, cheapest_seams(errors), strict=True):
        assert tuple(seam) in paths
        assert each[range(length), seam].sum() == min(each[range(length), path].sum() for path in paths)


@given(st.integers(8, 40), st.integers(8, 40), st.integers(1, 8), st.integers(0, 1000))
def test_the_search_agrees_with_trying_every_position(height, width, side, seed):
    random = np.random.default_rng(seed)
    source, block = (random.integers(-128, 128, (*n, 3)).astype(np.float32) for n in ((height, width), (side, side)))
    weights = random.random((side, side, 3), np.float32) / side**2
    windows = sliding_window_view(source, (side, side, 3))[:, :, 0]
    expected = (weights * (windows - block) ** 2).sum((2, 3, 4))
    np.testing.assert_allclose(Search(source, side).errors(block, weights, b""), expected, atol=0.2)


def jumps(pixels, axis):
    return np.abs(np.diff(np.asarray(pixels, float), axis=axis)).mean((1 - axis, 2))


def test_each_mode_hides_its_joins_better():
    roughness = [jumps(texture(SAMPLE, (300, 300), mode=mode).image, 1).max() for mode in ("random", "overlap", "seam")]
    assert roughness[0] > roughness[1] > roughness[2]


@given(st.integers(1, 150), st.integers(1, 150), st.integers(8, 40), st.sampled_from(["random", "overlap", "seam"]))
def test_a_texture_has_its_size_and_only_the_samples_pixels(width, height, block, mode):
    sample = Image.fromarray(np.asarray(SAMPLE) | 1)
    image, _ = texture(sample, (width, height), block=block, mode=mode, wrap=min(width, height) >= 2 * block)
    assert image.size == (width, height)
    assert (np.asarray(image) % 2 == 1).all()


@pytest.mark.parametrize("axis", [0, 1])
def test_a_wrapping_tile_meets_itself(axis):
    def join(wrap):
        steps = jumps(np.tile(texture(SAMPLE, (190, 190), wrap=wrap).image, (2, 2, 1)), axis)
        return steps[189] / steps.mean()

    assert join(wrap=True) < 1.5 < 2 < join(wrap=False)


def test_the_seams_are_drawn_and_the_seed_decides():
    image, seams = texture(SAMPLE, (120, 120))
    assert 0.03 < (np.asarray(image) != np.asarray(seams)).any(2).mean() < 0.25
    assert image.tobytes() == texture(SAMPLE, (120, 120)).image.tobytes()
    assert image.tobytes() != texture(SAMPLE, (120, 120), seed=1).image.tobytes()


def test_transfer_shows_the_photo_in_the_texture(photo):
    result = paint(photo, SAMPLE, method="quilt", size=256, output_size=256, block=16, passes=2)
    light = [np.asarray(each.convert("L").resize((32, 21))).ravel() for each in (result, photo)]
    assert np.corrcoef(light)[0, 1] > 0.85
    assert np.ptp(np.asarray(result), axis=2).max() == 0


def test_what_cannot_be_quilted_is_refused(photo):
    with pytest.raises(StyleError, match="96x96, which is smaller than a block of 97"):
        texture(SAMPLE, (200, 200), block=97)
    with pytest.raises(StyleError, match="smaller than a block"):
        paint(photo, SAMPLE.resize((20, 20)), method="quilt")
    with pytest.raises(StyleError, match="cannot blend"):
        paint(photo, [SAMPLE, photo], method="quilt")
    with pytest.raises(SettingError, match="two blocks"):
        texture(SAMPLE, (40, 200), wrap=True)
    with pytest.raises(SettingError, match="50 megapixels"):
        texture(SAMPLE, (10_000, 10_000))


@pytest.mark.parametrize("method", ["gatys", "quilt", "ustyle"])
def test_a_preset_cannot_serve_a_method_that_needs_pixels(photo, method):
    with pytest.raises(StyleError, match=r"'udnie' is a built-in style.*needs the painting itself"):
        paint(photo, "udnie", method=method)
