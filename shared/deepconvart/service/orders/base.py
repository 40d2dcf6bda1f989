"""What every order has."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from deepconvart import extras
from deepconvart.errors import StyleError
from deepconvart.images import Pixels, Size
from deepconvart.images.decode import DECODING_SECONDS, read_size
from deepconvart.methods import configure
from deepconvart.methods.base import Effort, Method, Report, Settings, Tier
from deepconvart.methods.regions import check_mask_count
from deepconvart.service.recipes import Recipe
from deepconvart.styles.learned import is_learned, read_painting, unpack
from deepconvart.styles.names import find_style, unknown_style
from deepconvart.styles.style import UNLEARNT, Style, blend

QUICK_SECONDS = 10


class Product(NamedTuple):
    size: Size | None
    format: str  # of the file that is handed out by default
    files: dict[str, bytes]  # by format
    like_photo: bool | None = None  # of a picture


@dataclass(frozen=True)
class Order(ABC):
    recipe: Recipe
    files: Sequence[bytes]

    @property
    @abstractmethod
    def tier(self) -> Tier: ...

    @abstractmethod
    def measure(self) -> Effort:
        """Raises if the order cannot be carried out."""

    @abstractmethod
    def fulfil(self, report: Report, show: Callable[[Pixels], None]) -> Product: ...

    @cached_property
    def effort(self) -> Effort:
        return self.measure()

    @property
    def quick(self) -> bool:
        """Whether this process can do it while the caller waits."""
        return self.effort.seconds < QUICK_SECONDS and (not self.tier.extra or extras.installed(self.tier.extra))

    @property
    def fingerprint(self) -> str:
        parts = [self.recipe.model_dump_json(exclude={"uploads"}).encode(), *self.files]
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


class PaintingOrder(Order):
    """Of something in a style."""

    @cached_property
    def configured(self) -> tuple[Method[Any], Settings]:
        names = self.recipe.attachments
        files = list(zip(names, self.files[len(self.files) - len(names) :], strict=True))
        attached = {name: [file for owner, file in files if owner == name] for name in names}
        return configure(self.recipe.method, self.recipe.settings | attached)

    def style(self) -> Style:
        files, ingredients = iter(self.files[1:]), self.recipe.styles
        styles = [read_painting(next(files)) if each.is_file else _named(str(each.name)) for each in ingredients]
        return blend(styles, [each.weight for each in ingredients])

    def measure_styles(self) -> float:
        """The seconds that the other pictures take to decode. A style that cannot serve the method is refused."""
        (method, settings), files = self.configured, iter(self.files[1:])
        check_mask_count(len(settings.mask), len(self.recipe.styles))
        for each in self.recipe.styles:
            if each.is_file:
                if not is_learned(next(files)) and method.needs == "bank":
                    raise StyleError(UNLEARNT)
            elif method.needs != "description":
                style = _named(str(each.name))
                style.paintings() if method.needs == "painting" else style.description("stylebank")
        return sum(image_size(file).area for file in self.files[1:]) * DECODING_SECONDS


def image_size(file: bytes, role: str = "style image or mask") -> Size:
    """Of an image, or of a learned style's painting."""
    return read_size(unpack(file)["image"].tobytes() if is_learned(file) else file, role)


def _named(name: str) -> Style:
    if style := find_style(name):
        return style
    raise unknown_style(name)
