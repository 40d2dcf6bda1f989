"""Fits the model behind `styles suggest`: python -m deepconvart.evaluation.fit_suggestions PHOTOS PAINTINGS COUNT

PAINTINGS has each preset's painting, named after it. COUNT photos are painted in every preset, and scored.
"""

import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from deepconvart.evaluation.scores import Judge, score
from deepconvart.files import write_atomically
from deepconvart.images import Pixels
from deepconvart.images.decode import read_picture
from deepconvart.images.folders import pictures_in
from deepconvart.painting import paint
from deepconvart.runtime.weights import Arrays
from deepconvart.styles import suggest
from deepconvart.styles.presets import presets

FITTING_SIDE = 144  # far below the evaluation's, which would take seven times as long
RIDGE = 0.05  # as a share of the traits' total variance


def measure(photos: list[Path], paintings: Path, judge: Judge) -> tuple[Pixels, Pixels]:
    """Each photo's traits, and its loss in each preset."""
    files = {path.stem: path for path in pictures_in(paintings)}
    styles = {name: judge.see(read_picture(files[name]).to_image()) for name in presets()}
    traits, losses = [], []
    for picture in map(read_picture, photos):
        image, size = picture.to_image(), 2 * judge.side
        seen, results = judge.see(image), {name: paint(image, name, size=size, output_size=size) for name in styles}
        traits.append(suggest.traits(picture.pixels))
        losses.append([score(judge.see(results[name]), seen, style).total for name, style in styles.items()])
    return np.array(traits), np.array(losses)


def fit(traits: Pixels, losses: Pixels) -> Arrays:
    """Ridge regression. How hard a photo is in every style says nothing about which to choose, so that is removed."""
    centre, relative = traits.mean(0), losses - losses.mean(1, keepdims=True)
    centred, usual = traits - centre, relative.mean(0)
    scatter = centred.T @ centred
    slopes = np.linalg.solve(scatter + RIDGE * np.trace(scatter) * np.eye(len(scatter)), centred.T @ (relative - usual))
    model = {"centre": centre, "slopes": slopes, "usual": usual}
    return {name: array.astype(np.float32, order="C") for name, array in model.items()}


if __name__ == "__main__":
    found = pictures_in(Path(sys.argv[1]))
    chosen = found[:: max(1, len(found) // int(sys.argv[3]))]
    write_atomically(suggest.MODEL, save(fit(*measure(chosen, Path(sys.argv[2]), Judge(FITTING_SIDE)))))
