"""The size and resolution of a result."""

from math import sqrt

from deepconvart.errors import SettingError
from deepconvart.images import Picture, Size
from deepconvart.images.crop import largest_within
from deepconvart.images.decode import MAX_SIDE
from deepconvart.images.paper import advise_dpi
from deepconvart.settings import Settings

MAX_OUTPUT_PIXELS = 50_000_000


def output_size(photo: Size, settings: Settings, side: int | None = None) -> Size:
    """Return the result's size or, for a preview, its shape with the long side `side`."""
    if size := print_pixels(settings):
        crosswise = (size.width - size.height) * (photo.width - photo.height) < 0
        size = Size(*size[::-1]) if crosswise else size
        return size.with_long_side(side) if side else size
    if side:
        return photo.with_long_side(side)
    largest = Size(*(max(1, int(side * sqrt(MAX_OUTPUT_PIXELS / photo.area))) for side in photo))
    if settings.output_size is None:
        return photo if photo.area <= MAX_OUTPUT_PIXELS else largest
    if settings.output_size > max(largest):
        raise SettingError(
            f"output_size={settings.output_size} is over {MAX_OUTPUT_PIXELS // 10**6} megapixels: "
            f"the most for this photo is {max(largest)}"
        )
    return photo.with_long_side(settings.output_size)


def print_pixels(settings: Settings) -> Size | None:
    """Return the print's size in pixels, before it is turned to suit a photo, or None if there is no print."""
    if not (paper := settings.paper):
        return None

    def fits(dpi: int) -> bool:
        return paper.pixels(dpi).area <= MAX_OUTPUT_PIXELS and max(paper.pixels(dpi)) <= MAX_SIDE

    size = paper.pixels(dpi := settings.print_dpi)
    if not fits(dpi):
        limit = f"{MAX_SIDE:,} a side" if size.area <= MAX_OUTPUT_PIXELS else f"{MAX_OUTPUT_PIXELS // 10**6} megapixels"
        raise SettingError(
            f"print_size={paper.name} at {dpi} dpi is {size.width}x{size.height} pixels, which is over {limit}: "
            f"{advise_dpi(dpi, fits) or 'choose a smaller print'}"
        )
    return size


def cropped_size(photo: Size, settings: Settings) -> Size:
    """Return the size of what is left of a photo once it is cropped for a print."""
    return largest_within(photo, output_size(photo, settings)) if settings.print_size else photo


def output_dpi(photo: Picture, settings: Settings, size: Size) -> tuple[float, float] | None:
    if printed := print_pixels(settings):  # a preview has the print's size in inches
        dpi = settings.print_dpi * max(size) / max(printed)
        return dpi, dpi
    return (settings.dpi, settings.dpi) if settings.dpi else photo.dpi
