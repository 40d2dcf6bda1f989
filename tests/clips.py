"""Make clips to test with, and read them without the product."""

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
    samples, rate = sound_of(source)
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def recording(frames, muxer, codec, pixels="yuv420p", options=None, sound=None, start=0, prepare=None):
    """Return a movie of 25 frames a second. `sound` is the codec, rate and layout of a tone that lasts as long."""
    with av.open(file := BytesIO(), "w", muxer) as container:
        video = container.add_stream(codec, 25, {"b": "4M", "qmax": "3"} if options is None else options)
        video.cctx.height, video.cctx.width, video.cctx.pix_fmt = *frames[0].shape[:2], pixels
        audio = sound and container.add_stream(sound[0], sound[1], layout=sound[2])
        if prepare:
            prepare(video)
        packets = []
        for index, each in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(each, "rgba" if each.shape[2] == 4 else "rgb24")
            frame.pts, frame.time_base = 25 * start + index, Fraction(1, 25)
            packets += video.encode(frame)
        packets += video.encode()
        if audio:
            rate = sound[1]
            tone = np.sin(np.arange(rate * len(frames) // 25, dtype=np.float32) * 2 * np.pi * 440 / rate)[None] / 2
            samples = av.AudioFrame.from_ndarray(tone, "flt", "mono")
            samples.sample_rate, samples.pts, samples.time_base = rate, rate * start, Fraction(1, rate)
            packets += audio.encode(samples) + audio.encode()
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return file.getvalue()


def remuxed(muxer, *parts, edit=lambda packets: packets):
    """Join movies without encoding. A part is a movie and its shift in seconds. `edit` may change a part's packets."""
    with av.open(file := BytesIO(), "w", muxer) as container:
        sources = [_opened(part) for part, _ in parts]
        streams = [container.add_stream_from_template(each, opaque=True) for each in sources[0].streams]
        for source, (_, shift) in zip(sources, parts, strict=True):
            for packet in edit([each for each in source.demux() if each.size]):
                ticks = round(shift / float(packet.time_base))
                packet.pts, packet.dts = packet.pts + ticks, None if packet.dts is None else packet.dts + ticks
                packet.stream = streams[packet.stream_index]
                container.mux(packet)
    return file.getvalue()


def sound_of(source):
    """Return the first channel's samples and their rate."""
    with _opened(source) as container:
        frames = list(container.decode(audio=0))
        return np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].rate
