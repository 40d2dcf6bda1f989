"""The lock and the images' pins. If one of these fails after a change to pyproject.toml, run make locks."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[3]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = {"light": ["lambda"], "cpu": ["lambda", "full"], "cuda": ["lambda", "full"]}
ON_PYTORCHS_INDEX = {"torch", "torchvision"}  # PyPI has no builds named +cpu


def parse(text):
    return dict(re.findall(r"^(\S+)==(\S+)", text, re.MULTILINE))


def pins(name):
    return parse((ROOT / f"functions/requirements/{name}.txt").read_text())


def needs(extras):
    lines = PROJECT["dependencies"] + [each for extra in extras for each in PROJECT["optional-dependencies"][extra]]
    return [need for need in map(Requirement, lines) if need.name != PROJECT["name"]]


def test_each_dependency_is_capped():
    uncapped = {need.name for need in needs(["full", "lambda", "aws"]) if not re.search("<|==", str(need.specifier))}
    assert uncapped == {"certifi"}  # it is data, and has no interface to break


@pytest.mark.parametrize(("name", "extras"), [*EXTRAS.items(), ("lock", PROJECT["optional-dependencies"])])
def test_the_pins_meet_the_projects_requirements(name, extras):
    pinned = pins(name)
    assert [str(need) for need in needs(extras) if pinned.get(need.name, "") not in need.specifier] == []


@pytest.mark.parametrize("flavour", EXTRAS)
def test_an_image_has_the_locks_versions(flavour):
    builds = dict.fromkeys(ON_PYTORCHS_INDEX if flavour == "cpu" else (), "+cpu")
    lock, image = pins("lock"), pins(flavour)
    assert image == {name: lock[name] + builds.get(name, "") for name in image}
    assert any(name.startswith("nvidia") for name in image) == (flavour == "cuda")


@pytest.mark.parametrize("flavour", ["light", "cuda"])
def test_every_pin_has_a_wheel_for_the_images_python_and_none_is_missing(flavour):
    """The CPU image's pins are among the CUDA image's."""
    python = re.search(r"^FROM .*python:([\d.]+)", (ROOT / "functions/Dockerfile").read_text(), re.MULTILINE)[1]
    command = [sys.executable, "-m", "uv", "pip", "compile", f"functions/requirements/{flavour}.txt", "--quiet"]
    command += ["--only-binary", ":all:", "--python-version", python, "--python-platform", "x86_64-manylinux_2_36"]
    environment = os.environ | {"UV_PYTHON_DOWNLOADS": "never"}
    resolved = subprocess.run(command, cwd=ROOT, env=environment, check=True, stdout=subprocess.PIPE, text=True)
    assert parse(resolved.stdout) == pins(flavour)
    assert pins("cpu").keys() <= pins("cuda").keys()
