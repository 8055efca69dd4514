"""The menu, a screen's title and tabs, and links between screens."""

from functools import partial
from typing import Any, NoReturn

import streamlit as st

from evalcore.bundle import ROOT
from evalcore.runtime.caller import Caller
from evalcore.web.i18n import t
from evalcore.web.screens import MORE, PLACES, SCREENS
from evalcore.web.visitor import caller

_FOLLOW_TO_A_TAB = ("set", "run", "rubric")


def menu(visitor: Caller) -> st.Page:
    """Draw the menu and return the page asked for, without running it.

    Everyone gets every path, so that a link survives signing in and a refusal can be explained.
    """
    groups: dict[str, list[st.Page]] = {}
    for name, screen in SCREENS.items():
        group = screen.group if visitor.can("expert") or not screen.group else MORE
        groups.setdefault(t(group), []).append(_page(name, visitor.can(screen.role)))
    groups[t(MORE)] += [
        st.Page(partial(_forward, path), title=t(tab.title), url_path=path, visibility="hidden")
        for path, (_, tab) in PLACES.items()
        if path not in SCREENS
    ]
    return st.navigation(groups, position="top" if visitor.role else "hidden")


def place_at(path: str) -> str:
    """The tab that the address asks for on that screen, or else the path itself."""
    asked = st.query_params.get("tab", "")
    return asked if path in SCREENS and asked in SCREENS[path].tabs else path


def heading(name: str) -> None:
    """The title of the screen that has this tab, with a switch between its tabs."""
    screen = SCREENS[PLACES[name][0]]
    tabs = {path: t(tab.title) for path, tab in screen.tabs.items() if caller().can(tab.role)}

    def switch() -> None:
        kept = {key: st.query_params[key] for key in _FOLLOW_TO_A_TAB if key in st.query_params}
        st.query_params.from_dict(_query(st.session_state["tab"], kept))

    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.title(t(screen.title), width="content")
        if len(tabs) > 1:
            st.session_state["tab"] = name
            st.segmented_control(
                t(screen.title),
                tabs,
                format_func=tabs.__getitem__,
                required=True,
                key="tab",
                on_change=switch,
                label_visibility="collapsed",
            )


def link(name: str, label: str | None = None, **query: Any) -> None:
    """A link to a screen or a tab, if the visitor may open it. `label` is Markdown."""
    screen, place = PLACES[name]
    if caller().can(place.role):
        label, icon = label or t(place.title), f":material/{place.icon}:"
        st.page_link(_page(screen), label=label, icon=icon, query_params=_query(name, query))


def count(name: str, label: str, **query: Any) -> None:
    """A figure that leads to the items behind it, for those who may open their screen."""
    if caller().can(PLACES[name][1].role):
        link(name, label, **query)
    else:
        st.markdown(label, width="content")


def go(name: str, **query: Any) -> NoReturn:
    st.switch_page(_page(PLACES[name][0]), query_params=_query(name, query))


def _forward(path: str) -> None:
    query = {key: st.query_params.get_all(key) for key in st.query_params}
    st.switch_page(_page(PLACES[path][0]), query_params=_query(path, query))


def _query(name: str, query: dict[str, Any]) -> dict[str, Any]:
    return query if name in SCREENS else query | {"tab": name}


def _page(name: str, listed: bool = True) -> st.Page:
    screen, tab = SCREENS[name], place_at(name)
    script = f"tabs/{tab}" if tab in list(screen.tabs)[1:] else screen.script or name
    return st.Page(
        ROOT / "pages" / f"{script}.py",
        title=t(screen.title),
        icon=f":material/{screen.icon}:",
        url_path=name,
        default=name == "home",
        visibility="visible" if listed else "hidden",
    )
