import cv2
import numpy as np
import pytest
from PIL import ImageDraw

from deepconvart import load_style, paint
from deepconvart.runtime.painter import paint_once
from deepconvart.stages.layers import add_noise
from tests.pictures import detail_likeness, difference, rises


def grey(photo, style, **settings):
    return np.asarray(paint(photo, style, size=384, output_size=384, **settings).convert("L"), np.float32)


def test_one_layer_is_the_papers_single_pass(photo):
    single = paint_once(add_noise(np.asarray(photo), 1, 0), load_style("udnie").description("lite"), "lite", 0.5, 1)
    assert difference(paint(photo, "udnie", size=600, layers=1, subject="painted"), single) == 0


@pytest.mark.parametrize("method", ["deepconvart1", "deepconvart2", "stylebank"])
def test_each_further_layer_is_looser(photo, method):
    single, *layered = (paint(photo, "starry-night", method=method, layers=count) for count in (1, 2, 3, 4))
    assert rises(detail_likeness(each, photo) for each in layered[::-1])
    assert rises([10, *(difference(each, single) for each in layered)])


@pytest.mark.parametrize("style", ["great-wave", "starry-night", "fuchun-mountains"])
def test_night_stays_darker_than_day(photo, style):
    assert grey(photo.point(lambda level: level // 4), style).mean() < 0.7 * grey(photo, style).mean()


@pytest.mark.parametrize(("low", "high"), [(185, 235), (70, 130)], ids=["pale", "dull"])
def test_a_faint_painting_gives_a_readable_picture(photo, painting, low, high):
    faint = painting.point(lambda level: low + level * (high - low) / 255)
    result, single = grey(photo, faint), grey(photo, faint, layers=1)
    assert result.std() > max(30, 2 * single.std())
    assert np.corrcoef(result.ravel(), np.asarray(photo.convert("L").resize((384, 256))).ravel())[0, 1] > 0.8


@pytest.mark.parametrize("style", ["udnie", "sleep-of-reason", "composition-vii"])
def test_a_plain_sky_stays_calm_and_an_outline_survives(photo, style):
    scene = photo.copy()
    ImageDraw.Draw(scene).rectangle((0, 0, 600, 220), fill="skyblue")
    ImageDraw.Draw(scene).line((450, 0, 450, 220), fill="black", width=5)
    result, single = grey(scene, style), grey(scene, style, layers=1)
    sky = np.s_[:125, :260]
    assert result[sky].std() < min(22, single[sky].std())
    beside = cv2.blur(result, (9, 9))[10:130, [276, 300]].min(1)
    assert (result[10:130, 286:291].min(1) < beside - 20).mean() > 0.95
