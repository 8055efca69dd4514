"""Tasks as the people who are asked see them: on Home, and above the work itself."""

from typing import Any

import streamlit as st

from evalcore.domain.errors import NotFoundError
from evalcore.domain.tasks import Task
from evalcore.web import navigation, preferences
from evalcore.web.i18n import t
from evalcore.web.pickers import id_in_url, nothing_yet
from evalcore.web.tasks import wording
from evalcore.web.visitor import caller
from evalcore.workflows.accounts.identity import has_accounts
from evalcore.workflows.tasks import giving, progress
from evalcore.workflows.tasks.progress import OwnTask


def show_own_tasks() -> bool:
    """Return whether there are any."""
    own = progress.own_tasks(caller())
    if own:
        st.subheader(t("Your tasks"), anchor=False)
    for place, each in enumerate(own):
        task = each.task
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            kind: Any = "secondary" if place else "primary"
            if st.button(t("Start"), f"task_{task.id}", type=kind, icon=":material/play_arrow:"):
                navigation.go(task.screen, task=task.id)
            with st.container(gap=None):
                lines = f"**{wording.title(task)}**", wording.instruction(task)
                st.markdown("  \n".join(filter(None, lines)))
                st.caption(f"{_time_left(each)} · {wording.origin(task)}")
    return bool(own)


def follow_link(screen: str) -> Task | None:
    """Show the task that the address names. This ends the page unless it is the visitor's to do."""
    if "task" not in st.query_params:
        return None
    try:
        task = giving.get_task(caller(), id_in_url("task") or 0)
    except NotFoundError as error:
        nothing_yet(t(error.message), "home")
    if task.screen != screen:
        navigation.go(task.screen, task=task.id)
    if task.closed:
        nothing_yet(t("This task has been closed, so there is nothing more to do for it."), "home")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/assignment: **{wording.title(task)}**")
        st.caption(wording.origin(task), width="stretch")
        navigation.link("home", t("Your tasks"))
    if task.terms.instruction:
        st.info(wording.instruction(task))
    if not task.terms.plan.asks(caller().name):
        _ask_who(task)
    return task


def _ask_who(task: Task) -> None:
    """Until there are accounts, a browser that follows a link does not yet have its user's name."""
    people = task.terms.plan.people
    if has_accounts(caller().workspace):
        names = {"names": ", ".join(people), "name": caller().name}
        nothing_yet(t("This task is for {names}, and you are here as “{name}”.", **names), "home")
    st.markdown(t("Your work is saved under your name. Who are you?"))
    with st.container(horizontal=True):
        for name in people:
            label = t("I am {name}", name=name)
            st.button(label, type="primary", on_click=preferences.put, args=("name", name))
    st.stop()


def _time_left(own: OwnTask) -> str:
    counts = {"left": own.left, "minutes": own.minutes}
    if own.minutes is None:
        return t("{left:,} left for you", left=own.left)
    if own.at_own_pace:
        return t("{left:,} left for you, about {minutes:,} min at your pace", **counts)
    return t("{left:,} left for you, about {minutes:,} min at the team's pace", **counts)
