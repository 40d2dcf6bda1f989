"""Test the flaws in JPEGs and PNGs that viewers pass over."""

import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from deepconvart.errors import ImageError
from deepconvart.images.decode import read_picture, read_size
from tests import pictures
from tests.pictures import png_chunk, saved, with_chunks

PHOTO = pictures.photo().resize((96, 64))
JPEGS = {
    "baseline": saved(PHOTO, "JPEG"),
    "progressive": saved(PHOTO, "JPEG", progressive=True),
    "restarts": saved(PHOTO, "JPEG", restart_marker_rows=1, subsampling=0),
    "grey": saved(PHOTO.convert("L"), "JPEG", progressive=True),
    "cmyk": saved(PHOTO.convert("CMYK"), "JPEG"),
    "thumbnail": saved(PHOTO, "JPEG", comment=saved(PHOTO.reduce(8), "JPEG")),
}
PNG = saved(PHOTO, "PNG")


@pytest.mark.parametrize("kind", JPEGS)
@pytest.mark.parametrize(
    "trailer", [b"", b"\xff", bytes(500), b"\0\0SEFH" + np.random.default_rng(0).bytes(5000)], ids=len
)
def test_a_jpeg_without_its_end_marker_is_read(kind, trailer):
    for needed in (None, lambda size: size.scaled(0.5)):
        whole, cut = (read_picture(file, needed=needed) for file in (JPEGS[kind], JPEGS[kind][:-2] + trailer))
        assert np.array_equal(cut.pixels, whole.pixels)
        assert cut.size == PHOTO.size


@pytest.mark.parametrize("kind", JPEGS)
def test_a_jpeg_that_lacks_pixels_is_refused(kind):
    file = JPEGS[kind]
    at_markers = [at for at in range(3, len(file) - 2) if file[at] == 0xFF and file[at + 1]]
    for end in [*at_markers, *range(len(file) - 4, 700, -97)]:
        with pytest.raises(ImageError, match=r"truncated|not a readable"):
            read_picture(file[:end])


@given(
    type=st.sampled_from([b"iCCP", b"tEXt", b"zTXt", b"iTXt", b"pHYs", b"gAMA", b"cHRM", b"eXIf", b"tIME", b"prVt"]),
    data=st.binary(max_size=40),
    at_end=st.booleans(),
)
def test_a_side_chunk_with_a_bad_checksum_is_skipped(type, data, at_end):
    chunk = png_chunk(type, data, checksum_error=1)
    file = PNG[:-12] + chunk + PNG[-12:] if at_end else with_chunks(PNG, chunk)
    assert read_size(file) == PHOTO.size
    assert np.array_equal(read_picture(file).pixels, PHOTO)


@pytest.mark.parametrize("megabytes", [2, 17])
def test_long_metadata_is_passed_over_and_the_orientation_is_kept(megabytes):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    packed = zlib.compress(b" " * megabytes * 10**6, 1)
    starts = [(b"zTXt", b"Comment\0\0"), (b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0"), (b"iCCP", b"icc\0\0")]
    chunks = [png_chunk(type, start + packed) for type, start in starts] * 40
    file = with_chunks(saved(PHOTO.rotate(180), "PNG", exif=exif), *chunks)
    assert np.array_equal(read_picture(file).pixels, PHOTO)


def test_a_bad_checksum_on_the_header_is_still_refused():
    with pytest.raises(ImageError):
        read_picture(PNG[:29] + bytes(4) + PNG[33:])
