"""`deepconvart train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from deepconvart import extras
from deepconvart.architecture import ModelName
from deepconvart.cli.terminal import progress_bar
from deepconvart.errors import SettingError
from deepconvart.training.config import DEFAULT_CONFIGS
lazy from deepconvart.training import train as training


def train(
    network: ModelName,
    photos: Annotated[Path, typer.Option(help="A folder of photos.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The run's folder. Repeat the command to resume.")],
    paintings: Annotated[
        Path | None,
        typer.Option(help="A folder of paintings. For stylebank each gets a bank; for ustyle, underwater photos."),
    ] = None,
    masks: Annotated[Path | None, typer.Option(help="For subject: a folder of the photos' masks.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start from nothing, not from the current weights.")] = False,
    depth: Annotated[Literal[16, 19], typer.Option(help="Of VGG, for vgg.")] = 16,
    steps: Annotated[int | None, typer.Option(min=1, help="These four have a default for each network.")] = None,
    batch: Annotated[int | None, typer.Option(min=4, help="Results in a step, on each process.")] = None,
    crop: Annotated[int | None, typer.Option(min=96, help="The side of a crop: a multiple of 32.")] = None,
    rate: Annotated[float | None, typer.Option(min=1e-8, max=1, help="The highest learning rate.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    save_every: Annotated[int, typer.Option(min=1, help="Steps between checkpoints and sample sheets.")] = 500,
) -> None:
    """Train a network, and print the path of its weights. Several GPUs: torchrun -m deepconvart train ..."""
    extras.require("full", "Training")
    given = {"steps": steps, "batch": batch, "crop": crop, "lr": rate, "seed": seed}
    config = DEFAULT_CONFIGS[network]._replace(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
    if config.crop % 32:
        raise SettingError(f"crop={config.crop} is not a multiple of 32")
    if depth != 16 and network != "vgg":
        raise SettingError(f"{network} has no setting 'depth'")
    folders = {"paintings": paintings, "masks": masks}
    needed, other = ("masks", "paintings") if network == "subject" else ("paintings", "masks")
    if folders[other]:
        raise SettingError(f"{network} has no setting '{other}'")
    if not (targets := folders[needed]):
        raise SettingError(f"Training {network} needs --{needed}")
    with progress_bar("Training", 1) as report:
        path = training.train(network, photos, targets, output.expanduser(), config, depth, fresh, save_every, report)
    if path:
        typer.echo(typer.format_filename(path))
