"""How a preset's medium is handled, which a painting's statistics do not say. `methods/media` carries it out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Technique(NamedTuple):
    """The strength of each kind of mark.

    Each field is from 0 to 1. With all at 0, the network's painting is left as it is.
    """

    forms: float = 0  # the photo's light and dark, simplified, in place of the painting's
    colour: float = 0  # the photo's colours, in place of the painting's
    bare: float = 0  # paper is left in the lights, and the picture fades toward its margin
    flat: float = 0  # flat fields of ink, as from a block or a stone
    blocks: float = 0  # rectangles of the painting's colours, behind the subject
    block_size: float = 0
    joints: float = 0  # dark lines between the blocks
    wash: float = 0  # transparent glazes that dry with dark edges
    chalk: float = 0  # hatching with a dry point, which catches the paper's tooth
    engraving: float = 0  # parallel lines that swell with the tone
    outlines: float = 0
    tiles: float = 0  # tesserae, in rows along the outlines

    @property
    def brushed(self) -> float:
        """How far the medium shows the marks of bristles or of a dry point."""
        return 1 - max(self.flat, self.wash, self.engraving, self.tiles)


def mix_techniques(techniques: Sequence[Technique], shares: Sequence[float]) -> Technique:
    return Technique(*np.dot(shares, techniques).tolist())
