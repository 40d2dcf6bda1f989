import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from PIL import Image

from tests.clips import frames_of, movie, panning
from tests.pictures import half_mask


def started(command, folder):
    """As from a terminal: a test run in the background would hand on an ignored SIGINT."""
    restore = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=restore)


def test_texture(run, painting):
    painting.reduce(4).save("sample.png")
    assert run("texture", "sample.png", "--size", "200 X 90", "--wrap", "--seams", "s.png", "-o", "t.jpg").status == 0
    assert Image.open("t.jpg").size == Image.open("s.png").size == (200, 90)
    assert "as in 1024x768" in run("texture", "sample.png", "--size", "200", "-o", "t.jpg").errors[0]
    assert "never overwritten" in run("texture", "sample.png", "--size", "9x9", "-o", "sample.png").errors[0]


def test_a_mask_is_an_input_too(run, photo):
    photo.save("me.jpg")
    half_mask().save("mask.png")
    command = ["paint", "me.jpg", "-s", "udnie", "--mask", "mask.png"]
    assert "never overwritten" in run(*command, "-o", "mask.png").errors[0]
    assert "never overwritten" in run(*command, "--watch", "me.jpg", "-o", "out.png").errors[0]


def test_the_output_decides_between_a_video_and_a_still(run, tmp_path, photo):
    (tmp_path / "trip").mkdir()
    (tmp_path / "trip/clip.MOV").write_bytes(movie(muxer="mov"))
    photo.save("trip/me.webp")
    paint = ["paint", "-s", "udnie", "--size", 256]
    assert run(*paint, "trip", "-o", "a").out == ["a/me.webp"]
    assert run(*paint, "trip", "--format", "webm", "-o", "b").out == ["b/clip.webm"]
    assert run(*paint, "trip/clip.MOV", "trip/me.webp", "-o", "c").out == ["c/clip.mp4", "c/me.webp"]
    assert len(frames_of(tmp_path / "c/clip.mp4")) == 8
    for name, frames in {"out.webp": 8, "out.png": 1}.items():
        run(*paint, "trip/clip.MOV", "-o", name)
        assert Image.open(name).n_frames == frames
    photo.save("me.jpg")
    assert "is not an MP4" in run(*paint, "me.jpg", "-o", "out.mp4").errors[0]


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_nothing_and_says_nothing(tmp_path, interruption):
    (tmp_path / "clip.mp4").write_bytes(movie(panning(200)))
    command = [sys.executable, "-m", "deepconvart", "paint", "clip.mp4", "-s", "udnie", "-o", "out.mp4"]
    with started(command, tmp_path) as process:
        while process.poll() is None and not any(path.stat().st_size for path in tmp_path.glob(".*")):
            time.sleep(0.02)
        process.send_signal(interruption)
        assert (process.wait(), process.stderr.read().strip()) == (130, b"")
    assert [path.name for path in tmp_path.iterdir()] == ["clip.mp4"]


def test_an_interrupted_folder_stops_at_once_and_leaves_only_whole_results(tmp_path, photo):
    (tmp_path / "in").mkdir()
    for number in range(40):
        photo.save(tmp_path / "in" / f"{number:02}.jpg")
    command = [sys.executable, "-m", "deepconvart", "paint", "in", "-s", "udnie", "-o", "out"]
    with started(command, tmp_path) as process:
        assert [process.stdout.readline().strip() for _ in range(2)] == [b"out/00.jpg", b"out/01.jpg"]
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read().strip()) == (130, b"")
    results = list((tmp_path / "out").iterdir())
    assert len(results) < 20
    assert all(path.suffix == ".jpg" and Image.open(path).copy().size == photo.size for path in results)
