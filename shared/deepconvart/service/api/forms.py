"""Reading a request, whether multipart or JSON. Its fields are made from the methods' settings."""

from collections.abc import AsyncIterator
from functools import cache
from typing import Annotated, Any, Literal

from fastapi import Depends, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, create_model
from starlette.datastructures import UploadFile

from deepconvart.images.decode import MAX_SIDE
from deepconvart.methods import DEFAULT_METHOD, METHODS, check_setting_names, flat_settings
from deepconvart.service.api.dependencies import ServiceDep
from deepconvart.service.api.validation import Body, parse
from deepconvart.settings import describe_setting, takes_images

MAX_STYLES, MAX_SWATCHES = 4, 48
SETTINGS = flat_settings()


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _one_source(value: Any) -> Any:
    if not isinstance(value, UploadFile | str):
        raise ValueError("should be one file, or text")
    return value


Source = Annotated[
    UploadFile | str, BeforeValidator(_one_source), WithJsonSchema({"type": "string", "format": "binary"})
]
Sources = Annotated[list[Source], BeforeValidator(_listed)]
Styles = Annotated[
    Sources, WithJsonSchema({"type": "array", "items": {"type": "string"}, "maxItems": MAX_STYLES, "minItems": 1})
]
VideoFormatName = Literal["mp4", "mov", "webm", "gif", "webp"]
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


class MethodForm(Form):
    """Base class of the forms that also take the settings of the method that they name."""

    method: str = Field(default=DEFAULT_METHOD, json_schema_extra={"enum": [*METHODS]})


class EstimateForm(MethodForm):
    width: int = Field(ge=1, le=MAX_SIDE, description="Of the upright photo or video.", examples=[4000])
    height: int = Field(ge=1, le=MAX_SIDE, examples=[3000])
    masks: int = Field(default=0, ge=0, le=MAX_STYLES)
    frames: int | None = Field(default=None, ge=1, le=10**8, description="Of a video.")
    video: VideoFormatName = Field(default="mp4", description="The format of a video's result.")


class SwatchesForm(PhotoForm):
    style: Annotated[list[str], BeforeValidator(_listed)] = Field(
        default=[], max_length=MAX_SWATCHES, description="Repeat it for each name. By default, those of /v1/styles."
    )


class StyledForm(MethodForm, PhotoForm):
    style: Styles = Field(
        examples=[["starry-night"]],
        min_length=1,
        max_length=MAX_STYLES,
        description="A style's name, a file or an upload's id. Repeat it to blend; text may end in `:WEIGHT`.",
    )
    blend: Annotated[
        list[float] | None, BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
    ] = Field(default=None, description="A weight for each style, as in `2,1`: the way to weight a file.")


class JobForm(StyledForm):
    video: VideoFormatName | None = Field(
        default=None, description="The format of a video. By default a movie becomes `mp4`, and an animation a picture."
    )
    webhook: Webhook = None


class MethodChoice(Body):
    model_config = ConfigDict(extra="ignore")

    method: str = DEFAULT_METHOD


def parse_with_settings[F: MethodForm](form: type[F], fields: dict[str, Any]) -> F:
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
        if issubclass(form, StyledForm) or not takes_images(field)
    }
    return create_model(form.__name__, __base__=form, **fields)


async def _fields(request: Request, service: ServiceDep) -> AsyncIterator[dict[str, Any]]:
    """Yield a multipart or JSON request's fields. Files stay on disk until the request has its turn."""
    if request.headers.get("content-type", "").lower().startswith("application/json"):
        yield parse(AnyFields, await request.body()).model_extra or {}
        return
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        request.state.body_limit = service.config.max_request_bytes
    async with request.form(max_files=2 + 2 * MAX_STYLES, max_fields=MAX_SWATCHES + 2, max_part_size=10_000) as form:
        given = {name: [value for value in form.getlist(name) if value != ""] for name in form}
        yield {name: values[0] if len(values) == 1 else values for name, values in given.items() if values}


FieldsDep = Annotated[dict[str, Any], Depends(_fields, scope="function")]


def documented(form: type[BaseModel]) -> dict[str, Any]:
    """Return the OpenAPI request body of a route that reads `FieldsDep`."""
    schema = (_with_settings(form, None) if issubclass(form, MethodForm) else form).model_json_schema()
    fields = schema["properties"]
    for name in fields.keys() & SETTINGS:
        # Generated clients would send every default, and a method refuses the settings of others.
        del fields[name]["default"]
        fields[name]["description"] = describe_setting(SETTINGS[name])
    # "Try it out" fills a form with made-up values, unless a field has an example. An empty one counts as not given.
    blank = {
        name: field | {"example": [] if "items" in field.get("anyOf", [field])[0] else ""}
        for name, field in fields.items()
        if name not in schema["required"] and field.get("default") in (None, [])
    }
    example = {name: field["examples"][0] for name, field in fields.items() if "examples" in field}
    content = {
        "multipart/form-data": {"schema": schema | {"properties": fields | blank}},
        "application/json": {"schema": schema, "example": example},
    }
    return {"requestBody": {"required": True, "content": content}}
