"""/jobs."""

import time
from functools import partial
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal
from urllib.parse import urljoin

import anyio
from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel

from deepconvart.errors import ServiceError
from deepconvart.images.encode import FORMATS
from deepconvart.service import quotas
from deepconvart.service.api.dependencies import (
    AccountIdDep,
    CallerDep,
    IdempotencyKey,
    OwnerDep,
    OwnJobDep,
    ServiceDep,
    SiteDep,
    SubmitterDep,
    UnmeteredCallerDep,
)
from deepconvart.service.api.error_handlers import error_response
from deepconvart.service.api.forms import FieldsDep, JobForm, documented, parse_with_settings
from deepconvart.service.api.negotiation import IMAGE_REPLY, MAX_WAIT, Accept, wait_seconds, wanted_format, wants_image
from deepconvart.service.api.submission import read_job, submit_request
from deepconvart.service.context import Service
from deepconvart.service.jobs import idempotency, lifecycle, outputs, records
from deepconvart.service.jobs.delete import delete_job
from deepconvart.service.jobs.runners.base import QUICK_SECONDS, JobRunner
from deepconvart.service.jobs.runners.image import ImageRunner
from deepconvart.service.jobs.view import JobView, view_job
from deepconvart.service.logs import log
from deepconvart.service.quotas import Caller
from deepconvart.service.tables import Job

INLINE_BYTES = 4_000_000  # in base64, with headers, this fits Lambda's 6 MB
REDIRECT_SECONDS = 60
POLL_SECONDS = 0.25

Prefer = Annotated[str, Header(description=f"`wait=N` holds the reply until the job ends, {MAX_WAIT} s at most.")]
router = APIRouter(prefix="/jobs", tags=["jobs"])


class JobPage(BaseModel):
    items: list[JobView]
    next: str | None


