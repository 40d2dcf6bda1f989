"""Accounts take turns at the workers, and all visitors count as one account.

A message only wakes a worker, and the database says which job is next. SQS's own fair queues are approximate, and
would leave a local server to do the same another way.
"""

import time

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from deepconvart.service.tables import Job

QUEUED = Job.turn.is_not(None), Job.finished_at.is_(None)


def next_turn(session: Session, account_id: str | None) -> int:
    """Return the round that a new job joins: the one being served, or the one after its account's last job."""
    current = session.scalar(select(func.min(Job.turn)).where(*QUEUED, Job.status == "starting"))
    last = session.scalar(select(func.max(Job.turn)).where(*QUEUED, Job.account_id == account_id))
    return max(current or 0, (last or 0) + 1)


def next_job(session: Session) -> Job | None:
    """Return the waiting job whose turn it is, locked."""
    waiting = select(Job).where(*QUEUED, Job.leased_until < time.time())
    return session.scalar(waiting.order_by(Job.turn, Job.id).limit(1).with_for_update())
