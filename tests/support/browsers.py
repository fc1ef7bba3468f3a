"""Chromium and Firefox for the tests of pages. Import both fixtures."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
FIREFOX = os.environ.get("FIREFOX")  # only if it is named: Debian's ESR is too old for Playwright
in_a_browser = [pytest.mark.slow]
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    if not (path := {"chromium": CHROMIUM, "firefox": FIREFOX}[request.param]):
        pytest.skip(f"needs the path of {request.param} in {request.param.upper()}")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        if request.param == "chromium":
            yield playwright.chromium.launch(executable_path=path, args=quiet)
        else:  # a stock Firefox, by WebDriver BiDi
            yield playwright.firefox.launch(executable_path=path, channel="moz-firefox")


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport=DESKTOP), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    yield page
    page.close()
    assert not errors, errors
