"""An order to paint a photo."""

from collections.abc import Callable

from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.decode import DECODING_SECONDS, read_size
from deepconvart.images.encode import FORMATS, encode
from deepconvart.methods.base import Effort, Report, Tier
from deepconvart.painting import output_size, paint_picture, read_photo
from deepconvart.service.likeness import is_nearly
from deepconvart.service.orders.base import ENCODING_SECONDS, PaintingOrder, Product


class PictureOrder(PaintingOrder):
    @property
    def tier(self) -> Tier:
        method, settings = self.configured
        return method.tier(settings)

    @property
    def size(self) -> Size:
        return output_size(read_size(self.files[0]), self.configured[1])

    def measure(self) -> Effort:
        (method, settings), photo = self.configured, read_size(self.files[0])
        megapixels, seconds = method.effort(photo, self.size, settings)
        if self.unstyled:  # the method is not run
            megapixels, seconds = self.size.area / 1e6, self.size.area * ENCODING_SECONDS
        times = max(1, len(settings.mask))  # each region is painted whole
        return Effort(times * megapixels, times * seconds + photo.area * DECODING_SECONDS + self.measure_styles())

    def paint(self) -> Picture:
        style = self.style()
        return paint_picture(read_photo(self.files[0], *self.configured), style, *self.configured)

    def fulfil(self, report: Report, show: Callable[[Pixels], None]) -> Product:
        """Other copies are made from the lossless one."""
        style, photo = self.style(), read_photo(self.files[0], *self.configured)
        painting = paint_picture(photo, style, *self.configured, report, show)
        like_photo = is_nearly(photo, painting, style)
        del photo  # encoding needs its memory
        image, format = painting.to_image(), "jpg" if painting.alpha is None else "png"
        files = {each: encode(image, FORMATS[each]) for each in {"png", format}}
        return Product(painting.size, format, files, like_photo)
