"""Bold strokes on skin look like wrinkles, so a face is brought back toward the photo, in the painting's colours."""

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field, guided_filter, luma, overlay
from deepconvart.images.resize import resize

GENTLENESS = 0.72  # the share of the brushwork that a face's middle loses
CONTRAST = 0.4  # fitting flattens eyes and lips, so this share of the photo's own detail is added back
FEATHER = 1.5  # in pixels of the map of faces
MIN_OPACITY = 0.02
FITTED_SIDE = 32


def soften_faces(painting: Pixels, photo: Pixels, faces: Field) -> Pixels:
    """Blend each face toward the photo. `faces` may be of a smaller size."""
    opacity = cv2.GaussianBlur(faces, (0, 0), FEATHER)
    _, _, found, _ = cv2.connectedComponentsWithStats((opacity > MIN_OPACITY).astype(np.uint8))
    result, scale = painting.copy(), np.tile(np.divide(Size.of(photo), Size.of(faces)), 2)
    for *place, _ in found[1:]:
        box = _box(*np.rint(place * scale).astype(int))
        if photo[box].size:
            share = GENTLENESS * opacity[_box(*place)]
            result[box] = overlay(result[box], _photographic(result[box], photo[box]), share)
    return result


def _box(left: int, top: int, width: int, height: int) -> tuple[slice, slice]:
    return slice(top, top + height), slice(left, left + width)


def _photographic(painting: Pixels, photo: Pixels) -> Pixels:
    small = Size.of(photo).with_long_side(min(FITTED_SIDE, max(Size.of(photo))))
    fitted = guided_filter(photo, resize(painting, small), radius=FITTED_SIDE // 9, epsilon=5e-4)
    grey = luma(photo)
    smooth = resize(cv2.GaussianBlur(resize(grey, small), (0, 0), 0.9), Size.of(photo))
    detail = cv2.addWeighted(grey, CONTRAST, smooth, -CONTRAST, 0, dtype=cv2.CV_16S)
    return cv2.add(fitted, cv2.merge([detail] * 3), dtype=cv2.CV_8U)
