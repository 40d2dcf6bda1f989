"""An order is a request to paint, checked and measured without decoding a pixel."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, Field

from deepconvart import extras
from deepconvart.errors import StyleError
from deepconvart.images import Picture
from deepconvart.images.decode import DECODING_SECONDS, read_size
from deepconvart.methods import configure
from deepconvart.methods.base import Effort, Method, Settings, Tier
from deepconvart.painting import Report, output_size, paint_picture, read_photo, unwatched
from deepconvart.service.context import Service
from deepconvart.styles.names import find_style, kept_styles, normalise, unknown_style
from deepconvart.styles.presets import presets
from deepconvart.styles.style import Painting, Style, blend

QUICK_SECONDS = 10


class Ingredient(BaseModel):
    name: str | None  # None for an image that came with the order
    weight: Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Recipe(BaseModel):
    """How to paint, without the pictures. It is stored with each job."""

    method: str
    settings: dict[str, Any]
    styles: list[Ingredient]
    uploads: list[str] = []


@dataclass(frozen=True)
class Order:
    recipe: Recipe
    pictures: Sequence[bytes]  # the photo, then each style that is an image

    @cached_property
    def configured(self) -> tuple[Method[Any], Settings]:
        return configure(self.recipe.method, self.recipe.settings)

    @property
    def tier(self) -> Tier:
        method, settings = self.configured
        return method.tier(settings)

    @cached_property
    def effort(self) -> Effort:
        (method, settings), photo = self.configured, read_size(self.pictures[0])
        megapixels, seconds = method.effort(photo, output_size(photo, settings), settings)
        pixels = photo.area + sum(read_size(image, "style image").area for image in self.pictures[1:])
        return Effort(megapixels, seconds + pixels * DECODING_SECONDS)

    @property
    def quick(self) -> bool:
        """Whether this process can paint it while the caller waits."""
        return self.effort.seconds < QUICK_SECONDS and (not self.tier.extra or extras.installed(self.tier.extra))

    @property
    def fingerprint(self) -> str:
        parts = [self.recipe.model_dump_json(exclude={"uploads"}).encode(), *self.pictures]
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()

    def paint(self, report: Report = unwatched) -> Picture:
        images, ingredients = iter(self.pictures[1:]), self.recipe.styles
        styles = [_named(each.name) if each.name else Painting(next(images)) for each in ingredients]
        style = blend(styles, [each.weight for each in ingredients])
        return paint_picture(read_photo(self.pictures[0], *self.configured), style, *self.configured, report)


def style_names(service: Service) -> list[str]:
    """The owner's own styles are offered in the owner's studio only."""
    return list(dict.fromkeys([*presets(), *([] if service.config.public else kept_styles())]))


def check_name(service: Service, name: str) -> str:
    """A caller's text is only ever a name, never a path."""
    if normalise(name) not in style_names(service):
        raise StyleError(f"There is no style named '{name}'. GET /v1/styles lists them.")
    return normalise(name)


def _named(name: str) -> Style:
    if style := find_style(name):
        return style
    raise unknown_style(name)
