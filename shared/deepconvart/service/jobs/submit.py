"""Accepting a job."""

from sqlalchemy.orm import Session

from deepconvart.service import quotas
from deepconvart.service.adapters.queues import Message
from deepconvart.service.billing import ledger
from deepconvart.service.context import Service
from deepconvart.service.jobs import gpu, idempotency
from deepconvart.service.jobs.lifecycle import RECORDING_SECONDS, inputs_folder
from deepconvart.service.orders.base import Order
from deepconvart.service.problems import Problem
from deepconvart.service.quotas import Caller
from deepconvart.service.signing import age_of, new_id
from deepconvart.service.tables import Job
from deepconvart.service.webhooks import check_destination


def submit(
    service: Service,
    caller: Caller,
    order: Order,
    site: str,
    webhook: str | None,
    idempotency_key: str | None,
    request: str | None = None,
) -> Job:
    """Record and charge a job, or find the one that has this idempotency key. Nothing is painted here."""
    _check_allowed(service, caller, order, webhook)
    marks = idempotency.key_digests(service, caller, idempotency_key) if idempotency_key else []
    job = Job(
        account_id=caller.account_id,
        idempotency=marks[0] if marks else None,
        fingerprint=order.fingerprint,
        request=request,
        recipe=order.recipe.model_dump(),
        cost=ledger.price(service.config, order.tier, order.estimate_cost.megapixels) if caller.account_id else 0,
        seconds=order.estimate_cost.seconds,
        site=site,
        webhook=webhook,
    )
    with service.database.transaction() as session:  # first, so that a sleeping database costs no allowance
        session.connection()
        if earlier := _earlier(session, job, marks):
            return earlier
    if job.seconds > service.config.job_seconds and not gpu.suits(service, order, job.cost):
        detail = "This job could not finish in a worker's time. Ask for a smaller size, or send less."
        advice = order.advice(lambda other: other.estimate_cost.seconds <= service.config.job_seconds)
        raise Problem("too_slow", detail).advising(advice)
    quotas.spend(service, caller, seconds=order.checking_seconds, received=sum(map(len, order.files)))
    order.check()

    job.id, job.ration = new_id("job"), _take_ration(service, caller, order)
    if caller.account_id and order.unstyled:
        job.ration = quotas.take_free_job(service, caller.account_id, order.estimate_cost.megapixels)
        job.cost = 0 if job.ration else job.cost
    try:
        earlier = _record(service, job, order, marks)
    except Exception as error:
        if not (isinstance(error, Problem) and error.code == "database_waking"):  # then it may have committed
            _undo(service, job)
        raise
    if earlier:
        _undo(service, job)
    return earlier or job


def _take_ration(service: Service, caller: Caller, order: Order) -> quotas.QuotaUsage:
    def fits(other: Order) -> bool:
        sending = quotas.request_units(1, other.checking_seconds, sum(map(len, other.files)))  # is spent again
        return quotas.has_room_for_job(
            service, caller, other.estimate_cost.seconds, other.estimate_cost.megapixels, sending
        )

    try:
        return quotas.take_job(service, caller, order.estimate_cost.seconds, order.estimate_cost.megapixels)
    except Problem as refusal:
        raise refusal.advising(order.advice(fits)) from None


def _record(service: Service, job: Job, order: Order, marks: list[str]) -> Job | None:
    # Sent first, so that neither a job nor its files exist without a check to see to them.
    service.chores.send(Message(task="check", id=job.id), delay=service.config.lease_seconds)
    # The job gets its own copies: an upload could be replaced after it has been priced.
    for index, file in enumerate(order.files):
        service.files.put(f"{inputs_folder(job.id)}/{index}", file)
    with service.database.transaction() as session:
        if earlier := _earlier(session, job, marks):
            return earlier
        if job.account_id:
            ledger.post(session, job.account_id, -job.cost, "charge", job.id)
        if age_of(job.id) > RECORDING_SECONDS / 2:  # its check is about to give up on it
            raise Problem("busy", "Storing the pictures took too long. Try again in a moment.", retry_after=10)
        session.add(job)
    return None


def _undo(service: Service, job: Job) -> None:
    quotas.release(service, job.ration or {})
    service.files.delete(inputs_folder(job.id))


def _earlier(session: Session, job: Job, marks: list[str]) -> Job | None:
    earlier = idempotency.find(session, marks)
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
