"""Flicker, style and speed of painted video: python -m benchmarks.video PAINTING CLIP..."""

import sys
from itertools import islice, pairwise
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

import deepconvart
from deepconvart.evaluation.benchmark import time_interleaved
from deepconvart.evaluation.scores import FeatureExtractor, score
from deepconvart.images.movies import Frame
from deepconvart.methods import DEFAULT_METHOD, configure
from deepconvart.runtime.painter import paint_once
from deepconvart.video.frames import FramePainter
from deepconvart.video.reading import open_clip
from deepconvart.video.smoothing import warp

FRAMES = 60


def warping_errors(photos, *paintings):
    """Return the mean squared differences between neighbouring frames.

    They are aligned by a finer flow than the product's own, and compared where that flow is the same forward and
    backward.
    """
    dis, errors = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM), []
    for index, (before, after) in enumerate(pairwise(cv2.cvtColor(x, cv2.COLOR_RGB2GRAY) for x in photos)):
        back, forth = dis.calc(after, before, None), dis.calc(before, after, None)
        seen = np.linalg.norm(back + warp(forth, back), axis=2) < 1
        errors.append([((x[index + 1] / 1.0 - warp(x[index], back))[seen] ** 2).mean() for x in paintings])
    return np.mean(errors, axis=0)


def measure(path, painting, style, extractor, timed):
    with open_clip(path) as clip:
        photos = list(islice((item.pixels for item in clip.items if isinstance(item, Frame)), FRAMES))

    painter = FramePainter(style, *configure(DEFAULT_METHOD, {}), clip.size)
    smooth = [painter.enlarge(painter.paint(photo), photo) for photo in photos]
    alone = [np.asarray(deepconvart.paint(Image.fromarray(photo), style)) for photo in photos]
    styles = []
    for index in range(9, len(photos), 10):
        photo, *results = (extractor.extract(Image.fromarray(each[index])) for each in (photos, smooth, alone))
        styles.append([score(each, photo, painting).style for each in results])
    print(f"{path}, smoothed and frame by frame")
    print(f"  warping error: {warping_errors(photos, smooth, alone).round(1)}")
    print(f"  style loss: {np.mean(styles, axis=0).round(3)}")
    if timed:
        with TemporaryDirectory() as folder:
            runs = {
                "video": lambda: deepconvart.paint_video(path, style, f"{folder}/out.mp4"),
                "bare": lambda: [paint_once(x, style.description("lite"), "lite", 0.5, 1) for x in photos[:10]],
            }
            seconds = time_interleaved(runs, rounds=1)
        rates = {name: round((clip.frames if name == "video" else 10) / each, 1) for name, each in seconds.items()}
        print(f"  frames a second, and of the bare network at the clip's size: {rates}")


if __name__ == "__main__":
    scorer, loaded = FeatureExtractor(), deepconvart.load_style(sys.argv[1])
    for number, name in enumerate(sys.argv[2:]):
        measure(name, scorer.extract(Image.open(sys.argv[1])), loaded, scorer, timed=number == 0)
