"""The service as it runs on a laptop and as it runs on AWS, behind one interface for the tests."""

import base64
import json
import runpy
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import boto3
import httpx2
import requests
from botocore.awsrequest import AWSResponse
from fastapi.testclient import TestClient

from deepconvart.service.billing import operations
from deepconvart.service.config import ServiceConfig
from deepconvart.service.context import local_service
from deepconvart.service.seams import aws
from deepconvart.service.server import create_local_app
from deepconvart.service.workers import work_once
from tests import pictures

FUNCTIONS = Path(__file__).parents[2] / "functions"
PHOTO = pictures.saved(pictures.photo().reduce(2), "JPEG")
LAMBDA_PAYLOAD = 6 * 2**20


class Deployment:
    """Subclasses give `service`, `client(address)`, `deliver()` and `stored()`."""

    def visitor(self, address="192.0.2.1"):
        return Customer(self.client(address))

    def customer(self, credits=100):
        client = self.client("192.0.2.99")
        client.headers["authorization"] = f"Bearer {operations.create_key(self.service, '', credits)[1]}"
        return Customer(client)

    def configure(self, **settings):
        for name, value in settings.items():
            setattr(self.service.config, name, value)


class Customer:
    def __init__(self, client):
        self.http = client

    def __getattr__(self, name):
        return getattr(self.http, name)

    def send(self, path, photo=PHOTO, headers=None, files=(), **fields):
        data = {"style": "udnie", "size": 256} | fields
        return self.http.post(path, files=[("photo", ("me.jpg", photo)), *files], data=data, headers=headers)

    def submit(self, **options):
        return self.send("/v1/jobs", **options)

    def paint(self, **options):
        reply = self.submit(**options)
        assert reply.status_code == 201, reply.text
        return reply.json()

    def enqueue(self, **options):
        return self.paint(headers={"prefer": "respond-async"}, **options)

    def refresh(self, job):
        return self.http.get(job["urls"]["get"]).json()

    def upload(self, content):
        upload = self.http.post("/v1/uploads", json={"size": len(content)}).json()
        assert self.http.post(upload["url"], data=upload["fields"], files={"file": content}).is_success
        return upload["id"]

    @property
    def credits(self):
        return self.http.get("/v1/account").json()["credits"]


class Laptop(Deployment):
    def __init__(self):
        self.service = local_service(ServiceConfig.read(public=True))
        self.app = create_local_app(self.service)

    def client(self, address):
        return TestClient(self.app, base_url="http://localhost", client=(address, 1))

    def deliver(self):
        while work_once(self.service, self.service.jobs) or work_once(self.service, self.service.chores):
            pass

    def stored(self):
        roots = (self.service.files.root, self.service.media.root)
        return sorted(str(path.relative_to(root)) for root in roots for path in root.rglob("*") if path.is_file())


