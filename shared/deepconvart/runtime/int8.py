"""Rewrites a convolution to multiply in 8 bits. What lies between convolutions stays in float32."""

import numpy as np
from numpy.typing import NDArray

from deepconvart.runtime.quiet_openvino import ops, ov


def quantise(convolution: ov.Node, weight: NDArray[np.float32], input_range: NDArray[np.float32]) -> None:
    """Rewrite one convolution in place. `input_range` holds the lowest and the highest value of each input channel."""
    low, high = input_range
    first, last = (-128, 127) if low.min() < 0 else (0, 255)
    reach = np.maximum(-low, high)
    # A channel's own range is best for its activations, and one range for all is best for the weights, which absorb
    # the steps. The geometric mean of the two has the least error.
    step = (np.sqrt(np.maximum(reach, reach.max() / 8) * reach.max()) / last).reshape(1, -1, 1, 1)

    features = convolution.input_value(0)
    padding = features.get_node()
    consumer = padding if padding.get_type_name() == "Pad" else convolution  # pad bytes, not floats
    limits = (first * step, last * step, np.float32(first), np.float32(last))
    levels = ops.fake_quantize(consumer.input_value(0), *map(ops.constant, limits), levels=256)
    consumer.input(0).replace_source_output(levels.output(0))

    scaled = weight * step
    # Without VNNI, products are summed in pairs in 16 bits. Signed inputs are shifted up by 128 and would overflow
    # that, so their weights get 7 bits. Unsigned ones follow a ReLU and are mostly near 0.
    largest = 63 if first < 0 else 127
    scale = np.abs(scaled).max((1, 2, 3), keepdims=True).clip(min=1e-12) / largest
    integers = ops.constant(np.rint(scaled / scale).astype(np.int8))
    convolution.input(1).replace_source_output(ops.multiply(ops.convert(integers, "f32"), scale).output(0))
