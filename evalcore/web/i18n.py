"""Words on screens: in the browser's language, with users' text kept from becoming Markdown."""

import re
from collections.abc import Iterable
from typing import Any

import streamlit as st

from evalcore.domain.text import Language
from evalcore.translation import translate
from evalcore.web import preferences
from evalcore.web.components.streamlit_internals import without_icons

LANGUAGES: dict[Language, str] = {"en": "English", "zh": "简体中文"}

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def language() -> Language:
    """This browser's choice, else its own language."""
    chosen = preferences.get("language") or st.context.locale or "en"
    return "zh" if chosen.lower().startswith("zh") else "en"


def t(text: str, /, **values: Any) -> str:
    """Translate for anything that renders Markdown: labels, `st.write`, `st.error` and so on.

    `text` is a literal template or a `Message`. Values are escaped, and so is a text that no
    catalogue has, as either may be a user's.
    """
    return translate(text, language(), values, escape)


def paragraph(sentences: Iterable[str]) -> str:
    """Each as `t` gives it, one after the other. Chinese has no space after a full stop."""
    said = [t(each) for each in sentences]
    return "".join(each if each.endswith("。") else f"{each} " for each in said).rstrip()


def plain(text: str, /, **values: Any) -> str:
    """Translate for what shows text as it is: select boxes, tables, charts and components."""
    return translate(text, language(), values)


def escape(text: str) -> str:
    """Users' text, made safe to put inside Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", without_icons(text))
