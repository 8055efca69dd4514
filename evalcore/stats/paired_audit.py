"""The difference between two runs' true pass rates, from people's grades on some of the questions.

The judge only sorts the questions into strata, and decides how much of the sample each gets. The
estimate is people's mean difference in each stratum, weighed by the stratum's size, so a poor judge
widens the interval and cannot bias it. Every array has a row for each shared question.
"""

from bisect import bisect_left
from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalcore.stats.correction import design_effect
from evalcore.stats.estimate import Estimate, undefined
from evalcore.stats.intervals import Difference
from evalcore.stats.resampling import Floats, Integers

# The stratum of questions whose difference is known to be 0, such as those with identical answers.
SAME = -1
# What the judge says of a question's two answers.
ROSE, FELL, BOTH_PASS, BOTH_FAIL, DOUBTFUL, UNJUDGED = KINDS = range(6)
# The standard deviation of people's difference that is expected in each. Questions that join an
# audit later get strata of their own, numbered on from these, so a stratum's kind is its remainder.
_SPREADS = np.array([0.45, 0.45, 0.15, 0.35, 0.45, 0.45])
# A verdict is doubtful when the judge's own chance of a pass is this near to a half.
_DOUBT = 0.35
# Before any grade, a plan supposes that people will confirm this share of the judge's flips.
_FLIPS_CONFIRMED = 0.7
# With fewer questions than this from an even sample, a stratum is pooled.
_THIN = 3
# A sample in which no question changed does not show that none did. So each stratum is given this
# many changes more than were seen, and the one whose questions weigh most is given more again.
_UNSEEN_IN_EACH, _UNSEEN_IN_HEAVIEST = 0.25, 1.25
# A plan aims to clear zero by this much, because the next estimate may be a little nearer to it.
_HEADROOM = 1.2
_ALPHA, _FIRST_ALPHA = 0.05, 0.035


def strata_for(base: ArrayLike, new: ArrayLike, chances: ArrayLike | None = None) -> Integers:
    """From verdicts of 1, 0 or NaN. `chances` has two rows: the judge's own odds of each pass."""
    before, after = np.asarray(base, dtype=np.float64), np.asarray(new, dtype=np.float64)
    sureness = np.abs(np.asarray([[1.0]] if chances is None else chances, dtype=np.float64) - 0.5)
    doubtful = np.broadcast_to((sureness < _DOUBT).any(axis=0), before.shape)
    return np.select(
        [np.isnan(before + after), after > before, after < before, doubtful, after == 1],
        [UNJUDGED, ROSE, FELL, DOUBTFUL, BOTH_PASS],
        BOTH_FAIL,
    )


def draw(strata: Integers, drawn: NDArray[np.bool_], size: int, seed: int) -> Integers:
    """Up to `size` rows that are not `drawn` yet, in a random order that hides their strata."""
    random = np.random.default_rng(seed)
    open_rows = np.flatnonzero(strata != SAME)
    names, stratum, sizes = np.unique(strata[open_rows], return_inverse=True, return_counts=True)
    taken = np.bincount(stratum[drawn[open_rows]], minlength=len(sizes))
    shares = np.bincount(_next_strata(names, sizes, taken)[:size], minlength=len(sizes))
    chosen = [
        random.choice(open_rows[(stratum == number) & ~drawn[open_rows]], share, replace=False)
        for number, share in enumerate(shares)
    ]
    return random.permutation(np.concatenate([open_rows[:0], *chosen]))


