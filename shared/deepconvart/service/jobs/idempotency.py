"""Finding the job that an Idempotency-Key has made already."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from deepconvart.service.adapters.database import lock
from deepconvart.service.context import Service
from deepconvart.service.quotas import Caller
from deepconvart.service.tables import Job


def key_digests(service: Service, caller: Caller, key: str) -> list[str]:
    """The first is stored with a new job. A job from before the secret was replaced has one of the others."""
    lasting = bool(caller.account_id)  # an address, which could be guessed, needs the secret to hide it
    return [mark for identity in caller.identities for mark in service.signer.signatures(identity, key, lasting)]


def find(session: Session, marks: list[str]) -> Job | None:
    if not marks:
        return None
    lock(session, marks[0])
    return session.scalar(select(Job).where(Job.idempotency.in_(marks)).order_by(Job.id))


def repeated(service: Service, caller: Caller, key: str, request: str) -> Job | None:
    """The job of this very request."""
    with service.database.transaction() as session:
        job = find(session, key_digests(service, caller, key))
    return job if job and job.request == request else None
