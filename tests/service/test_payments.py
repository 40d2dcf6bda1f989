import pytest
from pydantic import SecretStr

from tests.servers import stand_in
from tests.service.deployments import refusal
from tests.stripe_stand_in import SECRET, Stripe, event

COMPLETED = "checkout.session.completed"


@pytest.fixture
def stripe(site):
    with stand_in(stripe := Stripe()) as port:
        url = f"http://127.0.0.1:{port}"
        site.configure(stripe_key=SecretStr("sk_test"), stripe_webhook_secret=SecretStr(SECRET), stripe_url=url)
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


def test_only_listed_packs_and_real_checkouts_are_accepted(site, stripe):
    assert refusal(site.visitor().post("/v1/checkout", json={"credits": 7})) == (422, "invalid_request")
    assert refusal(claim(site.visitor(), "cs_guess")) == (404, "not_found")


def test_without_stripe_nothing_is_for_sale(laptop):
    assert laptop.visitor().get("/v1/methods").json()["packs"] == []
    assert refusal(laptop.visitor().post("/v1/checkout", json={"credits": 5000})) == (404, "not_found")
