"""What can be painted with: a painting, or a blend of styles."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from deepconvart.architecture import Network
from deepconvart.errors import StyleError
from deepconvart.images import Pixels, Size
from deepconvart.images.colour import flatten
from deepconvart.images.decode import label, read_picture
from deepconvart.images.filters import luma
from deepconvart.images.resize import resize
from deepconvart.images.sources import ImageSource
from deepconvart.runtime.weights import Arrays, weights_path
from deepconvart.styles.description import describe, mix, mix_samples
from deepconvart.styles.dictionary import Dictionary, at_patch_scale, learn_dictionary
from deepconvart.styles.frames import without_frame
from deepconvart.styles.shares import check_weights
from deepconvart.styles.technique import Technique, mix_techniques
from deepconvart.styles.tones import Tones, sample_colours

KEPT_AREA = 1536**2  # of a painting's pixels; no method looks closer
BLANK = 1.5  # in 8-bit levels: a picture that deviates less than this has only compression noise
FLAT_FIELD = 8  # likewise, for one field of colour with its texture
NO_BANK_MESSAGE = (
    "stylebank paints with presets and learned styles only: learn this painting first, or use another method"
)


class Style(ABC):
    """A style, ready to paint with. Get one from `load_style`."""

    technique = Technique()

    def __init__(self) -> None:
        self._descriptions: dict[Path, Arrays] = {}
        self._dictionaries: dict[int, Dictionary] = {}

    def description(self, network: Network) -> Arrays:
        weights = weights_path(network)
        if weights not in self._descriptions:
            self._descriptions[weights] = self._describe(network)
        return self._descriptions[weights]

    def dictionary(self, level: int = 0) -> Dictionary:
        if level not in self._dictionaries:
            self._dictionaries[level] = Dictionary(self.atoms(level))
        return self._dictionaries[level]

    @cached_property
    def tones(self) -> Tones:
        return Tones(self.colours)

    @abstractmethod
    def atoms(self, level: int) -> Pixels:
        """Return the atoms of a patch dictionary, in random order. Level 0 has the finest marks."""

    @property
    @abstractmethod
    def colours(self) -> Pixels:
        """A sample of the painting's colours, in random order."""

    def parts(self) -> list[tuple[Style, float]]:
        """Return the styles that were blended, each with its share."""
        return [(self, 1)]

    @cached_property
    def unframed(self) -> Style:
        """The same style, without what a scan shows around its painting."""
        return self

    @abstractmethod
    def paintings(self) -> list[tuple[Pixels, float]]:
        """Return each painting's pixels with its share, for the methods that need them."""

    @abstractmethod
    def _describe(self, network: Network) -> Arrays: ...


class Painting(Style):
    def __init__(self, source: ImageSource) -> None:
        super().__init__()
        self._atoms: dict[int, Pixels] = {}
        picture = read_picture(source, "style image", needed=_kept_size)
        pixels = picture.pixels if picture.alpha is None else np.asarray(flatten(picture.to_image()))
        self.pixels: Pixels = resize(pixels, _kept_size(picture.size))
        if cv2.meanStdDev(self.pixels)[1].max() < BLANK:
            raise StyleError(f"{label(source, 'style image')} is blank, so it has no style to paint with")

    def __repr__(self) -> str:
        return f"<Style of a {self.pixels.shape[1]}x{self.pixels.shape[0]} painting>"

    def atoms(self, level: int) -> Pixels:
        if level not in self._atoms:
            self._atoms[level] = learn_dictionary(self._reduced, level)
        return self._atoms[level]

    @property
    def colours(self) -> Pixels:
        return sample_colours(self._reduced)

    @cached_property
    def _reduced(self) -> Pixels:
        return at_patch_scale(self.pixels)

    @cached_property
    def unframed(self) -> Style:
        inside = without_frame(self.pixels)
        # In a painting of a few flat fields, the frame that was found is the painting.
        plain = cv2.meanStdDev(luma(inside))[1].max() < FLAT_FIELD
        return self if plain or inside.shape == self.pixels.shape else Painting(Image.fromarray(inside))

    def paintings(self) -> list[tuple[Pixels, float]]:
        return [(self.pixels, 1)]

    def _describe(self, network: Network) -> Arrays:
        if network == "stylebank":
            raise StyleError(NO_BANK_MESSAGE)
        return describe(self.pixels, network)


class Blend(Style):
    def __init__(self, styles: Sequence[Style], weights: Sequence[float]) -> None:
        super().__init__()
        scaled = np.divide(weights, max(weights))  # their sum could overflow
        self.styles, self.shares = list(styles), list(scaled / scaled.sum())
        self.technique = mix_techniques([style.technique for style in styles], self.shares)

    def __repr__(self) -> str:
        return f"<Blend of {', '.join(f'{share:.0%} {style!r}' for style, share in self.parts())}>"

    def atoms(self, level: int) -> Pixels:
        return mix_samples([style.atoms(level) for style in self.styles], self.shares)

    @property
    def colours(self) -> Pixels:
        return mix_samples([style.colours for style in self.styles], self.shares)

    @cached_property
    def unframed(self) -> Style:
        return Blend([style.unframed for style in self.styles], self.shares)

    def parts(self) -> list[tuple[Style, float]]:
        return list(zip(self.styles, self.shares, strict=True))

    def paintings(self) -> list[tuple[Pixels, float]]:
        return [(pixels, share * part) for style, share in self.parts() for pixels, part in style.paintings()]

    def _describe(self, network: Network) -> Arrays:
        return mix([style.description(network) for style in self.styles], self.shares)


def blend(styles: Sequence[Style], weights: Sequence[float]) -> Style:
    check_weights(weights)
    return styles[0] if len(styles) == 1 else Blend(styles, weights)


def _kept_size(size: Size) -> Size:
    return size.with_area(KEPT_AREA, max_scale=1)
