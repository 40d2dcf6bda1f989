import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deepconvart
from deepconvart.runtime import painter
from deepconvart.runtime.models import MODELS
from deepconvart.runtime.tiles import tile
from tests.pictures import difference

sides = st.integers(4, 400).map(lambda n: 16 * n)


@given(sides, sides, st.sampled_from([48, 112, 176]))
def test_tiles_cover_the_picture_once_and_keep_clear_of_cuts(height, width, margin):
    covered = np.zeros((height, width), np.uint8)
    for window, kept in tile(height, width, 1280**2, margin):
        covered[window][kept] += 1
        assert covered[window].size <= 1.05 * 1280**2
        for outer, inner, length in zip(window, kept, (height, width), strict=True):
            assert outer.start % 16 == 0
            assert outer.start == 0 or inner.start >= margin
            assert outer.stop == length or outer.stop - outer.start - inner.stop >= margin
    assert (covered == 1).all()


@pytest.mark.parametrize("encoder", ["lite", "vgg"])
def test_tiles_join_without_seams_or_drift(photo, monkeypatch, encoder):
    monkeypatch.setenv("DEEPCONVART_ENGINE", "float32")  # int8 would round a tiny difference up to a level or two
    pixels, style = np.asarray(photo.resize((1152, 384))), deepconvart.load_style("udnie").description(encoder)

    def paint(side):
        monkeypatch.setitem(MODELS, encoder, replace(MODELS[encoder], tile_side=side))
        return painter.paint_once(pixels, style, encoder, enhance=0.5, attention=1).astype(int)

    whole, halves, more = paint(2000), paint(560), paint(480)
    assert np.abs(halves - more).max() <= 2
    assert difference(whole, more) < 3


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc")
def test_memory_does_not_grow_with_the_number_of_shapes():
    script = """
import ctypes, resource, numpy, deepconvart
from deepconvart.runtime.painter import paint_once
style = deepconvart.load_style("udnie").description("lite")
for rows in range(10):
    for columns in range(10):
        paint_once(numpy.zeros((208 - 16 * rows, 208 - 16 * columns, 3), "uint8"), style, "lite", 0.5, 1)
    ctypes.CDLL(None).malloc_trim(0)  # what is freed but kept varies by 20 MB from run to run
    print(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize())
"""
    used = [int(line) for line in subprocess.check_output([sys.executable, "-c", script]).split()]
    assert used[-1] - used[5] < 30e6