class Aws(Deployment):
    """The real handlers, on moto and PostgreSQL, called with the events that AWS sends."""

    def __init__(self, monkeypatch, database_url):
        aws.client.cache_clear()
        self.s3, self.sqs = boto3.client("s3"), boto3.client("sqs")
        self.queues = {name: self.sqs.create_queue(QueueName=name)["QueueUrl"] for name in ("worker", "chores")}
        for bucket in ("files", "media"):
            self.s3.create_bucket(Bucket=bucket)
        boto3.client("dynamodb").create_table(
            TableName="counters",
            KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
            BillingMode="PAY_PER_REQUEST",
        )
        boto3.client("secretsmanager").create_secret(
            Name="secret", SecretString='{"secret": "s", "origin_secret": "o"}'
        )
        environment = {
            "secrets": "secret",
            "database_url": database_url,
            "files_bucket": "files",
            "media_bucket": "media",
            "jobs_queue": self.queues["worker"],
            "chores_queue": self.queues["chores"],
            "counters_table": "counters",
        }
        for name, value in environment.items():
            monkeypatch.setenv(f"DEEPCONVART_{name.upper()}", value)
        self.handlers = {path.parent.name: runpy.run_path(path)["handler"] for path in FUNCTIONS.glob("*/handler.py")}
        self.handlers["migrate"]({}, None)
        self.service = self.handlers["api"].app.state.service
        self.origin_secret, self.media_bucket, self.buckets = "o", "media", ["files", "media"]
        self.labels = []
        aws.client("rekognition").meta.events.register("before-call", self._moderate)

    def client(self, address):
        transport = httpx2.MockTransport(lambda request: self._route(request, address))
        return httpx2.Client(base_url="https://site.example", transport=transport, follow_redirects=True)

    def deliver(self):
        while any(self.deliver_one(name, url) for name, url in self.queues.items()):
            pass

    def deliver_one(self, function, url):
        for message in self.sqs.receive_message(QueueUrl=url).get("Messages", []):
            assert self.invoke(function, sqs_event(message["Body"])) == {"batchItemFailures": []}
            self.sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])
            return True
        return False

    def invoke(self, function, event):
        return self.handlers[function](event, SimpleNamespace(aws_request_id=str(uuid4())))

    def stored(self):
        listings = (self.s3.list_objects_v2(Bucket=bucket).get("Contents", []) for bucket in self.buckets)
        return sorted(each["Key"].removeprefix("media/") for listing in listings for each in listing)

    def _moderate(self, **_):
        if self.labels is None:
            return AWSResponse("", 500, {}, None), {"Error": {"Code": "InternalServerError"}}
        return AWSResponse("", 200, {}, None), {
            "ModerationLabels": [{"Name": n, "ParentName": ""} for n in self.labels]
        }

    def _route(self, request, address):
        """What CloudFront does."""
        if request.url.host.endswith(".amazonaws.com"):  # moto answers
            headers = {"content-type": request.headers.get("content-type")}
            reply = requests.request(request.method, str(request.url), data=request.read(), headers=headers)
            return httpx2.Response(reply.status_code, content=reply.content)
        if request.url.path.startswith("/media/"):
            try:
                body = self.s3.get_object(Bucket=self.media_bucket, Key=request.url.path[1:])["Body"]
            except self.s3.exceptions.NoSuchKey:
                return httpx2.Response(404)
            return httpx2.Response(200, content=body.read())
        added = {"x-origin-secret": self.origin_secret, "x-viewer-ip": address, "x-viewer-host": request.url.host}
        reply = self.invoke("api", gateway_event(request, added))
        assert len(json.dumps(reply)) < LAMBDA_PAYLOAD
        body = base64.b64decode(reply["body"]) if reply["isBase64Encoded"] else reply["body"]
        return httpx2.Response(reply["statusCode"], headers=reply["headers"], content=body)


def gateway_event(request, added_headers):
    """An HTTP API's payload, version 2.0."""
    host, path = "abc123.execute-api.us-east-1.amazonaws.com", request.url.raw_path.decode().partition("?")[0]
    http = {"method": request.method, "path": path, "protocol": "HTTP/1.1", "sourceIp": "192.0.2.200"}
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": request.url.query.decode(),
        "headers": {**request.headers, "host": host, "x-forwarded-proto": "https", **added_headers},
        "requestContext": {"domainName": host, "http": http, "requestId": "id", "stage": "$default"},
        "body": base64.b64encode(request.read()).decode(),
        "isBase64Encoded": True,
    }


def sqs_event(*bodies):
    record = {"receiptHandle": "handle", "attributes": {"ApproximateReceiveCount": "1"}, "eventSource": "aws:sqs"}
    return {"Records": [record | {"messageId": f"m{index}", "body": body} for index, body in enumerate(bodies)]}


def refusal(reply):
    assert reply.headers["content-type"] == "application/problem+json", reply.content[:200]
    return reply.status_code, reply.json()["code"]
