"""The subject network on labelled photos: python -m benchmarks.subject PHOTOS MASKS

The folders are those of `deepconvart train subject`, and each subfolder gets a row. An IoU is a mean over the photos
whose mask fills at least its map's share below. `false` is the share marked as subject in photos without any.
"""

import sys
from collections import defaultdict
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

from deepconvart.architecture import SUBJECT_MAPS
from deepconvart.images import Size
from deepconvart.stages.subject import detect_subject
from deepconvart.training.labelled import NO, YES, LabelledPhotos

LEAST_SHARES = {"subject": 0.1, "face": 0.002, "eyes": 0.0005, "skin": 0.01}


def scores(photo, masks):
    started = perf_counter()
    maps = detect_subject(photo)
    result = {"ms": 1000 * (perf_counter() - started)}
    for name, field, levels in zip(SUBJECT_MAPS, maps, cv2.split(masks), strict=True):
        found, marked, clear = cv2.resize(field, Size.of(photo)) > 0.5, levels > YES, levels < NO
        if marked.mean() >= LEAST_SHARES[name]:
            result[name] = (found & marked).sum() / (marked | found & clear).sum()
        if name == "subject" and clear.all():
            result["false"] = found.mean()
    return result


def row(label, results):
    cells = [[each[name] for each in results if name in each] for name in (*SUBJECT_MAPS, "false")]
    means = [f"{np.mean(values):.3f} ({len(values)})" if values else "" for values in cells]
    return f"| {label} | {' | '.join(means)} | {np.median([each['ms'] for each in results]):.0f} |"


if __name__ == "__main__":
    photos, folders = LabelledPhotos(*map(Path, sys.argv[1:3])), defaultdict(list)
    for file in photos.files:
        folders[file.parent.name].append(scores(*photos.read(file)))
    print(f"| photos | {' | '.join(SUBJECT_MAPS)} | false | ms |\n{'|---' * 7}|")
    for folder, results in {**folders, "all": [each for group in folders.values() for each in group]}.items():
        print(row(folder, results))
