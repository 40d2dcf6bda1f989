"""Accounts take turns at the workers, and all visitors count as one account.

A message only wakes a worker, and the database says which job is next. SQS's own fair queues are approximate, and
would leave a local server to do the same another way.
"""

import time

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from deepconvart.service.adapters.database import lock
from deepconvart.service.adapters.queues import Message
from deepconvart.service.context import Service
from deepconvart.service.tables import Job

QUEUED = Job.turn.is_not(None), Job.finished_at.is_(None)


def enqueue(service: Service, job_id: str) -> None:
    """A job joins the round that is being served, or the one after its account's last job."""
    with service.database.transaction() as session:
        lock(session, "turns")
        job = session.get(Job, job_id, with_for_update=True)
        if job is None or job.finished:
            return
        if job.turn is None:
            current = session.scalar(select(func.min(Job.turn)).where(*QUEUED, Job.status == "starting"))
            last = session.scalar(select(func.max(Job.turn)).where(*QUEUED, Job.account_id == job.account_id))
            job.turn = max(current or 0, (last or 0) + 1)
    service.jobs.send(Message(task="paint_next", id=job_id))


def next_job(session: Session) -> Job | None:
    """Locked."""
    waiting = select(Job).where(*QUEUED, Job.leased_until < time.time())
    return session.scalar(waiting.order_by(Job.turn, Job.id).limit(1).with_for_update())
