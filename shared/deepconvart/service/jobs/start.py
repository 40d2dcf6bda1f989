"""Getting a new job under way."""

import time

from deepconvart.service.adapters.queues import Message
from deepconvart.service.context import Service
from deepconvart.service.jobs import gpu, lifecycle
from deepconvart.service.jobs.queueing import enqueue
from deepconvart.service.jobs.run import run_job
from deepconvart.service.logs import log
from deepconvart.service.orders.base import Order
from deepconvart.service.tables import Job


def start(service: Service, job: Job, order: Order, here: bool) -> Job:
    """Run it here and now, or send it to a worker. It is paid for, so a failure is left to its check, not raised."""
    if job.finished or job.attempt or job.gpu_until:  # a repeated request
        return job
    try:
        if here:
            run_job(service, job.id)
            return lifecycle.load(service, job.id)
        if service.gpu and gpu.suits(service, order, job.cost) and gpu.reserve(service):
            service.gpu.send(Message(task="paint", id=job.id))
            with service.database.transaction() as session:
                row = lifecycle.existing(lifecycle.locked(session, job.id))
                row.gpu_until = time.time() + service.config.gpu_wait_seconds
        elif job.seconds <= service.config.job_seconds:
            enqueue(service, job.id)
    except Exception:
        log.exception("starting is left to the check", job_id=job.id)
    return job
