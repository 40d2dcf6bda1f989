"""Selling credits through Stripe Checkout. Stripe's events may come twice or out of order."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import select

from deepconvart.service.billing import accounts, ledger
from deepconvart.service.config import DAY
from deepconvart.service.context import Service
from deepconvart.service.logs import log
from deepconvart.service.problems import Problem
from deepconvart.service.seams.database import lock
from deepconvart.service.tables import Key, Purchase

CREDITS, ACCOUNT = "deepconvart_credits", "deepconvart_account"  # in a session's metadata
RECLAIM_SECONDS = DAY  # a Checkout id lingers in browser history, so it must not yield the key for ever

StripeObject = dict[str, Any]


def start_checkout(service: Service, credits: int, account_id: str | None, site: str) -> tuple[str, str]:
    """The session's id and the page to pay on. Without an account, paying opens one."""
    config = service.config
    with _stripe(service) as stripe:
        if credits not in config.packs:
            raise Problem("invalid_request", f"Credits come in packs of {', '.join(map(str, config.packs))}.")
        product = {"name": f"{credits:,} DeepConvArt credits"}
        price = {"currency": config.currency, "unit_amount": config.packs[credits], "product_data": product}
        checkout = stripe.v1.checkout.sessions.create(
            {
                "mode": "payment",
                "line_items": [{"quantity": 1, "price_data": price}],
                "metadata": {CREDITS: str(credits), **({ACCOUNT: account_id} if account_id else {})},
                "success_url": f"{site}/developers.html?checkout={{CHECKOUT_SESSION_ID}}",
                "cancel_url": f"{site}/developers.html",
            }
        )
    return checkout.id, checkout.url


def claim_key(service: Service, checkout_id: str) -> str | None:
    """The key of the account that a purchase opened, the same each time; None if it topped up an account."""
    with _stripe(service) as stripe:
        checkout = stripe.v1.checkout.sessions.retrieve(checkout_id).to_dict()
    if not _fulfil(service, checkout):
        if checkout.get("status") == "expired":
            raise Problem("expired", "This checkout ended without a payment.")
        raise Problem("unpaid", "This checkout has not been paid yet.")
    with service.database.transaction() as session:
        purchase = session.get_one(Purchase, checkout_id, with_for_update=True)
        if not purchase.opened_account:
            return None
        purchase.claimed_at = purchase.claimed_at or time.time()
        revoked = session.scalar(select(Key.id).where(Key.account_id == purchase.account_id, Key.revoked_at > 0))
        if revoked or time.time() > purchase.claimed_at + RECLAIM_SECONDS:
            raise Problem("expired", "This purchase's key has been collected. If you lost it, ask the site's operator.")
        return accounts.issue_key(session, service.signer, purchase.account_id, seed=checkout_id)[1]


def receive_event(service: Service, body: bytes, signature: str) -> None:
    secret = service.config.stripe_webhook_secret
    with _stripe(service) as stripe:
        event = stripe.construct_event(body, signature, secret and secret.get_secret_value()).to_dict()
        subject = event["data"]["object"]
        if event["type"] in {"checkout.session.completed", "checkout.session.async_payment_succeeded"}:
            _fulfil(service, subject)
        elif event["type"] == "charge.refunded" and subject.get("payment_intent"):
            for checkout in stripe.v1.checkout.sessions.list({"payment_intent": subject["payment_intent"]}).data:
                if _fulfil(service, checkout.to_dict()):  # the refund may be the first that we hear of it
                    _reverse(service, checkout.id, subject)


def _fulfil(service: Service, checkout: StripeObject) -> bool:
    """Credit a session once. False unless it is ours and paid."""
    metadata = checkout.get("metadata") or {}
    if CREDITS not in metadata or checkout["payment_status"] != "paid":
        return False
    with service.database.transaction() as session:
        lock(session, checkout["id"])
        if not session.get(Purchase, checkout["id"]):
            email = (checkout.get("customer_details") or {}).get("email") or ""
            purchase = Purchase(
                id=checkout["id"],
                payment_intent=checkout["payment_intent"],
                account_id=metadata.get(ACCOUNT) or accounts.open_account(session, email).id,
                opened_account=ACCOUNT not in metadata,
                credits=int(metadata[CREDITS]),
            )
            ledger.post(session, purchase.account_id, purchase.credits, "purchase", purchase.id)
            session.add(purchase)
    return True


def _reverse(service: Service, checkout_id: str, charge: StripeObject) -> None:
    refunded = charge["amount_refunded"]  # the total so far
    with service.database.transaction() as session:
        purchase = session.get_one(Purchase, checkout_id, with_for_update=True)
        due = purchase.credits * refunded // charge["amount"] - purchase.reversed_credits
        if due > 0:
            purchase.reversed_credits += due
            ledger.post(session, purchase.account_id, -due, "reversal", f"{purchase.payment_intent}:{refunded}")


@contextmanager
def _stripe(service: Service) -> Iterator[Any]:
    config = service.config
    if not config.stripe_key:
        raise Problem("not_found", "This site does not sell credits. Ask its operator for a key.")
    import stripe

    stripe.enable_telemetry = False
    try:
        yield stripe.StripeClient(config.stripe_key.get_secret_value(), base_addresses={"api": config.stripe_url})
    except (stripe.SignatureVerificationError, UnicodeDecodeError):
        raise Problem("invalid_signature", "The Stripe-Signature header does not match.") from None
    except stripe.StripeError as error:
        if error.http_status == 404:
            raise Problem("not_found", "There is no such checkout.") from None
        log.error("Stripe failed", cause=type(error).__name__, status=error.http_status)
        raise Problem("dependency_failed", "The payment service did not answer. Try again shortly.", 10) from None
