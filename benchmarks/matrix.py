"""Every method through every interface, JPEG to JPEG: python -m benchmarks.matrix PHOTO PAINTING [ONLY...]

ONLY names methods or interfaces.
Each figure is one run. All but the command are warm. Gatys and quilt do the least that they can, since the rest of
their time does not depend on the photo's size.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter, sleep

import httpx2
from mangum import Mangum
from PIL import Image, ImageOps

import deepconvart
import tests.conftest  # noqa: F401 - fake AWS credentials
from deepconvart.methods import METHODS
from deepconvart.service.api.app import create_app
from deepconvart.service.config import ServiceConfig
from deepconvart.service.context import local_service
from deepconvart.service.logs import log
from deepconvart.service.workers import work_once
from tests.infra.events import gateway_event
from tests.servers import served

SIZES = {
    "256 px": (256, 192),
    "1 MP": (1224, 816),
    "12 MP": (4032, 3024),
    "48 MP": (8064, 6048),
    "Panorama": (12000, 2000),
}
LEAST = {"gatys": {"steps": 1}, "quilt": {"passes": 1}}


def interfaces(folder, client):
    service = local_service(ServiceConfig.read(data_dir=folder / "lambda"))
    handler = Mangum(create_app(service), lifespan="off")

    def form(photo, style, settings):
        files = {"photo": photo.read_bytes()} | ({"style": style.read_bytes()} if isinstance(style, Path) else {})
        return {"files": files, "data": settings | ({} if "style" in files else {"style": style})}

    def python(photo, style, settings):
        deepconvart.save(deepconvart.paint(photo, style, **settings), folder / "out.jpg")

    def command(photo, style, settings):
        options = [f"--{name}={value}" for name, value in {**settings, "style": style}.items()]
        arguments = [sys.executable, "-m", "deepconvart", "paint", photo, *options, "-o", folder / "out.jpg"]
        subprocess.run(arguments, check=True, capture_output=True)

    def http(*order):
        job = client.post("/v1/jobs", **form(*order), timeout=60).json()
        client.get(job["urls"]["output"] + "&wait=true", follow_redirects=True, timeout=60).raise_for_status()

    def function(*order):
        request = httpx2.Request("POST", "https://localhost/v1/jobs", **form(*order))
        reply = handler(gateway_event(request, {"host": "localhost"}), None)
        assert json.loads(reply["body"])["status"] == "succeeded" or work_once(service, service.jobs)

    return {"Python": python, "Command": command, "HTTP": http, "Lambda": function}


def main(folder, photo, painting, *wanted):
    photos = [folder / f"{name}.jpg" for name in SIZES]
    for path, size in zip(photos, SIZES.values(), strict=True):
        ImageOps.fit(Image.open(photo), size).save(path, quality=92)
    print("| method | through |", " | ".join(SIZES), "|")
    with served() as client:
        sleep(3)  # while the server warms up
        for method, kind in METHODS.items():
            order = Path(painting) if kind.needs == "painting" else "udnie", {"method": method, **LEAST.get(method, {})}
            for name, run in interfaces(folder, client).items():
                if name in wanted or method in wanted or not wanted:
                    seconds = []
                    for path in photos[1:2] * (name != "Command") + photos:
                        started = perf_counter()
                        run(path, *order)
                        seconds.append(perf_counter() - started)
                    print(f"| `{method}` | {name} |", " | ".join(f"{x:.2f}" for x in seconds[-5:]), "|", flush=True)


if __name__ == "__main__":
    log.setLevel("WARNING")
    with tempfile.TemporaryDirectory() as temporary:
        os.environ.update(DEEPCONVART_DATA_DIR=temporary, POWERTOOLS_LOG_LEVEL="WARNING")
        main(Path(temporary), *sys.argv[1:])
