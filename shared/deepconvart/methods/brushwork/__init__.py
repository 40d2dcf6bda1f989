"""Brushwork: paint in layers, then rebuild that picture from the real painting's strokes."""

from dataclasses import replace

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field
from deepconvart.methods import canvas
from deepconvart.methods.base import CostEstimate, Method, Task, Tier
from deepconvart.methods.brushwork import rebuild
from deepconvart.methods.brushwork.atlas import Atlas, has_scans, has_strokes
from deepconvart.methods.brushwork.grain import enlarge_with_grain
from deepconvart.methods.deepconvart import SECONDS_PER_MEGAPIXEL, BoldSettings, paint_canvas
from deepconvart.methods.guide import find_edges
from deepconvart.runtime import engine_for

REBUILDING_SECONDS = 1.5  # a megapixel of the canvas
FACES, EYES = 0.8, 1.4  # how closely the layers are followed, against 1 on an edge


def paint(task: Task[BoldSettings]) -> Pixels:
    task = replace(task, style=task.style.unframed)
    settings, weight, photo = task.settings, task.settings.eased_weight, canvas.begin(task)
    description = canvas.weighted_description(task, photo, "lite")
    layers, detail = paint_canvas(task, photo, description, "lite", attends=True), _detail(task, photo)
    if not has_strokes(task.style):
        return canvas.finish(task, layers, photo)
    if not has_scans(task.style):
        rebuilt = rebuild.from_dictionaries(layers, detail, task.style, description)
        return canvas.finish(task, cv2.addWeighted(rebuilt, weight, layers, 1 - weight, 0), photo)

    atlas = Atlas(task.style, settings.detail_size(Size.of(task.photo)).area)
    rebuilt, placements = rebuild.from_patches(layers, detail, atlas, settings.seed, task.report)
    painting = canvas.finish_canvas(task, cv2.addWeighted(rebuilt, weight, layers, 1 - weight, 0), photo)
    return enlarge_with_grain(task, painting, placements, atlas)


def _detail(task: Task[BoldSettings], photo: Pixels) -> Field:
    edges = find_edges(photo)
    if task.subject is None:
        return edges
    features = np.maximum(FACES * task.subject.faces, EYES * task.subject.eyes)
    return np.maximum(edges, cv2.resize(features, Size.of(edges)))


def _estimate_cost(photo: Size, output: Size, settings: BoldSettings) -> CostEstimate:
    seconds = SECONDS_PER_MEGAPIXEL["lite"] * settings.painted_area + REBUILDING_SECONDS
    return canvas.estimate_cost(photo, output, settings, seconds)


BRUSHWORK = Method(
    title="Brushwork",
    summary="Rebuilds the photo from the painting's real strokes. It is best with a sharp scan of your own painting.",
    settings=BoldSettings,
    paint=paint,
    reads=canvas.reads,
    estimate_cost=_estimate_cost,
    prepare=lambda _: engine_for("lite").prepare("paint_attending"),
    tiers=(Tier("brushwork", credits=2),),
)
