import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.steps import HTML, await_studio, choose, download, enter_studio, paint, press, repainted, shown
from tests.deployments import PHOTO
from tests.pictures import difference, saved


def test_a_phone_photo_becomes_a_download_whose_link_survives(serve, visit, photo):
    heic = saved(photo.resize((1800, 1200)), "HEIF", quality=90, enc_params={"preset": "ultrafast"})
    server = serve("--public", max_request_bytes=len(heic))  # so that it goes by an upload, as on AWS
    page = visit(server, viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True)
    with page.expect_request("**/v1/jobs/wake"):
        enter_studio(page, heic, f"{HTML}.heic")
    preview = repainted(page, page.get_by_label("The Scream").check)
    paint(page)
    full = download(page)
    assert (full.format, full.size) == ("JPEG", (1800, 1200))
    assert difference(full.resize((64, 64)), preview) < 5

    page.reload()
    expect(page.get_by_label("Compare", exact=True)).to_be_visible()
    elsewhere = visit(server, page.url)
    elsewhere.get_by_label("Format").select_option("WebP")
    elsewhere.locator("#download-size").select_option("1024 × 683")  # noqa: RUF001
    copy = download(elsewhere)
    assert (copy.format, copy.size) == ("WEBP", (1024, 683))

    page.get_by_role("link", name="Studio").click()
    page.get_by_role("link", name=HTML).click()
    press(page, "Delete…")
    press(page, "Delete")
    expect(page.locator("#result")).to_be_hidden()
    elsewhere.reload()
    expect(elsewhere.get_by_role("alert")).to_contain_text("has been deleted")


@pytest.mark.parametrize("event", ["drop", "paste"])
def test_a_photo_can_be_dropped_or_pasted(server, visit, photo, event):
    page = visit(server)
    send = """([type, bytes]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "me.jpg"));
        const Kind = type === "drop" ? DragEvent : ClipboardEvent;
        document.body.dispatchEvent(new Kind(type, { dataTransfer: data, clipboardData: data, bubbles: true }));
    }"""
    page.evaluate(send, [event, list(PHOTO)])
    await_studio(page)
    assert difference(shown(page, "#original"), photo.resize((64, 64))) < 5


def test_the_preview_follows_settings_styles_and_blends(server, visit, painting):
    page = visit(server)
    press(page, "Try a cat")
    await_studio(page)
    first = shown(page)
    assert difference(repainted(page, lambda: page.get_by_label("Strength").fill("0")), shown(page, "#original")) < 3
    assert difference(repainted(page, lambda: press(page, "Reset")), first) == 0

    own = repainted(page, lambda: choose(page, saved(painting, "PNG"), f"{HTML}.png", "Your own…"))
    expect(page.locator("#credit")).to_have_text(f"{HTML}.png")
    repainted(page, page.get_by_label("Blend two").check)
    blends = [repainted(page, page.get_by_label("The Starry Night").check)]
    blends.append(repainted(page, lambda: page.get_by_label("Share of the second style").fill("90")))
    assert difference(own, first) > difference(blends[0], first) > difference(blends[1], first) > 0


