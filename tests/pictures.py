"""Make pictures to test with, and compare them."""

import struct
import zlib
from io import BytesIO
from itertools import pairwise

import cv2
import numpy as np
import tifffile
from PIL import Image
from skimage import data

from deepconvart.networks.tensors import from_array

BLUE_WATER, GREEN_WATER = (20, 90, 190), (40, 150, 90)


def photo():
    return Image.fromarray(data.coffee())


def painting():
    return Image.fromarray(data.immunohistochemistry())


def photos():
    return {"coffee": photo(), "cat": Image.fromarray(data.chelsea()), "rocket": Image.fromarray(data.rocket())}


def paintings():
    return {"cells": painting(), "stars": Image.fromarray(data.hubble_deep_field()[:300, :300])}


def saved(image, format, **options):
    buffer = BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def difference(first, second):
    """Return the mean absolute difference, in 8-bit levels."""
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


def rises(values):
    return all(low < high for low, high in pairwise(values))


def detail_likeness(image, photo):
    """Return the correlation of two pictures' finest detail."""
    edges = [np.diff(np.asarray(each.convert("L"), float)).ravel() for each in (image, photo)]
    return np.corrcoef(edges)[0, 1]


def fineness(image, scale=1.5):
    """Return a picture's texture at a scale in pixels, against its texture at four times that scale."""
    grey = np.asarray(image.convert("L"), np.float32)
    a, b, c, d = (cv2.GaussianBlur(grey, (0, 0), scale * factor) for factor in (1, 2.5, 4, 10))
    return (a - b).std() / (c - d).std()


def png_claiming(width, height):
    """Return a small file whose header claims a size."""
    file = bytearray(saved(Image.new("L", (8, 8)), "PNG"))
    file[16:24] = struct.pack(">II", width, height)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    return bytes(file)


def as_tensor(image):
    return from_array(np.asarray(image))


def half_mask(size=(300, 200)):
    """Return a mask that is white on the left."""
    mask = Image.new("L", size)
    mask.paste(255, (0, 0, size[0] // 2, size[1]))
    return mask


def underwater(water):
    """Return the photo, fading into water toward the top."""
    clear = np.linspace(0.03, 1, 200)[:, None, None] ** 2
    return Image.fromarray((np.asarray(photo().reduce(2)) * clear + np.multiply(water, 1 - clear)).astype(np.uint8))


def png_chunk(type, data, checksum_error=0):
    return struct.pack(">I4s", len(data), type) + data + struct.pack(">I", zlib.crc32(type + data) ^ checksum_error)


def with_chunks(png, *chunks):
    """Insert chunks after a PNG's header."""
    return png[:33] + b"".join(chunks) + png[33:]


def tiff(samples, **options):
    tifffile.imwrite(file := BytesIO(), samples, metadata=None, **options)
    return file.getvalue()
