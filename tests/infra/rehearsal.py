"""Runs the synthesised template: its resources on moto and PostgreSQL, and its real handlers with their variables.

Each AWS call that a function makes is checked against that function's role.
"""

import base64
import json
import os
import runpy
from contextlib import contextmanager
from fnmatch import fnmatchcase
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import urlsplit
from uuid import uuid4

import boto3
import httpx2
import requests
from botocore.awsrequest import AWSResponse

from deepconvart.service.adapters import aws
from tests.deployments import Deployment
from tests.infra.events import gateway_event, sqs_event
from tests.infra.template import ACCOUNT, REGION

LAMBDA_PAYLOAD = 6 * 2**20


class Aws(Deployment):
    def __init__(self, template, database_url, authority):
        self.template, self._database, self._authority = template, urlsplit(database_url), authority
        self.calls, self.running = set(), None
        self.labels, self.evicted, self.gpu_events = [], [], []
        self.s3, self.sqs = boto3.client("s3"), boto3.client("sqs")
        self._create_resources()
        self._watch_clients()

        self.functions, self.handlers = template.functions, {}
        for name, function in self.functions.items():
            module, _, handler = function["ImageConfig"]["Command"][0].rpartition(".")
            with self._as(name):
                self.handlers[name] = runpy.run_module(module)[handler]
        self.invoke("migrate", {})
        self.service = self.handlers["api"].app.state.service
        self.services = [self.service, *(h.args[0] for h in self.handlers.values() if hasattr(h, "args"))]
        self.queues = {
            name: self.sqs.get_queue_url(QueueName=mapping["EventSourceArn"].removeprefix("arn:"))["QueueUrl"]
            for mapping in template.of("Lambda::EventSourceMapping").values()
            for name in self.functions
            if mapping["FunctionName"].startswith(f"backend{name}")
        }

    @property
    def forbidden_calls(self):
        def allowed(function, action, resource):
            return any(action == a and fnmatchcase(resource, r) for a, r in permissions[function])

        permissions = {function: self.template.permissions(function) for function in self.functions}
        return [call for call in self.calls if not allowed(*call)]

    def environment(self, function):
        """The template's, but for where this machine's PostgreSQL is."""
        variables = dict(self.functions[function]["Environment"]["Variables"], DEEPCONVART_DATABASE_CA=self._authority)
        here = f":{self._database.port}{self._database.path}"
        variables["DEEPCONVART_DATABASE_URL"] = variables["DEEPCONVART_DATABASE_URL"].replace(":5432/postgres", here)
        return variables

    def invoke(self, function, event):
        with self._as(function):
            left = 1000 * self.functions[function]["Timeout"]
            context = SimpleNamespace(aws_request_id=str(uuid4()), get_remaining_time_in_millis=lambda: left)
            return self.handlers[function](event, context)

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

    def stored(self):
        listings = (self.s3.list_objects_v2(Bucket=name.lower()) for name in self.template.of("S3::Bucket"))
        return sorted(
            each["Key"].removeprefix("media/") for listing in listings for each in listing.get("Contents", [])
        )

    @contextmanager
    def _as(self, function):
        with patch.object(self, "running", function), patch.dict(os.environ, self.environment(function)):
            yield

    def _create_resources(self):
        for name in self.template.of("S3::Bucket"):
            self.s3.create_bucket(Bucket=name.lower())
        for name, queue in self.template.of("SQS::Queue").items():
            visibility = str(queue.get("VisibilityTimeout", 30))
            self.sqs.create_queue(QueueName=name.lower(), Attributes={"VisibilityTimeout": visibility})
        for name, table in self.template.of("DynamoDB::Table").items():
            del table["TimeToLiveSpecification"]
            boto3.client("dynamodb").create_table(TableName=name.lower(), **table)
        values = {}
        for name, secret in self.template.of("SecretsManager::Secret").items():
            values[name.lower()] = {secret["GenerateSecretString"]["GenerateStringKey"]: uuid4().hex}
            boto3.client("secretsmanager").create_secret(
                Name=name.lower(), SecretString=json.dumps(values[name.lower()])
            )

        distribution = self.template.one("CloudFront::Distribution")["DistributionConfig"]
        origins = {origin["Id"]: origin for origin in distribution["Origins"]}
        self._behaviours = {
            each["PathPattern"]: origins[each["TargetOriginId"]] for each in distribution["CacheBehaviors"]
        }
        (header,) = self._behaviours["/v1/*"]["OriginCustomHeaders"]
        _, _, secret, _, key, *_ = header["HeaderValue"].split(":")  # {{resolve:secretsmanager:ID:SecretString:KEY::}}
        self.origin_headers = {header["HeaderName"]: values[secret][key]}

    def _watch_clients(self):
        aws.client.cache_clear()
        boto3.DEFAULT_SESSION.events.register("before-parameter-build", self._record)
        # Signing makes no call, but what is signed works only with the signer's own permissions.
        aws.client("s3").meta.events.register("before-sign.s3.PutObject", self._record_form)
        rds, cluster = aws.client("rds"), next(iter(self.template.of("RDS::DBCluster"))).lower()
        token = rds.generate_db_auth_token
        login = f"arn:aws:rds-db:{REGION}:{ACCOUNT}:dbuser:{cluster}"
        rds.generate_db_auth_token = lambda *to: self._note("rds-db:connect", f"{login}/{to[2]}") or token(*to)
        # What moto lacks, or would need Docker for.
        aws.client("rekognition").meta.events.register("before-call", self._moderate)
        for service in ("cloudfront", "lambda"):
            aws.client(service).meta.events.register("before-call", lambda **_: (AWSResponse("", 200, {}, None), {}))

    def _note(self, action, resource):
        if self.running:
            self.calls.add((self.running, action, resource))

    def _record(self, params, model, **_):
        service, action = model.service_model.service_name, model.name
        match service, action:
            case "s3", "ListObjectsV2":
                action, resource = "ListBucket", f"arn:aws:s3:::{params['Bucket']}"
            case "s3", _:
                resource = f"arn:aws:s3:::{params['Bucket']}/{params.get('Key')}"
            case "sqs", _:
                resource = f"arn:{params['QueueUrl'].rpartition('/')[2]}"
            case "dynamodb", _:
                resource = f"arn:{params['TableName']}"
            case "secretsmanager", _:
                resource = params["SecretId"]
            case "cloudfront", "CreateInvalidation":
                resource = f"arn:aws:cloudfront::{ACCOUNT}:distribution/{params['DistributionId']}"
                self.evicted += params["InvalidationBatch"]["Paths"]["Items"]
            case "lambda", "Invoke":
                action, resource = (
                    "InvokeFunction",
                    f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{params['FunctionName']}",
                )
                assert params["FunctionName"] == self.functions["gpu"]["FunctionName"]
                self.gpu_events.append(json.loads(params["Payload"]))
            case _:
                resource = "*"
        if (service, action) != ("s3", "CreateBucket"):  # boto3 borrows it to find the address of a signed form
            self._note(f"{service}:{action}", resource)

    def _record_form(self, request, **_):
        if fields := request.context.get("s3-presign-post-fields"):
            self._note("s3:PutObject", f"arn:aws:s3:::{urlsplit(request.url).hostname.split('.')[0]}/{fields['key']}")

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
        origin = next(origin for pattern, origin in self._behaviours.items() if fnmatchcase(request.url.path, pattern))
        if "S3OriginConfig" in origin:
            try:
                found = self.s3.get_object(Bucket=origin["DomainName"].split(".")[0], Key=request.url.path[1:])
            except self.s3.exceptions.NoSuchKey:
                return httpx2.Response(404)
            return httpx2.Response(200, content=found["Body"].read())
        added = {**self.origin_headers, "x-viewer-ip": address, "x-viewer-host": request.url.host}
        reply = self.invoke("api", gateway_event(request, added))
        assert len(json.dumps(reply)) < LAMBDA_PAYLOAD
        body = base64.b64decode(reply["body"]) if reply["isBase64Encoded"] else reply["body"]
        return httpx2.Response(reply["statusCode"], headers=reply["headers"], content=body)
