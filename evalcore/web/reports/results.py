"""The views of one run's results."""

import streamlit as st

from evalcore.domain.rubrics import Role
from evalcore.metrics.failures import DIAGNOSES
from evalcore.models import local
from evalcore.stats.estimate import Estimate
from evalcore.web import navigation, tables
from evalcore.web.i18n import paragraph, plain, t
from evalcore.web.job_panel import show_jobs
from evalcore.web.pickers import pick
from evalcore.web.reports.cells import question_cell
from evalcore.web.reports.choices import Lens, pick_metric
from evalcore.web.reports.links import behind, rubrics_with
from evalcore.web.reports.trend import interval_chart
from evalcore.web.tables import bar, labels, link, noted, table, titles
from evalcore.web.visitor import caller
from evalcore.workflows.judging.rubric_list import list_rubrics, rubrics_for
from evalcore.workflows.reports import excerpts, measuring, ranked_answers, user_ratings, wording
from evalcore.workflows.reports.coverage import whose_ticks
from evalcore.workflows.reports.measuring import ALL_RUBRICS
from evalcore.workflows.reports.report import report_run
from evalcore.workflows.reports.results import Dimension, Figures, KeyPoints, Report
from evalcore.workflows.reports.scope import if_rated
from evalcore.workflows.reports.scorers import CITATION_SUPPORT

_SIMILARITY = "semantic_similarity"
_COLUMNS = "value", "", "interval", "scored"


def overview(report: Report, lens: Lens) -> None:
    left, right = st.columns([7, 4], gap="large")
    named = titles(report.metrics, report)
    rows: list[tables.Row] = []
    for layer, names in wording.by_layer(wording.in_front(report).metrics).items():
        rows.append(plain(wording.LAYERS[layer]))
        rows += [_metric_row(report, lens, name, named[name]) for name in names]
    for rubric, shares in report.labels.items():
        rows.append(f"{tables.rubric_titles()[rubric]} · {plain(wording.LABELS['shares'])}")
        query = behind(report.run, report.coverage, rubric)
        for label, share in shares.items():
            title = link(label, "answers", **query, verdict=label)
            rows.append(_row(title, share, report.coverage[rubric].due))
    with left:
        table(labels("metric", *_COLUMNS), rows)
        if report.set_aside:
            st.caption(t(wording.WHY_SET_ASIDE))
            with st.expander(t(wording.LABELS["set_aside"])):
                table([], [_metric_row(report, lens, n, named[n]) for n in report.set_aside])
    with right:
        _failures(report, lens)
        st.caption(paragraph(wording.grounds(report)))
        _next_steps(report, lens)


def breakdown(report: Report, lens: Lens) -> None:
    dimensions = {str(name): name for name in wording.DIMENSIONS if name != "week"}
    with st.container(horizontal=True):
        with st.container(width=200):
            chosen = pick(
                "by",
                t("Groups"),
                list(dimensions),
                lambda n: plain(wording.DIMENSIONS[dimensions[n]]),
            )
        metric = pick_metric(_of_each_answer(report), report)
    by = dimensions[chosen]
    figures, answers = _by_group(report, lens, metric, by)
    if not figures:
        st.info(t("The questions of this run do not say this, so there is nothing to group by."))
        return
    sign = -1 if wording.lower_is_better(metric) else 1
    query = _answers_short_on(report, lens, metric) | {"by": by}
    ordered = sorted(figures, key=lambda g: (not figures[g].n, sign * (figures[g].value or 0)))
    rows = [_row(link(g, "answers", **query, group=g), figures[g], answers[g]) for g in ordered]
    table([plain("Weakest first"), *labels(*_COLUMNS)], rows)


def weeks(report: Report, lens: Lens) -> None:
    metric = pick_metric(_of_each_answer(report), report)
    figures, answers = _by_group(report, lens, metric, "week")
    st.altair_chart(interval_chart(figures, plain("Week of")), height=240)
    query = _answers_short_on(report, lens, metric) | {"by": "week"}
    rows = [_row(link(w, "answers", **query, group=w), figures[w], answers[w]) for w in figures]
    table([plain("Week of"), *labels(*_COLUMNS)], rows[::-1])
    st.caption(t("A week starts on Monday, in UTC. Its link lists the answers that fall short."))


def _of_each_answer(report: Report) -> list[str]:
    """The metrics that can be worked out for a group of answers, and not only for the run."""
    of_run = (ALL_RUBRICS,) if report.all_rubrics else ()
    return [name for name in report.metrics if not (name.endswith("_corrected") or name in of_run)]


