"""The subject network learns its four maps from partial masks, by cross-entropy and Dice (Milletari et al. 2016)."""

from functools import partial
from typing import Self

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from deepconvart.architecture import SUBJECT_MAPS
from deepconvart.networks.subject import SubjectNet
from deepconvart.runtime.backbones import Backbone, load_backbone
from deepconvart.training.config import TrainConfig
from deepconvart.training.labelled import LabelledPhotos
from deepconvart.training.loop import Objective, Tensors

MOBILENET = Backbone(
    "timm/mobilenetv3_large_100.ra_in1k",
    "96f46a1c52932f27492dff66c72378eb99b443a7",
    r"(conv_stem|bn1|blocks)\..*(?<!_tracked)",
)
# The order in which the layers of one of timm's blocks run.
TIMM_LAYERS = {
    "first": ("conv_dw", "bn1", "conv_pw", "bn2"),
    "others": ("conv_pw", "conv", "bn1", "conv_dw", "bn2", "se.conv_reduce", "se.conv_expand", "conv_pwl", "bn3"),
}
FROZEN_LAYERS = 4  # to stride 4: they see only edges and colours, and are the slowest to train
WEIGHTS = {"subject": 1.5, "face": 0.5, "eyes": 0.5, "skin": 0.7}
SMOOTHING = 4  # cells that are added to Dice's overlap, which is otherwise undefined for a map with nothing in it


class SubjectObjective(Objective):
    network: SubjectNet

    def __init__(self, network: SubjectNet, config: TrainConfig, photos: LabelledPhotos) -> None:
        super().__init__()
        self.network, self.sample_batch = network, partial(_sample_batch, config, photos)
        self.pretrained = "network.encoder."
        network.encoder[:FROZEN_LAYERS].requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.network.encoder[:FROZEN_LAYERS].eval()
        return self

    def forward(self, batch: Tensors) -> Tensors:
        logits = self.network(batch["image"])
        marked, known = (F.adaptive_avg_pool2d(batch[name].float(), logits.shape[2:]) for name in ("marked", "known"))
        entropy = F.binary_cross_entropy_with_logits(logits, marked / known.clamp(min=1e-3), known, reduction="none")
        found = logits.sigmoid()
        overlap, total = (found * marked).sum((2, 3)), (found * known + marked).sum((2, 3))
        # Over the batch, Dice is ruled by close-ups. Over each crop that has a mark, it counts small faces as much.
        present = marked.sum((2, 3)) > 1
        each = (_dice(overlap, total) * present).sum(0) / present.sum(0).clamp(min=1)
        losses = entropy.mean((0, 2, 3)) + (_dice(overlap.sum(0), total.sum(0)) + each) / 2
        return {name: WEIGHTS[name] * loss for name, loss in zip(SUBJECT_MAPS, losses, strict=True)}

    def examples(self, batch: Tensors) -> list[Tensor]:
        maps = F.interpolate(self.network(batch["image"]), batch["image"].shape[2:], mode="bilinear").sigmoid()
        return [batch["image"], *(each.expand(-1, 3, -1, -1) for each in maps.split(1, 1))]


def start_from_imagenet(network: SubjectNet) -> None:
    """Load the encoder's ImageNet weights. timm and torchvision name the same layers differently, so they are paired in
    the order in which they run.
    """
    stored = load_backbone(MOBILENET)
    blocks = sorted({name[: len("blocks.0.0")] for name in stored if name.startswith("blocks")})
    names = [
        f"{block}.{layer}" for block in blocks for layer in TIMM_LAYERS["others" if block > blocks[0] else "first"]
    ]
    names = [name for name in ("conv_stem", "bn1", *names) if f"{name}.weight" in stored]
    layers = [layer for layer in network.encoder.modules() if isinstance(layer, nn.Conv2d | nn.BatchNorm2d)]
    for name, layer in zip(names, layers, strict=True):
        fields = [field for field, value in layer.state_dict().items() if value.is_floating_point()]
        layer.load_state_dict({field: torch.tensor(stored[f"{name}.{field}"]) for field in fields})


def _dice(overlap: Tensor, total: Tensor) -> Tensor:
    return 1 - (2 * overlap + SMOOTHING) / (total + SMOOTHING)


def _sample_batch(config: TrainConfig, photos: LabelledPhotos, random: Generator, done: float) -> Tensors:
    return photos.sample_batch(config.batch, config.crop, random)
