"""A job's result: a lossless original, and the copies that are made from it."""

import time
from io import BytesIO

from PIL import Image
from pydantic import BaseModel

from deepconvart.images import Picture
from deepconvart.images.decode import read_picture
from deepconvart.images.encode import FORMATS, encode
from deepconvart.images.resize import shrink
from deepconvart.service import rations
from deepconvart.service.context import Service
from deepconvart.service.jobs import lifecycle
from deepconvart.service.problems import Problem
from deepconvart.service.rations import Caller
from deepconvart.service.tables import Job


class Result(BaseModel):
    width: int
    height: int
    format: str  # of the copy that is handed out by default


def store(service: Service, job: Job, painting: Picture) -> Result:
    image = painting.to_image()
    result = Result(width=image.width, height=image.height, format="jpg" if painting.alpha is None else "png")
    for format in {"png", result.format}:
        service.files.put(_key(job, format), encode(image, FORMATS[format]))
    return result


def default_key(job: Job) -> str | None:
    return _key(job, job.result["format"]) if job.result and not is_expired(job) else None


def is_expired(job: Job) -> bool:
    return job.expires_at is not None and job.expires_at < time.time()


def result_of(job: Job) -> Result:
    if job.result is None:
        raise Problem("no_output", f"The job has no output: its status is {job.status}.")
    if is_expired(job):
        raise Problem("expired", "This result has expired and been deleted.")
    return Result.model_validate(job.result)


def copy(service: Service, caller: Caller, job: Job, size: int | None, format: str | None) -> tuple[str, int]:
    """The key and length of a copy with this long side, which is made the first time that it is asked for."""
    result = result_of(job)
    full, format = max(result.width, result.height), format or result.format
    if size and size > full:
        raise Problem("invalid_output", f"This result's long side is {full}. A larger one is a new job.")
    key = _key(job, format, None if size == full else size)
    length = service.files.size(key)
    if length is None:
        rations.spend(service, caller, seconds=result.width * result.height * 0.1e-6)
        data = encode(shrink(original(service, job), size or full).to_image(), FORMATS[format])
        service.files.put(key, data)
        length = len(data)
        _undo_if_deleted(service, job)
    rations.spend(service, caller, sent=length)
    return key, length


def original(service: Service, job: Job) -> Picture:
    result_of(job)
    try:  # opened here, since a result may be larger than an upload
        return read_picture(Image.open(BytesIO(service.files.get(_key(job, "png")))))
    except FileNotFoundError:
        raise Problem("expired", "This result has been deleted.") from None


def attempt_folder(job: Job) -> str:
    """A worker that has lost its lease may still be writing, so each attempt has its own."""
    return f"{lifecycle.results_folder(job.id)}/{job.attempt}"


def _key(job: Job, format: str, size: int | None = None) -> str:
    return f"{attempt_folder(job)}/painting{f'-{size}' if size else ''}.{format}"


def _undo_if_deleted(service: Service, job: Job) -> None:
    with service.database.transaction() as session:
        current = lifecycle.locked(session, job.id)
    if current is None:
        service.files.delete(lifecycle.results_folder(job.id))
    lifecycle.existing(current)
