"""The library as a notebook calls it: with arrays, open files and mistakes."""

import os
import pydoc
import re
from io import BytesIO, StringIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import deepconvart
from deepconvart import keywords
from deepconvart.images.decode import read_picture
from deepconvart.methods import METHODS, flat_settings
from deepconvart.settings import takes_images
from deepconvart.styles.names import add_style
from tests.clips import movie
from tests.pictures import half_mask

QUICK = {"size": 256, "layers": 1}


def opened(image):
    buffer = BytesIO()
    image.save(buffer, "PNG")
    return buffer  # Its position is at the end.


@pytest.mark.parametrize("channels", [(), (1,), (3,), (4,)])
@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("<u2", 65535), (">u2", 65535), ("f4", 1), ("f8", 1)])
def test_an_array_of_any_depth_gives_its_own_levels(channels, dtype, white):
    levels = np.random.default_rng(0).integers(0, 256, (30, 20, *channels))
    array = (levels * white / 255).astype(dtype)[::-1]  # A view, as slicing makes.
    before, picture = array.copy(), read_picture(array)
    expected = levels[::-1].reshape(30, 20, -1)
    assert np.array_equal(picture.pixels, np.broadcast_to(expected[..., :3], (30, 20, 3)))
    assert np.array_equal(picture.alpha, expected[..., 3]) if channels == (4,) else picture.alpha is None
    assert np.array_equal(array, before)


@pytest.mark.parametrize("form", [np.asarray, opened, lambda image: np.asarray(image) / 255])
def test_photo_style_and_mask_give_the_same_picture_in_each_form(photo, painting, form):
    mask = half_mask()
    expected = deepconvart.paint(photo, painting, mask=mask, **QUICK)
    assert deepconvart.paint(form(photo), form(painting), mask=form(mask), **QUICK) == expected


def test_a_mask_may_be_boolean(photo):
    selected = np.asarray(half_mask().convert("L")) > 127
    expected = deepconvart.paint(photo, "udnie", mask=selected * np.uint8(255), **QUICK)
    assert deepconvart.paint(photo, "udnie", mask=selected, **QUICK) == expected


def test_an_open_clip_is_painted_and_never_overwritten(tmp_path):
    (path := tmp_path / "clip.mp4").write_bytes(movie())
    with path.open("rb") as clip:
        with pytest.raises(deepconvart.DeepConvArtError, match="never overwritten"):
            deepconvart.paint_video(clip, "udnie", path)
        deepconvart.paint_video(clip, "udnie", tmp_path / "out.mp4", **QUICK)
    assert read_picture(tmp_path / "out.mp4").size == read_picture(path).size


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda _: deepconvart.paint(None, "udnie"), "The photo must be a path.* not NoneType"),
        (lambda _: deepconvart.paint(StringIO("text"), "udnie"), "opened with 'rb'"),
        (lambda _: deepconvart.paint(np.zeros((3, 90, 90)), "udnie"), "channels last"),
        (lambda _: deepconvart.paint(np.zeros((90, 90), int), "udnie"), "array of int64"),
        (lambda _: deepconvart.paint(np.full((90, 90), 255.0), "udnie"), "between 0 and 1"),
        (lambda _: deepconvart.paint(np.full((90, 90), np.nan), "udnie"), "between 0 and 1"),
        (lambda photo: deepconvart.paint(photo, "udnie", mask=5), "an image is a path"),
        (lambda photo: deepconvart.paint(photo, "udnie", method="gatis"), "Did you mean 'gatys'"),
        (lambda photo: deepconvart.paint(photo, "udnie", strok=2), "Did you mean 'stroke'"),
        (lambda _: deepconvart.load_style("udni"), "Did you mean 'udnie'"),
        (lambda _: deepconvart.load_style(("udnie", 2)), "not int. Write a blend as"),
        (lambda _: deepconvart.load_style({"udnie": "heavy"}), "weight is a number"),
        (lambda _: deepconvart.paint_video(5, "udnie", "out.mp4"), "The video must be a path"),
        (lambda photo: deepconvart.save(photo, BytesIO()), "needs a format"),
        (lambda photo: deepconvart.save(photo, None), "not to NoneType"),
        (lambda photo: deepconvart.save(photo, BytesIO(), format="png", quality=80), "lossless"),
        (lambda photo: deepconvart.save(photo, BytesIO(), format="jpg", quality=0.8), "from 1 to 100"),
    ],
)
def test_a_mistake_gets_one_short_line_that_says_what_is_wanted(photo, call, cause):
    with pytest.raises(deepconvart.DeepConvArtError, match=cause) as caught:
        call(photo)
    assert re.fullmatch(r".{10,160}", str(caught.value))


def test_save_takes_a_buffer_a_format_and_a_quality(photo):
    exact, usual, small = BytesIO(), BytesIO(), BytesIO()
    deepconvart.save(np.asarray(photo), exact, format="PNG")
    deepconvart.save(photo, usual, format="jpg")
    deepconvart.save(photo, small, format="jpg", quality=30)
    assert np.array_equal(Image.open(exact), photo)
    assert Image.open(small).format == "JPEG"
    assert len(small.getvalue()) < len(usual.getvalue()) / 2


def test_styles_and_methods_are_listed_and_print_readably(painting):
    add_style("Mine", painting)
    assert deepconvart.list_styles()[-1] == "mine"
    assert "udnie" in deepconvart.list_styles()
    assert list(deepconvart.list_methods()) == list(METHODS)
    mine = f"<Style of a {painting.width}x{painting.height} painting>"
    blend = deepconvart.load_style({"udnie": 3, "mine": 1})
    assert repr(blend) == f"<Blend of 75% <Style udnie: Udnie, by Francis Picabia>, 25% {mine}>"


def test_help_describes_every_setting():
    text = pydoc.render_doc(deepconvart.paint)
    assert all(f"{name}: {setting.description}" in text for name, setting in flat_settings().items())


def test_the_typed_keywords_are_current():
    lines = [
        '"""Every method\'s settings as keywords, for editors and type checkers. A test generates this file."""',
        "",
        "from collections.abc import Sequence",
        "from typing import Literal, TypedDict",
        "",
        "from deepconvart.images.sources import ImageSource",
        "",
        "",
        "class SettingKeywords(TypedDict, total=False):",
    ]
    for name, setting in flat_settings().items():
        kind = setting.annotation.__name__ if isinstance(setting.annotation, type) else str(setting.annotation)
        kind = "ImageSource | Sequence[ImageSource] | None" if takes_images(setting) else kind
        lines.append(f"    {name}: {kind.replace('typing.', '').replace("'", '"')}")
    path, text = Path(keywords.__file__), "\n".join(lines) + "\n"
    if os.environ.get("UPDATE_DOCS"):
        path.write_text(text)
    assert path.read_text() == text, "Run this test with UPDATE_DOCS=1"