def test_a_late_reply_is_dropped(server, visit):
    page, held = visit(server), []
    enter_studio(page)
    page.route("**/v1/previews", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/previews"):
        page.get_by_label("The Kiss").check()
    latest = repainted(page, page.get_by_label("Udnie").check)
    held[0].fulfill(body=saved(Image.new("RGB", (9, 9), "red"), "JPEG"), content_type="image/jpeg")
    page.wait_for_timeout(300)
    assert difference(shown(page), latest) == 0


def test_the_views_compare_and_zoom(server, visit):
    page = visit(server, viewport={"width": 1000, "height": 700})
    enter_studio(page)
    repainted(page, page.get_by_label("1 beside 2").check)
    assert difference(shown(page, "#rival img"), shown(page)) > 1
    page.get_by_label("Compare", exact=True).check()
    page.locator("#canvas input").press("Home")
    expect(page.locator("#original")).to_have_css("clip-path", re.compile("100%"))
    press(page, "Zoom to 100%")
    assert page.locator("#painting").bounding_box()["width"] == 1024
    page.get_by_label("1 beside 2").check()
    for picture in ("#rival img", "#painting"):
        expect(page.locator(picture)).to_be_in_viewport(ratio=0.99)


def test_the_form_is_made_from_the_methods(server, visit):
    page, catalogue = visit(server), server.get("/v1/methods").json()
    del catalogue["methods"][1]["settings"]["stroke"]
    page.route("**/v1/methods", lambda route: route.fulfill(json=catalogue))
    enter_studio(page)
    page.get_by_text("More settings").click()
    expect(page.get_by_label("Brush size")).to_be_visible()
    expect(page.get_by_label("Encoder")).to_be_hidden()  # its other choice needs a key
    repainted(page, page.get_by_label("DeepConvArt 1").check)
    expect(page.get_by_label("Brush size")).to_be_hidden()


def test_a_long_job_shows_progress_and_can_be_canceled(server, visit):
    page = visit(server)
    enter_studio(page)
    page.get_by_text("More settings").click()
    page.get_by_label("Result size").select_option("6600")
    page.get_by_role("radio", name="Brushwork").check()
    page.get_by_role("slider", name="Detail").fill("2048")
    press(page, "Paint at full size")
    expect(page.get_by_role("progressbar")).to_have_attribute("value", re.compile(r"0\.\d"))
    press(page, "Cancel")
    expect(page.get_by_role("heading", name="Canceled")).to_be_visible()
    press(page, "Back to the studio")
    expect(page.get_by_label("Result size")).to_have_value("6600")

    page.get_by_role("slider", name="Detail").fill("256")
    page.get_by_role("combobox", name="Print size").select_option("other")  # it takes the place of that size
    page.get_by_label("Width, height and unit").fill("3 x 3 in")
    page.get_by_label("Resolution in dpi").fill("50")
    expect(page.get_by_label("Result size")).to_be_hidden()
    paint(page)
    printed = download(page)
    assert (printed.size, printed.info["dpi"]) == ((150, 150), (50, 50))


def test_each_failure_says_what_to_do_and_keeps_the_work(serve, visit, tmp_path):
    page = visit(serve("--public", visitor_jobs_a_day=1))
    alert = page.get_by_role("alert")
    enter_studio(page)
    before = repainted(page, lambda: page.get_by_label("Boldness").fill("0.8"))

    choose(page, b"just words", f"{HTML}.jpg", "Change photo")
    expect(alert).to_contain_text(f"{HTML}.jpg is not a readable")
    with (tmp_path / "huge.tif").open("wb") as huge:
        huge.truncate(100_000_001)
    page.set_input_files("#photo-input", huge.name)
    expect(alert).to_contain_text("huge.tif is over 100 MB")

    page.context.set_offline(True)
    press(page, "Paint at full size")
    expect(alert).to_contain_text("Check your connection")
    page.context.set_offline(False)
    asleep = {"status": 503, "headers": {"retry-after": "1"}, "body": json.dumps({"code": "database_waking"})}
    page.route("**/v1/jobs", lambda route: route.fulfill(**asleep), times=1)
    press(page, "Try again")
    expect(alert).to_contain_text("waking up")
    expect(page.get_by_role("button", name="Download")).to_be_visible()

    repainted(page, lambda: press(page, "Back to the studio"))
    press(page, "Paint at full size")
    expect(alert).to_contain_text("Come back tomorrow")
    expect(page.get_by_label("Boldness")).to_have_value("0.8")
    assert difference(shown(page), before) == 0


def test_the_whole_journey_works_by_keyboard(server, visit):
    page = visit(server)

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"{selector} cannot be reached")

    tab_to("#samples button")
    page.keyboard.press("Enter")
    await_studio(page)
    tab_to("#swatches input")
    repainted(page, lambda: page.keyboard.press("ArrowRight"))
    tab_to("#paint")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Your painting", exact=True)).to_be_focused()
    tab_to("#download")
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert started.value.suggested_filename == "coffee painted.jpg"
