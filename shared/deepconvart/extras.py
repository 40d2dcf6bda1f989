"""What the optional parts of the install provide."""

from importlib.util import find_spec

from deepconvart.errors import UnavailableError

MODULES = {
    "full": ("torch", "torchvision", "huggingface_hub", "piq", "torchmetrics", "matplotlib", "transformers"),
    "aws": ("boto3",),
}


def installed(extra: str) -> bool:
    return all(find_spec(module) for module in MODULES[extra])


def require(extra: str, purpose: str) -> None:
    if not installed(extra):
        raise UnavailableError(f"{purpose} needs the '{extra}' extra: in the checkout, run pip install '.[{extra}]'")
