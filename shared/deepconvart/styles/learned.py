"""A learned style's file: a StyleBank bank, with its painting, so that it can be learnt again for other weights.

Format 1 is safetensors, with `kernel` and `bias`, `image` (a JPEG's bytes), `autoencoder` (a hash) and `format`.
"""

from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors import SafetensorError
from safetensors.numpy import load, save

from deepconvart.architecture import BANK_CHANNELS, Network
from deepconvart.errors import StyleError
from deepconvart.images.decode import label
from deepconvart.images.encode import JPEG, encode
from deepconvart.images.sources import MAX_BYTES, ImageSource, read_if_open
from deepconvart.runtime.weights import Arrays, fingerprint, weights_path
from deepconvart.styles.style import Painting

SUFFIX = ".style"
FORMAT = 1
SHAPES = {"kernel": (BANK_CHANNELS, BANK_CHANNELS, 3, 3), "bias": (BANK_CHANNELS,)}


class Learned(Painting):
    def __init__(self, file: bytes, called: str = "The learned style") -> None:
        stored = unpack(file, called)
        super().__init__(stored["image"].tobytes())
        self.called, self.autoencoder = called, stored["autoencoder"].tobytes().hex()
        self.bank = {name: stored[name].astype(np.float32) for name in SHAPES}

    @property
    def current(self) -> bool:
        return self.autoencoder == fingerprint("stylebank", weights_path("stylebank"))

    def _describe(self, network: Network) -> Arrays:
        if network != "stylebank":
            return super()._describe(network)
        if not self.current:
            raise StyleError(
                f"{self.called} was learnt for other StyleBank weights. Other methods can still paint with it; "
                "for stylebank, learn it again with 'deepconvart styles learn NAME'"
            )
        return self.bank


def read_painting(source: ImageSource) -> Painting:
    """Read a painting from an image, or from a learned style's file."""
    if isinstance(source := read_if_open(source), bytes):
        return Learned(source) if is_learned(source) else Painting(source)
    if not isinstance(source, str | PathLike) or Path(source).suffix.lower() != SUFFIX:
        return Painting(source)
    try:
        with Path(source).expanduser().open("rb") as file:
            return Learned(file.read(MAX_BYTES), label(source, "style"))
    except OSError as error:
        raise StyleError(f"{source} cannot be read: {error.strerror}") from None


def is_learned(file: bytes) -> bool:
    return file[4:10] == b'\0\0\0\0{"'  # the end of the header's length, and the start of its JSON


def pack(painting: Painting, bank: Arrays, autoencoder: str) -> bytes:
    strings = {"image": encode(Image.fromarray(painting.pixels), JPEG), "autoencoder": bytes.fromhex(autoencoder)}
    stored: Arrays = {name: np.frombuffer(string, np.uint8) for name, string in strings.items()}
    stored |= {name: array.astype(np.float16, order="C") for name, array in bank.items()}
    return save(stored | {"format": np.array([FORMAT], np.uint8)})


def unpack(file: bytes, called: str = "The learned style") -> Arrays:
    try:
        stored = load(file)
    except SafetensorError, KeyError, TypeError, ValueError:
        stored = {}
    if "format" in stored and stored["format"].tolist() != [FORMAT]:
        raise StyleError(f"{called} was made by a later release of DeepConvArt")
    shaped = all(name in stored and stored[name].shape == shape for name, shape in SHAPES.items())
    if not (shaped and {"format", "image", "autoencoder"} <= stored.keys()):
        raise StyleError(f"{called} is damaged, or is not a style")
    if not all(np.isfinite(stored[name]).all() for name in SHAPES):
        raise StyleError(f"{called} is damaged")
    return stored
