"""Writing pictures: print quality, tagged as sRGB, and with no other metadata than the resolution."""

import zlib
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from PIL import ExifTags, Image
lazy import tifffile

from deepconvart.errors import OutputError
from deepconvart.files import find_format, write_atomically
from deepconvart.images import Picture
from deepconvart.images.colour import SRGB, flatten
from deepconvart.images.decode import MAX_SIDE, read_picture

# A new profile's header holds the time, which would make equal pictures differ as files.
SRGB_TAG = SRGB.tobytes()[:24] + bytes([7, 208, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0]) + SRGB.tobytes()[36:]
EXIF_INCHES = 2


class Format(NamedTuple):
    name: str
    options: dict[str, Any]
    max_side: int = MAX_SIDE
    transparent: bool = True
    dpi_in_exif: bool = False  # if it has no field of its own for the resolution

    @property
    def media_type(self) -> str:
        return f"image/{self.name.lower()}"


JPEG = Format("JPEG", {"quality": 95, "subsampling": "4:4:4"}, transparent=False)
TIFF = Format(
    "TIFF", {"compression": "tiff_lzw", "tiffinfo": {317: 2}}
)  # the predictor, without which LZW saves little
FORMATS = {
    "jpg": JPEG,
    "jpeg": JPEG,
    "png": Format("PNG", {"compress_type": zlib.Z_RLE}),  # on brushwork, the fastest strategy is as small as any
    "webp": Format("WEBP", {"quality": 92, "method": 2}, max_side=16383, dpi_in_exif=True),
    "avif": Format("AVIF", {"quality": 85, "speed": 8, "subsampling": "4:4:4"}, max_side=32768, dpi_in_exif=True),
    "tif": TIFF,
    "tiff": TIFF,
}


def check_side(format: Format, side: int, advice: str = "") -> None:
    if side > format.max_side:
        ways = ", or ".join(filter(None, ["choose another format", advice]))
        raise OutputError(f"{format.name} holds at most {format.max_side} pixels a side: {ways}")


def encode(image: Image.Image, format: Format) -> bytes:
    """Encode an RGB or RGBA image whose colours are sRGB."""
    check_side(format, max(image.size))
    resolution = _resolution(image.info["dpi"], format) if "dpi" in image.info else {}
    buffer = BytesIO()
    opaque_if_need_be = image if format.transparent else flatten(image)
    opaque_if_need_be.save(buffer, format.name, icc_profile=SRGB_TAG, **resolution, **format.options)
    return buffer.getvalue()


def encode_uncompressed(picture: Picture) -> bytes:
    """Encode an opaque picture as a TIFF, straight from its array. Pillow would copy it twice."""
    buffer = BytesIO()
    tifffile.imwrite(
        buffer, picture.pixels, photometric="rgb", iccprofile=SRGB_TAG, metadata=None, resolution=picture.dpi
    )
    return buffer.getvalue()


def save(image: Image.Image, path: str | PathLike[str]) -> None:
    """Write an image in the format that the path's extension names. The file is whole or, on failure, as it was."""
    path = Path(path).expanduser()
    format = find_format(path.suffix, FORMATS)
    if type(image) is not Image.Image or image.mode not in {"RGB", "RGBA"} or image.info.keys() - {"dpi"}:
        image = read_picture(image, "image").to_image()  # not from `paint`: it may have a profile or EXIF
    write_atomically(path, encode(image, format))


def _resolution(dpi: tuple[float, float], format: Format) -> dict[str, Any]:
    if not format.dpi_in_exif:
        return {"dpi": dpi}
    exif, tags = Image.Exif(), ExifTags.Base
    exif.update({tags.XResolution: dpi[0], tags.YResolution: dpi[1], tags.ResolutionUnit: EXIF_INCHES})
    return {"exif": exif.tobytes()}
