"""Turning exceptions into application/problem+json."""

from http import HTTPStatus

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException

from deepconvart.errors import DeepConvArtError
from deepconvart.service.problems import Problem

MEDIA_TYPE = "application/problem+json"
EXPECTED = (Problem, DeepConvArtError, RequestValidationError, ValidationError, HTTPException)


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
        case DeepConvArtError():
            return Problem(error.code, str(error))
        case RequestValidationError() | ValidationError():
            faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            return Problem("invalid_request", "; ".join(faults))
        case HTTPException(__cause__=Problem() as cause):  # FastAPI wraps what is raised while it reads a body
            return cause
        case HTTPException():
            code = {404: "not_found", 405: "method_not_allowed"}.get(error.status_code, "invalid_request")
            return Problem(code, error.detail)
    return Problem("internal_error", "Something went wrong on our side. The X-Request-Id header identifies it.")
