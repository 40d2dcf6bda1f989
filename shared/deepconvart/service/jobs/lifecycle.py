"""A job's changes of state. Each is made on the locked row, in one transaction with its ledger entry."""

import time

from sqlalchemy.orm import Session

from deepconvart.service import quotas
from deepconvart.service.adapters.queues import Message
from deepconvart.service.billing import ledger
from deepconvart.service.context import Service
from deepconvart.service.jobs.queueing import next_job
from deepconvart.service.logs import log
from deepconvart.service.problems import Problem
from deepconvart.service.tables import Job, Status

MAX_ATTEMPTS = 3
RECORDING_SECONDS = 120  # after this, a job that has files but no row will never get one
GAVE_UP = {"code": "job_failed", "detail": "The painting could not be finished. Nothing was charged."}


def locked(session: Session, job_id: str) -> Job | None:
    return session.get(Job, job_id, with_for_update=True)


def load(service: Service, job_id: str) -> Job:
    with service.database.transaction() as session:
        return existing(session.get(Job, job_id))


def existing(job: Job | None) -> Job:
    if job is None:
        raise Problem("not_found", "There is no such job.")
    return job


def is_waiting(job: Job) -> bool:
    """Whether a worker may take it: it has none, or that one has gone silent."""
    return not job.finished and job.leased_until < time.time()


def claim(service: Service, job_id: str | None) -> Job | None:
    """Without an id, the job whose turn it is."""
    with service.database.transaction() as session:
        job = locked(session, job_id) if job_id else next_job(session)
        if job is None or not is_waiting(job):
            return None
        if job.attempt >= MAX_ATTEMPTS:
            finish(service, session, job, "failed", GAVE_UP)
            return None
        job.status, job.attempt, job.progress = "processing", job.attempt + 1, 0
        job.leased_until = time.time() + service.config.lease_seconds
        return job


def still_held(session: Session, claimed: Job) -> Job | None:
    """The locked job, unless it has been canceled, deleted or given to another worker since it was claimed."""
    job = locked(session, claimed.id)
    return job if job and job.status == "processing" and job.attempt == claimed.attempt else None


def finish(service: Service, session: Session, job: Job, status: Status, error: dict[str, str] | None = None) -> None:
    if status == "failed" or (status == "canceled" and is_waiting(job)):
        if job.account_id:
            ledger.post(session, job.account_id, job.cost, "refund", job.id)
        quotas.release(service, job.ration or {})
        job.cost = 0
    job.ration = job.turn = None
    job.status, job.error, job.finished_at = status, error, time.time()
    job.webhook_due = job.finished_at if job.webhook else None
    log.info("job finished", job_id=job.id, status=status, attempt=job.attempt)


def cancel(service: Service, job_id: str) -> Job:
    with service.disk.using_reserve(), service.database.transaction() as session:
        job = existing(locked(session, job_id))
        if not job.finished:
            finish(service, session, job, "canceled")
    wrap_up(service, job)
    return job


def wrap_up(service: Service, job: Job) -> None:
    """What follows a finish. If this is cut short, the job's pending check does it instead."""
    try:
        service.files.delete(inputs_folder(job.id))
        if job.webhook_due:
            service.chores.send(Message(task="check", id=job.id))
    except Exception:
        log.exception("wrapping up is left to the check", job_id=job.id)


def inputs_folder(job_id: str) -> str:
    return f"inputs/{job_id}"


def results_folder(job_id: str) -> str:
    return f"results/{job_id}"


def copies_folder(job_id: str) -> str:
    return f"copies/{job_id}"
