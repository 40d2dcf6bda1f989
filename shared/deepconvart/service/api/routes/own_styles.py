"""Styles that are learnt for StyleBank. They belong to an account, or in the studio to its owner."""

from functools import partial
from urllib.parse import urljoin

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from deepconvart.service import styles
from deepconvart.service.api.dependencies import (
    AccountIdDep,
    IdempotencyKey,
    ServiceDep,
    SiteDep,
    StyleOwnerDep,
    SubmitterDep,
)
from deepconvart.service.api.forms import FieldsDep, LearningForm, documented
from deepconvart.service.api.submission import read_learning_job, submit_request
from deepconvart.service.api.validation import Body, parse
from deepconvart.service.jobs.view import LINK_SECONDS, JobView, view_job
from deepconvart.styles.names import check_new_name

router = APIRouter(prefix="/account/styles", tags=["account"])


class LearnedView(BaseModel):
    name: str
    url: str = Field(description="A link to its file, which lasts 15 minutes. The command and Python paint with it.")


class NewName(Body):
    name: str


@router.get("")
def list_learned(service: ServiceDep, account_id: AccountIdDep, site: SiteDep) -> list[LearnedView]:
    return [
        LearnedView(name=name, url=urljoin(site, styles.learned_url(service, account_id, name, LINK_SECONDS)))
        for name in styles.learned_names(service, account_id)
    ]


@router.put("/{name}", status_code=202, openapi_extra=documented(LearningForm))
async def learn(
    request: Request,
    response: Response,
    service: ServiceDep,
    caller: SubmitterDep,
    site: SiteDep,
    fields: FieldsDep,
    name: str,
    idempotency_key: IdempotencyKey = None,
) -> JobView:
    """Start a job that learns a painting. When it succeeds, the style has this name, in place of any earlier one."""
    form, name = parse(LearningForm, fields), check_new_name(name)
    read = partial(read_learning_job, service, caller, form, name)
    view = view_job(service, await submit_request(request, caller, site, form, idempotency_key, read), site)
    response.headers["Location"] = view.urls.get
    return view


@router.patch("/{name}", status_code=204)
def rename(service: ServiceDep, owner: StyleOwnerDep, name: str, wanted: NewName) -> None:
    styles.rename(service, owner, name, wanted.name)


@router.delete("/{name}", status_code=204)
def delete(service: ServiceDep, owner: StyleOwnerDep, name: str) -> None:
    styles.delete(service, owner, name)
