from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from skimage import data

import deepconvart
from deepconvart.images import Size
from deepconvart.methods import configure
from deepconvart.video import painting as pipeline
from deepconvart.video.frames import FramePainter
from tests import pictures
from tests.clips import frames_of, movie, panning
from tests.pictures import difference


def painted(frames, method="deepconvart2", **settings):
    chosen = configure(method, {"size": 256} | settings)
    painter = FramePainter(deepconvart.load_style("starry-night"), *chosen, Size.of(frames[0]))
    return [painter.enlarge(painter.paint(frame), frame) for frame in frames]


def noisy(frames):
    random = np.random.default_rng(0)
    return [(frame + random.normal(0, 2, frame.shape)).clip(0, 255).astype(np.uint8) for frame in frames]


@pytest.mark.parametrize("method", ["deepconvart1", "deepconvart2", "stylebank"])
def test_a_pan_flickers_half_as_much_as_frames_painted_alone(method):
    def flicker(frames):
        return np.mean([((a[:, 3:] / 1.0 - b[:, :-3]) ** 2)[:, 20:-20].mean() for a, b in pairwise(frames)])

    frames = noisy(panning(10, (256, 160), speed=3))
    alone = [np.asarray(deepconvart.paint(Image.fromarray(x), "starry-night", method=method, size=256)) for x in frames]
    assert flicker(painted(frames, method)) < 0.5 * flicker(alone)


def test_a_still_scene_gives_a_still_painting():
    still = panning(8, (256, 160), speed=0)
    assert max(difference(*pair) for pair in pairwise(painted(still))) == 0
    assert max(difference(*pair) for pair in pairwise(painted(noisy(still)))) < 0.5


def test_nothing_is_carried_across_a_cut():
    after = np.asarray(pictures.painting().resize((256, 160)))
    assert difference(painted([*panning(3, (256, 160)), after])[-1], painted([after])[0]) == 0


@pytest.mark.parametrize("layers", [1, 3])
def test_a_moving_thing_leaves_no_trail(layers):
    frames = panning(10, (256, 160), speed=0)
    for index, frame in enumerate(frames):
        frame[60:100, 20 * index : 20 * index + 30] = 255
    path = np.s_[60:100, 40:150]
    last, alone = (painted(each, layers=layers)[-1] for each in (frames, frames[-1:]))
    assert abs(last[path].mean() - alone[path].mean()) < 4
    # Layers place their strokes a little differently everywhere, so the path is compared with the whole frame.
    assert difference(last[path], alone[path]) < (10 if layers == 1 else 1.2 * difference(last, alone))


def test_a_subject_keeps_its_colours_or_stays_the_photo():
    frames = noisy([data.astronaut()[:256, 90 + 2 * index : 346 + 2 * index] for index in range(4)])
    cheeks, wall = np.s_[115:140, 100:155], np.s_[:100, 220:]
    natural, kept = painted(frames)[-1], painted(frames, subject="photo")[-1]
    assert natural[cheeks].mean((0, 1)) == pytest.approx(frames[-1][cheeks].mean((0, 1)), abs=12)
    assert difference(kept[cheeks], frames[-1][cheeks]) == 0
    assert difference(kept[wall], natural[wall]) < 1 < 15 < difference(kept[wall], frames[-1][wall])


def test_a_slow_fade_is_followed_to_its_end():
    frames = panning(110, (256, 160), speed=0)
    for index, frame in enumerate(frames):
        frame[:, 128:] = 40 + 3 * min(index, 40)
    first, *_, last = painted(frames)
    right = [each[:, 150:].mean() for each in (first, last, painted(frames[-1:])[0])]
    assert abs(right[1] - right[2]) < 0.15 * abs(right[0] - right[2])


@pytest.mark.parametrize("size", [(2, 2), (4000, 2), (2, 3000), (700, 30), (33, 17)])
def test_a_clip_of_any_shape(tmp_path, size):
    frames = [np.asarray(Image.fromarray(frame).resize(size)) for frame in panning(3)]
    deepconvart.paint_video(movie(frames, pixels="yuv444p"), "udnie", tmp_path / "out.mp4")
    assert [frame.shape[1::-1] for frame in frames_of(tmp_path / "out.mp4")] == [(size[0] & ~1, size[1] & ~1)] * 3


def test_decoding_keeps_only_a_few_frames_ahead_of_writing(tmp_path, monkeypatch):
    ahead, read, write = [0], pipeline._read_ahead, pipeline._write

    def counted(items):
        for item in items:
            ahead.append(ahead[-1] + 1)
            yield item

    monkeypatch.setattr(pipeline, "_read_ahead", lambda items, queued: read(counted(items), queued))
    monkeypatch.setattr(pipeline, "_write", lambda *rest: (write(*rest), ahead.append(ahead[-1] - 1)))
    deepconvart.paint_video(movie(panning(100, (64, 48))), "udnie", tmp_path / "out.mp4", size=256)
    assert len(ahead) == 201
    assert max(ahead) <= 2 * pipeline.QUEUED + 3
