"""Refusing what a route does not take, since a misspelt field would otherwise be ignored."""

from typing import Any

from fastapi import Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.exceptions import RequestValidationError
from fastapi.params import Query
from pydantic import BaseModel, ConfigDict, ValidationError

from deepconvart.errors import ServiceError


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


def parse[B: Body](model: type[B], given: dict[str, Any] | bytes) -> B:
    """Validate a request's body.

    Only what fails here or in FastAPI is the caller's fault. Any other ValidationError is ours.
    """
    try:
        return model.model_validate_json(given) if isinstance(given, bytes) else model.model_validate(given)
    except ValidationError as error:
        raise RequestValidationError([each | {"loc": ("body", *each["loc"])} for each in error.errors()]) from None


async def refuse_unknown(request: Request) -> None:
    """Refuse query parameters that the route lacks, and any field that is sent to a route without a body."""
    route = request.scope["route"]
    if not route.include_in_schema:  # Stripe's webhook, and signed links
        return
    known = {each.alias for each in get_flat_params(route.dependant) if isinstance(each.field_info, Query)}
    if unknown := [name for name in request.query_params if name not in known]:
        raise ServiceError("invalid_request", "; ".join(f"{name} is not a query parameter here" for name in unknown))
    if not (route.body_field or route.openapi_extra) and (body := await request.body()) not in (b"", b"null"):
        parse(Body, body)
