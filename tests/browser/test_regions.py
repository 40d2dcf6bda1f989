import numpy as np
from PIL import Image
from playwright.sync_api import expect
from skimage import data

from tests.browser.steps import choose, download, enter_studio, more_settings, paint, press, repainted, shown
from tests.pictures import difference, saved

FACE, WALL = np.s_[13:19, 25:31], np.s_[:18, 52:]


def at(page, x, y):
    """Return where a pixel of the 64x64 copies is on the page."""
    box = page.locator("#regions").bounding_box()
    return box["x"] + box["width"] * x / 64, box["y"] + box["height"] * y / 64


def test_a_tap_selects_the_whole_subject_or_background_and_the_ticked_style_paints_it(server, visit):
    page = visit(server)
    enter_studio(page, saved(Image.fromarray(data.astronaut()), "PNG"))
    painted = np.asarray(repainted(page, lambda: page.get_by_label("People and pets").select_option("painted")))
    photo = np.asarray(shown(page, "#original"))
    page.get_by_label("Regions", exact=True).check()
    expect(page.get_by_label("Subject", exact=True)).to_be_checked()
    page.mouse.click(*at(page, 58, 8))
    expect(page.get_by_label("Background")).to_be_checked()
    behind = np.asarray(repainted(page, page.get_by_label("The Scream").check))
    assert difference(behind[FACE], painted[FACE]) < 4 < 20 < difference(behind[WALL], painted[WALL])

    page.mouse.click(*at(page, 28, 16))
    expect(page.get_by_label("The Starry Night")).to_be_checked()
    kept = np.asarray(repainted(page, page.get_by_label("Keep the photo").check))
    assert max(difference(kept[FACE], photo[FACE]), difference(kept[WALL], behind[WALL])) < 6
    paint(page)
    assert difference(download(page).resize((64, 64)), kept) < 6
    expect(page.locator("#publication")).to_contain_text("It cannot go in the gallery.")
    expect(page.locator("#publish")).to_be_hidden()


def test_a_brush_joins_its_points_and_can_be_undone_and_a_zoomed_picture_pans(studio, visit, painting):
    page = visit(studio, viewport={"width": 1000, "height": 720})
    enter_studio(page)
    whole, photo = (np.asarray(shown(page, each)) for each in ("#painting", "#original"))
    page.get_by_label("Regions", exact=True).check()
    press(page, "New region")
    page.get_by_label("Keep the photo").check()
    page.get_by_label("Size of the brush").fill("8")
    page.mouse.move(*at(page, 5, 50))
    page.mouse.down()
    page.mouse.move(*at(page, 55, 50))
    brushed = np.asarray(repainted(page, page.mouse.up))
    assert difference(brushed[46:54, 8:52], photo[46:54, 8:52]) < 6
    assert difference(repainted(page, lambda: press(page, "Undo")), whole) == 0

    page.get_by_label("Add area").check()
    page.locator("#regions").press("ArrowLeft")
    assert 0.5 < difference(repainted(page, lambda: page.locator("#regions").press("Enter")), whole) < 40
    press(page, "Zoom to 100%")
    before = page.locator("#stage").evaluate("stage => stage.scrollTop")
    page.mouse.move(300, 250)
    page.mouse.down()
    page.mouse.move(300, 200, steps=3)
    page.mouse.up()
    assert page.locator("#stage").evaluate("stage => stage.scrollTop") > before + 30

    page.get_by_label("Whole picture").check()
    repainted(page, lambda: choose(page, saved(painting, "PNG"), "art.png", "Your own…"))
    more_settings(page)
    repainted(page, page.get_by_label("Quilt").check)
    alphas = "canvas => [...new Set(canvas.getContext('2d').getImageData(0, 0, 512, 341).data)]"
    assert {0, 0x90} <= set(page.locator("#regions").evaluate(alphas))  # the selection shows without a preview
