"""No Docker engine is needed: the Dockerfile's steps are run in a clean environment, on the CDK's build context."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from queue import Queue

import httpx2
import pytest

from tests.deployments import PHOTO
from tests.infra.events import gateway_event
from tests.servers import preview_environment, stand_in

USER = "nobody" if os.geteuid() == 0 else None


@pytest.fixture
def context(template):
    return template.folder / f"asset.{template.functions['api']['Code']['ImageUri'].rpartition(':')[2]}"


def interpreter():
    """One that the unprivileged user can run, which one in root's home is not."""
    python = Path(sys.executable).resolve()
    return python if all(folder.stat().st_mode & 1 for folder in python.parents) or not USER else "/usr/bin/python3"


def build(context, root, flavour):
    """Returns the image's working folder, variables and entry point."""
    subprocess.run([interpreter(), "-m", "venv", "--without-pip", root / "python"], check=True)
    subprocess.run([sys.executable, "-m", "pip", "--python", root / "python", "install", "-q", "pip"], check=True)
    (task := root / "task").mkdir()
    variables = {"PATH": f"{root}/python/bin:{os.defpath}"}
    dockerfile = (context / "functions/Dockerfile").read_text().replace("/var/task", str(task))
    for instruction, rest in re.findall(r"^([A-Z]+) (.*)", dockerfile.replace("$FLAVOUR", flavour), re.MULTILINE):
        if instruction == "ENV":
            variables |= dict(each.split("=") for each in rest.split())
        elif instruction == "COPY":
            source, target = context / rest.split()[0], task / rest.split()[1]
            (shutil.copytree if source.is_dir() else shutil.copy)(source, target)
        elif instruction == "RUN":
            subprocess.run(rest, shell=True, cwd=task, env=os.environ | variables, check=True)
        elif instruction == "ENTRYPOINT":
            entry_point = json.loads(rest)
    return task, variables, entry_point


def test_the_light_image_answers_lambda_as_a_user_who_can_write_only_to_tmp(template, context):
    request = httpx2.Request("POST", "https://a.example/v1/previews", files={"photo": PHOTO}, data={"style": "udnie"})
    events, replies = Queue(), Queue()
    events.put(gateway_event(request, {"x-origin-secret": "o", "x-viewer-ip": "192.0.2.1"}))

    def runtime_api(call):
        json_type = {"Content-Type": "application/json"}
        if call.command == "POST":
            replies.put(json.loads(call.body))
            return 202, json_type, b""
        headers = {"Lambda-Runtime-Aws-Request-Id": "1", "Lambda-Runtime-Deadline-Ms": str(2**42)}
        return 200, json_type | headers, json.dumps(events.get()).encode()

    with tempfile.TemporaryDirectory() as folder, preview_environment() as aws, stand_in(runtime_api) as port:
        Path(folder).chmod(0o755)
        task, variables, entry_point = build(context, Path(folder), "light")
        command = [*entry_point, *template.functions["api"]["ImageConfig"]["Command"]]
        environment = variables | aws | {"AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{port}"}
        with subprocess.Popen(command, cwd=task, env=environment, user=USER) as function:
            try:
                reply = replies.get(timeout=60)
            finally:
                function.kill()
        assert not list(Path(folder).glob("python/lib/*/site-packages/torch"))
    assert reply.get("statusCode") == 200, reply
    assert base64.b64decode(reply["body"]).startswith(b"\xff\xd8")


def test_the_build_context_holds_only_what_the_images_need(context):
    assert {path.name for path in context.iterdir()} == {".dockerignore", "frontend", "functions", "shared"}
    assert not list(context.rglob("*.pyc"))
