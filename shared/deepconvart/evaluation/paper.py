"""The paper's protocol: batches of pairs, scored by content loss plus style loss; and its ablation of whitening."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from deepconvart.architecture import GROUP, Encoder
from deepconvart.evaluation.report import EvaluationReport
from deepconvart.evaluation.scores import FeatureExtractor, score
from deepconvart.images import Pixels
from deepconvart.images.decode import read_picture
from deepconvart.images.folders import pictures_in
from deepconvart.methods import METHODS, configure, deepconvart
from deepconvart.methods.base import Method
from deepconvart.pipeline import paint_photo
from deepconvart.progress import ProgressCallback
from deepconvart.runtime import engine_for
from deepconvart.runtime.painter import as_given, pad, paint_once
from deepconvart.runtime.weights import Arrays
from deepconvart.stages.layers import SINGLE_PASS
from deepconvart.stages.photo import fill_transparent
from deepconvart.styles.style import Painting

STEADY_SPREAD = 0.25  # the paper's bound on the gap between its highest and its lowest batch
ONE, TWO = "DeepConvArt 1", "DeepConvArt 2"
UNWHITENED = ", no whitening"


def evaluate_paper(
    photos: Path, paintings: Path, batches: int, pairs: int, encoder: str, report: ProgressCallback
) -> EvaluationReport:
    _, settings = configure("deepconvart1", {"encoder": encoder, **SINGLE_PASS})
    candidates: dict[str, Method[Any]] = {ONE: METHODS["deepconvart1"], TWO: METHODS["deepconvart2"]}
    for name, method in list(candidates.items()):
        candidates[name + UNWHITENED] = replace(
            method, paint=partial(deepconvart.paint, attends=name == TWO, forward=_forward_without_whitening)
        )

    extractor, outcome, listed = (
        FeatureExtractor(),
        EvaluationReport(),
        paired(pictures_in(photos), pictures_in(paintings), batches * pairs),
    )
    for index, (photo, painting) in enumerate(listed):
        picture, style = fill_transparent(read_picture(photo)), Painting(painting)
        row = {"Photo": picture.to_image(), "Painting": read_picture(painting).to_image()}
        seen = [extractor.extract(image) for image in row.values()]
        style.description(dict(settings)["encoder"])
        for name, method in candidates.items():
            for _ in range(1 if index else 2):  # the very first run compiles
                started = perf_counter()
                row[name] = paint_photo(picture, style, method, settings).result.to_image()
                seconds = perf_counter() - started
            scored = score(extractor.extract(row[name]), *seen)
            outcome.scores.setdefault(name, []).append({"total": scored.total, **scored._asdict(), "seconds": seconds})
        if index % pairs == 0:
            outcome.show(row)
        report((index + 1) / len(listed))

    by_batch = {
        name: np.reshape([x["total"] for x in rows], (batches, -1)).mean(1) for name, rows in outcome.scores.items()
    }
    outcome.findings, outcome.plots = _findings(by_batch), {"batches": _plot(by_batch)}
    return outcome


def paired(photos: list[Path], paintings: list[Path], count: int) -> list[tuple[Path, Path]]:
    """Return a fixed pairing, which gives a photo another painting each time that it comes round."""
    stride = 7 if len(paintings) % 7 else 1
    return [
        (photos[k % len(photos)], paintings[(stride * k + k // len(photos)) % len(paintings)]) for k in range(count)
    ]


def _forward_without_whitening(pixels: Pixels, style: Arrays, encoder: Encoder, *dials: Any) -> Pixels:
    """Run one pass with every correlation set to the identity, so that only AdaIN remains."""
    inputs = style | as_given(engine_for(encoder).run("measure", {"pixels": pad(pixels)}), share=1)
    identity = np.eye(GROUP, dtype=np.float32)
    for name, array in inputs.items():
        if name.startswith(("colouring", "given_covariance")):
            inputs[name] = identity * (np.ones_like(array) if name.startswith("colouring") else array)
    return paint_once(pixels, inputs, encoder, *dials)


def _findings(by_batch: dict[str, Pixels]) -> list[str]:
    def verdict(holds: object) -> str:
        return "Holds" if holds else "Does not hold"

    spreads = [by_batch[name].max() / by_batch[name].min() - 1 for name in (ONE, TWO)]
    higher = by_batch[TWO] > by_batch[ONE]
    changes = [by_batch[name + UNWHITENED].mean() / by_batch[name].mean() - 1 for name in (ONE, TWO)]
    return [
        f"{verdict(max(spreads) < STEADY_SPREAD)}: batches are within {STEADY_SPREAD:.0%} of each other. "
        f"The gap is {spreads[0]:.1%} for {ONE} and {spreads[1]:.1%} for {TWO}.",
        f"{verdict(higher.all())}: {TWO} has the higher loss in every batch. "
        f"It has in {higher.sum()} of {len(higher)}.",
        f"Without whitening, which the networks were trained with, the loss changes by {changes[0]:+.1%} for {ONE} "
        f"and {changes[1]:+.1%} for {TWO}.",
    ]


def _plot(by_batch: dict[str, Pixels]) -> Figure:
    figure = Figure((8, 4.5), layout="constrained")
    axes = figure.add_subplot(xlabel="Batch", ylabel="Content loss + style loss")
    for name, losses in by_batch.items():
        axes.plot(range(1, len(losses) + 1), losses, "o:" if UNWHITENED in name else "o-", label=name)
    figure.legend(loc="outside upper center", ncols=2)
    return figure
