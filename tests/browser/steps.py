"""What visitors do, and what they see."""

from io import BytesIO

from PIL import Image
from playwright.sync_api import expect

from deepconvart.styles.presets import presets
from tests.deployments import PHOTO

HTML = '<img src=x onerror="alert(1)">'


def choose(page, content=PHOTO, name="me.jpg", button="Choose a photo"):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files({"name": name, "mimeType": "", "buffer": content})


def enter_studio(page, content=PHOTO, name="me.jpg"):
    choose(page, content, name)
    await_studio(page)


def await_studio(page):
    expect(page.locator("#swatches img[src^='data:']")).to_have_count(len(presets()))
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "false")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def repainted(page, action):
    """Do something, and wait for the preview to follow."""
    before = page.locator("#painting").get_attribute("src")
    action()
    expect(page.locator("#painting")).not_to_have_attribute("src", before)
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "false")
    return shown(page)


def shown(page, selector="#painting"):
    read = """async (image) => {
        await image.decode();
        const canvas = new OffscreenCanvas(64, 64), context = canvas.getContext("2d");
        context.imageSmoothingQuality = "high";
        context.drawImage(image, 0, 0, 64, 64);
        return [...context.getImageData(0, 0, 64, 64).data];
    }"""
    return Image.frombytes("RGBA", (64, 64), bytes(page.locator(selector).evaluate(read))).convert("RGB")


def paint(page):
    press(page, "Paint at full size")
    expect(page.get_by_role("heading", name="Your painting", exact=True)).to_be_visible()


def download(page):
    with page.expect_download() as started:
        press(page, "Download")
    return Image.open(BytesIO(started.value.path().read_bytes()))
