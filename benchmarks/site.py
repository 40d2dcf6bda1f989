"""Times the studio from a slider's release to the new picture: python -m benchmarks.site PHOTO"""

import shutil
import sys
import tempfile
from statistics import median

from playwright.sync_api import sync_playwright

from tests.browser.steps import await_studio
from tests.servers import served

RELEASE = """(slider, value) => new Promise((resolve) => {
    const started = performance.now();
    const image = document.querySelector("#painting");
    image.onload = () => requestAnimationFrame(() => resolve(performance.now() - started));
    slider.value = value;
    for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }));
})"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, served(data_dir=folder) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(str(server.base_url))
        page.set_input_files("#photo-input", sys.argv[1])
        await_studio(page)
        for label, lowest in (("Boldness", 0), ("Strength", 0.05), ("Brush size", 0.5)):
            times = [page.get_by_label(label).evaluate(RELEASE, lowest + step * 0.05) for step in range(20)]
            print(f"{label}: median {median(times):.0f} ms, worst {max(times):.0f} ms")
            page.get_by_role("button", name="Reset").click()
            page.wait_for_timeout(500)