@router.post("", status_code=201, response_model=JobView, openapi_extra=documented(JobForm), responses=IMAGE_REPLY)
async def create(
    request: Request,
    service: ServiceDep,
    caller: SubmitterDep,
    site: SiteDep,
    fields: FieldsDep,
    accept: Accept = "",
    prefer: Prefer = "",
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Paint a photo or a video. With `Accept: image/*` the reply is the picture, or a 303 to it."""
    form, as_image = parse_with_settings(JobForm, fields), wants_image(accept)
    prefer_async = "respond-async" in prefer.lower() and not as_image

    def read() -> JobRunner[Any]:
        runner = read_job(service, caller, form, still=as_image)
        if as_image and isinstance(runner, ImageRunner):
            service.config.require(runner.tier)
            _check_inline(runner, wanted_format(accept) or "png")
        return runner

    def inline(runner: JobRunner[Any]) -> bool:
        # On Lambda, a job that began too late in its request would be cut off.
        in_time = time.monotonic() + runner.estimate.seconds < request.state.started + MAX_WAIT
        return runner.is_quick and in_time and not prefer_async

    job = await submit_request(request, caller, site, form, idempotency_key, read, inline)
    job = await _wait(request, service, caller, job, MAX_WAIT if as_image else wait_seconds(prefer))
    if as_image:
        return await anyio.to_thread.run_sync(_send_picture, service, caller, site, job, wanted_format(accept))
    view = view_job(service, job, site)
    return JSONResponse(view.model_dump(mode="json"), 201, {"Location": view.urls.get})


@router.post("/wake", status_code=204)
def wake(service: ServiceDep, _: CallerDep) -> None:
    """Wake the database, which may be paused, because a job is on its way."""
    service.database.wake()


@router.get("")
def list_jobs(
    service: ServiceDep,
    account_id: AccountIdDep,
    site: SiteDep,
    cursor: Annotated[str | None, Query(pattern=r"^\w{1,64}$")] = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> JobPage:
    """The account's jobs, newest first."""
    page = records.list_jobs(service, account_id, cursor, limit)
    return JobPage(items=[view_job(service, job, site) for job in page.rows], next=page.next)


@router.get("/lookup")
def lookup(
    service: ServiceDep, caller: OwnerDep, site: SiteDep, idempotency_key: Annotated[str, Header(max_length=255)]
) -> JobView:
    """Find the job that an `Idempotency-Key` made, if its reply was lost."""
    return view_job(service, idempotency.lookup(service, caller, idempotency_key), site)


@router.get("/{job_id}")
async def get(
    request: Request,
    service: ServiceDep,
    caller: UnmeteredCallerDep,
    site: SiteDep,
    job: OwnJobDep,
    prefer: Prefer = "",
) -> JobView:
    return view_job(service, await _wait(request, service, caller, job, wait_seconds(prefer)), site)


@router.post("/{job_id}/cancel")
def cancel(service: ServiceDep, site: SiteDep, job: OwnJobDep) -> JobView:
    """Refunded if the work had not begun. A finished job stays as it is."""
    return view_job(service, lifecycle.cancel(service, job.id), site)


@router.delete("/{job_id}", status_code=204)
def delete(service: ServiceDep, job: OwnJobDep) -> None:
    """Cancel the job, withdraw it from the gallery, and delete its files and the uploads that it used."""
    delete_job(service, job.id)


@router.get("/{job_id}/sketch", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def sketch(service: ServiceDep, caller: UnmeteredCallerDep, job: OwnJobDep) -> Response:
    """The work so far, for a method that refines its picture."""
    return Response(outputs.sketch(service, caller, job), media_type="image/jpeg")


@router.get("/{job_id}/output", response_class=Response, responses=IMAGE_REPLY)
async def output(
    request: Request,
    service: ServiceDep,
    caller: UnmeteredCallerDep,
    site: SiteDep,
    job: OwnJobDep,
    size: Annotated[int | None, Query(ge=16, description="A long side, up to the result's.")] = None,
    format: Literal["jpg", "jpeg", "png", "webp"] | None = None,
    wait: Annotated[bool, Query(description="If the job is unfinished, wait, and redirect here until it is.")] = False,
) -> Response:
    """The result, or a 303 to it if it is large."""
    if wait and not (job := await _wait(request, service, caller, job, MAX_WAIT)).finished:
        return RedirectResponse(f"{site}{request.url.path}?{request.url.query}", 303)
    name = "jpg" if format == "jpeg" else format
    return await request.app.state.file_limiter.run(lambda: _send_output(service, caller, site, job, size, name))


def _check_inline(runner: ImageRunner, format: str) -> None:
    """Refuse a job whose picture could not be the reply."""

    def fits(other: ImageRunner) -> bool:
        return other.is_quick and max(other.size) <= FORMATS[format].max_side

    if not fits(runner):
        advice = runner.advice(fits)
        outputs.check_format(runner.size, format, advice)
        detail = f"Only a job of under {QUICK_SECONDS} s answers with its picture. Ask for JSON, and poll."
        raise ServiceError("too_slow", detail).with_advice(advice)


async def _wait(request: Request, service: Service, caller: Caller, job: Job, seconds: float) -> Job:
    """Wait for the job to end. If waiting is not possible, return the job as it was."""
    try:
        if seconds and not job.finished:  # on Lambda, waiting costs as much as painting
            await anyio.to_thread.run_sync(partial(quotas.spend_as_owner, service, caller, seconds=seconds))
        while not job.finished and time.monotonic() < request.state.started + seconds:
            await anyio.sleep(POLL_SECONDS)
            job = await anyio.to_thread.run_sync(records.load, service, job.id)
    except ServiceError as problem:
        if problem.code == "not_found":
            raise
    return job


def _send_picture(service: Service, caller: Caller, site: str, job: Job, format: str | None) -> Response:
    """Reply with the job's picture, its error or a redirect. The job has been paid for, so every reply names it."""
    url = view_job(service, job, site).urls.output
    reply: Response
    if job.error:
        reply = error_response(None, ServiceError(job.error.code, job.error.detail))
    elif not job.finished:  # not an error: a client would send it again, and pay again
        reply = RedirectResponse(_with_query(url, format), 303)
    else:
        try:
            reply = _send_output(service, caller, site, job, None, format)
        except Exception as error:  # the same, so the caller is led to where asking again is free
            log.warning("the picture is left to its link", job_id=job.id, cause=repr(error))
            reply = RedirectResponse(_with_query(url, format), 303)
    reply.headers.update({"Content-Location": url, "X-Job-Id": job.id, "X-Cost": str(job.cost)})
    return reply


def _with_query(output_url: str, format: str | None) -> str:
    return f"{output_url}{'&' if '?' in output_url else '?'}wait=true{f'&format={format}' if format else ''}"


def _send_output(
    service: Service, caller: Caller, site: str, job: Job, size: int | None, format: str | None
) -> Response:
    key, length = outputs.copy(service, caller, job, size, format)
    if length > INLINE_BYTES:
        return RedirectResponse(urljoin(site, service.files.download_url(key, REDIRECT_SECONDS)), 303)
    path = PurePosixPath(key)
    disposition = {"Content-Disposition": f'inline; filename="{path.name}"'}
    return Response(outputs.read(service, key), media_type=outputs.media_type(path.suffix), headers=disposition)
