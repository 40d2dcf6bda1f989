import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from deepconvart import paint
from deepconvart.stages.layers import SINGLE_PASS
from tests.pictures import detail_likeness

FACE = np.s_[90:160, 190:260]


@pytest.mark.parametrize("method", ["deepconvart2", "stylebank"])
def test_a_face_is_gentler_in_the_paintings_colours_with_no_edge(method):
    portrait, settings = data.astronaut(), {"method": method, "size": 512, **SINGLE_PASS}
    gentle, bold = (
        np.asarray(paint(Image.fromarray(portrait), "starry-night", gentle_faces=on, **settings), float)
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


def test_a_pets_face_is_gentler_too():
    cat = Image.fromarray(data.chelsea())
    gentle, bold = (paint(cat, "starry-night", subject="painted", gentle_faces=on) for on in (True, False))
    eyes = (130, 80, 350, 170)
    assert detail_likeness(gentle.crop(eyes), cat.crop(eyes)) > detail_likeness(bold.crop(eyes), cat.crop(eyes)) + 0.1


def test_a_face_that_the_frame_cuts_is_gentler_up_to_the_edge():
    cut = Image.fromarray(data.astronaut()[20:260, 200:440])
    gentle, bold = (paint(cut, "starry-night", size=256, gentle_faces=on, **SINGLE_PASS) for on in (True, False))
    edge = (0, 70, 25, 140)
    assert detail_likeness(gentle.crop(edge), cut.crop(edge)) > detail_likeness(bold.crop(edge), cut.crop(edge)) + 0.1
