import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import onnx
import pytest
import torch
from PIL import Image
from skimage import data

import deepconvart
from deepconvart import runtime
from deepconvart.cli.bench import AVX2_ONLY
from deepconvart.errors import UnavailableError
from deepconvart.networks.deepconvart import DeepConvArt
from deepconvart.runtime import backbones
from deepconvart.runtime.models import MODELS
from deepconvart.runtime.openvino_engine import OpenVinoEngine, graph_path
from deepconvart.runtime.painter import no_given_moments
from deepconvart.runtime.torch_engine import TorchEngine
from deepconvart.runtime.weights import Weights, load_weights, weights_path
from tests.pictures import difference


@pytest.mark.parametrize(
    ("network", "graph"), [(each, graph) for each in ("lite", "vgg", "stylebank") for graph in MODELS[each].graphs]
)
def test_graphs_match_the_modules_under_other_weights(photo, network, graph):
    """If this fails, run python -m deepconvart.training.export."""
    random = np.random.default_rng(0)
    trained = load_weights(network).parameters
    others = {name: w * random.uniform(0.8, 1.2, w.shape).astype(w.dtype) for name, w in trained.items()}
    weights = Weights(network, others, {})
    inputs = {
        "pixels": np.asarray(photo.resize((144, 96))),
        "enhance": np.float32([0.3]),
        "attention": np.float32([0.7]),
        **deepconvart.load_style("udnie").description(network),
        **no_given_moments(network),
        "given_share": np.float32([0.2]),
    }
    expected = TorchEngine(weights).run(graph, inputs)
    found = OpenVinoEngine(weights, int8=False).run(graph, inputs)
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_allclose(found[name], array.astype(float), atol=1 if name == "painted" else 2e-3, rtol=1e-3)
    assert not {each.name for each in onnx.load(graph_path(network, graph)).graph.initializer} & trained.keys()


@pytest.mark.parametrize("size", [(32, 32), (352, 224)])
def test_the_subject_graph_matches_its_module_and_holds_no_weights(size):
    weights = load_weights("subject")
    inputs = {"pixels": np.asarray(Image.fromarray(data.astronaut()).resize(size))}
    expected = TorchEngine(weights).run("detect", inputs)["maps"]
    np.testing.assert_allclose(OpenVinoEngine(weights, int8=True).run("detect", inputs)["maps"], expected, atol=2e-3)
    stored = {each.name for each in onnx.load(graph_path("subject", "detect")).graph.initializer}
    assert not stored & weights.parameters.keys()
    assert weights_path("subject").stat().st_size < 8e6


@pytest.mark.parametrize(
    ("encoder", "method"), [*product(["lite", "vgg"], ["deepconvart1", "deepconvart2"]), ("lite", "stylebank")]
)
def test_int8_paints_what_torch_paints(photo, monkeypatch, encoder, method):
    """Over several layers, VGG turns a rounding error into other strokes, so one pass of it is compared."""
    results, settings = [], {"method": method, "layers": 1 if encoder == "vgg" else 3}
    settings |= {} if method == "stylebank" else {"encoder": encoder}
    for engine in ("int8", "torch"):
        monkeypatch.setenv("DEEPCONVART_ENGINE", engine)
        results.append(deepconvart.paint(photo, "udnie", size=256, output_size=256, **settings))
    assert 0 < difference(*results) < 2.5


def test_int8_does_not_overflow_on_avx2(photo, tmp_path):
    photo.save(tmp_path / "in.png")
    command = ["paint", tmp_path / "in.png", "-s", "udnie", "-o", tmp_path / "out.png"]
    subprocess.run([sys.executable, "-m", "deepconvart", *command], env=os.environ | AVX2_ONLY, check=True)
    assert difference(Image.open(tmp_path / "out.png"), deepconvart.paint(photo, "udnie")) < 1.5


def test_the_vgg_depth_is_a_parameter():
    for depth, convolutions in ((16, 11), (19, 13)):
        encoder = DeepConvArt("vgg", depth).encoder
        assert sum(isinstance(layer, torch.nn.Conv2d) for layer in encoder.features) == convolutions
        assert [tuple(x.shape[1:3]) for x in encoder(torch.rand(1, 3, 32, 32))][-2:] == [(512, 4), (512, 2)]


def test_threads_get_the_pictures_that_one_thread_gets(photo):
    def paint(size):
        return deepconvart.paint(photo, "the-kiss", size=size).tobytes()

    sizes = [256, 320, 400, 512] * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(paint, sizes)) == list(map(paint, sizes))


def test_cuda_is_chosen_where_present(monkeypatch):
    monkeypatch.setattr("ctypes.CDLL", lambda _: None)
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    assert runtime._fastest_engine.__wrapped__() == "torch"


def test_a_backbone_folder_is_used_in_place_of_the_hub(tmp_path, monkeypatch):
    cached = backbones._cached(backbones.VGG16)
    monkeypatch.setenv("DEEPCONVART_BACKBONES_DIR", str(tmp_path))
    with pytest.raises(UnavailableError, match=str(tmp_path)):
        backbones.load_backbone(backbones.VGG16)
    (tmp_path / "timm").mkdir()
    (tmp_path / backbones.VGG16.name).symlink_to(cached.parent)
    assert backbones.load_backbone(backbones.VGG16)["features.0.weight"].shape == (64, 3, 3, 3)
