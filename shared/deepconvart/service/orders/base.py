"""What every order has."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from deepconvart import extras
from deepconvart.errors import StyleError
from deepconvart.images import Crop, Pixels, Size
from deepconvart.images.decode import DECODING_SECONDS, read_picture, read_size
from deepconvart.images.resize import resize
from deepconvart.methods import configure
from deepconvart.methods.base import Method, Tier
from deepconvart.methods.costs import CostEstimate
from deepconvart.methods.quilt import QuiltSettings, check_sample
from deepconvart.methods.ustyle import depth
from deepconvart.progress import ProgressCallback
from deepconvart.service.recipes import Recipe
from deepconvart.settings import Settings
from deepconvart.stages.regions import check_mask_count, read_regions
from deepconvart.styles.learned import is_learned, read_painting, unpack
from deepconvart.styles.names import find_style, unknown_style
from deepconvart.styles.style import NO_BANK_MESSAGE, Style, blend

QUICK_SECONDS = 10
CHECKING_SECONDS = 2
ENCODING_SECONDS = 0.1e-6  # a pixel


class Product(NamedTuple):
    size: Size | None
    format: str  # of the file that is handed out by default
    files: dict[str, bytes]  # by format
    like_photo: bool | None = None  # of a picture
    crop: Crop | None = None  # of a print
    lossless: str = "png"  # the format of a picture's file from which its other copies are made


@dataclass(frozen=True)
class Order(ABC):
    recipe: Recipe
    files: Sequence[bytes]

    @property
    @abstractmethod
    def tier(self) -> Tier: ...

    @abstractmethod
    def measure(self) -> CostEstimate:
        """Raises if the order cannot be carried out."""

    @abstractmethod
    def fulfil(self, report: ProgressCallback, show: Callable[[Pixels], None]) -> Product: ...

    @abstractmethod
    def inspect(self) -> None:
        """Raises if a style, mask or depth map cannot be used."""

    @property
    def inspected_files(self) -> Sequence[bytes]:
        return self.files

    @cached_property
    def checking_seconds(self) -> float:
        return min(sum(image_size(file).area for file in self.inspected_files) * DECODING_SECONDS, CHECKING_SECONDS)

    def check(self) -> None:
        """Pictures that take too long to decode in a request are left to the job, which is refunded if it fails."""
        if self.checking_seconds < CHECKING_SECONDS:
            self.inspect()

    def advice(self, fits: Callable[[Self], bool]) -> str:
        """A clause that says what to change so that a refused order fits, or "" if that is not known."""
        return ""

    @property
    def unstyled(self) -> bool:
        return self.recipe.settings.get("style_weight") == 0

    @cached_property
    def estimate_cost(self) -> CostEstimate:
        return self.measure()

    @property
    def quick(self) -> bool:
        """Whether this process can do it while the caller waits."""
        return self.estimate_cost.seconds < QUICK_SECONDS and (not self.tier.extra or extras.installed(self.tier.extra))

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

    @property
    def inspected_files(self) -> Sequence[bytes]:
        return self.files if self.recipe.attachments else self.files[1:]

    def inspect(self) -> None:
        (method, settings), style = self.configured, self.style()
        method.check_style(style)
        if isinstance(settings, QuiltSettings):
            for pixels, _ in style.paintings():
                check_sample(pixels, settings.block)
        if self.recipe.attachments:
            photo = read_picture(self.files[0], needed=lambda size: size.with_long_side(256))
            small = resize(photo.pixels, photo.size.with_long_side(256))
            if settings.mask:
                read_regions(photo, style, settings.mask, Size.of(small))
            for depth_map in dict(settings).get("depth", ()):
                depth.read_map(depth_map, photo, Size.of(small), far_is_bright=False)

    def style(self) -> Style:
        files, ingredients = iter(self.files[1:]), self.recipe.styles
        styles = [read_painting(next(files)) if each.is_file else _named(str(each.name)) for each in ingredients]
        return blend(styles, [each.weight for each in ingredients])

    def measure_styles(self) -> float:
        """The seconds that the other pictures take to decode. A style that cannot serve the method is refused."""
        (method, settings), files = self.configured, iter(self.files[1:])
        check_mask_count(len(settings.mask), len(self.recipe.styles))
        if isinstance(settings, QuiltSettings) and len(self.recipe.styles) > max(1, len(settings.mask)):
            raise StyleError("quilt cannot blend styles: give it one, or a mask for each")
        for each in self.recipe.styles:
            if each.is_file:
                if not is_learned(next(files)) and method.needs == "bank":
                    raise StyleError(NO_BANK_MESSAGE)
            elif method.needs != "description":
                method.check_style(_named(str(each.name)))
        return sum(image_size(file).area for file in self.files[1:]) * DECODING_SECONDS


def image_size(file: bytes, role: str = "style image or mask") -> Size:
    """Of an image, or of a learned style's painting."""
    return read_size(unpack(file)["image"].tobytes() if is_learned(file) else file, role)


def _named(name: str) -> Style:
    if style := find_style(name):
        return style
    raise unknown_style(name)
