"""What a caller is told of an error that is not a Problem."""

import errno
import sqlite3

from deepconvart.errors import DeepConvArtError, UnavailableError
from deepconvart.service.logs import log
from deepconvart.service.problems import Problem

POSTGRES_DISK_FULL = "53100"


def explain(error: BaseException) -> Problem | None:
    """None for an error of ours that has no name."""
    if _is_disk_full(error):
        log.error("the disk is full")
        return Problem("disk_full", "The server's disk is full. Try again when its operator has made room.", 300)
    if isinstance(error, UnavailableError):  # its words are for the operator
        log.error("a network or an extra is missing", cause=str(error))
        return Problem("unavailable", "This site cannot run that method now. Its operator's log has the cause.")
    return Problem(error.code, str(error)) if isinstance(error, DeepConvArtError) else None


def _is_disk_full(error: BaseException | None) -> bool:
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == POSTGRES_DISK_FULL
        or _is_disk_full(error.__cause__)
    )
