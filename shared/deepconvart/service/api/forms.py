"""Reading a request to paint, whether multipart or JSON. Its fields are made from the methods' settings."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, WithJsonSchema, create_model
from starlette.datastructures import UploadFile

from deepconvart.errors import StyleError
from deepconvart.methods import DEFAULT_METHOD, METHODS, all_settings, configure
from deepconvart.service import uploads
from deepconvart.service.api.callers import TheService
from deepconvart.service.context import Service
from deepconvart.service.orders import Ingredient, Order, Recipe, check_name
from deepconvart.service.problems import Problem
from deepconvart.service.rations import Caller

MAX_STYLES = 4

Source = Annotated[UploadFile | str, WithJsonSchema({"type": "string", "format": "binary"})]


class PhotoForm(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid", allow_inf_nan=False)

    photo: Source = Field(description="A file, or an upload's id.")


class StyledForm(PhotoForm):
    style: Annotated[list[Source], BeforeValidator(lambda value: value if isinstance(value, list) else [value])] = (
        Field(
            min_length=1,
            max_length=MAX_STYLES,
            description="A style's name, a file or an upload's id. Repeat it to blend; text may end in `:WEIGHT`.",
        )
    )
    blend: Annotated[
        list[float] | None, BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
    ] = Field(default=None, description="A weight for each style, as in `2,1`: the way to weight a file.")
    method: str = Field(default=DEFAULT_METHOD, json_schema_extra={"enum": [*METHODS]})


_SETTINGS: dict[str, Any] = {name: (field.annotation, field) for name, field in all_settings().items()}
_WEBHOOK = Field(default=None, max_length=2000, description="An HTTPS URL that is sent the job when it ends.")
PreviewForm = create_model("PreviewForm", __base__=StyledForm, **_SETTINGS)
JobForm = create_model("JobForm", __base__=PreviewForm, webhook=(str | None, _WEBHOOK))


async def _fields(request: Request, service: TheService) -> AsyncIterator[dict[str, Any]]:
    """Files wait on disk until the request has its turn."""
    if request.headers.get("content-type", "").lower().startswith("application/json"):
        yield TypeAdapter(dict[str, Any]).validate_json(await request.body())
        return
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        request.state.body_limit = service.config.max_request_bytes
    async with request.form(max_files=1 + MAX_STYLES, max_fields=50, max_part_size=10_000) as form:
        given = {name: [value for value in form.getlist(name) if value != ""] for name in form}
        yield {name: values[0] if len(values) == 1 else values for name, values in given.items() if values}


Fields = Annotated[dict[str, Any], Depends(_fields, scope="function")]


def documented(form: type[BaseModel]) -> dict[str, Any]:
    """The OpenAPI request body of a route that reads `Fields`."""
    content = {kind: {"schema": form.model_json_schema()} for kind in ("multipart/form-data", "application/json")}
    return {"requestBody": {"required": True, "content": content}}


def read_source(service: Service, caller: Caller, source: UploadFile | str) -> bytes:
    if isinstance(source, UploadFile):
        return source.file.read()
    if not uploads.is_upload_id(source):
        raise Problem("invalid_request", "photo must be a file or an upload's id. With curl, write -F photo=@FILE.")
    return uploads.read(service, caller, source)


def read_order(service: Service, caller: Caller, form: StyledForm) -> Order:
    _, settings = configure(form.method, {name: value for name, value in form if name in _SETTINGS})
    sources, weights = zip(*map(_split_weight, form.style), strict=True)
    if form.blend is not None and (len(form.blend) != len(sources) or set(weights) != {1}):
        raise StyleError("blend needs one weight for each style, and the styles no weights of their own")
    if not any(form.blend or weights):
        raise StyleError("At least one style's weight must be above 0")

    names = [check_name(service, each) if _is_name(each) else None for each in sources]
    images = [form.photo, *(each for each in sources if not _is_name(each))]
    recipe = Recipe(
        method=form.method,
        settings=settings.model_dump(),
        styles=[Ingredient(name=name, weight=w) for name, w in zip(names, form.blend or weights, strict=True)],
        uploads=[each for each in images if isinstance(each, str)],
    )
    return Order(recipe, [read_source(service, caller, each) for each in images])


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
