"""Test what keeps the largest inputs within memory. benchmarks/stress.py measures them at their real sizes."""

import tracemalloc
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from PIL import Image

import deepconvart
from deepconvart import memory
from deepconvart.errors import SettingError, TooLargeError
from deepconvart.images.decode import read_picture, read_size
from deepconvart.methods.gatys import objective
from deepconvart.networks.tensors import from_array
from deepconvart.runtime.torch_engine import frozen_vgg
from tests.pictures import saved


def test_a_textures_limit_holds_for_a_pil_image():
    with pytest.raises(SettingError, match="4 megapixels"):
        deepconvart.texture(Image.new("RGB", (2100, 2100)), (64, 64))


def test_a_large_picture_is_never_copied_whole_and_has_room_made_for_it(monkeypatch):
    file = saved(Image.new("RGBA", (5100, 5000), (1, 2, 3, 128)), "PNG", compress_level=1)
    monkeypatch.setattr(memory, "releasers", [release := Mock()])
    tracemalloc.start()
    picture = read_picture(file, needed=lambda size: size.scaled(0.2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (picture.size, picture.alpha.shape, release.call_count) == ((5100, 5000), (1000, 1020), 2)
    assert peak < picture.size.area


def test_kinds_whose_decoders_take_much_memory_have_a_lower_limit(monkeypatch):
    monkeypatch.setattr("deepconvart.images.decode.MAX_COSTLY_PIXELS", 1000)
    for mode, format in [("RGB", "WEBP"), ("RGB", "AVIF"), ("RGBA", "HEIF"), ("CMYK", "TIFF")]:
        with pytest.raises(TooLargeError, match="for its kind"):
            read_size(saved(Image.new(mode, (64, 64)), format))
    for mode, format in [("RGB", "HEIF"), ("RGB", "TIFF"), ("I;16", "TIFF"), ("RGBA", "PNG"), ("CMYK", "JPEG")]:
        assert read_size(saved(Image.new(mode, (64, 64)), format)) == (64, 64)


@pytest.mark.parametrize("size", [(405, 40), (40, 405)])
def test_gatys_reads_large_pictures_in_strips_that_give_the_same_gradient(photo, painting, monkeypatch, size):
    vgg, areas, pixels = frozen_vgg(16), [], np.asarray(photo.resize(size))
    vgg.features[2].register_forward_hook(lambda _, __, out: areas.append(out[0, 0].numel()))

    def gradient():
        image = from_array(pixels).requires_grad_()
        objective.Objective(vgg, pixels, [(np.asarray(painting.resize(size)), 1)], stroke=1.5)(image).backward()
        return image.grad.flatten()

    whole = gradient()
    for name in ("WHOLE_AREA", "STRIP_AREA"):
        monkeypatch.setattr(objective, name, 6000)
    areas.clear()
    assert torch.cosine_similarity(gradient(), whole, dim=0) > 0.98
    assert max(areas) < 2 * 6000 < size[0] * size[1]
