"""The row of choices above the card. Each lives in the URL, so a queue can be sent as a link."""

from collections.abc import Mapping
from typing import Any, get_args

import streamlit as st

from evalcore.domain import limits
from evalcore.domain.messages import Message
from evalcore.domain.reviews import Basis, Mode, cause_name
from evalcore.domain.tasks import Task
from evalcore.web import navigation
from evalcore.web.display import label_name
from evalcore.web.i18n import escape, plain, t
from evalcore.web.pickers import id_in_url, in_url
from evalcore.web.review.run_picker import PickedRun, other_rubrics
from evalcore.web.visitor import caller
from evalcore.workflows.review.filtering import UNSCORED, Selection, Show
from evalcore.workflows.review.grading import list_causes
from evalcore.workflows.review.labels import categories_of
from evalcore.workflows.review.queues import awaiting_audit, rivals_of
from evalcore.workflows.review.readings import audited_with

_MODES: dict[Mode, Message] = {
    "spot": Message("Spot-check"),
    "audit": Message("Blind audit"),
    "mistakes": Message("Likely mistakes first"),
}
_SHOWS: dict[Show, Message] = {
    "ungraded": Message("Needs a grade"),
    "second": Message("Not graded by me"),
    "disagreements": Message("Disagreements"),
    "mine": Message("Graded by me"),
    "overruled": Message("Where I was overruled"),
    "all": Message("All items"),
}
_SHOWS_IN: dict[Mode, list[Show]] = {"spot": list(_SHOWS), "audit": ["ungraded", "second", "mine"]}
_FROM_LINKS = ("answer", "basis", "length", "period")
_NARROWING = ("verdict", "human", "category", "cause", "against", "selection", *_FROM_LINKS)


def pick_selection(picked: PickedRun) -> Selection:
    asked = st.query_params
    run, rubric = picked.run.name, picked.rubric.name
    # Someone who has an audit to grade should not be shown verdicts just for opening the screen.
    chosen = any(name in asked for name in ("mode", "show", *_NARROWING))
    if not chosen and (audited := awaiting_audit(caller(), run, rubric)):
        asked.update(mode="audit", rubric=audited)
        if audited != rubric:
            st.rerun()
    ties = {"adjudicate": Message("Settle ties")} if caller().can("expert") else {}
    if (mode := _choice("mode", t("Way of reviewing"), {**_MODES, **ties})) in ties:
        navigation.go("adjudicate", run=run, rubric=rubric)
    narrowed = mode != "audit" and any(name in asked for name in _NARROWING)
    # A link to particular items, or to people's labels or causes, must show graded items too.
    if mode == "spot" and any(name in asked for name in ("human", "cause", *_FROM_LINKS)):
        asked.setdefault("show", "all")
    offered = _SHOWS_IN.get(mode, ["ungraded", "second"])
    show = _choice("show", t("Items"), {k: v for k, v in _SHOWS.items() if k in offered})
    also = audited_with(caller(), run, rubric) if mode == "audit" else _also(picked)
    listed = st.session_state.get("answers_address", {})
    if ("answer" in asked or "selection" in asked) and listed.get("run") == [run]:
        navigation.link(
            "answers",
            t("Back to the list"),
            **{k: v for k, v in listed.items() if k not in ("name", "label")},
        )
    label = t("Filtered") if narrowed else t("Filters and goal")
    with st.popover(
        label, icon=":material/filter_list:", type="primary" if narrowed else "secondary"
    ):
        filters = {} if mode == "audit" else _filters(picked)
        goal = _goal()
        if narrowed:
            st.button(t("Clear the filters"), on_click=_clear)
    return Selection(run, rubric, picked.judge, mode, show, goal=goal, also=also, **filters)


def selection_for(task: Task, picked: PickedRun) -> Selection:
    rubric, *also = task.work.rubrics
    mode: Mode = "audit" if task.work.kind == "audit" else "spot"
    return Selection(
        picked.run.name,
        rubric,
        picked.judge,
        mode,
        also=tuple(also),
        saved=task.work.selection,
        task=task.id,
    )


def _also(picked: PickedRun) -> tuple[str, ...]:
    if not (titles := other_rubrics(picked)):
        return ()
    asked = [name for name in dict.fromkeys(st.query_params.get_all("also")) if name in titles]
    st.session_state["pick_also"] = asked

    def write() -> None:
        st.query_params["also"] = st.session_state["pick_also"]

    label = t("Also grade") + (f" ({len(asked)})" if asked else "")
    with st.popover(label, type="primary" if asked else "secondary", key="also"):
        chosen = st.pills(
            t("Read each answer once, and grade it on these too"),
            list(titles),
            selection_mode="multi",
            format_func=lambda name: escape(titles[name]),
            key="pick_also",
            on_change=write,
        )
    return tuple(chosen)


def _filters(picked: PickedRun) -> dict[str, Any]:
    anything, asked = {"": Message("Any")}, st.query_params
    labels = {each: label_name(picked.rubric, each) for each in picked.rubric.labels}
    named = [*categories_of(caller(), picked.run.name), *asked.get_all("category")]
    categories = {each: Message("{text}", text=each) for each in named}
    causes = {each: cause_name(each) for each in [*list_causes(caller()), *asked.get_all("cause")]}
    verdicts = anything | labels | {UNSCORED: Message("Not scored")}
    rivals = [*rivals_of(caller(), picked.run.name, picked.rubric.name), *asked.get_all("against")]
    runs = anything | {each: Message("{text}", text=each) for each in rivals}
    return {
        "against": (_choice("against", t("Compared with"), runs) or None) if rivals else None,
        "verdict": _choice("verdict", t("Verdict"), verdicts) or None,
        "human": _choice("human", t("People's label"), anything | labels) or None,
        "category": _choice("category", t("Category"), anything | categories) or None,
        "cause": _choice("cause", t("Cause"), anything | causes) or None,
        "basis": asked["basis"] if asked.get("basis") in get_args(Basis) else None,
        "length": asked.get("length"),
        "period": asked.get("period"),
        "answers": tuple(asked.get_all("answer")),
        "saved": id_in_url("selection"),
    }


def _choice(parameter: str, label: str, options: Mapping[Any, Message]) -> Any:
    """Unlike a run, a filter is not remembered between visits. Only the URL sets it."""
    asked = st.query_params.get(parameter)
    start = in_url(parameter, asked if asked in options else next(iter(options)))
    titles = {value: plain(title) for value, title in options.items()}
    return st.selectbox(label, list(titles), format_func=titles.__getitem__, **start)


def _goal() -> Any:
    asked = st.query_params.get("goal", "")
    valid = asked.isdecimal() and len(asked) < 8 and 1 <= int(asked) <= limits.ROWS
    start = in_url("goal", int(asked) if valid else None)
    return st.number_input(t("My goal, in items"), 1, limits.ROWS, None, step=10, **start)


def _clear() -> None:
    for name in (*_NARROWING, "show"):
        st.query_params.pop(name, None)
