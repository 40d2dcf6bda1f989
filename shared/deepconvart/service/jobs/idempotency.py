"""Finding the job that an Idempotency-Key has made already."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from deepconvart.service.adapters.database import lock
from deepconvart.service.context import Service
from deepconvart.service.quotas import Caller
from deepconvart.service.tables import Job


def key_digests(service: Service, caller: Caller, key: str) -> list[str]:
    """Return a key's digest under each secret.

    The first is stored with a new job, and older jobs may have the others.
    """
    lasting = bool(caller.account_id)  # an address, which could be guessed, needs the secret to hide it
    return [digest for identity in caller.identities for digest in service.signer.signatures(identity, key, lasting)]


def find(session: Session, digests: list[str]) -> Job | None:
    if not digests:
        return None
    lock(session, digests[0])
    return session.scalar(select(Job).where(Job.idempotency.in_(digests)).order_by(Job.id))


def repeated(service: Service, caller: Caller, key: str, request: str) -> Job | None:
    """Return the job that this very request made before, if there is one."""
    with service.database.transaction() as session:
        job = find(session, key_digests(service, caller, key))
    return job if job and job.request == request else None
