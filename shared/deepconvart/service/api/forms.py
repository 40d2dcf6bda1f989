"""Reading a request, whether multipart or JSON. Its fields are made from the methods' settings."""

from collections.abc import AsyncIterator
from functools import cache
from typing import Annotated, Any, Literal

from fastapi import Depends, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, create_model
from starlette.datastructures import UploadFile

from deepconvart.methods import DEFAULT_METHOD, METHODS, check_setting_names, flat_settings
from deepconvart.service.api.dependencies import ServiceDep
from deepconvart.service.api.validation import Body, parse
from deepconvart.settings import describe_setting, takes_images

MAX_STYLES = 4
SETTINGS = flat_settings()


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


class JobForm(StyledForm):
    video: Literal["mp4", "mov", "webm", "gif", "webp"] | None = Field(
        default=None, description="The format of a video. By default a movie becomes `mp4`, and an animation a picture."
    )
    webhook: Webhook = None


class MethodChoice(Body):
    model_config = ConfigDict(extra="ignore")

    method: str = DEFAULT_METHOD


def parse_painting_form[F: StyledForm](form: type[F], fields: dict[str, Any]) -> F:
    """Parse a form that also has the settings of the method that it names."""
    method = parse(MethodChoice, fields).method
    given = {name: value for name, value in fields.items() if value is not None or name not in SETTINGS}
    check_setting_names(method, given.keys() & SETTINGS)
    return parse(_with_settings(form, method), given)


@cache
def _with_settings(form: type[BaseModel], method: str | None) -> Any:
    """Add the fields of a method's settings to a form or, without a method, those of every method."""
    fields: dict[str, Any] = {
        name: (Sources, Field(default=[], max_length=MAX_STYLES)) if takes_images(field) else (field.annotation, field)
        for name, field in (METHODS[method].settings.model_fields if method else SETTINGS).items()
    }
    return create_model(form.__name__, __base__=form, **fields)


async def _fields(request: Request, service: ServiceDep) -> AsyncIterator[dict[str, Any]]:
    """Yield a multipart or JSON request's fields. Files stay on disk until the request has its turn."""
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
    """Return the OpenAPI request body of a route that reads `FieldsDep`."""
    schema = (_with_settings(form, None) if issubclass(form, StyledForm) else form).model_json_schema()
    for name in schema["properties"].keys() & SETTINGS:
        # Generated clients would send every default, and a method refuses the settings of others.
        del schema["properties"][name]["default"]
        schema["properties"][name]["description"] = describe_setting(SETTINGS[name])
    content = {kind: {"schema": schema} for kind in ("multipart/form-data", "application/json")}
    return {"requestBody": {"required": True, "content": content}}
