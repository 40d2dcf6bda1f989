"""Hard times for the service, on loopback, on Linux: python -m benchmarks.stress [TRIAL ...]

Each trial has a server and a data folder of its own. Together they take some minutes, and 3 GB of memory.
"""

import os
import random
import re
import socket
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx2
import numpy as np
from PIL import Image

import tests.conftest  # noqa: F401 - fake AWS credentials
from tests import pictures
from tests.clips import movie
from tests.deployments import Customer
from tests.servers import deepconvart, served

CREDITS = 100_000
AS_ON_LAMBDA = {"ATEN_CPU_CAPABILITY": "avx2"}  # without bfloat16, VGG takes twice the memory
STALLED = b"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\n"
STALLED += b"Content-Length: 900000\r\n\r\n"


def new_key():
    return deepconvart("keys", "create", "--credits", CREDITS)[-1]


def customer(server, key=None):
    headers = {"authorization": f"Bearer {key or new_key()}"}
    return Customer(httpx2.Client(base_url=server.base_url, headers=headers, timeout=120, trust_env=False))


def ended(owner, job):
    while job["status"] in ("starting", "processing"):
        job = owner.get(f"/v1/jobs/{job['id']}", headers={"prefer": "wait=25"}).raise_for_status().json()
    return job


def peak(server):
    kilobytes = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]
    return f"peak memory {int(kilobytes) * 1024 / 1e9:.2f} GB"


def wait_until_idle(server):
    """Wait until the server has warmed up its networks."""

    def ticks():
        return sum(map(int, Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]))

    before = -100
    while ticks() - before > 10:
        before = ticks()
        time.sleep(2)


def one_job(name, **fields):
    with served(job_seconds=3600) as server:
        owner = customer(server)
        wait_until_idle(server)
        job = ended(owner, owner.enqueue(**fields))
        print(f"{name}: {job['status']}, {peak(server)}")


def turns():
    with served() as server:
        first, second = customer(server), customer(server)
        with ThreadPoolExecutor(2) as pool:
            many = list(pool.map(lambda _: first.enqueue(output_size=2500), range(12)))

        def done():
            return sum(job["status"] == "succeeded" for job in first.get("/v1/jobs").json()["items"])

        late, before = second.enqueue(), done()
        ended(second, late)
        print(f"Another account's job: waited for {done() - before} of the {len(many) - before} jobs ahead of it")


def png():
    image = pictures.photo().convert("RGBA").resize((11000, 18500), Image.Resampling.NEAREST)
    image.paste((0, 0, 0, 0), (0, 0, 2000, 2000))
    file = pictures.saved(image, "PNG", compress_level=1)
    del image
    one_job("An RGBA PNG of 11000x18500", photo=file, size=768)


def shapes():
    photo, chance = pictures.photo(), random.Random(0)
    with served() as server:
        started = time.monotonic()
        for _ in range(400):
            file = pictures.saved(photo.resize((chance.randint(300, 1024), chance.randint(300, 1024))), "JPEG")
            Customer(server).send("/v1/previews", file, size=chance.randint(256, 1024)).raise_for_status()
        print(f"400 previews of different shapes: {(time.monotonic() - started) / 0.4:.0f} ms each, {peak(server)}")


def video():
    def hdr(stream):
        stream.cctx.color_trc, stream.cctx.color_primaries = 18, 9
        stream.cctx.options |= {"preset": "ultrafast"}

    frame = np.asarray(pictures.photo().resize((8192, 4320)))
    one_job("20 frames of HDR video at 8K", photo=movie([frame] * 20, prepare=hdr), size=768, video="mp4")


def gatys():
    os.environ.update(AS_ON_LAMBDA)
    photo, painting = (
        pictures.saved(each.resize((2048, 2048)), "JPEG") for each in (pictures.photo(), pictures.painting())
    )
    fields = {"method": "gatys", "size": 2048, "stroke": 2, "steps": 1, "style": []}
    one_job("Gatys at its largest size and stroke", photo=photo, files=[("style", painting)], **fields)


@contextmanager
def callers(server, count, sent=b""):
    with ExitStack() as stack:
        address = server.base_url.host, server.base_url.port
        opened = [stack.enter_context(socket.create_connection(address, timeout=60)) for _ in range(count)]
        for each in opened:
            each.sendall(sent)
        yield opened


def stalls():
    with served() as server:
        server.get("/v1/health")
        with callers(server, 1, STALLED) as (caller,):
            started, status = time.monotonic(), caller.recv(12)[-3:].decode()
            print(f"A stalled upload: {status} after {time.monotonic() - started:.0f} s")
        with callers(server, 800):
            status = httpx2.get(server.base_url.join("/v1/health"), trust_env=False).status_code
            files = len(list(Path(f"/proc/{server.process.pid}/fd").iterdir()))
            print(f"800 silent connections: health answers {status}, with {files} files open")
        customer(server).enqueue(output_size=8000)
        with callers(server, 20, STALLED):
            server.get("/v1/health")
            started = time.monotonic()
            server.process.terminate()
            status = server.process.wait(120)
            print(f"SIGTERM with a job and 20 stalled uploads: exit {status} after {time.monotonic() - started:.0f} s")


def kill():
    key, jobs = new_key(), 24

    def order(owner, number):
        headers = {"idempotency-key": str(number), "prefer": "respond-async" if number % 2 else "wait=25"}
        with suppress(httpx2.TransportError):
            return owner.submit(headers=headers, output_size=1500)

    with served(lease_seconds=2) as server, ThreadPoolExecutor(6) as pool:
        owner = customer(server, key)
        orders = [pool.submit(order, owner, number) for number in range(jobs)]
        orders[jobs // 2].result()
        server.process.kill()
    with served(lease_seconds=2) as server:
        owner = customer(server, key)
        for number in range(jobs):  # as a caller who retries does
            order(owner, number).raise_for_status()
        found = [ended(owner, job) for job in owner.get("/v1/jobs", params={"limit": 100}).json()["items"]]
        unanswered, statuses = sum(each.result() is None for each in orders), Counter(job["status"] for job in found)
        print(
            f"kill -9 with {unanswered} of {jobs} requests unanswered, then all retried: {dict(statuses)}, "
            f"{CREDITS - owner.credits} credits taken for jobs that cost {sum(job['cost'] for job in found)}"
        )


TRIALS = {each.__name__: each for each in (turns, png, shapes, video, stalls, kill, gatys)}

if __name__ == "__main__":
    for trial in [TRIALS[name] for name in sys.argv[1:] or TRIALS]:
        with tempfile.TemporaryDirectory() as folder:
            os.environ.update(DEEPCONVART_DATA_DIR=folder, POWERTOOLS_LOG_LEVEL="WARNING")
            trial()
