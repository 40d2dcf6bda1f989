"""Upgrades a job's stored spec as it is read. On AWS, the previous release goes on writing jobs during a deploy."""

from itertools import count
from typing import Any


def upgrade_spec(stored: dict[str, Any]) -> dict[str, Any]:
    return stored if "version" in stored else _from_version_1(stored)


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Name the inputs, which were numbered: the source, then each style that is a file, then masks and depth maps."""
    numbers = map(str, count())
    spec = {"kind": "picture"} | stored | {"source": next(numbers)}
    if spec["kind"] == "style":
        return spec | stored["settings"]
    spec["styles"] = [
        style | {"input": next(numbers) if style["name"] is None or style.get("learned") else None}
        for style in stored["styles"]
    ]
    attachments: dict[str, list[str]] = {}
    for setting in stored.get("attachments", []):
        attachments.setdefault(setting, []).append(next(numbers))
    return spec | {"settings": stored["settings"] | attachments}
