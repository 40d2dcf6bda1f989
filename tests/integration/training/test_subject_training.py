import json

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

from deepconvart.architecture import SUBJECT_MAPS
from deepconvart.networks.subject import SubjectNet
from deepconvart.runtime.backbones import load_backbone
from deepconvart.runtime.models import MODELS
from deepconvart.runtime.weights import read_weights
from deepconvart.stages.subject import detect_subject
from deepconvart.training.config import TrainConfig
from deepconvart.training.labelled import LabelledPhotos
from deepconvart.training.objectives.subject import MOBILENET, SubjectObjective
from tests import pictures

SMALL = ["--batch", 4, "--crop", 96]


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


@pytest.fixture
def cups(tmp_path):
    """Folders in which a cup is the subject, and the other maps are unknown."""
    photo = pictures.photo().resize((150, 100))
    mask = Image.new("L", photo.size)
    ImageDraw.Draw(mask).ellipse((20, 5, 120, 95), 255)
    save(photo, tmp_path / "photos/table/cup.jpg")
    save(mask, tmp_path / "masks/subject/table/cup.png")
    return ["--photos", tmp_path / "photos", "--masks", tmp_path / "masks"]


def test_the_loss_falls_and_the_weights_find_the_new_subject(run, cups, tmp_path, monkeypatch, photo):
    assert not detect_subject(np.asarray(photo)).mask.any()
    assert run("train", "subject", *cups, *SMALL, "--steps", 30, "--rate", 0.01, "-o", "run").status == 0
    losses = [json.loads(line)["subject"] for line in (tmp_path / "run/losses.jsonl").read_text().splitlines()]
    assert np.mean(losses[-5:]) < 0.5 * np.mean(losses[:2])
    assert Image.open(tmp_path / "run/samples-000030.jpg").height > 5 * 96
    monkeypatch.setenv("DEEPCONVART_WEIGHTS_DIR", str(tmp_path / "run"))
    assert detect_subject(np.asarray(photo)).mask.mean() > 0.1


def test_a_fresh_network_starts_from_imagenet(run, cups, tmp_path):
    assert run("train", "subject", *cups, *SMALL, "--fresh", "--steps", 1, "-o", "run").status == 0
    fresh = read_weights("subject", tmp_path / "run" / MODELS["subject"].weights).parameters
    pairs = {
        "0.0": "conv_stem",
        "1.block.1.0": "blocks.0.0.conv_pw",
        "5.block.2.fc1": "blocks.2.1.se.conv_reduce",
        "9.block.1.1": "blocks.3.2.bn2",
        "16.0": "blocks.6.0.conv",
    }
    imagenet = load_backbone(MOBILENET)
    for ours, timms in pairs.items():
        np.testing.assert_allclose(fresh[f"encoder.{ours}.weight"], imagenet[f"{timms}.weight"], atol=1e-3, rtol=1e-3)


def test_what_is_unknown_is_not_learnt(cups, tmp_path):
    save(Image.new("L", (30, 20), 128), tmp_path / "masks/face/table/cup.png")
    objective = SubjectObjective(SubjectNet(), TrainConfig(1, 2, 96, 1), LabelledPhotos(*cups[1::2]))
    torch.stack([*objective(objective.sample_batch(np.random.default_rng(0), 0)).values()]).sum().backward()
    gradients = dict(zip(SUBJECT_MAPS, objective.network.head.weight.grad, strict=True))
    assert [name for name, gradient in gradients.items() if gradient.any()] == ["subject"]


def test_a_crop_and_its_mask_move_together(tmp_path):
    mask = Image.new("L", (300, 200))
    ImageDraw.Draw(mask).polygon([(0, 0), (220, 30), (60, 170)], 255)
    save(mask, tmp_path / "photos/shape.png")
    save(mask.resize((150, 100)), tmp_path / "masks/subject/shape.png")
    batch = LabelledPhotos(tmp_path / "photos", tmp_path / "masks").sample_batch(8, 96, np.random.default_rng(0))
    assert ((batch["image"][:, 0] > 0.3) == batch["marked"][:, 0]).float().mean() > 0.97


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        ("subject", [], "needs --masks"),
        ("subject", ["--masks", "nowhere"], "No photo has a mask"),
        ("subject", ["--masks", "masks", "--paintings", "photos"], "no setting 'paintings'"),
        ("lite", [], "needs --paintings"),
        ("lite", ["--masks", "masks", "--paintings", "photos"], "no setting 'masks'"),
    ],
)
def test_the_wrong_folders_are_refused(run, cups, network, options, message):
    status, _, (error,) = run("train", network, *cups[:2], *options, "-o", "run")
    assert status == 1
    assert message in error
