import os
import warnings

import av
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

import deepconvart
from deepconvart.errors import DeepConvArtError, OutputError, SettingError, VideoError
from deepconvart.images import hdr
from tests.clips import frames_of, movie, panning, pitch_of, times_of
from tests.pictures import difference, saved

pytestmark = pytest.mark.filterwarnings("error")  # PyAV warns of what it ignores, and of what its next release drops


@pytest.fixture
def copy(tmp_path):
    """At a style weight of 0, whatever changes is the fault of the reading or the writing."""

    def copy(clip, name="out.mp4", **options):
        deepconvart.paint_video(clip, "udnie", tmp_path / name, **{"style_weight": 0} | options)
        return tmp_path / name

    return copy


@pytest.mark.parametrize("name", ["out.mp4", "out.mov", "out.webm"])
@pytest.mark.parametrize(
    "kind", [("mp4", "libx264", "aac"), ("mov", "libx265", "pcm_s16le"), ("webm", "libvpx-vp9", "libopus")]
)
def test_colours_sound_and_uneven_times_are_kept_and_the_location_is_not(copy, kind, name):
    (muxer, codec, sound), times = kind, [0, 20, 30, 75, 80, 140, 160, 170]
    clip = movie(muxer=muxer, codec=codec, sound=sound, times=times)
    result = copy(clip, name)
    assert max(map(difference, frames_of(result), panning(), strict=True)) < 4.5
    assert times_of(result) == pytest.approx(times_of(clip), abs=0.008)
    assert pitch_of(result) == pytest.approx(440, abs=5)
    with av.open(result) as container:
        assert "location" not in str(container.metadata).lower()


def test_an_mp4_is_what_browsers_play(copy):
    odd = [frame[:127, :191] for frame in panning()]
    result = copy(movie(odd, pixels="yuv444p"))
    with av.open(result) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 190, 126)
    assert result.read_bytes().index(b"moov") < result.read_bytes().index(b"mdat")


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_phones_rotation_is_applied(copy, degrees, mirrored):
    clip = movie(muxer="mov", prepare=lambda video: video.set_display_rotation(degrees, hflip=mirrored))
    expected = np.rot90(panning()[0], degrees // 90)[:, :: -1 if mirrored else 1]
    assert difference(frames_of(copy(clip))[0], expected) < 4.5


@pytest.mark.parametrize(("transfer", "white"), [(18, 0.75), (16, 0.58)])
def test_hdr_is_not_washed_out(copy, transfer, white):
    """HLG and PQ put a sheet of paper at these levels, and a vivid red at a duller one of BT.2020's."""

    def tag(video):
        video.codec_context.color_trc, video.codec_context.color_primaries = transfer, 9

    chart = np.zeros((64, 192, 3))
    chart[:, :64], chart[:, 64:128] = white, np.multiply(white, (0.88, 0.5, 0.35))
    clip = movie([(chart * 255).astype(np.uint8)] * 2, codec="libx265", pixels="yuv420p10le", prepare=tag)
    paper, red, black = frames_of(copy(clip))[0][32, 32::64].astype(int)
    assert paper.min() > 215
    assert red[0] > 170
    assert red[0] - red[1] > 110
    assert black.max() < 8


@pytest.mark.parametrize("format", ["GIF", "WEBP"])
@pytest.mark.parametrize("name", ["out.gif", "out.webp"])
def test_an_animation_keeps_its_delays_and_loops(copy, format, name):
    first, *rest = map(Image.fromarray, panning(4))
    clip = saved(first, format, save_all=True, append_images=rest, duration=[40, 200, 70, 70], loop=0, quality=95)
    with Image.open(copy(clip, name)) as result:
        frames = [(np.asarray(x.convert("RGB")), x.info["duration"]) for x in ImageSequence.Iterator(result)]
        assert result.info["loop"] == 0
    assert [delay for _, delay in frames][:3] == [40, 200, 70]
    assert difference(frames[3][0], rest[2]) < 6


def test_a_still_of_a_clip_is_its_first_frame():
    assert difference(deepconvart.paint(movie(), "udnie", style_weight=0), panning()[0]) < 3


@pytest.mark.parametrize("muxer", ["mp4", "matroska"])
def test_a_truncated_clip_leaves_the_output_as_it_was(copy, tmp_path, muxer):
    (tmp_path / "out.mp4").write_bytes(b"earlier")
    clip = movie(panning(30), muxer)
    with pytest.raises(VideoError, match=r"The video is (truncated|damaged)"):
        copy(clip[: len(clip) * 3 // 4])
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out.mp4": b"earlier"}


CLIP = movie(panning(4, (64, 48)), sound="aac")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.integers(0, len(CLIP) - 1), st.binary(min_size=1, max_size=8))
def test_a_damaged_clip_is_painted_or_refused(copy, tmp_path, place, noise):
    try:
        with warnings.catch_warnings(action="ignore", category=deepconvart.DamageWarning):
            assert frames_of(copy(CLIP[:place] + noise + CLIP[place + len(noise) :]))
    except DeepConvArtError:
        assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("text", ["ffconcat version 1.0\nfile secret.mp4\n", "#EXTM3U\n#EXTINF:1,\nsecret.mp4\n"])
@pytest.mark.parametrize("disguise", [b"", b"\0\0\0\x08free"])
def test_a_playlist_cannot_make_the_decoder_open_another_file(copy, tmp_path, monkeypatch, text, disguise):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.mp4").write_bytes(movie())
    (tmp_path / "clip.mp4").write_bytes(disguise + text.encode())
    with pytest.raises(VideoError, match="is not an MP4"):
        copy("clip.mp4")


def test_an_odd_name_is_only_a_name(copy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "concat:a|b%d.mp4").write_bytes(movie())
    deepconvart.paint_video("concat:a|b%d.mp4", "udnie", "pipe:1/%d.mp4", style_weight=0)
    assert len(frames_of(tmp_path / "pipe:1/%d.mp4")) == 8


def test_cancelling_leaves_no_file(copy, tmp_path):
    def cancel(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        copy(movie(), progress=cancel)
    assert os.listdir(tmp_path) == []  # noqa: PTH208


def test_what_a_video_cannot_do_is_refused(copy, photo):
    for options in ({"method": "quilt"}, {"encoder": "vgg"}, {"mask": photo}):
        with pytest.raises(SettingError, match="A video"):
            copy(movie(), **options)
    with pytest.raises(OutputError, match="use one of"):
        copy(movie(), "out.avi")
    with pytest.raises(OutputError, match="never overwritten"):
        copy(copy(movie()))


@pytest.mark.parametrize("fault", [TypeError("ours"), av.error.OptionNotFoundError(1, "ours"), OSError(5, "ours")])
def test_a_fault_of_ours_is_not_blamed_on_the_clip(copy, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    monkeypatch.setattr("av.open", fail)
    for read in (copy, lambda clip: deepconvart.paint(clip, "udnie")):
        with pytest.raises(type(fault), match="ours"):
            read(CLIP)


def test_fewer_frames_wait_when_they_are_large(copy, monkeypatch):
    decoded, ahead = [], []
    to_srgb = hdr.to_srgb
    monkeypatch.setattr(hdr, "to_srgb", lambda *frame: decoded.append(1) or to_srgb(*frame))
    monkeypatch.setattr("deepconvart.video.painting.QUEUED_BYTES", 100_000)
    copy(movie(panning(12)), progress=lambda _: ahead.append(len(decoded) - len(ahead) - 1))
    assert max(ahead) <= 1