def pooled(strata: Integers, drawn: NDArray[np.bool_]) -> Integers:
    """For a sample that gave every question the same chance: thin strata join the largest."""
    merged = strata.copy()
    for cohort in np.unique(strata[strata != SAME] // len(KINDS)):
        members = strata // len(KINDS) == cohort
        taken = np.bincount(strata[members & drawn], minlength=strata.max() + 1)
        merged[members & (taken[strata] < _THIN)] = np.bincount(strata[members]).argmax()
    return merged


def alpha_for(round_number: int) -> float:
    """Each round's share of one 5% chance of error, so that people may stop after any round."""
    if round_number <= 1:
        return _FIRST_ALPHA
    return (_ALPHA - _FIRST_ALPHA) / (round_number * (round_number - 1))


@dataclass(frozen=True, slots=True)
class PairedSample:
    """`low` and `high` bound people's new minus base, and are NaN for a question not in the sample.

    They differ where a grade is missing or tied. The sample must be random within each stratum,
    and its size fixed before any of its last round was graded. `judged` is the judge's difference.
    """

    strata: Integers
    low: Floats
    high: Floats
    judged: Floats
    conversations: Integers
    rounds: int

    def difference(self) -> Difference:
        """The p-value is raised for the rounds, so it is under 0.05 when the interval misses 0."""
        from scipy.special import stdtr  # This import takes a fifth of a second.

        middle, units = self._tally(0.5), self._units()
        n = int(middle.taken.sum())
        if units < 2 or (n < 2 and n < middle.sizes.sum()):
            return Difference(undefined("The audit needs at least two graded questions.", n), 1.0)
        # A first round that leaves nothing to grade can have no second to save any error for.
        is_last = self.rounds <= 1 and n == middle.sizes.sum()
        alpha = _ALPHA if is_last else alpha_for(self.rounds)
        least, most = self._tally(0.0), self._tally(1.0)
        errors = [self._error(each, each.taken) for each in (least, most)]
        low = max(-1.0, least.value - _quantile(alpha, units) * errors[0])
        high = min(1.0, most.value + _quantile(alpha, units) * errors[1])
        distance = max(0.0, least.value / errors[0], -most.value / errors[1])
        p_value = min(1.0, 2 * float(stdtr(units - 1, -distance)) * _ALPHA / alpha)
        return Difference(Estimate(middle.value, low, high, n), p_value)

    def questions_to_settle(self) -> int | None:
        """How many more should move the interval off 0, if the difference is as it looks now.

        Before the first round that is the judge's difference. None when all the rest would not.
        """
        tally, units = self._tally(0.5), self._units()
        order = _next_strata(tally.names, tally.sizes, tally.taken)
        seen = self.judged[~np.isnan(self.judged)]
        size = abs(tally.value if self.rounds else seen.mean() if len(seen) else 0.0)
        if units < 2 or not len(order):
            return None
        quantile = _quantile(alpha_for(self.rounds + 1), units)

        def margin(more: int) -> float:
            taken = tally.taken + np.bincount(order[:more], minlength=len(tally.sizes))
            unreached = tally.sizes[taken == 0].sum() / len(self.strata)
            return quantile * self._error(tally, taken) + float(unreached)

        if margin(len(order)) >= size:
            return None
        tens = range(10, len(order), 10)
        place = bisect_left(tens, True, key=lambda more: _HEADROOM * margin(more) <= size)
        return tens[place] if place < len(tens) else len(order)

    def _units(self) -> int:
        return len(np.unique(self.conversations))

    def _tally(self, hope: float) -> "_Tally":
        """With all that is unknown at its worst for 0, and at its best for 1."""
        kept = self.strata != SAME
        names, stratum, sizes = np.unique(
            self.strata[kept], return_inverse=True, return_counts=True
        )
        people = (self.low + hope * (self.high - self.low))[kept]
        sampled = ~np.isnan(people)
        where, found = stratum[sampled], people[sampled]
        taken = np.bincount(where, minlength=len(sizes))
        means = np.bincount(where, found, len(sizes)) / np.maximum(taken, 1)
        squares = np.bincount(where, (found - means[where]) ** 2, len(sizes))
        kinds = names % len(KINDS)
        spreads = np.where(taken > 1, squares / np.maximum(taken - 1, 1), _SPREADS[kinds] ** 2)
        # Where nothing is graded, the value allows anything, and a plan goes by the verdicts.
        shares, total = sizes / len(self.strata), len(self.strata)
        value = float(shares @ np.where(taken > 0, means, 2 * hope - 1))
        means = np.where(taken > 0, means, _FLIPS_CONFIRMED * ((kinds == ROSE) | (kinds == FELL)))
        own = max(0.0, float(shares @ (spreads + means**2)) - (value**2 if taken.all() else 0.0))
        everywhere = np.where(kept, self.low + self.high, np.nan)
        effect = design_effect(self.conversations, self.judged, everywhere)
        return _Tally(names, sizes, taken, spreads, value, effect * (own + 2 / total) / total)

    def _error(self, tally: "_Tally", taken: Integers) -> float:
        """The standard error, were so many graded in each stratum. It omits those with none."""
        counts = np.maximum(taken, 1)
        weights = (tally.sizes / len(self.strata) / counts) ** 2 * (1 - taken / tally.sizes)
        weights[taken == 0] = 0
        sampling = weights @ (counts * tally.spreads + _UNSEEN_IN_EACH)
        return sqrt(sampling + _UNSEEN_IN_HEAVIEST * weights.max(initial=0) + tally.run_variance)


@dataclass(frozen=True, slots=True)
class _Tally:
    """By stratum. `run_variance` is from the choice of questions, which no grading removes."""

    names: Integers
    sizes: Integers
    taken: Integers
    spreads: Floats
    value: float
    run_variance: float


def _next_strata(names: Integers, sizes: Integers, taken: Integers) -> Integers:
    """The stratum of each further question, by how much it should cut the variance (Wright's rule).

    It takes no notice of the grades so far, since an allocation that did would bias the means.
    """
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    had = np.arange(len(stratum)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    stratum, had = stratum[had >= taken[stratum]], had[had >= taken[stratum]]
    gain = (sizes * _SPREADS[names % len(KINDS)])[stratum] / np.sqrt(np.maximum(had * (had + 1), 1))
    # Each stratum needs one question for its mean and a second for its variance.
    return stratum[np.lexsort((-gain, np.minimum(had, 2)))]


def _quantile(alpha: float, units: int) -> float:
    from scipy.special import stdtrit

    return -float(stdtrit(units - 1, alpha / 2))
