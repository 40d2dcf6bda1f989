from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import deepconvart
from deepconvart.service.workers import expire_files
from tests.deployments import PHOTO, refusal
from tests.pictures import difference, png_claiming, saved

DAY = 86400


def opened(reply):
    assert reply.is_success, reply.text
    return Image.open(BytesIO(reply.content))


def test_a_quick_job_is_painted_at_once_and_only_its_result_is_kept(site):
    customer = site.customer(10)
    job = customer.paint()
    assert (job["status"], job["progress"], job["cost"], job["token"], customer.credits) == ("succeeded", 1, 1, None, 9)
    lossless = opened(customer.get(job["urls"]["output"], params={"format": "png"}))
    assert difference(lossless, deepconvart.paint(PHOTO, "udnie", size=256)) == 0
    assert difference(opened(site.visitor().get(job["output"])), lossless) < 3
    assert all(key.startswith("results/") for key in site.stored())


@pytest.mark.parametrize("format", ["jpeg", "png", "webp"])
def test_accept_image_answers_with_the_picture(site, format):
    reply = site.customer().submit(headers={"accept": f"image/{format}"})
    assert (opened(reply).format.lower(), reply.headers["content-type"]) == (format, f"image/{format}")
    assert reply.headers["x-cost"] == "1"


def test_a_large_picture_is_a_redirect_not_a_large_reply(site):
    reply = site.customer().submit(headers={"accept": "image/png"}, output_size=2400)
    assert [hop.status_code for hop in reply.history] == [303]
    assert opened(reply).size == (2400, 1600)


def test_a_large_result_is_kept_without_loss_and_with_its_dpi(site):
    customer, settings = site.customer(), {"output_size": 1500, "dpi": 240}
    job = customer.paint(**settings)
    assert sorted(key.rpartition(".")[2] for key in site.stored()) == ["jpg", "tif"]
    lossless = opened(customer.get(job["urls"]["output"], params={"format": "png"}))
    assert difference(lossless, deepconvart.paint(PHOTO, "udnie", size=256, **settings)) == 0
    assert lossless.info["dpi"] == pytest.approx((240, 240), abs=0.02)


def test_a_slow_job_is_queued_and_cannot_answer_with_its_picture(site):
    customer, slow = site.customer(), {"output_size": 8000, "size": 2048, "stroke": 0.5}
    assert refusal(customer.submit(headers={"accept": "image/*"}, **slow)) == (422, "too_slow")
    assert customer.credits == 100
    job = customer.paint(**slow)
    assert (job["status"], job["cost"]) == ("starting", 43)
    assert refusal(customer.get(job["urls"]["output"])) == (409, "no_output")


def test_a_queued_job_on_uploads_is_painted_by_the_worker(site, painting):
    customer, art = site.customer(), saved(painting, "PNG")
    body = {"photo": customer.upload(PHOTO), "style": [f"{customer.upload(art)}:2", "udnie"], "size": 256}
    reply = customer.post("/v1/jobs", json=body | {"encoder": "vgg"}, headers={"prefer": "respond-async"})
    assert (reply.json()["status"], reply.json()["cost"]) == ("starting", 4)
    site.deliver()
    result = opened(customer.get(f"{reply.headers['location']}/output?format=png"))
    assert difference(result, deepconvart.paint(PHOTO, [(art, 2), "udnie"], size=256, encoder="vgg")) == 0


def test_copies_come_smaller_but_never_larger(site):
    customer = site.customer()
    url = customer.paint()["urls"]["output"]
    copy = opened(customer.get(url, params={"size": 150, "format": "webp"}))
    assert (copy.format, copy.size) == ("WEBP", (150, 100))
    assert refusal(customer.get(url, params={"size": 301})) == (422, "invalid_output")


def test_a_transparent_photo_gives_a_png(site, photo):
    photo.putalpha(9)
    visitor = site.visitor()
    assert np.asarray(opened(visitor.get(visitor.paint(photo=saved(photo, "PNG"))["output"])))[0, 0, 3] == 9


def test_an_idempotency_key_gives_one_job_and_one_charge(site):
    customer, key = site.customer(), {"idempotency-key": "order-1"}
    assert (
        customer.paint(headers=key)["id"]
        == customer.paint(headers=key)["id"]
        != site.customer().paint(headers=key)["id"]
    )
    assert refusal(customer.submit(headers=key, seed=1)) == (409, "idempotency_conflict")
    assert customer.credits == 99


def test_a_job_that_cannot_be_painted_is_refunded_and_says_why(site):
    customer = site.customer()
    job = customer.paint(photo=PHOTO[:3000])
    assert (job["status"], job["error"]["code"], job["cost"]) == ("failed", "invalid_image", 0)
    assert refusal(customer.submit(photo=PHOTO[:3000], headers={"accept": "image/*"})) == (422, "invalid_image")
    assert refusal(customer.submit(photo=png_claiming(30000, 30000))) == (413, "too_large")
    assert (customer.credits, site.stored()) == (100, [])


