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
from deepconvart.evaluation.benchmark import time_interleaved
from deepconvart.images.folders import pictures_in
from deepconvart.networks.encoders import normalise
from deepconvart.networks.tensors import from_array
from deepconvart.stages.layers import SINGLE_PASS
from deepconvart.styles.presets import presets

PROBE = torch.from_numpy(np.load(Path(__file__).with_name("painted-probe.npy")))
BRUSHWORK = {"method": "brushwork", "subject": "painted"}
CONTESTANTS = {
    "single pass": (SINGLE_PASS, ""),
    "defaults": ({}, "0.80 0.45 0.58"),
    "defaults at 4032 px": ({"output_size": 4032}, "within 0.02"),
    "brushwork": (BRUSHWORK, "0.92 0.53 0.47"),
    "brushwork at 4032 px": (BRUSHWORK | {"output_size": 4032}, "within 0.02"),
}


@torch.no_grad()
def tokens(dino, image):
    square = ImageOps.fit(image.convert("RGB"), (336, 336), Image.Resampling.LANCZOS)
    return dino(normalise(from_array(np.asarray(square)))).last_hidden_state[0]


def painted(result):
    return (torch.cat([result[0], result[1:].mean(0), torch.ones(1)]) @ PROBE).item()


def score(result, photo, painting):
    hand = cosine_similarity(result[1:].mean(0), painting[1:].mean(0), 0)
    return painted(result), hand.item(), cosine_similarity(result[1:], photo[1:], 1).mean().item()


def print_scores(extract, pairs):
    rows = {name: [] for name in CONTESTANTS}
    for photo, painting in pairs:
        references, style = (
            (extract(Image.open(photo)), extract(Image.open(painting))),
            deepconvart.load_style(painting),
        )
        for name, (settings, _) in CONTESTANTS.items():
            rows[name].append(
                score(extract(deepconvart.paint(photo, style, **{"output_size": 768} | settings)), *references)
            )
    print(f"painted, hand and likeness over {len(pairs)} pairs")
    for name, (_, target) in CONTESTANTS.items():
        print(f"  {name}: {np.mean(rows[name], 0).round(3)} {target and 'target ' + target}")


def print_presets(extract, photos):
    means = {
        name: np.mean([painted(extract(deepconvart.paint(x, name, output_size=768))) for x in photos])
        for name in presets()
    }
    print(f"painted, for the presets on {len(photos)} photos; the targets are a median of 0.55, and none under 0.3")
    print(
        f"  median {np.median([*means.values()]):.2f}:", *(f"{x} {means[x]:.2f}," for x in sorted(means, key=means.get))
    )


def print_times(photos, painting):
    squares = [ImageOps.fit(Image.open(photo), (1024, 1024)) for photo in photos]

    def paint(style, **settings):
        return lambda: [deepconvart.paint(square, style, **settings) for square in squares]

    runs = {"single pass": paint("udnie", **SINGLE_PASS), "preset": paint("udnie"), "new painting": paint(painting)}
    seconds = time_interleaved(runs, rounds=3)
    print("ms at 1024 pixels, and against the single pass; the targets are 2.5x and 4x")
    for name, each in seconds.items():
        print(f"  {name}: {1000 * each / len(squares):.0f}, {each / seconds['single pass']:.2f}x")


if __name__ == "__main__":
    listed = pictures_in(Path(sys.argv[1]))
    print_times(listed[::5], sys.argv[2])
    extractor = partial(tokens, Dinov2Model.from_pretrained("facebook/dinov2-small").eval())
    print_scores(extractor, list(zip(listed, sys.argv[2:], strict=False)))
    print_presets(extractor, listed[::5])
