"""Opening local files in headless Chromium, with WebGL. Playwright drives the system's Chromium, and downloads none.

    with chromium() as browser, opened(browser, path) as page:
        assert page.evaluate("document.title") == "Hello"

Starting Chromium takes a second or two, so the tests of one module should share it through a module's fixture.
"""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
PATIENCE_MS = 60_000


@contextmanager
def chromium(read_local_files=False):
    """Yield a Playwright Browser, or skip the test if there is no Chromium.

    read_local_files: a page may fetch other files, and import them as modules. No user's browser allows that.
    """
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        pytest.skip("Chromium is not installed")
    flags = [*SOFTWARE_WEBGL, "--allow-file-access-from-files"] if read_local_files else SOFTWARE_WEBGL
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def opened(browser, path, screen=LAPTOP, **options):
    """Yield a Playwright Page that shows the file, offline and with empty storage. `options` are its context's.

    The test fails if the page throws, logs an error, or asks for anything on the network.
    """
    faults = []

    def note_request(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(f"It asked for {request.url}")

    with browser.new_context(offline=True, **screen | options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on("request", note_request)
        try:
            page.goto(Path(path).resolve().as_uri())
            yield page
        finally:
            assert not faults, faults
