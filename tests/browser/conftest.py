from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.page_helpers import open_lab, record_run_sockets
from tests.helpers.server import TIMEOUT_SECONDS, require_chromium

LAPTOP_VIEWPORT = {"width": 1366, "height": 768}

expect.set_options(timeout=1000 * TIMEOUT_SECONDS)


# Not session-scoped: Playwright keeps an event loop running, which would break other tests.
@pytest.fixture(scope="module")
def browser():
    """Chromium, with `classroom.test` mapped to 127.0.0.1. That name is not a secure origin."""
    path = require_chromium()
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP classroom.test 127.0.0.1", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def page_errors():
    """Script errors and failed requests. A test that causes some on purpose clears this list."""
    return []


@pytest.fixture
def new_page(browser, server, page_errors):
    """`new_page(**options)` opens a blank tab in a new browser context, passing `options` to
    `new_context`.
    """

    def new_page(**options):
        context = browser.new_context(**{"base_url": server.url, "viewport": LAPTOP_VIEWPORT, **options})
        contexts.enter_context(context).set_default_timeout(1000 * TIMEOUT_SECONDS)
        page = context.new_page()
        record_run_sockets(page)
        page.on("pageerror", lambda error: page_errors.append(error.stack or error.message))
        page.on("console", lambda message: message.type == "error" and page_errors.append(message.text))
        page.on("response", lambda response: response.status >= 400 and page_errors.append(response.url))
        return page

    with ExitStack() as contexts:
        yield new_page
    assert page_errors == []


@pytest.fixture
def page(new_page):
    """An empty tab, in which `page.goto("/")` opens the shared server."""
    return new_page()


@pytest.fixture
def playground(page):
    """The playground, rendered and in sync with the server."""
    return open_lab(page)
