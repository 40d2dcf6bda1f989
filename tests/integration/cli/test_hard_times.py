"""Full disks, read-only folders and too little memory."""

import os
import resource
import subprocess
import sys

import pytest

from tests.clips import movie, panning


def limited(limit, value, *arguments, folder):
    # Without -B, a limit on files' size would leave truncated bytecode, which breaks every later import.
    command = [sys.executable, "-B", "-m", "deepconvart", "paint", "-s", "udnie", *arguments]
    result = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, preexec_fn=lambda: resource.setrlimit(limit, (value,) * 2)
    )
    return result.returncode, result.stderr.splitlines()


@pytest.mark.parametrize(("source", "name"), [("me.png", "out.png"), ("clip.mp4", "out.mp4")])
def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path, photo, source, name):
    photo.save(tmp_path / "me.png")
    (tmp_path / "clip.mp4").write_bytes(movie(panning(30)))
    (tmp_path / name).write_bytes(b"old")
    assert limited(resource.RLIMIT_FSIZE, 10_000, source, "-o", name, folder=tmp_path) == (
        1,
        [f"{name}: File too large"],
    )
    assert (tmp_path / name).read_bytes() == b"old"
    assert len(list(tmp_path.iterdir())) == 3


def test_a_photo_that_memory_cannot_hold_does_not_stop_the_rest(run, photo, monkeypatch):
    faults = {"a": MemoryError(), "b": RuntimeError("Failed to allocate 1 bytes of memory")}

    def paint(path, *_, **__):  # Photos are painted on two threads, in no fixed order.
        if fault := faults.get(path.stem):
            raise fault
        return photo

    for name in "abc":
        photo.save(f"{name}.jpg")
    monkeypatch.setattr("deepconvart.paint", paint)
    status, out, errors = run("paint", "a.jpg", "b.jpg", "c.jpg", "-s", "udnie", "-o", "out")
    assert (status, out) == (1, ["out/c.jpg"])
    assert [error.split(":")[0] for error in errors] == [f"{name}.jpg needs more memory than is free" for name in "ab"]


@pytest.mark.parametrize("command", ["paint me.jpg -s me.jpg --method gatys -o out/a.jpg", "styles learn mine me.jpg"])
def test_a_read_only_folder_is_refused_before_the_work(run, photo, monkeypatch, command):
    photo.save("me.jpg")
    monkeypatch.setattr("os.access", lambda _, mode: mode != os.W_OK)  # the tests may run as root, who can write
    status, _, (error,) = run(*command.split())
    assert status == 1
    assert "is read-only" in error
