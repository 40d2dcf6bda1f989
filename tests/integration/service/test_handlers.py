"""What is particular to the handlers. The other tests run through them too."""

import base64
import json
import os
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
from sqlalchemy import exc, text
from typer.testing import CliRunner

from deepconvart.cli import app
from deepconvart.service.adapters import aws
from deepconvart.service.adapters.queues import Message
from tests.deployments import PHOTO, refusal
from tests.infra.events import sqs_event


def test_the_whole_journey_needs_only_what_the_roles_allow(on_aws, receiver):
    customer = on_aws.customer()
    order = {"photo": customer.upload(PHOTO), "style": "udnie", "size": 256, "webhook": receiver.url}
    job = customer.post("/v1/jobs", json=order, headers={"prefer": "respond-async"}).json()
    on_aws.deliver()
    assert on_aws.visitor().get(json.loads(receiver.calls[0].body)["output"]).is_success
    post = customer.put(job["urls"]["publication"]).json()
    assert on_aws.visitor().get(on_aws.visitor().get("/v1/gallery").json()["items"][0]["image"]).is_success
    customer.delete(job["urls"]["get"])
    on_aws.deliver()
    assert set(on_aws.evicted) == {f"/media/posts/{post['id']}/*"}

    made = {(function, action) for function, action, _ in on_aws.calls}
    assert made >= {("worker", "s3:PutObject"), ("chores", "s3:GetObject"), ("migrate", "rds-db:connect")}
    assert any(action == "s3:PutObject" and "/uploads/" in resource for _, action, resource in on_aws.calls)
    assert on_aws.forbidden_calls == []


def test_the_rehearsal_notices_a_call_that_the_role_lacks(on_aws):
    with patch.object(on_aws, "running", "worker"):
        on_aws.service.media.put("x", b"")
    assert [call[:2] for call in on_aws.forbidden_calls] == [("worker", "s3:PutObject")]
    on_aws.calls.clear()


def test_the_functions_log_in_over_tls_as_a_role_that_lets_the_database_sleep(on_aws):
    on_aws.invoke("migrate", {})  # as at every deploy
    facts = "SELECT current_user, current_setting('idle_session_timeout'), ssl FROM pg_stat_ssl"
    facts += " WHERE pid = pg_backend_pid()"
    with on_aws.service.database.engine.connect() as connection:
        assert connection.execute(text(facts)).one() == ("deepconvart", "1min", True)
        with pytest.raises(exc.ProgrammingError, match="owner"):
            connection.execute(text("DROP TABLE ledger"))


def test_the_sites_policy_lets_it_use_signed_links(on_aws):
    security = on_aws.template.one("CloudFront::ResponseHeadersPolicy")["ResponseHeadersPolicyConfig"]
    policy = security["SecurityHeadersConfig"]["ContentSecurityPolicy"]["ContentSecurityPolicy"]
    for link in (on_aws.visitor().post("/v1/uploads").json()["url"], on_aws.customer().paint()["output"]):
        assert f"https://{urlsplit(link).netloc}" in policy.partition("connect-src")[2].partition(";")[0].split()


def test_the_operators_commands_act_on_a_deployed_stack(on_aws, monkeypatch):
    outputs = [
        {"OutputKey": k, "OutputValue": on_aws.template.resolve(v["Value"])} for k, v in on_aws.template.outputs.items()
    ]

    def describe_function(FunctionName):
        assert FunctionName.startswith("backendchores")
        return {"Environment": {"Variables": on_aws.environment("chores")}}

    monkeypatch.setattr(aws.client("cloudformation"), "describe_stacks", lambda **_: {"Stacks": [{"Outputs": outputs}]})
    monkeypatch.setattr(aws.client("lambda"), "get_function_configuration", describe_function)

    def operate(command):
        with patch.dict(os.environ):
            return CliRunner().invoke(app, command, catch_exceptions=False).stdout.splitlines()[-1]

    advice = next(each["OutputValue"] for each in outputs if each["OutputKey"] == "FirstKey")
    customer = on_aws.visitor()
    customer.headers["authorization"] = f"Bearer {operate(advice.removeprefix('deepconvart '))}"
    post = customer.put(customer.paint()["urls"]["publication"]).json()
    operate(f"gallery takedown {post['id']} --stack DeepConvArt")
    assert (customer.credits, customer.get(post["image"]).status_code, len(on_aws.evicted)) == (999, 404, 1)


def test_a_caller_who_goes_around_cloudfront_is_refused(on_aws):
    on_aws.origin_headers = {"x-origin-secret": "guess"}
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
