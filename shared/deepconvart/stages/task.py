"""What the stages of one painting are given, and the canvas that a method hands on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.resize import resize
from deepconvart.progress import ProgressCallback, report
from deepconvart.runtime.weights import Arrays
from deepconvart.settings import Settings
from deepconvart.stages.subject import Subject
from deepconvart.styles.style import Style


@dataclass(frozen=True)
class Task[S: Settings]:
    picture: Picture  # the photo, with its transparent pixels filled in
    style: Style
    settings: S
    output: Size
    subject: Subject | None = None  # None if the settings do not need it
    progress: ProgressCallback | None = None
    watch: Callable[[Pixels], None] | None = None  # is shown the unfinished canvas
    is_video: bool = False
    running_moments: dict[float, Arrays] | None = None  # feature statistics of earlier frames, by the layer's scale

    @property
    def photo(self) -> Pixels:
        return self.picture.pixels

    @cached_property
    def canvas_photo(self: Task[Any]) -> Pixels:
        """The photo, resized to the canvas."""
        return resize(self.photo, self.settings.canvas_size(Size.of(self.photo)))

    def report(self, share: float, unfinished: Pixels | None = None) -> None:
        if self.watch and unfinished is not None:
            self.watch(unfinished)
        report(self.progress, share)


class Canvas(NamedTuple):
    """A painting at the size at which its strokes were laid."""

    pixels: Pixels
    done: float = 0.6  # the share of the task's time that has been spent
    enlarge: Callable[[Pixels], Pixels] | None = None  # a method's own enlarger, in place of the usual one
