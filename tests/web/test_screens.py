"""Every screen, empty and full, in both languages, and with text that tries to be Markdown."""

import pytest

from evalcore.web.i18n import escape
from evalcore.web.screens import PLACES
from evalcore.workflows.admin import example


def problems(app):
    return [each.value for each in (*app.exception, *app.error)]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_screen_opens_empty_and_on_the_example(screen, admin, language):
    for fill in (lambda _: None, example.load_if_new):
        fill(admin)
        assert {name: p for name in PLACES if (p := problems(screen(name, language)))} == {}


def test_escaping_leaves_no_markdown():
    assert escape("![a](b) $x$ <i> :red[x] :material/home:") == (
        r"\!\[a\]\(b\) \$x\$ \<i\> \:red\[x\] " + "\\:\u2060" + r"material\/home\:"
    )
