"""The search and the filters above the table of answers. Each of them lives in the address."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any, cast, get_args

import streamlit as st

from evalcore.domain.messages import Message
from evalcore.domain.reviews import Basis, cause_name
from evalcore.metrics.failures import DIAGNOSES
from evalcore.web.display import label_name, today
from evalcore.web.i18n import plain, t
from evalcore.web.pickers import filter_box, id_in_url, in_url, search_box
from evalcore.web.review.run_picker import PickedRun
from evalcore.web.tables import titles
from evalcore.web.visitor import caller
from evalcore.workflows.reports import answer_table, wording
from evalcore.workflows.reports.answer_table import Contents, Filters, Search
from evalcore.workflows.reports.causes import NOTED
from evalcore.workflows.reports.measuring import DEFAULT_K
from evalcore.workflows.reports.scope import MOST_K
from evalcore.workflows.review.filtering import UNGRADED, UNSCORED, Selection
from evalcore.workflows.review.grading import list_causes
from evalcore.workflows.review.labels import categories_of, rubrics_used

_METADATA = "meta."
_KEPT = ("run", "rubric", "judge", "reveal")
_ALL_FAILURES = Message("All failures")
_DAYS = date(1970, 1, 2), date(2999, 12, 30)


def pick_filters(picked: PickedRun, contents: Contents) -> Filters:
    """Only those that the run has something for are offered."""
    run, rubric, asked = picked.run.name, picked.rubric, st.query_params
    labels = {each: plain(label_name(rubric, each)) for each in rubric.labels}
    is_rated = rubric.name in rubrics_used(caller(), run)
    opinions = {}
    if scale := contents.ratings:
        opinions = {str(each): plain(scale.opinion_name(each)) for each in ("down", "up")}
        opinions["none"] = plain("Not rated")
    causes = {each: plain(cause_name(each)) for each in list_causes(caller())}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        words = search_box(t("Search questions and answers"), **in_url("q", asked.get("q", "")))
        rating = _box("rating", Message("User's rating"), opinions)
        since, before = _pick_days() if contents.has_times or "from" in asked else (None, None)
        judged = {each: plain("Judge: {name}", name=name) for each, name in labels.items()}
        verdicts = judged | {UNSCORED: plain("Not scored")} if picked.judge else {}
        verdict = _box("verdict", Message("Verdict"), verdicts)
        graded = {each: plain("People: {name}", name=name) for each, name in labels.items()}
        graded[UNGRADED] = plain("Not graded")
        human = _box("human", Message("People's label"), graded if is_rated else {})
        cause = _box("cause", Message("Cause"), causes if is_rated else {})
        categories = {each: each for each in categories_of(caller(), run)}
        category = _box("category", Message("Category"), categories)
        metadata = _pick_metadata(run, contents)
    by = next((name for name in wording.DIMENSIONS if name == asked.get("by")), None)
    ratings = Selection(
        run,
        rubric.name,
        picked.judge,
        show="disagreements" if asked.get("show") == "disagreements" else "all",
        verdict=verdict,
        human=None if human == UNGRADED and not is_rated else human,
        cause=cause,
        basis=next((each for each in get_args(Basis) if each == asked.get("basis")), None),
        length=asked.get("length"),
        period=asked.get("period"),
        answers=tuple(asked.get_all("answer")),
        saved=id_in_url("selection"),
    )
    opinion = cast(Any, rating if rating in ("down", "up", "none") else None)
    return Filters(
        ratings,
        Search(words, opinion, since, before, category, metadata),
        (by, asked["group"]) if by and "group" in asked else None,
        asked.get("of"),
        min(id_in_url("k") or DEFAULT_K, MOST_K),
    )


def show_chips(filters: Filters) -> None:
    """A button to drop each filter that has no box, as those that a figure's link brings."""
    asked, chips = filters.ratings, dict[tuple[str, ...], str]()
    if of := filters.short_on:
        chips["of",] = _shortfall(of)
    if filters.group:
        chips["by", "group"] = t("Only “{group}”", group=filters.group[1])
    if asked.show == "disagreements":
        chips["show",] = t("Disagreements")
    if asked.basis:
        basis = t("Blind") if asked.basis == "blind" else t("With a verdict in view")
        slices = (t("{text}", text=each) for each in (asked.length, asked.period) if each)
        chips["basis", "length", "period"] = " · ".join([basis, *slices])
    if asked.answers or asked.saved:
        chips["answer", "selection"] = t("Picked answers")
    for name, value in filters.search.metadata:
        chips[_METADATA + name,] = t("{text}", text=f"{name}: {value[:60]}")
    for names, label in chips.items():
        st.button(label, f"drop_{names}", on_click=_drop, args=names, icon=":material/close:")
    if narrowing := [name for name in st.query_params if name not in _KEPT]:
        st.button(t("Clear the filters"), on_click=_drop, args=narrowing, type="tertiary")


