"""From a parsed form to a job's spec and inputs, and from there to a submitted job."""

import hashlib
import json
from collections.abc import Callable
from math import inf
from typing import Any

from fastapi import Request
from starlette.datastructures import UploadFile

from deepconvart.errors import ServiceError, StyleError
from deepconvart.images.signatures import demuxer_of
from deepconvart.methods import configure
from deepconvart.service import quotas, styles, uploads
from deepconvart.service.api.forms import SETTINGS, Form, JobForm, LearningForm, StyledForm
from deepconvart.service.context import Service
from deepconvart.service.jobs import idempotency
from deepconvart.service.jobs.runners.base import JobRunner
from deepconvart.service.jobs.runners.image import ImageRunner
from deepconvart.service.jobs.runners.learn_style import LearnStyleRunner
from deepconvart.service.jobs.runners.video import VideoRunner
from deepconvart.service.jobs.specs import ImageSpec, InputName, LearnStyleSpec, StyleRef, VideoSpec
from deepconvart.service.jobs.submit import Submission, submit
from deepconvart.service.quotas import Caller
from deepconvart.service.tables import Job
from deepconvart.settings import takes_images
from deepconvart.styles.shares import check_weights, parse_weight


async def submit_request(
    request: Request,
    caller: Caller,
    site: str,
    form: JobForm | LearningForm,
    key: str | None,
    read: Callable[[], JobRunner[Any]],
    inline: Callable[[JobRunner[Any]], bool] | None = None,
) -> Job:
    """When the caller's turn comes, `read` the job and submit it, unless this very request has made one before."""
    service: Service = request.app.state.service

    def accept() -> Job:
        digest = _digest(request, form) if key else None
        if key and digest:  # before the uploads are read, since they may be gone
            if earlier := idempotency.repeated(service, caller, key, digest):
                return earlier
            quotas.spend(service, caller, requests=1)
        return submit(service, caller, read(), Submission(site, form.webhook, key, digest, inline))

    limiter = request.app.state.paid_job_limiter if caller.account_id else request.app.state.visitor_job_limiter
    return await limiter.run(accept, caller.identity)


def read_job(service: Service, caller: Caller, form: JobForm, still: bool) -> ImageRunner | VideoRunner:
    """Read an image or video job. If a `still` is wanted, a movie gives its first frame."""
    image = read_image_job(service, caller, form)
    if form.video and still:
        raise ServiceError("invalid_request", "A video comes as a job: ask for JSON, not for an image.")
    if form.video or (demuxer_of(image.source) and not still):
        return VideoRunner(VideoSpec(**dict(image.spec) | {"kind": "video"}, format=form.video or "mp4"), image.inputs)
    return image


def read_image_job(service: Service, caller: Caller, form: StyledForm) -> ImageRunner:
    inputs = _Inputs(service, caller)
    values = {name: value for name, value in form if name in SETTINGS}
    attached = {name: sources for name, sources in values.items() if takes_images(SETTINGS[name])}
    names = {name: [f"{name}-{n}" for n in range(len(sources))] for name, sources in attached.items()}
    # The defaults are stored too, so that the job keeps its look if they change.
    _, settings = configure(form.method, values | names)
    weighted = _weighted_styles(form)
    inputs.add("photo", form.photo)
    chosen = [inputs.add_style(f"style-{n}", *each) for n, each in enumerate(weighted)]
    for setting, sources in attached.items():
        for name, source in zip(names[setting], sources, strict=True):
            inputs.add(name, source, setting)
    spec = ImageSpec(method=form.method, settings=settings, styles=chosen, uploads=inputs.uploads)
    return ImageRunner(spec, inputs.files)


def read_learning_job(service: Service, caller: Caller, form: LearningForm, name: str) -> LearnStyleRunner:
    styles.check_room(service, caller.account_id, name)
    (inputs := _Inputs(service, caller)).add("painting", form.image, "image")
    spec = LearnStyleSpec(name=name, steps=service.config.learning_steps, uploads=inputs.uploads)
    return LearnStyleRunner(spec, inputs.files)


def read_source(service: Service, caller: Caller, source: UploadFile | str, field: str = "photo") -> bytes:
    if isinstance(source, UploadFile):
        return source.file.read()
    if not uploads.is_upload_id(source):
        raise ServiceError(
            "invalid_request", f"{field} must be a file or an upload's id. With curl, write -F {field}=@FILE."
        )
    return uploads.read(service, caller, source)


class _Inputs:
    """Collects a job's files by name, and the ids of the uploads that they came from."""

    def __init__(self, service: Service, caller: Caller) -> None:
        self._service, self._caller = service, caller
        self.files: dict[InputName, bytes] = {}
        self.uploads: list[str] = []

    def add(self, name: InputName, source: UploadFile | str, field: str = "photo") -> None:
        self.files[name] = read_source(self._service, self._caller, source, field)
        if isinstance(source, str):
            self.uploads.append(source)

    def add_style(self, name: InputName, source: UploadFile | str, weight: float) -> StyleRef:
        if isinstance(source, UploadFile) or uploads.is_upload_id(source):
            self.add(name, source, "style")
            return StyleRef(name=None, weight=weight, input=name)
        style, file = styles.find(self._service, self._caller.account_id, source)
        if file is None:
            return StyleRef(name=style, weight=weight)
        self.files[name] = file
        return StyleRef(name=style, weight=weight, learned=True, input=name)


def _weighted_styles(form: StyledForm) -> list[tuple[UploadFile | str, float]]:
    sources, weights = zip(*(parse_weight(x) if isinstance(x, str) else (x, 1) for x in form.style), strict=True)
    if form.blend is not None and (len(form.blend) != len(sources) or set(weights) != {1}):
        raise StyleError("blend needs one weight for each style, and the styles no weights of their own")
    if not all(0 <= weight < inf for weight in form.blend or weights):
        raise ServiceError("invalid_request", f"A weight in {'blend' if form.blend else 'style'} should be 0 or more")
    check_weights(form.blend or weights)
    return list(zip(sources, form.blend or weights, strict=True))


def _digest(request: Request, form: Form) -> str:
    def of_file(upload: UploadFile) -> list[str]:
        digest = hashlib.sha256(upload.file.read()).hexdigest()
        upload.file.seek(0)
        return [digest]

    sent = {name: value for name, value in form if name in form.model_fields_set}
    return hashlib.sha256(json.dumps([request.url.path, sent], sort_keys=True, default=of_file).encode()).hexdigest()
