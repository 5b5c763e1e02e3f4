import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from steps import QUICK

NO_BROWSER = (
    "The page's tests need Chromium. Install it (apt install chromium), run "
    "`.venv/bin/playwright install chromium`, or set COATTEND_TEST_BROWSER to its path."
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome")
        found = (*map(shutil.which, names), playwright.chromium.executable_path)
        path = os.environ.get("COATTEND_TEST_BROWSER") or next(filter(None, found))
        if not Path(path).is_file():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a URL in a new profile. A script error, CSP report or other host fails the test."""
    contexts, faults = [], []

    def visit(url, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.set_default_timeout(60_000)
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(visit, server):
    """The page, with the quick model chosen."""
    page = visit(server)
    page.locator("#model").select_option(QUICK)
    return page


@pytest.fixture
def table(visit, server):
    """The table view, with the quick model chosen."""
    page = visit(server)
    page.get_by_role("link", name="Table of files").click()
    page.locator("#table-model").select_option(QUICK)
    return page


@pytest.fixture(scope="session")
def quick_reader():
    from coattend.model import Reader

    return Reader.load(QUICK, device="cpu", threads=1)
