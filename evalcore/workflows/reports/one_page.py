"""What a manager needs to know of a run, in sentences that fit one page."""

from dataclasses import dataclass

from evalcore.domain.messages import Message
from evalcore.domain.reviews import cause_name
from evalcore.domain.text import Language, language_of
from evalcore.metrics.failures import DIAGNOSES
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats.estimate import MOST_LEFT_OUT
from evalcore.store import example, runs
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports import excerpts, wording
from evalcore.workflows.reports.causes import NOTED, Cause, main_causes
from evalcore.workflows.reports.comparison import Comparison
from evalcore.workflows.reports.comparison_wording import differences
from evalcore.workflows.reports.coverage import Titles
from evalcore.workflows.reports.decision import Decision, decide
from evalcore.workflows.reports.next_steps import Step, steps_for
from evalcore.workflows.reports.ranked_answers import show_answers
from evalcore.workflows.reports.report import compare_runs, report_on, report_run
from evalcore.workflows.reports.results import Report
from evalcore.workflows.reports.scope import overall_scope

HEADINGS = {
    "good": Message("How good is it?"),
    "better": Message("Is it better?"),
    "trust": Message("Can the judge be trusted?"),
    "causes": Message("Why do answers fail?"),
    "next": Message("What to do next"),
}
# These keep the longest page within one sheet of paper. The detail has every warning.
_EXCERPT, _CAUTIONS = 70, 3
_REFUSAL_ADVICE = Message("Layer: Generation. See whether the prompt makes it decline too readily.")


@dataclass(frozen=True, slots=True)
class Finding:
    """One cause in words. `query` lists its answers."""

    title: Message
    extent: Message
    advice: Message | None
    example: Message
    query: dict[str, str]


@dataclass(frozen=True, slots=True)
class OnePage:
    """There is a `comparison`, and a `decision` on it, where the run has a baseline."""

    report: Report
    good: list[Message]
    comparison: Comparison | None
    decision: Decision | None
    better: list[Message]
    trust: list[Message]
    causes: list[Finding]
    step: Step | None
    cautions: list[Message]

    @property
    def next_steps(self) -> list[Message]:
        steps = self.decision and self.decision.next_step, self.step and self.step.text
        return [each for each in steps if each] or [
            Message("No answer is known to have failed, and none is left to grade.")
        ]


@workflow("reviewer")
def one_page(
    caller: Caller, run: str, base: str | None, language: Language, k: int, judge: str | None = None
) -> OnePage:
    """Its examples are failures, so the caller is no longer blind to those few answers."""
    report = report_run(caller, run, [k], judge=judge)
    titles = wording.rubric_titles(list_rubrics(caller), language)
    comparison = (
        compare_runs(caller, base, run, [k], None, judge, where_rated=True) if base else None
    )
    decision = decide(comparison, titles) if comparison else None
    causes = main_causes(caller, run, k, judge)
    cases = show_answers(caller, run, [each.example for each in causes])
    findings = []
    for cause in causes:
        case = cases[cause.example]
        said = excerpts.shortened(case.answer.error, _EXCERPT)
        texts = case.golden.question, said or excerpts.flattened(case.answer.text, _EXCERPT)
        findings.append(_finding(report, cause, *texts))
    cautions = wording.warnings(report, titles)
    cautions += differences(comparison, titles) if comparison else []
    return OnePage(
        report,
        _headline(caller, report, titles, language),
        comparison,
        decision,
        [decision.sentence, *decision.others]
        if decision
        else [Message("There is no earlier run of these questions to compare with.")],
        _trust(report, titles, language),
        findings,
        next(steps_for(report, titles), None) or next(map(_read_them, findings), None),
        list(dict.fromkeys(cautions))[:_CAUTIONS],
    )


@workflow("reviewer")
def headline(caller: Caller, run: str, language: Language, judge: str | None) -> list[Message]:
    """How good the run is, which can be said before any answer has been measured."""
    titles = wording.rubric_titles(list_rubrics(caller), language)
    report = report_on(caller, overall_scope(caller, run, judge))
    return _headline(caller, report, titles, language) if report.answers else []


def _headline(caller: Caller, report: Report, titles: Titles, language: Language) -> list[Message]:
    good = _how_good(report, titles, language)
    with caller.db.read() as sql:
        if runs.named(sql, report.run).id <= example.last_id(sql):
            good.append(
                Message(
                    "The grades that came with this example are a model's, "
                    "standing in for people's."
                )
            )
    return good


