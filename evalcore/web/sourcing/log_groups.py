"""A log's groups, the most asked first, with the form that turns one into a draft."""

from collections.abc import Collection
from functools import partial

import streamlit as st

from evalcore.domain.hashes import hash_of
from evalcore.domain.logs import Group, Log, State
from evalcore.domain.messages import Message
from evalcore.models import local
from evalcore.web import navigation
from evalcore.web.components.streamlit_internals import Container
from evalcore.web.i18n import escape, plain, t
from evalcore.web.job_panel import recent_jobs, show_jobs
from evalcore.web.notices import attempt, done
from evalcore.web.pickers import pick, search_box
from evalcore.web.questions.checks import download_notice
from evalcore.web.questions.form import new_question
from evalcore.web.questions.origins import show_mix
from evalcore.web.questions.sets import id_of, pick_or_name_set
from evalcore.web.sourcing.log_import import import_form, show_queries, wording_notice
from evalcore.web.visitor import caller
from evalcore.workflows.questions import drafting, question_sets
from evalcore.workflows.sourcing import logs

_STATES: dict[State, Message] = {
    "open": Message("To do"),
    "drafted": Message("Drafted"),
    "dismissed": Message("Dismissed"),
}
_LISTED = 200
_WORDINGS_SHOWN = 12


def show_log(imported: list[Log]) -> None:
    by_name = {each.name: each for each in imported}
    ranking, form, beside = st.columns(3)
    with ranking:
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            log = by_name[pick("log", t("Log"), list(by_name))]
            if st.button(t("Import another")):
                st.dialog(t("Import the log"), width="medium")(import_form)()
            _delete_button(log)
        _grouping(log)
        state, shown = _ranking(log)
    with form, st.container(gap="xsmall"):
        if shown and state == "open":
            _draft(log, shown, beside.container(gap="xsmall"))
        elif shown:
            _show_handled(log, shown)


def _delete_button(log: Log) -> None:
    with st.popover(t("Delete"), type="tertiary", key=f"delete_log_{log.id}"):
        st.write(t("This deletes the log's queries for good. Drafts made from them stay."))
        if st.button(t("Delete this log"), type="primary"):
            with attempt():
                logs.delete_log(caller(), log)
                done(t("Deleted “{name}”.", name=log.name))


def _grouping(log: Log) -> None:
    last = next(iter(recent_jobs(logs.JOB)), None)
    # A job that succeeded needs no notice, because its groups are on screen.
    if (last and last.state != "done" and show_jobs(logs.JOB)) or log.by_meaning:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        by_meaning = local.available()
        st.caption(t("Grouped by wording only.") if by_meaning else wording_notice())
        if by_meaning and st.button(t("Group by meaning"), help=download_notice()):
            with attempt():
                logs.group(caller(), log, by_meaning=True)
                st.rerun()


def _ranking(log: Log) -> tuple[State, Group | None]:
    totals = logs.totals(caller(), log)
    titles = {state: t(title) for state, title in _STATES.items()}
    with st.container(horizontal=True):
        state = st.segmented_control(
            t("Groups"),
            list(_STATES),
            default="open",
            required=True,
            format_func=titles.__getitem__,
            label_visibility="collapsed",
            key="log_state",
        )
        words = search_box(t("Search the queries"))
    groups = logs.ranked(caller(), log, state, words, _LISTED)
    st.caption(
        t(
            "Groups here: {groups:,}. Your drafts stand for {drafted:,} of the {asked:,} queries.",
            groups=totals[state][0],
            drafted=totals["drafted"][1],
            asked=log.asked,
        )
    )
    if not groups:
        st.info(t("No groups here."))
        return state, None
    return state, _chosen(groups, listing=(log.id, state, words))


def _chosen(groups: list[Group], listing: object) -> Group:
    """The chosen group stays chosen when the list changes, so that its form keeps what is typed."""
    last_listing, last_group = st.session_state.get("log_group", (None, None))
    texts = [each.text for each in groups]
    chosen: Group = last_group if last_listing == listing else groups[0]
    row = texts.index(chosen.text) if chosen.text in texts else None
    key = f"log_groups_{hash_of(listing, texts)}"
    asked = plain("Times asked")
    event = st.dataframe(
        {plain("Query"): texts, asked: [each.asked for each in groups]},
        column_config={
            asked: st.column_config.ProgressColumn(
                width=110, format="%d", max_value=groups[0].asked
            )
        },
        hide_index=True,
        height=min(len(groups), 11) * 35 + 38,
        on_select="rerun",
        selection_mode="single-row" if row is None else "single-row-required",
        selection_default={"selection": {"rows": [] if row is None else [row]}},
        key=key,
    )
    chosen = groups[event.selection.rows[0]] if event.selection.rows else chosen
    st.session_state["log_group"] = listing, chosen
    return chosen


def _draft(log: Log, shown: Group, beside: Container) -> None:
    key = f"log_{log.id}_{hash_of(shown.text)[:12]}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        set_name = pick_or_name_set()
        dismissed = st.button(
            t("Dismiss"),
            icon=":material/block:",
            key=f"{key}_dismiss",
            help=t("For one that is not worth a question, or that the set already has."),
        )
    apart = _wordings(shown, key)
    if dismissed:
        _set_state(log, shown, "dismissed", t("Dismissed “{text}”.", text=shown.text), apart)
    start = logs.draft_from(log, shown, apart)
    save = partial(logs.draft_group, caller(), log, shown, apart=apart)
    if new_question(set_name, start, save, key=key, help_in=beside):
        _move_on(t("Saved as a draft in “{name}”.", name=set_name))
    show_mix(id_of(set_name))


def _wordings(shown: Group, key: str) -> list[str]:
    """Offer the group's other wordings, and return those that the expert has taken out of it."""
    others = list(shown.wordings)[1 : _WORDINGS_SHOWN + 1]
    if not others:
        return []
    kept = st.pills(
        t("Also asked as (click one that asks something else, to keep it for later)"),
        others,
        selection_mode="multi",
        default=others,
        format_func=lambda text: f"{escape(text[:60].strip())} ×{shown.wordings[text]}",
        key=f"{key}_{hash_of(others)[:12]}",
    )
    if unseen := len(shown.wordings) - 1 - len(others):
        st.caption(t("Rarer wordings in this group: {count:,}", count=unseen))
    return [text for text in others if text not in kept]


def _show_handled(log: Log, shown: Group) -> None:
    show_queries(shown.wordings)
    if shown.question_id:
        with attempt():
            question = drafting.get_question(caller(), shown.question_id)
            for each in question_sets.list_sets(caller()):
                if each.id == question.set_id:
                    label = escape(question.golden.question[:200])
                    navigation.link("questions", label, set=each.name, id=question.key)
    if st.button(t("Back to “To do”"), key=f"reopen_{hash_of(shown.text)[:12]}"):
        _set_state(log, shown, "open", t("“{text}” is to do again.", text=shown.text))


def _set_state(
    log: Log, shown: Group, state: State, notice: str, apart: Collection[str] = ()
) -> None:
    with attempt():
        logs.settle(caller(), log, shown, state, apart=apart)
        _move_on(notice)


def _move_on(notice: str) -> None:
    del st.session_state["log_group"]
    done(notice)
