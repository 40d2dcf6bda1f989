"""Runs a job that paints a video."""

from collections.abc import Callable
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from deepconvart.errors import OutputError, TooLargeError
from deepconvart.images import Pixels, Size
from deepconvart.methods.base import Method, Tier
from deepconvart.methods.costs import CostEstimate
from deepconvart.progress import ProgressCallback
from deepconvart.service.jobs.runners.base import JobOutput
from deepconvart.service.jobs.runners.painting import PaintingRunner
from deepconvart.service.jobs.specs import JobResult, VideoSpec
from deepconvart.service.tiers import VIDEO
from deepconvart.settings import Settings
from deepconvart.video.formats import FORMATS
lazy from deepconvart.video import painting
lazy from deepconvart.video.reading import open_clip

# Of all frames together. A result must fit a Lambda's 512 MB of disk, and a GIF takes most of a byte a pixel.
MAX_MEGAPIXELS = {"gif": 400, "webp": 1000}
MAX_SIDES = {"mp4": 16384, "mov": 16384, "webp": 16383}


class VideoRunner(PaintingRunner[VideoSpec]):
    @property
    def tier(self) -> Tier:
        return VIDEO

    def run(self, progress: ProgressCallback, watch: Callable[[Pixels], None]) -> JobOutput:
        format, style = self.spec.format, self.load_style()
        with TemporaryDirectory() as folder:
            path = Path(folder, "video")
            (width, height), notice = painting.paint_clip(
                self.source, style, self.method, self.settings, path, FORMATS[format], progress
            )
            result = JobResult(width=width, height=height, format=format, notice=notice)
            return JobOutput(result, {format: path.read_bytes()})

    def _estimate(self) -> CostEstimate:
        with open_clip(self.source) as clip:
            _, cost = estimate_video(self.method, self.settings, clip.size, clip.frames, self.spec.format)
        return cost._replace(seconds=cost.seconds + self._estimate_other_inputs())


def estimate_video(
    method: Method[Any], settings: Settings, shown: Size, frames: int, format: str
) -> tuple[Size, CostEstimate]:
    """Return the result's size and cost, or raise if the format cannot hold it."""
    settings = painting.check_settings(method, settings)
    size, cost = painting.frame_size(shown, settings), painting.estimate_cost(shown, frames, settings)
    if cost.megapixels * painting.FRAMES_PER_PICTURE > MAX_MEGAPIXELS.get(format, inf):
        raise TooLargeError(f"As a {format}, this clip would be too large: ask for mp4.")
    if max(size) > MAX_SIDES.get(format, inf):
        raise OutputError(f"A {format} has at most {MAX_SIDES[format]} pixels a side: set output_size.")
    return size, cost
