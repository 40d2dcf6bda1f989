"""The studio loses nothing."""

from playwright.sync_api import expect

from tests.browser.steps import (
    alert,
    await_studio,
    choose,
    download,
    enter_studio,
    follow_link,
    paint,
    press,
    repainted,
    shown,
)
from tests.pictures import difference, photos, saved

BLOCK_STORAGE = """for (const name of ["localStorage", "sessionStorage", "indexedDB", "caches"])
    Object.defineProperty(window, name, { get() { throw new DOMException("Blocked", "SecurityError"); } });"""


def test_every_choice_survives_reloads_other_pages_and_other_tabs_until_start_over(server, visit, painting):
    page = visit(server, service_workers="allow")
    enter_studio(page)
    repainted(page, lambda: choose(page, saved(painting, "PNG"), "art.png", "Your own…"))
    page.get_by_label("Blend", exact=True).check()
    repainted(page, page.get_by_label("Udnie").check)
    repainted(page, lambda: page.get_by_label("Layers").fill("2"))
    chosen = repainted(page, lambda: page.get_by_label("Share of the ticked style").fill("30"))

    def check(page):
        await_studio(page)
        expect(page.get_by_label("Layers")).to_have_value("2")
        assert difference(shown(page), chosen) == 0

    page.reload()
    check(page)
    page.context.set_offline(True)
    page.reload()
    expect(page.get_by_label("Udnie")).to_be_checked()
    expect(page.locator("#caveat")).to_contain_text("Out of date")
    page.context.set_offline(False)
    check(page)
    expect(page.locator("#caveat, #notices")).to_have_text(["", ""])

    page.get_by_label("Regions", exact=True).check()
    press(page, "New region")
    page.get_by_label("Keep the photo").check()
    chosen = repainted(page, page.locator("#regions").click)
    other = page.context.new_page()
    other.goto("/")
    follow_link(other, "Go on with me.jpg")
    check(other)
    repainted(other, lambda: choose(other, saved(photos()["rocket"], "JPEG"), "rocket.jpg", "Change photo"))
    follow_link(page, "Gallery")
    follow_link(page, "Studio")
    check(page)

    other.close()
    press(page, "Start over")
    expect(page.get_by_role("heading", name="Your photo,")).to_be_visible()
    page.reload()
    enter_studio(page)
    expect(page.get_by_label("The Starry Night")).to_be_checked()
    expect(page.get_by_role("radio", name="art.png")).to_have_count(0)


def test_with_storage_blocked_painting_works_and_back_retraces_each_step(server, visit):
    page = visit(server, script=BLOCK_STORAGE)
    enter_studio(page)
    paint(page)
    assert download(page).format == "JPEG"
    page.go_back()
    expect(page.locator("#paint")).to_be_visible()
    page.go_forward()
    press(page, "Delete…")
    press(page, "Delete")
    expect(page.locator("#paint")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("link", name="Go on with me.jpg")).to_be_visible()
    expect(alert(page)).to_be_empty()


def test_a_look_is_used_whole_or_says_what_differs(server, visit):
    page = visit(server, "/?style=udnie:1&style=senecio:1&style=the-kiss:2&encoder=vgg&stroke=1.5&method=deepconvart1")
    expect(alert(page)).to_contain_text("Encoder vgg needs credits, so it is lite.")
    with page.expect_request("**/v1/previews"):
        enter_studio(page)
    expect(page.locator("#mix")).to_contain_text("Udnie and Senecio")
    expect(alert(page)).to_contain_text("The look will differ")
    paint(page)
    job = server.get(f"/v1/jobs/{page.url.partition('#')[2].replace('.', '?token=')}").json()
    assert [(style["name"], style["weight"]) for style in job["styles"]] == [
        ("udnie", 1),
        ("senecio", 1),
        ("the-kiss", 2),
    ]
    assert (job["method"], job["settings"]["stroke"]) == ("deepconvart1", 1.5)
