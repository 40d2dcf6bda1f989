import re
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from deepconvart.runtime import backbones


def test_every_backbone_is_pinned_to_a_commit():
    every = [each for each in vars(backbones).values() if isinstance(each, backbones.Backbone)]
    assert backbones.VGG19 in every
    assert [each.name for each in every if not re.fullmatch("[0-9a-f]{40}", each.revision)] == []


def test_a_backbone_loads_where_the_cache_is_read_only(tmp_path, monkeypatch):
    monkeypatch.setattr(backbones, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr("os.access", lambda path, _: path != tmp_path)  # the tests may run as root, who can write
    monkeypatch.setattr(backbones, "_temporary_folder", cache(TemporaryDirectory))
    monkeypatch.setattr(backbones, "_download", lambda _: {"features.0.bias": np.ones(2, np.float32)})
    assert backbones.load_backbone(backbones.VGG19)["features.0.bias"].tolist() == [1, 1]
    assert not list(tmp_path.iterdir())


def test_a_fault_of_ours_is_not_blamed_on_the_connection(tmp_path, monkeypatch):
    monkeypatch.setattr(backbones, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(
        "huggingface_hub.parse_safetensors_file_metadata", lambda: ""
    )  # as if a release had changed its arguments
    with pytest.raises(TypeError):
        backbones.load_backbone(backbones.VGG19)
