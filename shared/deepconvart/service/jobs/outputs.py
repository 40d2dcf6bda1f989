"""A job's result: a lossless original, and the copies that are made from it."""

import time
from io import BytesIO

from PIL import Image
from pydantic import BaseModel

from deepconvart.errors import ImageError
from deepconvart.images import Picture, Pixels, Size
from deepconvart.images.decode import read_picture
from deepconvart.images.encode import FORMATS, JPEG, encode
from deepconvart.images.resize import shrink
from deepconvart.service import rations
from deepconvart.service.context import Service
from deepconvart.service.jobs import lifecycle
from deepconvart.service.orders.base import Product
from deepconvart.service.problems import Problem
from deepconvart.service.rations import Caller
from deepconvart.service.tables import Job
from deepconvart.video import formats

SKETCH_SIDE = 768


class Result(BaseModel):
    width: int | None  # a learned style has no size
    height: int | None
    format: str  # of the copy that is handed out by default
    like_photo: bool | None = None  # None if it was not judged

    @property
    def size(self) -> Size:
        return Size(self.width or 0, self.height or 0)


def store(service: Service, job: Job, product: Product) -> Result:
    for format, file in product.files.items():
        service.files.put(_key(job, format), file)
    width, height = product.size or (None, None)
    return Result(width=width, height=height, format=product.format, like_photo=product.like_photo)


def store_sketch(service: Service, job: Job, pixels: Pixels) -> None:
    small = shrink(Picture(pixels, None, Size.of(pixels)), SKETCH_SIDE)
    service.files.put(_sketch_key(job), encode(small.to_image(), JPEG._replace(options={"quality": 80})))


def sketch(service: Service, caller: Caller, job: Job) -> bytes:
    try:
        jpeg = service.files.get(_sketch_key(job))
    except FileNotFoundError:
        raise Problem("no_output", "The job has nothing to show yet.") from None
    rations.spend(service, caller, sent=len(jpeg))
    return jpeg


def media_type(suffix: str) -> str:
    format = (formats.FORMATS | FORMATS).get(suffix.removeprefix("."))
    return format.media_type if format else "application/octet-stream"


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
    if job.recipe.get("kind", "picture") != "picture":
        return _as_made(service, caller, job, result, changed=bool(size) or format not in (None, result.format))
    full, format = max(result.size), format or result.format
    if size and size > full:
        raise Problem("invalid_output", f"This result's long side is {full}. A larger one is a new job.")
    key = _key(job, format, None if size == full else size)
    length = service.files.size(key)
    if length is None:
        rations.spend(service, caller, seconds=result.size.area * 0.1e-6)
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
    except ImageError as error:  # which would blame the caller
        raise RuntimeError("A stored result is damaged") from error


def attempt_folder(job: Job) -> str:
    """A worker that has lost its lease may still be writing, so each attempt has its own."""
    return f"{lifecycle.results_folder(job.id)}/{job.attempt}"


def _as_made(service: Service, caller: Caller, job: Job, result: Result, changed: bool) -> tuple[str, int]:
    if changed:
        raise Problem("invalid_output", "Only a picture can be had in another size or format.")
    length = service.files.size(key := _key(job, result.format))
    if length is None:
        raise Problem("expired", "This result has been deleted.")
    rations.spend(service, caller, sent=length)
    return key, length


def _sketch_key(job: Job) -> str:
    return f"{attempt_folder(job)}/sketch.jpg"


def _key(job: Job, format: str, size: int | None = None) -> str:
    return f"{attempt_folder(job)}/painting{f'-{size}' if size else ''}.{format}"


def _undo_if_deleted(service: Service, job: Job) -> None:
    with service.database.transaction() as session:
        current = lifecycle.locked(session, job.id)
    if current is None:
        service.files.delete(lifecycle.results_folder(job.id))
    lifecycle.existing(current)
