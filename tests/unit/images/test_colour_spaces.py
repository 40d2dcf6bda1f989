"""Test pictures that state their colour space without an ordinary ICC profile."""

import struct
from io import BytesIO
from itertools import product

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from deepconvart.images.decode import read_picture
from tests.pictures import png_chunk, saved, with_chunks

COLOURS = np.array([(200, 40, 40), (40, 170, 70), (50, 80, 200), (128, 128, 128)], np.uint8)
CHART = COLOURS[None].repeat(16, 0).repeat(16, 1)
# These published matrices take linear sRGB to each gamut.
P3 = [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]]
BT2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
ADOBE = [[0.7152, 0.2848, 0], [0, 1, 0], [0, 0.0412, 0.9588]]
SRGB_CHRM = png_chunk(b"cHRM", struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000))
ADOBE_CHRM = png_chunk(b"cHRM", struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000))
SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def light(gamut=None):
    linear = ((CHART / 255 + 0.055) / 1.055) ** 2.4
    return linear if gamut is None else linear @ np.transpose(gamut)


def srgb(linear):
    return 1.055 * linear ** (1 / 2.4) - 0.055


def pq(linear):
    power = (linear * 203 / 10_000) ** 0.15930176
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(linear):
    scene = (linear * 203 / 1000) ** (1 / 1.2)
    return np.where(scene < 1 / 12, np.sqrt(3 * scene), 0.17883277 * np.log(abs(12 * scene - 0.28466892)) + 0.55991073)


def image_of(signal):
    return Image.fromarray(np.rint(signal * 255).astype(np.uint8))


def gamma_chunk(exponent):
    return png_chunk(b"gAMA", struct.pack(">I", round(exponent * 100_000)))


def error(source):
    return np.abs(read_picture(source).pixels[8, 8::16].astype(int) - COLOURS).max()


def tagged(kind, signal, primaries, transfer):
    deep = np.rint(signal * 65535).astype("<u2")
    if kind == "avif":
        options = {"primaries": primaries, "transfer": transfer, "matrix": 9, "pixelformat": "yuv444"}
        return bytes(imagecodecs.avif_encode(deep >> 6, 95, speed=10, bitspersample=10, **options))
    if kind == "png":
        file = cv2.imencode(".png", deep[..., ::-1])[1].tobytes()
        return with_chunks(file, png_chunk(b"cICP", bytes([primaries, transfer, 0, 1])), gamma_chunk(1))
    heif = pillow_heif.from_bytes("RGB;16", (64, 16), deep.tobytes())
    heif.save(file := BytesIO(), quality=95, color_primaries=primaries, transfer_characteristics=transfer)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["heic", "avif", "png"])
@pytest.mark.parametrize(
    ("gamut", "curve", "codes", "tolerance"),
    [(P3, srgb, (12, 13), 3), (BT2020, srgb, (9, 13), 3), (BT2020, pq, (9, 16), 8), (BT2020, hlg, (9, 18), 8)],
)
def test_wide_gamut_and_hdr_become_srgb(kind, gamut, curve, codes, tolerance):
    signal = curve(light(gamut))
    assert error(tagged(kind, signal, *codes)) <= tolerance < error(image_of(signal))


def test_a_linear_png_keeps_its_shadows():
    levels = np.arange(11)
    file = cv2.imencode(".png", np.rint(levels[None] / 255 / 12.92 * 65535).astype(np.uint16))[1].tobytes()
    assert read_picture(with_chunks(file, gamma_chunk(1))).pixels[0, :, 0].tolist() == levels.tolist()


def test_a_pngs_narrow_range_is_expanded():
    file = saved(image_of((16 + 219 * CHART.astype(float) / 255) / 255), "PNG")
    assert error(with_chunks(file, png_chunk(b"cICP", bytes([1, 13, 0, 0])))) <= 1


def test_an_hdr_profile_is_tone_mapped():
    at = SRGB_PROFILE.index(b"cprt")  # The copyright's entry in the tag table is replaced.
    entry, tag = struct.pack(">4sII", b"cicp", len(SRGB_PROFILE), 12), b"cicp" + bytes([0, 0, 0, 0, 9, 16, 0, 1])
    profile = SRGB_PROFILE[:at] + entry + SRGB_PROFILE[at + 12 :] + tag
    assert error(saved(image_of(pq(light(BT2020))), "TIFF", icc_profile=profile)) <= 12


def camera_exif(colour_space, index, endian="<"):
    exif = Image.Exif()
    exif.endian = endian
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: colour_space, ExifTags.IFD.Interop: {1: index}}
    return exif.tobytes()


@pytest.mark.parametrize(
    ("format", "tags"),
    [*product(["JPEG", "PNG", "WEBP"], [(65535, "R03", "<"), (65535, "R03", ">"), (2, "R98")]), ("TIFF", (2, "R98"))],
)
def test_adobe_rgb_that_only_exif_states_becomes_srgb(format, tags):
    quality = {} if format == "TIFF" else {"quality": 100, "keep_rgb": True}
    file = saved(image_of(light(ADOBE) ** (256 / 563)), format, exif=camera_exif(*tags), **quality)
    assert max(error(file), error(Image.open(BytesIO(file)))) <= 4


def test_other_exif_means_srgb_and_a_profile_overrides_it():
    chart = Image.fromarray(CHART)
    assert error(saved(chart, "PNG", exif=camera_exif(65535, "R98"))) == 0
    assert error(saved(chart, "PNG", exif=camera_exif(65535, "R03"), icc_profile=SRGB_PROFILE)) == 0


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
@pytest.mark.parametrize("exponent", [1, 1 / 1.8, 1 / 2.6])
def test_a_pngs_gamma_is_obeyed(mode, exponent):
    image = image_of(light() ** exponent).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert error(with_chunks(saved(image, "PNG"), gamma_chunk(exponent))) <= 2


def test_a_pngs_chromaticities_are_obeyed():
    file = saved(image_of(light(ADOBE) ** (1 / 2.2)), "PNG")
    assert error(with_chunks(file, gamma_chunk(1 / 2.2), ADOBE_CHRM)) <= 2


def test_chunks_that_mean_srgb_or_nothing_change_no_pixel():
    file = saved(Image.fromarray(CHART), "PNG")
    for chunks in (
        [gamma_chunk(0.45455), SRGB_CHRM],
        [gamma_chunk(0), png_chunk(b"cHRM", bytes(32))],
        [png_chunk(b"sRGB", b"\0"), gamma_chunk(1), ADOBE_CHRM],
    ):
        assert error(with_chunks(file, *chunks)) == 0


@pytest.mark.filterwarnings("error")
@given(st.lists(st.integers(0, 100_000), min_size=8, max_size=8))
def test_grey_stays_grey_under_any_chromaticities(numbers):
    file = with_chunks(saved(Image.fromarray(CHART), "PNG"), png_chunk(b"cHRM", struct.pack(">8I", *numbers)))
    assert read_picture(file).pixels[0, -1].tolist() == [128] * 3
