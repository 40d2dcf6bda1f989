"""An order to teach StyleBank a painting."""

from collections.abc import Callable

from deepconvart.images import Pixels
from deepconvart.images.decode import DECODING_SECONDS
from deepconvart.methods.base import Tier
from deepconvart.methods.costs import CostEstimate
from deepconvart.progress import ProgressCallback
from deepconvart.service.orders.base import Order, Product, image_size
from deepconvart.service.tiers import LEARNING
from deepconvart.styles.learned import SUFFIX, read_painting

FORMAT = SUFFIX.removeprefix(".")
STARTING_SECONDS, STEP_SECONDS = 30, 1.4  # on two slow cores


class StyleOrder(Order):
    """Its settings are the style's `name`, and the `steps` to take."""

    @property
    def tier(self) -> Tier:
        return LEARNING

    def measure(self) -> CostEstimate:
        decoding = image_size(self.files[0], "image").area * DECODING_SECONDS
        return CostEstimate(1, decoding + STARTING_SECONDS + self.recipe.settings["steps"] * STEP_SECONDS)

    def inspect(self) -> None:
        read_painting(self.files[0])

    def fulfil(self, report: ProgressCallback, show: Callable[[Pixels], None]) -> Product:
        from deepconvart.training.learn import learn

        file = learn(read_painting(self.files[0]), [], self.recipe.settings["steps"], report)
        return Product(None, FORMAT, {FORMAT: file})
