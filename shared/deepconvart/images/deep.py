"""Read all the bits of a deep PNG, HEIC or AVIF. HDR or linear colours would show bands at Pillow's eight."""

from contextlib import suppress

import numpy as np
import pillow_heif
from PIL import Image
lazy import imagecodecs

from deepconvart.errors import ImageError
from deepconvart.images import Pixels
from deepconvart.images.decoders import decoding

PNG_BIT_DEPTH = 24  # The header has it at this offset.


def read_deep_rgb(image: Image.Image, file: bytes) -> Pixels | None:
    """Return the loaded image's colours as 16-bit RGB, or None if its own pixels are as good as can be had."""
    if getattr(image, "is_animated", False) and image.format != "HEIF":
        return None
    samples, bits = None, 16
    with suppress(ImageError), decoding():
        if image.format == "PNG" and file[PNG_BIT_DEPTH] == 16:
            samples = imagecodecs.png_decode(file)
        elif image.format == "HEIF" and image.info.get("bit_depth", 8) > 8:
            samples = np.array(pillow_heif.open_heif(file, convert_hdr_to_8bit=False))
        elif image.format == "AVIF" and (bits := pillow_heif.open_heif(file).info["bit_depth"]) > 8:
            samples = imagecodecs.avif_decode(file)
    if samples is None or samples.dtype != np.uint16 or samples.shape[:2] != image.size[::-1]:
        return None
    samples = np.atleast_3d(samples)
    return samples[..., [0, 1, 2] if samples.shape[2] >= 3 else [0, 0, 0]] << (16 - bits)
