"""What an evaluation found, and the files that show it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageOps

from deepconvart.files import replacing, write_atomically
from deepconvart.images.encode import save

CELL, CAPTION = (320, 240), 24
SHEET_ROWS = 10


@dataclass
class EvaluationReport:
    scores: dict[str, list[dict[str, float]]] = field(default_factory=dict)  # of each pair, by method
    findings: list[str] = field(default_factory=list)
    plots: dict[str, Figure] = field(default_factory=dict)
    sheet: list[dict[str, Image.Image]] = field(default_factory=list)  # rows of pictures, by caption

    @property
    def means(self) -> dict[str, dict[str, float]]:
        return {name: {key: fmean(row[key] for row in rows) for key in rows[0]} for name, rows in self.scores.items()}

    def show(self, row: dict[str, Image.Image]) -> None:
        if len(self.sheet) < SHEET_ROWS:
            self.sheet.append({name: ImageOps.pad(x.convert("RGB"), CELL, color="white") for name, x in row.items()})

    def save(self, folder: Path) -> None:
        record = {"means": self.means, "findings": self.findings, "pairs": self.scores}
        write_atomically(folder / "scores.json", json.dumps(record, indent=1).encode())
        save(self._contact_sheet(), folder / "contact-sheet.jpg")
        for name, figure in self.plots.items():
            with replacing(folder / f"{name}.png") as file:
                figure.savefig(file, format="png")

    def _contact_sheet(self) -> Image.Image:
        (width, height), captions = CELL, list(self.sheet[0])
        sheet = Image.new("RGB", (width * len(captions), CAPTION + height * len(self.sheet)), "white")
        for column, caption in enumerate(captions):
            ImageDraw.Draw(sheet).text((column * width + 4, 2), caption, "black", font_size=16)
            for row, pictures in enumerate(self.sheet):
                sheet.paste(pictures[caption], (column * width, CAPTION + row * height))
        return sheet
