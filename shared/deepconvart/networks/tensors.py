"""Converting between pixels and torch's images, and choosing the device and precision."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor


def best_device() -> torch.device:
    return torch.device("cuda", torch.cuda.current_device()) if torch.cuda.is_available() else torch.device("cpu")


def half_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def has_bfloat16(device: torch.device) -> bool:
    """Return whether the device has native bfloat16. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    present = any(has for name, has in torch.cpu.get_capabilities().items() if name.endswith("bf16"))
    return present and torch.backends.cpu.get_cpu_capability() != "AVX2"  # as the benchmark can hold it


def to_image(pixels: Tensor) -> Tensor:
    """Convert (height, width, 3) bytes to a batch of one image."""
    return pixels[None].permute(0, 3, 1, 2).float() / 255


def to_pixels(image: Tensor) -> Tensor:
    return (image * 255 + 0.5).clamp(0, 255).to(torch.uint8).permute(0, 2, 3, 1)[0]


def from_array(pixels: NDArray[Any], device: torch.device | None = None) -> Tensor:
    return to_image(torch.tensor(pixels, device=device))


def to_array(image: Tensor) -> NDArray[Any]:
    return to_pixels(image.detach()).contiguous().cpu().numpy()
