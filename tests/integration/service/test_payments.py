from contextlib import contextmanager
from functools import partial
from threading import Event
from unittest.mock import Mock

import pytest
from pydantic import SecretStr

from deepconvart.service.billing import payments
from tests.deployments import refusal
from tests.servers import stand_in
from tests.stripe_stand_in import SECRET, Stripe, event, refusing

COMPLETED = "checkout.session.completed"


@contextmanager
def selling(site, stripe):
    with stand_in(stripe) as port:
        url = f"http://127.0.0.1:{port}"
        site.configure(stripe_key=SecretStr("sk_test"), stripe_webhook_secret=SecretStr(SECRET), stripe_url=url)
        yield stripe


@pytest.fixture
def stripe(site):
    with selling(site, Stripe()) as stripe:
        yield stripe


def start(buyer):
    return buyer.post("/v1/checkout", json={"credits": 5000}).json()["id"]


def claim(buyer, checkout):
    return buyer.post("/v1/checkout/key", json={"checkout": checkout})


def test_a_new_customer_gets_one_key_and_one_pack_however_often_they_return(site, stripe, clock):
    buyer = site.visitor()
    checkout = start(buyer)
    assert stripe.forms[0]["line_items[0][price_data][unit_amount]"] == "500"
    assert refusal(claim(buyer, checkout)) == (402, "unpaid")
    paid = stripe.pay(checkout)
    key = claim(buyer, checkout).json()["key"]  # before Stripe's event
    for _ in range(2):
        assert buyer.post(**event(COMPLETED, paid)).status_code == 204
        assert claim(buyer, checkout).json()["key"] == key
    assert buyer.get("/v1/account", headers={"authorization": f"Bearer {key}"}).json()["credits"] == 5000
    clock.shift(2 * 86400)
    assert refusal(claim(buyer, checkout)) == (410, "expired")


def test_a_closed_tab_loses_no_money(site, stripe, clock):
    buyer = site.visitor()
    buyer.post(**event(COMPLETED, stripe.pay(checkout := start(buyer))))
    clock.shift(90 * 86400)
    assert claim(buyer, checkout).json()["key"].startswith("dca_")


def test_a_top_up_credits_the_account_and_never_yields_its_key(site, stripe):
    customer = site.customer(1)
    checkout = start(customer)
    customer.post(**event(COMPLETED, stripe.sessions[checkout]))  # a bank transfer, still on its way
    assert customer.credits == 1
    customer.post(**event("checkout.session.async_payment_succeeded", stripe.pay(checkout)))
    assert (customer.credits, claim(site.visitor(), checkout).json()["key"]) == (5001, None)


def test_forged_stale_and_foreign_events_credit_nothing(site, stripe):
    customer = site.customer(0)
    paid = stripe.pay(start(customer))
    for forged in (event(COMPLETED, paid, secret="guess"), event(COMPLETED, paid, age=3600), {"url": "/v1/stripe"}):
        assert refusal(customer.post(**forged)) == (400, "invalid_signature")
    assert customer.post(**event(COMPLETED, paid | {"metadata": {}})).status_code == 204
    assert customer.credits == 0


def test_refunds_debit_their_share_once_in_any_order(site, stripe):
    customer = site.customer(0)
    paid, balances = stripe.pay(start(customer)), []

    def refund(cents):
        charge = {"object": "charge", "payment_intent": paid["payment_intent"], "amount": 500, "amount_refunded": cents}
        customer.post(**event("charge.refunded", charge))
        balances.append(customer.credits)

    for cents in (200, 200, 100):
        refund(cents)
    customer.post(**event(COMPLETED, paid))
    customer.paint()
    refund(500)
    assert balances == [3000, 3000, 3000, -1]


def test_a_dispute_takes_credits_until_it_is_won_in_any_order_and_either_style(site, stripe):
    customer = site.customer(0)

    def balances(paid, send, *statuses):
        dispute = {"id": f"du_{paid['id']}", "object": "dispute", "payment_intent": paid["payment_intent"]}
        for status in statuses:
            assert customer.post(**send(dispute | {"amount": 500, "status": status})).status_code == 204
            yield customer.credits

    first, second, third = (stripe.pay(start(customer)) for _ in range(3))
    snapshot, thin = partial(event, "charge.dispute.created"), partial(stripe.thin_event, "v1.charge.dispute.closed")
    statuses = ("warning_needs_response", "needs_response", "under_review", "won", "won", "needs_response")
    assert list(balances(first, snapshot, *statuses)) == [5000, 0, 0, 5000, 5000, 5000]
    assert list(balances(second, thin, "won", "needs_response")) == [10_000, 10_000]
    assert list(balances(third, thin, "lost", "needs_response")) == [10_000, 10_000]


def test_thin_events_credit_and_refund(laptop):
    with selling(laptop, Stripe()) as stripe:
        customer = laptop.customer(0)
        paid = stripe.pay(start(customer))
        charge = {"id": "ch_1", "object": "charge", "amount": 500, "amount_refunded": 100}
        for kind, subject, balance in (
            ("v2.core.event_destination.ping", {"id": "ed_1", "object": "event_destination"}, 0),
            (f"v1.{COMPLETED}", paid, 5000),
            ("v1.charge.refunded", charge | {"payment_intent": paid["payment_intent"]}, 4000),
        ):
            assert (customer.post(**stripe.thin_event(kind, subject)).status_code, customer.credits) == (204, balance)


def test_stripes_refusal_is_logged_with_its_code_and_request_id(laptop, monkeypatch):
    monkeypatch.setattr(payments, "log", log := Mock())
    with selling(laptop, lambda _: refusing("parameter_unknown")):
        assert refusal(laptop.visitor().post("/v1/checkout", json={"credits": 5000})) == (503, "dependency_failed")
    assert log.error.call_args.kwargs.items() >= {"code": "parameter_unknown", "stripe_request_id": "req_1"}.items()


def test_a_silent_stripe_is_asked_once_and_left_before_the_function_ends(laptop, monkeypatch):
    assert 2 * sum(payments.TIMEOUTS) < 29
    monkeypatch.setattr(payments, "TIMEOUTS", (2, 0.2))
    calls, over = [], Event()

    def stall(request):
        calls.append(request)
        over.wait(10)
        return refusing("late")

    with selling(laptop, stall):
        reply = laptop.visitor().post("/v1/checkout", json={"credits": 5000})
        assert not calls[0].wfile.closed  # it is still waiting
        over.set()
    assert (refusal(reply), len(calls)) == ((503, "dependency_failed"), 1)


def test_only_listed_packs_and_real_checkouts_are_accepted(site, stripe):
    assert refusal(site.visitor().post("/v1/checkout", json={"credits": 7})) == (422, "invalid_request")
    assert refusal(claim(site.visitor(), "cs_guess")) == (404, "not_found")


def test_without_stripe_nothing_is_for_sale(laptop):
    assert laptop.visitor().get("/v1/methods").json()["packs"] == []
    assert refusal(laptop.visitor().post("/v1/checkout", json={"credits": 5000})) == (404, "not_found")
