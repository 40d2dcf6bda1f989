"""Times the service on loopback, on Linux: python -m benchmarks.service PHOTO"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx2
from mangum import Mangum
from PIL import Image

import deepconvart
import tests.conftest  # noqa: F401 - fake AWS credentials
from deepconvart.evaluation.benchmark import time_interleaved
from deepconvart.images.encode import encode
from deepconvart.service.api.app import create_app
from deepconvart.service.config import ServiceConfig
from deepconvart.service.context import local_service
from deepconvart.service.logs import log
from deepconvart.service.previews import SCREEN_JPEG
from tests.infra.events import gateway_event
from tests.pictures import saved
from tests.servers import preview_environment, served

UNLIMITED = dict.fromkeys(("visitor_previews_a_minute", "visitor_units_a_day", "ceiling_units_a_day"), 10**9)
COLD_START = """
import json, sys
from functions.api.handler import handler
assert handler(json.load(sys.stdin), None)["statusCode"] == 200
"""


def load(preview, clients, seconds):
    """Return the successful previews per second, and the count of each status."""
    started = time.monotonic()

    def hammer(_):
        return [preview().status_code for _ in iter(lambda: time.monotonic() < started + seconds, False)]

    with ThreadPoolExecutor(clients) as pool:
        statuses = Counter(status for each in pool.map(hammer, range(clients)) for status in each)
    return round(statuses[200] / (time.monotonic() - started), 1), dict(statuses)


def main(path):
    photo = Image.open(path).convert("RGB")
    photo.thumbnail((768, 768))
    jpeg = saved(photo, "JPEG", quality=90)
    form = {"files": {"photo": jpeg}, "data": {"style": "starry-night"}}
    headers = {"x-origin-secret": "o", "x-viewer-ip": "192.0.2.1", "x-viewer-host": "site.example"}
    event = gateway_event(httpx2.Request("POST", "https://site.example/v1/previews", **form), headers)
    handler = Mangum(create_app(local_service(ServiceConfig.read(public=True, **UNLIMITED))), lifespan="off")
    assert handler(event, None)["statusCode"] == 200

    with served("--public", **UNLIMITED) as client:
        preview = partial(client.post, "/v1/previews", **form)
        runs = {
            "Python": lambda: encode(deepconvart.paint(jpeg, "starry-night"), SCREEN_JPEG),
            "HTTP": lambda: preview().raise_for_status(),
            "Mangum": lambda: handler(event, None),
        }
        seconds = time_interleaved(runs, rounds=50)
        for name in runs:
            print(f"{name}: {seconds[name] * 1000:.1f} ms, {seconds[name] / seconds['Python']:.2f}x")
        for clients, duration in ((1, 10), (32, 60), (100, 15)):
            print(f"{clients} clients for {duration} s:", *load(preview, clients, duration))
        print("Peak memory:", re.search(r"VmHWM:\s*(.*)", Path(f"/proc/{client.process.pid}/status").read_text())[1])

    with preview_environment() as environment:

        def python(code):
            body = json.dumps(event).encode()
            subprocess.run([sys.executable, "-c", code], input=body, env=os.environ | environment, check=True)

        runs = {
            "import torch": partial(python, "import torch"),
            "api handler and first preview": partial(python, COLD_START),
        }
        for name, taken in time_interleaved(runs, rounds=7).items():
            print(f"{name}: {taken * 1000:.0f} ms")


if __name__ == "__main__":
    log.setLevel("WARNING")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DEEPCONVART_DATA_DIR=folder, POWERTOOLS_LOG_LEVEL="WARNING")
        main(sys.argv[1])
