"""What a method is, and the settings that all methods take."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Annotated, Any, Literal, NamedTuple

from PIL import Image
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, WithJsonSchema, field_validator
from pydantic.fields import FieldInfo

from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.decode import MAX_SIDE
from deepconvart.images.paper import DEFAULT_DPI, MAX_DPI, MIN_DPI, Paper, parse_paper
from deepconvart.methods.subject import Subject
from deepconvart.runtime.weights import Arrays
from deepconvart.styles.style import Style

ProgressCallback = Callable[[float], None]  # is told the share of the work that is done, and may raise to stop it


def unwatched(_: Any) -> None:
    """In place of a callback, where no one follows the work."""


def _listed(value: Any) -> tuple[Any, ...]:
    images = tuple(value) if isinstance(value, list | tuple) else () if value is None else (value,)
    if not all(isinstance(each, str | PathLike | bytes | Image.Image) for each in images):
        raise ValueError("an image is a path, bytes or a PIL image")
    return images


# A setting whose values are pictures. It is left out of `model_dump`, and so out of stored recipes and the gallery.
Images = Annotated[
    tuple[Any, ...],
    BeforeValidator(_listed),
    WithJsonSchema({"type": "array", "items": {"type": "string", "format": "binary"}}),
    Field(exclude=True),
]


def takes_images(setting: FieldInfo) -> bool:
    return bool(setting.exclude)


class Settings(BaseModel):
    """A method's settings extend these. The command's options and the manual's table are made from the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    style_weight: float = Field(
        default=1, ge=0, le=1, title="Strength", description="How much of the style to apply. 0 returns the photo."
    )
    preserve_color: bool = Field(
        default=False, title="Keep my colours", description="Take the brushwork, but keep the photo's colours."
    )
    output_size: int | None = Field(
        default=None,
        ge=1,
        le=MAX_SIDE,
        title="Result size",
        description="The result's long side in pixels; by default the photo's own. It may be larger.",
    )
    print_size: str | None = Field(
        default=None,
        max_length=60,
        title="Print size",
        description="Such as 16x20in, 40x50cm or A3. It is turned to suit the photo, and cropped around the subject.",
    )
    dpi: int | None = Field(
        default=None,
        ge=MIN_DPI,
        le=MAX_DPI,
        title="Resolution in dpi",
        description=f"Pixels an inch: by default {DEFAULT_DPI} for a print, and otherwise the photo's own.",
    )
    seed: int = Field(
        default=0, ge=0, le=2**32 - 1, title="Variation", description="Another seed places the strokes differently."
    )
    mask: Images = Field(
        default=(),
        title="Mask",
        description="For each style, an image that is white where the style applies. The rest stays the photo.",
    )

    @field_validator("print_size")
    @classmethod
    def _spell_print_size(cls, text: str | None, others: ValidationInfo) -> str | None:
        if text is not None and others.data.get("output_size"):
            raise ValueError("it conflicts with output_size, since both set the result's size: give one of them")
        return None if text is None else parse_paper(text).name

    @property
    def shows_photo(self) -> bool:
        """Whether the result holds some of the photo's own pixels, which must then be read at the result's size."""
        return True

    @property
    def paper(self) -> Paper | None:
        return parse_paper(self.print_size) if self.print_size else None

    @property
    def print_dpi(self) -> int:
        return self.dpi or DEFAULT_DPI


SIZE_SETTINGS = ("output_size", "print_size", "dpi")  # these are no part of a look


@dataclass(frozen=True)
class Task[S: Settings]:
    picture: Picture  # the photo, with what is hidden by transparency filled in
    style: Style
    settings: S
    output: Size
    report: ProgressCallback = unwatched
    show: Callable[[Pixels], None] = unwatched  # may be given small pictures of the work so far
    subject: Subject | None = None  # if the settings need it
    memory: dict[float, Arrays] | None = None  # what the frames of a video hand on to each other, by layer

    @property
    def photo(self) -> Pixels:
        return self.picture.pixels


class Tier(NamedTuple):
    """A way of running a method that has its own price and needs."""

    name: str
    credits: int  # for a megapixel, unless the operator sets another price
    when: Mapping[str, Any] = {}  # the settings that select it
    extra: str | None = None
    gpu: bool = False  # whether its paid jobs go to the GPU, where there is one
    slow: bool = False  # too slow for previews and for visitors, as is any that needs an extra
    video: bool = False  # whether it paints videos

    @property
    def costly(self) -> bool:
        return self.slow or bool(self.extra)


class CostEstimate(NamedTuple):
    megapixels: float  # what is charged for
    seconds: float  # an estimate for two slow cores, once the pictures are decoded


@dataclass(frozen=True)
class Method[S: Settings]:
    title: str
    summary: str
    settings: type[S]
    paint: Callable[[Task[S]], Pixels]  # returns pixels of the task's output size
    reads: Callable[[Size, S], Size]  # for a photo of this size, the most of it that is looked at, output aside
    estimate_cost: Callable[[Size, Size, S], CostEstimate]  # from the photo's size and the result's
    tiers: tuple[Tier, ...]
    photographic: bool = False  # whether its results look like the photo
    needs: Literal["description", "bank", "painting"] = "description"  # of a style; presets lack the last
    prepare: Callable[[S], None] = unwatched  # starts to compile its network, beside the reading of the pictures

    def check_style(self, style: Style) -> None:
        """Refuse a style that lacks what this method needs."""
        if self.needs == "painting":
            style.paintings()
        elif self.needs == "bank":
            style.description("stylebank")

    def tier(self, settings: S) -> Tier:
        """The first that the settings select."""
        return next(tier for tier in self.tiers if tier.when.items() <= dict(settings).items())
