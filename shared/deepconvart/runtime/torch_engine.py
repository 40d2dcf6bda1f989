"""The torch modules themselves: the engine for CUDA, and the float32 reference for the others."""

import torch
from torch import nn

from deepconvart.architecture import VggDepth
from deepconvart.networks.encoders import VggEncoder
from deepconvart.networks.graphs import graph_of
from deepconvart.networks.tensors import best_device
from deepconvart.runtime import weights
from deepconvart.runtime.models import MODELS
from deepconvart.runtime.weights import Arrays, Weights


class TorchEngine:
    def __init__(self, weights: Weights) -> None:
        self.device = best_device()
        self.network = load_into(MODELS[weights.architecture].build(), weights.parameters).eval().to(self.device)

    def precompile(self, graph: str) -> None:
        """Modules run as they are."""

    @torch.inference_mode()
    def run(self, graph: str, inputs: Arrays) -> Arrays:
        tensors = {name: torch.tensor(array, device=self.device) for name, array in inputs.items()}
        outputs = graph_of(self.network, graph)(tensors)
        return {name: tensor.cpu().numpy() for name, tensor in outputs.items()}


def load_into[Module: nn.Module](module: Module, parameters: Arrays, whole: bool = True) -> Module:
    module.load_state_dict({name: torch.tensor(array) for name, array in parameters.items()}, strict=whole)
    return module


def frozen_vgg(depth: VggDepth = 16) -> VggEncoder:
    """Return a frozen VGG for a loss. VGG-16 has the bundled gains, ignoring DEEPCONVART_WEIGHTS_DIR."""
    if depth == 16:
        parameters = weights.load_weights("vgg", weights.SHIPPED / MODELS["vgg"].weights).parameters
    else:
        parameters = weights.backbone_of("vgg19")
    own = {name.removeprefix("encoder."): array for name, array in parameters.items()}
    return load_into(VggEncoder(depth), own, whole=False).eval().to(memory_format=torch.channels_last)
