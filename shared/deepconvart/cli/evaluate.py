"""`deepconvart evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from deepconvart import extras
from deepconvart.cli.terminal import print_table, progress_bar
from deepconvart.errors import SettingError
from deepconvart.files import check_writable
lazy from deepconvart.evaluation.paper import evaluate_paper
lazy from deepconvart.evaluation.underwater import evaluate_underwater


def evaluate(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the JSON, plots and contact sheet.")],
    photos: Annotated[Path | None, typer.Option(help="A folder of photos, for the paper's protocol.")] = None,
    paintings: Annotated[Path | None, typer.Option(help="A folder of paintings, for the paper's protocol.")] = None,
    underwater: Annotated[Path | None, typer.Option(help="A folder of underwater photos: evaluate ustyle.")] = None,
    batches: Annotated[int, typer.Option(min=1)] = 10,
    pairs: Annotated[int, typer.Option(min=1, help="In a batch; for ustyle, in each direction.")] = 10,
    encoder: Annotated[str, typer.Option(help="lite or vgg.")] = "lite",
) -> None:
    """Measure DeepConvArt 1 and 2 as the paper does, or UStyle as its own paper does."""
    extras.require("full", "Evaluation")
    check_writable(output / "scores.json")
    with progress_bar("Evaluating", 1) as report:
        if photos and paintings and not underwater:
            outcome = evaluate_paper(photos, paintings, batches, pairs, encoder, report)
        elif underwater and not (photos or paintings):
            outcome = evaluate_underwater(underwater, pairs, report)
        else:
            raise SettingError("Give either --photos and --paintings, or --underwater")
    outcome.save(output.expanduser())
    columns = list(next(iter(outcome.means.values())))
    print_table(["", *columns], [[name, *(f"{x:.3f}" for x in row.values())] for name, row in outcome.means.items()])
    typer.echo("\n".join(outcome.findings))
