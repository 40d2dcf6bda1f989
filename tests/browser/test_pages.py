import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from deepconvart.service.config import ServiceConfig
from deepconvart.service.context import local_service
from deepconvart.service.gallery import publishing
from deepconvart.site_files import FOLDER
from tests.browser.steps import HTML, await_studio, enter_studio, paint, press
from tests.deployments import PHOTO, Customer
from tests.servers import deepconvart, stand_in
from tests.stripe_stand_in import SECRET, Stripe

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"


@pytest.fixture
def server(serve):
    """One for each test, since they fill the gallery."""
    return serve("--public")


def approve(owner):
    expect(owner.locator("#published")).to_contain_text("operator has approved it")
    service = local_service(ServiceConfig.read())
    ((post, _),) = publishing.pending(service)
    publishing.approve(service, post.id)
    owner.reload()


def test_a_painting_is_published_rated_reported_borrowed_and_withdrawn(server, visit):
    owner = visit(server, "/?style=udnie:1&style=senecio:3&stroke=1.5&preserve_color=true")
    enter_studio(owner)
    paint(owner)
    press(owner, "Show in the gallery…")
    expect(owner.get_by_role("dialog")).to_contain_text("Udnie (Francis Picabia, 1913) and Senecio")
    press(owner, "Keep it private")
    assert server.get("/v1/gallery").json()["items"] == []
    press(owner, "Show in the gallery…")
    owner.get_by_label("Title").fill(HTML)
    press(owner, "Publish")
    approve(owner)
    expect(owner.get_by_role("link", name="on show")).to_be_visible()

    guest = visit(server)
    enter_studio(guest)
    guest.get_by_role("link", name="Gallery", exact=True).click()
    guest.get_by_role("link", name=HTML).click()
    expect(guest.get_by_role("heading", name=HTML)).to_be_visible()
    press(guest, "4 stars")
    expect(guest.locator("#rating")).to_contain_text("4.0 from 1 rating")
    guest.get_by_text("Report this picture").click()
    guest.get_by_label("What is wrong?").fill("Too beautiful")
    press(guest, "Send report")
    expect(guest.get_by_role("alert")).to_contain_text("Thank you")
    guest.get_by_role("link", name="Use this look").click()
    await_studio(guest)
    expect(guest.get_by_label("Brush size")).to_have_value("1.5")
    expect(guest.get_by_label("Share of the second style")).to_have_value("75")
    for label in ("Senecio", "Keep my colours"):
        expect(guest.get_by_label(label)).to_be_checked()

    press(owner, "Withdraw it")
    expect(owner.get_by_role("button", name="Show in the gallery…")).to_be_visible()
    guest.goto("/gallery.html")
    expect(guest.get_by_text("The first place on the wall is free")).to_be_visible()


def test_the_look_of_a_post_from_before_layers_is_a_single_pass(serve, visit):
    customer = Customer(server := serve())
    customer.put(customer.paint()["urls"]["publication"])
    listed = server.get("/v1/gallery").json()
    for name in ("layers", "subject"):
        del listed["items"][0]["settings"][name]
    page = visit(server)
    page.route("**/v1/gallery", lambda route: route.fulfill(json=listed))
    page.goto("/gallery.html")
    page.locator("#posts a").click()
    expect(page.get_by_role("link", name="Use this look")).to_have_attribute(
        "href", re.compile("layers=1&subject=painted")
    )


def test_the_gallery_loads_more_as_it_scrolls(serve, visit):
    customer = Customer(server := serve())
    for _ in range(26):
        customer.put(customer.paint()["urls"]["publication"])
    page = visit(server, "/gallery.html")
    expect(page.locator("#posts li")).to_have_count(24)
    page.keyboard.press("End")
    expect(page.locator("#posts li")).to_have_count(26)


@pytest.mark.parametrize("closes_tab", [False, True])
def test_buying_credits_ends_with_a_key_and_its_balance(serve, visit, closes_tab):
    with stand_in(stripe := Stripe()) as port:
        url = f"http://127.0.0.1:{port}"
        page = visit(
            serve("--public", stripe_key="sk", stripe_webhook_secret=SECRET, stripe_url=url), "/developers.html"
        )
        expect(page.get_by_role("row", name="DeepConvArt 2 1 $0.012")).to_be_visible()
        if closes_tab:
            page.route("**/pay/*", lambda route: route.fulfill(body="Pay here"))
        press(page, "Buy 5,000 credits for $5.00")
        if closes_tab:
            page.wait_for_url("**/pay/*")
            stripe.pay("cs_test_1")
            page.goto("/developers.html")
        expect(page.locator("#new-key")).to_contain_text("dca_")
        expect(page.locator("#balance")).to_have_text("5,000 credits")
        expect(page.locator("#usage")).to_contain_text("purchase+5,000")
        page.get_by_label("API key").fill("dca_wrong")
        press(page, "Show balance")
        expect(page.get_by_role("alert")).to_contain_text("not valid")


def test_the_curl_line_is_copied_and_works(server, visit, tmp_path):
    page = visit(server, "/developers.html", permissions=["clipboard-read", "clipboard-write"])
    press(page, "Copy the command")
    expect(page.locator("#copy")).to_have_text("Copied")
    (tmp_path / "me.jpg").write_bytes(PHOTO)
    key = deepconvart("keys", "create", "--credits", 1)[-1]
    subprocess.run(
        f"KEY={key}; {page.evaluate('navigator.clipboard.readText()')}", shell=True, cwd=tmp_path, check=True
    )
    assert (tmp_path / "out.jpg").read_bytes().startswith(b"\xff\xd8")


def test_a_job_that_the_site_sends_again_has_the_same_idempotency_key(server, visit):
    page, keys = visit(server, "/privacy.html"), []

    def wake_late(route):
        keys.append(route.request.headers.get("idempotency-key"))
        route.fulfill(status=503 if len(keys) == 1 else 202, json={"code": "database_waking"})

    page.route("**/v1/account/styles/*", wake_late)
    page.evaluate("import('/js/api.js').then((api) => api.call('/v1/account/styles/a', {method: 'PUT', body: 'a'}))")
    assert keys[0]
    assert keys == [keys[0]] * 2


def test_the_privacy_page_states_this_sites_periods(serve, visit):
    expect(visit(serve(result_days=3), "/privacy.html").get_by_role("main")).to_contain_text("deleted after 3 days")


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1440, "light")])
def test_every_screen_fits_and_axe_finds_nothing_serious(server, visit, width, scheme):
    page = visit(server, viewport={"width": width, "height": 800}, color_scheme=scheme)

    def check(ready):
        expect(page.locator(ready).first).to_be_visible()
        page.evaluate(AXE.read_text())
        found = page.evaluate("axe.run({ preload: false })")["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []
        assert page.evaluate("document.documentElement.scrollWidth") == width

    check("#recent li")
    enter_studio(page)
    page.get_by_text("More settings").click()
    check("#settings")
    paint(page)
    check("#download")
    press(page, "Show in the gallery…")
    check("#publishing")
    press(page, "Publish")
    approve(page)
    page.get_by_role("link", name="on show").click()
    check("#detail")
    for path, ready in (("gallery", "#posts li"), ("developers", "#prices tr"), ("privacy", "footer")):
        page.goto(f"/{path}.html")
        check(ready)


def test_the_whole_site_is_under_150_kb_before_pictures():
    assert sum(path.stat().st_size for path in FOLDER.rglob("*.*") if path.parent.name != "pictures") < 150_000
