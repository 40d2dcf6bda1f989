"""The weights of the styles in a blend."""

from collections.abc import Sequence
from math import isfinite

from deepconvart.errors import StyleError


def parse_weight(text: str) -> tuple[str, float]:
    """Split STYLE or STYLE:WEIGHT. It never looks at the file system, so it is safe for a remote caller's text."""
    style, colon, weight = text.rpartition(":")
    try:
        return (style, float(weight)) if colon else (text, 1)
    except ValueError:
        raise StyleError(f"The weight in '{text}' must be a number such as 2 or 0.5") from None


def check_weights(weights: Sequence[float]) -> None:
    if not all(isfinite(weight) and weight >= 0 for weight in weights) or not any(weights):
        raise StyleError("A blend's weights must be 0 or more, with at least one above 0")