def test_cancelling_refunds_a_job_that_has_not_begun_and_leaves_a_finished_one(site):
    customer = site.customer()
    waiting, done = customer.enqueue(), customer.paint()
    for _ in range(2):
        assert customer.post(waiting["urls"]["cancel"]).json()["status"] == "canceled"
    assert customer.post(done["urls"]["cancel"]).json()["status"] == "succeeded"
    site.deliver()
    assert (customer.refresh(waiting)["status"], customer.credits) == ("canceled", 99)


def test_jobs_are_listed_newest_first_in_pages(site):
    customer = site.customer()
    ids = [customer.enqueue()["id"] for _ in range(3)]
    first = customer.get("/v1/jobs?limit=2").json()
    second = customer.get("/v1/jobs", params={"cursor": first["next"]}).json()
    assert [job["id"] for job in first["items"] + second["items"]] == ids[::-1]
    assert second["next"] is None


def test_no_one_reaches_anothers_job_or_upload(site):
    for owner in (site.customer(), site.visitor()):
        job = owner.paint()
        for stranger in (site.customer(), site.visitor("192.0.2.2")):
            token = stranger.paint()["token"] or ""
            for action in ("GET ", "DELETE ", "POST /cancel", "GET /output", "PUT /publication", "DELETE /publication"):
                method, path = action.split(" ")
                assert refusal(stranger.request(method, f"/v1/jobs/{job['id']}{path}?token={token}")) == (
                    404,
                    "not_found",
                )
        assert owner.refresh(job)["status"] == "succeeded"

    owner = site.customer()
    body = {"photo": owner.upload(PHOTO), "style": "udnie", "size": 256}
    for stranger in (site.customer(), site.visitor()):
        assert refusal(stranger.post("/v1/jobs", json=body)) == (404, "upload_not_found")
        stranger.delete(f"/v1/uploads/{body['photo']}")
    assert owner.post("/v1/jobs", json=body).status_code == 201
    assert site.customer().get("/v1/jobs").json()["items"] == []
    assert refusal(site.visitor().get("/v1/jobs")) == (401, "key_required")


def test_deleting_a_job_deletes_its_files_uploads_and_publication(site):
    visitor = site.visitor()
    job = visitor.post("/v1/jobs", json={"photo": visitor.upload(PHOTO), "style": "udnie", "size": 256}).json()
    visitor.get(job["urls"]["output"] + "&size=64")
    visitor.put(job["urls"]["publication"])
    assert visitor.delete(job["urls"]["get"]).status_code == 204
    assert site.stored() == ["gallery.json"]
    assert refusal(visitor.get(job["urls"]["get"])) == (404, "not_found")


def test_an_upload_is_measured_again_when_it_is_read(site, monkeypatch):
    visitor = site.visitor()
    body = {"photo": visitor.upload(PHOTO), "style": "udnie"}
    monkeypatch.setattr("deepconvart.service.uploads.MAX_BYTES", len(PHOTO) - 1)
    assert refusal(visitor.post("/v1/jobs", json=body)) == (413, "too_large")


def test_results_expire_on_schedule(site, clock):
    visitor = site.visitor()
    job = visitor.paint()
    clock.shift(7 * DAY - 60)
    assert visitor.get(job["output"]).is_success
    clock.shift(120)
    assert refusal(visitor.get(job["output"])) == (410, "expired")
    assert visitor.refresh(job)["output"] is None


def test_local_files_are_removed_when_they_expire(laptop, time_machine):
    visitor = laptop.visitor()
    visitor.upload(PHOTO)
    visitor.paint()
    kinds = []
    for days in (0.9, 1.1, 7.1):
        time_machine.move_to(laptop.service.files.root.stat().st_mtime + days * DAY)
        expire_files(laptop.service, laptop.service.files)
        kinds.append({key.split("/")[0] for key in laptop.stored()})
    assert kinds == [{"uploads", "results"}, {"results"}, set()]


def test_local_links_are_signed_and_short_lived(laptop, clock):
    visitor, link = laptop.visitor(), laptop.customer().paint()["output"]
    upload = visitor.post("/v1/uploads", json={"size": 10}).json()["url"]
    assert refusal(visitor.post(upload, files={"file": b"x" * 11})) == (413, "too_large")
    assert refusal(visitor.post(f"/v1/files?{link.partition('?')[2]}", files={"file": b"x"})) == (403, "forbidden")
    assert refusal(visitor.get(link.replace("signature=", "signature=x"))) == (403, "forbidden")
    clock.shift(901)
    assert refusal(visitor.get(link)) == refusal(visitor.post(upload, files={"file": b"x"})) == (403, "forbidden")
