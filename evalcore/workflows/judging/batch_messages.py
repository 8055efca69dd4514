"""The messages about a batch: what it will take, and how it went."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from evalcore.domain.messages import Bilingual, Message
from evalcore.domain.ratings import FAILURES, JudgeVersion, Verdict
from evalcore.domain.rubrics import Rubric
from evalcore.judges.judge import Judge
from evalcore.judges.rubrics import original_of
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats.intervals import wilson
from evalcore.store import items, judging, labels, runs, verdicts
from evalcore.store.judging import ItemScope, Tally
from evalcore.store.sql import Sql
from evalcore.workflows.judging.rating import Usage
from evalcore.workflows.judging.rubric_list import rubric_named

_RELEASE = re.compile(r"([-:]latest|-\d{4}-\d\d-\d\d|-\d{4,8})$")
_REASONS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Judged:
    """How far one version of a judge got. On pairs, it has an outcome for each rival run."""

    version: JudgeVersion
    outcomes: list[list[Message]]
    has_scores: bool


def forecast(judge: Judge, total: int, pending: int, usage: Usage) -> list[Message]:
    if not pending:
        return [
            Message("This judge has already rated all {total:,} {total:item|items}.", total=total)
        ]
    left = Message(
        "{pending:,} of {total:,} {total:item|items} to judge.", pending=pending, total=total
    )
    calls = Message(
        "Calls: {calls:,}. Tokens: about {tokens_in:,} in and {tokens_out:,} out.", **asdict(usage)
    )
    return [left, calls, *_cost(judge, usage)] if judge.makes_calls else [left]


def not_applicable(rubric: Rubric, given: Mapping[int, Verdict], among: int) -> list[Message]:
    reasons = Counter(v.reason for v in given.values() if v.outcome == "not_applicable")
    return [
        Message(
            "{rubric} does not apply to {share:.0%} of the items. {reason}",
            rubric=_title(rubric),
            share=max(count / among, 0.01),
            reason=_reason(reason),
        )
        for reason, count in reasons.items()
    ]


def rubrics_that_apply(fitting: Iterable[Rubric]) -> Message:
    names = ", ".join(each.name for each in fitting if each.scale != "pair")
    return Message("This run has what these rubrics need: {names}.", names=names or "–")


def same_model(model: str, writers: Sequence[str]) -> list[Message]:
    warning = Message(
        "{model} also wrote these answers. Models tend to favour their own, so prefer another "
        "judge, or check this one with a blind audit.",
        model=model,
    )
    return [warning] if _family(model) in map(_family, writers) else []


def new_prompt() -> Message:
    return Message(
        "The new prompt makes a new version of this judge, so answers that it has rated are "
        "paid for again. Their earlier verdicts are kept. Judge your baseline with it too "
        "before you compare runs."
    )


def outcome(sql: Sql, scope: ItemScope, rubric: Rubric, version: JudgeVersion) -> list[Message]:
    whole = labels.items_due_against(sql, scope.run, rubric, scope.against)
    total = judging.count(sql, scope) if scope.is_part else whole
    tally = judging.tally(sql, scope, version.id)
    scored = sum(row.count for row in tally if row.label is not None)
    excused = sum(row.count for row in tally if row.outcome == "not_applicable")
    said = [
        Message(
            "{rubric} by {judge}: {scored:,} of {total:,} scored, {unscored:,} unscored, "
            "{excused:,} not applicable.",
            rubric=_title(rubric),
            judge=version.reference,
            scored=scored,
            total=total,
            unscored=total - scored - excused,
            excused=excused,
        )
    ]
    if total < whole and scope.sample:
        said.append(Message("They are a random sample of the run's {n:,}.", n=whole))
    elif total < whole:
        said.append(
            Message("They were picked from the run's {n:,}, and do not stand for it.", n=whole)
        )
    if rival := judging.rival_name(sql, scope):
        said.append(Message("These are the pairs with “{name}”.", name=rival))
    reasons: Counter[str | None] = Counter()
    for row in tally:
        if row.label is None and row.reason:
            reasons[row.reason] += row.count
    said += commonest(reasons)
    if version.kind != "recorded" and any(row.outcome in FAILURES for row in tally):
        said.append(Message("Judging again retries only the ones that failed."))
    return said + (_order_effect(tally) if rubric.scale == "pair" else [])


def commonest(reasons: Counter[str | None]) -> list[Message]:
    return [
        Message("{count:,} × {reason}", count=count, reason=_reason(reason))
        for reason, count in reasons.most_common(_REASONS_SHOWN)
    ]


@workflow("expert")
def judged_so_far(caller: Caller, run: str) -> dict[str, list[Judged]]:
    """By rubric, every version that has rated the run. The one in reports is first."""
    found: dict[str, list[Judged]] = {}
    with caller.db.read() as sql:
        run_id = runs.named(sql, run).id
        for name in items.rubrics_in(sql, run_id):
            scopes, rubric = judging.scopes(sql, run_id, name), rubric_named(caller, name)
            for version in verdicts.judges_of(sql, run_id, name):
                outcomes = [outcome(sql, scope, rubric, version) for scope in scopes]
                rows = (row for scope in scopes for row in judging.tally(sql, scope, version.id))
                judged = Judged(version, outcomes, any(row.label for row in rows))
                found.setdefault(name, []).append(judged)
    return found


def spending(judge: Judge, usage: Usage) -> list[Message]:
    used = Message(
        "Replies: {calls:,}. Tokens: {tokens_in:,} in and {tokens_out:,} out. "
        "Items that needed no call: {reused:,}.",
        **asdict(usage),
    )
    return [used, *_cost(judge, usage), *judge.remarks()] if judge.makes_calls else judge.remarks()


def _title(rubric: Rubric) -> str:
    """A job does not know its reader's language, so it keeps both titles."""
    if not (rubric.title or original_of(rubric)):
        return rubric.name
    return Bilingual(rubric.words("en").title, rubric.words("zh").title)


def _cost(judge: Judge, usage: Usage) -> list[Message]:
    cost = judge.cost(usage.tokens_in, usage.tokens_out)
    if cost is None:
        return []
    amount = f"{cost:,.2f}" if cost >= 0.1 else f"{cost:.4f}"
    return [Message("Cost: about {amount}, at the prices that you gave.", amount=amount)]


def _order_effect(tally: Sequence[Tally]) -> list[Message]:
    both = [row for row in tally if row.replied and row.outcome in ("scored", "inconsistent")]
    changed = sum(row.count for row in both if row.outcome == "inconsistent")
    share = wilson(changed, sum(row.count for row in both))
    if not share.n:
        return []
    return [
        Message(
            "Order changed the outcome for {changed:,} of {pairs:,} pairs: {share:.0%} "
            "(95% interval {low:.0%} to {high:.0%}).",
            changed=changed,
            pairs=share.n,
            share=share.value,
            low=share.low or 0,
            high=share.high or 1,
        )
    ]


def _reason(saved: str | None) -> Message:
    """A saved reason is plain text. As a template, it finds its translation if it has one."""
    return Message((saved or "").replace("{", "{{").replace("}", "}}"))


def _family(model: str) -> str:
    """`openai/GPT-4o-2024-08-06` is `gpt-4o`."""
    return _RELEASE.sub("", model.strip().casefold().rpartition("/")[2])
