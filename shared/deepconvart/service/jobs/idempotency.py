"""Finding the job that an Idempotency-Key has made already."""

import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from deepconvart.errors import ServiceError
from deepconvart.service.adapters.database import lock
from deepconvart.service.context import Service
from deepconvart.service.jobs.records import existing
from deepconvart.service.quotas import Caller
from deepconvart.service.tables import Job

# Such a key finds a visitor's job from any address, since no one else can guess it.
SECRET_KEY = re.compile(r"secret_[0-9A-Za-z]{32,}")


def key_digests(service: Service, caller: Caller, key: str) -> list[str]:
    """Return a key's digest under each secret. The first is stored with a new job, and older jobs may have the rest."""
    if not caller.account_id and SECRET_KEY.fullmatch(key):
        return service.signer.signatures("visitors", key, lasting=True)
    lasting = bool(caller.account_id)  # an address, which could be guessed, needs the secret to hide it
    return [digest for identity in caller.identities for digest in service.signer.signatures(identity, key, lasting)]


def lookup(service: Service, caller: Caller, key: str) -> Job:
    """Return the job that a key made. Visitors may share an address, so theirs must be a secret one."""
    if not (caller.account_id or SECRET_KEY.fullmatch(key)):
        detail = "Without an API key, the Idempotency-Key must be secret_ and 32 or more random letters and digits."
        raise ServiceError("invalid_request", detail)
    with service.database.transaction() as session:
        return existing(find(session, key_digests(service, caller, key)))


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
