"""The views of two runs side by side."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import plain, t
from evalcore.web.reports.cells import answer_cell, question_cell
from evalcore.web.reports.choices import Lens, pick_metric
from evalcore.web.reports.links import behind
from evalcore.web.tables import bar, labels, link, noted, table, titles
from evalcore.web.visitor import caller
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports import comparison_wording, excerpts, ranked_answers, wording
from evalcore.workflows.reports.comparison import Change, Comparison
from evalcore.workflows.reports.report import compare_runs

_NARROWEST = 0.1


def differences(comparison: Comparison, lens: Lens) -> None:
    named = titles(comparison.metrics, comparison)
    query = {"run": comparison.new, "base": comparison.base, **lens.query, "view": "flips"}

    def show(names: Iterable[str]) -> None:
        rows: dict[str, Change] = {
            link(named[name], "compare", **query, metric=name): comparison.metrics[name]
            for name in names
        }
        _changes(comparison, plain("Metric"), rows)

    show(wording.in_front(comparison).metrics)
    st.caption(
        t(comparison_wording.conclusion(wording.in_front(comparison)))
        + " "
        + t(
            "“Within noise” means that chance alone could explain the difference, not that there "
            "is none. Among many metrics, about one in twenty looks changed by chance."
        )
    )
    if comparison.set_aside:
        st.caption(t(wording.WHY_SET_ASIDE))
        with st.expander(t(wording.LABELS["set_aside"])):
            show(comparison.set_aside)
    for note in comparison_wording.not_compared(titles(comparison.one_sided).values()):
        st.caption(t(note))
    if wins := comparison.pairwise:
        st.write(t(comparison_wording.wins(comparison, replace(wins, judge=wins.version))))
    for sentence in comparison_wording.people_wins(comparison):
        st.write(t(sentence))
    rubric = next((n for n, each in list_rubrics(caller()).items() if each.scale == "pair"), None)
    if rubric and (not wins or wins.unscored):
        label = t("Have a judge compare the answers side by side")
        navigation.link("judge", label, run=comparison.new, rubric=rubric, against=comparison.base)


def categories(comparison: Comparison, lens: Lens) -> None:
    # A paired audit is too small to divide, and was not drawn by category.
    corrected = {f"{rubric}_corrected" for rubric in comparison.audits}
    metric = pick_metric([each for each in comparison.metrics if each not in corrected], comparison)
    runs = comparison.base, comparison.new
    found = compare_runs(
        caller(), *runs, [lens.k], [metric], lens.judge, by_category=True, where_rated=True
    )
    changes = {name: each[metric] for name, each in found.by_category.items() if each[metric].new.n}
    if not changes:
        st.info(t("The questions of this run do not say this, so there is nothing to group by."))
        return
    sign = -1 if wording.lower_is_better(metric) else 1
    query = {"run": comparison.new, **lens.query, "view": "worst", "of": metric, "by": "category"}
    ordered = sorted(changes, key=lambda name: sign * (changes[name].difference.value or 0))
    rows: dict[str, Change] = {
        link(name, "results", **query, group=name): changes[name] for name in ordered
    }
    _changes(comparison, plain("Largest fall first"), rows)


def flips(comparison: Comparison) -> None:
    metric = pick_metric(list(comparison.metrics), comparison)
    change, moved = comparison.metrics[metric], comparison.flips[metric]
    pairs = [*moved.worse, *moved.better]
    if not pairs:
        st.info(t("No question's score changed on this metric."))
        return
    st.caption(
        t(
            "{worse:,} got worse and {better:,} got better; here are the {shown} that moved most. "
            "Having seen them here, your grades of them will not count as blind.",
            worse=change.worse,
            better=change.better,
            shown=len(pairs),
        )
    )
    before = ranked_answers.show_answers(caller(), comparison.base, [old for old, _ in pairs])
    after = ranked_answers.show_answers(caller(), comparison.new, [new for _, new in pairs])
    query = behind(comparison.new, comparison.coverage[comparison.new], metric)
    rows: list[list[str] | str] = []
    headings = wording.OUTCOMES["worse"], wording.OUTCOMES["better"]
    for heading, members in zip(headings, (moved.worse, moved.better), strict=True):
        rows += [plain(heading)] if members else []
        for old, new in members:
            golden = after[new].golden
            question = question_cell(golden, **query, answer=new)
            wanted = plain(excerpts.expected(golden))
            rows.append(
                [noted(question, wanted), answer_cell(before[old]), answer_cell(after[new])]
            )
    table([plain("Question and golden answer"), comparison.base, comparison.new], rows, texts=True)


def _changes(comparison: Comparison, heading: str, changes: Mapping[str, Change]) -> None:
    reach = max([_NARROWEST, *(1.5 * abs(c.difference.value or 0) for c in changes.values())])
    headers = [comparison.base, comparison.new, *labels("difference", "", "")]
    table(
        [heading, *headers, plain("Questions better / worse / all")],
        [
            [
                name,
                wording.value(change.base),
                wording.value(change.new),
                wording.signed(change.difference),
                bar(change.difference, -reach, reach, change.outcome),
                _outcome(change),
                f"{change.better:,} / {change.worse:,} / {change.difference.n:,}",
            ]
            for name, change in changes.items()
        ],
    )


def _outcome(change: Change) -> str:
    """The label comes from a test, which near the line can differ from what the interval shows."""
    low, high = change.difference.low, change.difference.high
    if change.outcome == "within_noise" and low is not None and high is not None and low * high > 0:
        return plain("borderline")
    return plain(wording.OUTCOMES[change.outcome])
