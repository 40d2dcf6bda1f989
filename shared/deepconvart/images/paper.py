"""Print sizes, as people type them, and the pixels that they take."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from deepconvart.images import Size

DEFAULT_DPI, MIN_DPI, MAX_DPI = 300, 10, 2400
MILLIMETRES: dict[str, int | Fraction] = {"mm": 1, "cm": 10, "m": 1000, "in": Fraction("25.4"), "ft": Fraction("304.8")}
SPELLINGS = {
    "mm": r"mm|millimet(?:er|re)s?",
    "cm": r"cms?|centimet(?:er|re)s?",
    "m": r"m|met(?:er|re)s?",
    "in": r"in|ins|inch|inches|[\"\u201c\u201d]|['\u2019\u2032]{2}",
    "ft": r"ft|foot|feet|['\u2019\u2032]",
    "px": r"px|pixels?",
}
A_SIDES = (1189, 841, 594, 420, 297, 210, 148, 105, 74)  # ISO 216: each sheet's width is the next one's height
B_SIDES = (1414, 1000, 707, 500, 353, 250, 176, 125, 88)
NAMED = {
    **{
        f"{series}{number}": f"{sides[number + 1]}x{sides[number]}mm"
        for series, sides in (("A", A_SIDES), ("B", B_SIDES))
        for number in range(len(sides) - 1)
    },
    "A3+": "329x483mm",
    "letter": "8.5x11in",
    "legal": "8.5x14in",
    "tabloid": "11x17in",
    "ledger": "17x11in",
}

# A comma before three digits may mark thousands, so it is not read as a decimal point.
_NUMBER = r"(?:[0-9]+[ -])?[0-9]/[1-9]|[0-9]*\.[0-9]+|[0-9]+(?:,[0-9]{1,2})?"
_SIDE = rf"({_NUMBER}) ?(?:({'|'.join(SPELLINGS.values())})\.?)?"
_SIDES = re.compile(rf"{_SIDE} ?(?:[x\u00d7*]|by) ?{_SIDE}")


class Paper(NamedTuple):
    name: str  # in its usual spelling
    width: Fraction  # in inches
    height: Fraction

    def pixels(self, dpi: int) -> Size:
        return Size(*(max(1, int(side * dpi + Fraction(1, 2))) for side in (self.width, self.height)))


def parse_paper(text: str) -> Paper:
    """Read a size such as `16x20in` or `A3`. A `ValueError` says what is wrong with any other text."""
    text = re.sub(r"(?=[\u00bc-\u00be\u215b-\u215e])", " ", text)  # or 8½ would become 81/2
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\u2044", "/").lower().split())
    bare = re.sub(r"^(?:us|din|iso)|[ -]", "", text)
    if name := next((name for name in NAMED if name.lower() == bare), None):
        return parse_paper(NAMED[name])._replace(name=name)
    if not (match := _SIDES.fullmatch(text)):
        raise ValueError("give a width, a height and a unit, as in 16x20in or 40x50cm, or a name such as A3 or letter")
    numbers, (first, second) = [_number(match[1]), _number(match[3])], (_unit(match[2]), _unit(match[4]))
    units, (width, height) = [first or second, second or first], (f"{float(each):g}" for each in numbers)
    if not all(units):
        raise ValueError(f"it has no unit: write {width}x{height}in, {width}x{height}cm or {width}x{height}mm")
    if "px" in units:
        raise ValueError("a print is measured in in, cm or mm; for pixels, set output_size")
    lengths = [number * MILLIMETRES[unit] for number, unit in zip(numbers, units, strict=True)]
    if not all(1 <= length <= 100_000 for length in lengths):
        raise ValueError("each side must be from 1 mm to 100 m")
    name = f"{width}{units[0] if units[0] != units[1] else ''}x{height}{units[1]}"
    return Paper(name, *(length / MILLIMETRES["in"] for length in lengths))


def advise_dpi(refused: int, fits: Callable[[int], bool]) -> str:
    """Return a clause that names the highest dpi that fits, below the one that was refused, or "" if none does."""
    if not fits(MIN_DPI):
        return ""
    higher = range(MIN_DPI + 1, refused)
    return f"dpi={MIN_DPI + bisect_left(higher, True, key=lambda dpi: not fits(dpi))} would fit"


def _number(text: str) -> Fraction:
    """Parse a decimal or a fraction, rounded to the digits that a paper's name keeps."""
    return Fraction(f"{float(sum(map(Fraction, re.split('[ -]', text.replace(',', '.'))))):g}")


def _unit(spelling: str | None) -> str:
    return next((unit for unit, pattern in SPELLINGS.items() if re.fullmatch(pattern, spelling or "")), "")
