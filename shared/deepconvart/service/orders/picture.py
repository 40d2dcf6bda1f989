"""An order to paint a photo."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.decode import DECODING_SECONDS, read_size
from deepconvart.images.encode import FORMATS, encode
from deepconvart.images.paper import advise_dpi
from deepconvart.methods.base import Effort, Report, Tier
from deepconvart.painting import output_size, paint_picture, painted_part, read_photo
from deepconvart.service.likeness import is_nearly
from deepconvart.service.orders.base import ENCODING_SECONDS, PaintingOrder, Product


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

    def measure(self) -> Effort:
        (method, settings), photo = self.configured, read_size(self.files[0])
        megapixels, seconds = method.effort(painted_part(photo, settings), self.size, settings)
        if self.unstyled:  # the method is not run
            megapixels, seconds = self.size.area / 1e6, self.size.area * ENCODING_SECONDS
        times = max(1, len(settings.mask))  # each region is painted whole
        return Effort(times * megapixels, times * seconds + photo.area * DECODING_SECONDS + self.measure_styles())

    def advice(self, fits: Callable[[Self], bool]) -> str:
        def fits_at(dpi: int) -> bool:
            recipe = self.recipe.model_copy(update={"settings": self.recipe.settings | {"dpi": dpi}})
            return fits(replace(self, recipe=recipe))

        settings = self.configured[1]
        return advise_dpi(settings.print_dpi, fits_at) if settings.print_size else ""

    def paint(self) -> Picture:
        style, photo = self.style(), read_photo(self.files[0], *self.configured, self.side)
        return paint_picture(photo, style, *self.configured, side=self.side)

    def fulfil(self, report: Report, show: Callable[[Pixels], None]) -> Product:
        """Other copies are made from the lossless one."""
        style, photo = self.style(), read_photo(self.files[0], *self.configured)
        painting = paint_picture(photo, style, *self.configured, report, show)
        like_photo = is_nearly(photo, painting, style)
        del photo  # encoding needs its memory
        image, format = painting.to_image(), "jpg" if painting.alpha is None else "png"
        files = {each: encode(image, FORMATS[each]) for each in {"png", format}}
        return Product(painting.size, format, files, like_photo, painting.crop)
