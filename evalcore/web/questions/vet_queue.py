"""Choosing which part of the vetting queue to work on, and how much of it is left."""

from collections import Counter

import streamlit as st

from evalcore.domain.collections import QuestionSet
from evalcore.domain.messages import Message
from evalcore.web import navigation
from evalcore.web.components.streamlit_internals import Container
from evalcore.web.i18n import plain, t
from evalcore.web.pickers import in_url, pick, pick_set
from evalcore.web.questions.vetting_session import VettingSession
from evalcore.web.visitor import caller
from evalcore.workflows.questions import question_sets, question_table, vetting
from evalcore.workflows.questions.vetting import Queue, Wait

_ALL = "*"
_KINDS: dict[Wait, Message] = {
    "flagged": Message("Flagged"),
    "stale": Message("Stale"),
    "rival": Message("Rival answers"),
    "draft": Message("Drafts"),
}


def show_header() -> tuple[QuestionSet, str | None, Container]:
    """The chosen set and category, and a place for `pick_kind`, which needs their queue."""
    if not question_sets.list_sets(caller()):
        st.title(t("Vet drafts"))
        pick_set()
    _follow_link()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(t("Vet drafts"))
        with st.container(width=240):
            chosen = pick_set()
        kinds = st.container(width=160)
        titles = {_ALL: plain("Everything")}
        known = question_table.categories_in(caller(), chosen.name)
        with st.container(width=180):
            category = pick("category", t("Category"), [_ALL, *known], lambda n: titles.get(n, n))
    return chosen, None if category == _ALL else category, kinds


def _follow_link() -> None:
    """A link that names a kind and no set leads to a set that has questions of that kind."""
    if "set" not in st.query_params and (kind := st.query_params.get("show")) in _KINDS:
        for name, _ in vetting.waiting_counts(caller())[kind][:1]:
            st.query_params["set"] = name


def pick_kind(queue: Queue, place: Container | None) -> str:
    """Only kinds that have questions are offered, so an empty one never hides the others."""
    if place is None:
        return _ALL
    titles = {_ALL: plain("Everything")}
    titles |= {kind: plain(title) for kind, title in _KINDS.items() if queue[kind]}
    if (asked := st.query_params.get("show", _ALL)) not in titles:
        if asked in _KINDS and len(titles) > 1:
            st.toast(t("Nothing waits under “{kind}”, so this is the rest.", kind=_KINDS[asked]))
        del st.query_params["show"]
        asked = _ALL
    start = in_url("show", asked)
    return str(place.selectbox(t("Show"), titles, format_func=titles.__getitem__, **start))


def in_order(queue: Queue, chosen_kind: str) -> list[int]:
    return [id_ for kind in _KINDS if chosen_kind in (_ALL, kind) for id_ in queue[kind]]


def show_progress(session: VettingSession, queue: Queue, waiting: list[int]) -> None:
    done = sum(isinstance(each, vetting.Vetted) for each in session.history)
    parts = [t("{done:,} done, {left:,} to go", done=done, left=len(waiting))]
    if queue["flagged"]:
        parts.append(t("Flagged: {count:,}", count=len(queue["flagged"])))
    if queue["stale"]:
        parts.append(t("Stale: {count:,}", count=len(queue["stale"])))
    if queue["other"]:
        parts.append(t("{count:,} for another expert", count=len(queue["other"])))
    if session.notice:
        parts.append(f"**{t(session.notice)}**")
    st.caption(" · ".join(parts))


def show_elsewhere() -> None:
    """Links to what waits outside the filters, and in other sets: a document may serve several."""
    found, counts = vetting.waiting_counts(caller()), Counter[str]()
    for kind in _KINDS:
        counts.update(dict(found[kind]))
    for name, count in counts.items():
        label = t("Waiting in “{name}”: {count:,}", name=name, count=count)
        navigation.link("vet", label, set=name, category=_ALL)