def _box(parameter: str, label: Message, options: Mapping[str, str]) -> str | None:
    if not options and parameter not in st.query_params:
        return None
    return filter_box(
        parameter, label, options, width=128 if parameter in ("cause", "category") else 158
    )


def _pick_days() -> tuple[datetime | None, datetime | None]:
    """Whole days by the visitor's clock, as the first moment in them and the first after them."""
    first, last = _day_in_url("from"), _day_in_url("to")
    # The box starts anew when the address changes, but not halfway through picking a range.
    if st.session_state.get("days_shown") != (first, last):
        st.session_state["days_box"] = st.session_state.get("days_box", 0) + 1
    st.session_state["days_shown"], key = (first, last), f"days_{st.session_state['days_box']}"

    def write() -> None:
        _drop("from", "to")
        days = zip(("from", "to"), st.session_state[key], strict=False)
        st.query_params.update({name: day.isoformat() for name, day in days})
        st.session_state["days_shown"] = _day_in_url("from"), _day_in_url("to")

    now = today()
    monday = now - timedelta(days=now.weekday())
    st.date_input(
        t("Asked at"),
        [first, last] if first and last and first <= last else [first] if first else [],
        *_DAYS,
        format="YYYY-MM-DD",
        label_visibility="collapsed",
        key=key,
        on_change=write,
        width=250,
        quick_select_options={
            plain("Last 7 days"): (now - timedelta(days=6), now),
            plain("Last week"): (monday - timedelta(days=7), monday - timedelta(days=1)),
            plain("Last 30 days"): (now - timedelta(days=29), now),
        },
    )
    to_utc = timedelta(minutes=st.context.timezone_offset or 0)
    return (
        datetime.combine(first, time()) + to_utc if first else None,
        datetime.combine(last, time()) + to_utc + timedelta(days=1) if last else None,
    )


def _day_in_url(parameter: str) -> date | None:
    with suppress(ValueError):
        return min(max(date.fromisoformat(st.query_params.get(parameter, "")), _DAYS[0]), _DAYS[1])
    return None


def _pick_metadata(run: str, contents: Contents) -> tuple[tuple[str, str], ...]:
    if contents.metadata:
        with st.popover(t("Metadata"), width="content"), st.container(width=300):
            if name := st.selectbox(t("Field"), contents.metadata, None, placeholder=""):
                counts = answer_table.metadata_values(caller(), run, name)
                options = {value: f"{value[:80]} ({count:,})" for value, count in counts.items()}
                filter_box(_METADATA + name, Message("Value"), options, accept_new_options=True)
    asked = (each for each in st.query_params.items() if each[0].startswith(_METADATA))
    return tuple((name.removeprefix(_METADATA), value) for name, value in asked)


def _shortfall(of: str) -> str:
    if of.startswith("@"):
        return t(cause_name(of[1:]) if of[1:] else NOTED)
    if not of.startswith("#"):
        return t("Falls short on {metric}", metric=titles([of])[of])
    return t(next((d.title for name, d in DIAGNOSES.items() if of == f"#{name}"), _ALL_FAILURES))


def _drop(*names: str) -> None:
    for name in names:
        st.query_params.pop(name, None)
