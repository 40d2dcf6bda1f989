"""Reporting progress to a caller."""

from collections.abc import Callable

ProgressCallback = Callable[[float], None]  # takes the share of the work that is done, and may raise to stop it


def report(progress: ProgressCallback | None, share: float) -> None:
    if progress:
        progress(share)


def subrange(progress: ProgressCallback | None, start: float, end: float) -> ProgressCallback:
    """Return the callback for a part of the work, which takes `progress` from `start` to `end`."""
    return lambda share: report(progress, start + (end - start) * share)
