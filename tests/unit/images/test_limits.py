"""Test what keeps the largest inputs within memory. benchmarks/stress.py measures them at their real sizes."""

import tracemalloc
from unittest.mock import Mock

import pytest
from PIL import Image

import deepconvart
from deepconvart import memory
from deepconvart.errors import SettingError, TooLargeError
from deepconvart.images.decode import read_picture, read_size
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
