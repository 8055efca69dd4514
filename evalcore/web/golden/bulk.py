"""What can be done to many questions at once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from evalcore.domain.collections import QuestionSet
from evalcore.domain.messages import Message
from evalcore.web.golden.words import DIFFICULTIES, told, word
from evalcore.web.i18n import plain, t
from evalcore.web.notices import attempt
from evalcore.web.visitor import caller
from evalcore.workflows import catalogue, question_sets, question_table
from evalcore.workflows.question_table import Found, Line, Seen


def show_actions(chosen: QuestionSet, ticked: list[Line], found: Found) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if ticked:
            st.markdown(t("**{count:,} selected**", count=len(ticked)), width="stretch")
        else:
            st.caption(
                t(
                    "{count:,} of {total:,} questions. Tick some to act on them.",
                    count=len(found.lines),
                    total=found.total,
                )
            )
        show_buttons(chosen, {each.id: each.revision_id for each in ticked})


def show_buttons(chosen: QuestionSet, seen: Seen) -> None:
    """Each acts on the revisions that were on screen when it was drawn."""

    def button(label: str, icon: str, act: Callable[[], None]) -> None:
        st.button(label, icon=f":material/{icon}:", disabled=not seen, on_click=act)

    def asking(title: str, dialog: Callable[[QuestionSet, Seen], None]) -> Callable[[], None]:
        return lambda: st.session_state.update(bulk_dialog=(title, dialog, seen))

    def at_once(workflow: Callable[..., list[Message]]) -> Callable[[], None]:
        return lambda: st.session_state.update(bulk_act=(workflow, seen))

    button(t("Approve"), "check", at_once(question_table.approve_all))
    button(t("Reject"), "block", asking(t("Reject"), _reject))
    button(t("Back to draft"), "undo", at_once(question_table.reopen_all))
    button(t("File as"), "label", asking(t("File as"), _refile))
    button(t("Copy or move"), "drive_file_move", asking(t("Copy or move"), _transfer))
    if act := st.session_state.pop("bulk_act", None):
        _do(*act)
    if asked := st.session_state.pop("bulk_dialog", None):
        title, dialog, then = asked
        st.dialog(title)(dialog)(chosen, then)


def _do(workflow: Callable[..., list[Message]], *arguments: Any) -> None:
    with attempt():
        messages = workflow(caller(), *arguments)
        st.toast(told(messages), duration="long" if len(messages) > 1 else "short")
        st.rerun()


def _reject(_: QuestionSet, seen: Seen) -> None:
    with st.form("reject_all", border=False):
        reason = st.text_input(t("Reason for rejecting"))
        if st.form_submit_button(t("Reject these ({count:,})", count=len(seen)), type="primary"):
            _do(question_table.reject_all, seen, reason)


def _refile(chosen: QuestionSet, seen: Seen) -> None:
    st.caption(t("What you leave empty stays as it is. Approved questions stay approved."))
    known = question_table.categories_in(caller(), chosen.name)
    levels = {each: word("difficulty", each) for each in DIFFICULTIES}
    holding = {True: plain("Held out"), False: plain("Not held out")}
    changes: dict[str, Any] = {
        "categories": tuple(
            st.multiselect(
                t("Category"),
                known,
                accept_new_options=True,
                select_all=False,
                placeholder=plain("Choose one, or type a new one"),
            )
        )
        or None,
        "difficulty": st.segmented_control(t("Difficulty"), levels, format_func=levels.__getitem__),
        "review_by": st.date_input(t("Review by"), None, format="YYYY-MM-DD"),
        "held_out": st.segmented_control(
            t("Held out: keep it out of prompts and ordinary exports"),
            holding,
            format_func=holding.__getitem__,
        ),
    }
    given = {name: value for name, value in changes.items() if value is not None}
    if st.button(
        t("Change these ({count:,})", count=len(seen)), type="primary", disabled=not given
    ):
        _do(question_table.refile_all, seen, lambda golden: replace(golden, **given))


def _transfer(chosen: QuestionSet, seen: Seen) -> None:
    others = [each.name for each in catalogue.list_sets(caller()) if each != chosen]
    target = st.selectbox(
        t("To the set"),
        others,
        index=None,
        accept_new_options=True,
        placeholder=plain("Choose one, or type a new one"),
    )
    st.caption(t("Their history goes with them. Past runs and frozen versions do not change."))
    with st.container(horizontal=True):
        copy = st.button(t("Copy these ({count:,})", count=len(seen)), disabled=not target)
        move = st.button(t("Move these ({count:,})", count=len(seen)), disabled=not target)
    if copy or move:
        if move:
            st.query_params.pop("id", None)
        _do(question_sets.copy_all, seen, target, move)
