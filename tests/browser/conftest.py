import shutil
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from deepconvart.service.config import ServiceConfig
from deepconvart.service.context import local_service
from tests.servers import missing, served, stand_in
from tests.stripe_stand_in import SECRET, Stripe

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def served_with_operator(folder, *options, **settings):
    """Yields a client of the server, with the `service` that its operator's commands would open."""
    with served(*options, data_dir=folder, **settings) as client:
        client.service = local_service(ServiceConfig.read(data_dir=folder))
        yield client


@pytest.fixture
def serve(tmp_path_factory):
    """Starts a server for a test that depends on a limit."""
    with ExitStack() as stack:
        yield lambda *options, **settings: stack.enter_context(
            served_with_operator(tmp_path_factory.mktemp("server"), *options, **settings)
        )


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """A public site that sells credits, with AWS's limit on requests."""
    limits = {"visitor_previews_a_minute": 10**4, "visitor_units_a_day": 10**5, "visitor_jobs_a_day": 1000}
    with stand_in(stripe := Stripe()) as port:
        selling = {"stripe_key": "sk", "stripe_webhook_secret": SECRET, "stripe_url": f"http://127.0.0.1:{port}"}
        settings = limits | selling | {"max_request_bytes": 4_000_000, "result_days": 3, "learning_steps": 1}
        with served_with_operator(tmp_path_factory.mktemp("server"), "--public", **settings) as client:
            client.stripe = stripe
            yield client


@pytest.fixture(scope="package")
def studio(tmp_path_factory):
    """A private studio."""
    with served_with_operator(tmp_path_factory.mktemp("studio"), learning_steps=1) as client:
        yield client


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test on a script error, a policy violation or a request to another host."""
    faults, contexts = [], []

    def watch(page):
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda r: r.url.startswith(("http://127.0.0.1:", "blob:", "data:")) or faults.append(r.url))

    def visit(server, path="/", script="", **options):
        # What a service worker answers cannot be intercepted, and animations would take a core.
        options = {"service_workers": "block", "reduced_motion": "reduce"} | options
        context = browser.new_context(base_url=str(server.base_url), **options)
        contexts.append(context)
        context.on("page", watch)
        context.add_init_script(script)
        (page := context.new_page()).goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
