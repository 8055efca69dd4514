"""What a comparison of two runs holds. This is also the JSON of its route."""

from dataclasses import dataclass
from typing import Literal

from evalcore.metrics.registry import is_of_retrieval
from evalcore.stats.estimate import Estimate
from evalcore.workflows.reports.results import Coverage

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
    """A pairwise judge's verdicts. `share` is the new run's wins, with a tie counting as half.

    `unscored` counts every pair with no usable verdict, including those never put to the judge.
    """

    judge: str
    version: str
    new: int
    base: int
    ties: int
    unscored: int
    share: Estimate


@dataclass(frozen=True, slots=True)
class Comparison:
    """`edited` counts the shared questions whose wording or golden parts differ between the runs.

    `sets` names both where their contents differ, and `judges` both for each rubric on which
    they do. `one_sided` metrics are those that only one of the runs has. `coverage` is
    by run, then by rubric. `set_aside` is as in a report, where either run's answers are long.
    `guesses` counts the shared questions whose retrieval is guessed from keywords in either run.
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
    coverage: dict[str, dict[str, Coverage]]
    set_aside: list[str]
    guesses: int = 0

    def guessed(self, metric: str) -> int:
        """On how many questions the metric's change rests on a guess."""
        return self.guesses if is_of_retrieval(metric) else 0
