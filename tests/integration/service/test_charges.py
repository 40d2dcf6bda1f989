"""Nothing is charged twice, or charged and then refused."""

import re
from pathlib import Path

from PIL import Image

from deepconvart.service.jobs import outputs
from deepconvart.service.signing import Signer
from deepconvart.service.tables import Job
from tests import pictures
from tests.deployments import PHOTO, refusal
from tests.pictures import half_mask, saved

ROOT = Path(__file__).parents[3]
KEY = {"idempotency-key": "order-1"}


def test_every_example_that_retries_sends_an_idempotency_key():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "frontend/js/developers.js"]
    commands = [each for page in pages for each in re.findall(r"curl}? (?:.*\\\n)*.*", page.read_text())]
    retrying = [command for command in commands if "--retry" in command]
    assert len(retrying) >= 2
    assert [command for command in retrying if "Idempotency-Key" not in command] == []


def test_a_replay_finds_its_job_under_a_new_secret(laptop):
    laptop.service.signer = old = Signer("old")
    customer, visitor = laptop.customer(), laptop.visitor()
    ids = [caller.paint(headers=KEY)["id"] for caller in (customer, visitor)]
    released = customer.paint(seed=1)["id"]
    with laptop.service.database.transaction() as session:  # as the first release stored it
        job = session.get(Job, released)
        job.idempotency = old.sign(job.account_id, "order-0")

    laptop.service.signer = Signer("new,old")
    assert [caller.paint(headers=KEY)["id"] for caller in (customer, visitor)] == ids
    assert customer.paint(seed=1, headers={"idempotency-key": "order-0"})["id"] == released
    customer.headers["authorization"] = f"Bearer {customer.post('/v1/account/keys').json()['key']}"
    laptop.service.signer = Signer("new")
    assert (customer.paint(headers=KEY)["id"], customer.credits) == (ids[0], 98)


def test_a_replay_finds_its_job_when_its_upload_is_deleted_or_sent_again(site):
    customer = site.customer()
    order = {"photo": customer.upload(PHOTO), "style": "udnie", "size": 256}
    first = customer.post("/v1/jobs", json=order, headers=KEY).json()["id"]
    customer.delete(f"/v1/uploads/{order['photo']}")
    for photo in (order["photo"], customer.upload(PHOTO)):
        assert customer.post("/v1/jobs", json=order | {"photo": photo}, headers=KEY).json()["id"] == first
    assert customer.credits == 99


def test_what_cannot_be_made_is_refused_before_there_is_a_job(laptop):
    customer, strip = laptop.customer(), Image.new("RGB", (17000, 60), "red")
    art = ("style", ("art.png", saved(pictures.painting().reduce(8), "PNG")))
    clip = saved(strip, "GIF", save_all=True, append_images=[strip.point(lambda x: 255 - x)])

    ustyle = {"method": "ustyle", "style": []}

    def attached(field, image):
        return [(field, ("file.png", saved(image, "PNG")))]

    for code, order in (
        ("invalid_output", {"photo": saved(strip, "PNG"), "headers": {"accept": "image/webp"}}),
        ("invalid_output", {"photo": clip, "video": "mp4"}),
        ("invalid_style", {"method": "quilt", "style": [], "files": [art, art]}),
        ("invalid_style", {"method": "quilt", "style": [], "files": [art], "block": 100}),
        ("invalid_style", {"files": attached("style", Image.new("L", (64, 64)))}),
        ("invalid_image", {"files": attached("mask", half_mask((200, 200)))}),
        ("invalid_image", {"files": attached("mask", Image.new("L", (300, 200)))}),
        ("invalid_image", {**ustyle, "files": [art, *attached("depth", pictures.photo())]}),
    ):
        assert refusal(customer.submit(**order)) == (422, code), list(order)
    assert (customer.credits, customer.get("/v1/jobs").json()["items"]) == (100, [])


def test_a_picture_that_was_paid_for_but_not_sent_is_a_link_and_a_failure_names_its_job(laptop, monkeypatch):
    customer, accept = laptop.customer(), {"accept": "image/png"}
    assert customer.submit(photo=PHOTO[:3000], headers=accept).headers["x-job-id"].startswith("job_")
    customer.http.follow_redirects = False
    with monkeypatch.context() as patch:
        patch.setattr(outputs, "read", lambda *_: 1 / 0)
        reply = customer.submit(headers=accept)
    assert (reply.status_code, reply.headers["x-cost"]) == (303, "1")
    assert customer.get(reply.headers["location"]).headers["content-type"] == "image/png"


def test_a_job_without_style_is_free_within_a_quota(laptop, clock):
    laptop.configure(free_megapixels_a_day=2)
    customer = laptop.customer()
    assert customer.paint(style_weight=0, photo=PHOTO[:3000])["status"] == "failed"
    assert [customer.paint(style_weight=0, size=2048)["cost"] for _ in range(3)] == [0, 0, 1]
    clock.shift(86400)
    assert (customer.paint(style_weight=0)["cost"], customer.credits) == (0, 99)


def test_a_job_that_fails_or_never_runs_does_not_use_up_a_visitors_day(site):
    site.configure(visitor_jobs_a_day=1, visitor_units_a_day=60)
    visitor, large = site.visitor(), {"output_size": 2500}
    assert refusal(visitor.submit(output_size=6000)) == (429, "allowance_spent")
    visitor.post(visitor.enqueue(**large)["urls"]["cancel"])
    failing = visitor.enqueue(photo=PHOTO[:3000], **large)
    site.deliver()
    assert visitor.refresh(failing)["status"] == "failed"
    visitor.enqueue(**large)
    assert refusal(visitor.submit()) == (429, "allowance_spent")
