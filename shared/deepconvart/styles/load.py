"""Turning whatever a caller passes as `style` into a `Style`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from deepconvart.errors import StyleError
from deepconvart.images.decode import ImageSource
from deepconvart.styles.learned import read_painting
from deepconvart.styles.names import find_style, unknown_style
from deepconvart.styles.shares import parse_weight
from deepconvart.styles.style import Style, blend

OneStyle = Style | ImageSource
StyleSource = OneStyle | Sequence[OneStyle | tuple[OneStyle, float]] | Mapping[Any, float]


def load_style(source: StyleSource) -> Style:
    """Load a style once, to paint many photos with it.

    A style is a name, a learned style's file, or an image as a path, bytes or a PIL image. A blend is a list of styles,
    of `(style, weight)` pairs or of `"style:weight"` strings, or a dict from style to weight.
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


def _weighted(part: OneStyle | tuple[OneStyle, float]) -> tuple[Style, float]:
    if isinstance(part, str):
        part = split_weight(part)
    source, weight = part if isinstance(part, tuple) else (part, 1)
    return _load(source), weight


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
