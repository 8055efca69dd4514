"""Chromium at the size of a small laptop's screen."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from evalcore.domain.files import File

PATIENCE_MS = 60_000
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def installed_chromium():
    """$CHROMIUM, else one on the PATH, else None for the one that Playwright downloads."""
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_chromium(), args=_QUIET)
        yield browser
        browser.close()


def new_page(browser, *, locale="en-US", dark=False, **options):
    """A tab in a browser profile of its own: one more person."""
    context = browser.new_context(
        viewport={"width": 1366, "height": 768},
        locale=locale,
        color_scheme="dark" if dark else "light",
        **options,
    )
    context.set_default_timeout(PATIENCE_MS)
    return context.new_page()


def settle(page):
    """Wait until Streamlit has drawn the page and stayed idle for a moment."""
    page.wait_for_function(
        """() => {
            const idle = document.querySelector(
                '[data-test-script-state="notRunning"][data-test-connection-state="CONNECTED"]'
            ) && document.querySelector('.st-key-top_bar')
                && !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]');
            window.idleSince = idle ? window.idleSince ?? performance.now() : undefined;
            const settled = idle && performance.now() - window.idleSince > 300;
            if (settled) window.idleSince = undefined;
            return settled;
        }"""
    )


def visit(page, url):
    page.goto(url)
    settle(page)
    return page


def choose(page, label, option):
    """Pick an option of a select box."""
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def press(page, name, role="button", *, exact=False):
    page.get_by_role(role, name=name, exact=exact).click()
    settle(page)


def type_in(page, label, text):
    field = page.get_by_role("textbox", name=label)
    field.fill(text)
    field.blur()
    settle(page)


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)


def download(page, button):
    with page.expect_download() as arrival:
        page.get_by_role("button", name=button).click()
    return File(arrival.value.suggested_filename, arrival.value.path().read_bytes())
