"""Photos with masks of their subject, faces, eyes and skin, served as random crops."""

from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from deepconvart.architecture import SUBJECT_MAPS
from deepconvart.errors import ImageError
from deepconvart.images import Pixels, Size
from deepconvart.images.decode import read_picture
from deepconvart.images.folders import pictures_in
from deepconvart.images.resize import resize
from deepconvart.training.crops import read

UNKNOWN = 128
NEGATIVE, POSITIVE = 32, 223  # a mask's levels between these are unknown
ZOOMS = (0.95, 1.8)  # the side of a square of the photo's area, in crops
GREY_SHARE = 0.15
DARKENED_SHARE = 0.3  # of the crops, whose skin is made darker: public sets are mostly of light skin


class LabelledPhotos:
    """A data set of photos and their masks.

    The mask of `photos/a/b.jpg` for the map `skin` is `masks/skin/a/b.png`. A mask that is missing is unknown.
    """

    def __init__(self, photos: Path, masks: Path) -> None:
        self.photos, self.masks = photos.expanduser(), masks.expanduser()
        self.files = [file for file in pictures_in(photos) if any(map(Path.exists, self.mask_files(file)))]
        if not self.files:
            example = masks / SUBJECT_MAPS[0] / "NAME.png"
            raise ImageError(f"No photo has a mask: that of {photos / 'NAME.jpg'} would be {example}")
        # A folder is drawn by the square root of its size, so that a large set does not drown the small ones.
        sizes = Counter(file.parent for file in self.files)
        weights = np.array([sizes[file.parent] ** -0.5 for file in self.files])
        self.chances = weights / weights.sum()

    def mask_files(self, photo: Path) -> list[Path]:
        return [self.masks / name / photo.relative_to(self.photos).with_suffix(".png") for name in SUBJECT_MAPS]

    def sample_batch(self, count: int, side: int, random: Generator) -> dict[str, Tensor]:
        """Return each `image`, and for each map where it is `marked` and where it is `known`."""
        chosen = random.choice(len(self.files), count, p=self.chances)
        crops = [_crop(*self.read(self.files[index]), side, random) for index in chosen]
        images = np.stack([_relight(photo, masks, random) for photo, masks in crops])
        image, levels = (torch.from_numpy(x).permute(0, 3, 1, 2) for x in (images, np.stack([x for _, x in crops])))
        return {"image": image, "marked": levels > POSITIVE, "known": (levels > POSITIVE) | (levels < NEGATIVE)}

    def read(self, file: Path) -> tuple[Pixels, Pixels]:
        """Return a photo, and its masks as the channels of one array."""
        photo = read(file)
        return photo, cv2.merge([_read_mask(mask, Size.of(photo)) for mask in self.mask_files(file)])


def _read_mask(file: Path, size: Size) -> Pixels:
    if not file.exists():
        return np.full(size[::-1], UNKNOWN, np.uint8)
    return resize(cv2.extractChannel(read_picture(file, "mask").pixels, 0), size)


def _crop(photo: Pixels, masks: Pixels, side: int, random: Generator) -> tuple[Pixels, Pixels]:
    """Crop a photo and its masks, zoomed, tilted and flipped at random."""
    size = Size.of(photo).with_area((side * np.exp(random.uniform(*np.log(ZOOMS)))) ** 2)
    tilt = random.normal(0, 25 if random.random() < 0.1 else 5)
    move = cv2.getRotationMatrix2D((0, 0), tilt, 1) * [random.choice([-1, 1]), 1, 1]
    centre = np.divide(size, 2) + random.uniform(-0.5, 0.5, 2) * np.abs(np.subtract(size, side))
    move[:, 2] = side / 2 - move[:, :2] @ centre
    scaled = resize(photo, size), cv2.resize(masks, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return (
        cv2.warpAffine(scaled[0], move, (side, side), borderMode=cv2.BORDER_REFLECT),
        cv2.warpAffine(scaled[1], move, (side, side), flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT),
    )


def _relight(photo: Pixels, masks: Pixels, random: Generator) -> Pixels:
    """Return the photo from 0 to 1, with another tone of skin, saturation, white balance and exposure."""
    image = photo.astype(np.float32) / 255
    skin = masks[..., SUBJECT_MAPS.index("skin")]
    if random.random() < DARKENED_SHARE and (skin > POSITIVE).any():
        share = cv2.GaussianBlur(skin.astype(np.float32) / 255, (5, 5), 0)[..., None]
        darker = image ** random.uniform(1, 1.4) * (random.uniform(0.35, 0.8) ** np.array([1, 1.1, 1.15], np.float32))
        image += share * (darker - image)
    saturation = 0 if random.random() < GREY_SHARE else random.uniform(0.6, 1.3)
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    gains = random.uniform(0.7, 1.25) * random.uniform(0.93, 1.07, (3, 1))
    return cv2.pow(cv2.transform(image, gains * mixing).clip(0, 1), random.uniform(0.7, 1.45))
