"""Runs a job that paints a photo."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Self

from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.decode import DECODING_SECONDS, read_size
from deepconvart.images.encode import FORMATS, encode, encode_uncompressed
from deepconvart.images.paper import advise_dpi
from deepconvart.methods.base import Method, Tier
from deepconvart.methods.costs import CostEstimate
from deepconvart.pipeline import paint_photo
from deepconvart.progress import ProgressCallback
from deepconvart.service.jobs.runners.base import ENCODING_SECONDS, JobOutput
from deepconvart.service.jobs.runners.painting import PaintingRunner
from deepconvart.service.jobs.specs import ImageSpec, JobResult
from deepconvart.service.similarity import resembles_photo
from deepconvart.settings import Settings
from deepconvart.stages.sizes import cropped_size, output_size

# Compressing a large result takes longer than painting it, and few are ever downloaded as PNG.
MAX_PNG_PIXELS = 1_000_000


@dataclass(frozen=True)
class ImageRunner(PaintingRunner[ImageSpec]):
    side: int | None = None  # the long side of a preview

    @property
    def tier(self) -> Tier:
        return self.method.tier(self.settings)

    @property
    def size(self) -> Size:
        return output_size(read_size(self.source), self.settings, self.side)

    def run(self, progress: ProgressCallback, watch: Callable[[Pixels], None]) -> JobOutput:
        style = self.load_style()
        photo, painting = paint_photo(self.source, style, self.method, self.settings, progress=progress, watch=watch)
        format = "jpg" if painting.alpha is None else "png"
        lossless = "tif" if format == "jpg" and painting.size.area > MAX_PNG_PIXELS else "png"
        with ThreadPoolExecutor(1) as pool:
            handed_out = pool.submit(_encode, painting, format)
            like_photo = resembles_photo(photo, painting, style)
            del photo  # encoding needs its memory
            files = {each: _encode(painting, each) for each in {lossless} - {format}} | {format: handed_out.result()}
        size, crop = painting.size._asdict(), painting.crop
        return JobOutput(JobResult(**size, format=format, lossless=lossless, like_photo=like_photo, crop=crop), files)

    def preview(self) -> Picture:
        return paint_photo(self.source, self.load_style(), self.method, self.settings, side=self.side).result

    def advice(self, fits: Callable[[Self], bool]) -> str:
        def fits_at(dpi: int) -> bool:
            settings = self.spec.settings.model_copy(update={"dpi": dpi})
            return fits(replace(self, spec=self.spec.model_copy(update={"settings": settings})))

        return advise_dpi(self.settings.print_dpi, fits_at) if self.settings.print_size else ""

    def _estimate(self) -> CostEstimate:
        cost = estimate_image(self.method, self.settings, read_size(self.source), self.size, len(self.settings.mask))
        return cost._replace(seconds=cost.seconds + self._estimate_other_inputs())


def estimate_image(method: Method[Any], settings: Settings, photo: Size, output: Size, masks: int) -> CostEstimate:
    megapixels, seconds = method.estimate_cost(cropped_size(photo, settings), output, settings)
    if settings.style_weight == 0:  # the method is not run
        megapixels, seconds = output.area / 1e6, 0
    regions = max(1, masks)  # each is painted whole
    coding = photo.area * DECODING_SECONDS + output.area * ENCODING_SECONDS
    return CostEstimate(regions * megapixels, regions * seconds + coding)


def _encode(painting: Picture, format: str) -> bytes:
    return encode_uncompressed(painting) if format == "tif" else encode(painting.to_image(), FORMATS[format])
