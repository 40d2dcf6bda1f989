from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image

from deepconvart.stages import subject
from deepconvart.stages.subject import detect_subject

PICTURES = Path(__file__).parents[3] / "frontend" / "pictures"


def picture(name, size=(512, 512)):
    return np.asarray(Image.open(PICTURES / f"{name}.jpg").resize(size))


def at(field, photo, *points):
    enlarged = cv2.resize(field, photo.shape[1::-1])
    return np.array([enlarged[y, x] for x, y in points])


@pytest.fixture
def network_says(monkeypatch):
    """Puts a given map of the subject in place of the network's."""

    def install(probability):
        def run(graph, inputs):
            cells = np.array(inputs["pixels"].shape[1::-1]) // 4
            return {"maps": np.stack([cv2.resize(probability, cells, interpolation=cv2.INTER_AREA)] * 4)}

        monkeypatch.setattr(subject, "engine_for", lambda _: SimpleNamespace(run=run))

    return install


def disc(radius, centre=(320, 320)):
    return cv2.circle(np.zeros((640, 640), np.float32), centre, radius, 1, -1)


def test_a_person_is_exactly_one_and_the_background_exactly_zero():
    mask = detect_subject(picture("astronaut")).mask
    assert (mask[80:300, 190:250] == 1).all()
    assert (mask[:180, 380:] == 0).all()


@pytest.mark.parametrize("look", ["as it is", "dark", "grey"])
def test_a_persons_face_eyes_and_skin_are_found(look):
    photo = picture("astronaut").copy()
    if look == "dark":
        share = cv2.GaussianBlur(cv2.ellipse(np.zeros((512, 512)), (224, 125), (52, 72), 0, 0, 360, 1, -1), (0, 0), 4)
        photo = (photo * (1 - share[..., None] * [0.6, 0.67, 0.7])).astype(np.uint8)
    elif look == "grey":
        photo[:] = photo.mean(2, keepdims=True)
    found = detect_subject(photo)
    cheeks, features, others = [(200, 125), (248, 128)], [(204, 101), (246, 104), (224, 146)], [(150, 300), (450, 60)]
    assert at(found.faces, photo, *cheeks, *features).min() > 0.9
    assert at(found.skin, photo, *cheeks).min() > 0.9
    assert at(found.eyes, photo, *features).min() > 0.5
    assert at(found.eyes, photo, *cheeks).max() < 0.3
    assert max(at(field, photo, *others).max() for field in found[1:]) == 0


def test_a_cat_has_a_face_and_eyes_but_no_skin():
    photo = picture("cat", (451, 300))
    found, features = detect_subject(photo), [(172, 113), (317, 135), (262, 243)]
    assert found.mask.mean() > 0.8
    assert at(found.faces, photo, *features).min() > 0.9
    assert at(found.eyes, photo, *features).min() > 0.5
    assert found.skin.mean() < 0.01


def test_a_face_of_a_twentieth_of_the_long_side_is_found():
    photo = picture("rocket", (768, 512)).copy()
    photo[312:, 60:260] = picture("astronaut", (200, 200))
    assert at(detect_subject(photo).faces, photo, (147, 358)) > 0.5


@pytest.mark.parametrize("error", [-5, 5])
def test_the_edge_moves_to_the_photos_own(network_says, error):
    network_says(disc(150 + error))
    photo = np.where(disc(150)[..., None], (60, 40, 30), (190, 200, 220)).astype(np.uint8)
    assert np.abs(detect_subject(photo).mask - disc(150)).sum() < 0.2 * np.abs(disc(150 + error) - disc(150)).sum()


@pytest.mark.parametrize("growing", ["size", "confidence"])
def test_a_second_figure_fades_in_gradually(network_says, growing):
    shares = []
    for step in range(41):
        other = disc(20 + step, (530, 320)) if growing == "size" else disc(60, (530, 320)) * (0.5 + step / 80)
        network_says(disc(150, (200, 320)) + other)
        mask = detect_subject(np.full((640, 640, 3), 128, np.uint8)).mask
        assert mask[320, 200] == 1
        shares.append(mask[320, 530])
    assert (shares[0], shares[-1]) == (0, 1)
    assert np.abs(np.diff(shares)).max() < 0.2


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
