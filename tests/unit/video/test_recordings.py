"""Test clips as cameras, recorders and editors leave them. They are read and written, but not painted."""

import re
import struct
from io import BytesIO

import av
import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from deepconvart import paint_video
from deepconvart.errors import DamageWarning, DeepConvArtError, VideoError
from deepconvart.images.decode import is_moving, read_picture, read_size
from deepconvart.images.movies import Frame
from deepconvart.video.formats import FORMATS, MOVIE_EXTENSIONS
from deepconvart.video.reading import damage_notice, open_clip
from deepconvart.video.writing import open_writer
from tests.clips import frames_of, panning, pitch_of, recording, remuxed, sound_of, times_of
from tests.deployments import Laptop
from tests.pictures import difference, png_chunk, saved, with_chunks

pytestmark = pytest.mark.filterwarnings("error")
FRAMES = panning(15, (64, 48))
H264 = {"crf": "12", "preset": "veryfast"}
HEVC = {"crf": "12", "preset": "ultrafast", "x265-params": "log-level=none"}
VPX = {"b": "1M", "deadline": "realtime", "auto-alt-ref": "0"}
AAC = ("aac", 44_100, "mono")


def read(source):
    """Return a clip's frames, after checking that they agree with the measurements that set its price."""
    with open_clip(source) as clip:
        frames = [item.pixels for item in clip.items if isinstance(item, Frame)]
    assert {frame.shape[1::-1] for frame in frames} == {clip.size}
    assert len(frames) == clip.frames or clip.damage["frame"]
    assert read_size(source) == clip.size
    return frames


@pytest.fixture
def rewrite(tmp_path):
    def rewrite(source, format="mp4"):
        path = tmp_path / f"out.{format}"
        with (
            open_clip(source) as clip,
            path.open("wb") as file,
            open_writer(file, FORMATS[format], clip, clip.size) as writer,
        ):
            for item in clip.items:
                writer.write(item)
        rewrite.notice = damage_notice(source, clip)
        return path

    return rewrite


def seconds_of_sound(source):
    samples, rate = sound_of(source)
    return len(samples) / rate


@pytest.mark.parametrize(
    ("extension", "muxer", "codec", "options", "sound"),
    [
        ("avi", "avi", "mjpeg", {"strict": "-1", "qmax": "2"}, ("pcm_u8", 11_025, "mono")),
        ("avi", "avi", "mpeg4", {"bf": "2", "qmax": "2"}, ("libmp3lame", 44_100, "stereo")),
        ("avi", "avi", "libx264", H264, ("pcm_s16le", 48_000, "stereo")),
        ("mts", "mpegts", "libx264", H264, ("ac3", 48_000, "5.1")),
        ("ts", "mpegts", "libx265", HEVC, AAC),
        ("mpg", "mpeg", "mpeg2video", {"bf": "2", "qmax": "2"}, ("mp2", 44_100, "stereo")),
        ("3gp", "3gp", "mpeg4", None, ("aac", 8_000, "mono")),
        ("wmv", "asf", "wmv2", None, ("pcm_s16le", 44_100, "mono")),
        ("flv", "flv", "libx264", H264, AAC),
    ],
)
def test_each_container_keeps_its_frames_times_and_sound(rewrite, extension, muxer, codec, options, sound):
    clip = recording(FRAMES, muxer, codec, options=options, sound=sound, start=100 if muxer == "mpegts" else 0)
    assert max(map(difference, read(clip), FRAMES, strict=True)) < 6
    assert times_of(result := rewrite(clip)) == pytest.approx(np.arange(15) / 25, abs=0.03)
    assert pitch_of(result) == pytest.approx(440, abs=5)
    assert seconds_of_sound(result) == pytest.approx(0.6, abs=0.15)
    assert MOVIE_EXTENSIONS[extension] == "mp4"


def test_a_camcorders_longer_packets_are_read():
    clip = recording(FRAMES, "mpegts", "libx264", options=H264)
    stamped = b"".join(bytes(4) + clip[at : at + 188] for at in range(0, len(clip), 188))
    assert np.array_equal(read(stamped), read(clip))


