"""Turning exceptions into application/problem+json."""

import re
from http import HTTPStatus
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from deepconvart.errors import DeepConvArtError
from deepconvart.service.faults import explain
from deepconvart.service.problems import Problem

MEDIA_TYPE = "application/problem+json"
EXPECTED = (Problem, DeepConvArtError, RequestValidationError, HTTPException)


class ProblemView(BaseModel):
    status: int
    title: str
    code: str = Field(description="Stable: branch on this.")
    detail: str


def problem_reply(_: Request | None, error: Exception) -> JSONResponse:
    problem, headers = _as_problem(error), dict(getattr(error, "headers", None) or {})
    if problem.retry_after is not None:
        headers["Retry-After"] = str(problem.retry_after)
    if problem.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    detail = str(problem)[:500].encode(errors="replace").decode()  # it may quote the caller's text
    view = ProblemView(status=problem.status, title=HTTPStatus(problem.status).phrase, code=problem.code, detail=detail)
    return JSONResponse(view.model_dump(), problem.status, headers, MEDIA_TYPE)


def _as_problem(error: BaseException) -> Problem:
    match error:
        case Problem():
            return error
        case RequestValidationError():
            return Problem("invalid_request", "; ".join(dict.fromkeys(map(_in_words, error.errors()))))
        case HTTPException(__cause__=Problem() as cause):  # FastAPI wraps what is raised while it reads a body
            return cause
        case HTTPException(__cause__=OSError() as cause):
            return _as_problem(cause)
        case HTTPException():
            code = {404: "not_found", 405: "method_not_allowed"}.get(error.status_code, "invalid_request")
            return Problem(code, error.detail)
    unnamed = Problem("internal_error", "Something went wrong on our side. The X-Request-Id header identifies it.")
    return explain(error) or unnamed


def _in_words(fault: dict[str, Any]) -> str:
    """A fault's location is the part of the request, then the field, then names of pydantic's own."""
    _, *inside = fault["loc"]
    if not inside or not isinstance(inside[0], str):
        return "The body should be a JSON object of this request's fields, sent as application/json"
    name, message = inside[0], fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "missing":
        return f"{name} is missing"
    if fault["type"] == "extra_forbidden":
        return f"{name} is not a field of this request"
    if fault["type"] == "string_pattern_mismatch":
        return f"{name} is not a valid id"
    rule = re.search(r"should .*?(?=, unable to| after validation|$)", message)
    return f"{name} {rule[0]}" if rule else f"{name}: {message}"
