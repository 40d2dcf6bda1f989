"""/account, /checkout and Stripe's webhook."""

from datetime import datetime
from typing import Annotated

import anyio
from fastapi import APIRouter, Header, Path, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from deepconvart.service.api.dependencies import AccountIdDep, BuyerDep, ServiceDep, SiteDep
from deepconvart.service.api.validation import Body
from deepconvart.service.billing import accounts, ledger, payments
from deepconvart.service.jobs import records
from deepconvart.service.signing import id_pattern

router = APIRouter(tags=["account"])


class Row(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class KeyView(Row):
    id: str
    hint: str = Field(description="The key's first characters.")
    created_at: datetime


class NewKey(BaseModel):
    id: str
    key: str = Field(description="Shown this once.")


class AccountView(BaseModel):
    id: str
    credits: int
    webhook_secret: str
    keys: list[KeyView]


class EntryView(Row):
    kind: ledger.Kind
    credits: int
    reference: str = Field(description="The job or the payment.")
    method: str | None = Field(default=None, description="The job's method, or `learning`; null once it is deleted.")
    created_at: datetime


class Usage(BaseModel):
    items: list[EntryView]
    next: int | None


class CheckoutRequest(Body):
    credits: int = Field(description="One of the packs in /v1/methods.")


class Checkout(BaseModel):
    id: str
    url: str


class Claim(Body):
    checkout: str = Field(pattern=r"^cs_[A-Za-z0-9_]{1,250}$")


class Claimed(BaseModel):
    key: str | None = Field(description="Null if the purchase topped up an account.")


@router.get("/account")
def account(service: ServiceDep, account_id: AccountIdDep) -> AccountView:
    row, keys = accounts.read_account(service, account_id)
    views = [KeyView.model_validate(key) for key in keys]
    return AccountView(id=row.id, credits=row.credits, webhook_secret=row.webhook_secret, keys=views)


@router.get("/account/usage")
def usage(
    service: ServiceDep,
    account_id: AccountIdDep,
    cursor: Annotated[int | None, Query(ge=1, lt=2**62)] = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Usage:
    """The ledger, newest first."""
    page = ledger.list_entries(service, account_id, cursor, limit)
    methods = records.methods_of(service, [entry.reference for entry in page.rows])
    views = [EntryView.model_validate(x).model_copy(update={"method": methods.get(x.reference)}) for x in page.rows]
    return Usage(items=views, next=page.next)


@router.post("/account/keys", status_code=201)
def create_key(service: ServiceDep, account_id: AccountIdDep) -> NewKey:
    """To rotate a key, make a new one, put it to use, and then revoke the old."""
    key, text = accounts.add_key(service, account_id)
    return NewKey(id=key.id, key=text)


@router.delete("/account/keys/{key_id}", status_code=204)
def revoke_key(
    service: ServiceDep, account_id: AccountIdDep, key_id: Annotated[str, Path(pattern=id_pattern("key"))]
) -> None:
    accounts.revoke_own_key(service, account_id, key_id)


@router.post("/checkout", status_code=201)
def checkout(service: ServiceDep, caller: BuyerDep, site: SiteDep, wanted: CheckoutRequest) -> Checkout:
    """Start a purchase. With a key it tops up that account; without, it opens one."""
    checkout_id, url = payments.start_checkout(service, wanted.credits, caller.account_id, site)
    return Checkout(id=checkout_id, url=url)


@router.post("/checkout/key")
def claim_key(service: ServiceDep, _: BuyerDep, claim: Claim) -> Claimed:
    """Exchange a paid checkout for its new account's key. For a day, asking again gives the same key."""
    return Claimed(key=payments.claim_key(service, claim.checkout))


@router.post("/stripe", status_code=204, include_in_schema=False)
async def stripe_event(request: Request, service: ServiceDep, stripe_signature: Annotated[str, Header()] = "") -> None:
    await anyio.to_thread.run_sync(payments.receive_event, service, await request.body(), stripe_signature)
