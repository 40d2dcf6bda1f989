"""A job is never orphaned or frozen."""

import json
import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from deepconvart.service.tables import Job
from tests.browser.steps import alert, download, enter_studio, follow_link, paint, press, publish, repainted, shown
from tests.pictures import difference


def job_ids(server):
    with server.service.database.transaction() as session:
        return set(session.scalars(select(Job.id)))


def send_without_a_reply(page, arrives):
    """Press Paint, with the request or only its reply held back."""
    page.evaluate(
        """(arrives) => {
            const send = XMLHttpRequest.prototype.send;
            XMLHttpRequest.prototype.send = function (body) {
                this.onload = () => (window.answered = true);
                if (arrives) send.call(this, body);
            };
        }""",
        arrives,
    )
    press(page, "Paint at full size")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    while arrives and not page.evaluate("window.answered"):
        page.wait_for_timeout(50)


@pytest.mark.parametrize("arrives", [True, False])
def test_a_reload_while_sending_ends_in_one_job(server, visit, arrives):
    page, before = visit(server), job_ids(server)
    enter_studio(page)
    send_without_a_reply(page, arrives)
    page.reload()
    expect(page.get_by_role("button", name="Download")).to_be_visible()
    assert [each in page.url for each in job_ids(server) - before] == [True]


def test_a_job_that_is_canceled_while_it_is_sent_is_deleted(server, visit):
    page, before = visit(server), job_ids(server)
    enter_studio(page)
    send_without_a_reply(page, arrives=True)
    with page.expect_response(lambda reply: reply.request.method == "DELETE"):
        press(page, "Cancel")
        follow_link(page, "Your paintings")
    expect(page.get_by_text("There are none yet")).to_be_visible()
    assert job_ids(server) == before


def test_previews_swatches_sending_and_polls_resume_by_themselves(server, visit):
    page, keys = visit(server), []
    enter_studio(page)
    page.context.set_offline(True)
    page.get_by_label("Udnie").check()
    page.locator("#media").get_by_text("mosaic").click()
    expect(page.locator("#caveat")).to_contain_text("Out of date")
    expect(alert(page)).to_contain_text("Check your connection")
    repainted(page, lambda: page.context.set_offline(False))
    expect(page.locator("#swatches img").last).to_have_attribute("src", re.compile("data:"))
    expect(page.locator("#caveat, #notices")).to_have_text(["", ""])

    def wake_late(route):
        keys.append(route.request.headers["idempotency-key"])
        asleep = {"status": 503, "headers": {"retry-after": "1"}, "body": json.dumps({"code": "database_waking"})}
        route.fulfill(**asleep) if len(keys) == 1 else route.continue_()

    page.route("**/v1/jobs", wake_late)
    page.route(polls := "**/v1/jobs/job_*", lambda route: route.fulfill(json={"status": "starting", "progress": 0}))
    press(page, "Paint at full size")
    expect(alert(page)).to_contain_text("waking up")
    expect(page.locator("#result")).to_contain_text("It is waiting for its turn.")
    page.context.set_offline(True)
    page.unroute(polls)
    expect(alert(page)).to_contain_text("Check your connection")
    page.context.set_offline(False)
    expect(page.get_by_role("button", name="Download")).to_be_visible()
    expect(alert(page)).to_be_empty()
    assert keys == [keys[0]] * 2


def test_with_the_allowance_spent_a_painting_can_be_downloaded_withdrawn_and_deleted(serve, visit):
    server = serve("--public", visitor_jobs_a_day=1, visitor_units_a_day=600)
    page = visit(server)
    enter_studio(page)
    before = repainted(page, lambda: page.get_by_label("Layers").fill("2"))
    paint(page)
    publish(page, "")
    link = page.url
    repainted(page, lambda: press(page, "Back to the studio"))
    press(page, "Paint at full size")
    expect(alert(page)).to_contain_text("Come back tomorrow")
    expect(page.get_by_label("Layers")).to_have_value("2")
    assert difference(shown(page), before) == 0

    while server.get("/v1/gallery").is_success:
        pass
    page.get_by_label("Udnie").check()
    expect(page.locator("#caveat")).to_contain_text("Out of date")
    page.goto(link)
    page.reload()
    assert download(page).format == "JPEG"
    press(page, "Withdraw it")
    press(page, "Delete…")
    press(page, "Delete")
    expect(page.locator("#result")).to_be_hidden()
    assert job_ids(server) == set()
