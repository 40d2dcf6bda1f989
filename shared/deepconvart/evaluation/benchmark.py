"""Times the product beside the baseline. The runs are interleaved, so that a busy moment slows them all alike."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageOps

from deepconvart.evaluation.baseline import TextbookAdaIN
from deepconvart.images.decode import read_picture
from deepconvart.images.encode import save
from deepconvart.painting import paint
from deepconvart.stages.layers import SINGLE_PASS
from deepconvart.styles.load import load_style

STYLE = "starry-night"
BASELINE = "Textbook AdaIN"
MEGAPIXEL, PHONE, PHONE_48_MP = (1224, 816), (4032, 3024), (8064, 6048)
FOLDER = 8  # photos
# A child counts its parent's memory as its own, so the command is started from a small process.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class Row(NamedTuple):
    name: str
    seconds: float
    result: str = ""
    target: str = ""


def run_benchmark(photo: Path | None, size: int, rounds: int, commands: bool) -> Iterator[Row]:
    source = Image.fromarray(read_picture(photo).pixels) if photo else _clouds()
    with TemporaryDirectory() as folder:
        yield from _time_calls(source, Path(folder), size, rounds)
        if commands:
            yield from _time_commands(source, Path(folder), rounds)


def _time_calls(source: Image.Image, folder: Path, size: int, rounds: int) -> Iterator[Row]:
    avx2 = torch.backends.cpu.get_cpu_capability() == "AVX2"  # the processor has no more, or is held to it
    phone = _photo_file(source, folder, PHONE)
    square, prepared = ImageOps.fit(source, (size, size)), load_style(STYLE)
    painting, tensor = paint(square, prepared), torch.rand(1, 3, size, size)
    ours = partial(paint, square, size=size, **SINGLE_PASS)
    candidates: dict[str, tuple[Callable[[], object], int | None]] = {
        "A 12 MP JPEG, file to file": (lambda: save(paint(phone, prepared), folder / "out.jpg"), 10),
        BASELINE: (partial(TextbookAdaIN().eval(), tensor, tensor), None),
        "The defaults": (partial(paint, square, prepared), None),
        "Brushwork, new style": (partial(paint, square, painting, method="brushwork"), 5),
        "DeepConvArt 1, one layer": (partial(ours, prepared, method="deepconvart1"), 30 if avx2 else 80),
        "DeepConvArt 2, one layer": (partial(ours, prepared), None if avx2 else 35),
        "DeepConvArt 2, new style, one layer": (partial(ours, painting), None if avx2 else 25),
        "DeepConvArt 2, VGG, one layer": (partial(ours, prepared, encoder="vgg"), None if avx2 else 4),
    }
    seconds = time_interleaved({name: run for name, (run, _) in candidates.items()}, rounds)
    for name, (_, target) in candidates.items():
        yield Row(name, seconds[name], f"{seconds[BASELINE] / seconds[name]:.1f}x", f"{target}x" if target else "")


def _time_commands(source: Image.Image, folder: Path, rounds: int) -> Iterator[Row]:
    def command(size: tuple[int, int], count: int = 1) -> list[str]:
        photos = [str(_photo_file(source, folder, size, number)) for number in range(count)]
        return ["-m", "deepconvart", "paint", *photos, "--style", STYLE, "-o", f"{folder}/painted/"]

    runs = {
        "python -c 'import torch'": (["-c", "import torch"], ""),
        "Command, cold, 1 MP": (command(MEGAPIXEL), "under import torch"),
        "Command, cold, 12 MP": (command(PHONE), ""),
        f"Command, cold, {FOLDER} of 12 MP": (command(PHONE, FOLDER), "each further one 0.8 of the first row"),
        "Command, cold, 48 MP": (largest := command(PHONE_48_MP), "under 1.2 GB"),
    }
    seconds = time_interleaved({name: partial(_python, *arguments) for name, (arguments, _) in runs.items()}, rounds)
    for name, (arguments, target) in runs.items():
        measured = arguments is largest and sys.platform != "win32"
        peak = f"{int(_python('-c', PEAK_MEMORY, sys.executable, *arguments)) / 1e9:.2f} GB" if measured else ""
        yield Row(name, seconds[name], peak, target)


def _photo_file(source: Image.Image, folder: Path, size: tuple[int, int], number: int = 0) -> Path:
    """Save a JPEG as a phone would, and return its path."""
    ImageOps.fit(source, size).save(path := folder / f"{size[0]}-{number}.jpg", quality=92)
    return path


def time_interleaved(runs: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Return the median seconds of each run, after one round to warm up."""
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(1 + rounds):
        for name, run in runs.items():
            started = perf_counter()
            run()
            seconds[name].append(perf_counter() - started)
    return {name: median(times[1:]) for name, times in seconds.items()}


def _python(*arguments: str) -> str:
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True).stdout


def _clouds() -> Image.Image:
    """Return noise with detail at every scale, which costs a JPEG codec about what a photo does."""
    random, size = np.random.default_rng(0), (1536, 1024)
    octaves = [Image.fromarray(random.integers(256, size=(2**n, 2**n, 3), dtype=np.uint8)) for n in range(2, 11)]
    return Image.fromarray(np.mean([np.asarray(each.resize(size)) for each in octaves], axis=0).astype(np.uint8))
