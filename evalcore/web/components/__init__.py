"""Browser-side components. `NAME.js`, with `NAME.css` if there is one, is the component `NAME`."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

_FOLDER = Path(__file__).parent


def mount(name: str, *, key: str, data: object, **callbacks: Callable[[], None]) -> Any:
    """Draw a component. It must put users' text in the page with `textContent`, never as HTML."""
    return _registered(name, id(st.runtime.get_instance()))(key=key, data=data, **callbacks)


@functools.cache
def _registered(name: str, _runtime: int) -> Callable[..., Any]:
    scripts, style = (_FOLDER / "prelude.js", _FOLDER / f"{name}.js"), _FOLDER / f"{name}.css"
    return st.components.v2.component(
        f"evalcore_{name}",
        js="\n".join(script.read_text(encoding="utf-8") for script in scripts),
        css=style.read_text(encoding="utf-8") if style.exists() else None,
    )
