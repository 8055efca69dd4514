"""One metric over a set's runs, overall and in each category, against the baseline."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import streamlit as st

from evalcore.domain.collections import Run
from evalcore.stats.estimate import Estimate
from evalcore.web.i18n import plain, t
from evalcore.web.reports.choices import Lens, await_scores, pick_metric
from evalcore.web.tables import interval, rubric_titles
from evalcore.web.visitor import caller
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports.coverage import partly_judged
from evalcore.workflows.reports.report import report_run
from evalcore.workflows.reports.results import Report
from evalcore.workflows.reports.scope import if_rated, rubric_metrics
from evalcore.workflows.reports.trend import history

_LEVEL_LABELS = 8
_BASELINE_COLOUR = "#d97706"


def trend(base: Run, new: Run, lens: Lens) -> None:
    runs = history(caller(), base, new)
    await_scores(runs, lens.k)

    def report_of(run: str, metrics: list[str] | None = None) -> Report:
        judge = if_rated(caller(), run, lens.judge, metrics)
        return report_run(caller(), run, [lens.k], metrics, judge, ["category"] if metrics else [])

    reports = [report_of(run.name) for run in runs]
    row = st.container(horizontal=True)
    newest = report_of(new.name)
    with row:
        metric = pick_metric(list(newest.metrics), newest, *reports)
    overall = {r.run: r.metrics[metric] for r in reports if metric in r.metrics}
    groups = {run: report_of(run, [metric]).breakdowns["category"].metrics for run in overall}
    names = sorted({name for each in groups.values() for name in each if metric in each[name]})
    everything = plain("All questions")
    chosen = row.selectbox(t("Category"), names, index=None, placeholder=everything, width=260)
    figures = overall
    if chosen:
        figures = {
            run: g[chosen][metric] for run, g in groups.items() if metric in g.get(chosen, ())
        }
    st.altair_chart(interval_chart(figures, plain("Run"), base.name), height=300)
    st.caption(
        t(
            "Bars are 95% intervals, and the dashed line is “{base}”. Each run is scored on all "
            "of its own questions.",
            base=base.name,
        )
    )
    if len({(r.set, r.version) for r in reports if r.run in overall}) > 1:
        st.warning(t("These runs are on different sets or versions."), icon=":material/warning:")
    rubric = getattr(rubric_metrics(list_rubrics(caller())).get(metric), "name", metric)
    if len({r.judges[rubric] for r in reports if rubric in r.judges}) > 1:
        st.warning(t("These runs have different judge versions."), icon=":material/warning:")
    for report in (each for each in reports if rubric in each.coverage):
        for gap in partly_judged(report.run, {rubric: report.coverage[rubric]}, rubric_titles()):
            st.warning(t(gap), icon=":material/warning:")


def interval_chart(figures: Mapping[str, Estimate], each_is: str, base: str | None = None) -> Any:
    """A line through the figures with their intervals, and a dashed one at that of `base`."""
    rows = [
        {"run": run, "value": f.value, "low": f.low, "high": f.high, "n": f.n, "span": interval(f)}
        for run, f in figures.items()
        if f.value is not None
    ]
    angle = 0 if len(rows) <= _LEVEL_LABELS else -30
    names = alt.Axis(labelAngle=angle, labelOverlap=False, labelFlush=False)
    runs = alt.Chart({"values": rows}).encode(
        x=alt.X("run:N", sort=None, title=None, axis=names),
        tooltip=[
            alt.Tooltip("run:N", title=each_is),
            alt.Tooltip("value:Q", title=plain("Value"), format=".3f"),
            alt.Tooltip("span:N", title=plain("95% interval")),
            alt.Tooltip("n:Q"),
        ],
    )
    height = alt.Y("value:Q", title=None, scale=alt.Scale(zero=False))
    baseline = alt.Chart({"values": [row for row in rows if row["run"] == base]})
    return alt.layer(
        baseline.mark_rule(strokeDash=[6, 4], color=_BASELINE_COLOUR, size=2).encode(y=height),
        runs.mark_rule(size=2, color="gray").encode(y="low:Q", y2="high:Q"),
        runs.mark_line(point=alt.OverlayMarkDef(size=90)).encode(y=height),
        runs.mark_text(align="left", dx=10, dy=-10, color="gray", fontSize=13).encode(
            y=height, text=alt.Text("value:Q", format=".3f")
        ),
    )