def _by_group(
    report: Report, lens: Lens, metric: str, by: Dimension
) -> tuple[Figures, dict[str, int]]:
    """Each group's figure on the metric, and how many answers it has."""
    judge = if_rated(caller(), report.run, lens.judge, [metric])
    found = report_run(caller(), report.run, [lens.k], [metric], judge, [by]).breakdowns[by]
    return {g: each[metric] for g, each in found.metrics.items() if metric in each}, found.answers


def _answers_short_on(report: Report, lens: Lens, of: str) -> dict[str, object]:
    """The parameters that list the answers behind a metric or a layer of failure."""
    metric = report.key_points.rubric if report.key_points and of == "#incomplete" else of
    about_contexts = of in ("#unfaithful", CITATION_SUPPORT)
    query = behind(report.run, report.coverage, metric, "faithful" if about_contexts else "correct")
    return {**query, "k": lens.k, "of": of}


def missed_points(report: Report, points: KeyPoints) -> None:
    st.write(paragraph(whose_ticks(report)))
    if not points.missed:
        st.info(t("No answer misses a key point."))
        return
    st.caption(t("Having seen this list, your grades of its answers will not count as blind."))
    keys = [key for point in points.missed for key in point.answers]
    shown = ranked_answers.show_answers(caller(), report.run, keys)
    query = behind(report.run, report.coverage, points.rubric)
    rows = [
        [
            link(excerpts.shortened(point.text), "answers", **query, answer=point.answers),
            question_cell(shown[point.answers[0]].golden, **query, answer=point.answers[0]),
            f"{point.missed:,} / {point.due:,}",
        ]
        for point in points.missed
    ]
    table(labels("point", "question", "missed"), rows, texts=True)


def ratings(report: Report) -> None:
    for rubric, found in report.rating_agreement.items():
        said = user_ratings.agreement_in_words(tables.rubric_titles()[rubric], found)
        st.markdown(paragraph(said))
        query, passes = (
            behind(report.run, report.coverage, rubric),
            list_rubrics(caller())[rubric].passes,
        )
        label = t("Answers that users disliked and the judge passed")
        navigation.link("answers", label, **query, rating="down", verdict=passes[-1])
    if not report.rating_correlation:
        return
    st.write(t(wording.tracking(report)))
    figures, named = report.rating_correlation, titles(report.rating_correlation, report)
    rows = [_row(named[name], figures[name], report.answers, lowest=-1) for name in figures]
    table(labels("metric", *_COLUMNS), rows)


def _metric_row(report: Report, lens: Lens, name: str, title: str) -> list[str]:
    if name.endswith("_corrected"):
        linked = link(title, "agreement", **behind(report.run, report.coverage, name))
    else:
        linked = link(title, "answers", **_answers_short_on(report, lens, name))
    tone = "worse" if wording.lower_is_better(name) else ""
    return _row(linked, report.metrics[name], report.total(name), tone=tone)


def _row(title: str, figure: Estimate, total: int, lowest: int = 0, tone: str = "") -> list[str]:
    drawn = bar(figure, lowest=lowest, tone=tone)
    return [
        title,
        wording.value(figure),
        drawn,
        tables.interval(figure),
        f"{figure.n:,} / {total:,}",
    ]


def _failures(report: Report, lens: Lens) -> None:
    st.markdown(f"**{t(wording.LABELS['failures'])}**")
    if not report.failures:
        st.caption(t("No answer is known to have failed."))
        return
    rows = []
    for failure, count in report.failures.items():
        query = _answers_short_on(report, lens, f"#{failure}")
        title = link(plain(DIAGNOSES[failure].title), "answers", **query)
        rows.append([noted(title, plain(DIAGNOSES[failure].advice)), f"{count:,}"])
    table([], rows, texts=True)


def _next_steps(report: Report, lens: Lens) -> None:
    roles: tuple[Role, ...] = ("correct", "faithful")
    offered = rubrics_for(caller(), report.run)
    possible = ([name for name in rubrics_with(role) if name in offered] for role in roles)
    unjudged = [n for n in possible if n and report.judges.keys().isdisjoint(n)]
    if unjudged:
        label = t("Judge correctness and faithfulness to sort every failure")
        navigation.link("judge", label, run=report.run, rubric=unjudged[0][0])
    if _SIMILARITY not in report.metrics and "token_f1" in report.metrics and local.available():
        if st.button(t("Add semantic similarity"), help=t("Uses the local embedding model.")):
            measuring.start_measuring(caller(), report.run, [_SIMILARITY])
        show_jobs("similarity")
