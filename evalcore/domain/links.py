"""Addresses that a screen may offer as a link."""

import re

_WEB_LINK = re.compile(r"https?://[^\s/?#\\\x00-\x1f]+[^\s\x00-\x1f]*", re.I)


def is_web_link(value: object) -> bool:
    """Any other scheme, such as `javascript:`, could act in the name of whoever clicks it."""
    return isinstance(value, str) and len(value) <= 4000 and bool(_WEB_LINK.fullmatch(value))
