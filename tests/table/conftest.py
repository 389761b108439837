"""The real pages, served by `euchre serve`, in headless Chromium and Firefox."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 120_000  # only to end a hang: a first run compiles the engine
expect.set_options(timeout=PATIENCE_MS)
NAMES = "chromium", "chromium-browser", "google-chrome"
CHROMIUM = os.environ.get("EUCHRE_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
BROWSERS = {
    "chromium": {"executable_path": CHROMIUM, "args": ["--disable-gpu"]},
    "firefox": {"executable_path": FIREFOX, "channel": "moz-firefox"},  # as Mozilla builds it
}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    command = [sys.executable, "-m", "euchre_env", "serve", "--port", "0", "--seed", "1"]
    command += ["--save", tmp_path_factory.mktemp("games"), "pretrained", "pretrained:version=3"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        server.terminate()


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    name, options = request.param, BROWSERS[request.param]
    if not options["executable_path"] and not os.environ.get("EUCHRE_REQUIRE_BROWSER"):
        pytest.skip(f"{name} is not installed, so the web table's page is not tested in it")
    with sync_playwright() as playwright:
        yield getattr(playwright, name).launch(**options)


@pytest.fixture
def page(browser, address):
    """At a phone's width. Any script error or outside request fails the test."""
    touch = {"has_touch": True} if browser.browser_type.name == "chromium" else {}
    context, faults = browser.new_context(viewport={"width": 360, "height": 640}, **touch), []
    page = context.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: address in sent.url or faults.append(sent.url))
    page.add_init_script("if (location.host) localStorage.setItem('pace', 0)")
    page.goto(address)
    yield page
    context.close()
    assert faults == []
