"""Read a mask or a depth map, which goes with a photo pixel for pixel."""

from dataclasses import replace
from math import isclose

from deepconvart.errors import ImageError
from deepconvart.images import Picture, Size
from deepconvart.images.decode import label, read_picture
from deepconvart.images.orientation import Orientation
from deepconvart.images.sources import ImageSource

MAX_AUXILIARY_SIDE = 2048  # No finer detail of a mask or a depth map is used.
SHAPE_TOLERANCE = 0.04


def read_auxiliary(source: ImageSource, role: str, photo: Picture) -> Picture:
    """Read a picture of any size that has the uncropped photo's shape. 16-bit grey is kept as it is, in one channel.

    Programs that ignore EXIF make one that fits the photo's pixels as stored. That is turned as the photo was.
    """
    picture = read_picture(source, role, needed=lambda size: size.with_long_side(MAX_AUXILIARY_SIDE), deep=True)
    if _same_shape(picture.size, photo.whole_size):
        return picture
    turn = Orientation.of_exif(photo.orientation)
    if turn.transposed and _same_shape(Size(*picture.size[::-1]), photo.whole_size):
        alpha = None if picture.alpha is None else turn.apply(picture.alpha)
        return replace(picture, pixels=turn.apply(picture.pixels), alpha=alpha)
    shapes = ["{}x{}".format(*each.whole_size) for each in (picture, photo)]
    raise ImageError(f"{label(source, role)} is {shapes[0]}, which is not the shape of the photo, {shapes[1]}")


def _same_shape(first: Size, second: Size) -> bool:
    rounding = 1 / min(*first, *second)
    return isclose(first.width / first.height, second.width / second.height, rel_tol=SHAPE_TOLERANCE + rounding)
