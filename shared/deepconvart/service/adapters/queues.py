"""Messages to the workers. Each is delivered at least once and carries only an id: the database holds the truth."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, Protocol
from uuid import uuid4

from pydantic import BaseModel

from deepconvart.files import write_atomically

MAX_DELAY = 900  # SQS's limit


class Message(BaseModel):
    task: Literal["paint", "paint_next", "check", "sync_post", "discard"]
    id: str


class Queue(Protocol):
    def send(self, message: Message, delay: float = 0) -> None: ...


class FolderQueue:
    """A file for each message, named for the time when it is due. It survives a crash, and servers may share it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def send(self, message: Message, delay: float = 0) -> None:
        write_atomically(self._due_in(delay), message.model_dump_json().encode())

    def receive(self, hidden_seconds: float) -> tuple[Message, Path] | None:
        """Return a message and its file. Delete the file when done, or it is delivered again after `hidden_seconds`."""
        now = self._due_in(0).name
        for path in sorted(self._folder.glob("*.json")):
            if path.name > now:
                break
            with suppress(FileNotFoundError):  # another worker was first
                taken = path.rename(self._due_in(hidden_seconds))
                return Message.model_validate_json(taken.read_bytes()), taken
        return None

    def _due_in(self, seconds: float) -> Path:
        return self._folder / f"{time.time() + seconds:018.6f}-{uuid4().hex}.json"
