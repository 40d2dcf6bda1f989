from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from deepconvart.methods.subject import detect_subject

PICTURES = Path(__file__).parents[2] / "frontend" / "pictures"


def picture(name, size=(512, 512)):
    return np.asarray(Image.open(PICTURES / f"{name}.jpg").resize(size))


def test_a_person_is_exactly_one_and_the_background_exactly_zero():
    mask = detect_subject(picture("astronaut")).mask
    assert (mask[80:300, 190:250] == 1).all()
    assert (mask[:180, 380:] == 0).all()


@pytest.mark.parametrize("name", ["coffee", "rocket"])
def test_a_photo_without_a_subject_has_an_empty_mask(name):
    assert not detect_subject(picture(name, (600, 400))).mask.any()


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (1, 900), (5000, 40), (333, 777)])
def test_any_shape_gives_maps_of_that_shape(size):
    found = detect_subject(picture("astronaut", size))
    assert found.mask.shape == size[::-1]
    for field in found:
        assert field.dtype == np.float32
        assert 0 <= field.min() <= field.max() <= 1
        assert field.shape == pytest.approx(np.multiply(size[::-1], max(field.shape) / max(size)), abs=1)


def test_threads_get_the_maps_that_one_thread_gets():
    def detect(size):
        return [field.tobytes() for field in detect_subject(picture("astronaut", size))]

    sizes = [(300, 300), (400, 300), (300, 500)] * 2
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(detect, sizes)) == list(map(detect, sizes))
