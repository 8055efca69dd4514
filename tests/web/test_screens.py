"""Every screen, empty and full, in both languages, and with text that tries to be Markdown."""

import pytest

from evalcore.web.i18n import escape
from evalcore.web.screens import PLACES, SCREENS
from evalcore.workflows.admin import example
from tests.support.review_samples import load, row


def problems(app):
    return [each.value for each in (*app.exception, *app.error)]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_screen_opens_empty_and_on_the_example(screen, admin, language):
    for fill in (lambda _: None, example.load_if_new):
        fill(admin)
        assert {name: p for name in PLACES if (p := problems(screen(name, language)))} == {}


def test_every_released_address_leads_to_its_content_on_one_of_fifteen_screens(screen, admin):
    unmoved = (
        "home documents draft vet questions runs results compare judge review agreement import"
    )
    assert {*unmoved.split()} < SCREENS.keys()
    assert len(SCREENS) <= 15
    load(admin, [row(0)])
    merged = {
        "logs": "Import a chat or search log",
        "generate": "The LLM drafts from your documents",
        "versions": "Balanced subset",
        "rubrics": "New rubric",
        "improve": "Learn from reviewers",
        "team": "Items to draw",
        "adjudicate": "Nothing here",
        "export": "What to export",
        "endpoints": "Local models",
        "accounts": "API tokens",
        "workspace": "Download a backup",
    }
    for path, content in merged.items():
        app = screen(path, kept="yes")
        assert any(content in str(getattr(each, "proto", "")) for each in app.main), path
        assert {"kept", "tab"} <= app.query_params.keys()


def test_escaping_leaves_no_markdown():
    assert escape("![a](b) $x$ <i> :red[x] :material/home:") == (
        r"\!\[a\]\(b\) \$x\$ \<i\> \:red\[x\] " + "\\:\u2060" + r"material\/home\:"
    )
