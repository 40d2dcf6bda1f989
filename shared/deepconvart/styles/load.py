"""Turning whatever a caller passes as `style` into a `Style`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, SupportsFloat

from deepconvart.errors import StyleError
from deepconvart.images.sources import ImageSource, is_image_source
from deepconvart.styles.learned import read_painting
from deepconvart.styles.names import find_style, unknown_style
from deepconvart.styles.shares import parse_weight
from deepconvart.styles.style import Style, blend

OneStyle = Style | ImageSource
StyleSource = OneStyle | Sequence[OneStyle | tuple[OneStyle, float]] | Mapping[Any, float]

BLEND_EXAMPLE = "Write a blend as [('udnie', 2), ('the-scream', 1)]."


def load_style(source: StyleSource) -> Style:
    """Load a style once, to paint many photos with it.

    A style is a name, a learned style's file, or an image in any form that `paint` takes. A blend is a list of
    styles, of `(style, weight)` pairs or of `"style:weight"` strings, or a dict from style to weight.
    """
    if isinstance(source, Mapping):
        source = list(source.items())
    parts = source if isinstance(source, Sequence) and not isinstance(source, str | bytes) else [source]
    if not parts:
        raise StyleError("No style was given")
    styles, weights = zip(*map(_weighted, parts), strict=True)
    return blend(styles, weights)


def split_weight(text: str) -> tuple[str, float]:
    """Split STYLE or STYLE:WEIGHT, where a colon may also belong to a path."""
    try:
        return (text, 1) if _is_file(text) else parse_weight(text)
    except StyleError:
        if _is_file(style := text.rpartition(":")[0]) or find_style(style):
            raise
        return text, 1


def _weighted(part: Any) -> tuple[Style, float]:
    if isinstance(part, str):
        part = split_weight(part)
    source, weight = part if isinstance(part, tuple) and len(part) == 2 else (part, 1)
    if not (isinstance(source, Style) or is_image_source(source)):
        raise StyleError(f"A style is a name or an image, not {type(source).__name__}. {BLEND_EXAMPLE}")
    if not isinstance(weight, SupportsFloat):
        raise StyleError(f"A style's weight is a number, not {type(weight).__name__}. {BLEND_EXAMPLE}")
    return _load(source), float(weight)


def _load(source: OneStyle) -> Style:
    if isinstance(source, Style):
        return source
    if isinstance(source, str):
        if named := find_style(source):
            return named
        if not _is_file(source):
            raise unknown_style(source)
    return read_painting(source)


def _is_file(text: str) -> bool:
    return os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111 - pathlib raises on text that is no path
