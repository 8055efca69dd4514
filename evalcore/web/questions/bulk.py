"""What can be done to many questions at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from evalcore.domain.collections import QuestionSet
from evalcore.domain.messages import Message
from evalcore.domain.questions import Question, Status
from evalcore.web import navigation
from evalcore.web.display import DIFFICULTIES, message_lines, value_name
from evalcore.web.i18n import plain, t
from evalcore.web.notices import attempt
from evalcore.web.questions.form import pick_categories
from evalcore.web.visitor import caller
from evalcore.workflows.questions import question_sets, question_table, refiling
from evalcore.workflows.questions.question_table import Chosen, Found, Line


def show_actions(chosen: QuestionSet, ticked: list[Line], found: Found) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show_buttons(chosen, ticked)
        if ticked:
            st.markdown(t("**{count:,} selected**", count=len(ticked)))
        else:
            counts = {"count": len(found.lines), "total": found.total}
            st.caption(
                t(
                    "{count:,} of {total:,} {total:question|questions}. Tick some to act on them.",
                    **counts,
                )
            )


def show_buttons(chosen: QuestionSet, shown: Sequence[Line | Question]) -> None:
    """Each button acts on the questions as they were on screen when it was drawn."""
    seen = {each.id: each.seen for each in shown}
    statuses = {each.status for each in shown}

    def button(
        label: str, icon: str, applies_to: set[Status], act: Callable[[Chosen], None]
    ) -> None:
        # The callback holds the revisions that were drawn, while the next run may read newer ones.
        remember = partial(st.session_state.update, bulk_pressed=partial(act, seen))
        key, disabled = f"bulk_{icon}", not statuses & applies_to
        st.button(label, key, icon=f":material/{icon}:", disabled=disabled, on_click=remember)

    approve, reopen = (
        partial(_run_and_report, question_table.approve_all),
        question_table.reopen_all,
    )
    if doubts := _doubts(shown):
        approve = partial(st.dialog(t("Approve"))(_approve_despite), doubts)
    reject, refile, transfer = t("Reject"), t("File as"), t("Copy or move")
    button(t("Approve"), "check", {"draft", "rejected"}, approve)
    button(reject, "block", statuses - {"rejected"}, st.dialog(reject)(_reject))
    button(t("Back to draft"), "undo", {"approved", "rejected"}, partial(_run_and_report, reopen))
    button(refile, "label", statuses, partial(st.dialog(refile)(_refile), chosen))
    button(transfer, "move_item", statuses, partial(st.dialog(transfer)(_transfer), chosen))
    button(t("Give to someone"), "assignment_ind", {"draft", "stale"}, partial(_give, chosen))
    if pressed := st.session_state.pop("bulk_pressed", None):
        pressed()


def _give(chosen: QuestionSet, seen: Chosen) -> None:
    st.session_state["questions_to_give"] = chosen.id, set(seen)
    navigation.go("tasks", new="vet", set=chosen.name)


def _run_and_report(workflow: Callable[..., list[Message]], *arguments: Any) -> None:
    with attempt():
        messages = workflow(caller(), *arguments)
        st.toast(message_lines(messages), duration="long" if len(messages) > 1 else "short")
        st.rerun()


def _doubts(shown: Sequence[Line | Question]) -> dict[str, set[int]]:
    """Each warning that approving these calls for, as Markdown, with the questions it is about."""
    due = [each for each in shown if each.status in ("draft", "rejected")]
    bare = {e.id for e in due if (e.golden if isinstance(e, Question) else e).lacks_answer}
    flagged = {each.id for each in due if each.flags}
    rejected = {each.id for each in due if each.status == "rejected"}
    warnings = {
        t(
            "With no golden answer: {count:,}. No answer to them can be judged right or wrong.",
            count=len(bare),
        ): bare,
        t(
            "Flagged by a reviewer: {count:,}. Approving closes the flags.", count=len(flagged)
        ): flagged,
        t("Rejected earlier: {count:,}.", count=len(rejected)): rejected,
    }
    return {text: ids for text, ids in warnings.items() if ids}


def _approve_despite(doubts: dict[str, set[int]], seen: Chosen) -> None:
    st.warning("  \n".join(doubts), icon=":material/warning:")
    doubtful = set[int]().union(*doubts.values())
    others = {id_: each for id_, each in seen.items() if id_ not in doubtful}
    with st.container(horizontal=True):
        label = t("Approve only the others ({count:,})", count=len(others))
        only_others = bool(others) and st.button(label, type="primary")
        anyway = st.button(t("Approve anyway ({count:,})", count=len(seen)))
    if only_others or anyway:
        _run_and_report(question_table.approve_all, others if only_others else seen)


def _reject(seen: Chosen) -> None:
    with st.form("reject_all", border=False):
        reason = st.text_input(t("Reason for rejecting"))
        if st.form_submit_button(t("Reject these ({count:,})", count=len(seen)), type="primary"):
            _run_and_report(question_table.reject_all, seen, reason)


def _refile(chosen: QuestionSet, seen: Chosen) -> None:
    st.caption(t("What you leave empty stays as it is. Approved questions stay approved."))
    levels = {each: value_name("difficulty", each) for each in DIFFICULTIES}
    holding = {True: plain("Held out"), False: plain("Not held out")}
    changes: dict[str, Any] = {
        "categories": tuple(pick_categories(chosen.name)) or None,
        "difficulty": st.segmented_control(t("Difficulty"), levels, format_func=levels.__getitem__),
        "review_by": st.date_input(t("Review by"), None, format="YYYY-MM-DD"),
    }
    held_out = st.segmented_control(
        t("Held out: keep it out of prompts and ordinary exports"),
        holding,
        format_func=holding.__getitem__,
    )
    given = {name: value for name, value in changes.items() if value is not None}
    nothing = not given and held_out is None
    if st.button(t("Change these ({count:,})", count=len(seen)), type="primary", disabled=nothing):
        _run_and_report(
            refiling.refile_all, seen, lambda golden: replace(golden, **given), held_out
        )


def _transfer(chosen: QuestionSet, seen: Chosen) -> None:
    others = [each.name for each in question_sets.list_sets(caller()) if each != chosen]
    target = st.selectbox(
        t("To the set"),
        others,
        index=None,
        accept_new_options=True,
        placeholder=plain("Choose one, or type a new one"),
    )
    st.caption(t("Their revisions go with them. Past runs and frozen versions do not change."))
    with st.container(horizontal=True):
        copy = st.button(t("Copy these ({count:,})", count=len(seen)))
        move = st.button(t("Move these ({count:,})", count=len(seen)))
    # The buttons stay enabled, so that one click both takes a typed name and acts on it.
    if (copy or move) and not target:
        st.error(t("Choose a set first, or type the name of a new one."), icon=":material/error:")
    elif copy or move:
        if move:
            st.query_params.pop("id", None)
        _run_and_report(question_sets.copy_all, seen, target, move)
