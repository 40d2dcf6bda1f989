"""Dependencies that say who is calling, and hold them to their limits."""

from ipaddress import IPv6Address, ip_address, ip_network
from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from deepconvart.service import rations
from deepconvart.service.billing import accounts
from deepconvart.service.config import AwsConfig
from deepconvart.service.context import Service
from deepconvart.service.jobs import lifecycle
from deepconvart.service.problems import Problem
from deepconvart.service.rations import Caller
from deepconvart.service.tables import Job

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


def _visitor(request: Request, service: TheService) -> Caller:
    """The caller as a visitor, whatever key they have: for routes that must not ask the database."""
    caller = Caller(_visitor_id(request, service))
    rations.spend(service, caller, requests=1)
    return caller


def _previewer(request: Request, service: TheService) -> Caller:
    caller = Caller(_visitor_id(request, service))
    rations.take_preview(service, caller)
    return caller


def _caller(request: Request, service: TheService, bearer: Bearer) -> Caller:
    """A key's holder or a visitor. A faulty key is an error, never a visitor."""
    if "authorization" not in request.headers:
        job_id, token = request.path_params.get("job_id", ""), request.query_params.get("token", "")
        if request.method == "DELETE" and service.signer.verify("job", job_id, token):
            return Caller(_visitor_id(request, service))  # no limit keeps an owner from withdrawing or deleting
        return _visitor(request, service)
    key = accounts.authenticate(service, bearer.credentials.strip() if bearer else "")
    return Caller(_visitor_id(request, service), key.account_id)


Site = Annotated[str, Depends(_site)]
Visitor = Annotated[Caller, Depends(_visitor)]
Previewer = Annotated[Caller, Depends(_previewer)]
Anyone = Annotated[Caller, Depends(_caller)]


async def _account_id(caller: Anyone) -> str:
    if caller.account_id is None:
        raise Problem("key_required", "Send an API key, as 'Authorization: Bearer KEY'.")
    return caller.account_id


def _own_job(
    service: TheService,
    caller: Anyone,
    job_id: Annotated[str, Path(pattern=r"^\w{1,64}$")],
    token: Annotated[str, Query(description="For a job that was made without a key.")] = "",
) -> Job:
    """Someone else's job looks the same as none."""
    has_token = service.signer.verify("job", job_id, token)
    job = lifecycle.load(service, job_id) if has_token or caller.account_id else None
    return lifecycle.existing(job if job and (has_token or job.account_id == caller.account_id) else None)


AccountId = Annotated[str, Depends(_account_id)]
OwnJob = Annotated[Job, Depends(_own_job)]


def _visitor_id(request: Request, service: Service) -> str:
    on_aws = isinstance(service.config, AwsConfig)
    text = request.headers["x-viewer-ip"] if on_aws else request.client.host if request.client else ""
    try:
        address = ip_address(text)
    except ValueError:
        return service.signer.sign("visitor", text)
    if isinstance(address, IPv6Address):  # one subscriber has a whole /64
        text = str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return service.signer.sign("visitor", text)
