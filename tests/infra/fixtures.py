import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import boto3
import psycopg
import pytest
from moto import mock_aws

from tests.infra.rehearsal import Aws
from tests.infra.template import Template
from tests.servers import POSTGRES_AUTHORITY, moto_server

ROOT = Path(__file__).parents[2]
EVERY_OPTION = {
    "name": "Paintings--For-The-Whole-Wide-World-At-41",
    "gpu": True,
    "email": "operator@example.com",
    "min_database_acu": 0.5,
    "domain": "paint.example.com",
    "certificate_arn": "arn:aws:acm:us-east-1:123456789012:certificate/0f",
    "settings": {"result_days": 30, "prices": {"deepconvart2/vgg": 6}, "gpu_hours_a_day": 1},
}


def synthesise(folder, options):
    """`cdk synth` itself, which fails on any finding of cdk-nag. It has no Docker, and moto for its one AWS call."""
    command = [
        "npx",
        "cdk",
        "synth",
        "--quiet",
        "--no-lookups",
        "-o",
        folder,
        "-c",
        f"deepconvart={json.dumps(options)}",
    ]
    with moto_server() as url:
        environment = os.environ | {"AWS_ENDPOINT_URL": url, "CDK_DOCKER": "false"}
        subprocess.run(command, cwd=ROOT, env=environment, check=True)
    return Template(folder, *(path.name.split(".")[0] for path in folder.glob("*.template.json")))


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return synthesise(tmp_path_factory.mktemp("cdk"), {})


@pytest.fixture(scope="session")
def full_template(tmp_path_factory):
    return synthesise(tmp_path_factory.mktemp("cdk"), EVERY_OPTION)


@pytest.fixture(scope="session")
def _aurora_roles(postgres):
    with psycopg.connect(postgres) as connection:
        connection.execute("CREATE ROLE rds_iam")


@pytest.fixture
def rehearse(_aurora_roles, postgres_url):
    @contextmanager
    def rehearse(template):
        with mock_aws(), POSTGRES_AUTHORITY.cert_pem.tempfile() as authority:
            boto3.setup_default_session()
            yield (deployment := Aws(template, postgres_url, authority))
            assert deployment.forbidden_calls == []

    return rehearse


@pytest.fixture
def on_aws(template, rehearse):
    with rehearse(template) as deployment:
        yield deployment


@pytest.fixture
def with_gpu(full_template, rehearse, clock):
    with rehearse(full_template) as deployment:
        yield deployment
