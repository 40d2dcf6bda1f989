"""What a method is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from deepconvart.errors import StyleError
from deepconvart.images import Picture, Size
from deepconvart.methods.costs import CostEstimate
from deepconvart.settings import CanvasSettings, Settings
from deepconvart.stages.enlarge import MAX_STEP
from deepconvart.stages.task import Canvas, Task
from deepconvart.styles.style import Style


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


def canvas_input_size(photo: Size, settings: CanvasSettings) -> Size:
    """Return the size at which the canvas and the first step of enlarging read the photo."""
    return settings.detail_size(photo).scaled(MAX_STEP / min(settings.stroke, 1))


@dataclass(frozen=True)
class Method[S: Settings]:
    title: str
    summary: str
    settings: type[S]
    paint: Callable[[Task[S]], Canvas]
    estimate_cost: Callable[[Size, Size, S], CostEstimate]  # from the photo's size and the result's
    tiers: tuple[Tier, ...]
    input_size: Callable[[Size, Any], Size] = canvas_input_size  # how much of a photo of this size must be decoded
    needs: Literal["description", "bank", "painting"] = "description"  # what a style must have; presets lack the last
    photographic: bool = False  # whether its results look like the photo
    crops_frames: bool = False  # whether it leaves out a frame or mat around a scanned painting
    precompile: Callable[[S], None] | None = None  # starts to compile its network while the pictures are decoded
    blends: bool = True  # whether it can paint one region with a blend of styles
    # Raises what `paint` would for these inputs, but quickly. The photo is given only if the settings hold images.
    validate: Callable[[Style, S, Picture | None], None] | None = None

    def check_blend(self, styles: int, masks: int) -> None:
        if not self.blends and styles > max(1, masks):
            raise StyleError(f"{self.title.lower()} cannot blend styles: give it one, or a mask for each")

    def check_style(self, style: Style) -> None:
        """Refuse a style that lacks what this method needs."""
        if self.needs == "painting":
            style.paintings()
        elif self.needs == "bank":
            style.description("stylebank")

    def tier(self, settings: S) -> Tier:
        """Return the first tier that the settings select."""
        return next(tier for tier in self.tiers if tier.when.items() <= dict(settings).items())
