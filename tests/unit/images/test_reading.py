import struct
import subprocess
import sys
from io import BytesIO

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from deepconvart.errors import ImageError, TooLargeError
from deepconvart.images.decode import read_picture, read_size
from deepconvart.images.sources import MAX_BYTES
from tests import pictures
from tests.pictures import difference, png_claiming, saved, tiff

KINDS = {
    "jpeg": ("JPEG", {"quality": 95}),
    "progressive": ("JPEG", {"quality": 95, "progressive": True}),
    "png": ("PNG", {}),
    "webp": ("WEBP", {"quality": 95}),
    "lossless webp": ("WEBP", {"lossless": True}),
    "heic": ("HEIF", {"quality": 90}),
    "avif": ("AVIF", {"quality": 90}),
    "tiff": ("TIFF", {}),
    "bmp": ("BMP", {}),
    "gif": ("GIF", {}),
}
SMALL = pictures.photo().resize((96, 64))
FILES = {kind: saved(SMALL, format, **options) for kind, (format, options) in KINDS.items()}


def linear_profile():
    """Return sRGB's profile with a gamma of 1. The value 55 in it is sRGB's 128."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    (curve,) = struct.unpack_from(">I", profile, profile.index(b"rTRC") + 4)
    profile[curve : curve + 12] = b"curv" + bytes(8)
    return bytes(profile)


@pytest.mark.parametrize("kind", FILES)
def test_each_format_gives_the_same_picture(kind):
    picture = read_picture(FILES[kind])
    assert difference(picture.pixels, SMALL) < 4
    assert picture.alpha is None


@pytest.mark.parametrize("format", ["GIF", "WEBP", "MPO", "TIFF", "PNG"])
def test_the_first_of_several_frames_is_used(format):
    file = saved(SMALL, format, save_all=True, append_images=[SMALL.rotate(180)], quality=95)
    assert difference(read_picture(file).pixels, SMALL) < 4


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_every_orientation_comes_out_upright(format, orientation):
    turn = Image.Transpose
    undo = [turn.FLIP_LEFT_RIGHT, turn.ROTATE_180, turn.FLIP_TOP_BOTTOM, turn.TRANSPOSE, turn.ROTATE_90]
    undo += [turn.TRANSVERSE, turn.ROTATE_270]
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    quality = {} if format == "TIFF" else {"quality": 95}
    file = saved(SMALL.transpose(undo[orientation - 2]), format, exif=exif.tobytes(), **quality)
    for source in (file, Image.open(BytesIO(file))):
        picture = read_picture(source)
        assert picture.size == SMALL.size
        assert difference(picture.pixels, SMALL) < 4


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_a_colour_profile_is_converted_to_srgb(format):
    file = saved(Image.new("RGB", (64, 64), (55, 55, 55)), format, icc_profile=linear_profile())
    assert difference(read_picture(file).pixels, 128) < 2


def test_a_colour_profile_applies_to_palettes_and_beside_alpha():
    for image in (Image.new("RGB", (8, 8), (55, 55, 55)).quantize(), Image.new("RGBA", (8, 8), (55, 55, 55, 9))):
        assert difference(read_picture(saved(image, "PNG", icc_profile=linear_profile())).pixels, 128) < 2


def test_a_profile_applies_to_floats_before_their_shadows_are_rounded_away():
    levels = np.arange(11)[None, :, None].repeat(3, 2)
    samples = (levels / 255 / 12.92).astype(np.float32)
    assert difference(read_picture(tiff(samples, photometric="rgb", iccprofile=linear_profile())).pixels, levels) < 0.6
    grey_profile = linear_profile().replace(b"RGB ", b"GRAY")
    for unusable in (b"nonsense", grey_profile):
        assert difference(read_picture(tiff(samples + 0.5, photometric="rgb", iccprofile=unusable)).pixels, 128) < 1


def test_a_damaged_profile_or_exif_block_is_ignored():
    file = saved(SMALL, "PNG", icc_profile=b"nonsense", exif=b"Exif\0\0nonsense")
    assert difference(read_picture(file).pixels, SMALL) == 0


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk_keeps_its_colours(format):
    assert difference(read_picture(saved(SMALL.convert("CMYK"), format)).pixels, SMALL) < 5


@pytest.mark.parametrize("extension", [".png", ".tiff"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_16_bits_are_scaled_not_clipped(extension, mode):
    samples = np.asarray(SMALL.convert(mode)).astype(np.uint16) * 257
    file = cv2.imencode(extension, samples if mode == "L" else samples[..., ::-1])[1].tobytes()
    assert difference(read_picture(file).pixels, SMALL.convert(mode).convert("RGB")) == 0


@pytest.mark.parametrize(
    ("mode", "format"),
    [("RGBA", "PNG"), ("LA", "PNG"), ("P", "PNG"), *(("RGBA", f) for f in ("GIF", "WEBP", "AVIF", "HEIF"))],
)
def test_transparency_is_kept(mode, format):
    image = SMALL.convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 48, 64))
    assert difference(read_picture(saved(image.convert(mode), format)).alpha, image.getchannel("A")) < 2


def test_the_callers_image_is_left_as_it_was():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image = Image.open(BytesIO(saved(SMALL, "JPEG", exif=exif)))
    read_picture(image)
    assert image.size == SMALL.size
    assert image.getexif()[ExifTags.Base.Orientation] == 6


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"", "is empty"),
        (b"<html>hello</html>", "is not a readable JPEG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "is not a readable JPEG"),
        (saved(SMALL.convert("F"), "TIFF"), "32-bit"),
        (png_claiming(15000, 14001), "210 megapixels"),
        (png_claiming(4_000_000, 1), "65,500 pixels a side"),
        (png_claiming(60000, 60000), "210 megapixels"),
    ],
    ids=range(7),
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_bad_file_is_refused_by_name_and_cause(tmp_path, file, cause):
    (tmp_path / "bad.jpg").write_bytes(file)
    with pytest.raises(ImageError, match=rf"bad\.jpg .*{cause}"):
        read_picture(tmp_path / "bad.jpg")


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(TooLargeError, match="100 MB"):
        read_picture(tmp_path / "huge.jpg")


@pytest.mark.parametrize("kind", FILES)
def test_a_truncated_file_is_refused(kind):
    with pytest.raises(ImageError, match=r"truncated|not a readable"):
        read_picture(FILES[kind][: len(FILES[kind]) * 2 // 3])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", FILES)
@given(damage=st.dictionaries(st.integers(0, 400), st.integers(0, 255), min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused_in_one_line(kind, damage):
    file = bytes(damage.get(index, byte) for index, byte in enumerate(FILES[kind]))
    try:
        sound = read_picture(file).pixels.shape[2] == 3
    except ImageError as error:
        sound = "\n" not in str(error)
    assert sound


def test_a_value_that_trips_pillows_parser_is_damage():
    offsets = struct.pack("<HH", ExifTags.Base.StripOffsets, 4)
    with pytest.raises(ImageError, match="damaged"):
        read_picture(FILES["tiff"].replace(offsets, offsets[:2] + struct.pack("<H", 11)))  # as floats


@pytest.mark.parametrize(
    ("name", "fault"),
    [("PIL.Image.open", TypeError), ("PIL.Image.Image.getexif", TypeError), ("PIL.Image.Image.convert", ValueError)],
)
def test_a_fault_of_ours_is_not_blamed_on_the_picture(monkeypatch, name, fault):
    def fail(*_, **__):
        raise fault("ours")

    monkeypatch.setattr(name, fail)
    with pytest.raises(fault, match=r"^ours$"):
        read_picture(FILES["gif"])


def test_importing_leaves_pillows_settings_alone():
    settings = "(PIL.Image.MAX_IMAGE_PIXELS, pillow_heif.options.THUMBNAILS)"
    code = f"import PIL.Image, pillow_heif; before = {settings}; import deepconvart; assert {settings} == before"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.filterwarnings("error")
def test_reading_has_its_own_limit_and_puts_the_programs_back(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert read_size(png_claiming(11000, 18500)) == (11000, 18500)
    assert [read_picture(file).size for file in FILES.values()] == [SMALL.size] * len(FILES)
    with pytest.raises(ImageError):
        read_picture(FILES["png"][:200])
    assert Image.MAX_IMAGE_PIXELS == 1000


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "I;16"])
def test_a_large_picture_is_shrunk_in_bands_that_do_not_show(monkeypatch, photo, mode):
    monkeypatch.setattr("deepconvart.images.decode.LARGE", 10_000)
    monkeypatch.setattr("deepconvart.images.bands.BAND_PIXELS", 10_000)
    image = photo.convert("L").convert(mode) if mode == "I;16" else photo.convert(mode)
    if mode == "RGBA":
        image.paste((0, 255, 0, 0), (0, 0, 300, 150))
    picture = read_picture(saved(image, "PNG"), needed=lambda size: size.with_long_side(311), deep=True)
    assert picture.size == photo.size
    got = picture.pixels if picture.alpha is None else np.dstack([picture.pixels, picture.alpha])
    assert difference(got, image.resize((311, 207), Image.Resampling.HAMMING)) < 0.01
