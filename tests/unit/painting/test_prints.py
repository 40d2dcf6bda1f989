import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as limited
from hypothesis import strategies as st
from PIL import ExifTags, Image
from skimage import data

import deepconvart
from deepconvart.errors import SettingError
from deepconvart.images import Size
from deepconvart.methods import METHODS, configure
from deepconvart.methods.base import canvas_input_size
from deepconvart.methods.ustyle.depth import read_map
from deepconvart.settings import CanvasSettings, Settings
from deepconvart.stages.framing import place
from deepconvart.stages.photo import read_photo
from deepconvart.stages.sizes import output_size
from deepconvart.stages.subject import Subject
from tests.clips import movie
from tests.pictures import difference, half_mask, saved

PORTRAIT = Size(3, 4)


def unpainted(photo, **settings):
    return deepconvart.paint(photo, "udnie", style_weight=0, **settings)


@pytest.mark.parametrize(
    ("spellings", "name", "pixels"),
    [
        (["16x20in", '16 x 20"', "16\u00d720 inches", "16\u2033 X 20\u2033", " 16 by 20 In."], "16x20in", (4800, 6000)),
        (["8.5x11in", "8\u00bd x 11\u201d", "8 1/2x11 inch", "8,50*11''"], "8.5x11in", (2550, 3300)),
        (["letter", "US Letter"], "letter", (2550, 3300)),
        (["a4", "DIN A 4"], "A4", (2480, 3508)),
        (["A2"], "A2", (4961, 7016)),
        (["24x18in"], "24x18in", (5400, 7200)),
        (["29,7x42cm", "29.7 cm x 42 centimetres"], "29.7x42cm", (3508, 4961)),
        (["300x400mm"], "300x400mm", (3543, 4724)),
        (["1' x 30cm"], "1ftx30cm", (3543, 3600)),
    ],
)
def test_sizes_are_read_as_people_type_them(spellings, name, pixels):
    for settings in (Settings(print_size=text) for text in [*spellings, name]):
        assert (settings.print_size, output_size(PORTRAIT, settings)) == (name, pixels)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"print_size": "16x20"}, "no unit: write 16x20in, 16x20cm"),
        ({"print_size": "800x600px"}, "set output_size"),
        ({"print_size": "0x20in"}, "from 1 mm"),
        ({"print_size": "1,000x700mm"}, "such as A3"),
        ({"print_size": ""}, "such as A3"),
        ({"print_size": "A3", "output_size": 100}, "print_size.*conflicts with output_size"),
        ({"print_size": "24x36in"}, "over 50 megapixels: dpi=240 would fit"),
        ({"print_size": "1x300in"}, "over 65,500 a side: dpi=218 would fit"),
        ({"print_size": "50x50m"}, "choose a smaller print"),
        ({"print_size": "A3", "dpi": 0}, "dpi=0"),
    ],
)
def test_a_bad_print_is_refused_with_its_cause(photo, settings, cause):
    with pytest.raises(SettingError, match=cause):
        unpainted(photo, **settings)


@given(st.text("0123456789x.,/ -\"'incmA\u00bd", max_size=12))
def test_any_text_is_a_size_or_a_setting_error(text):
    try:
        name = configure("deepconvart2", {"print_size": text})[1].print_size
    except SettingError:
        return
    assert Settings(print_size=name).print_size == name


@limited(max_examples=12)
@given(*[st.integers(1, 90)] * 2, *[st.integers(1, 12)] * 2, st.integers(10, 30))
def test_any_print_has_its_pixels_and_its_photos_orientation(width, height, across, down, dpi):
    result = unpainted(Image.new("RGBA", (width, height), (9, 9, 9, 99)), print_size=f"{across}x{down}in", dpi=dpi)
    assert sorted(result.size) == sorted((across * dpi, down * dpi))
    assert (result.width - result.height) * (width - height) >= 0
    assert (result.mode, result.info["dpi"]) == ("RGBA", (dpi, dpi))


@given(*[st.integers(25, 300)] * 2)
def test_the_advised_dpi_is_the_highest_that_fits(across, down):
    def size(dpi):
        return output_size(PORTRAIT, Settings(print_size=f"{across}x{down}in", dpi=dpi))

    with pytest.raises(SettingError) as refusal:
        size(300)
    dpi = int(re.search(r"dpi=(\d+)", str(refusal.value))[1])
    assert size(dpi).area <= 50e6
    with pytest.raises(SettingError):
        size(dpi + 1)


