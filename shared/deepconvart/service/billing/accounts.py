"""Accounts and their API keys."""

import base64
import hashlib
import secrets
import time

from sqlalchemy import select
from sqlalchemy.orm import Session

from deepconvart.service.context import Service
from deepconvart.service.problems import Problem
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
    """The key's row, which holds only its hash, and its text. The same `seed` gives the same key."""
    body = signer.sign("key seed", seed) if seed else secrets.token_hex(16)
    text = f"{PREFIX}{body}_{signer.sign('key', body)}"
    key = session.scalar(select(Key).filter_by(digest=_digest(text)))
    if key is None:
        if len(live_keys(session, account_id)) >= MAX_KEYS:
            raise Problem("conflict", f"An account has at most {MAX_KEYS} keys. Revoke one first.")
        session.add(key := Key(id=new_id("key"), account_id=account_id, digest=_digest(text), hint=text[:10]))
        session.flush()
    return key, text


def live_keys(session: Session, account_id: str) -> list[Key]:
    return list(session.scalars(select(Key).filter_by(account_id=account_id, revoked_at=None).order_by(Key.id)))


def revoke_key(key: Key) -> None:
    key.revoked_at = key.revoked_at or time.time()


def revoke_own_key(session: Session, account_id: str, key_id: str) -> None:
    session.get_one(Account, account_id, with_for_update=True)
    keys = {key.id: key for key in live_keys(session, account_id)}
    if key_id not in keys:
        raise Problem("not_found", "You have no such key.")
    if len(keys) == 1:
        raise Problem("conflict", "Without its last key, the account's credits would be lost. Make another first.")
    revoke_key(keys[key_id])


def find_key(session: Session, text: str) -> Key | None:
    return session.scalar(select(Key).filter_by(digest=_digest(text)))


def authenticate(service: Service, text: str) -> Key:
    """A key carries a check value, so that junk is refused without waking the database."""
    body, _, check = text.removeprefix(PREFIX).partition("_")
    if service.signer.verify("key", body, check):
        with service.database.transaction() as session:
            key = find_key(session, text)
        if key and not key.revoked_at:
            return key
    raise Problem("invalid_key", "This API key is not valid, or has been revoked.")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
