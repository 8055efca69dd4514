"""What a run's report holds. This is also the JSON of its route."""

from dataclasses import dataclass, field

from evalcore.domain.rubrics import Role
from evalcore.metrics.failures import Failure
from evalcore.metrics.registry import is_of_retrieval
from evalcore.metrics.relevance import Basis
from evalcore.stats.estimate import MOST_LEFT_OUT, Estimate
from evalcore.store.scores import Dimension as Dimension

Figures = dict[str, Estimate]


@dataclass(frozen=True, slots=True)
class Breakdown:
    """Each group's figures, and how many answers it has."""

    metrics: dict[str, Figures]
    answers: dict[str, int]


@dataclass(frozen=True, slots=True)
class Coverage:
    """What a run's figures on one rubric rest on.

    The `judge` has `scored` some of the answers that are `due`. People have `graded` a sample of
    the run's `items`, and are `tied` on some; `unsampled` items had no chance to be in it.
    `decision` is that of the judge's agreement with them, `checked` on that many items. `role` is
    what a pass says of an answer. If the judge's figures are from a random `sample`, that is its
    size. Of the audit's items, `waiting` have no grade yet.
    """

    judge: str | None
    scored: int
    due: int
    items: int
    graded: int
    tied: int
    unsampled: int
    checked: int
    decision: str
    role: Role | None
    sample: int = 0
    waiting: int = 0

    @property
    def is_partial(self) -> bool:
        """Whether the judge has left out so much, other than by sampling, that it says nothing."""
        too_few = self.due - self.scored > MOST_LEFT_OUT * self.due
        return bool(self.judge) and not self.sample and too_few


@dataclass(frozen=True, slots=True)
class RatingAgreement:
    """A judge against users, on the answers that it scored and they liked or disliked."""

    agreement: Estimate
    passes_liked: Estimate
    passes_disliked: Estimate


@dataclass(frozen=True, slots=True)
class MissedPoint:
    """A key point that was `missed` by some of the answers `due` to state it.

    `answers` has the keys of the first few that missed it.
    """

    text: str
    missed: int
    due: int
    answers: list[str]


@dataclass(frozen=True, slots=True)
class KeyPoints:
    """The points most often `missed`, by people's ticks where there are any, else the judge's.

    `by_people` and `by_judge` count those answers. `people_coverage` describes only the answers
    that people ticked, which may have been picked.
    """

    rubric: str
    people_coverage: Estimate
    by_people: int
    by_judge: int
    missed: list[MissedPoint]


@dataclass(frozen=True, slots=True)
class Report:
    """`unasked` questions of the run's version have no answer yet.

    `due` is how many answers should have a score on each judged metric. `matched_on` counts
    answers by what their retrieval was checked against, and `unreported` those that came with
    no contexts. `unchecked` have contexts, but a question that gives nothing to look for.
    `unmatched_names` is a wanted and a retrieved document, when no names match at
    all. `rating_correlation` is of each metric with users' ratings. `failures` is None when the
    metrics were named, as sorting needs them all. `labels` has each label's share of the judge's
    verdicts, for each rubric with named labels. `point_coverage` is the built-in metric of that
    name, where the run has it. Screens `set_aside` the metrics that mislead on long answers.
    `all_rubrics` is the share of answers that pass each rubric in `all_rubrics_of`.
    Each timing has the `median`, `p95` and `n` of the answers that have it and did not fail.
    """

    run: str
    set: str
    version: int | None
    answers: int
    unasked: int
    metrics: Figures
    due: dict[str, int]
    judges: dict[str, str]
    matched_on: dict[Basis, int]
    unreported: int
    unmatched_names: tuple[str, str] | None
    failures: dict[Failure, int] | None
    latency_ms: dict[str, float | int]
    first_token_ms: dict[str, float | int]
    rating_correlation: Figures
    breakdowns: dict[Dimension, Breakdown]
    labels: dict[str, Figures]
    coverage: dict[str, Coverage]
    point_coverage: Estimate | None
    key_points: KeyPoints | None
    set_aside: list[str]
    unchecked: int = 0
    rating_agreement: dict[str, RatingAgreement] = field(default_factory=dict)
    all_rubrics: Estimate | None = None
    all_rubrics_corrected: Estimate | None = None
    all_rubrics_of: list[str] = field(default_factory=list)

    def guessed(self, metric: str) -> int:
        """How many of the metric's scores are guesses from the golden answer's keywords."""
        return self.matched_on.get("keywords", 0) if is_of_retrieval(metric) else 0

    def total(self, metric: str) -> int:
        """What the metric's `n` is out of."""
        return self.due.get(metric, self.answers)
