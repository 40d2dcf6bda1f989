"""UStyle's protocol: blue water to green and green to blue, scored against the photo and against the wanted water."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import piq
import torch
from PIL import Image
from torchmetrics.functional.image.lpips import _LPIPS  # the public class would download a VGG of its own

from deepconvart.errors import ImageError
from deepconvart.evaluation.report import EvaluationReport
from deepconvart.images import Pixels
from deepconvart.images.decode import read_picture
from deepconvart.images.filters import Field
from deepconvart.images.folders import pictures_in
from deepconvart.methods.ustyle import at_working_size, depth, estimate_waterbody, transfer_waterbody
from deepconvart.methods.ustyle.transfer import auto_encoder
from deepconvart.networks.tensors import best_device, from_array
from deepconvart.progress import ProgressCallback
from deepconvart.runtime.backbones import WHOLE_VGG16, load_backbone

BLUER, GREENER = 20, 5  # in 8-bit levels: by how much one channel of a water must exceed the other
NEAR_PERCENT = 80


@torch.inference_mode()
def evaluate_underwater(folder: Path, pairs: int, report: ProgressCallback) -> EvaluationReport:
    """Score UStyle with depth, and without it, which is plain whitening and colouring."""
    photos = [at_working_size(read_picture(path).pixels) for path in pictures_in(folder)]
    waters = [estimate_waterbody(photo) for photo in photos]
    blue = [index for index, (_, g, b) in enumerate(waters) if b > g + BLUER]
    green = [index for index, (_, g, b) in enumerate(waters) if g > b + GREENER]
    if not (blue and green):
        raise ImageError(f"{folder} needs a picture of blue water and one of green")

    outcome, directions = EvaluationReport(), {"Blue to green": (blue, green), "Green to blue": (green, blue)}
    for k in range(pairs):
        for direction, (sources, targets) in directions.items():
            photo, target = photos[sources[k % len(sources)]], targets[(k + k // len(sources)) % len(targets)]
            nearness = depth.estimate(photo)
            row = {"Photo": photo, "Water": photos[target]}
            for name, weight in {"with depth": depth.farness(nearness), "without": np.ones_like(nearness)}.items():
                row[name] = transfer_waterbody(photo, photo, nearness, waters[target], weight)
                scores = _likeness(row[name], photo) | _colours(row[name], photo, nearness, waters[target])
                outcome.scores.setdefault(f"{direction}, {name}", []).append(scores)
            outcome.show({name: Image.fromarray(pixels) for name, pixels in row.items()})
        report((k + 1) / pairs)

    network, images = auto_encoder(), (from_array(photo, best_device()) for photo in photos)
    decibels = np.mean([piq.psnr(network.decode(network.encode(x)).clamp(0, 1), x).item() for x in images])
    outcome.findings = [f"The auto-encoder alone reconstructs the {len(photos)} pictures at {decibels:.1f} dB."]
    return outcome


def _likeness(result: Pixels, photo: Pixels) -> dict[str, float]:
    pair = from_array(result), from_array(photo)
    scores = {
        "rmse": 255 * torch.nn.functional.mse_loss(*pair).sqrt(),
        "psnr": piq.psnr(*pair),
        "ssim": piq.ssim(*pair, downsample=False),
        "gmsd": piq.gmsd(*pair),
        "lpips": _lpips()(*pair, normalize=True),
    }
    return {name: float(value) for name, value in scores.items()}


def _colours(result: Pixels, photo: Pixels, nearness: Field, wanted: Pixels) -> dict[str, float]:
    """Return three distances in CIELAB.

    They are the far water's from the wanted one, the share of that which was closed, and how far the nearest fifth of
    the picture moved.
    """
    before, after = (np.linalg.norm(_lab(depth.water_colour(x, nearness)) - _lab(wanted)) for x in (photo, result))
    near = nearness >= np.percentile(nearness, NEAR_PERCENT)
    moved = np.linalg.norm(_lab(result[near]) - _lab(photo[near]), axis=1).mean()
    return {"water distance": float(after), "closed": float(1 - after / before), "near change": float(moved)}


def _lab(colours: Pixels) -> Pixels:
    return cv2.cvtColor(colours.reshape(1, -1, 3).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0]


@cache
def _lpips() -> Any:
    metric, weights = _LPIPS(net="vgg", pretrained=False, pnet_rand=True), load_backbone(WHOLE_VGG16)
    # torchmetrics ships these in an old format, which torch reads only if told that they are trusted like its code.
    with (files("torchmetrics") / "functional/image/lpips_models/vgg.pth").open("rb") as file:
        metric.load_state_dict(torch.load(file, map_location="cpu", weights_only=False), strict=False)
    for name, parameter in metric.net.named_parameters():  # named as slice2.5.weight, for features.5.weight
        parameter.copy_(torch.tensor(weights[f"features.{name.partition('.')[2]}"]))
    return metric
