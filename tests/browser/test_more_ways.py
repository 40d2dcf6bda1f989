"""Suggestions, regions, the other methods, learning and video."""

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from skimage import data

import deepconvart
from tests.browser.steps import choose, download, enter_studio, paint, press, repainted, shown
from tests.clips import frames_of, movie
from tests.pictures import difference, saved


def test_a_suggestion_chooses_its_style(server, visit, photo):
    page = visit(server)
    enter_studio(page, saved(photo, "PNG"))
    titles = {style["name"]: style["title"] for style in server.get("/v1/styles").json()}
    expect(page.locator("#suggested button")).to_have_count(3)
    title = titles[deepconvart.suggest(photo)[0]]
    page.locator("#suggested").get_by_text(title).click()
    expect(page.locator("#credit")).to_contain_text(title)


def test_the_views_fit_a_phone(server, visit):
    page = visit(server, viewport={"width": 360, "height": 740})
    enter_studio(page)
    last, zoom = (page.locator(each).bounding_box() for each in ("#views label:last-child", "#zoom"))
    assert last["x"] + last["width"] < zoom["x"] < 360 - zoom["width"]


def test_regions_are_tapped_and_brushed(server, visit):
    page = visit(server)
    enter_studio(page)
    whole, photo = (np.asarray(shown(page, each)) for each in ("#painting", "#original"))
    repainted(page, page.get_by_label("Regions", exact=True).check)
    repainted(page, page.get_by_label("The Scream").check)
    assert difference(shown(page), whole) == 0
    box = page.locator("#regions").bounding_box()

    def at(x, y):
        return box["x"] + box["width"] * x / 64, box["y"] + box["height"] * y / 64

    tapped = np.asarray(repainted(page, lambda: page.mouse.click(*at(58, 8))))
    assert difference(tapped[6:10, 56:60], whole[6:10, 56:60]) > 20
    assert 0.03 < (np.abs(tapped / 1.0 - whole).mean(2) > 10).mean() < 0.6

    for label in ("Brush", "Keep the photo"):
        repainted(page, page.get_by_label(label, exact=True).check)
    page.mouse.move(*at(10, 50))
    page.mouse.down()
    page.mouse.move(*at(30, 50), steps=12)
    brushed = np.asarray(repainted(page, page.mouse.up))
    assert difference(brushed[49:52, 12:28], photo[49:52, 12:28]) < 6
    paint(page)
    assert difference(download(page).resize((64, 64)), brushed) < 6

    repainted(page, lambda: press(page, "Back to the studio"))
    expect(page.get_by_label("The Starry Night")).to_be_checked()
    repainted(page, page.get_by_label("Regions", exact=True).check)
    assert difference(repainted(page, lambda: press(page, "Start again")), whole) == 0
    page.locator("#regions").press("ArrowLeft")
    assert difference(repainted(page, lambda: page.locator("#regions").press("Enter")), whole) > 0.1


def test_the_subject_and_the_background_each_take_a_style(server, visit):
    page = visit(server)
    enter_studio(page, saved(Image.fromarray(data.astronaut()), "PNG"))
    face, wall = np.s_[13:19, 25:31], np.s_[:18, 52:]
    natural, photo = (np.asarray(shown(page, each), float) for each in ("#painting", "#original"))
    painted = np.asarray(repainted(page, lambda: page.get_by_label("People and pets").select_option("painted")))
    assert difference(painted[face], photo[face]) > 2 * difference(natural[face], photo[face])

    for label in ("Regions", "The Scream"):
        repainted(page, page.get_by_label(label, exact=label == "Regions").check)
    behind = np.asarray(repainted(page, lambda: press(page, "Background")))
    assert difference(behind[face], painted[face]) < 4 < 20 < difference(behind[wall], painted[wall])
    repainted(page, page.get_by_label("Keep the photo", exact=True).check)
    kept = np.asarray(repainted(page, lambda: press(page, "Subject")))
    assert max(difference(kept[face], photo[face]), difference(kept[wall], behind[wall])) < 6


def test_the_owner_teaches_stylebank_and_uses_the_slow_methods(serve, visit, painting):
    server = serve(learning_steps=1)
    page = visit(server)
    enter_studio(page)
    default = shown(page)
    assert difference(repainted(page, page.get_by_label("StyleBank").check), default) > 2
    expect(page.get_by_label("Quilt")).to_be_disabled()

    repainted(page, lambda: choose(page, saved(painting.reduce(4), "PNG"), "My cells.png", "Your own…"))
    expect(page.get_by_label("DeepConvArt 2")).to_be_checked()
    page.locator("#learn").click()
    expect(page.get_by_label("StyleBank")).to_be_checked(timeout=90_000)
    assert server.get("/v1/styles").json()[-1]["name"] == "my-cells"

    page.get_by_text("More settings").click()
    page.get_by_label("Result size").select_option("")
    page.locator("[name=size]").fill("256")
    for method in ("Quilt", "UStyle", "Gatys"):
        page.get_by_label(method, exact=True).check()
        if method == "Gatys":
            page.locator("[name=time_limit]").fill("2")
        if method == "UStyle":
            depth = {
                "name": "depth.png",
                "mimeType": "image/png",
                "buffer": saved(default.convert("L").resize((60, 40)), "PNG"),
            }
            page.locator("[name=depth]").set_input_files(depth)
        paint(page)
        assert difference(download(page).resize((64, 64)), shown(page, "#original")) > 3
        press(page, "Back to the studio")
    choose(page, button="Change photo")
    expect(page.locator("[name=depth]")).to_have_value("")


def test_a_video_is_painted_and_plays(serve, visit):
    page = visit(serve())
    enter_studio(page, movie(sound="aac"), "clip.mov")
    press(page, "Paint the video")
    expect(page.locator("#film")).to_be_visible()
    page.locator("#film").evaluate("film => film.play()")
    page.locator("#film").evaluate("film => new Promise((done) => (film.ontimeupdate = done))")
    assert page.locator("#film").evaluate("film => film.videoWidth") == 192
    with page.expect_download() as started:
        press(page, "Download")
    assert started.value.suggested_filename == "clip painted.mp4"
    assert len(frames_of(started.value.path())) == 8


def test_a_visitor_is_offered_only_what_needs_no_key(server, visit):
    page = visit(server)
    enter_studio(page, movie(), "clip.mp4")
    expect(page.get_by_role("alert")).to_contain_text("first frame")
    expect(page.locator("[name=method]")).to_have_count(4)
    paint(page)
    assert download(page).format == "JPEG"


def test_styles_are_grouped_by_medium_and_a_scan_is_credited(server, visit):
    page = visit(server)
    enter_studio(page)
    page.locator("#media").get_by_text("mosaic").click()
    swatch = page.get_by_role("group", name="mosaic").get_by_role("radio").first
    expect(swatch).to_be_in_viewport()
    swatch.click()
    expect(page.locator("#credit")).to_contain_text("J. Paul Getty Trust")