def _how_good(report: Report, titles: Titles, language: Language) -> list[Message]:
    judged, corrected = report.all_rubrics, report.all_rubrics_corrected
    names = _listed(report.all_rubrics_of, titles, language)
    scope = (
        names if len(report.all_rubrics_of) == 1 else Message("every rubric ({names})", names=names)
    )
    if corrected and corrected.low is not None:
        said = [
            Message(
                "About {value:.0%} of the answers are good on {rubrics}, and very likely {low:.0%} "
                "to {high:.0%}.",
                value=corrected.value,
                low=corrected.low,
                high=corrected.high,
                rubrics=scope,
            ),
            Message(
                "That rests on people's grades of {n:,} of the {total:,} answers.",
                n=corrected.n,
                total=report.answers,
            ),
        ]
        if corrected.n >= report.answers:
            said[1] = Message(
                "People graded all {n:,}. The range is for other questions like these.",
                n=corrected.n,
            )
        if judged and judged.value is not None:
            said.append(Message("The judge alone says {rate:.0%}.", rate=judged.value))
        return said
    if not (judged and judged.low is not None):
        return [
            Message(
                "That is not known yet: too few of the {n:,} answers are rated.", n=report.answers
            )
        ]
    figures = {"value": judged.value, "low": judged.low, "high": judged.high, "rubrics": scope}
    total = report.answers + report.unasked
    counts = {"n": judged.n, "total": total}
    used = [report.coverage[name] for name in report.all_rubrics_of]
    if any(each.is_partial for each in used) or report.unasked > MOST_LEFT_OUT * total:
        part = Message(
            "That is not known yet. The judge has scored only {n:,} of the {total:,} answers on "
            "{rubrics}, and those are no random sample.",
            **counts,
            rubrics=scope,
        )
        return [part]
    if any(each.sample for each in used):
        basis = Message("That is from a random sample of {n:,} of the {total:,} answers.", **counts)
    else:
        basis = Message("That is from {n:,} of the {total:,} answers.", **counts)
    return [
        Message(
            "By the judge alone, {value:.0%} of the answers are good on {rubrics} ({low:.0%} to "
            "{high:.0%}).",
            **figures,
        ),
        basis,
        Message("People have not corrected it."),
    ]


def _trust(report: Report, titles: Titles, language: Language) -> list[Message]:
    said, unchecked = [], []
    for name, each in report.coverage.items():
        facts = {
            "rubric": _listed([name], titles, language),
            "judge": each.judge,
            "n": each.checked,
        }
        if not (each.judge and each.scored):
            continue
        if not each.checked:
            unchecked.append(name)
        elif each.decision == "trust":
            said.append(
                Message(
                    "Yes on {rubric}: {judge} agrees with people, on {n:,} {n:grade|grades}.",
                    **facts,
                )
            )
        elif each.decision == "distrust":
            said.append(
                Message(
                    "No on {rubric}: {judge} differs from people too often, on {n:,} "
                    "{n:grade|grades}.",
                    **facts,
                )
            )
        else:
            said.append(
                Message(
                    "Not known on {rubric}: {n:,} {n:grade does|grades do} not settle it for "
                    "{judge}.",
                    **facts,
                )
            )
    if unchecked:
        judges = ", ".join(dict.fromkeys(str(report.coverage[name].judge) for name in unchecked))
        said.append(
            Message(
                "Not known on {rubrics}: nobody has checked {judge} on a random sample.",
                rubrics=_listed(unchecked, titles, language),
                judge=judges,
            )
        )
    return said or [Message("No judge has rated this run.")]


def _finding(report: Report, cause: Cause, question: str, answer: str) -> Finding:
    run = report.run
    counts = {"count": cause.count, "among": cause.among}
    diagnosis = DIAGNOSES[cause.failure] if cause.failure else None
    advice = None
    if diagnosis:
        advice = Message("Layer: {layer}. {advice}", layer=diagnosis.layer, advice=diagnosis.advice)
    # A note makes a third text, which only Chinese, being twice as wide, has no room for.
    is_tight = cause.note and language_of(question + answer + cause.note) == "zh"
    room = _EXCERPT * 2 // 3 if is_tight else _EXCERPT
    texts = (
        excerpts.shortened(" ".join(each.split()), room)
        for each in (question, answer or "–", cause.note)
    )
    asked, said, note = texts
    shown = Message("Asked “{question}”, it said: “{answer}”", question=asked, answer=said)
    if note:
        shown = Message("{example} A reviewer wrote: “{note}”", example=shown, note=note)
    if cause.tag is None and diagnosis:
        extent = Message("{count:,} of the run's {among:,} answers.", **counts)
        if cause.in_sample:
            extent = Message(
                "{found:,} of the {size:,} answers in the random sample; {count:,} found in all.",
                found=cause.in_sample[0],
                size=cause.in_sample[1],
                count=cause.count,
            )
        elif any(each.is_partial for each in report.coverage.values()):
            extent = Message(
                "{count:,} found so far, in a run that is only partly judged.", count=cause.count
            )
        return Finding(
            diagnosis.title, extent, advice, shown, {"run": run, "of": f"#{cause.failure}"}
        )
    query = {"run": run, "rubric": cause.rubric or "", "of": f"@{cause.tag}"}
    extent = Message(
        "People said so of {count:,} of the {among:,} answers that they graded.", **counts
    )
    if not cause.tag:
        extent = Message("{count:,} of the {among:,} answers that people graded.", **counts)
        return Finding(NOTED, extent, advice, shown, query)
    advice = _REFUSAL_ADVICE if cause.tag == "refusal" else advice
    return Finding(cause_name(cause.tag), extent, advice, shown, query)


def _read_them(cause: Finding) -> Step:
    text = Message(
        "Read the answers under “{cause}”, fix that layer, and run again.", cause=cause.title
    )
    return Step(text, Message("Read them"), "answers", cause.query)


def _listed(rubrics: list[str], titles: Titles, language: Language) -> str:
    return ("、" if language == "zh" else ", ").join((titles or {}).get(n, n) for n in rubrics)
