import numpy as np
import piq
import pytest
import torch
from PIL import Image
from transformers import DepthAnythingConfig, DepthAnythingForDepthEstimation, Dinov2Config, DPTImageProcessor

from deepconvart import paint
from deepconvart.errors import ImageError, UnavailableError
from deepconvart.images.filters import guided_filter
from deepconvart.methods.ustyle import depth
from deepconvart.methods.ustyle.transfer import auto_encoder
from deepconvart.runtime.weights import weights_path
from tests.pictures import BLUE_WATER, GREEN_WATER, as_tensor, difference, saved, underwater

FAR, NEAR = np.s_[:30], np.s_[-30:]
NEARNESS = np.tile(np.linspace(0, 1, 200)[:, None], 300)


def moved(photo, **settings):
    return np.asarray(paint(photo, underwater(GREEN_WATER), method="ustyle", **settings))


def test_far_water_takes_the_new_colour_and_near_things_keep_more_of_theirs():
    photo = underwater(BLUE_WATER)
    result, before = moved(photo), np.asarray(photo)
    gaps = [np.linalg.norm(each[FAR].mean((0, 1)) - GREEN_WATER) for each in (result, before)]
    assert gaps[0] < 0.25 * gaps[1]
    assert difference(result[NEAR], before[NEAR]) < 0.4 * difference(result[FAR], before[FAR])
    assert moved(photo, output_size=1500).shape == (1000, 1500, 3)


def test_a_depth_map_means_the_same_in_8_or_16_bits_and_either_way_round():
    photo, grey = underwater(BLUE_WATER), Image.fromarray((NEARNESS * 255).astype(np.uint8))
    millimetres = (900 - NEARNESS * 600).astype(np.uint16)
    millimetres[:2] = millimetres[140:170, 100:160] = 0  # unknown: open water, and a shadow
    expected = moved(photo, depth=grey)
    assert difference(moved(photo, depth=saved(Image.fromarray(millimetres), "PNG"), depth_bright="far"), expected) < 1
    assert difference(moved(photo, depth=grey, depth_bright="far"), expected) > 5
    with pytest.raises(ImageError, match="false colours"):
        moved(photo, depth=photo)


def test_a_depth_model_is_loaded_from_its_folder(tmp_path, monkeypatch):
    pixels = np.asarray(underwater(BLUE_WATER))
    torch.manual_seed(0)
    layers = {"num_hidden_layers": 4, "out_indices": [1, 2, 3, 4], "reshape_hidden_states": False}
    backbone = Dinov2Config(hidden_size=16, num_attention_heads=2, patch_size=14, **layers)
    sizes = {"reassemble_hidden_size": 16, "neck_hidden_sizes": [8] * 4, "fusion_hidden_size": 8}
    config = DepthAnythingConfig(backbone_config=backbone, initializer_range=0.3, **sizes)
    DepthAnythingForDepthEstimation(config).save_pretrained(tmp_path)
    DPTImageProcessor(size={"height": 56, "width": 56}).save_pretrained(tmp_path)

    monkeypatch.setenv("DEEPCONVART_DEPTH_MODEL", str(tmp_path))
    nearness = depth.estimate(pixels)
    assert (nearness.shape, nearness.min(), nearness.max()) == ((200, 300), 0, 1)
    assert difference(nearness, depth.prior(pixels)) > 0.1
    assert moved(underwater(BLUE_WATER)).shape == (200, 300, 3)
    monkeypatch.setenv("DEEPCONVART_DEPTH_MODEL", str(tmp_path / "missing"))
    with pytest.raises(UnavailableError, match="depth model"):
        depth.estimate(pixels)


def test_the_decoder_is_small_and_reconstructs():
    image, network = as_tensor(underwater(BLUE_WATER).resize((320, 224))), auto_encoder()
    with torch.no_grad():
        assert piq.psnr(network.decode(network.encode(image)).clamp(0, 1), image) > 30
    assert weights_path("ustyle").stat().st_size < 5e6


def test_the_guided_filter_carries_a_change_of_colour_to_the_full_size(photo):
    changed = Image.fromarray((np.asarray(photo)[..., ::-1] * 0.6 + 40).astype(np.uint8))
    assert difference(guided_filter(np.asarray(photo), np.asarray(changed.reduce(4)), 4, 1e-6), changed) < 1.2


@pytest.mark.parametrize("size", [(1, 1), (900, 2)])
def test_a_photo_of_any_shape(size):
    assert moved(underwater(BLUE_WATER).resize(size)).shape == (*size[::-1], 3)
