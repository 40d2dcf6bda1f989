import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import deepconvart
from deepconvart.errors import DeepConvArtError
from deepconvart.images import Size
from deepconvart.images.sheet import Label, Layout, Sheet
from deepconvart.images.text import TextRenderer, TextStyle
from deepconvart.stages import subject
from deepconvart.styles.names import add_style
from deepconvart.styles.presets import presets
from tests.pictures import difference

LETTERING = TextRenderer()


@pytest.fixture
def labels(monkeypatch):
    added, add = [], Sheet.add
    monkeypatch.setattr(Sheet, "add", lambda sheet, picture, label: (added.append(label), add(sheet, picture, label)))
    return added


def written(text, width=200):
    pixels = np.zeros((40, 300, 3), np.uint8)
    LETTERING.write(pixels, text, 10, 28, width, TextStyle(16, (255, 255, 255)))
    return pixels


def test_a_tile_is_what_paint_makes_and_the_subject_is_found_once(photo, monkeypatch):
    settings, shares, found = {"size": 256, "stroke": 1.5, "output_size": 150}, [], []
    expected, detect = deepconvart.paint(photo, "the-scream", **settings), subject.detect_subject
    monkeypatch.setattr(subject, "detect_subject", lambda pixels: found.append(1) or detect(pixels))
    sheet = deepconvart.proof(photo, ["udnie", "the-scream"], columns=2, progress=shares.append, **settings)
    left, top = Layout(Size(150, 100), 3, 2).corner(1, 0)
    assert difference(sheet.crop((left, top, left + 150, top + 100)), expected) == 0
    assert (len(found), shares, shares[-1]) == (1, sorted(shares), 1)


def test_by_default_it_shows_every_preset_in_order(photo, labels):
    deepconvart.proof(photo, style_weight=0, output_size=32)
    assert [label.name for label in labels] == ["", *presets()]


def test_each_kind_of_style_is_labelled(photo, painting, tmp_path, labels):
    (small := painting.reduce(8)).save(path := tmp_path / "星月夜.png")
    add_style("mine", small)
    deepconvart.proof(photo, ["mine", path, {"udnie": 3, "senecio": 1}, small], style_weight=0, print_size="A4")
    assert labels[1:] == [
        Label("mine", "Your style", "mine"),
        Label("星月夜", "Your picture", "星月夜.png"),
        Label("Udnie + Senecio", "A blend of 75% and 25%"),
        Label("Style 4"),
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"styles": []}, "No style"),
        ({"styles": ["udnie", "udny"]}, "Did you mean 'udnie'"),
        ({"method": "quilt"}, "name the styles"),
        ({"method": "quilt", "styles": "udnie"}, "needs the painting"),
        ({"columns": 0}, "columns"),
        ({"output_size": 5000}, r"output_size=\d+ would fit"),
    ],
)
def test_bad_input_is_refused_before_any_painting(photo, labels, options, cause):
    with pytest.raises(DeepConvArtError, match=cause):
        deepconvart.proof(photo, **options)
    assert not labels


def test_the_command_saves_a_sheet_and_never_over_an_input(run, photo):
    photo.save("me.jpg")
    outcome = run("proof", "me.jpg", "-s", "udnie", "--style-weight", 0, "--output-size", 90, "-o", "sheet.png")
    assert (outcome.out, Image.open("sheet.png").size) == (["sheet.png"], Layout.best(Size(90, 60), 2).size)
    before = Path("me.jpg").read_bytes()
    assert "is an input" in run("proof", "me.jpg", "-o", "me.jpg").errors[0]
    assert "use one of" in run("proof", "me.jpg", "-o", "sheet.pdf").errors[0]
    assert Path("me.jpg").read_bytes() == before


def test_names_in_other_scripts_have_their_own_letters():
    for letter in "éŁřệЖλ星浪の별שع":
        assert written(letter).any()
        assert difference(written(letter), written("?")) > 0
    assert difference(written(unicodedata.normalize("NFD", "é별")), written("é별")) == 0


@given(st.text(st.characters(), max_size=60), st.integers(1, 200))
def test_any_text_stays_within_its_width(text, width):
    assert not written(text, width)[:, 10 + width + 8 :].any()


@given(st.integers(1, 1500), st.integers(1, 1500), st.integers(2, 80))
def test_every_tile_has_its_own_place_on_the_sheet(width, height, count):
    layout = Layout.best(Size(width, height), count)
    corners = np.array([layout.corner(*divmod(place, layout.columns)) for place in range(count)])
    apart = (np.abs(corners[:, None] - corners) >= layout.cell).any(2)
    assert (apart | np.eye(count, dtype=bool)).all()
    assert (corners + layout.cell < layout.size).all()
