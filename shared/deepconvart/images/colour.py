"""Converting any of Pillow's modes and any ICC profile to 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from deepconvart.errors import ImageError

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
PROFILE_MODES = {"RGB": "RGB", "GRAY": "L", "CMYK": "CMYK"}


def to_srgb(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """Return the image's colours as RGB, and its alpha if it has any transparent pixel."""
    profile = image.info.get("icc_profile")
    if image.mode in {"I", "F"}:
        raise ImageError("has 32-bit samples, whose scale is unknown; save it with 8 or 16 bits")
    if image.mode.startswith("I;16"):
        image = _to_8_bits(image)
    grey, alpha = Image.getmodebase(image.mode) == "L", None
    if image.has_transparency_data:
        image = image.convert("LA" if image.mode == "La" else "RGBA")
        alpha = image.getchannel("A")
        alpha = alpha if alpha.getextrema()[0] != 255 else None

    transform = _transform(profile) if profile else None
    # Like browsers, ignore a profile that is for another kind of image.
    if transform and transform.input_mode in {"CMYK" if image.mode == "CMYK" else "RGB", grey and "L"}:
        return transform.apply(_as_mode(image, transform.input_mode)), alpha
    return _as_mode(image, "RGB"), alpha


def flatten(image: Image.Image) -> Image.Image:
    """Return an RGB or RGBA image as it looks on white paper."""
    if image.mode == "RGB":
        return image
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    return paper


def _as_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)


def _to_8_bits(image: Image.Image) -> Image.Image:
    """Scale 16-bit grey to 8 bits. Pillow's own conversion would clip it."""
    samples = np.asarray(image)
    result = Image.fromarray((samples >> 8).astype(np.uint8))
    if "transparency" in image.info:
        result.putalpha(Image.fromarray(samples != image.info["transparency"]))
    return result


@lru_cache(maxsize=8)
def _transform(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    """Return the transform to sRGB, or None if the profile is damaged or is sRGB already.

    Converting takes longer than decoding.
    """
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        mode = PROFILE_MODES[source.profile.xcolor_space.strip()]
        # Threads share transforms, and would share the one-pixel cache.
        transform = ImageCms.buildTransform(source, SRGB, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except OSError, KeyError, ValueError, ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        swatches = np.random.default_rng(0).integers(256, size=(16, 16, 3), dtype=np.uint8)
        if np.abs(np.asarray(transform.apply(Image.fromarray(swatches)), int) - swatches).max() <= 1:
            return None
    return transform
