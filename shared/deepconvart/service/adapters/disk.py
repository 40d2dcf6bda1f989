"""Room on a local server's disk. New work stops before it is full, and a reserve lets pictures be removed even so."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from deepconvart.files import write_atomically

HEADROOM = 50_000_000  # or a twentieth of a small disk
RESERVE_BYTES = 1_000_000


class Disk:
    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder, as on AWS, there is always room."""
        self._folder = folder

    def check(self) -> None:
        """Raise OSError unless there is room for new work."""
        if self._folder:
            total, _, free = shutil.disk_usage(self._folder)
            if free < min(HEADROOM, total // 20):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self._folder))
            with TemporaryFile(dir=self._folder, buffering=0) as probe:  # a quota or a lack of inodes shows only so
                probe.write(b"?")

    def keep_reserve(self) -> None:
        if self._folder and not (self._folder / "reserve").exists():
            with suppress(OSError):  # it is tried again later
                write_atomically(self._folder / "reserve", os.urandom(RESERVE_BYTES))  # zeros could be compressed

    @contextmanager
    def using_reserve(self) -> Iterator[None]:
        try:
            self.check()
        except OSError:
            assert self._folder
            (self._folder / "reserve").unlink(missing_ok=True)
        try:
            yield
        finally:
            self.keep_reserve()
