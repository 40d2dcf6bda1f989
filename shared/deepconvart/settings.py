"""The settings that all methods take, and those of the methods that paint on a canvas and then enlarge it."""

from math import sqrt
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, WithJsonSchema, field_validator
from pydantic.fields import FieldInfo

from deepconvart.images import Size
from deepconvart.images.decode import MAX_SIDE
from deepconvart.images.paper import DEFAULT_DPI, MAX_DPI, MIN_DPI, Paper, parse_paper
from deepconvart.images.sources import KINDS, is_image_source, read_if_open

SIZE_SETTINGS = ("output_size", "print_size", "dpi")  # they do not change the look
PANORAMA = 2  # a picture more elongated than this would be painted too thin to recognise
EASING = 0.6  # the networks show little below a weight of a third; this spreads the effect over the whole range
SEEN_DETAIL, UNSEEN_DETAIL = 0.6, 0.3


def _listed(value: Any) -> tuple[Any, ...]:
    images = tuple(value) if isinstance(value, list | tuple) else () if value is None else (value,)
    if not all(map(is_image_source, images)):
        raise ValueError(f"an image is {KINDS}")
    return tuple(map(read_if_open, images))


# A setting whose values are pictures. It is left out of `model_dump`, and so out of replies and the gallery.
Images = Annotated[
    tuple[Any, ...],
    BeforeValidator(_listed),
    WithJsonSchema({"type": "array", "items": {"type": "string", "format": "binary"}}),
    Field(exclude=True),
]


def takes_images(setting: FieldInfo) -> bool:
    return bool(setting.exclude)


def describe_setting(setting: FieldInfo) -> str:
    """Return its description with its default, for an interface that must not send that default itself."""
    has_default = setting.default is not None and setting.default is not False and setting.default != ()
    return f"{setting.description}{f' Default: {str(setting.default).lower()}.' if has_default else ''}"


class Settings(BaseModel):
    """Base class of a method's settings. The command's options and the manual's table are made from the fields."""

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


class CanvasSettings(Settings):
    size: int = Field(
        default=768,
        ge=256,
        le=2048,
        title="Detail",
        description="The long side at which the photo is painted. Larger keeps more of its detail.",
    )
    stroke: float = Field(
        default=1, ge=0.5, le=2, title="Brush size", description="The size of the strokes, relative to the picture."
    )
    subject: Literal["natural", "painted", "photo"] = Field(
        default="natural",
        title="People and pets",
        description="natural paints them in their own colours, painted treats them like the rest, "
        "and photo leaves them as they are.",
    )
    gentle_faces: bool = Field(
        default=True, title="Gentle on faces", description="Find faces, and paint them less boldly than the rest."
    )

    @property
    def eased_weight(self) -> float:
        return self.style_weight**EASING

    @property
    def shows_photo(self) -> bool:
        return self.style_weight < 1 or bool(self.mask) or self.preserve_color or self.subject == "photo"

    @property
    def network_only(self) -> bool:
        """Whether a preset's technique is left out."""
        return False

    def detail(self, seen: bool) -> float:
        """Return the share of the photo's detail that an enlargement works in, up to `size` if `seen`, or else beyond
        it.
        """
        return max(1 - self.eased_weight, SEEN_DETAIL if seen else UNSEEN_DETAIL)

    def detail_size(self, photo: Size) -> Size:
        """Return the size whose detail is painted.

        Its long side is `size`, but a panorama gets the area of a 2:1 picture, if it has that many pixels.
        """
        panoramic = min(self.size * sqrt(max(photo) / min(photo) / PANORAMA), max(photo))
        return photo.with_long_side(max(self.size, panoramic))

    def canvas_size(self, photo: Size) -> Size:
        return self.detail_size(photo).scaled(1 / self.stroke)
