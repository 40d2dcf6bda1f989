"""`deepconvart paint`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import deepconvart
from deepconvart.cli.batch import batch
from deepconvart.cli.destinations import Destination, other_inputs, plan
from deepconvart.cli.options import with_settings
from deepconvart.cli.terminal import USER_ERRORS, print_error, progress_bar, translating_memory_errors
from deepconvart.errors import SettingError, StyleError, UnavailableError
from deepconvart.files import check_not_input, check_writable, find_format
from deepconvart.images.encode import FORMATS, check_side
from deepconvart.images.paper import advise_dpi
from deepconvart.methods import DEFAULT_METHOD, METHODS, configure
from deepconvart.settings import Settings
from deepconvart.stages.sizes import print_pixels


@with_settings
def paint(
    photos: Annotated[
        list[Path], typer.Argument(metavar="PHOTO...", readable=False, help="Photos, videos, or folders.")
    ],
    style: Annotated[
        list[str], typer.Option("--style", "-s", help="A style's name or an image. Repeat as STYLE:WEIGHT to blend.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE|FOLDER", help="Where the result goes.")],
    format: Annotated[
        str | None,
        typer.Option(help="For a folder: jpg, png, webp, avif, tiff; or mp4, mov, webm. By default like each input."),
    ] = None,
    skip_existing: Annotated[
        bool, typer.Option("--skip-existing", help="Leave out photos whose results exist, to resume a folder.")
    ] = False,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = DEFAULT_METHOD,
    watch: Annotated[Path | None, typer.Option(help="A file that shows the work so far, for gatys and quilt.")] = None,
    **settings: Any,
) -> None:
    """Repaint photos or videos in a style, and print each result's path."""
    chosen, checked = configure(method, settings)
    others = other_inputs(style, settings)
    destinations = plan(photos, others, output, format, resuming=skip_existing)
    if skip_existing and not (destinations := _not_yet_painted(destinations)):
        return
    if watch:
        if any(each.is_video for each in destinations):
            raise SettingError("A video has no setting 'watch'")
        check_not_input(watch, [*(each.photo for each in destinations), *others])
    _check_print(checked, destinations)
    check_writable(destinations[0].result)
    work = partial(_paint, style=deepconvart.load_style(style), watch=watch, method=method, **settings)
    if numbered := [each.result for each in destinations if each.numbered]:
        print_error(f"Results whose names are taken get a number, as in {numbered[0]}. To resume, pass --skip-existing")
    # Much of a photo's work is on one core. Videos and costly methods use them all.
    max_concurrent = 1 if chosen.tier(checked).costly or any(each.is_video for each in destinations) else 2
    failed = False
    with (
        progress_bar("Painting", len(destinations)) as show,
        batch(work, destinations, show, max_concurrent) as ends,
    ):
        for destination, wait in zip(destinations, ends, strict=True):
            try:
                with translating_memory_errors(destination.photo):
                    wait()
                typer.echo(typer.format_filename(destination.result))
            except UnavailableError, StyleError:  # it would be the same for every photo
                raise
            except USER_ERRORS as error:
                print_error(error)
                failed = True
    raise typer.Exit(failed)


def _not_yet_painted(destinations: list[Destination]) -> list[Destination]:
    left = [each for each in destinations if not each.result.exists()]
    if skipped := len(destinations) - len(left):
        print_error(f"Skipped {skipped} of {len(destinations)}, whose results exist")
    return left


def _check_print(settings: Settings, destinations: list[Destination]) -> None:
    """Refuse a print that is too large for its format, before any photo is read."""
    if (size := print_pixels(settings)) and (paper := settings.paper):
        formats = [find_format(each.result.suffix, FORMATS) for each in destinations if not each.is_video]
        if format := min(formats, key=lambda each: each.max_side, default=None):
            advice = advise_dpi(settings.print_dpi, lambda dpi: max(paper.pixels(dpi)) <= format.max_side)
            check_side(format, max(size), advice)


def _paint(destination: Destination, style: deepconvart.Style, watch: Path | None, **options: Any) -> None:
    if destination.is_video:
        deepconvart.paint_video(destination.photo, style, destination.result, **options)
        return
    if watch:
        options["watch"] = lambda image: deepconvart.save(image, watch)
    deepconvart.save(deepconvart.paint(destination.photo, style, **options), destination.result)
