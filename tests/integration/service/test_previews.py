from base64 import b64decode
from io import BytesIO

import pytest
from PIL import Image
from sqlalchemy import event

import deepconvart
from deepconvart.styles.names import add_style
from tests.deployments import PHOTO, refusal
from tests.pictures import difference, png_claiming, saved


def test_a_preview_is_what_python_paints_and_nothing_is_stored(site, painting):
    art = saved(painting, "PNG")
    reply = site.visitor().send(
        "/v1/previews", files=[("style", ("a.png", art))], blend="1,3", stroke="1.5", preserve_color="on", seed="",
        headers={"accept": "image/png"},
    )  # fmt: skip
    expected = deepconvart.paint(PHOTO, [("udnie", 1), (art, 3)], size=256, stroke=1.5, preserve_color=True)
    assert difference(Image.open(BytesIO(reply.content)), expected) == 0
    assert site.stored() == []


def test_a_preview_is_at_most_1024_pixels_and_keeps_transparency(site, photo):
    photo.putalpha(100)
    image = Image.open(
        BytesIO(site.visitor().send("/v1/previews", photo=saved(photo.resize((1500, 500)), "WEBP")).content)
    )
    assert (image.size, image.mode) == ((1024, 341), "RGBA")


def test_one_request_shows_the_photo_in_every_preset(site):
    swatches = site.visitor().post("/v1/previews/styles", files={"photo": PHOTO}).json()
    assert list(swatches) == [style["name"] for style in site.visitor().get("/v1/styles").json()]
    assert Image.open(BytesIO(b64decode(swatches["udnie"].partition(",")[2]))).size == (256, 171)


def test_a_large_heic_can_be_made_small_enough_to_preview(site, photo):
    visitor = site.visitor()
    upload = visitor.upload(saved(photo.resize((2700, 1800)), "HEIF", enc_params={"preset": "ultrafast"}))
    image = Image.open(BytesIO(visitor.post("/v1/previews/photo", json={"photo": upload}).content))
    assert (image.format, image.size) == ("JPEG", (1536, 1024))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"photo": png_claiming(3000, 2000)}, (413, "too_large")),
        ({"photo": b"words"}, (422, "invalid_image")),
        ({"photo": PHOTO[:3000]}, (422, "invalid_image")),
        ({"encoder": "vgg"}, (422, "needs_job")),
        ({"output_size": 1025}, (422, "needs_job")),
        ({"stroke": "1,5"}, (422, "invalid_request")),
        ({"strokes": 1}, (422, "invalid_request")),
        ({"method": "magic"}, (422, "invalid_setting")),
        ({"style": "udnie:-1"}, (422, "invalid_request")),
        ({"style": "udnie:0"}, (422, "invalid_style")),
        ({"blend": "1,2"}, (422, "invalid_style")),
    ],
    ids=range(11),
)
def test_bad_input_gets_a_problem(laptop, options, expected):
    assert refusal(laptop.visitor().send("/v1/previews", **options)) == expected


def test_a_visitor_cannot_name_the_servers_files_or_its_owners_styles(laptop, painting, tmp_path):
    painting.save(path := tmp_path / "private.png")
    add_style("mine", painting)
    for style in (str(path), "mine"):
        assert refusal(laptop.visitor().send("/v1/previews", style=style)) == (422, "invalid_style")
    laptop.configure(public=False)
    assert laptop.visitor().send("/v1/previews", style="mine").is_success
    assert refusal(laptop.visitor().send("/v1/previews", style=str(path))) == (422, "invalid_style")


def test_a_visitors_browsing_and_previews_never_touch_the_database(site):
    visitor = site.visitor()
    visitor.put(visitor.paint()["urls"]["publication"])
    event.listen(site.service.database.engine, "checkout", lambda *_: pytest.fail("the database was woken"))
    for path in ("health", "styles", "methods", "openapi.json", "docs", "docs/swagger-ui.css"):
        assert visitor.get(f"/v1/{path}").is_success
    assert len(visitor.get("/v1/gallery").json()["items"]) == 1
    assert visitor.send("/v1/previews").is_success
    assert visitor.post("/v1/uploads").is_success
    assert refusal(visitor.get("/v1/account", headers={"authorization": "Bearer dca_junk"})) == (401, "invalid_key")
    assert refusal(visitor.get("/v1/jobs/job_1?token=junk")) == (404, "not_found")
