"""Credits. A balance changes only here, together with the entry that explains it."""

from math import ceil
from typing import Literal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from deepconvart.errors import ServiceError
from deepconvart.methods.base import Tier
from deepconvart.service.adapters.database import Page, paginate
from deepconvart.service.config import ServiceConfig
from deepconvart.service.context import Service
from deepconvart.service.tables import Account, Entry

Kind = Literal["grant", "purchase", "reversal", "charge", "refund"]


def rate(config: ServiceConfig, tier: Tier) -> int:
    return config.prices.get(tier.name, tier.credits)


def price(config: ServiceConfig, tier: Tier, megapixels: float) -> int:
    return rate(config, tier) * ceil(megapixels)


def spent_since(session: Session, account_id: str, start: float) -> int:
    jobs = Entry.account_id == account_id, Entry.created_at >= start, Entry.kind.in_(["charge", "refund"])
    return -int(session.scalar(select(func.sum(Entry.credits)).where(*jobs)) or 0)


def list_entries(service: Service, account_id: str, cursor: int | None, limit: int) -> Page[Entry]:
    with service.database.transaction() as session:
        return paginate(session, select(Entry).filter_by(account_id=account_id), Entry.id, cursor, limit)


def post(session: Session, account_id: str, credits: int, kind: Kind, reference: str) -> None:
    """Add credits, or take them if negative, once for each kind and reference.

    Only a reversal may overdraw: the payer has their money back, whatever they have spent.
    """
    account = session.get_one(Account, account_id, with_for_update=True, populate_existing=True)
    if session.scalar(select(Entry.id).filter_by(kind=kind, reference=reference)):
        return
    if credits < 0 and account.credits + credits < 0 and kind != "reversal":
        raise ServiceError(
            "insufficient_credits", f"This takes {-credits} credits, and the balance is {account.credits}."
        )
    account.credits += credits
    session.add(Entry(account_id=account_id, credits=credits, kind=kind, reference=reference))
    session.flush()
