"""What a caller is told of an error that is not a Problem."""

from deepconvart.errors import DeepConvArtError, UnavailableError
from deepconvart.service.logs import log
from deepconvart.service.problems import Problem


def explain(error: BaseException) -> Problem | None:
    """None for an error of ours that has no name."""
    if isinstance(error, UnavailableError):  # its words are for the operator
        log.error("a network or an extra is missing", cause=str(error))
        return Problem("unavailable", "This site cannot run that method now. Its operator's log has the cause.")
    return Problem(error.code, str(error)) if isinstance(error, DeepConvArtError) else None
