"""The first stage: decoding as much of a photo as its painting needs, and cropping it for a print."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from deepconvart.images import Picture, Size
from deepconvart.images.crop import crop_picture
from deepconvart.images.decode import read_picture
from deepconvart.images.resize import downsample
from deepconvart.images.sources import ImageSource
from deepconvart.settings import Settings
from deepconvart.stages.framing import frame
from deepconvart.stages.sizes import cropped_size, output_size

FRAMING_SIDE = 640  # at which a print's subject is looked for


def read_photo(
    source: ImageSource, settings: Settings, input_size: Callable[[Size, Settings], Size], side: int | None = None
) -> Picture:
    """Decode a photo. `input_size` is the method's, and `side` is as for `output_size`."""

    def needed(size: Size, shown: bool = True) -> Size:
        kept, output = cropped_size(size, settings), output_size(size, settings, side)
        most = max(output, input_size(kept, settings)) if shown else input_size(kept, settings)
        return most if kept == size else size.scaled(max(most) / max(kept))

    picture = read_picture(source, needed=needed, needed_if_opaque=lambda size: needed(size, settings.shows_photo))
    picture = fill_transparent(picture)
    if not settings.print_size:
        return picture
    small = downsample(picture.pixels, picture.size.with_long_side(FRAMING_SIDE))
    return fill_transparent(crop_picture(picture, frame(small, picture.size, output_size(picture.size, settings))))


def read_reduced(source: ImageSource, side: int) -> Picture:
    """Decode a photo to analyse. Its pixels have at least this long side, if the photo does."""
    return fill_transparent(read_picture(source, needed=lambda size: size.with_long_side(side)))


def fill_transparent(picture: Picture) -> Picture:
    """Give transparent pixels the mean colour of the others, since files keep anything at all under them."""
    if picture.alpha is None:
        return picture
    mean, hidden = np.rint(cv2.mean(picture.pixels, picture.alpha)[:3]), (picture.alpha == 0).view(np.uint8)
    # In place, since the pixels may be 150 MB.
    return replace(picture, pixels=cv2.copyTo(np.full_like(picture.pixels, mean), hidden, picture.pixels))
