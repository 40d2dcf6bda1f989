"""Ids, and values that only this installation can have made."""

import hmac
import secrets
import time

from itsdangerous import URLSafeSerializer


def new_id(kind: str) -> str:
    """Return an unguessable id. Ids sort by time, so the last one on a page is the cursor for the next."""
    return f"{kind}_{time.time_ns() // 1000:014x}{secrets.token_hex(12)}"


def age_of(made_id: str) -> float:
    return time.time() - int(made_id.rpartition("_")[2][:14], 16) / 1e6


def id_pattern(kind: str) -> str:
    return f"^{kind}_[0-9a-f]{{38}}$"


class Signer:
    """The first secret signs and any of them verifies, so that a secret can be replaced gradually."""

    def __init__(self, secrets: str) -> None:
        self._secrets = [each.strip() for each in secrets.split(",") if each.strip()]

    def sign(self, purpose: str, value: str) -> str:
        return _digest(self._secrets[0], purpose, value)

    def signatures(self, purpose: str, value: str, lasting: bool = False) -> list[str]:
        """Return the signature to store, then those that may have been stored before.

        A `lasting` one depends on no secret.
        """
        return [_digest(secret, purpose, value) for secret in ([""] if lasting else []) + self._secrets]

    def verify(self, purpose: str, value: str, signature: str) -> bool:
        return any(same(expected, signature) for expected in self.signatures(purpose, value))

    def serializer(self, purpose: str) -> URLSafeSerializer:
        return URLSafeSerializer(self._secrets[::-1], salt=purpose)


def same(expected: str, given: str) -> bool:
    return hmac.compare_digest(expected.encode(), given.encode())


def _digest(secret: str, purpose: str, value: str) -> str:
    return hmac.digest(secret.encode(), f"{purpose}:{value}".encode(), "sha256")[:16].hex()
