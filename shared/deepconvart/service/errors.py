"""Which errors a caller is told of, and in what words."""

import errno
import sqlite3

from deepconvart.errors import DeepConvArtError, ServiceError, UnavailableError
from deepconvart.service.logs import log

POSTGRES_DISK_FULL = "53100"


def public_error(error: BaseException) -> DeepConvArtError | None:
    """Return the error as a caller may be told of it, or None if it is an unexpected fault of ours."""
    if _is_disk_full(error):
        log.error("the disk is full")
        return ServiceError("disk_full", "The server's disk is full. Try again when its operator has made room.", 300)
    if isinstance(error, UnavailableError):  # its message is for the operator
        log.error("a network or an extra is missing", cause=str(error))
        return UnavailableError("This site cannot run that method now. Its operator's log has the cause.")
    return error if isinstance(error, DeepConvArtError) else None


def _is_disk_full(error: BaseException | None) -> bool:
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == POSTGRES_DISK_FULL
        or _is_disk_full(error.__cause__)
    )
