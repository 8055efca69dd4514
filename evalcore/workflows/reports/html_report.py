"""A run's report as one HTML file, with no script and nothing to load, for people elsewhere."""

from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from evalcore.domain.messages import Message
from evalcore.domain.text import Language
from evalcore.metrics.failures import DIAGNOSES
from evalcore.runtime.caller import Caller, workflow
from evalcore.translation import translate
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports import comparison_wording, excerpts, guesses, user_ratings, wording
from evalcore.workflows.reports.comparison import Comparison
from evalcore.workflows.reports.coverage import sources, whose_ticks
from evalcore.workflows.reports.measuring import DEFAULT_K
from evalcore.workflows.reports.one_page import HEADINGS, one_page
from evalcore.workflows.reports.ranked_answers import show_answers, worst_answers
from evalcore.workflows.reports.report import compare_runs, report_run
from evalcore.workflows.reports.results import Report
from evalcore.workflows.reports.scope import names_taken
from evalcore.workflows.reports.trend import usual_baseline


@workflow("reviewer", route="runs/report-html")
def html_report(
    caller: Caller,
    run_name: str,
    language: Language = "en",
    k: list[int] | None = None,
    metrics: list[str] | None = None,
    judge: str | None = None,
    baseline: str | None = None,
) -> str:
    """One page of conclusions, then the figures, any comparison and the worst answers, as HTML."""
    usual = usual_baseline(caller, run_name)
    against, counted = baseline or (usual.name if usual else None), min(k or [DEFAULT_K])
    page = one_page(caller, run_name, against, language, counted, judge)
    report = report_run(caller, run_name, k, metrics, judge, list(wording.DIMENSIONS))
    comparison = None
    if baseline:
        comparison = compare_runs(caller, baseline, run_name, k, metrics, judge, where_rated=True)
    worst = worst_answers(caller, run_name, counted, judge)
    missed = report.key_points.missed if report.key_points else []
    rubrics, taken = list_rubrics(caller), names_taken(caller)

    def title(name: str, found: Report | Comparison = report) -> str:
        plain = wording.title_of(name, rubrics, language, taken)
        return translate(guesses.labelled(plain, name, found), language)

    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("report.html").render(
        language=language,
        say=partial(translate, language=language),
        title=title,
        page=page,
        headings=HEADINGS,
        words=wording,
        compared=comparison_wording,
        excerpts=excerpts,
        sources=sources,
        ticks=whose_ticks(report),
        users=user_ratings,
        missed=missed,
        missing=show_answers(caller, run_name, [key for each in missed for key in each.answers]),
        rubrics=wording.rubric_titles(rubrics, language),
        diagnoses=DIAGNOSES,
        heading=Message("Results of “{name}”", name=report.run),
        report=wording.in_front(report),
        comparison=comparison and wording.in_front(comparison),
        worst=worst,
        cases=show_answers(caller, run_name, list(worst)),
    )
