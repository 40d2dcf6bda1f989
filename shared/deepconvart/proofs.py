"""A proof sheet: one photo in many styles, each with its label."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from math import sqrt
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from PIL import Image

from deepconvart.errors import SettingError, StyleError
from deepconvart.images import Picture
from deepconvart.images.decode import MAX_SIDE
from deepconvart.images.resize import resize
from deepconvart.images.sheet import Label, Layout, Sheet
from deepconvart.images.sources import ImageSource
from deepconvart.keywords import SettingKeywords
from deepconvart.methods import DEFAULT_METHOD, configure
from deepconvart.methods.base import Method
from deepconvart.pipeline import paint_photo
from deepconvart.progress import ProgressCallback, subrange
from deepconvart.settings import Settings
from deepconvart.stages.photo import read_photo
from deepconvart.stages.sizes import MAX_OUTPUT_PIXELS, output_size
from deepconvart.stages.subject import subject_for
from deepconvart.styles.load import OneStyle, StyleSource, load_style, split_weight
from deepconvart.styles.names import normalise, user_styles
from deepconvart.styles.presets import Preset, presets
from deepconvart.styles.style import Style

TILES_AREA = 6_000_000  # of all tiles together, within these bounds on each
MIN_TILE_AREA, MAX_TILE_AREA = 512 * 384, 1024 * 768
MAX_TILE_SIDE = 1536  # pixels along a panorama


def proof(
    photo: ImageSource,
    styles: Sequence[StyleSource] | OneStyle | None = None,
    *,
    method: str = DEFAULT_METHOD,
    columns: int | None = None,
    progress: ProgressCallback | None = None,
    **settings: Unpack[SettingKeywords],
) -> Image.Image:
    """Return one labelled sheet of a photo, and of its painting in each style, or by default in each preset.

    A tile is painted as `paint` would paint it with these settings. `output_size` is a tile's long side, and
    `print_size` gives the tiles a print's crop. `progress` is told the share of the work that is done, and may raise.
    """
    chosen, checked = configure(method, settings)
    if columns is not None and columns < 1:
        raise SettingError(f"columns={columns}: a sheet has at least 1")
    tiles = _presets_for(chosen) if styles is None else _load(styles, chosen)
    picture = read_photo(photo, checked, chosen.input_size, checked.output_size or MAX_TILE_SIDE)
    layout, subject = _lay_out(picture, checked, len(tiles) + 1, columns), subject_for(picture.pixels, checked)

    sheet = Sheet(layout, _file_name(photo) or "Proof sheet", _summary(chosen, checked))
    alpha = None if picture.alpha is None else resize(picture.alpha, layout.tile)
    sheet.add(Picture(resize(picture.pixels, layout.tile), alpha, layout.tile), Label("The photo"))
    for done, (style, label) in enumerate(tiles):
        part = subrange(progress, done / len(tiles), (done + 1) / len(tiles))
        painted = paint_photo(picture, style, chosen, checked, side=max(layout.tile), subject=subject, progress=part)
        sheet.add(painted.result, label)
    return sheet.to_image(checked.dpi)


def _presets_for(method: Method[Any]) -> list[tuple[Style, Label]]:
    tiles: list[tuple[Style, Label]] = []
    for preset in presets().values():
        with suppress(StyleError):
            method.check_style(preset)
            tiles.append((preset, _credit(preset)))
    if not tiles:
        raise StyleError(f"{method.title} cannot paint with the built-in styles: name the styles to try")
    return tiles


def _load(styles: Sequence[StyleSource] | OneStyle, method: Method[Any]) -> list[tuple[Style, Label]]:
    """Load and label the styles. One that cannot serve the method is refused before any is painted."""
    sources = styles if isinstance(styles, Sequence) and not isinstance(styles, str | bytes) else [styles]
    if not sources:
        raise StyleError("No style was given")
    tiles = []
    for place, source in enumerate(sources, start=1):
        method.check_style(style := load_style(source))
        tiles.append((style, _label(source, style) or Label(f"Style {place}")))
    return tiles


def _lay_out(picture: Picture, settings: Settings, count: int, columns: int | None) -> Layout:
    def with_side(side: int) -> Layout:
        tile = output_size(picture.whole_size, settings, side)
        return Layout(tile, count, min(columns, count)) if columns else Layout.best(tile, count)

    def too_large(side: int) -> bool:
        size = with_side(side).size
        return size.area > MAX_OUTPUT_PIXELS or max(size) > MAX_SIDE

    area = min(max(TILES_AREA / count, MIN_TILE_AREA), MAX_TILE_AREA)
    side = settings.output_size or min(round(sqrt(area * max(picture.size) / min(picture.size))), MAX_TILE_SIDE)
    if not too_large(side):
        return with_side(side)
    most = bisect_left(range(1, side), True, key=too_large)
    if settings.output_size or not most:
        advice = f"output_size={most} would fit" if most else "name fewer styles"
        limits = f"{MAX_OUTPUT_PIXELS // 10**6} megapixels or {MAX_SIDE:,} a side"
        raise SettingError(f"A sheet of {count} tiles of {side} pixels is over {limits}: {advice}")
    return with_side(most)


def _label(source: StyleSource, style: Style) -> Label | None:
    """Return a tile's label, whose last line is what to pass as the style."""
    if isinstance(style, Preset):
        return _credit(style)
    if isinstance(source, str) and normalise(name := split_weight(source)[0]) in user_styles():
        return Label(name, "Your style", normalise(name))
    if name := _file_name(split_weight(source)[0] if isinstance(source, str) else source):
        return Label(Path(name).stem, "Your picture", name)
    if len(parts := style.parts()) > 1:
        titles = (part.entry.title if isinstance(part, Preset) else "your picture" for part, _ in parts)
        return Label(" + ".join(titles), "A blend of " + " and ".join(f"{share:.0%}" for _, share in parts))
    return None


def _credit(preset: Preset) -> Label:
    return Label(preset.entry.title, f"{preset.entry.artist}, {preset.entry.year}", preset.name)


def _file_name(source: object) -> str:
    return Path(source).name if isinstance(source, str | PathLike) else ""


def _summary(method: Method[Any], settings: Settings) -> str:
    """Return the method, and the settings that are not at their defaults."""
    changed = settings.model_dump(exclude_defaults=True, exclude={"output_size"})
    return ", ".join([method.title, *(f"{name}={value}" for name, value in changed.items())])
