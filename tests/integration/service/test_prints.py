import re
from io import BytesIO

import pytest
from PIL import ExifTags, Image

from deepconvart.service.tables import Job
from tests.clips import movie
from tests.deployments import PHOTO, refusal
from tests.pictures import difference

SMALL = {"print_size": '8 x 8"', "dpi": 32}


def opened(reply):
    return Image.open(BytesIO(reply.content))


def advised(reply):
    return int(re.search(r"dpi=(\d+) would fit", reply.json()["detail"])[1])


def test_a_print_is_its_preview_and_every_copy_prints_as_large(laptop):
    visitor = laptop.visitor()
    job, preview = visitor.paint(**SMALL), visitor.send("/v1/previews", headers={"accept": "image/png"}, **SMALL)
    assert (job["width"], job["height"], job["settings"]["print_size"]) == (256, 256, "8x8in")
    assert job["crop"] == pytest.approx(list(map(float, preview.headers["x-crop"].split(","))), abs=1e-4)
    assert difference(opened(preview), opened(visitor.get(f"{job['urls']['output']}&format=png"))) == 0
    for size in (256, 128):
        for format in ("jpg", "png", "webp"):
            copy = opened(visitor.get(f"{job['urls']['output']}&size={size}&format={format}"))
            dpi = copy.getexif()[ExifTags.Base.XResolution] if format == "webp" else copy.info["dpi"][0]
            assert copy.width / dpi == pytest.approx(8, abs=0.01)
    assert not {"print_size", "dpi"} & visitor.put(job["urls"]["publication"]).json()["settings"].keys()


def test_a_large_prints_preview_is_small_and_its_price_is_not(laptop):
    assert opened(laptop.visitor().send("/v1/previews", print_size="16x20in", style_weight=0)).size == (1024, 819)
    assert laptop.customer().enqueue(print_size="16x20in")["cost"] == 29


def test_a_print_past_a_limit_is_refused_free_with_a_dpi_that_fits(laptop):
    customer, visitor = laptop.customer(), laptop.visitor()
    reply = customer.submit(print_size="24x36in")
    assert (refusal(reply), advised(reply)) == ((422, "invalid_setting"), 240)
    reply = customer.submit(print_size="1x60in", headers={"accept": "image/webp"})
    assert (refusal(reply), advised(reply)) == ((422, "invalid_output"), 273)
    assert advised(customer.submit(print_size="A2", size=2048, stroke=0.6, headers={"accept": "image/*"})) < 300
    assert refusal(customer.submit(print_size="A4", output_size=99)) == (422, "invalid_setting")
    assert refusal(customer.submit(photo=movie(), print_size="A4")) == (422, "invalid_setting")

    laptop.configure(job_seconds=3, visitor_units_a_day=60)
    slow, dear = customer.submit(print_size="A2"), visitor.submit(print_size="A3", dpi=250)
    assert (refusal(slow), refusal(dear)) == ((422, "too_slow"), (429, "allowance_spent"))
    assert refusal(customer.submit(print_size="A2", dpi=advised(slow) + 1)) == (422, "too_slow")
    assert customer.credits == 100
    customer.enqueue(print_size="A2", dpi=advised(slow))
    visitor.enqueue(print_size="A3", dpi=advised(dear))


def test_a_print_of_a_photo_in_its_own_style_stays_private(laptop):
    visitor = laptop.visitor()
    job = visitor.paint(style=[], files=[("style", ("me.jpg", PHOTO))], **SMALL)
    assert refusal(visitor.put(job["urls"]["publication"])) == (422, "not_publishable")


def test_a_job_from_before_prints_still_opens(laptop):
    customer = laptop.customer()
    job = customer.paint()
    with laptop.service.database.transaction() as session:
        row = session.get(Job, job["id"])
        settings = {name: x for name, x in row.stored_spec["settings"].items() if name not in ("print_size", "dpi")}
        row.stored_spec = row.stored_spec | {"settings": settings}
        row.stored_result = {name: x for name, x in row.stored_result.items() if name != "crop"}
    assert customer.refresh(job)["crop"] is None
    assert opened(customer.get(job["urls"]["output"], params={"size": 30})).size == (30, 20)
    assert customer.put(job["urls"]["publication"]).is_success
