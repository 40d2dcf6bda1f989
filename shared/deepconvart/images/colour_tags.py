"""Find the colour space of a picture that states it by other means than an ordinary ICC profile."""

import struct
from contextlib import suppress
from math import isclose
from typing import Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image

from deepconvart.errors import ImageError
from deepconvart.images import hdr, png
from deepconvart.images.decoders import decoding
from deepconvart.images.hdr import ColourSpace

EXIF_SRGB, EXIF_ADOBE_RGB = 1, 2
UNSPECIFIED = 2  # H.273 uses this code for both primaries and transfer functions.
ICC_TAG_TABLE, MAX_ICC_TAGS = 128, 100


def stated_colour_space(image: Image.Image, file: bytes | None) -> ColourSpace | None:
    """Return the colour space, or None if the ICC profile gives it. `file` has the tags that Pillow does not read."""
    if file and image.format == "PNG" and (cicp := png.cicp_chunk(file)) and UNSPECIFIED not in cicp[:2]:
        return ColourSpace.of_codes(cicp[0], cicp[1], full_range=bool(cicp[3]))
    if isinstance(profile := image.info.get("icc_profile"), bytes) and profile:
        return _hdr_space_of_profile(profile)
    nclx = _avif_nclx(file) if file and image.format == "AVIF" else image.info.get("nclx_profile")
    if nclx:  # The decoder has expanded a limited range already.
        space = ColourSpace.of_codes(nclx["color_primaries"], nclx["transfer_characteristics"])
        if nclx["color_primaries"] != UNSPECIFIED or space != hdr.SRGB:
            return space
    if "srgb" in image.info:
        return hdr.SRGB
    if (space := _space_of_png_chunks(image.info)) != hdr.SRGB:
        return space
    return hdr.ADOBE_RGB if image.mode in {"RGB", "RGBA"} and _exif_says_adobe_rgb(image) else hdr.SRGB


def _hdr_space_of_profile(profile: bytes) -> ColourSpace | None:
    """Read the `cicp` tag of an HDR profile, since Little CMS ignores it and does not tone-map."""
    with suppress(struct.error):
        (count,) = struct.unpack_from(">I", profile, ICC_TAG_TABLE)
        for index in range(min(count, MAX_ICC_TAGS)):
            name, offset = struct.unpack_from(">4sI", profile, ICC_TAG_TABLE + 4 + 12 * index)
            if name == b"cicp":
                space = ColourSpace.of_codes(*struct.unpack_from("BB", profile, offset + 8))
                return space if space.hdr_transfer else None
    return None


def _avif_nclx(file: bytes) -> dict[str, Any] | None:
    """Read the header with libheif, since AVIF shares HEIF's container and Pillow does not report this box."""
    with suppress(ImageError), decoding():
        return pillow_heif.open_heif(file).info.get("nclx_profile")
    return None


def _space_of_png_chunks(info: dict[Any, Any]) -> ColourSpace:
    """Read gAMA and cHRM. Most encoders write values near sRGB's to mean sRGB, and absurd values are ignored."""
    space, exponent, primaries = hdr.SRGB, info.get("gamma"), info.get("chromaticity")
    if (
        isinstance(primaries, tuple)
        and hdr.is_valid_gamut(primaries)
        and not np.allclose(primaries, hdr.BT709, 0, 0.01)
    ):
        space = space._replace(primaries=primaries)
    if isinstance(exponent, float) and 0.1 <= exponent <= 10:
        means_srgb = space == hdr.SRGB and isclose(1 / exponent, 2.2, rel_tol=0.05)
        space = space if means_srgb else space._replace(gamma=1 / exponent)
    return space


def _exif_says_adobe_rgb(image: Image.Image) -> bool:
    """Cameras mark Adobe RGB as uncalibrated with the index "R03", or else with a code of its own."""
    with suppress(ImageError), decoding():  # A damaged EXIF block says nothing.
        exif = image.getexif()
        tags = exif.get_ifd(ExifTags.IFD.Exif)
        if (code := tags.get(ExifTags.Base.ColorSpace)) in {EXIF_SRGB, EXIF_ADOBE_RGB}:
            return code == EXIF_ADOBE_RGB
        if ExifTags.IFD.Interop in tags:
            return exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) in {"R03", b"R03\0"}
    return False
