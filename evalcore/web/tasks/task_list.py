"""Every task with its progress and its link, for the people who give them."""

from urllib.parse import urljoin

import streamlit as st

from evalcore.web.i18n import t
from evalcore.web.notices import attempt, done
from evalcore.web.tasks import wording
from evalcore.web.tasks.task_form import change_form
from evalcore.web.visitor import caller
from evalcore.workflows.tasks import giving, progress
from evalcore.workflows.tasks.progress import Progress


def show_tasks() -> None:
    given = progress.list_tasks(caller())
    last = st.session_state.get("task_given")
    for each in sorted(given, key=lambda each: (each.task.id != last, each.done == each.total)):
        _card(each)
    if not given:
        st.caption(
            t(
                "No task is open. A task asks named people to vet, grade or adjudicate, and gives "
                "you a link to send them."
            )
        )
    if st.toggle(t("Show closed tasks")):
        for each in progress.list_tasks(caller(), closed=True):
            _card(each)


def _card(found: Progress) -> None:
    task, finished = found.task, found.done == found.total
    with st.container(border=True):
        about, state = st.columns([3, 2], gap="large")
    with about, st.container(gap="xsmall"):
        st.markdown("  \n".join([f"**{wording.title(task)}**", wording.instruction(task)]))
        counts = dict.fromkeys(task.terms.plan.people, 0) | found.by
        people = [t("{name}: {count:,}", name=name, count=n) for name, n in counts.items()]
        st.caption(" · ".join([wording.origin(task, finished=finished), *people]))
        if not task.closed:
            address = urljoin(st.context.url or "", f"{task.screen}?task={task.id}")
            st.code(address, language=None)
    with state, st.container(gap="xsmall"):
        text = t("{done:,} of {total:,} done", done=found.done, total=found.total)
        st.progress(found.done / found.total if found.total else 1.0, text)
        with st.container(horizontal=True):
            if not task.closed and st.button(t("Change the task"), f"change_{task.id}"):
                st.session_state["terms_seen"] = task.terms
                st.dialog(t("Change the task"), width="medium")(change_form)(task)
            if st.button(
                t("Open it again") if task.closed else t("Close it"),
                f"close_{task.id}_{task.closed}",
            ):
                with attempt():
                    giving.close_task(caller(), task.id, not task.closed)
                    done(t("Saved."))
