"""Dependencies that say who is calling, and hold them to their limits."""

from ipaddress import IPv6Address, ip_address, ip_network
from typing import Annotated

from fastapi import Depends, Header, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from deepconvart.service import rations
from deepconvart.service.billing import accounts
from deepconvart.service.config import AwsConfig
from deepconvart.service.context import Service
from deepconvart.service.jobs import lifecycle
from deepconvart.service.problems import Problem
from deepconvart.service.rations import Caller
from deepconvart.service.tables import Job

CHECKOUT_REQUESTS = 20  # what one counts as, since it calls Stripe

IdempotencyKey = Annotated[str | None, Header(alias="idempotency-key", max_length=255)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _service(request: Request) -> Service:
    return request.app.state.service


TheService = Annotated[Service, Depends(_service)]


async def _site(request: Request, service: TheService) -> str:
    if service.config.public_url:
        return service.config.public_url.rstrip("/")
    if isinstance(service.config, AwsConfig):  # CloudFront's function overwrites this header
        return f"https://{request.headers['x-viewer-host']}"
    return str(request.base_url).rstrip("/")


def _identified(request: Request, service: TheService, bearer: Bearer) -> Caller:
    """A key's holder or a visitor. A faulty key is an error, never a visitor."""
    visitor, *formerly = service.signer.signatures("visitor", _address(request, service))
    if "authorization" not in request.headers:
        return Caller(visitor, formerly=tuple(formerly))
    return Caller(visitor, accounts.authenticate(service, bearer.credentials.strip() if bearer else "").account_id)


Identified = Annotated[Caller, Depends(_identified)]  # and not yet counted


def _anyone(service: TheService, caller: Identified) -> Caller:
    rations.spend(service, caller, requests=1)
    return caller


def _previewer(service: TheService, caller: Identified) -> Caller:
    rations.take_preview(service, caller)
    return caller


def _owner(service: TheService, caller: Identified) -> Caller:
    rations.pace_owner(service, caller)
    return caller


def _buyer(service: TheService, caller: Identified) -> Caller:
    rations.pace_owner(service, caller, CHECKOUT_REQUESTS)
    return caller


def _orderer(service: TheService, caller: Identified, key: IdempotencyKey = None) -> Caller:
    """A repeated request must find its job, even if that job spent the allowance."""
    return _owner(service, caller) if key else _anyone(service, caller)


Site = Annotated[str, Depends(_site)]
Anyone = Annotated[Caller, Depends(_anyone)]
Previewer = Annotated[Caller, Depends(_previewer)]
Owner = Annotated[Caller, Depends(_owner)]
Buyer = Annotated[Caller, Depends(_buyer)]
Orderer = Annotated[Caller, Depends(_orderer)]


async def _account_id(caller: Anyone) -> str:
    if caller.account_id is None:
        raise Problem("key_required", "Send an API key, as 'Authorization: Bearer KEY'.")
    return caller.account_id


def _own_job(
    request: Request,
    service: TheService,
    caller: Identified,
    job_id: Annotated[str, Path(pattern=r"^\w{1,64}$")],
    token: Annotated[str, Query(description="For a job that was made without a key.")] = "",
) -> Job:
    """Someone else's job looks the same as none."""
    has_token = service.signer.verify("job", job_id, token)
    if not has_token:
        rations.spend(service, caller, requests=1)
    elif request.method != "DELETE":  # no limit keeps an owner from withdrawing or deleting
        rations.pace_owner(service, caller)
    job = lifecycle.load(service, job_id) if has_token or caller.account_id else None
    return lifecycle.existing(job if job and (has_token or job.account_id == caller.account_id) else None)


AccountId = Annotated[str, Depends(_account_id)]
OwnJob = Annotated[Job, Depends(_own_job)]


def _address(request: Request, service: Service) -> str:
    on_aws = isinstance(service.config, AwsConfig)
    text = request.headers["x-viewer-ip"] if on_aws else request.client.host if request.client else ""
    try:
        address = ip_address(text)
    except ValueError:
        return text
    if isinstance(address, IPv6Address):  # one subscriber has a whole /64
        text = str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return text
