from io import BytesIO

import pytest
from PIL import ExifTags, Image, ImageCms

import deepconvart
from deepconvart.errors import OutputError
from tests.pictures import difference, saved


@pytest.mark.parametrize("extension", ["jpg", "JPEG", "png", "webp", "avif", "tif"])
def test_a_result_is_tagged_srgb_and_tells_nothing_of_the_photo(photo, tmp_path, extension):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "SECRET"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "SECRET"}
    file = saved(photo, "JPEG", exif=exif, comment="SECRET", xmp=b"SECRET")
    path = tmp_path / f"out.{extension}"
    for image in (deepconvart.paint(file, "udnie", size=256), Image.open(BytesIO(file))):
        deepconvart.save(image, path)
        assert b"SECRET" not in path.read_bytes()
        with Image.open(path) as written:
            assert difference(written, image) < 5
            assert "sRGB" in ImageCms.getProfileDescription(BytesIO(written.info["icc_profile"]))


@pytest.mark.parametrize("extension", ["jpg", "png", "tiff"])
def test_the_resolution_is_kept(photo, tmp_path, extension):
    path = tmp_path / f"out.{extension}"
    deepconvart.save(deepconvart.paint(saved(photo, "JPEG", dpi=(300, 300)), "udnie", size=256), path)
    assert Image.open(path).info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_transparency_becomes_white_in_a_jpeg(tmp_path):
    deepconvart.save(Image.new("RGBA", (8, 8), (255, 0, 0, 0)), tmp_path / "out.jpg")
    assert difference(Image.open(tmp_path / "out.jpg"), 255) == 0


@pytest.mark.parametrize(("name", "cause"), [("out.pdf", "use one of"), ("out.webp", "at most 16383")])
def test_a_format_that_cannot_hold_the_picture_is_refused(tmp_path, name, cause):
    with pytest.raises(OutputError, match=cause):
        deepconvart.save(Image.new("RGB", (20000, 1)), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_file_and_nothing_else(photo, tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out.png").write_bytes(b"old")
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OSError, match=r"out\.png"):
        deepconvart.save(photo, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