def cut_out(frame):
    """Return a frame that is black and transparent on the left."""
    return np.dstack([frame, np.full(frame.shape[:2], 255, np.uint8)]) * (np.arange(64) >= 32)[:, None]


@pytest.mark.parametrize(
    "kind",
    [
        ("webm", "libvpx", "yuva420p", VPX),
        ("webm", "libvpx-vp9", "yuva420p", VPX),
        ("mov", "prores_ks", "yuva444p10le", {}),
        ("mov", "qtrle", "argb", {}),
        ("matroska", "ffv1", "bgra", {}),
        ("avi", "rawvideo", "bgra", {}),
    ],
)
def test_white_is_behind_transparency(kind):
    frame = read(recording([cut_out(each) for each in FRAMES[:2]], *kind))[1]
    assert frame[:, :28].min() > 248
    assert difference(frame[:, 36:], FRAMES[1][:, 36:]) < 6


def test_a_bitmaps_unused_byte_is_not_transparency():
    clip = recording([np.dstack([FRAMES[0], np.zeros((48, 64), np.uint8)])], "avi", "rawvideo", "bgra", {})
    assert difference(read(clip)[0], FRAMES[0]) == 0


@pytest.mark.parametrize("degrees", [0, 90])
@pytest.mark.parametrize("muxer", ["mov", "matroska"])
def test_the_containers_crop_is_applied(muxer, degrees):
    clip = recording(
        FRAMES[:2], "mov", "libx264rgb", "rgb24", {"qp": "0"}, prepare=lambda video: video.set_display_rotation(degrees)
    )
    # The clean aperture is 40 by 30 pixels, 4 right of the centre and 3 above it.
    aperture = struct.pack(">I4s8i", 40, b"clap", 40, 1, 30, 1, 4, 1, -3, 1)
    file, at = bytearray(clip), clip.rindex(b"moov")
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        at = clip.index(name, at)
        file[at - 4 : at] = (int.from_bytes(clip[at - 4 : at]) + len(aperture)).to_bytes(4)
    clip = bytes(file[: at + 82] + aperture + file[at + 82 :])
    clip = clip if muxer == "mov" else remuxed(muxer, (clip, 0))
    assert np.array_equal(read(clip)[1], np.rot90(FRAMES[1][6:36, 16:56], degrees // 90))


@pytest.mark.parametrize(
    ("kind", "top_first"),
    [
        (("mpegts", "libx264", "yuv420p", {"crf": "8", "x264-params": "bff=1"}), False),
        (("mpeg", "mpeg2video", "yuv420p", {"flags": "+ildct", "qmax": "2"}), False),
        (("matroska", "ffv1", "yuv422p", {}), True),
        (("mov", "mjpeg", "yuvj422p", {"qmax": "2"}), True),  # Only its container says that it is interlaced.
    ],
)
def test_interlaced_frames_become_their_first_field(kind, top_first):
    fields = [cv2.blur(each, (1, 5)) for each in panning(8, (64, 48), speed=9)]  # Such cameras blur vertically.
    later = slice(int(top_first), None, 2)
    woven = [each.copy() for each in fields[::2]]
    for frame, field in zip(woven, fields[1::2], strict=True):
        frame[later] = field[later]

    def prepare(video):
        video.cctx.field_order = 2 if top_first else 3

    frames = read(recording(woven, *kind, prepare=prepare))
    for frame, field, second_field in zip(frames, fields[::2], fields[1::2], strict=True):
        assert difference(frame[later], field[later]) < 0.6 * difference(frame[later], second_field[later])


@pytest.mark.parametrize(
    ("size", "window"), [((24, 48), np.s_[:, 20:44]), ((128, 32), np.s_[16:32]), ((32, 24), np.s_[:])]
)
@pytest.mark.parametrize("muxer", ["webm", "mpegts"])
def test_a_frame_of_another_shape_is_fitted(muxer, size, window):
    kind = ("libvpx", "yuv420p", VPX) if muxer == "webm" else ("libx264", "yuv420p", H264)
    first, second = (
        recording(each, muxer, *kind) for each in (FRAMES[:3], [np.full((*size[::-1], 3), 200, np.uint8)] * 3)
    )
    frames = read(remuxed(muxer, (first, 0), (second, 0.12)) if muxer == "webm" else first + second)
    expected = np.zeros_like(FRAMES[0])
    expected[window] = 200
    assert max(map(difference, frames, [*FRAMES[:3], *[expected] * 3], strict=True)) < 6


@pytest.mark.parametrize("muxer", ["mp4", "matroska", "mpegts"])
@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize("begins_with_key", [True, False])
def test_a_clip_cut_without_encoding_begins_at_its_key_frame(muxer, codec, begins_with_key):
    def cut(packets):
        key = [index for index, each in enumerate(packets) if each.is_keyframe][1]
        return packets[key if begins_with_key else key - 2 :]

    gop = "keyint=8:min-keyint=8:open-gop=1:bframes=2:b-adapt=0:scenecut=0"
    options = H264 | {"x264-params": gop} if codec == "libx264" else HEVC | {"x265-params": f"{gop}:log-level=none"}
    clip = remuxed(muxer, (recording(FRAMES, muxer, codec, options=options), 0), edit=cut)
    assert max(map(difference, read(clip), FRAMES[8:], strict=True)) < 6


@pytest.mark.parametrize("format", ["mp4", "webm"])
def test_what_an_edit_list_hides_stays_hidden(rewrite, format):
    clip = remuxed("mp4", (recording(FRAMES, "mp4", "libx264", options=H264, sound=AAC), -0.2))
    assert max(map(difference, read(clip), FRAMES[5:], strict=True)) < 6
    assert times_of(result := rewrite(clip, format)) == pytest.approx(np.arange(10) / 25, abs=0.01)
    assert seconds_of_sound(result) == pytest.approx(0.4, abs=0.05)


def spoiled(clip, kind, index, kept):
    """Overwrite all but a share of one packet."""
    with av.open(BytesIO(clip)) as container:
        packet = bytes([each for each in container.demux(**{kind: 0}) if each.size][index])
    return clip.replace(packet, packet[: int(len(packet) * kept)].ljust(len(packet), b"\xff"))


@pytest.mark.parametrize(
    ("kind", "kept"),
    [
        (("mp4", "libx264", "yuv420p", H264), 0.3),
        (("mp4", "libx265", "yuv420p", HEVC), 0),
        (("webm", "libvpx-vp9", "yuv420p", VPX), 0),
        (("avi", "mpeg4"), 0.3),
        (("avi", "mjpeg", "yuvj420p"), 0),
    ],
)
def test_a_bad_frame_is_passed_over_with_a_notice(rewrite, kind, kept):
    result = rewrite(spoiled(recording(FRAMES, *kind), "video", 9, kept))
    assert re.match(r"The video has \d+ damaged frame", rewrite.notice)
    assert times_of(result)[-1] == pytest.approx(14 / 25, abs=0.002)
    assert max(map(difference, frames_of(result)[:4], FRAMES[:4], strict=True)) < 6


@pytest.mark.parametrize("format", ["mp4", "webm"])
@pytest.mark.parametrize("codec", ["aac", "ac3", "libmp3lame"])
def test_a_bad_sound_packet_is_passed_over_with_a_notice(rewrite, codec, format):
    clip = spoiled(recording(FRAMES, "mp4", "mpeg4", sound=(codec, 48_000, "mono")), "audio", 0, 0)
    result = rewrite(clip, format)
    assert "has 1 damaged sound packet," in rewrite.notice
    assert pitch_of(result) == pytest.approx(440, abs=5)
    assert seconds_of_sound(result) == pytest.approx(0.6, abs=0.06)


@pytest.mark.parametrize("format", ["mp4", "webm"])
@pytest.mark.parametrize(("muxer", "codec"), [("mpegts", "aac"), ("mpegts", "ac3"), ("matroska", "libmp3lame")])
def test_sound_may_change_its_channels_and_rate(rewrite, muxer, codec, format):
    first, second = (
        recording(FRAMES, muxer, "mpeg4", sound=(codec, *each)) for each in [(32_000, "mono"), (48_000, "stereo")]
    )
    result = rewrite(first + second if muxer == "mpegts" else remuxed(muxer, (first, 0), (second, 0.66)), format)
    samples, rate = sound_of(result)
    assert len(samples) / rate == pytest.approx(1.25, abs=0.1)
    assert times_of(result)[-1] == pytest.approx(1.2, abs=0.1)
    for part in (samples[rate // 10 : rate // 2], samples[-rate // 2 : -rate // 10]):
        assert np.abs(np.fft.rfft(part)).argmax() / 0.4 == pytest.approx(440, abs=5)


def test_a_gap_in_the_sound_becomes_silence(rewrite):
    clip = recording(FRAMES, "matroska", "mpeg4", sound=("ac3", 48_000, "mono"))
    samples, rate = sound_of(rewrite(remuxed("matroska", (clip, 0), (clip, 1))))
    loudness = [np.abs(samples[int(time * rate) :][:2000]).max() for time in (0.3, 0.8, 1.3)]
    assert loudness == pytest.approx([0.5, 0, 0.5], abs=0.1)


def test_intact_sound_is_copied(rewrite):
    clip = recording(FRAMES, "mp4", "mpeg4", sound=AAC)
    assert np.array_equal(sound_of(rewrite(clip))[0], sound_of(clip)[0])


@pytest.mark.parametrize(("format", "options"), [("PNG", {"loop": 3}), ("AVIF", {"quality": 95, "speed": 10})])
def test_an_animated_png_or_avif_is_a_clip(tmp_path, format, options):
    first, *rest = (Image.fromarray(cut_out(each)) for each in FRAMES[:3])
    file = saved(first, format, save_all=True, append_images=rest, duration=[40, 200, 70], **options)
    with open_clip(file) as clip:
        frames = list(clip.items)
    assert [(each.time, each.duration) for each in frames] == [(0, 40), (40, 200), (240, 70)]
    assert (clip.frames, clip.loops) == (3, options.get("loop", 0))
    assert frames[2].pixels[:, :28].min() > 248
    assert difference(frames[2].pixels[:, 36:], FRAMES[2][:, 36:]) < 4
    assert read_picture(file).size == clip.size
    for content, moves in [(file, True), (saved(first, format), False)]:
        (tmp_path / "file").write_bytes(content)
        assert is_moving(tmp_path / "file") == moves


def test_an_animated_png_leaves_out_its_fallback_and_obeys_its_chunks():
    first, *rest = (Image.new("L", (8, 8), level) for level in (9, 55, 255))
    file = saved(first, "PNG", save_all=True, append_images=rest, default_image=True)
    file = with_chunks(file, png_chunk(b"gAMA", (100_000).to_bytes(4)), png_chunk(b"tEXt", b"a\0b", checksum_error=1))
    assert [frame[0, 0, 0] for frame in read(file)] == [128, 255]


def test_a_truncated_avi_is_refused():
    clip = recording(FRAMES, "avi", "mjpeg", "yuvj420p")
    with pytest.raises(VideoError, match="truncated"):
        read(clip[: len(clip) * 3 // 4])


SHORT = {
    muxer: recording(FRAMES[:4], muxer, "mpeg2video", sound=("ac3", 48_000, "mono")) for muxer in ("avi", "mpegts")
}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.sampled_from(list(SHORT)), st.floats(0, 1), st.binary(min_size=1, max_size=8))
def test_a_damaged_recording_is_read_or_refused_in_one_line(rewrite, muxer, share, noise):
    place = int(len(SHORT[muxer]) * share)
    try:
        is_sound = frames_of(rewrite(SHORT[muxer][:place] + noise + SHORT[muxer][place + len(noise) :]))
    except DeepConvArtError as error:
        is_sound = "\n" not in str(error)
    assert is_sound


def test_python_warns_of_damage_and_a_job_reports_it(tmp_path):
    clip = spoiled(recording(FRAMES, "avi", "mjpeg", "yuvj420p"), "video", 9, 0)
    with pytest.warns(DamageWarning, match="1 damaged frame") as warned:
        paint_video(clip, "udnie", tmp_path / "out.mp4", style_weight=0)
    assert Laptop().customer().paint(photo=clip, style_weight=0)["notice"] == str(warned[0].message)
