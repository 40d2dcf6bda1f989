from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from deepconvart import SizeWarning, load_style, paint
from deepconvart.images import Picture, Size, decode
from deepconvart.methods.base import canvas_input_size
from deepconvart.runtime.models import MODELS
from deepconvart.settings import CanvasSettings
from deepconvart.stages.enlarge import enlarge
from deepconvart.stages.photo import read_photo
from deepconvart.stages.task import Canvas, Task
from tests import pictures
from tests.pictures import difference, fineness, saved


@given(st.integers(1, 900), st.integers(1, 900), st.floats(0.5, 2), st.floats(0, 1), st.booleans())
@example(1, 1, 1, 1, True)
@example(20000, 1, 1, 0.5, False)
@example(30, 9000, 2, 1, False)
def test_the_result_has_the_photos_shape(width, height, stroke, weight, preserve):
    photo = pictures.photo().resize((width, height))
    result = paint(photo, "udnie", size=256, stroke=stroke, style_weight=weight, preserve_color=preserve)
    assert (result.size, result.mode) == ((width, height), "RGB")


def test_paths_bytes_and_images_give_one_picture(photo, tmp_path):
    photo.save(path := tmp_path / "photo.png")
    assert len({paint(each, "udnie").tobytes() for each in (photo, path, str(path), path.read_bytes())}) == 1


@pytest.mark.parametrize("style", ["starry-night", "udnie"])
def test_a_large_result_looks_like_its_preview_and_is_sharp(photo, style):
    preview, large = (paint(photo, style, output_size=side) for side in (768, 3072))
    assert difference(large.reduce(8), preview.reduce(2)) < 3
    assert fineness(large, 0.4) > 1.5 * fineness(preview.resize(large.size, Image.Resampling.BICUBIC), 0.4)


def test_a_large_sky_has_no_seam_frame_or_checkerboard(monkeypatch):
    def grey_sky():
        sky = Image.new("RGB", (2048, 1365), "skyblue")
        return np.asarray(paint(sky, "la-grande-jatte", size=2048, layers=1).convert("L"), float)

    tiled = grey_sky()
    monkeypatch.setitem(MODELS, "lite", replace(MODELS["lite"], tile_side=4000))
    error = np.abs(tiled - grey_sky())
    assert 0 < error.mean() < 1.5
    for lines, errors in ((tiled, error), (tiled.T, error.T)):
        assert errors.mean(1).max() < 2
        assert abs(lines[:24].mean() - lines.mean()) < 12
        assert abs(lines[::2].mean() - lines[1::2].mean()) < 1


@pytest.mark.parametrize("colour", ["black", "white", "#020308", "skyblue"])
@pytest.mark.parametrize("encoder", ["lite", "vgg"])
def test_flat_pictures_and_screenshots_get_the_styles_colours(colour, encoder):
    screenshot = Image.new("RGB", (400, 300), colour)
    ImageDraw.Draw(screenshot).text((20, 20), "Hello", fill="red", font_size=40)
    for photo in (Image.new("RGB", (400, 300), colour), screenshot):
        pixels = np.asarray(paint(photo, "starry-night", encoder=encoder, size=256, layers=1))
        red, _, blue = pixels.mean((0, 1))
        assert 40 < red < blue < 180
        assert pixels.std((0, 1)).min() > 10
        layered = np.asarray(paint(photo, "starry-night", encoder=encoder, size=256).convert("L"))
        assert (layered.mean() > 110) == (colour in {"white", "skyblue"})
        assert layered.std() > 4


def test_transparency_is_handed_back_and_what_it_hides_has_no_effect(photo):
    alpha = Image.linear_gradient("L").resize(photo.size)
    alpha.paste(0, (0, 0, 200, 400))
    results = []
    for hidden in ("black", "magenta"):
        image = photo.copy()
        image.paste(hidden, (0, 0, 200, 400))
        image.putalpha(alpha)
        results.append(paint(saved(image, "PNG"), "udnie"))
    assert difference(*results) == 0
    assert difference(results[0].getchannel("A"), alpha) == 0


@pytest.mark.parametrize(
    ("settings", "side"),
    [({}, 750), ({"style_weight": 0.9}, 3000), ({"subject": "photo"}, 3000), ({"preserve_color": True}, 3000)],
)
def test_a_jpeg_is_decoded_whole_only_if_its_own_pixels_will_show(photo, settings, side):
    file = saved(photo.resize((3000, 2000)), "JPEG")
    picture = read_photo(file, CanvasSettings(**{"size": 256} | settings), canvas_input_size)
    assert (picture.pixels.shape[1], picture.size) == (side, (3000, 2000))


def test_a_huge_photos_transparency_is_read_whole(photo, monkeypatch):
    monkeypatch.setattr(decode, "LARGE", 1000)
    image = photo.resize((1500, 1000))
    image.putalpha(alpha := Image.effect_noise(image.size, 60))
    assert difference(paint(saved(image, "TIFF"), "udnie", size=256).getchannel("A"), alpha) == 0


def test_bristle_marks_show_in_oil_and_not_in_a_wash_or_on_a_smooth_canvas():
    def marks(canvas, style):
        task = Task(Picture(canvas, None, Size(64, 64)), load_style(style), CanvasSettings(), Size(166, 166))
        along_stripes = enlarge(task, Canvas(canvas))[..., 1].astype(np.float32)
        return cv2.blur(along_stripes - along_stripes.mean(1, keepdims=True), (7, 1)).std()

    smooth = np.full((64, 64, 3), 128, np.uint8)
    striped = smooth + np.uint8(np.arange(64) % 8 < 4)[:, None, None] * np.uint8(30)
    assert marks(striped, "udnie") > 1.5 * max(marks(striped, "signac-ciboure"), marks(smooth, "udnie"))


def test_a_photo_over_the_result_limit_is_painted_smaller_and_the_caller_told(photo, monkeypatch):
    monkeypatch.setattr("deepconvart.stages.sizes.MAX_OUTPUT_PIXELS", 60_000)
    with pytest.warns(SizeWarning, match="300x200"):
        assert paint(photo, "udnie").size == (300, 200)


def test_progress_rises_to_one(photo):
    paint(photo, "udnie", size=256, output_size=1200, progress=(shares := []).append)
    assert len(shares) > 2
    assert shares == sorted(shares)
    assert shares[-1] == 1
