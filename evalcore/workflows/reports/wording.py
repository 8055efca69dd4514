"""Figures in plain sentences, the same on a screen, in a terminal and in an exported report."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from evalcore.domain.messages import Message
from evalcore.domain.rubrics import Role, Rubric
from evalcore.domain.text import Language
from evalcore.metrics import registry
from evalcore.metrics.failures import DIAGNOSES
from evalcore.metrics.metric import Layer
from evalcore.stats.estimate import MOST_LEFT_OUT, Estimate
from evalcore.store.scores import Dimension
from evalcore.workflows.reports import guesses
from evalcore.workflows.reports.comparison import Comparison, Outcome
from evalcore.workflows.reports.coverage import Titles, partly_audited, partly_judged
from evalcore.workflows.reports.measuring import YIELDING
from evalcore.workflows.reports.results import Report
from evalcore.workflows.reports.scope import own_metrics, rubric_metrics

LAYERS: dict[Layer, Message] = {
    "retrieval": Message("Retrieval: was the right passage found?"),
    "ranking": Message("Ranking: did it come first?"),
    "generation": Message("Generation: is the answer good?"),
}
DIMENSIONS: dict[Dimension, Message] = {
    "category": Message("By category"),
    "difficulty": Message("By difficulty"),
    "document": Message("By document"),
    "week": Message("By week"),
}
OUTCOMES: dict[Outcome, Message] = {
    "better": Message("▲ better"),
    "worse": Message("▼ worse"),
    "within_noise": Message("within noise"),
    "not_compared": Message("no scores to compare"),
}
LABELS = {
    "detail": Message("The detail"),
    "no_failures": Message("No answer is known to have failed."),
    "metric": Message("Metric"),
    "value": Message("Value"),
    "interval": Message("95% interval"),
    "scored": Message("Scored of total"),
    "difference": Message("Difference, with its 95% interval"),
    "comparison": Message("Against the baseline"),
    "failures": Message("Where answers fail"),
    "failure": Message("What went wrong"),
    "worst": Message("The worst answers"),
    "ratings": Message("Users' ratings"),
    "question": Message("Question"),
    "answer": Message("Answer"),
    "golden": Message("Golden answer"),
    "shares": Message("Share of each label"),
    "points": Message("The key points most often missed"),
    "point": Message("Key point"),
    "missed": Message("Answers that miss it, of those that should say it"),
    "set_aside": Message("Word overlap with the golden answer"),
}
WHY_SET_ASIDE = Message(
    "These answers are long, so exact match, F1, ROUGE and BLEU are set aside. They count shared "
    "words: a right answer in other words scores low, and one with a wrong number scores high."
)
_BASES = {
    "evidence": Message("evidence text"),
    "source_doc": Message("source document"),
    "keywords": Message("golden answer's keywords"),
}
_LEAST_FAITHFULNESS = 0.9

_Result = TypeVar("_Result", Report, Comparison)


def title_of(name: str, rubrics: Mapping[str, Rubric], language: Language, taken: set[str]) -> str:
    """`taken` has the built-in names that the team uses for its own metrics."""
    if metric := registry.built_in(name):
        return metric.title
    if name in own_metrics(taken, rubrics):
        return name
    if name in YIELDING and name not in rubrics:
        return YIELDING[name]
    rubric = rubric_metrics(rubrics).get(name)
    if rubric is None:
        return name
    title = rubric.words(language).title
    if name == rubric.name:
        return Message("{rubric}: judge's pass rate", rubric=title)
    if name.endswith("_corrected"):
        return Message("{rubric}: corrected by people", rubric=title)
    return Message("{rubric}: mean score", rubric=title)


def rubric_titles(rubrics: Mapping[str, Rubric], language: Language) -> dict[str, str]:
    return {name: rubric.words(language).title for name, rubric in rubrics.items()}


def by_layer(names: Iterable[str]) -> dict[Layer, list[str]]:
    layers: dict[Layer, list[str]] = {layer: [] for layer in LAYERS}
    for name in names:
        metric = registry.built_in(name)
        layers[metric.layer if metric else "generation"].append(name)
    return {layer: members for layer, members in layers.items() if members}


def in_front(found: _Result) -> _Result:
    """Without the metrics that are set aside."""
    kept = {name: each for name, each in found.metrics.items() if name not in found.set_aside}
    return replace(found, metrics=kept)


def lower_is_better(name: str) -> bool:
    metric = registry.built_in(name)
    return metric is not None and metric.lower_is_better


def leading(names: list[str], rubrics: Mapping[str, Rubric]) -> str:
    """The metric that says most about whether users get good answers."""
    correct = (name for name, rubric in rubrics.items() if rubric.traits.role == "correct")
    wanted = (*correct, "point_coverage", "hit_rate", "token_f1")
    return next((n for start in wanted for n in names if n.partition("@")[0] == start), names[0])


def value(figure: Estimate) -> str:
    return "–" if figure.value is None else f"{figure.value:.3f}"


def interval(figure: Estimate) -> str:
    return "" if figure.low is None else f"{figure.low:.3f} – {figure.high:.3f}"


def signed(figure: Estimate) -> str:
    if figure.low is None:
        return "–" if figure.value is None else f"{figure.value:+.3f}"
    return f"{figure.value:+.3f} [{figure.low:+.3f}, {figure.high:+.3f}]"


def _pass_rate(report: Report, role: Role, suffix: str = "") -> Estimate | None:
    """Of the first pass-or-fail rubric with that role that the report has a figure for."""
    names = (name + suffix for name, each in report.coverage.items() if each.role == role)
    figures = (report.metrics[name] for name in names if name in report.metrics)
    return next((each for each in figures if each.value is not None), None)


def headline(report: Report) -> list[Message]:
    known = {name: each.value for name, each in report.metrics.items() if each.value is not None}
    said = []
    if (corrected := _pass_rate(report, "correct", "_corrected")) and corrected.low is not None:
        said.append(
            Message(
                "By {n:,} {n:grade|grades} from people, {low:.0%} to {high:.0%} of answers are "
                "correct.",
                n=corrected.n,
                low=corrected.low,
                high=corrected.high,
            )
        )
    elif judged := _pass_rate(report, "correct"):
        total = report.answers + report.unasked
        said.append(
            Message("The judge finds {rate:.0%} of answers correct.", rate=judged.value)
            if total - judged.n <= MOST_LEFT_OUT * total
            else Message(
                "The judge has scored {n:,} of {total:,} answers, and finds {rate:.0%} of those "
                "correct.",
                n=judged.n,
                total=total,
                rate=judged.value,
            )
        )
    if (points := report.point_coverage) and points.value is not None:
        said.append(
            Message(
                "The {n:,} {n:answer|answers} that the judge ticked cover {rate:.0%} of their key "
                "points.",
                n=points.n,
                rate=points.value,
            )
        )
    hits = [name for name in known if name.startswith("hit_rate@")]
    if hits and not report.guessed(hits[0]):
        said.append(
            Message(
                "The right source is in the top {k} for {rate:.0%} of questions.",
                k=hits[0].partition("@")[2],
                rate=known[hits[0]],
            )
        )
    if sorted_ := {f: n for f, n in (report.failures or {}).items() if f != "unsorted"}:
        commonest = max(sorted_, key=sorted_.__getitem__)
        said.append(
            Message(
                "The commonest known failure is “{failure}”, in {count:,} of {total:,} "
                "{total:answer|answers}.",
                failure=DIAGNOSES[commonest].title,
                count=sorted_[commonest],
                total=report.answers,
            )
        )
    return said or [Message("Answers in this run: {count:,}.", count=report.answers)]


def warnings(report: Report, titles: Titles = None) -> list[Message]:
    said = []
    if report.unasked:
        said.append(
            Message("The run is unfinished. Questions not yet asked: {n:,}.", n=report.unasked)
        )
    if report.unreported and report.matched_on:
        said.append(
            Message(
                "Retrieval may look better than it is. Answers left out of it, as they came with "
                "no contexts: {n:,}.",
                n=report.unreported,
            )
        )
    said += guesses.warning(report)
    if report.unmatched_names:
        said.append(
            Message(
                "No retrieved document has the name of any source document, so retrieval scores "
                "0. The set has names like “{wanted}”, and the system reports “{retrieved}”.",
                wanted=report.unmatched_names[0],
                retrieved=report.unmatched_names[1],
            )
        )
    faithful = _pass_rate(report, "faithful", "_corrected")
    if not any(each.role == "faithful" and each.is_partial for each in report.coverage.values()):
        faithful = faithful or _pass_rate(report, "faithful")
    if faithful and (rate := faithful.value or 0) < _LEAST_FAITHFULNESS:
        said.append(
            Message(
                "Faithfulness is {rate:.1%}, under 90%: answers say things that their contexts "
                "do not support.",
                rate=rate,
            )
        )
    said += partly_judged(report.run, report.coverage, titles)
    return said + partly_audited(report.coverage, titles)


def grounds(report: Report) -> list[Message]:
    """How the figures were obtained: the matching of retrieval, the judges and the timings."""
    said = [
        Message(
            "Retrieval was matched on the {basis} for {n:,} {n:answer|answers}.",
            basis=_BASES[basis],
            n=n,
        )
        for basis, n in report.matched_on.items()
    ]
    if report.unchecked:
        said.append(
            Message(
                "Retrieval was not checked for {n:,} {n:answer|answers}, for lack of evidence or "
                "a source document to look for.",
                n=report.unchecked,
            )
        )
    if report.judges:
        said.append(
            Message("Judged by {judges}.", judges=", ".join(sorted({*report.judges.values()})))
        )
    if report.latency_ms:
        said.append(
            Message(
                "Half the answers came within {median:,.0f} ms, and 95% within {p95:,.0f} ms "
                "({n:,} timed).",
                **report.latency_ms,
            )
        )
    if report.first_token_ms:
        said.append(
            Message(
                "Half the first tokens came within {median:,.0f} ms, and 95% within {p95:,.0f} ms "
                "({n:,} timed).",
                **report.first_token_ms,
            )
        )
    return said


def tracking(report: Report) -> Message:
    """How many metrics go with users' ratings, beyond noise and in the right direction."""
    follow = [
        name
        for name, figure in report.rating_correlation.items()
        if ((figure.high or 0) < 0 if lower_is_better(name) else (figure.low or 0) > 0)
    ]
    return Message(
        "{count} of {total} metrics track users' ratings beyond noise. The figure is rank "
        "correlation: 1 orders answers as users do, and 0 says nothing of them.",
        count=len(follow),
        total=len(report.rating_correlation),
    )
