"""Test the TIFF layouts that Pillow does not read, and camera RAW files."""

import struct
from io import BytesIO

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from deepconvart.errors import ImageError, TooLargeError, VideoError
from deepconvart.images.decode import read_picture, read_size
from deepconvart.images.signatures import demuxer_of
from deepconvart.video.reading import open_clip
from tests import pictures
from tests.pictures import difference, saved, tiff

PHOTO = pictures.photo().resize((40, 24))
RGB, GREY = np.asarray(PHOTO), np.asarray(PHOTO.convert("L"))[..., None]
STORED = {"rgb": RGB, "minisblack": GREY, "miniswhite": ~GREY, "separated": np.asarray(PHOTO.convert("CMYK"))}
ALPHA = np.tile(np.linspace(128, 255, 40).astype(np.uint8), (24, 1))


@settings(max_examples=150)
@given(
    photometric=st.sampled_from(list(STORED)),
    dtype=st.sampled_from(["u1", "u2", "f2", "f4", "f8"]),
    extras=st.sampled_from([(), (0,), (1,), (2,), (0, 2), (2, 0, 0, 0)]),
    planar=st.booleans(),
    byteorder=st.sampled_from("<>"),
    compression=st.sampled_from([None, "lzw", "zlib", "packbits"]),
    layout=st.sampled_from([{}, {"rowsperstrip": 5}, {"tile": (16, 16)}]),
)
def test_every_layout_gives_the_picture(photometric, dtype, extras, planar, byteorder, compression, layout):
    colours = STORED[photometric] * (ALPHA[..., None] / 255 if 1 in extras else 1)
    samples = np.dstack([colours, *(ALPHA if kind else np.zeros_like(ALPHA) for kind in extras)]) / 255
    samples = samples if dtype[0] == "f" else np.rint(samples * np.iinfo(dtype).max)
    file = tiff(
        (np.moveaxis(samples, 2, 0) if planar else samples).squeeze().astype(dtype),
        photometric=photometric,
        extrasamples=extras,
        planarconfig=None if samples.shape[2] == 1 else "separate" if planar else "contig",
        byteorder=byteorder,
        compression=compression,
        predictor=compression == "zlib",
        **layout,
    )
    picture = read_picture(file)
    assert read_size(file) == picture.size == PHOTO.size
    assert difference(picture.pixels, GREY if photometric.startswith("minis") else RGB) < 1
    assert difference(picture.alpha, ALPHA) < 1 if any(extras) else picture.alpha is None


@pytest.mark.parametrize("bigtiff", [False, True])
def test_orientation_and_resolution_are_kept(bigtiff):
    options = {"extratags": [(274, 3, 1, 6)], "resolution": (100, 100), "resolutionunit": "centimeter"}
    picture = read_picture(tiff(np.rot90(RGB) / np.float32(255), photometric="rgb", bigtiff=bigtiff, **options))
    assert (picture.size, picture.dpi, difference(picture.pixels, RGB)) == (PHOTO.size, (254, 254), 0)


def test_12_bits_are_scaled_and_a_depth_map_keeps_16():
    samples = GREY[..., 0].astype(np.uint16)
    assert difference(read_picture(tiff(samples * 16, bitspersample=12)).pixels, GREY) < 1
    assert (
        difference(read_picture(tiff(~(samples * 200), photometric="miniswhite"), deep=True).pixels, samples * 200) == 0
    )


def test_lab_with_alpha_gives_the_picture():
    lab = tifffile.imread(BytesIO(saved(PHOTO.convert("LAB"), "TIFF")))
    picture = read_picture(tiff(np.dstack([lab, ALPHA]), photometric="cielab", extrasamples=[2]))
    assert difference(picture.pixels, RGB) < 2
    assert difference(picture.alpha, ALPHA) == 0


@pytest.mark.filterwarnings("error")
def test_floats_outside_the_range_are_clipped():
    samples = np.zeros((30, 40), np.float32)
    samples[0, :5] = [-1, 0.5, 7, np.inf, np.nan]
    assert read_picture(tiff(samples)).pixels[0, :5, 0].tolist() == [0, 128, 255, 255, 0]


@pytest.mark.parametrize("compression", [None, "lzw", "zlib", "packbits"])
@pytest.mark.parametrize("rows", [4, 24])
def test_a_truncated_one_is_refused(compression, rows):
    file = tiff(RGB / np.float32(255), photometric="rgb", compression=compression, rowsperstrip=rows)
    with pytest.raises(ImageError, match="truncated"):
        read_picture(file[:-100])


@pytest.mark.parametrize(
    ("tags", "cause"), [(("ImageWidth", "ImageLength"), "GB of samples"), (("TileWidth", "TileLength"), "tiles")]
)
def test_too_many_samples_are_refused_from_the_header(tags, cause):
    file = BytesIO(tiff(RGB / 255, photometric="rgb", tile=(16, 16)))
    with tifffile.TiffFile(file) as opened:
        for name in tags:
            opened.pages.first.tags[name].overwrite(9000)
    with pytest.raises(TooLargeError, match=cause):
        read_size(file.getvalue())


def raw_tiff(in_sub_directory, byteorder):
    """Return a preview followed by a sensor's mosaic, as in DNG, NEF, ARW and PEF files."""
    with tifffile.TiffWriter(file := BytesIO(), byteorder=byteorder) as writer:
        writer.write(RGB, photometric="rgb", subifds=int(in_sub_directory) or None, metadata=None)
        writer.write(np.zeros((48, 80), np.uint16), photometric="cfa", metadata=None)
    return file.getvalue()


RAW_FILES = {
    "nef": raw_tiff(True, ">"),
    "arw": raw_tiff(True, "<"),
    "chained": raw_tiff(False, "<"),
    "dng": tiff(RGB, photometric="rgb", subfiletype=1, extratags=[(50706, 1, 4, (1, 4, 0, 0))]),
    "cr2": b"II*\0" + struct.pack("<I", 16) + b"CR\x02\0" + bytes(99),
    "cr3": b"\0\0\0\x18ftypcrx " + bytes(99),
    "raf": b"FUJIFILMCCD-RAW " + bytes(99),
    "orf": b"IIRO" + bytes(99),
    "rw2": b"IIU\0" + bytes(99),
}


@pytest.mark.parametrize("kind", RAW_FILES)
def test_a_raw_file_is_refused_as_one(kind):
    assert demuxer_of(RAW_FILES[kind]) is None
    for read in (read_picture, read_size):
        with pytest.raises(ImageError, match="The photo is a camera RAW file"):
            read(RAW_FILES[kind])


def test_a_raw_file_that_looks_like_a_movie_is_not_one():
    with pytest.raises(VideoError, match="camera RAW"), open_clip(RAW_FILES["cr3"]):
        pass


@pytest.mark.parametrize("format", ["TIFF", "BMP", "GIF"])
def test_a_flat_picture_is_not_taken_for_a_transport_stream(format):
    image = Image.new("P", (40, 40), ord("G"))
    image.putpalette(b"G" * 768)
    file = saved(image, format, optimize=False)
    assert demuxer_of(file + b"G" * 1000) is None
