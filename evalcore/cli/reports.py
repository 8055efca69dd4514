"""Commands that report on one run and compare two."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

import evalcore
from evalcore.cli.connection import call, workspace
from evalcore.cli.options import Json, Judge, Run, argument, option
from evalcore.cli.terminal import show, show_json, write_file
from evalcore.client.user_code import metric_name

commands = typer.Typer()

Ks = Annotated[list[int] | None, option("--k K", "Repeatable. Default: 5.")]
Metrics = Annotated[
    list[str] | None, option("--metric M", "Only these: a name, or your module:function.")
]
NoSimilarity = Annotated[
    bool, option("--no-similarity", "Do not wait for the local model's embeddings.")
]
# What `--json` prints of each result, in this order. A report's breakdowns follow its metrics.
_REPORT = ("run", "set", "version", "answers", "judges", "matched_on", "failures", "latency_ms")
_COMPARISON = ("base", "new", "questions", "metrics", "by_category", "pairwise", "warnings")


@commands.command()
def report(
    run: Run,
    k: Ks = None,
    metric: Metrics = None,
    judge: Judge = None,
    as_json: Json = False,
    html: Annotated[Path | None, option("--html FILE", "Also write a self-contained page.")] = None,
    baseline: Annotated[
        str | None, option("--baseline NAME", "A run for the page to compare with.")
    ] = None,
    language: Annotated[Literal["en", "zh"], option("--language", "The page's language.")] = "en",
    no_similarity: NoSimilarity = False,
) -> None:
    """Report a run's retrieval, ranking and generation, with intervals."""
    found = workspace().report(
        run, metrics=metric, k=k, judge=judge, breakdowns=as_json, similarity=not no_similarity
    )
    if html:
        from evalcore.workflows.reports.html_report import html_report

        names = metric and list(map(metric_name, metric))
        write_file(call(html_report, run, language, k, names, judge, baseline).encode(), html)
    if as_json:
        groups = (f"by_{dimension}" for dimension in found.breakdowns)
        keys = *_REPORT, "metrics", *groups, "rating_correlation", "warnings", "labels", "coverage"
        keys += ("point_coverage", "key_points", "unchecked", "first_token_ms", "rating_agreement")
        keys += ("all_rubrics", "all_rubrics_corrected")
        show_json({key: getattr(found, key) for key in keys})
    else:
        show(_report_lines(found))


@commands.command()
def compare(
    base: Annotated[str, argument("BASE", "The run to measure against.")],
    new: Annotated[str, argument("NEW", "The run in question.")],
    k: Ks = None,
    metric: Metrics = None,
    judge: Judge = None,
    as_json: Json = False,
    no_similarity: NoSimilarity = False,
) -> None:
    """Compare two runs on the questions that they share."""
    found = workspace().compare(
        base,
        new,
        metrics=metric,
        k=k,
        judge=judge,
        breakdowns=as_json,
        similarity=not no_similarity,
    )
    if as_json:
        keys = *_COMPARISON, "coverage", "guesses", "audits", "people_pairwise"
        show_json({key: getattr(found, key) for key in keys})
    else:
        show(_comparison_lines(found))


def _report_lines(found: "evalcore.Report") -> Iterator[str]:
    from evalcore.metrics.failures import DIAGNOSES
    from evalcore.workflows.reports import user_ratings, wording

    yield " ".join(wording.headline(found))
    yield from (f"Warning: {warning}" for warning in found.warnings)
    width = max(map(len, found.metrics), default=0)
    for layer, names in wording.by_layer(found.metrics).items():
        yield f"\n{wording.LAYERS[layer]}"
        for name in names:
            figure = found.metrics[name]
            yield (
                f"  {name:{width}}  {wording.value(figure):>5}  {wording.interval(figure):13}  "
                f"{figure.n:,} of {figure.total:,}  {_guessed(figure.guessed)}{figure.reason or ''}"
            ).rstrip()
    for rubric, shares in found.labels.items():
        yield f"\n{rubric}: {wording.LABELS['shares']}"
        for label, share in shares.items():
            yield f"  {label}  {wording.value(share)}  {wording.interval(share)}  n={share.n:,}"
    if found.failures:
        yield f"\n{wording.LABELS['failures']}"
        for failure, count in found.failures.items():
            yield f"  {DIAGNOSES[failure].title}: {count:,}. {DIAGNOSES[failure].advice}"
    for rubric, agreement in found.rating_agreement.items():
        yield "\n" + " ".join(user_ratings.agreement_in_words(rubric, agreement))
    if found.rating_correlation:
        yield f"\n{wording.tracking(found)}"
        for name, each in found.rating_correlation.items():
            yield f"  {name:{width}}  {wording.signed(each)}  n={each.n:,}"
    yield from ("", *wording.grounds(found))


def _comparison_lines(found: "evalcore.Comparison") -> Iterator[str]:
    from evalcore.workflows.reports import comparison_wording, decision, wording

    for rubric in decision.rubrics_of(found):
        if found.audits[rubric].source:
            decided = decision.decide(found, rubric=rubric)
            yield " ".join(filter(None, (decided.sentence, decided.next_step)))
    yield comparison_wording.conclusion(found)
    yield from (f"Warning: {warning}" for warning in found.warnings)
    yield from comparison_wording.not_compared(found.one_sided)
    if found.pairwise:
        yield comparison_wording.wins(found, found.pairwise)
    yield from comparison_wording.people_wins(found)
    width = max(map(len, found.metrics), default=0)
    yield f"\n{'':{width}}   base    new  {'difference, 95% interval':24}  {'n':>7}"
    for name, change in found.metrics.items():
        yield (
            f"{name:{width}}  {wording.value(change.base):>5}  {wording.value(change.new):>5}  "
            f"{wording.signed(change.difference):24}  {change.difference.n:7,}  "
            f"{wording.OUTCOMES[change.outcome]} "
            f"({change.better:,} better, {change.worse:,} worse)  {_guessed(found.guessed(name))}"
        ).rstrip()


def _guessed(count: int) -> str:
    return f"{count:,} guessed from keywords  " if count else ""
