"""Working on several files at once, with their outcomes in order."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Event

from deepconvart.cli.destinations import Destination
from deepconvart.progress import ProgressCallback


@contextmanager
def batch(
    work: Callable[..., None], destinations: Sequence[Destination], show: ProgressCallback, max_concurrent: int
) -> Iterator[list[Callable[[], None]]]:
    """Yield for each destination a function that returns when its work is done, or raises what the work raised.

    `work` takes a destination and a `progress` callback. What is unfinished when the block is left is stopped.
    """
    shares, stopped = [0.0] * len(destinations), Event()

    def report(index: int, share: float) -> None:
        if stopped.is_set():
            raise CancelledError
        shares[index] = share
        show(sum(shares))

    calls = [partial(work, each, progress=partial(report, index)) for index, each in enumerate(destinations)]
    if min(max_concurrent, len(calls)) == 1:  # on this thread, Ctrl-C stops it at once
        yield list(calls)
        return
    pool = ThreadPoolExecutor(max_concurrent)
    try:
        yield [pool.submit(call).result for call in calls]
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
