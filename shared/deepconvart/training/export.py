"""Exports the torch modules as weightless ONNX graphs: python -m deepconvart.training.export"""

from functools import partial
from typing import get_args

import torch
from torch import Tensor, nn

from deepconvart.architecture import PATTERNS, STRIDE, Encoder
from deepconvart.networks.deepconvart import DeepConvArt
from deepconvart.networks.graphs import GRAPHS, Describe, Graph, Tensors
from deepconvart.runtime.openvino_engine import graph_path
from deepconvart.runtime.painter import unmeasured


class Weightless(nn.Module):
    """A graph that takes its weights as inputs, so that the exporter can neither store nor fold them."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.call = partial(torch.func.functional_call, graph)  # not an attribute, whose weights would be exported

    def forward(self, inputs: Tensors, weights: Tensors) -> Tensors:
        return self.call({f"network.{name}": weight for name, weight in weights.items()}, (inputs,))


@torch.no_grad()
def export(encoder: Encoder, name: str) -> None:
    network = DeepConvArt(encoder).eval()
    graph, inputs, weights = GRAPHS[name](network), _example_inputs(encoder, network), dict(network.state_dict())
    sides = {axis: STRIDE * torch.export.Dim(side, min=4) for axis, side in enumerate(("rows", "columns"))}
    program = torch.onnx.export(
        Weightless(graph).eval(),
        kwargs={"inputs": inputs, "weights": weights},
        input_names=[*inputs, *weights],
        output_names=list(graph(inputs)),
        dynamic_shapes={"inputs": dict.fromkeys(inputs) | {"pixels": sides}, "weights": dict.fromkeys(weights)},
        opset_version=18,
        verbose=False,
    )
    assert program is not None
    exported = program.model.graph
    for unused in [value for value in exported.inputs if not value.uses()]:
        exported.inputs.remove(unused)
    exported.metadata_props.clear()
    for node in exported:  # the exporter's notes hold stack traces with local paths, and are most of the file
        node.metadata_props.clear()
        for value in filter(None, (*node.inputs, *node.outputs)):
            value.metadata_props.clear()
    program.save(graph_path(encoder, name))


def _example_inputs(encoder: Encoder, network: DeepConvArt) -> dict[str, Tensor]:
    square = {"pixels": torch.zeros(STRIDE * 16, STRIDE * PATTERNS // 16, 3, dtype=torch.uint8)}
    style = {name: value[:, :PATTERNS].clone() for name, value in Describe(network)(square).items()}
    given = {name: torch.from_numpy(array) for name, array in unmeasured(encoder).items()}
    pixels = torch.zeros(STRIDE * 7, STRIDE * 11, 3, dtype=torch.uint8)
    return {"pixels": pixels, "boldness": torch.zeros(1), "attention": torch.ones(1), **style, **given}


if __name__ == "__main__":
    for each in get_args(Encoder):
        for graph_name in GRAPHS:
            export(each, graph_name)
