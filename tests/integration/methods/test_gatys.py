from itertools import count

import numpy as np
import pytest
import torch

import deepconvart
from deepconvart.methods.gatys import objective, optimise
from deepconvart.networks.tensors import from_array
from deepconvart.runtime.torch_engine import frozen_vgg
from deepconvart.stages.layers import SINGLE_PASS
from tests.pictures import as_tensor, difference


def paint(photo, style, **settings):
    return deepconvart.paint(photo.crop((0, 50, 600, 350)), style, size=256, output_size=256, **settings)


def test_it_lowers_the_loss_of_the_result_that_it_starts_from(photo, painting):
    seen, shares = [], []
    result = paint(photo, painting, method="gatys", steps=10, watch=seen.append, progress=shares.append)
    start, plain = paint(photo, painting, **SINGLE_PASS), paint(photo, painting, style_weight=0)
    loss = objective.GatysLoss(frozen_vgg(), np.asarray(plain), [(np.asarray(painting), 1)])
    assert loss(as_tensor(result)) < 0.6 * loss(as_tensor(start)) < loss(as_tensor(plain))
    assert len(seen) == 15
    assert difference(seen[0], start) == 0
    assert difference(seen[-1], result) == 0
    assert shares == sorted(shares)


def test_a_blend_is_optimised_toward_each_painting_by_its_share(photo, painting, monkeypatch):
    losses, other = [], photo.convert("L").convert("RGB")
    monkeypatch.setattr(optimise, "descend", lambda loss, start, *_: losses.append(loss) or [start])
    for style in (painting, other, [(painting, 1), (other, 3)]):
        paint(photo, style, method="gatys", steps=1)
    for first, second, blend in zip(*(each.grams for each in losses[1::2]), strict=True):
        torch.testing.assert_close(blend, 0.25 * first + 0.75 * second)
        assert not torch.allclose(first, second)


def test_kept_colours_are_the_photos_under_the_paintings_strokes(photo, painting):
    plain = paint(photo, painting, style_weight=0)
    kept, usual = (paint(photo, painting, method="gatys", steps=2, preserve_color=on) for on in (True, False))
    chroma = [np.asarray(each.convert("YCbCr"))[..., 1:] for each in (plain, kept, usual)]
    assert difference(chroma[0], chroma[1]) < 2 < 10 < difference(chroma[0], chroma[2])
    assert difference(kept.convert("L"), plain.convert("L")) > 10


def test_the_time_limit_returns_the_best_so_far(photo, painting, monkeypatch):
    monkeypatch.setattr("deepconvart.methods.gatys.monotonic", count().__next__)
    seen = []
    result = paint(photo, painting, method="gatys", steps=1000, time_limit=4, watch=seen.append)
    assert len(seen) == 5
    assert difference(result, seen[-1]) == 0


def test_it_stops_at_the_step_at_which_progress_raises(photo, painting):
    def cancel(_):
        if len(seen) >= 3:
            raise TimeoutError

    seen = []
    with pytest.raises(TimeoutError):
        paint(photo, painting, method="gatys", steps=8, progress=cancel, watch=seen.append)
    assert len(seen) == 3


@pytest.mark.parametrize("size", [(1, 1), (300, 2)])
def test_a_photo_of_any_shape(photo, painting, size):
    assert deepconvart.paint(photo.resize(size), painting, method="gatys", size=256, steps=1).size == size


def test_vgg19_by_name(photo, painting, random_vgg19):
    results = [paint(photo, painting, method="gatys", steps=3, backbone=name) for name in ("vgg16", "vgg19")]
    assert 0 < difference(*results) < 30


def test_the_gram_matrix_has_the_right_gradient():
    features = torch.rand(1, 5, 3, 4, requires_grad=True)
    samples, weights = features.flatten(2)[0], torch.rand(5, 5)
    grams = objective._gram(features), samples @ samples.T / 12
    torch.testing.assert_close(*(torch.autograd.grad((gram * weights).sum(), features)[0] for gram in grams))


@pytest.mark.parametrize("size", [(405, 40), (40, 405)])
def test_gatys_reads_large_pictures_in_strips_that_give_the_same_gradient(photo, painting, monkeypatch, size):
    vgg, areas, pixels = frozen_vgg(16), [], np.asarray(photo.resize(size))
    vgg.features[2].register_forward_hook(lambda _, __, out: areas.append(out[0, 0].numel()))

    def gradient():
        image = from_array(pixels).requires_grad_()
        objective.GatysLoss(vgg, pixels, [(np.asarray(painting.resize(size)), 1)], stroke=1.5)(image).backward()
        return image.grad.flatten()

    whole = gradient()
    for name in ("WHOLE_AREA", "STRIP_AREA"):
        monkeypatch.setattr(objective, name, 6000)
    areas.clear()
    assert torch.cosine_similarity(gradient(), whole, dim=0) > 0.98
    assert max(areas) < 2 * 6000 < size[0] * size[1]
