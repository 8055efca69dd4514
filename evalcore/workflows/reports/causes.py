"""Why a run's answers fail: what people tagged and wrote first, then what the figures show."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import cast

import pandas as pd

from evalcore.domain.messages import Message
from evalcore.metrics.failures import Failure
from evalcore.runtime.caller import Caller, workflow
from evalcore.workflows.reports.scope import cached_result, scope_of
from evalcore.workflows.reports.values import Values, values_of
from evalcore.workflows.review.labels import categories_in

NOTED = Message("Failed with a note")

# As many as a page has room for. People's own take all but the last place, if they can fill them.
_SHOWN = 4
_LAYERS: dict[str, Failure] = {
    "retrieval_miss": "not_retrieved",
    "hallucination": "unfaithful",
    "incomplete": "incomplete",
}


@dataclass(frozen=True, slots=True)
class Cause:
    """`count` answers have it, `among` those that people graded or else among the whole run.

    `tag` is one of people's, or empty for their notes with no tag, or None for a layer of `failure`
    that was worked out. `example` is an answer's key, and `note` what a reviewer wrote of it.
    Where the judge rated a random sample, `in_sample` has the count in that, and its size.
    """

    tag: str | None
    failure: Failure | None
    count: int
    among: int
    example: str
    note: str = ""
    rubric: str | None = None
    in_sample: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class _Causes:
    causes: list[Cause]


@workflow("reviewer")
def main_causes(caller: Caller, run_name: str, k: int, judge: str | None = None) -> list[Cause]:
    scope = scope_of(caller, run_name, [k], judge=judge)

    def work() -> _Causes:
        values = values_of(caller, scope)
        layers = values.failures()
        by_people = _by_people(values, layers)
        worked_out = _worked_out(values, layers, {each.example for each in by_people})
        kept = by_people[: _SHOWN - bool(worked_out)]
        worked_out.sort(key=lambda each: each.failure in {cause.failure for cause in kept})
        return _Causes([*kept, *worked_out][:_SHOWN])

    return cached_result(caller, _Causes, [scope], None, work).causes


def tagged(values: Values) -> dict[str, dict[int, tuple[str, str]]]:
    """By tag, the failed answers that people gave it, each with a note and that grade's rubric."""
    said: dict[str, dict[int, tuple[str, str]]] = {}
    for rubric, table in values.label_tables.items():
        votes = table.votes.join(table.items["answer_id"], on="item_id")
        # One reviewer's complaint about an answer that the others passed is no cause of failure.
        failed = votes[votes["item_id"].map(table.passed(table.settled(votes))).ne(1)]
        for answer_id, causes, note in failed[["answer_id", "causes", "note"]].to_numpy():
            for tag in categories_in(causes) or ([""] if note.strip() and table.passes else []):
                known = said.setdefault(tag, {})
                known[answer_id] = max(known.get(answer_id, ("", "")), (note.strip(), rubric))
    return said


def _by_people(values: Values, layers: "pd.Series[str]") -> list[Cause]:
    tables, said = values.label_tables.values(), tagged(values)
    graded = {id_ for each in tables for id_ in each.items["answer_id"][each.votes["item_id"]]}
    causes = []
    for tag, answers in sorted(said.items(), key=lambda each: (not each[0], -len(each[1]))):
        example = max(answers, key=lambda id_: bool(answers[id_][0]))
        commonest = next(iter(layers.reindex(list(answers)).mode()), None)
        failure = _LAYERS.get(tag) or cast("Failure | None", commonest)
        key = values.answers["key"][example]
        causes.append(Cause(tag, failure, len(answers), len(graded), key, *answers[example]))
    return causes


def _worked_out(values: Values, layers: "pd.Series[str]", shown: Collection[str]) -> list[Cause]:
    # Showing an answer that an audit still waits for would cost its reader a blind grade.
    tables = values.label_tables.values()
    waiting = {id_ for each in tables for id_ in each.awaiting_audit()["answer_id"]}
    sample = min((each.sample for each in tables if each.sample), key=len, default=None)
    causes = []
    for failure, count in layers.value_counts().items():
        keys = values.answers["key"][layers.index[layers == failure]]
        spoilt = keys.index.isin(waiting) | keys.isin(shown)
        example = keys.iloc[spoilt.argmin()]
        in_sample = (int(keys.index.isin(sample).sum()), len(sample)) if sample else None
        counts = count, len(values.answers)
        causes.append(Cause(None, cast(Failure, failure), *counts, example, in_sample=in_sample))
    return sorted(causes, key=lambda each: each.failure == "unsorted")
