"""The torch modules themselves: the engine for CUDA, and the float32 reference for the others."""

import torch

from deepconvart.architecture import Encoder
from deepconvart.networks.deepconvart import DeepConvArt
from deepconvart.networks.graphs import GRAPHS
from deepconvart.runtime.weights import Arrays, Weights


class TorchEngine:
    def __init__(self, encoder: Encoder, weights: Weights) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.network = DeepConvArt(encoder).eval().to(self.device)
        self.network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.parameters.items()})

    def prepare(self, graph: str) -> None:
        """Modules run as they are."""

    @torch.inference_mode()
    def run(self, graph: str, inputs: Arrays) -> Arrays:
        tensors = {name: torch.tensor(array, device=self.device) for name, array in inputs.items()}
        return {name: tensor.cpu().numpy() for name, tensor in GRAPHS[graph](self.network)(tensors).items()}
