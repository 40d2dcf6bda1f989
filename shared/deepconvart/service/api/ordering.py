"""What the routes that make a job share."""

import hashlib
import json
from collections.abc import Callable

from fastapi import Request
from starlette.datastructures import UploadFile

from deepconvart.service import quotas
from deepconvart.service.api.forms import Form
from deepconvart.service.context import Service
from deepconvart.service.jobs import idempotency
from deepconvart.service.jobs.start import start
from deepconvart.service.jobs.submit import submit
from deepconvart.service.orders.base import Order
from deepconvart.service.quotas import Caller
from deepconvart.service.tables import Job


async def place_order(
    request: Request,
    caller: Caller,
    site: str,
    form: Form,
    key: str | None,
    read: Callable[[], Order],
    here: Callable[[Order], bool] = lambda _: False,
) -> Job:
    """The new job, or the one that this request made before. `here` says whether to run it in this request."""
    service: Service = request.app.state.service

    def accept() -> Job:
        digest = None
        if key:  # before the uploads are read, since they may be gone
            if earlier := idempotency.repeated(service, caller, key, digest := _digest(request, form)):
                return earlier
            quotas.spend(service, caller, requests=1)
        order = read()
        job = submit(service, caller, order, site, dict(form)["webhook"], key or None, digest)
        return start(service, job, order, here(order))

    limiter = request.app.state.paid_job_limiter if caller.account_id else request.app.state.visitor_job_limiter
    return await limiter.run(accept, caller.identity)


def _digest(request: Request, form: Form) -> str:
    def of_file(upload: UploadFile) -> list[str]:
        digest = hashlib.sha256(upload.file.read()).hexdigest()
        upload.file.seek(0)
        return [digest]

    sent = {name: value for name, value in form if name in form.model_fields_set}
    return hashlib.sha256(json.dumps([request.url.path, sent], sort_keys=True, default=of_file).encode()).hexdigest()
