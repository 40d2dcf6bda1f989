"""An order is a request for a picture, a video or a learned style, checked and measured before any work is done."""

from collections.abc import Sequence

from deepconvart.service.orders.base import Order
from deepconvart.service.orders.picture import PictureOrder
from deepconvart.service.orders.style import StyleOrder
from deepconvart.service.orders.video import VideoOrder
from deepconvart.service.recipes import Kind, Recipe

KINDS: dict[Kind, type[Order]] = {"picture": PictureOrder, "video": VideoOrder, "style": StyleOrder}


def make_order(recipe: Recipe, files: Sequence[bytes]) -> Order:
    return KINDS[recipe.kind](recipe, files)
