"""What the operator does to accounts. A key is named by its id or by its text."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from deepconvart.errors import ServiceError
from deepconvart.service.billing import accounts, ledger
from deepconvart.service.context import Service
from deepconvart.service.signing import new_id
from deepconvart.service.tables import Account, Key


def create_key(service: Service, name: str, credits: int, account_id: str | None = None) -> tuple[Key, str]:
    with service.database.transaction() as session:
        account = _account(session, account_id) if account_id else accounts.open_account(session, name)
        if credits:
            ledger.post(session, account.id, credits, "grant", new_id("grant"))
        return accounts.issue_key(session, service.signer, account.id)


def list_keys(service: Service) -> list[tuple[Account, Key | None]]:
    """Return each key with its account, and each account that has none."""
    with service.database.transaction() as session:
        rows = session.execute(select(Account, Key).outerjoin(Key).order_by(Account.id, Key.id))
        return [(account, key) for account, key in rows]


def revoke(service: Service, named: str) -> Key:
    with service.database.transaction() as session:
        accounts.revoke_key(key := _key(session, named))
        return key


def rotate(service: Service, named: str) -> tuple[Key, str]:
    with service.database.transaction() as session:
        accounts.revoke_key(old := _key(session, named))
        return accounts.issue_key(session, service.signer, old.account_id)


def grant(service: Service, named: str, credits: int) -> Account:
    with service.database.transaction() as session:
        account = _account(session, named)
        ledger.post(session, account.id, credits, "grant", new_id("grant"))
        return account


def _account(session: Session, named: str) -> Account:
    return session.get(Account, named) or session.get_one(Account, _key(session, named).account_id)


def _key(session: Session, named: str) -> Key:
    if key := session.get(Key, named) or accounts.find_key(session, named.strip()):
        return key
    raise ServiceError("not_found", "There is no such key or account. 'deepconvart keys list' shows their ids.")
