"""An order to paint a photo."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Self

from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.decode import DECODING_SECONDS, read_size
from deepconvart.images.encode import FORMATS, TIFF, encode
from deepconvart.images.paper import advise_dpi
from deepconvart.methods.base import Tier
from deepconvart.methods.costs import CostEstimate
from deepconvart.pipeline import paint_photo
from deepconvart.progress import ProgressCallback
from deepconvart.service.orders.base import ENCODING_SECONDS, PaintingOrder, Product
from deepconvart.service.similarity import resembles_photo
from deepconvart.stages.sizes import cropped_size, output_size

# Compressing a large result takes longer than painting it, and few are ever downloaded as PNG.
MAX_PNG_PIXELS, UNCOMPRESSED = 1_000_000, TIFF._replace(options={})


@dataclass(frozen=True)
class PictureOrder(PaintingOrder):
    side: int | None = None  # the long side of a preview

    @property
    def tier(self) -> Tier:
        method, settings = self.configured
        return method.tier(settings)

    @property
    def size(self) -> Size:
        return output_size(read_size(self.files[0]), self.configured[1], self.side)

    def measure(self) -> CostEstimate:
        (method, settings), photo = self.configured, read_size(self.files[0])
        megapixels, seconds = method.estimate_cost(cropped_size(photo, settings), self.size, settings)
        if self.unstyled:  # the method is not run
            megapixels, seconds = self.size.area / 1e6, 0
        times = max(1, len(settings.mask))  # each region is painted whole
        files = photo.area * DECODING_SECONDS + self.measure_styles() + self.size.area * ENCODING_SECONDS
        return CostEstimate(times * megapixels, times * seconds + files)

    def advice(self, fits: Callable[[Self], bool]) -> str:
        def fits_at(dpi: int) -> bool:
            recipe = self.recipe.model_copy(update={"settings": self.recipe.settings | {"dpi": dpi}})
            return fits(replace(self, recipe=recipe))

        settings = self.configured[1]
        return advise_dpi(settings.print_dpi, fits_at) if settings.print_size else ""

    def paint(self) -> Picture:
        return paint_photo(self.files[0], self.style(), *self.configured, side=self.side).result

    def fulfil(self, report: ProgressCallback, show: Callable[[Pixels], None]) -> Product:
        style = self.style()
        photo, painting = paint_photo(self.files[0], style, *self.configured, progress=report, watch=show)
        format = "jpg" if painting.alpha is None else "png"
        lossless = "tif" if format == "jpg" and painting.size.area > MAX_PNG_PIXELS else "png"
        with ThreadPoolExecutor(1) as beside:
            handed_out = beside.submit(_encode, painting, format)
            like_photo = resembles_photo(photo, painting, style)
            del photo  # encoding needs its memory
            files = {each: _encode(painting, each) for each in {lossless} - {format}} | {format: handed_out.result()}
        return Product(painting.size, format, files, like_photo, painting.crop, lossless)


def _encode(painting: Picture, format: str) -> bytes:
    return encode(painting.to_image(), UNCOMPRESSED if format == "tif" else FORMATS[format])
