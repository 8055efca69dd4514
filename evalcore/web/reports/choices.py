"""Choices that the results and comparison screens share. They live in the URL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import streamlit as st

from evalcore.domain.collections import Run
from evalcore.domain.messages import Message
from evalcore.web.components.streamlit_internals import Container
from evalcore.web.i18n import plain, t
from evalcore.web.job_panel import recent_jobs, show_jobs
from evalcore.web.pickers import in_url, nothing_yet, pick
from evalcore.web.tables import titles
from evalcore.web.visitor import caller
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports import measuring, scope, wording
from evalcore.workflows.reports.comparison import Comparison
from evalcore.workflows.reports.results import Report
from evalcore.workflows.runs.run_list import list_runs


@dataclass(frozen=True, slots=True)
class Lens:
    """How the runs are measured. Without a `judge`, each rubric has the one in use."""

    k: int
    judge: str | None

    @property
    def query(self) -> dict[str, Any]:
        """The parameters that keep these choices on the way to Results or Compare."""
        return {"k": self.k} | ({"judge": self.judge} if self.judge else {})


def pick_lens(*runs: Run) -> Lens:
    """A judge is offered only where some rubric of these runs has several versions."""
    with st.container(width=130):
        k = pick("k", t("Contexts counted"), [str(k) for k in (measuring.DEFAULT_K, 1, 3, 10, 20)])
    by_rubric = [
        each for run in runs for each in scope.judges_by_rubric(caller(), run.name).values()
    ]
    versions = {"": plain("The one in use")}
    versions |= {each.reference: each.reference for each in chain(*by_rubric)}
    asked = st.query_params.get("judge", "")
    # A judge's bare name, as other screens write it, means its last version.
    judge = next((v.reference for v in chain(*by_rubric) if asked in (v.name, v.reference)), "")
    if not judge:
        st.query_params.pop("judge", None)
    if any(len(each) > 1 for each in by_rubric):
        start = in_url("judge", judge)
        st.selectbox(t("Judge"), versions, format_func=versions.__getitem__, width=190, **start)
    return Lens(int(k), judge or None)


def pick_base(place: Container, new: Run, pinned: Run | None) -> Run:
    """It starts as the pinned run, else the one before. Ends the page when there is no other."""
    others = [run for run in list_runs(caller()) if run.id != new.id]
    if not others:
        nothing_yet(t("Comparing takes two runs. Change something, and run again."), "runs")
    others.sort(key=lambda run: (run != pinned, run.set_id != new.set_id, run.id > new.id))
    # The baseline of another run is seldom the one that is wanted for this one.
    last_run, last_base = st.session_state.get("compared", (new.id, None))
    if last_run != new.id and st.query_params.get("base") == last_base:
        st.query_params.pop("base", None)
    runs = {run.name: run for run in others}
    with place:
        base = runs[pick("base", t("Baseline"), list(runs))]
    st.session_state["compared"] = new.id, base.name
    return base


def pick_view(views: Mapping[str, Message]) -> str:
    """Like tabs, but a view that is not chosen is never worked out, nor sent to the browser."""

    def switch() -> None:
        st.query_params["view"] = st.session_state["view"]
        st.query_params.pop("group", None)  # Only the link that named a group narrows a list to it.

    asked = st.query_params.get("view", "")
    st.session_state["view"] = asked if asked in views else next(iter(views))
    return st.segmented_control(
        t("Show"),
        list(views),
        format_func=lambda view: t(views[view]),
        required=True,
        key="view",
        default=None,
        label_visibility="collapsed",
        on_change=switch,
    ) or next(iter(views))


def pick_metric(names: Sequence[str], *results: Report | Comparison) -> str:
    """The metrics that the first of the `results` sets aside come last."""
    lead = wording.leading(list(names), list_rubrics(caller()))
    options = sorted(names, key=lambda name: (name in results[0].set_aside, name != lead))
    with st.container(width=340):
        return pick("metric", t("Metric"), options, titles(names, *results).__getitem__)


def await_scores(runs: Sequence[Run], k: int) -> None:
    """End the page with a progress bar while a large run is measured for the first time."""
    started: dict[int, str] = st.session_state.setdefault("measuring", {})
    halted = {job.id for job in recent_jobs() if job.state not in ("running", "done")}
    if any(started.get(run.id) in halted for run in runs):
        show_jobs("measure")
        st.button(t("Measure the rest"), on_click=started.clear)
        st.stop()
    names = scope.default_names([k])
    now = {
        r.id: job.id for r in runs if (job := measuring.start_measuring(caller(), r.name, names))
    }
    started |= now
    if now and show_jobs("measure"):
        st.stop()
