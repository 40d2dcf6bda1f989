import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

import deepconvart
from deepconvart.errors import StyleError
from deepconvart.runtime.models import MODELS
from deepconvart.runtime.weights import load_weights, read_weights
from deepconvart.training import run as runs
from tests.pictures import difference

SMALL = ["--batch", 4, "--crop", 96]


def losses(folder):
    return [json.loads(line)["total"] for line in (folder / "losses.jsonl").read_text().splitlines()]


def on_each_engine(monkeypatch, folder, photo, style, **settings):
    monkeypatch.setenv("DEEPCONVART_WEIGHTS_DIR", str(folder))
    results = []
    for engine in ("int8", "torch"):
        monkeypatch.setenv("DEEPCONVART_ENGINE", engine)
        results.append(deepconvart.paint(photo, style, size=256, output_size=256, **settings))
    return results


def test_the_loss_falls_and_the_result_paints_on_the_tuned_runtime(
    run, folders, tmp_path, monkeypatch, photo, painting
):
    shipped, folder = deepconvart.paint(photo, painting, size=256, output_size=256), tmp_path / "run"
    command = ["train", "lite", *folders, *SMALL, "--fresh", "--steps", 20]
    assert run(*command, "-o", folder) == (0, [str(folder / MODELS["lite"].weights)], [])
    run(*command, "--rate", 1e-8, "-o", "idle")  # the same batches, for a network that does not learn
    assert np.divide(losses(folder), losses(tmp_path / "idle"))[-8:].mean() < 0.96
    assert Image.open(folder / "samples-000020.jpg").height > 3 * 96
    shapes = [
        {k: v.shape for k, v in load_weights("lite", x).ranges.items()} for x in (None, folder / MODELS["lite"].weights)
    ]
    assert shapes[0] == shapes[1]

    fast, exact = on_each_engine(monkeypatch, folder, photo, painting)
    assert difference(fast, exact) < 3 < 10 < difference(fast, shipped)
    with pytest.raises(StyleError, match="does not fit the weights that you trained"):
        deepconvart.paint(photo, "udnie")


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(run, folders, tmp_path, monkeypatch):
    command, sheet = ["train", "lite", *folders, *SMALL, "--steps", 4, "--save-every", 2, "-o"], runs._sample_sheet
    run(*command, "whole")
    with monkeypatch.context() as patch:
        patch.setattr(runs, "_sample_sheet", lambda trainer: sheet(trainer) if trainer.step == 2 else sys.exit(9))
        assert run(*command, "broken").status == 9
    assert "repeat that" in run(*command, "broken", "--seed", 1).errors[0]
    assert run(*command, "broken").status == 0
    for name in (MODELS["lite"].weights, "losses.jsonl"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "broken" / name).read_bytes()


def test_two_processes_share_their_gradients(run, folders, tmp_path):
    command = ["train", "lite", *folders, *SMALL, "--steps", 2, "-o"]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2, "--master-addr", "127.0.0.1"]
    together = subprocess.run(map(str, [*launch, "-m", "deepconvart", *command, tmp_path / "two"]), capture_output=True)
    assert together.stdout.decode().splitlines() == [str(tmp_path / "two" / MODELS["lite"].weights)], together.stderr
    run(*command, "one")
    one, two = losses(tmp_path / "one"), losses(tmp_path / "two")
    assert one[0] == pytest.approx(two[0], rel=1e-2)  # the first process has the same pictures
    moments = [
        load_file(tmp_path / each / "checkpoint.safetensors")["muon/0/momentum_buffer"] for each in ("one", "two")
    ]
    assert 0.1 < np.corrcoef([each.ravel() for each in moments])[0, 1] < 0.99


@pytest.mark.parametrize("options", [[], ["--depth", 19, "--fresh"]])
def test_vgg_of_either_depth(run, folders, random_vgg19, tmp_path, monkeypatch, photo, painting, options):
    assert run("train", "vgg", *folders, *SMALL, *options, "--steps", 2, "--rate", 1e-5, "-o", "run").status == 0
    own = read_weights("vgg", tmp_path / "run" / MODELS["vgg"].weights)
    assert own.architecture == ("vgg19" if options else "vgg")
    assert not any(name.startswith("encoder.features") for name in own.parameters)
    assert difference(*on_each_engine(monkeypatch, tmp_path / "run", photo, painting, encoder="vgg", layers=1)) < 8


def test_stylebank_gives_each_painting_a_named_bank(run, folders, tmp_path, monkeypatch, photo):
    assert run("train", "stylebank", *folders, *SMALL, "--steps", 2, "--rate", 1e-4, "-o", "run").status == 0
    cells = on_each_engine(monkeypatch, tmp_path / "run", photo, "cells", method="stylebank")
    stars = on_each_engine(monkeypatch, tmp_path / "run", photo, "stars", method="stylebank")
    assert difference(*cells) < 5 < difference(cells[0], stars[0])


def test_ustyle_learns_to_reconstruct(run, folders, tmp_path, monkeypatch, photo, painting):
    assert run("train", "ustyle", *folders, *SMALL, "--fresh", "--steps", 20, "-o", "run").status == 0
    assert np.mean(losses(tmp_path / "run")[-4:]) < 0.6 * np.mean(losses(tmp_path / "run")[:2])
    monkeypatch.setenv("DEEPCONVART_WEIGHTS_DIR", str(tmp_path / "run"))
    assert deepconvart.paint(photo, painting, method="ustyle").size == photo.size


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--batch", 5], "even"), (["--crop", 100], "multiple of 32"), (["--photos", "nowhere"], "not a folder")],
)
def test_a_bad_plan_is_refused(run, folders, options, message):
    status, _, (error,) = run("train", "lite", *folders, *options, "-o", "run")
    assert status == 1
    assert message in error
