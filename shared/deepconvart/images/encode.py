"""Writing pictures: print quality, tagged as sRGB, and with no other metadata than the resolution."""

import zlib
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from numpy.typing import NDArray
from PIL import ExifTags, Image
lazy import tifffile

from deepconvart.errors import OutputError
from deepconvart.files import find_format, write_atomically
from deepconvart.images import Picture
from deepconvart.images.colour import SRGB, flatten
from deepconvart.images.decode import MAX_SIDE, read_picture
from deepconvart.images.sources import is_binary_file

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


def save(
    image: Image.Image | NDArray[Any],
    path: str | PathLike[str] | BinaryIO,
    *,
    format: str | None = None,
    quality: int | None = None,
) -> None:
    """Write an image to a path or an open binary file. A path's file is whole or, on failure, as it was.

    `format` is such as "jpg" or "png", by default the path's extension. `quality`, from 1 to 100, is for JPEG, WebP
    and AVIF.
    """
    if isinstance(path, str | PathLike):
        format = format or Path(path).suffix
    elif not is_binary_file(path):
        raise OutputError(f"An image is saved to a path or a file opened with 'wb', not to {type(path).__name__}")
    elif not format:
        raise OutputError("Saving to an open file needs a format, such as format='png'")
    chosen = _with_quality(find_format(format, FORMATS), quality)
    if type(image) is not Image.Image or image.mode not in {"RGB", "RGBA"} or image.info.keys() - {"dpi"}:
        image = read_picture(image, "image").to_image()  # not from `paint`: it may have a profile or EXIF
    if isinstance(path, str | PathLike):
        write_atomically(Path(path).expanduser(), encode(image, chosen))
    else:
        path.write(encode(image, chosen))


def _with_quality(format: Format, quality: int | None) -> Format:
    if quality is None:
        return format
    if "quality" not in format.options:
        raise OutputError(f"{format.name} is lossless, and has no quality to set")
    if quality not in range(1, 101):
        raise OutputError(f"quality={quality!r}: it is a whole number from 1 to 100")
    return format._replace(options=format.options | {"quality": int(quality)})


def _resolution(dpi: tuple[float, float], format: Format) -> dict[str, Any]:
    if not format.dpi_in_exif:
        return {"dpi": dpi}
    exif, tags = Image.Exif(), ExifTags.Base
    exif.update({tags.XResolution: dpi[0], tags.YResolution: dpi[1], tags.ResolutionUnit: EXIF_INCHES})
    return {"exif": exif.tobytes()}
