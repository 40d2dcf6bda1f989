"""One attempt at a job, in the API's process or in a worker's."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from threading import Event, Thread

from sqlalchemy.exc import OperationalError

from deepconvart.images import Pixels
from deepconvart.progress import ProgressCallback
from deepconvart.service import styles
from deepconvart.service.adapters.queues import Message
from deepconvart.service.config import DAY
from deepconvart.service.context import Service
from deepconvart.service.faults import explain
from deepconvart.service.jobs import lifecycle, outputs
from deepconvart.service.logs import log
from deepconvart.service.orders import make_order
from deepconvart.service.orders.base import Order
from deepconvart.service.problems import Problem
from deepconvart.service.recipes import Recipe
from deepconvart.service.tables import Job

HEARTBEAT_SECONDS = 0.5
RETRY_SECONDS = 2
SKETCH_SECONDS = 2


class Interrupted(Exception):
    """The job is no longer this worker's, or has run out of time."""


def run_job(service: Service, job_id: str | None = None) -> None:
    """By default, the job whose turn it is. Does nothing if the job is finished or another worker has it."""
    claimed = lifecycle.claim(service, job_id)
    if claimed is None:
        return
    job_id = claimed.id
    result = error = None
    try:
        with _holding(service, claimed) as report:
            order = _order(service, claimed)
            product = order.fulfil(report, _sketcher(service, claimed))
            stored = outputs.store(service, claimed, product)
            if order.recipe.kind == "style":
                report(1)  # which stops a job that was canceled meanwhile
                name, file = order.recipe.settings["name"], product.files[product.format]
                styles.save_learned(service, claimed.account_id, name, file)
            result = stored
    except Interrupted:
        log.info("attempt interrupted", job_id=job_id)
    except Exception as fault:
        if problem := explain(fault):
            error = {"code": problem.code, "detail": str(problem)}
        else:
            log.exception("attempt failed", job_id=job_id)

    with service.database.transaction() as session:
        job = lifecycle.still_held(session, claimed)
        if job and result:
            job.result, job.progress = result.model_dump(), 1
            job.expires_at = time.time() + service.config.result_days * DAY
            lifecycle.finish(service, session, job, "succeeded")
        elif job and (error or job.attempt >= lifecycle.MAX_ATTEMPTS):
            lifecycle.finish(service, session, job, "failed", error or lifecycle.GAVE_UP)
        elif job:
            job.status, job.leased_until, job.gpu_until, job.turn = "starting", 0, 0, None

    if job is None:
        service.files.delete(outputs.attempt_folder(claimed))
    elif job.finished:
        lifecycle.wrap_up(service, job)
    else:
        service.chores.send(Message(task="check", id=job_id), delay=RETRY_SECONDS)


def _order(service: Service, job: Job) -> Order:
    recipe = Recipe.model_validate(job.recipe)
    keys = (f"{lifecycle.inputs_folder(job.id)}/{index}" for index in range(recipe.file_count))
    return make_order(recipe, list(map(service.files.get, keys)))


def _sketcher(service: Service, claimed: Job) -> Callable[[Pixels], None]:
    due = 0.0

    def show(pixels: Pixels) -> None:
        nonlocal due
        if time.monotonic() > due:
            outputs.store_sketch(service, claimed, pixels)
            due = time.monotonic() + SKETCH_SECONDS

    return show


@contextmanager
def _holding(service: Service, claimed: Job) -> Iterator[ProgressCallback]:
    """Renew the lease and record progress until the work ends. Yields the function that the work reports to."""
    stopped, deadline, progress = Event(), time.monotonic() + service.config.job_seconds, 0.0

    def report(share: float) -> None:
        nonlocal progress
        progress = min(share, 0.95)  # the result has yet to be stored
        if stopped.is_set():
            raise Interrupted

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            with (
                suppress(Problem, OperationalError),
                service.database.transaction() as session,
            ):  # a lease outlasts a short outage
                job = lifecycle.still_held(session, claimed)
                if job and time.monotonic() < deadline:
                    job.progress, job.leased_until = progress, time.time() + service.config.lease_seconds
                else:
                    stopped.set()

    heart = Thread(target=copy_context().run, args=(beat,), daemon=True)
    heart.start()
    try:
        yield report
    finally:
        stopped.set()
        heart.join()
