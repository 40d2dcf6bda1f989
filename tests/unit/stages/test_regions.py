import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

import deepconvart
from deepconvart.errors import ImageError, SettingError
from tests import pictures
from tests.pictures import difference, half_mask, saved

LEFT, RIGHT = np.s_[:, :280], np.s_[:, 320:]


def paint(photo, style, **settings):
    return np.asarray(deepconvart.paint(photo, style, size=256, **settings))


@pytest.mark.parametrize("method", ["deepconvart1", "deepconvart2", "stylebank"])
def test_each_style_goes_where_its_mask_is(photo, method):
    both = paint(photo, ["udnie", "the-kiss"], method=method, mask=[half_mask(), ImageOps.invert(half_mask())])
    assert difference(both[LEFT], paint(photo, "udnie", method=method)[LEFT]) == 0
    assert difference(both[RIGHT], paint(photo, "the-kiss", method=method)[RIGHT]) == 0


def test_the_rest_stays_the_photo_beyond_a_soft_edge(photo):
    whole, half = paint(photo, "starry-night"), paint(photo, "starry-night", mask=half_mask((600, 400)))
    assert difference(half[RIGHT], np.asarray(photo)[RIGHT]) == 0
    shares = [
        difference(half[:, x], np.asarray(photo)[:, x]) / difference(whole[:, x], np.asarray(photo)[:, x])
        for x in range(290, 310)
    ]
    assert sum(0.05 < share < 0.95 for share in shares) >= 4


def test_overlapping_masks_share_by_weight(photo):
    white = Image.new("L", (60, 40), 255)
    expected = 0.75 * paint(photo, "udnie") + 0.25 * paint(photo, "the-kiss")
    assert difference(paint(photo, {"udnie": 3, "the-kiss": 1}, mask=[white, white]), expected) < 0.5


def test_a_mask_means_the_same_however_it_is_saved(photo):
    mask = half_mask()
    layer = Image.new("RGBA", mask.size, "black")
    layer.putalpha(mask)
    deep = Image.fromarray(np.asarray(mask, np.uint16) * 257)
    expected = paint(photo, "udnie", mask=mask)
    for file in (saved(layer, "PNG"), saved(deep, "PNG"), saved(mask.convert("1"), "TIFF"), saved(mask, "JPEG")):
        assert difference(paint(photo, "udnie", mask=file), expected) < 0.1


@pytest.mark.parametrize("format", ["PNG", "HEIF"])
def test_a_mask_of_the_stored_pixels_is_turned_with_the_photo(photo, format):
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = saved(photo.rotate(90, expand=True), format, exif=exif.tobytes())
    upright = paint(turned, "udnie", mask=half_mask())
    assert upright.shape == (400, 600, 3)
    assert difference(paint(turned, "udnie", mask=half_mask().rotate(90, expand=True)), upright) == 0


@pytest.mark.parametrize(
    ("mask", "error", "message"),
    [
        (half_mask((100, 100)), ImageError, "not the shape of the photo"),
        (Image.new("L", (60, 40), 1), ImageError, "selects nothing"),
        ([half_mask()] * 3, SettingError, "not 3 for 2"),
        (7, SettingError, "mask"),
    ],
)
def test_a_wrong_mask_is_refused(photo, mask, error, message):
    with pytest.raises(error, match=message):
        paint(photo, ["udnie", "the-kiss"], mask=mask)


def test_found_regions_follow_what_is_in_the_photo():
    scene = np.asarray(pictures.painting().resize((300, 200))).copy()
    scene[:80] = (90, 150, 230)
    masks = [np.asarray(mask.resize((300, 200))) > 127 for mask in deepconvart.regions(Image.fromarray(scene), 2)]
    assert masks[0][85:].mean() > 0.98
    assert masks[1][:75].mean() > 0.98


@given(st.integers(1, 400), st.integers(1, 400), st.integers(2, 12))
def test_found_regions_divide_any_photo_and_fit_it_as_masks(width, height, count):
    photo = pictures.photo().resize((width, height))
    masks = deepconvart.regions(photo, count)
    assert len(masks) <= count
    # A squeezed cup may pass for an animal. Then the subject and the background divide the photo.
    assert any((sum(np.asarray(mask, int) for mask in some) == 255).all() for some in (masks, masks[:2]))
    assert deepconvart.paint(photo, "udnie", style_weight=0, mask=masks[0]).size == photo.size
