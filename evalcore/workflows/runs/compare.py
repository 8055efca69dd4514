"""Two runs on the questions that they share."""

from dataclasses import dataclass
from typing import Literal

from evalcore.stats.estimate import Estimate
from evalcore.workflows.caller import Caller, workflow
from evalcore.workflows.runs.scope import remembered, scope_of

Outcome = Literal["better", "worse", "within_noise", "not_compared"]


@dataclass(frozen=True, slots=True)
class Change:
    """One metric, on the questions that both runs have a score for.

    `better` and `worse` count those questions. `p_value` is two-sided.
    """

    base: Estimate
    new: Estimate
    difference: Estimate
    better: int
    worse: int
    p_value: float
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Flips:
    """The questions that moved most, as the keys of their (base, new) answers."""

    better: list[tuple[str, str]]
    worse: list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Wins:
    """A pairwise judge's verdicts. `share` is the new run's wins, with a tie counting as half."""

    judge: str
    new: int
    base: int
    ties: int
    unscored: int
    share: Estimate


@dataclass(frozen=True, slots=True)
class Comparison:
    """`edited` counts the shared questions whose wording or golden parts differ between the runs.

    `sets` names both where their contents differ, and `judges` both for each rubric on which
    they do. `one_sided` metrics are those that only one of the runs has.
    """

    base: str
    new: str
    questions: int
    base_questions: int
    unshared: int
    edited: int
    sets: tuple[str, str] | None
    judges: dict[str, tuple[str, str]]
    one_sided: list[str]
    metrics: dict[str, Change]
    by_category: dict[str, dict[str, Change]]
    flips: dict[str, Flips]
    pairwise: Wins | None


@workflow("reviewer", route="runs/compare")
def compare_runs(
    caller: Caller,
    base: str,
    new: str,
    k: list[int] | None = None,
    metrics: list[str] | None = None,
    judge: str | None = None,
    by_category: bool = False,
) -> Comparison:
    """Paired differences between two runs, with intervals, and the answers that flipped."""
    before, after = (scope_of(caller, name, k, metrics, judge) for name in (base, new))

    def work() -> Comparison:
        from evalcore.workflows.runs.pairing import compared

        return compared(caller, before, after, by_category=by_category)

    return remembered(caller, Comparison, [after, before], by_category, work)
