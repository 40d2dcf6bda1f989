"""The wheel, installed by itself in a new environment, far from the checkout."""

import subprocess
import sys
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest
from PIL import Image

from tests.clips import movie
from tests.deployments import Customer
from tests.pictures import difference
from tests.servers import served

ROOT = Path(__file__).parents[3]
OFFLINE = """
import sys

def refuse_network(event, _):
    if event.startswith("socket."):
        raise SystemExit(event)

sys.addaudithook(refuse_network)
import deepconvart
deepconvart.paint("phone.heic", "art.jpg")
style, mask = deepconvart.suggest("phone.heic")[0], deepconvart.regions("phone.heic")[0]
deepconvart.paint("phone.heic", style, method="stylebank", mask=mask)
deepconvart.paint("phone.heic", "art.jpg", method="brushwork", size=256)
deepconvart.paint("phone.heic", "art.jpg", method="quilt", size=256)
deepconvart.paint_video("clip.mp4", "udnie", "out.mp4")
assert not any("telemetry" in name for name in sys.modules)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    lock = ROOT / "functions/requirements/lock.txt"
    subprocess.run([folder / "bin/pip", "install", "-q", "--no-compile", "--constraint", lock, wheel], check=True)
    return folder / "bin"


@pytest.fixture(autouse=True)
def _pictures(photo, painting, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo.save("phone.heic")
    painting.save("art.jpg")
    Path("clip.mp4").write_bytes(movie())


def test_the_wheel_is_small_and_claims_one_name(wheel):
    assert wheel.stat().st_size < 60e6
    assert all(name.startswith("deepconvart") for name in ZipFile(wheel).namelist())


@pytest.mark.parametrize("style", ["starry-night", "art.jpg"])
def test_it_paints(programs, photo, style):
    subprocess.run([programs / "deepconvart", "paint", "phone.heic", "--style", style, "-o", "out.jpg"], check=True)
    assert difference(Image.open("out.jpg"), photo) > 20


def test_it_serves_the_site_and_migrates_its_database(programs):
    with served(python=programs / "python") as client:
        assert "Your photo" in client.get("/").text
        assert Customer(client).paint()["status"] == "succeeded"


def test_it_needs_no_torch_and_no_network_and_loads_no_telemetry(programs):
    assert subprocess.run([programs / "python", "-c", "import torch"], capture_output=True).returncode != 0
    assert subprocess.run([programs / "python", "-c", OFFLINE]).returncode == 0


@pytest.mark.parametrize(
    "arguments",
    [
        "paint phone.heic -s udnie -o out.jpg --encoder vgg",
        "paint phone.heic -s art.jpg -o out.jpg --method gatys",
        "styles learn mine art.jpg",
        "bench",
    ],
)
def test_what_is_not_installed_names_its_extra(programs, arguments):
    result = subprocess.run([programs / "deepconvart", *arguments.split()], capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "'full' extra" in line
