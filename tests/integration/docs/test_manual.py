"""The manual's tables come from the code, and its examples run."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from deepconvart.config import Config
from deepconvart.methods import DEFAULT_METHOD, METHODS
from deepconvart.service.api.error_handlers import STATUSES
from deepconvart.service.config import ServiceConfig
from tests.clips import movie
from tests.pictures import BLUE_WATER, GREEN_WATER, half_mask, underwater
from tests.servers import deepconvart, served

ROOT = Path(__file__).parents[3]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def check_generated(page, lines):
    text = "\n".join(lines) + "\n"
    if os.environ.get("UPDATE_DOCS"):
        (ROOT / page).write_text(text)
    assert (ROOT / page).read_text() == text, "Run this test with UPDATE_DOCS=1"


def values(field):
    field = field.get("anyOf", [field])[0]
    if field.get("type") == "array":
        return "an image" if field.get("maxItems") else "images"
    if "maxLength" in field:
        return "text"
    if "minimum" in field:
        return f"{field['minimum']} to {field['maximum']}"
    return ", ".join(f"`{each}`" for each in field.get("enum", ["true", "false"]))


def test_the_settings_page_is_current():
    schemas = {name: method.settings.model_json_schema()["properties"] for name, method in METHODS.items()}
    lines = ["# Settings", "", "A setting has one name everywhere: `style_weight` is `--style-weight` in the command."]
    lines += ["", "| `method` | |", "|---|---|"]
    lines += [f"| `{name}`{' (default)' * (name == DEFAULT_METHOD)} | {m.summary} |" for name, m in METHODS.items()]
    lines += ["", "| setting | values | default | methods | |", "|---|---|---|---|---|"]
    for name, field in {name: field for schema in schemas.values() for name, field in schema.items()}.items():
        takers = [f"`{method}`" for method in METHODS if name in schemas[method]]
        methods = "all" if len(takers) == len(METHODS) else ", ".join(takers)
        default = "" if field["default"] in (None, []) else str(field["default"]).lower()
        lines.append(f"| `{name}` | {values(field)} | {default} | {methods} | {field['description']} |")
    check_generated("docs/settings.md", lines)


def test_the_configuration_page_is_current():
    lines = ["# Configuration", "", "Each setting is an environment variable: `DEEPCONVART_` and its name in capitals."]
    for title, names in (
        ("Everywhere", list(Config.model_fields)),
        ("The service", [name for name in ServiceConfig.model_fields if name not in Config.model_fields]),
    ):
        lines += ["", f"## {title}", "", "| name | default | |", "|---|---|---|"]
        for name in names:
            field = ServiceConfig.model_fields[name]
            default = f"`{json.dumps(field.default)}`" if field.default and not field.default_factory else ""
            lines.append(f"| `{name}` | {default} | {field.description} |")
    check_generated("docs/configuration.md", lines)


def test_the_api_guide_lists_every_error_code():
    rows = re.findall(r"^\| (\d{3}) \| ([^|]*)", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    assert {code: int(status) for status, codes in rows for code in re.findall(r"`(\w+)`", codes)} == STATUSES


def test_the_api_guides_examples_run(photo, painting, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo.save("me.jpg")
    painting.save("art.jpg")
    Path("clip.mov").write_bytes(movie())
    with served(learning_steps=1) as client:
        monkeypatch.setenv("URL", str(client.base_url))
        monkeypatch.setenv("KEY", deepconvart("keys", "create", "--credits", 500)[-1])
        for script in examples("docs/api.md", "sh"):
            subprocess.run(["bash", "-ec", script], check=True)
        for program in examples("docs/api.md", "python"):
            exec(program, {})
    sizes = {name: Image.open(name).size for name in ("out.jpg", "preview.jpg", "blend.webp", "print.png")}
    assert sizes == {
        "out.jpg": (600, 400),
        "preview.jpg": (600, 400),
        "blend.webp": (600, 400),
        "print.png": (1500, 1000),
    }


# Added to the manual's slow commands.
HASTE = {
    "learn": "--steps 1",
    "train": "--steps 1 --batch 4 --crop 96",
    "evaluate": "--batches 1 --pairs 1",
    "gatys": "--steps 1 --size 256",
    "quilt": "--size 256",
    "--print-size": "--dpi 20",
}


@pytest.mark.parametrize("page", ["README", "docs/painting", "docs/methods", "docs/video", "docs/training"])
def test_the_examples_run(page, run, folders, photo, painting):
    for folder in ("holiday", "sea"):
        Path(folder).mkdir()
    for name in ("me.jpg", "phone-photo.heic", "holiday/beach.jpg"):
        photo.save(name)
    for name in ("art.jpg", "any-painting.jpg"):
        painting.save(name)
    for name in ("clip.mov", "holiday/waves.mp4"):
        Path(name).write_bytes(movie())
    for name, water in {"green-water.jpg": GREEN_WATER, "sea/a.jpg": GREEN_WATER, "sea/b.jpg": BLUE_WATER}.items():
        underwater(water).save(name)
    half_mask().save("depth.png")

    commands = re.findall(r"^deepconvart (.*)", "".join(examples(f"{page}.md", "sh")), re.MULTILINE)
    assert commands
    for words in (shlex.split(command, comments=True) for command in commands):
        outcome = run(*words, *" ".join(HASTE.get(word, "") for word in words).split())
        assert (outcome.status, outcome.errors) == (0, []), words
    for program in examples(f"{page}.md", "python"):
        exec(program, {})


def test_the_notebook_runs(tmp_path, monkeypatch):
    (tmp_path / "frontend").symlink_to(ROOT / "frontend")
    (tmp_path / "docs").mkdir()
    monkeypatch.chdir(tmp_path / "docs")
    names = {}
    for cell in json.loads((ROOT / "docs/notebook.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert Image.open("painting.jpg").size == names["photo"].size
