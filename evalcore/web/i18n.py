"""English and Simplified Chinese. The English text is the key to the catalogues in `locales/`."""

import functools
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from evalcore.domain.messages import Message
from evalcore.domain.text import Language
from evalcore.web import preferences

LANGUAGES: dict[Language, str] = {"en": "English", "zh": "简体中文"}

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns `:name:` into an icon even after a backslash. A word joiner stops it unseen.
_SHORTCODE = re.compile(r":(?=[\w/+-]+:)")


def language() -> Language:
    """This browser's choice, else its own language."""
    chosen = preferences.get("language") or st.context.locale or "en"
    return "zh" if chosen.lower().startswith("zh") else "en"


def t(text: str, /, **values: Any) -> str:
    """Translate for anything that renders Markdown: labels, `st.write`, `st.error` and so on.

    `text` is a literal template or a `Message`. Values are escaped, and so is a text that no
    catalogue has, as either may be a user's.
    """
    return _translate(text, values, language(), escape)


def plain(text: str, /, **values: Any) -> str:
    """Translate for what shows text as it is: select boxes, tables, charts and components."""
    return _translate(text, values, language(), str)


def escape(text: str) -> str:
    """Users' text, made safe to put inside Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", _SHORTCODE.sub(":\u2060", text))


@functools.cache
def chinese() -> dict[str, str]:
    catalogue: dict[str, str] = {}
    for path in sorted(Path(__file__).with_name("locales").glob("zh/*.toml")):
        catalogue |= tomllib.loads(path.read_text(encoding="utf-8"))
    return catalogue


def _translate(
    text: str, values: dict[str, Any], into: Language, safe: Callable[[str], str]
) -> str:
    if isinstance(text, Message):
        values, text = text.values, text.template
    elif not values and text not in chinese():
        return safe(text)

    def shown(value: object) -> object:
        if isinstance(value, Message):
            return _translate(value, {}, into, safe)
        return value if isinstance(value, int | float) else safe(str(value))

    template = chinese().get(text, text) if into == "zh" else text
    return template.format(**{name: shown(value) for name, value in values.items()})
