"""Reading the Accept and Prefer headers."""

import re
from typing import Any, Literal

from fastapi import Request

FormatName = Literal["jpg", "png", "webp"]

MAX_WAIT = 25  # API Gateway hangs up at 30 seconds
FORMAT_NAMES: dict[str, FormatName] = {
    "image/jpeg": "jpg",
    "image/jpg": "jpg",
    "image/png": "png",
    "image/webp": "webp",
}
IMAGE_REPLY: dict[int | str, Any] = {200: {"content": {"image/jpeg": {}, "image/png": {}, "image/webp": {}}}}


def wants_image(request: Request) -> bool:
    return _first_choice(request).startswith("image/")


def wanted_format(request: Request) -> FormatName | None:
    return FORMAT_NAMES.get(_first_choice(request))


def wait_seconds(prefer: str) -> int:
    """From `Prefer: wait=N`. A bare `wait` is the longest."""
    match = re.search(r"\bwait\b(?:\s*=\s*\"?([0-9]{1,9}))?", prefer, re.IGNORECASE)
    return min(int(match[1] or MAX_WAIT), MAX_WAIT) if match else 0


def _first_choice(request: Request) -> str:
    def quality(choice: str) -> float:
        match = re.search(r";\s*q=([01](?:\.[0-9]+)?)", choice)
        return float(match[1]) if match else 1

    return max(request.headers.get("accept", "").split(","), key=quality).split(";")[0].strip().lower()
