"""Carry a clip's sound into the result: by copying if it is intact and suits the container, or else by encoding."""

from fractions import Fraction
from typing import NamedTuple

import av
from av.container import OutputContainer

from deepconvart.images.demuxing import DAMAGE, Packet, tick_of
from deepconvart.images.movies import Clip, Sound
from deepconvart.video.formats import VideoFormat

SAMPLE_RATE = 48_000
MIN_COPIED_RATE = 16_000  # An MP4 may not hold an MP3 of a lower rate.
MAX_DRIFT = SAMPLE_RATE // 20  # Sound may be this many samples early or late before it is corrected.
MAX_SILENCE = 60 * SAMPLE_RATE  # No more is added in all, since a false timestamp could ask for years of it.


class _Survey(NamedTuple):
    formats: set[tuple[int, int]]  # These are the pairs of channel count and sample rate that occur.
    damaged: int
    is_ordered: bool


class SoundCopier:
    def __init__(self, container: OutputContainer, source: av.AudioStream) -> None:
        self._container, self._stream = container, container.add_stream_from_template(source)

    def write(self, packet: Packet) -> None:
        packet.stream = self._stream
        self._container.mux(packet)

    def flush(self) -> None:
        """A copy holds nothing back."""


class SoundEncoder:
    """This follows changes of channels and rate, and fills gaps with silence so that the sound keeps its place."""

    def __init__(self, container: OutputContainer, source: av.AudioStream, codec: str, layout: str) -> None:
        stream = container.add_stream(codec, SAMPLE_RATE, layout=layout)
        assert isinstance(stream, av.AudioStream)
        self._container, self._stream, self._layout, self._tick = container, stream, layout, tick_of(source)
        self._resampler: av.AudioResampler | None = None
        self._input_format = ("", "", 0)
        self._position: int | None = None  # The next sample has this time.
        self._silence_left = MAX_SILENCE

    def write(self, packet: Packet) -> None:
        for samples in _decode(packet) or ():
            if (input_format := (samples.format.name, samples.layout.name, samples.rate)) != self._input_format:
                self._resample(None)
                self._resampler, self._input_format = av.AudioResampler("flt", self._layout, SAMPLE_RATE), input_format
            due = (self._position or 0) if samples.pts is None else round(samples.pts * self._tick * SAMPLE_RATE)
            self._position = due if self._position is None else self._position
            if (gap := due - self._position) > MAX_DRIFT:
                self._skip(gap)
            if gap >= -MAX_DRIFT:  # Otherwise its time is taken by sound that has been written.
                samples.pts = None
                self._resample(samples)

    def flush(self) -> None:
        self._resample(None)
        self._container.mux(self._stream.encode(None))

    def _skip(self, count: int) -> None:
        if count > self._silence_left:
            self._position = (self._position or 0) + count
            return
        self._silence_left -= count
        silence = av.AudioFrame("flt", self._layout, count)
        silence.sample_rate = SAMPLE_RATE
        silence.planes[0].update(bytes(silence.planes[0].buffer_size))
        self._encode(silence)

    def _resample(self, samples: av.AudioFrame | None) -> None:
        for each in self._resampler.resample(samples) if self._resampler else ():
            self._encode(each)

    def _encode(self, samples: av.AudioFrame) -> None:
        position = self._position or 0
        samples.pts, samples.time_base, self._position = position, Fraction(1, SAMPLE_RATE), position + samples.samples
        self._container.mux(self._stream.encode(samples))


def add_sound(container: OutputContainer, format: VideoFormat, clip: Clip) -> SoundCopier | SoundEncoder | None:
    """Add a stream for the clip's sound, if it has any that can be decoded and the format holds sound."""
    if clip.sound is None or format.sound is None:
        return None
    source, survey = clip.sound.stream, _survey(clip.sound)
    clip.damage["sound packet"] = survey.damaged
    if not survey.formats:
        return None
    # Other containers frame their packets or count their times differently.
    suits = source.cctx.name in format.copied and source.container.format.name.startswith(("mov", "matroska"))
    is_regular = survey.is_ordered and not survey.damaged and len(survey.formats) == 1
    if suits and is_regular and source.cctx.rate >= MIN_COPIED_RATE:
        return SoundCopier(container, source)
    return SoundEncoder(container, source, format.sound, "mono" if max(survey.formats)[0] == 1 else "stereo")


def _survey(sound: Sound) -> _Survey:
    """Decode all the sound, since a copy cannot be taken back halfway."""
    formats, damaged, is_ordered, previous = set[tuple[int, int]](), 0, True, None
    for packet in sound.reread():
        decoded = _decode(packet)
        formats |= {(each.layout.nb_channels, each.rate) for each in decoded or ()}
        damaged += decoded is None
        is_ordered = is_ordered and packet.dts is not None and (previous is None or packet.dts > previous)
        previous = packet.dts
    return _Survey(formats, damaged, is_ordered)


def _decode(packet: av.Packet[av.AudioStream]) -> list[av.AudioFrame] | None:
    """Return None for a damaged packet. Some audio decoders report damage with codes that are not FFmpeg's."""
    try:
        return packet.decode()
    except (*DAMAGE, av.error.UndefinedError):
        return None
