"""The torch modules themselves: the engine for CUDA, and the float32 reference for the others."""

from functools import partial
from typing import Any

import torch
from torch import nn

from deepconvart.architecture import VggDepth
from deepconvart.networks.deepconvart import DeepConvArt
from deepconvart.networks.encoders import VggEncoder
from deepconvart.networks.graphs import graphs_of
from deepconvart.networks.stylebank import StyleBank
from deepconvart.networks.subject import SubjectNet
from deepconvart.networks.tensors import best_device
from deepconvart.networks.ustyle import UStyle
from deepconvart.runtime import weights
from deepconvart.runtime.weights import Arrays, Weights

ARCHITECTURES: dict[str, Any] = {
    "lite": partial(DeepConvArt, "lite"),
    "vgg": partial(DeepConvArt, "vgg"),
    "vgg19": partial(DeepConvArt, "vgg", 19),
    "stylebank": StyleBank,
    "subject": SubjectNet,
    "ustyle": UStyle,
}


class TorchEngine:
    def __init__(self, weights: Weights) -> None:
        self.device = best_device()
        self.network = load_into(build(weights.architecture), weights.parameters).eval().to(self.device)

    def prepare(self, graph: str) -> None:
        """Modules run as they are."""

    @torch.inference_mode()
    def run(self, graph: str, inputs: Arrays) -> Arrays:
        tensors = {name: torch.tensor(array, device=self.device) for name, array in inputs.items()}
        outputs = graphs_of(self.network)[graph](self.network)(tensors)
        return {name: tensor.cpu().numpy() for name, tensor in outputs.items()}


def build(architecture: str) -> Any:
    """Untrained."""
    return ARCHITECTURES[architecture]()


def load_into[Module: nn.Module](module: Module, parameters: Arrays, whole: bool = True) -> Module:
    module.load_state_dict({name: torch.tensor(array) for name, array in parameters.items()}, strict=whole)
    return module


def frozen_vgg(depth: VggDepth = 16) -> VggEncoder:
    """VGG for a loss. VGG-16 has the gains that ship with it, whatever the user has trained."""
    if depth == 16:
        parameters = weights.load_weights("vgg", weights.SHIPPED / weights.FILES["vgg"]).parameters
    else:
        parameters = weights.backbone_of("vgg19")
    own = {name.removeprefix("encoder."): array for name, array in parameters.items()}
    return load_into(VggEncoder(depth), own, whole=False).eval().to(memory_format=torch.channels_last)
