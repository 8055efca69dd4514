"""What a comparison of two runs holds. This is also the JSON of its route."""

from dataclasses import dataclass, field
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
    """Verdicts or grades on pairs. `share` is the new run's wins, with a tie counting as half.

    `unscored` counts every pair with no usable verdict, including those never put to the judge.
    For people's grades, `judge` and `version` are both “people”.
    """

    judge: str
    version: str
    new: int
    base: int
    ties: int
    unscored: int
    share: Estimate


@dataclass(frozen=True, slots=True)
class PairedAudit:
    """How far people have checked the difference on one rubric.

    Of the shared `questions` that it applies to, the `identical` ones need no grade, and `left` are
    still to be drawn. Of those `drawn`, `finished` have both grades. The corrected difference rests
    on the finished `rounds`, in which `unsettled` questions are tied or were skipped. `is_open`
    says that a further round is being graded. `more` questions should settle it; that is None when
    all the rest would not. `source` is None with no audit, and "all" when none was needed, because
    people had graded everything.
    """

    source: Literal["drawn", "imported", "all"] | None
    questions: int
    identical: int
    drawn: int
    finished: int
    is_open: bool
    rounds: int
    unsettled: int
    left: int
    more: int | None


@dataclass(frozen=True, slots=True)
class Comparison:
    """`edited` counts the shared questions whose wording or golden parts differ between the runs.

    `sets` names both where their contents differ, and `judges` both for each rubric on which
    they do. `one_sided` metrics are those that only one of the runs has. `coverage` is
    by run, then by rubric. `set_aside` is as in a report, where either run's answers are long.
    `guesses` counts the shared questions whose retrieval is guessed from keywords in either run.
    `audits` is by rubric. Once one has a finished round, `metrics` has `RUBRIC_corrected`.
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
    audits: dict[str, PairedAudit] = field(default_factory=dict)
    people_pairwise: Wins | None = None

    def guessed(self, metric: str) -> int:
        """On how many questions the metric's change rests on a guess."""
        return self.guesses if is_of_retrieval(metric) else 0
