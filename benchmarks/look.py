"""Whether results look painted, and what that costs: python -m benchmarks.look PHOTOS PAINTING...

The photos of the folder, in order of name, are paired with the paintings in turn. The judge is DINOv2-small, against
which no painting network may be trained. It prints three means, for each of which higher is better:

painted   A linear probe, fitted so that the average of 250 photos is 0 and that of 250 paintings is 1.
hand      The cosine between the result's and the painting's mean patch features.
likeness  The mean cosine between the result's patches and the photo's.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torch.nn.functional import cosine_similarity
from transformers import Dinov2Model

import deepconvart
from deepconvart.evaluation.benchmark import race
from deepconvart.images.folders import pictures_in
from deepconvart.methods.layers import SINGLE_PASS
from deepconvart.networks.encoders import normalise
from deepconvart.networks.tensors import from_array

PROBE = torch.from_numpy(np.load(Path(__file__).with_name("painted-probe.npy")))
TARGETS = "0.80 0.45 0.58"


@torch.no_grad()
def tokens(dino, image):
    square = ImageOps.fit(image.convert("RGB"), (336, 336), Image.Resampling.LANCZOS)
    return dino(normalise(from_array(np.asarray(square)))).last_hidden_state[0]


def score(result, photo, painting):
    painted = torch.cat([result[0], result[1:].mean(0), torch.ones(1)]) @ PROBE
    hand = cosine_similarity(result[1:].mean(0), painting[1:].mean(0), 0)
    return painted.item(), hand.item(), cosine_similarity(result[1:], photo[1:], 1).mean().item()


def print_scores(pairs):
    see = partial(tokens, Dinov2Model.from_pretrained("facebook/dinov2-small").eval())
    rows = {"defaults": [], "single pass": []}
    for photo, painting in pairs:
        references = see(Image.open(photo)), see(Image.open(painting))
        for scores, settings in zip(rows.values(), ({}, SINGLE_PASS), strict=True):
            scores.append(score(see(deepconvart.paint(photo, painting, output_size=768, **settings)), *references))
    print(f"painted, hand and likeness over {len(pairs)} pairs; the targets are {TARGETS}")
    for name, scores in rows.items():
        print(f"  {name}: {np.mean(scores, 0).round(3)}")


def print_times(photos, painting):
    squares = [ImageOps.fit(Image.open(photo), (1024, 1024)) for photo in photos]

    def paint(style, **settings):
        return lambda: [deepconvart.paint(square, style, **settings) for square in squares]

    runs = {"single pass": paint("udnie", **SINGLE_PASS), "preset": paint("udnie"), "new painting": paint(painting)}
    seconds = race(runs, rounds=3)
    print("ms at 1024 pixels, and against the single pass; the targets are 2.5x and 4x")
    for name, each in seconds.items():
        print(f"  {name}: {1000 * each / len(squares):.0f}, {each / seconds['single pass']:.2f}x")


if __name__ == "__main__":
    listed = pictures_in(Path(sys.argv[1]))
    print_times(listed[::5], sys.argv[2])
    print_scores(list(zip(listed, sys.argv[2:], strict=False)))