@given(st.integers(0, 90), st.integers(10, 90), st.floats(0.3, 0.9), st.booleans())
def test_a_head_is_kept_wherever_it_is(left, top, share, across):
    mask, faces = np.zeros((2, 100, 100), np.float32)
    mask[top - 5 :, left : left + 10] = faces[top : top + 10, left : left + 10] = 1
    for seen in (faces, 0 * faces):
        crop = place(Subject(mask, seen, 0 * faces, seen), *((share, 1) if across else (1, share)))
        assert crop.left - 0.01 <= left / 100 <= crop.left + crop.width - 0.09
        assert crop.top - 0.01 <= (top - 5) / 100 <= crop.top + crop.height - 0.14


def test_of_two_faces_that_do_not_fit_one_is_kept_whole():
    faces = np.zeros((100, 100), np.float32)
    faces[40:60, 10:30] = faces[40:60, 60:82] = 1
    crop = place(Subject(faces, faces, 0 * faces, faces), 0.6, 1)
    assert 0.29 < crop.left < 0.6


def test_the_crop_follows_a_person_and_is_otherwise_centred():
    wide = Image.new("RGB", (800, 256), "grey")
    assert read_photo(wide, CanvasSettings(print_size="5x5in"), canvas_input_size).crop == pytest.approx(
        (0.34, 0, 0.32, 1)
    )
    wide.paste(person := Image.fromarray(data.astronaut()).reduce(2), (544, 0))
    crop = read_photo(wide, CanvasSettings(print_size="5x5in"), canvas_input_size).crop
    assert 500 < 800 * crop.left <= 800 - person.width


def test_a_phone_photo_is_turned_upright_first(photo):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    assert unpainted(saved(photo, "JPEG", exif=exif), print_size="5x4in", dpi=10).size == (40, 50)


def test_masks_depth_and_transparency_are_cropped_alike():
    ramp = np.tile(np.arange(240, dtype=np.uint8), (60, 1))
    photo, mask = Image.new("RGB", (240, 60), "grey"), Image.fromarray(255 * (ramp < 105).astype(np.uint8))
    photo.putalpha(Image.fromarray(ramp))
    settings = {"print_size": "6x6in", "dpi": 10, "size": 256}
    result = np.asarray(deepconvart.paint(photo, "udnie", mask=mask, **settings))
    assert difference(result[..., 3], ramp[:, 90:150]) == 0
    assert difference(result[:, 17:, :3], 128) == 0
    assert difference(result[:, :13, :3], 128) > 5
    picture = read_photo(photo, CanvasSettings(**settings), canvas_input_size)
    assert read_map(mask, picture, Size(60, 60), far_is_bright=False).mean() == pytest.approx(0.25, abs=0.03)


def test_a_mask_may_lie_outside_the_crop():
    photo, mask = Image.new("RGB", (240, 60), "grey"), half_mask((120, 60)).crop((0, 0, 240, 60))
    assert difference(deepconvart.paint(photo, "udnie", mask=mask, print_size="1x1in", dpi=20, size=256), 128) == 0


@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_a_print_size(method):
    assert configure(method, {"print_size": "a4", "dpi": 20})[1].paper.height == Fraction(2970, 254)


@pytest.mark.parametrize("extension", ["jpg", "png", "tif", "webp", "avif"])
def test_the_command_tags_every_format(run, photo, extension):
    photo.save("me.jpg", dpi=(72, 72))
    options = ["--style-weight", 0, "--print-size", "4x5in", "--dpi", 20]
    assert run("paint", "me.jpg", "-s", "udnie", *options, "-o", f"out.{extension}").status == 0
    image = Image.open(f"out.{extension}")
    dpi = image.getexif()[ExifTags.Base.XResolution] if extension in ("webp", "avif") else image.info["dpi"][0]
    assert (image.size, round(dpi)) == ((100, 80), 20)


def test_a_dpi_alone_tags_the_result(photo):
    result = unpainted(saved(photo, "JPEG", dpi=(72, 72)), dpi=300)
    assert (result.size, result.info["dpi"]) == (photo.size, (300, 300))


def test_the_command_refuses_before_it_reads_a_photo(run, tmp_path):
    outcome = run("paint", "absent.jpg", "-s", "udnie", "--print-size", "5x60in", "-o", "out.webp")
    assert outcome.errors == ["WEBP holds at most 16383 pixels a side: choose another format, or dpi=273 would fit"]
    (tmp_path / "clip.mov").write_bytes(movie())
    outcome = run("paint", "clip.mov", "-s", "udnie", "--print-size", "A4", "-o", "out.mp4")
    assert (outcome.status, outcome.errors) == (1, ["A video has no setting 'print_size'"])
