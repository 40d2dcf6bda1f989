import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from PIL import Image

import deepconvart
from tests.pictures import difference

QUICK = ("--style", "udnie", "--size", "256")


@pytest.fixture
def make(photo, tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            photo.reduce(4).save(tmp_path / name)

    return make


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_options_mean_what_the_python_settings_mean(run, make):
    make("me.heic")
    options = ["--stroke", "1.5", "--preserve-color", "--output-size", "300", "--method", "deepconvart1"]
    assert run("paint", "me.heic", "-s", "udnie:2", "-s", "senecio", "-o", "out.png", *options) == (0, ["out.png"], [])
    settings = {"stroke": 1.5, "preserve_color": True, "output_size": 300, "method": "deepconvart1"}
    assert difference(Image.open("out.png"), deepconvart.paint("me.heic", {"udnie": 2, "senecio": 1}, **settings)) == 0


def test_a_folder_keeps_its_layout_and_no_two_results_share_a_name(run, make):
    make("in/a.jpg", "in/a.heic", "in/A.JPG", "in/trip/b.png", "in/.hidden.jpg", "other/a.jpg")
    Path("in/notes.txt").write_text("not a photo")
    assert run("paint", "in", "other/a.jpg", *QUICK, "-o", "out").status == 0
    assert files("out") == ["A.jpg", "a-2.jpg", "a-3.jpg", "a-4.jpg", "trip/b.png"]


def test_nothing_in_the_output_folder_is_replaced(run, make):
    make("in/a.jpg", "in/b.heic", "out/b.jpg")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    run("paint", "in/b.heic", *QUICK, "-o", "out")
    run("paint", "in", *QUICK, "-o", "in")
    assert all(path.read_bytes() == content for path, content in before.items())
    assert (files("in"), files("out")) == (["a-2.jpg", "a.jpg", "b.heic", "b.jpg"], ["b-2.jpg", "b.jpg"])


def test_an_interrupted_folder_is_resumed_under_the_same_names(run, make):
    make("in/a.heic", "in/a.jpg", "in/trip/b.jpg")
    assert run("paint", "in", *QUICK, "-o", "out") == (0, ["out/a.jpg", "out/a-2.jpg", "out/trip/b.jpg"], [])
    Path("out/a-2.jpg").unlink()
    Path("out/a.jpg").write_bytes(b"kept")
    resume = ("paint", "in", *QUICK, "-o", "out", "--skip-existing")
    assert run(*resume) == (0, ["out/a-2.jpg"], ["Skipped 2 of 3, whose results exist"])
    assert run(*resume) == (0, [], ["Skipped 3 of 3, whose results exist"])
    assert Path("out/a.jpg").read_bytes() == b"kept"


def test_numbering_is_announced_and_photos_are_not_taken_for_results(run, make):
    make("in/a.jpg", "out/a.jpg")
    [notice] = run("paint", "in", *QUICK, "-o", "out").errors
    assert "out/a-2.jpg" in notice
    assert "--skip-existing" in notice
    status, out, [error] = run("paint", "in", *QUICK, "-o", "in", "--skip-existing")
    assert (status, out) == (1, [])
    assert "cannot tell results from photos" in error


def test_results_inside_the_input_folder_are_not_painted_again(run, make):
    make("in/a.jpg", "in/out/old.jpg")
    assert run("paint", "in", *QUICK, "-o", "in/out", "--format", "WEBP").out == ["in/out/a.webp"]


def test_one_bad_file_does_not_stop_the_rest(run, make):
    make("in/a.jpg", "in/c.jpg")
    Path("in/b\n[red].jpg").touch()
    assert run("paint", "in", *QUICK, "-o", "out") == (1, ["out/a.jpg", "out/c.jpg"], ["in/b [red].jpg is empty"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("me.jpg -s udnie -o me.jpg", "never overwritten"),
        ("me.jpg -s udnie -o link.jpg", "never overwritten"),
        ("me.jpg -s art.jpg:2 -o art.jpg", "never overwritten"),
        ("me.jpg art.jpg -s udnie -o out.jpg", "need a folder"),
        ("gone.jpg -s udnie -o out.jpg", "No such file"),
        ("empty -s udnie -o out", "no photos"),
        ("me.jpg -s nothing -o out.jpg", "no style or file"),
        ("me.jpg -s udnie -o out.pdf", "Cannot save as"),
        ("me.jpg -s udnie -o out.jpg --format png", "contradicts"),
        ("me.jpg -s udnie -o me.jpg/out.jpg", "me.jpg"),
        ("me.jpg -s udnie -o out.jpg --stroke 3", "--stroke"),
        ("me.jpg -s udnie -o out.jpg --stroke 1,5", "--stroke"),
        ("me.jpg -o out.jpg", "--style"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run, make, arguments, cause):
    make("me.jpg", "art.jpg")
    Path("link.jpg").symlink_to("me.jpg")
    Path("empty").mkdir()
    before = {name: Path(name).read_bytes() for name in files(".")}
    status, _, (line,) = run("paint", *arguments.split())
    assert status != 0
    assert cause in line
    assert {name: Path(name).read_bytes() for name in files(".")} == before


def test_a_terminal_shows_a_progress_bar(make, tmp_path):
    make("me.jpg")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "deepconvart", "paint", "me.jpg", *QUICK, "-o", "out.jpg"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    assert b"Painting" in shown
    assert b"100%" in shown
