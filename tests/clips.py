"""Clips to test with, and ways to read them that do not go through the product."""

from fractions import Fraction
from io import BytesIO

import av
import numpy as np

from tests import pictures

TICK = Fraction(1, 600)


def panning(count=8, size=(192, 128), speed=2):
    scene = np.asarray(pictures.photo())
    return [scene[100 : 100 + size[1], speed * n : speed * n + size[0]].copy() for n in range(count)]


def movie(frames=None, muxer="mp4", codec="libx264", times=None, sound=None, prepare=None, pixels="yuv420p"):
    """`prepare` may change the video stream before anything is written."""
    frames, file = panning() if frames is None else frames, BytesIO()
    with av.open(file, "w", muxer) as container:
        container.metadata["location"] = "+48.8584+002.2945/"
        video = container.add_stream(codec, 30, {"crf": "12"})
        video.cctx.height, video.cctx.width = frames[0].shape[:2]
        video.cctx.pix_fmt, video.time_base, video.cctx.time_base = pixels, TICK, TICK
        audio = sound and container.add_stream(sound, 48_000, layout="mono")
        if prepare:
            prepare(video)
        for index, frame in enumerate(av.VideoFrame.from_ndarray(each, "rgb24") for each in frames):
            frame.pts, frame.time_base = times[index] if times else 20 * index, TICK
            container.mux(video.encode(frame))
        container.mux(video.encode())
        if audio:
            tone = np.sin(np.arange(14_400, dtype=np.float32) * 2 * np.pi * 440 / 48_000)[None] / 2
            samples = av.AudioFrame.from_ndarray(tone, "flt", "mono")
            samples.sample_rate, samples.pts = 48_000, 0
            container.mux([*audio.encode(samples), *audio.encode()])
    return file.getvalue()


def _opened(source):
    return av.open(BytesIO(source) if isinstance(source, bytes) else str(source))


def frames_of(source):
    with _opened(source) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def times_of(source):
    with _opened(source) as container:
        return [frame.time for frame in container.decode(video=0)]


def pitch_of(source):
    with _opened(source) as container:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
        return np.abs(np.fft.rfft(samples)).argmax() * container.streams.audio[0].cctx.rate / len(samples)
