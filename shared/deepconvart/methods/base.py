"""What a method is, and the settings that all methods take."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from deepconvart.images import Pixels, Size
from deepconvart.images.decode import MAX_SIDE
from deepconvart.styles.style import Style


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
        description="The result's long side in pixels; by default the photo's own. It may be larger, for print.",
    )
    seed: int = Field(
        default=0, ge=0, le=2**32 - 1, title="Variation", description="Another seed places the strokes differently."
    )


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Task(Generic[S]):
    photo: Pixels
    style: Style
    settings: S
    output: Size
    report: Callable[[float], None]  # is told the share of the work that is done, and may raise to stop it


class Tier(NamedTuple):
    """A way of running a method that has its own price and needs."""

    name: str
    credits: int  # for a megapixel, unless the operator sets another price
    when: Mapping[str, Any] = {}  # the settings that select it
    extra: str | None = None
    gpu: bool = False  # whether its paid jobs go to the GPU, where there is one


class Effort(NamedTuple):
    megapixels: float  # what is charged for
    seconds: float  # an estimate for two slow cores, once the pictures are decoded


@dataclass(frozen=True)
class Method(Generic[S]):
    title: str
    summary: str
    settings: type[S]
    paint: Callable[[Task[S]], Pixels]  # returns pixels of the task's output size
    reads: Callable[[Size, S], Size]  # for a photo of this size, the most of it that is looked at, output aside
    effort: Callable[[Size, Size, S], Effort]  # from the photo's size and the result's
    tiers: tuple[Tier, ...]

    def tier(self, settings: S) -> Tier:
        """The first that the settings select."""
        return next(tier for tier in self.tiers if tier.when.items() <= dict(settings).items())
