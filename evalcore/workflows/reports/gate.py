"""Whether a run is good enough to release, and why."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from evalcore.domain.errors import InputError
from evalcore.domain.messages import Message
from evalcore.metrics import registry
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats.estimate import MOST_LEFT_OUT, Estimate
from evalcore.stats.multiple import holm
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports import comparison_wording, wording
from evalcore.workflows.reports.comparison import Change, Comparison
from evalcore.workflows.reports.decision import decide
from evalcore.workflows.reports.measuring import ALL_CORRECTED, YIELDING, needs_model
from evalcore.workflows.reports.report import compare_runs, report_run
from evalcore.workflows.reports.results import Report
from evalcore.workflows.reports.scope import names_taken, own_metrics, rubric_metrics
from evalcore.workflows.reports.scorers import CITATION_SUPPORT

_FALSE_ALARMS = 0.05
_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    passed: bool
    reason: str


@dataclass(frozen=True, slots=True)
class Gate:
    run: str
    passed: bool
    checks: list[Check]
    warnings: list[str]


@workflow("reviewer", route="runs/gate")
def gate_run(
    caller: Caller,
    run_name: str,
    baseline: str | None = None,
    minimums: dict[str, float] | None = None,
    maximums: dict[str, float] | None = None,
    judge: str | None = None,
) -> Gate:
    """Check a run against limits and a baseline, and that enough of it is scored to tell."""
    minimums, maximums = minimums or {}, maximums or {}
    _check_limits(caller, [*minimums.items(), *maximums.items()])
    named = [*minimums, *maximums]
    report = report_run(caller, run_name, judge=judge)
    # Matching words is too rough a test of citations to stop a release that did not ask for it.
    unasked = {CITATION_SUPPORT} - {*named, *names_taken(caller)}
    names = [name for name in report.metrics if not needs_model(name)]
    figures = report.metrics
    if extra := [name for name in named if name not in names]:
        figures = figures | report_run(caller, run_name, metrics=extra, judge=judge).metrics
    checks = [*_enough(report), *_audited(report, named)]
    limits = [(name, _limit(name, figures[name], at_least=low)) for name, low in minimums.items()]
    limits += [(name, _limit(name, figures[name], at_most=high)) for name, high in maximums.items()]
    checks += [_noting_guesses(check, report.guessed(name)) for name, check in limits]
    warnings = wording.warnings(report)
    if baseline:
        before = report_run(caller, baseline, judge=judge)
        comparison = compare_runs(caller, baseline, run_name, judge=judge)
        by_people = {f"{rubric}_corrected" for rubric in comparison.audits}
        unasked.update(by_people)
        # A longer, fuller answer shares fewer words with the golden one, and is no worse for it.
        if (comparison.metrics.keys() - by_people) & rubric_metrics(list_rubrics(caller)).keys():
            aside = [name for name in comparison.set_aside if name not in named]
            unasked.update(aside)
            warnings += [_set_aside(aside)] if aside else []
        changes = {
            name: c
            for name, c in comparison.metrics.items()
            if not needs_model(name) and name not in unasked
        }
        if extra := [name for name in extra if registry.built_in(name)]:
            changes |= compare_runs(caller, baseline, run_name, metrics=extra).metrics
        shared = {name: due for name, due in before.due.items() if name in changes}
        checks += [*_enough(replace(before, due=shared)), _covers(comparison)]
        checks += _with_people(regressions(changes, comparison.guessed), comparison)
        warnings += _unchecked_audits(comparison)
        warnings += comparison_wording.differences(comparison) + comparison_wording.not_compared(
            name for name in comparison.one_sided if name not in unasked
        )
    passed = all(check.passed for check in checks)
    return Gate(report.run, passed, checks, list(dict.fromkeys(warnings)))


def _set_aside(names: list[str]) -> Message:
    return Message(
        "Not tested, as the answers are long and a judge has rated them: {names}.",
        names=", ".join(names),
    )


def regressions(
    changes: Mapping[str, Change], guessed: Callable[[str], int] = lambda _: 0
) -> list[Check]:
    """One-sided tests, with Holm's correction for there being several.

    A metric on which too few questions moved could never fail, so it is not counted as a test.
    """
    moved = {name: c.difference.value for name, c in changes.items() if c.difference.n}
    p_values = {}
    for name, value in moved.items():
        change = changes[name]
        if value is not None and 0.5 ** (change.better + change.worse) <= _FALSE_ALARMS:
            worse = value > 0 if wording.lower_is_better(name) else value < 0
            p_values[name] = change.p_value / 2 if worse else 1.0
    failed = holm(p_values, _FALSE_ALARMS)
    return [
        _noting_guesses(_regression(name, changes[name], name in failed), guessed(name))
        for name in moved
    ]


def _with_people(checks: list[Check], comparison: Comparison) -> list[Check]:
    """Add each paired audit's check, which also overrules a fall that people rule out.

    An audit that is merely inconclusive overrules nothing, or a tiny one would pass any run.
    """
    by_name = {check.name: check for check in checks}
    for rubric, audit in comparison.audits.items():
        name = f"{rubric}_corrected"
        if audit.source == "all" or not (change := comparison.metrics.get(name)):
            continue
        own = by_name.get(title := f"{rubric} against the baseline")
        value, low = change.difference.value, change.difference.low
        if own and not own.passed and value is not None and low is not None:
            fall = comparison.metrics[rubric].difference
            if value >= 0 and low > (fall.value or 0):
                reason = Message(
                    "The judge sees a change of {change}, which people's grades rule out.",
                    change=wording.signed(fall),
                )
                by_name[title] = Check(title, True, reason)
        check = _regression(name, change, change.outcome == "worse")
        by_name[check.name] = check
    return list(by_name.values())


def _unchecked_audits(comparison: Comparison) -> Iterator[Message]:
    """Runs that people graded in full have no paired audit, and nobody asked to be held to them."""
    for rubric, audit in comparison.audits.items():
        decided = decide(comparison, rubric=rubric)
        if audit.source == "all" and decided.answer == "worse":
            yield decided.sentence
        if audit.is_open:
            yield Message(
                "The last round of the paired audit on {rubric} does not count yet: {finished:,} "
                "of {drawn:,} questions are graded.",
                rubric=rubric,
                finished=audit.finished,
                drawn=audit.drawn,
            )


def _noting_guesses(check: Check, count: int) -> Check:
    reason = Message("{reason} Guessed from keywords for {n:,}.", reason=check.reason, n=count)
    return replace(check, reason=reason) if count else check


def _regression(name: str, change: Change, failed: bool) -> Check:
    figures = Message(
        "{base} to {new}, a change of {change} on {n:,} {n:question|questions}",
        base=wording.value(change.base),
        new=wording.value(change.new),
        change=wording.signed(change.difference),
        n=change.difference.n,
    )
    if change.base.value is None or change.new.value is None:
        figures = Message(
            "a change of {change} on {n:,} {n:question|questions}",
            change=wording.signed(change.difference),
            n=change.difference.n,
        )
    if failed:
        reason = Message("Worse than the baseline, beyond noise: {figures}.", figures=figures)
    elif change.outcome == "worse":
        reason = Message("Within noise, given the number of tests: {figures}.", figures=figures)
    elif change.outcome == "better":
        reason = Message("Better than the baseline: {figures}.", figures=figures)
    else:
        reason = Message("Within noise: {figures}.", figures=figures)
    return Check(f"{name} against the baseline", not failed, reason)


def _check_limits(caller: Caller, limits: list[tuple[str, float]]) -> None:
    rubrics = list_rubrics(caller)
    own = own_metrics(names_taken(caller), rubrics)
    shares = {*rubric_metrics(rubrics), *YIELDING} - own
    for name, limit in limits:
        if not 0 <= limit <= 1 and (registry.built_in(name) or name in shares):
            raise InputError(
                "{name} lies between 0 and 1, so its limit cannot be {limit:g}.",
                name=name,
                limit=limit,
            )


def _limit(
    name: str, figure: Estimate, at_least: float | None = None, at_most: float | None = None
) -> Check:
    title = f"{name} >= {at_least:g}" if at_least is not None else f"{name} <= {at_most:g}"
    if figure.value is None:
        return Check(title, False, figure.reason or "")
    missed = (at_least is not None and figure.value < at_least - _ROUNDING) or (
        at_most is not None and figure.value > at_most + _ROUNDING
    )
    reason = Message(
        "It is {value:.4f} {interval} on {n:,} {n:answer|answers}.",
        value=figure.value,
        interval=f"({figure.low:.4f} to {figure.high:.4f})" if figure.low is not None else "",
        n=figure.n,
    )
    return Check(title, not missed, reason)


def _covers(comparison: Comparison) -> Check:
    shared, due = comparison.questions, comparison.base_questions
    title = f"{comparison.new} has at least half of the baseline's questions"
    return Check(title, 2 * shared >= due, Message("{done:,} of {due:,}.", done=shared, due=due))


def _enough(report: Report) -> Iterator[Check]:
    if (errors := report.metrics.get("errors")) and errors.value == 1:
        reason = Message("Every question ended in an error, so there is nothing to check.")
        yield Check(f"{report.run} has an answer", False, reason)
    counts = {f"{report.run} is finished": (report.answers, report.answers + report.unasked)}
    for name, due in report.due.items():
        if name.removesuffix("_mean") == name or name.removesuffix("_mean") not in report.due:
            counts[f"{report.run} is scored on {name}"] = (report.metrics[name].n, due)
    yield from (_nearly_all(title, done, due) for title, (done, due) in counts.items())


def _audited(report: Report, named: list[str]) -> Iterator[Check]:
    """A limit is held against a corrected rate's value, which only guesses at what is unknown."""
    for rubric, each in report.coverage.items():
        is_part = ALL_CORRECTED in named and rubric in report.all_rubrics_of
        if is_part or f"{rubric}_corrected" in named:
            if each.unsampled:
                title = f"{report.run} is covered by its audit on {rubric}"
                yield _nearly_all(title, each.items - each.unsampled, each.items)
            if each.tied:
                title = f"{report.run} has its ties settled on {rubric}"
                yield _nearly_all(title, each.graded - each.tied, each.graded)


def _nearly_all(title: str, done: int, due: int) -> Check:
    if done > 0 and due - done <= MOST_LEFT_OUT * due + _ROUNDING:
        return Check(title, True, Message("{done:,} of {due:,}.", done=done, due=due))
    reason = Message("Only {done:,} of {due:,}: too much is unscored to tell.", done=done, due=due)
    return Check(title, False, reason)
