"""`deepconvart bench`."""

import os
from pathlib import Path
from typing import Annotated

import typer
lazy from rich.console import Console

from deepconvart import extras
from deepconvart.cli.terminal import print_table
from deepconvart.runtime import engine_name
lazy from deepconvart.evaluation.benchmark import run_benchmark

# OpenVINO crashes unless it and its oneDNN are held alike.
AVX2_ONLY = {"OV_CPU_MAX_ISA": "AVX2", "ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}


def bench(
    photo: Annotated[Path | None, typer.Option(help="A photo to time with; by default a generated picture.")] = None,
    size: Annotated[int, typer.Option(min=256, max=2048, help="The side of the square that is painted.")] = 1024,
    rounds: Annotated[int, typer.Option(min=1, help="Each figure is the median of this many rounds.")] = 5,
    avx2: Annotated[bool, typer.Option("--avx2", help="Hold both sides to AVX2, as on AWS Lambda.")] = False,
    commands: Annotated[bool, typer.Option(help="Also time whole commands, at 1, 12 and 48 megapixels.")] = True,
) -> None:
    """Time DeepConvArt beside a textbook AdaIN network, in one run."""
    extras.require("full", "The benchmark's baseline")
    if avx2:  # the libraries read these as they load
        os.environ.update(AVX2_ONLY)
    with Console(stderr=True).status("Timing"):
        timed = list(run_benchmark(photo, size, rounds, commands))
    rows = [(row.name, f"{row.seconds * 1000:,.0f}", row.result, row.target) for row in timed]
    print_table(("", "ms", "result", "target"), rows, f"{engine_name()}, {os.cpu_count()} cores{', AVX2' * avx2}")
