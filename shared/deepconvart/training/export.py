"""Exports the torch modules as weightless ONNX graphs: python -m deepconvart.training.export [ARCHITECTURE...]"""

import sys
from functools import partial

import torch
from torch import Tensor, nn

from deepconvart.architecture import ATTENTION_TOKENS, STRIDE
from deepconvart.networks.graphs import Describe, Graph, Tensors, graph_of
from deepconvart.networks.stylebank import identity_bank
from deepconvart.runtime.models import MODELS
from deepconvart.runtime.openvino_engine import graph_path
from deepconvart.runtime.painter import no_given_moments


class Weightless(nn.Module):
    """A graph that takes its weights as inputs, so that the exporter can neither store nor fold them."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.call = partial(torch.func.functional_call, graph)  # not an attribute, whose weights would be exported

    def forward(self, inputs: Tensors, weights: Tensors) -> Tensors:
        return self.call({f"network.{name}": weight for name, weight in weights.items()}, (inputs,))


@torch.no_grad()
def export(architecture: str, name: str) -> None:
    network = MODELS[architecture].build().eval()
    graph, weights = graph_of(network, name), dict(network.state_dict())
    inputs, stride = _example_inputs(architecture, network), MODELS[architecture].stride
    sides = {axis: stride * torch.export.Dim(side, min=4) for axis, side in enumerate(("rows", "columns"))}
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
    program.save(graph_path(architecture, name))


def _example_inputs(architecture: str, module: nn.Module) -> dict[str, Tensor]:
    spec = MODELS[architecture]
    pixels = torch.zeros(spec.stride * 7, spec.stride * 11, 3, dtype=torch.uint8)
    if not spec.levels:
        return {"pixels": pixels}
    if architecture == "stylebank":
        style = identity_bank()._asdict()
    else:
        square = {"pixels": torch.zeros(STRIDE * 16, STRIDE * ATTENTION_TOKENS // 16, 3, dtype=torch.uint8)}
        style = {name: value[:, :ATTENTION_TOKENS].clone() for name, value in Describe(module)(square).items()}
    given = {name: torch.from_numpy(array) for name, array in no_given_moments(architecture).items()}
    return {"pixels": pixels, "enhance": torch.zeros(1), "attention": torch.ones(1), **style, **given}


if __name__ == "__main__":
    for each in sys.argv[1:] or MODELS:
        for graph_name in MODELS[each].graphs:
            export(each, graph_name)
