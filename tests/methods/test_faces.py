import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from deepconvart import paint
from deepconvart.methods.faces import find_faces

FACE = np.s_[90:160, 190:260]


def test_a_face_is_found_where_it_is(photo):
    ((left, top, width, height),) = find_faces(data.astronaut())
    assert abs(left + width / 2 - 225) < 15
    assert abs(top + height / 2 - 120) < 15
    assert find_faces(np.asarray(photo)) == []


@pytest.mark.parametrize("method", ["deepconvart2", "stylebank"])
def test_a_face_is_gentler_in_the_paintings_colours_with_no_edge(method):
    portrait = data.astronaut()
    gentle, bold = (
        np.asarray(paint(Image.fromarray(portrait), "starry-night", method=method, size=512, gentle_faces=on), float)
        for on in (True, False)
    )

    def likeness(painting):
        fine = [(x - cv2.GaussianBlur(x, (0, 0), 4))[FACE].ravel() for x in (painting.mean(2), portrait.mean(2))]
        return np.corrcoef(fine)[0, 1]

    assert likeness(gentle) > likeness(bold) + 0.15
    assert np.abs(gentle[FACE].mean((0, 1)) - bold[FACE].mean((0, 1))).max() < 10
    changed = (gentle != bold).any(2).astype(np.uint8)
    rim = cv2.dilate(cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((9, 9))), np.ones((3, 3))) > changed
    assert not changed[260:].any()
    assert np.abs(gentle - bold)[cv2.dilate(rim.astype(np.uint8), np.ones((3, 3))) > 0].mean() < 1.5


def test_a_thin_strip_has_no_faces(photo):
    assert not any(find_faces(np.asarray(photo.resize(size))) for size in [(300, 2), (3, 900), (1, 1), (5000, 1)] * 5)


def test_a_face_that_the_frame_cuts_is_painted():
    assert paint(Image.fromarray(data.astronaut()[85:200, 195:330]), "udnie").size == (135, 115)
