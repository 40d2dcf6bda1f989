import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import missing, served

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *options, **settings: stack.enter_context(served(*options, **settings))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Shared by a module's tests. One that depends on what is stored, or on a limit, starts its own with `serve`."""
    folder = tmp_path_factory.mktemp("server")
    with served("--public", data_dir=folder, visitor_previews_a_minute=10**4, visitor_units_a_day=10**5) as client:
        yield client


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test on a script error, a policy violation or a request to another host."""
    faults, contexts = [], []

    def visit(server, path="/", **options):
        contexts.append(context := browser.new_context(base_url=str(server.base_url), **options))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda r: r.url.startswith(("http://127.0.0.1:", "blob:", "data:")) or faults.append(r.url))
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
