"""Brushwork: paint in layers, then rebuild that picture from the real painting's strokes."""

from functools import partial

import cv2
import numpy as np

from deepconvart.images import Size
from deepconvart.images.filters import Field
from deepconvart.methods.base import Method, Tier
from deepconvart.methods.brushwork import rebuild
from deepconvart.methods.brushwork.atlas import Atlas, has_scans, has_strokes
from deepconvart.methods.brushwork.grain import enlarge_with_grain
from deepconvart.methods.costs import CostEstimate, canvas_cost
from deepconvart.methods.deepconvart import SECONDS_PER_MEGAPIXEL, EnhanceSettings, paint_layers, weighted_description
from deepconvart.runtime import engine_for
from deepconvart.stages.guide import find_edges
from deepconvart.stages.task import Canvas, Task

REBUILDING_SECONDS = 1.5  # a megapixel of the canvas
FACES, EYES = 0.8, 1.4  # how closely the layers are followed, against 1 on an edge


def paint(task: Task[EnhanceSettings]) -> Canvas:
    settings, weight = task.settings, task.settings.eased_weight
    description = weighted_description(task, "lite")
    layers = paint_layers(task, description, "lite", attends=True)
    if not has_strokes(task.style):
        return Canvas(layers)
    if not has_scans(task.style):
        rebuilt = rebuild.from_dictionaries(layers, _detail(task), task.style, description)
        return Canvas(cv2.addWeighted(rebuilt, weight, layers, 1 - weight, 0))
    atlas = Atlas(task.style, settings.detail_size(Size.of(task.photo)).area)
    rebuilt, placements = rebuild.from_patches(layers, _detail(task), atlas, settings.seed, task.report)
    enlarge = partial(enlarge_with_grain, task, placements=placements, atlas=atlas)
    return Canvas(cv2.addWeighted(rebuilt, weight, layers, 1 - weight, 0), enlarge=enlarge)


def _detail(task: Task[EnhanceSettings]) -> Field:
    """Return how closely each place follows the layers."""
    edges = find_edges(task.canvas_photo)
    if task.subject is None:
        return edges
    features = np.maximum(FACES * task.subject.faces, EYES * task.subject.eyes)
    return np.maximum(edges, cv2.resize(features, Size.of(edges)))


def _estimate_cost(photo: Size, output: Size, settings: EnhanceSettings) -> CostEstimate:
    seconds = SECONDS_PER_MEGAPIXEL["lite"] * settings.painted_area + REBUILDING_SECONDS
    return canvas_cost(photo, output, settings, seconds)


BRUSHWORK = Method(
    title="Brushwork",
    summary="Rebuilds the photo from the painting's real strokes. It is best with a sharp scan of your own painting.",
    settings=EnhanceSettings,
    paint=paint,
    estimate_cost=_estimate_cost,
    precompile=lambda _: engine_for("lite").precompile("paint_attending"),
    tiers=(Tier("brushwork", credits=2),),
    crops_frames=True,
)
