"""What is particular to the handlers. The other tests run through them too."""

import base64
import json
from urllib.parse import urlsplit

from deepconvart.service.seams.queues import Message
from tests.service.deployments import refusal, sqs_event


def test_a_caller_who_goes_around_cloudfront_is_refused(on_aws):
    on_aws.origin_secret = "guess"
    assert refusal(on_aws.visitor().get("/v1/health")) == (403, "forbidden")


def test_links_name_the_site_and_not_the_gateway(on_aws):
    assert {urlsplit(url)[:2] for url in on_aws.visitor().paint()["urls"].values()} == {("https", "site.example")}


def test_an_upload_form_is_signed_for_one_key_and_its_size(on_aws):
    upload = on_aws.visitor().post("/v1/uploads", json={"size": 1234}).json()
    conditions = json.loads(base64.b64decode(upload["fields"]["policy"]))["conditions"]
    assert ["content-length-range", 1, 1234] in conditions
    assert {"key": f"uploads/visitors/{upload['id']}/file"} in conditions
    assert upload["fields"]["x-amz-algorithm"] == "AWS4-HMAC-SHA256"


def test_only_the_failed_message_of_a_batch_is_reported(on_aws):
    customer = on_aws.customer()
    job = customer.enqueue()
    event = sqs_event("not a message", Message(task="paint", id=job["id"]).model_dump_json())
    assert on_aws.invoke("worker", event) == {"batchItemFailures": [{"itemIdentifier": "m0"}]}
    assert customer.refresh(job)["status"] == "succeeded"


def test_a_dead_letter_is_refunded(on_aws):
    customer = on_aws.customer()
    job = customer.enqueue()
    on_aws.deliver_one("chores", on_aws.queues["worker"])
    assert (customer.refresh(job)["status"], customer.credits) == ("failed", 100)
