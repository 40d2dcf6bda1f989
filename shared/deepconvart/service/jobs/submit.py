"""Accepting a job."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from deepconvart.service import rations
from deepconvart.service.billing import ledger
from deepconvart.service.context import Service
from deepconvart.service.jobs import gpu
from deepconvart.service.jobs.lifecycle import inputs_folder
from deepconvart.service.orders.base import Order
from deepconvart.service.problems import Problem
from deepconvart.service.rations import Caller
from deepconvart.service.seams.database import lock
from deepconvart.service.seams.queues import Message
from deepconvart.service.signing import new_id
from deepconvart.service.tables import Job
from deepconvart.service.webhooks import check_destination


def submit(
    service: Service, caller: Caller, order: Order, site: str, webhook: str | None, idempotency_key: str | None
) -> Job:
    """Record and charge a job, or find the one that has this idempotency key. Nothing is painted here."""
    _check_allowed(service, caller, order, webhook)
    job = Job(
        id=new_id("job"),
        account_id=caller.account_id,
        idempotency=idempotency_key and service.signer.sign(caller.identity, idempotency_key),
        fingerprint=order.fingerprint,
        recipe=order.recipe.model_dump(),
        cost=ledger.price(service.config, order.tier, order.effort.megapixels) if caller.account_id else 0,
        seconds=order.effort.seconds,
        site=site,
        webhook=webhook,
    )
    with service.database.transaction() as session:  # first, so that a sleeping database costs no allowance
        session.connection()
        if earlier := _earlier(session, job):
            return earlier
    if job.seconds > service.config.job_seconds and not gpu.suits(service, order, job.cost):
        raise Problem("too_slow", "This job could not finish in a worker's time. Ask for a smaller size, or send less.")
    rations.take_job(service, caller, order.effort.seconds)

    # The job gets its own copies: an upload could be replaced after it has been priced.
    for index, file in enumerate(order.files):
        service.files.put(f"{inputs_folder(job.id)}/{index}", file)
    try:
        earlier = _record(service, job)
    except Problem as problem:
        if problem.code != "database_waking":  # then it may have committed after all
            service.files.delete(inputs_folder(job.id))
        raise
    if earlier:
        service.files.delete(inputs_folder(job.id))
    return earlier or job


def _record(service: Service, job: Job) -> Job | None:
    with service.database.transaction() as session:
        if earlier := _earlier(session, job):
            return earlier
        if job.account_id:
            ledger.post(session, job.account_id, -job.cost, "charge", job.id)
        session.add(job)
        # Sent before the commit, so that no job exists without a check to see it through.
        service.chores.send(Message(task="check", id=job.id), delay=service.config.lease_seconds)
    return None


def _earlier(session: Session, job: Job) -> Job | None:
    if not job.idempotency:
        return None
    lock(session, job.idempotency)
    earlier = session.scalar(select(Job).filter_by(idempotency=job.idempotency))
    if earlier and (earlier.fingerprint, earlier.webhook) != (job.fingerprint, job.webhook):
        raise Problem("idempotency_conflict", "This Idempotency-Key was used for a different request.")
    return earlier


def _check_allowed(service: Service, caller: Caller, order: Order, webhook: str | None) -> None:
    config, tier = service.config, order.tier
    config.require(tier)
    if not (caller.account_id or config.opens(tier)):
        raise Problem("key_required", f"{tier.name} needs an API key.")
    if webhook:
        if not caller.account_id:
            raise Problem("key_required", "A webhook needs an API key, whose account's secret signs it.")
        check_destination(webhook)
