from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import load, save

import deepconvart
from deepconvart import load_style, paint
from deepconvart.errors import StyleError
from deepconvart.networks.statistics import Moments
from deepconvart.networks.stylebank import Bank, StyleBank
from deepconvart.runtime.weights import fingerprint, load_weights, weights_path
from deepconvart.styles import learned, names
from deepconvart.styles.style import Painting
from deepconvart.training import learn
from deepconvart.training.loop import Trainer
from deepconvart.training.losses import VggFeatures, statistics_loss, style_features
from tests.pictures import as_tensor, difference


def banked(photo, style, **settings):
    return paint(photo, style, method="stylebank", size=256, output_size=256, **settings)


def test_each_preset_has_a_bank_of_its_own(photo):
    kernels = {each.description("stylebank")["kernel"].tobytes() for each in names.presets().values()}
    colours = {banked(photo, name, layers=1).resize((2, 2)).tobytes() for name in names.presets()}
    assert len(kernels) == len(colours) == len(names.presets())


def test_a_blend_is_the_linear_fusion_of_its_banks(photo):
    first, second = (load_style(name).description("stylebank") for name in ("udnie", "the-scream"))
    fused = load_style({"udnie": 3, "the-scream": 1}).description("stylebank")
    np.testing.assert_allclose(fused["kernel"], 0.75 * first["kernel"] + 0.25 * second["kernel"], atol=1e-6)
    blend = banked(photo, {"udnie": 3, "the-scream": 1})
    assert 1 < difference(blend, banked(photo, "udnie")) < difference(blend, banked(photo, "the-scream"))


def test_standardising_the_kernel_equals_standardising_the_embedding():
    torch.manual_seed(0)
    embedding, bank = 3 * torch.rand(1, 128, 9, 7), Bank(torch.randn(128, 128, 3, 3) / 30, torch.randn(128))
    standard = torch.nn.functional.pad(torch.nn.functional.instance_norm(embedding, eps=1e-3), [1] * 4, "reflect")
    expected = torch.lerp(embedding, torch.conv2d(standard, *bank), 0.4)
    found = StyleBank().eval().filter(embedding, Moments.of(embedding), bank, 0.4)
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=0)


def test_an_unlearnt_painting_is_refused(photo, painting):
    with pytest.raises(StyleError, match="learn this painting first"):
        banked(photo, painting)


def test_learning_brings_a_bank_closer_to_its_painting_and_changes_no_other(photo, painting, monkeypatch):
    vgg_features, shares, trainers = VggFeatures(), [], []
    deepconvart.learn_style("start", painting, steps=1)
    before = names.user_styles()["start"].read_bytes()
    monkeypatch.setattr(learn, "Trainer", lambda *given: trainers.append(Trainer(*given)) or trainers[0])
    assert deepconvart.learn_style("My Cells", painting, steps=15, progress=shares.append) == "my-cells"

    def loss(style):
        images = as_tensor(banked(photo, style)), as_tensor(painting)
        return statistics_loss(*(style_features(image, vgg_features(image)) for image in images)).item()

    assert loss("my cells") < 0.9 * loss("start")
    assert (len(shares), shares[-1]) == (15, 1)
    assert names.user_styles()["start"].read_bytes() == before
    shared = trainers[0].objective.network.state_dict()  # the auto-encoder, which every other bank depends on
    assert all(np.array_equal(shared[name], x) for name, x in load_weights("stylebank").parameters.items())
    path = names.user_styles()["my-cells"]
    assert banked(photo, path).tobytes() == banked(photo, path.read_bytes()).tobytes()
    with pytest.raises(StyleError, match="already have"):
        deepconvart.learn_style("my-cells", painting)


def test_a_style_that_was_learnt_for_other_weights_keeps_its_painting(photo, painting):
    names.save_learned("old", learned.pack(Painting(painting), load_style("udnie").description("stylebank"), "00"))
    with pytest.raises(StyleError, match="learn it again"):
        banked(photo, "old")
    assert difference(*(paint(photo, each, size=256, layers=1) for each in ("old", painting))) < 2
    deepconvart.learn_style("old", steps=1)
    assert load_style("old").autoencoder == fingerprint("stylebank", weights_path("stylebank"))


def test_format_1_still_opens(photo, painting):
    """Written field by field, as the first release did."""
    bank = load_style("udnie").description("stylebank")
    painting.save(image := Path(names._folder().parent.parent, "painting.jpg"))
    stored = {name: array.astype(np.float16) for name, array in bank.items()} | {
        "format": np.uint8([1]),
        "image": np.fromfile(image, np.uint8),
        "autoencoder": np.frombuffer(bytes.fromhex(fingerprint("stylebank", weights_path("stylebank"))), np.uint8),
    }
    assert banked(photo, save(stored), layers=1).tobytes() == banked(photo, "udnie", layers=1).tobytes()
    assert paint(photo, save(stored), size=256).tobytes() == paint(photo, image, size=256).tobytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": np.uint8([2])}, "later release"),
        ({"bias": np.zeros(3, np.float16)}, "damaged"),
        ({"bias": np.full(128, np.nan, np.float16)}, "damaged"),
    ],
)
def test_a_faulty_style_file_is_refused(painting, change, message):
    whole = learned.pack(Painting(painting), load_style("udnie").description("stylebank"), "00")
    with pytest.raises(StyleError, match=message):
        load_style(save(load(whole) | change))
    with pytest.raises(StyleError, match="damaged"):
        load_style(whole[:5000])
