"""Reading a request, whether multipart or JSON. Its fields are made from the methods' settings."""

from collections.abc import AsyncIterator
from math import inf
from typing import Annotated, Any, Literal

from fastapi import Depends, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, create_model
from starlette.datastructures import UploadFile

from deepconvart.errors import StyleError
from deepconvart.images.decode import demuxer_of
from deepconvart.methods import DEFAULT_METHOD, METHODS, configure, flat_settings
from deepconvart.service import styles, uploads
from deepconvart.service.api.dependencies import ServiceDep
from deepconvart.service.api.validation import Body, parse
from deepconvart.service.context import Service
from deepconvart.service.orders.base import Order
from deepconvart.service.orders.picture import PictureOrder
from deepconvart.service.orders.video import VideoOrder
from deepconvart.service.problems import Problem
from deepconvart.service.quotas import Caller
from deepconvart.service.recipes import Ingredient, Recipe
from deepconvart.settings import takes_images

MAX_STYLES = 4


def _one_source(value: Any) -> Any:
    if not isinstance(value, UploadFile | str):
        raise ValueError("should be one file, or text")
    return value


Source = Annotated[
    UploadFile | str, BeforeValidator(_one_source), WithJsonSchema({"type": "string", "format": "binary"})
]
Sources = Annotated[list[Source], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
Webhook = Annotated[str | None, Field(max_length=2000, description="An HTTPS URL that is sent the job when it ends.")]


class AnyFields(Body):
    model_config = ConfigDict(extra="allow")


class Form(Body):
    model_config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)


class LearningForm(Form):
    image: Source = Field(description="The painting: a file, or an upload's id.")
    webhook: Webhook = None


class PhotoForm(Form):
    photo: Source = Field(description="A file, or an upload's id.")


class RegionsForm(PhotoForm):
    count: int = Field(default=5, description="How many regions to look for.")


class StyledForm(PhotoForm):
    style: Sources = Field(
        min_length=1,
        max_length=MAX_STYLES,
        description="A style's name, a file or an upload's id. Repeat it to blend; text may end in `:WEIGHT`.",
    )
    blend: Annotated[
        list[float] | None, BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
    ] = Field(default=None, description="A weight for each style, as in `2,1`: the way to weight a file.")
    method: str = Field(default=DEFAULT_METHOD, json_schema_extra={"enum": [*METHODS]})


_ATTACHED = [name for name, field in flat_settings().items() if takes_images(field)]
_SETTINGS: dict[str, Any] = {
    name: (Sources, Field(default=[], max_length=MAX_STYLES, description=field.description))
    if name in _ATTACHED
    else (field.annotation, field)
    for name, field in flat_settings().items()
}
PreviewForm = create_model("PreviewForm", __base__=StyledForm, **_SETTINGS)
_VIDEO = "The format of a video. By default a movie becomes `mp4`, and an animation a picture."
_JOB_OPTIONS: dict[str, Any] = {
    "video": (Literal["mp4", "mov", "webm", "gif", "webp"] | None, Field(default=None, description=_VIDEO)),
    "webhook": (Webhook, None),
}
JobForm = create_model("JobForm", __base__=PreviewForm, **_JOB_OPTIONS)


async def _fields(request: Request, service: ServiceDep) -> AsyncIterator[dict[str, Any]]:
    """Files wait on disk until the request has its turn."""
    if request.headers.get("content-type", "").lower().startswith("application/json"):
        yield parse(AnyFields, await request.body()).model_extra or {}
        return
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        request.state.body_limit = service.config.max_request_bytes
    async with request.form(max_files=2 + 2 * MAX_STYLES, max_fields=50, max_part_size=10_000) as form:
        given = {name: [value for value in form.getlist(name) if value != ""] for name in form}
        yield {name: values[0] if len(values) == 1 else values for name, values in given.items() if values}


FieldsDep = Annotated[dict[str, Any], Depends(_fields, scope="function")]


def documented(form: type[BaseModel]) -> dict[str, Any]:
    """The OpenAPI request body of a route that reads `FieldsDep`."""
    content = {kind: {"schema": form.model_json_schema()} for kind in ("multipart/form-data", "application/json")}
    return {"requestBody": {"required": True, "content": content}}


def read_source(service: Service, caller: Caller, source: UploadFile | str, field: str = "photo") -> bytes:
    if isinstance(source, UploadFile):
        return source.file.read()
    if not uploads.is_upload_id(source):
        raise Problem(
            "invalid_request", f"{field} must be a file or an upload's id. With curl, write -F {field}=@FILE."
        )
    return uploads.read(service, caller, source)


def read_job_order(service: Service, caller: Caller, form: StyledForm, still: bool) -> Order:
    """If a `still` is wanted, a movie gives its first frame."""
    order, format = read_picture_order(service, caller, form), dict(form)["video"]
    if format and still:
        raise Problem("invalid_request", "A video comes as a job: ask for JSON, not for an image.")
    if format or (demuxer_of(order.files[0]) and not still):
        return VideoOrder(order.recipe.model_copy(update={"kind": "video", "format": format or "mp4"}), order.files)
    return order


def read_picture_order(service: Service, caller: Caller, form: StyledForm) -> PictureOrder:
    _, settings = configure(form.method, {name: x for name, x in form if name in _SETTINGS and name not in _ATTACHED})
    sources, weights = zip(*map(_split_weight, form.style), strict=True)
    if form.blend is not None and (len(form.blend) != len(sources) or set(weights) != {1}):
        raise StyleError("blend needs one weight for each style, and the styles no weights of their own")
    if not all(0 <= weight < inf for weight in form.blend or weights):
        raise Problem("invalid_request", f"A weight in {'blend' if form.blend else 'style'} should be 0 or more")
    if not any(form.blend or weights):
        raise StyleError("At least one style's weight must be above 0")

    ingredients, files = [], [read_source(service, caller, form.photo)]
    for source, weight in zip(sources, form.blend or weights, strict=True):
        if _is_name(source):
            ingredient, file = styles.find(service, caller.account_id, source, weight)
        else:
            ingredient, file = Ingredient(name=None, weight=weight), read_source(service, caller, source)
        ingredients.append(ingredient)
        files += [] if file is None else [file]

    attached = [(name, source) for name in _ATTACHED for source in dict(form)[name]]
    given = [form.photo, *sources, *(source for _, source in attached)]
    recipe = Recipe(
        method=form.method,
        settings=settings.model_dump(),
        styles=ingredients,
        attachments=[name for name, _ in attached],
        uploads=[each for each in given if isinstance(each, str) and not _is_name(each)],
    )
    return PictureOrder(recipe, [*files, *(read_source(service, caller, source, name) for name, source in attached)])


def _is_name(source: UploadFile | str) -> bool:
    return isinstance(source, str) and not uploads.is_upload_id(source)


def _split_weight(source: UploadFile | str) -> tuple[Any, float]:
    if isinstance(source, UploadFile) or ":" not in source:
        return source, 1
    name, _, weight = source.rpartition(":")
    try:
        return name, float(weight)
    except ValueError:
        raise StyleError(f"The weight in '{source}' must be a number such as 2 or 0.5") from None
