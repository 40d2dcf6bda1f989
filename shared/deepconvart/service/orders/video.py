"""An order to paint a clip. PyAV is imported only when there is one."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from deepconvart.images import Pixels
from deepconvart.methods.base import Tier
from deepconvart.methods.costs import CostEstimate
from deepconvart.progress import ProgressCallback
from deepconvart.service.orders.base import PaintingOrder, Product
from deepconvart.service.problems import Problem
from deepconvart.service.tiers import VIDEO
from deepconvart.video.formats import FORMATS

# Of all frames together. A result must fit a Lambda's 512 MB of disk, and a GIF takes most of a byte a pixel.
MAX_MEGAPIXELS = {"gif": 400, "webp": 1000}
MAX_SIDES = {"mp4": 16384, "mov": 16384, "webp": 16383}


class VideoOrder(PaintingOrder):
    @property
    def tier(self) -> Tier:
        return VIDEO

    def measure(self) -> CostEstimate:
        from deepconvart.video import painting
        from deepconvart.video.reading import open_clip

        painting.check_settings(*self.configured)
        megapixels, seconds = painting.estimate_cost(self.files[0], self.configured[1])  # type: ignore[arg-type]
        if megapixels * painting.FRAMES_PER_PICTURE > MAX_MEGAPIXELS.get(self._format, float("inf")):
            raise Problem("too_large", f"As a {self._format}, this clip would be too large: ask for mp4.")
        with open_clip(self.files[0]) as clip:
            side = max(painting.frame_size(clip.size, self.configured[1]))
        if side > (longest := MAX_SIDES.get(self._format, side)):
            raise Problem("invalid_output", f"A {self._format} has at most {longest} pixels a side: set output_size.")
        return CostEstimate(megapixels, seconds + self.measure_styles())

    def fulfil(self, report: ProgressCallback, show: Callable[[Pixels], None]) -> Product:
        from deepconvart.video.painting import paint_clip

        with TemporaryDirectory() as folder:
            path = Path(folder, "video")
            size = paint_clip(self.files[0], self.style(), *self.configured, path, FORMATS[self._format], report)
            return Product(size, self._format, {self._format: path.read_bytes()})

    @property
    def _format(self) -> str:
        return self.recipe.format or "mp4"
