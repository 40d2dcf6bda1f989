"""Accounts and their API keys."""

import base64
import hashlib
import secrets
import time

from sqlalchemy import select
from sqlalchemy.orm import Session

from deepconvart.errors import ServiceError
from deepconvart.service.context import Service
from deepconvart.service.signing import Signer, new_id
from deepconvart.service.tables import Account, Key

PREFIX = "dca_"
MAX_KEYS = 20


def open_account(session: Session, name: str) -> Account:
    webhook_secret = f"whsec_{base64.b64encode(secrets.token_bytes(24)).decode()}"
    session.add(account := Account(id=new_id("acct"), name=name, webhook_secret=webhook_secret))
    session.flush()
    return account


def issue_key(session: Session, signer: Signer, account_id: str, seed: str | None = None) -> tuple[Key, str]:
    """Make a key, and return its row, which holds only its hash, and its text. The same `seed` gives the same key."""
    body = signer.sign("key seed", seed) if seed else secrets.token_hex(16)
    text = f"{PREFIX}{body}_{signer.sign('key', body)}"
    key = session.scalar(select(Key).filter_by(digest=_digest(text)))
    if key is None:
        if len(live_keys(session, account_id)) >= MAX_KEYS:
            raise ServiceError("conflict", f"An account has at most {MAX_KEYS} keys. Revoke one first.")
        session.add(key := Key(id=new_id("key"), account_id=account_id, digest=_digest(text), hint=text[:10]))
        session.flush()
    return key, text


def live_keys(session: Session, account_id: str) -> list[Key]:
    return list(session.scalars(select(Key).filter_by(account_id=account_id, revoked_at=None).order_by(Key.id)))


def revoke_key(key: Key) -> None:
    key.revoked_at = key.revoked_at or time.time()


def read_account(service: Service, account_id: str) -> tuple[Account, list[Key]]:
    with service.database.transaction() as session:
        return session.get_one(Account, account_id), live_keys(session, account_id)


def add_key(service: Service, account_id: str) -> tuple[Key, str]:
    with service.database.transaction() as session:
        return issue_key(session, service.signer, account_id)


def revoke_own_key(service: Service, account_id: str, key_id: str) -> None:
    with service.database.transaction() as session:
        session.get_one(Account, account_id, with_for_update=True)
        keys = {key.id: key for key in live_keys(session, account_id)}
        if key_id not in keys:
            raise ServiceError("not_found", "You have no such key.")
        if len(keys) == 1:
            detail = "Without its last key, the account's credits would be lost. Make another first."
            raise ServiceError("conflict", detail)
        revoke_key(keys[key_id])


def find_key(session: Session, text: str) -> Key | None:
    return session.scalar(select(Key).filter_by(digest=_digest(text)))


def authenticate(service: Service, text: str) -> Key:
    """Return a live key's row. A key carries a check value, so that junk is refused without waking the database."""
    body, _, check = text.removeprefix(PREFIX).partition("_")
    if service.signer.verify("key", body, check):
        with service.database.transaction() as session:
            key = find_key(session, text)
        if key and not key.revoked_at:
            return key
    raise ServiceError("invalid_key", "This API key is not valid, or has been revoked.")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
