"""Writing a line of text on pixels, with no font of the system's."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

import cv2

from deepconvart.images import Pixels

# OpenCV's own font, which has Latin, Cyrillic, Hebrew and Arabic, fills in what this one lacks.
FONT = Path(__file__).parent / "fonts" / "micro-hei.ttf.gz"
MAX_CHARACTERS = 200  # characters
ELLIPSIS = "\u2026"


class TextStyle(NamedTuple):
    size: int  # in pixels
    colour: tuple[int, int, int]
    weight: int = 400


class TextRenderer:
    """Draws text with the bundled fonts. It is not thread-safe."""

    def __init__(self) -> None:
        self._own, self._wide = cv2.FontFace("sans"), cv2.FontFace(str(FONT))

    def write(self, pixels: Pixels, text: str, left: int, baseline: int, width: int, pen: TextStyle) -> None:
        """Draw one line, cut short with an ellipsis if it is wider than `width`."""
        text = "".join(char if char.isprintable() else " " for char in unicodedata.normalize("NFC", text))[
            :MAX_CHARACTERS
        ]
        # Arabic letters join only if their font comes first.
        face = self._own if any(unicodedata.bidirectional(char) == "AL" for char in text) else self._wide
        lines = [text, *(text[:length].rstrip() + ELLIPSIS for length in range(len(text) - 1, 0, -1))]
        fitting = (x for x in lines if cv2.getTextSize((0, 0), x, (0, 0), face, pen.size, pen.weight)[2] <= width)
        if line := next(fitting, ""):
            cv2.putText(pixels, line, (left, baseline), pen.colour, face, pen.size, pen.weight)
