"""Fixtures that drive Chromium. A test that uses one gets the marker `browser`."""

import time

import pytest
from playwright.sync_api import LocatorAssertions

from tests.support.chromium import chromium, new_page


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


# Not for the whole session: Playwright keeps an event loop running, which breaks `asyncio.run`.
@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def _patient(check):
    """Mid-redraw Streamlit may show a widget twice, and Playwright would give up at once."""

    def again(*arguments, **options):
        for _ in range(40):
            try:
                return check(*arguments, **options)
            except AssertionError as error:
                if "strict mode violation" not in str(error):
                    raise
            time.sleep(0.25)
        return check(*arguments, **options)

    return again


for name in dir(LocatorAssertions):
    if name.startswith(("to_", "not_to_")):
        setattr(LocatorAssertions, name, _patient(getattr(LocatorAssertions, name)))


@pytest.fixture
def person(browser):
    """Opens a tab in a fresh profile. No tab may ask another host for anything."""
    pages, requests = [], []

    def arrive(**options):
        pages.append(new_page(browser, **options))
        pages[-1].on("request", lambda request: requests.append(request.url))
        return pages[-1]

    yield arrive
    for page in pages:
        page.context.close()
    local = ("http://127.0.0.1:", "https://127.0.0.1:", "blob:", "data:")
    assert [url for url in requests if not url.startswith(local)] == []


@pytest.fixture
def page(person):
    return person()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Leave a picture of each tab beside a failed test's files."""
    try:
        return (yield)
    except Exception:
        browser, folder = item.funcargs.get("browser"), item.funcargs["tmp_path"]
        tabs = [page for context in (browser.contexts if browser else ()) for page in context.pages]
        for number, tab in enumerate(tabs):
            tab.screenshot(path=folder / f"tab-{number}.png")
            print(f"Screenshot: {folder / f'tab-{number}.png'}")
        raise
