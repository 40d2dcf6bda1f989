import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data

import deepconvart
from deepconvart.styles.presets import presets
from tests.pictures import detail_likeness, difference

PORTRAIT = Image.fromarray(data.astronaut())
FACE, CHEEKS, SUIT, WALL = np.s_[90:150, 195:255], np.s_[115:140, 195:255], np.s_[260:335, 100:200], np.s_[:150, 400:]
EYES = np.s_[92:110, 192:258]
# From very light to very dark: steps 2, 5, 7 and 9 of the Monk Skin Tone scale.
SKIN_TONES = [(243, 231, 219), (215, 189, 150), (130, 92, 67), (58, 49, 42)]


def paint(style="starry-night", photo=PORTRAIT, **settings):
    return np.asarray(deepconvart.paint(photo, style, size=512, **settings))


def lab(pixels):
    """The mean colour, in CIELAB."""
    return cv2.cvtColor(pixels.mean((0, 1), np.float32, keepdims=True) / 255, cv2.COLOR_RGB2Lab)[0, 0]


def with_skin(tone):
    """The portrait's head and shoulders, 256 pixels a side, with the face in another tone."""
    pixels, face = data.astronaut(), np.zeros((512, 512), np.float32)
    face = cv2.GaussianBlur(cv2.ellipse(face, (224, 122), (48, 64), 0, 0, 360, 1, -1), (0, 0), 3)[..., None]
    gain = np.divide(tone, pixels[CHEEKS].mean((0, 1)))
    return (pixels * (1 + face * (gain - 1))).clip(0, 255).astype(np.uint8)[:256, 96:352]


@pytest.mark.parametrize("style", presets())
def test_skin_of_every_tone_keeps_its_lightness_and_hue(style):
    group = np.hstack([with_skin(tone) for tone in SKIN_TONES])
    result = np.asarray(deepconvart.paint(Image.fromarray(group), style, size=724))
    for index in range(len(SKIN_TONES)):
        before, after = (lab(each[115:140, 256 * index + 99 : 256 * index + 159]) for each in (group, result))
        assert abs(after[0] - before[0]) < 4
        if not presets()[style].tones.monochrome:
            assert np.linalg.norm(after[1:] - before[1:]) < 4


@pytest.mark.parametrize("method", ["deepconvart1", "deepconvart2", "brushwork", "stylebank", "quilt"])
def test_the_three_treatments_of_a_subject(method, painting):
    style = Image.fromarray(np.asarray(painting)[..., ::-1]) if method == "quilt" else "starry-night"
    settings = {"method": method} | ({"passes": 1} if method == "quilt" else {})
    natural, painted, kept = (paint(style, subject=each, **settings) for each in ("natural", "painted", "photo"))
    photo = np.asarray(PORTRAIT)
    assert np.linalg.norm(lab(natural[CHEEKS]) - lab(photo[CHEEKS])) < 5
    assert np.linalg.norm(lab(painted[CHEEKS]) - lab(photo[CHEEKS])) > 10
    assert difference(kept[FACE], photo[FACE]) == difference(kept[SUIT], photo[SUIT]) == 0
    assert min(difference(each[WALL], photo[WALL]) for each in (natural, painted, kept)) > 15


def test_clothes_get_strokes_and_eyes_stay_sharp():
    result, photo = paint(), np.asarray(PORTRAIT)
    suit, eyes = (detail_likeness(Image.fromarray(result[at]), Image.fromarray(photo[at])) for at in (SUIT, EYES))
    assert eyes > 0.8
    assert suit < eyes - 0.2


def test_white_fur_gets_strokes():
    white = Image.fromarray(255 - (255 - np.asarray(Image.fromarray(data.chelsea()).convert("L").convert("RGB"))) // 3)
    assert np.asarray(deepconvart.find_subject(white))[200:280, 40:120].mean() > 240
    before, after = (np.asarray(x, np.float32)[200:280, 40:120, 1] for x in (white, paint(photo=white)))
    assert (after - cv2.blur(after, (9, 9))).std() > 2 * (before - cv2.blur(before, (9, 9))).std()


def test_in_a_drawing_the_subject_takes_its_colour():
    result = paint("sleep-of-reason")
    assert np.linalg.norm(lab(result[SUIT])[1:] - lab(result[WALL])[1:]) < 4


def test_a_photo_without_a_subject_is_the_same_under_all_three(photo):
    results = [paint(photo=photo, subject=each, preserve_color=True) for each in ("natural", "painted", "photo")]
    assert len({each.tobytes() for each in results}) == 1


def test_kept_colours_leave_the_subjects_lightness_alone():
    assert abs(lab(paint("great-wave", preserve_color=True)[CHEEKS])[0] - lab(np.asarray(PORTRAIT)[CHEEKS])[0]) < 4


def test_a_large_portrait_looks_like_its_preview():
    preview, large = (deepconvart.paint(PORTRAIT, "starry-night", size=384, output_size=side) for side in (384, 1536))
    assert difference(large.reduce(8), preview.reduce(2)) < 3


def test_the_found_subject_works_as_a_mask():
    mask = deepconvart.find_subject(PORTRAIT)
    assert (mask.mode, mask.size) == ("L", PORTRAIT.size)
    result, photo = paint(mask=ImageOps.invert(mask)), np.asarray(PORTRAIT)
    assert difference(result[FACE], photo[FACE]) == 0
    assert difference(result[WALL], paint()[WALL]) == 0


def test_regions_begin_with_the_subject_and_the_background():
    subject, background, *parts = (np.asarray(mask, int) for mask in deepconvart.regions(PORTRAIT, 5))
    assert subject[FACE].min() == background[WALL].min() == 255
    assert (subject + background == 255).all()
    assert len(parts) == 3
    assert (sum(parts) == 255 * (background > 127)).all()
    assert len(deepconvart.regions(PORTRAIT, 3)) == 2
