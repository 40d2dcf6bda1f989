import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from skimage import data

import deepconvart
from deepconvart.errors import StyleError
from deepconvart.styles.frames import without_frame
from tests import pictures
from tests.pictures import detail_likeness, difference, fineness, rises

ART = deepconvart.load_style(pictures.painting())
MAGENTA = (255, 0, 255)


def paint(photo, style=ART, **settings):
    return deepconvart.paint(photo, style, **{"method": "brushwork", "size": 256, "output_size": 256} | settings)


def test_it_has_the_paintings_texture_and_the_photos_forms(photo):
    result, layers = paint(photo), paint(photo, method="deepconvart2")
    assert difference(result, layers) > 4
    assert detail_likeness(result, photo.resize(result.size)) < detail_likeness(layers, photo.resize(result.size))
    thumbnails = [np.asarray(each.convert("L").resize((32, 21))).ravel() for each in (result, photo)]
    assert np.corrcoef(thumbnails)[0, 1] > 0.85


@pytest.mark.parametrize("style", ["starry-night", "signac-ciboure", ["udnie", ART]])
def test_presets_and_blends_with_them_are_painted_from_dictionaries(photo, style):
    assert 3 < difference(paint(photo, style), paint(photo, style, method="deepconvart2")) < 25


def test_a_blend_takes_patches_from_each_painting(photo, painting):
    blue = deepconvart.load_style(Image.fromarray(np.asarray(painting)[..., ::-1]))
    first = paint(photo)
    assert rises(difference(paint(photo, {ART: 1 - share, blue: share}), first) for share in (0, 0.5, 1))


def test_strength_stroke_and_seed(photo):
    small = photo.resize((256, 171))
    assert rises(difference(paint(photo, style_weight=weight), small) for weight in (0.1, 0.5, 1))
    assert rises(detail_likeness(paint(photo, stroke=x).reduce(2), small.reduce(2)) for x in (2, 1, 0.5))
    assert paint(photo, seed=1).tobytes() == paint(photo, seed=1).tobytes() != paint(photo, seed=2).tobytes()


def test_a_frame_a_mat_and_a_signature_do_not_turn_up(photo, painting):
    signed = painting.copy()
    ImageDraw.Draw(signed).text((400, 470), "Vincent", MAGENTA, font_size=28, stroke_width=1)
    scan = ImageOps.expand(ImageOps.expand(signed, 40, (0, 255, 0)), 25, MAGENTA)
    assert np.subtract(without_frame(np.asarray(scan)).shape[:2], 512) == pytest.approx([-16, -16], abs=16)
    red, green, blue = np.moveaxis(np.asarray(paint(photo, scan, output_size=768), int), -1, 0)
    assert (np.minimum(red, blue) - green).max() < 60
    assert (green - np.maximum(red, blue)).max() < 60


def test_a_painting_without_a_frame_is_whole(painting):
    assert without_frame(np.asarray(painting)).shape == (512, 512, 3)


def test_a_large_result_looks_like_its_preview_and_has_the_scans_grain(photo):
    preview, large = paint(photo), paint(photo, output_size=1536, progress=(shares := []).append)
    assert difference(large.reduce(12), preview.reduce(2).resize((128, 86))) < 6
    assert fineness(large, 0.4) > 1.5 * fineness(preview.resize(large.size, Image.Resampling.BICUBIC), 0.4)
    assert shares == sorted(shares)


def test_eyes_stay_sharp():
    portrait, eyes = Image.fromarray(data.astronaut()), (192, 92, 258, 110)
    assert detail_likeness(paint(portrait, size=512, output_size=512).crop(eyes), portrait.crop(eyes)) > 0.75


@settings(max_examples=6)
@given(*[st.integers(2, 400)] * 4)
@example(1, 1, 128, 128)
@example(4000, 9, 128, 3000)
def test_any_shape_of_photo_and_of_painting(width, height, art_width, art_height):
    photo, art = pictures.photo().resize((width, height)), pictures.painting().resize((art_width, art_height))
    assert paint(photo, art, output_size=None).size == photo.size


def test_a_flat_or_dull_painting_gives_a_readable_picture_and_a_blank_one_is_refused(photo, painting):
    fields = Image.new("RGB", (400, 400), "ivory")
    for box, colour in {
        (0, 0, 250, 250): "firebrick",
        (250, 250, 400, 400): "navy",
        (0, 330, 120, 400): "gold",
    }.items():
        ImageDraw.Draw(fields).rectangle(box, colour, "black", 6)
    for art in (fields, pictures.half_mask((400, 400)), painting.point(lambda level: 110 + level // 8)):
        thumbnails = [np.asarray(each.convert("L").resize((32, 21))).ravel() for each in (paint(photo, art), photo)]
        assert np.corrcoef(thumbnails)[0, 1] > 0.8
        assert thumbnails[0].std() > 15
    with pytest.raises(StyleError, match="blank"):
        paint(photo, Image.new("RGB", (300, 300), "grey"))
