"""A judge's pass rate on a whole run, corrected by people's grades on a random sample of it.

This is prediction-powered inference with a tuned weight (Angelopoulos, Duchi and Zrnic's PPI++),
applied within strata.
"""

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np
from numpy.typing import ArrayLike

from evalcore.stats.estimate import Estimate, undefined
from evalcore.stats.intervals import Z
from evalcore.stats.resampling import Floats, Integers

# With fewer grades than this, a stratum's own mean is noise, and it is pooled with its like.
_THIN = 4
# A sample with no mistakes by the judge does not show that it makes none: the rule of three.
_FEWEST_MISTAKES = 3.0

# The grade of an item on which reviewers are tied between passing and failing.
TIED = 0.5
# The stratum of the items that had no chance to be drawn.
UNSAMPLED = -1


@dataclass(frozen=True, slots=True)
class Corrected:
    """`worth` is how many grades, used alone, would give an interval as narrow.

    `design_effect` is how many times the variance of the run's own rate is raised, because the
    turns of a conversation pass or fail together.
    """

    estimate: Estimate
    worth: float
    design_effect: float = 1.0


def corrected_rate(
    verdicts: ArrayLike,
    grades: ArrayLike,
    strata: ArrayLike | None = None,
    conversations: ArrayLike | None = None,
) -> Corrected:
    """Takes a row for every item of the run: 1 for a pass, 0 for a fail, NaN for no label.

    The graded rows must be a random sample within each stratum. With no verdicts at all, this is
    the rate from the grades alone. Ties fall on the hard items, so leaving them out would bias the
    rate. A `TIED` grade counts as half, and the interval allows that all of them pass, or none.
    """
    judged, graded = np.asarray(verdicts, dtype=np.float64), np.asarray(grades, dtype=np.float64)
    groups = np.zeros(len(graded), np.intp) if strata is None else np.asarray(strata)
    effect = 1.0 if conversations is None else design_effect(conversations, judged, graded)
    middle = _corrected(judged, graded, groups, effect)
    if not (graded == TIED).any():
        return middle
    ends = (
        _corrected(judged, settle(graded), groups, effect).estimate
        for settle in (np.floor, np.ceil)
    )
    rate = middle.estimate.spanning(*ends)
    if rate.value is None or rate.low is None or rate.high is None:
        return middle
    return Corrected(
        rate, min(middle.worth, _size_for(rate.value, (rate.high - rate.low) / 2)), effect
    )


def design_effect(conversations: ArrayLike, *raters: Floats) -> float:
    """Kish's, from whichever rater's labels are the more alike within a conversation.

    An audit may hold few pairs of turns, and a judge's mistakes hide some of their likeness.
    Where neither rater shows how alike the turns are, they are taken to pass or fail as one.
    """
    _, units, sizes = np.unique(conversations, return_inverse=True, return_counts=True)
    correlations = []
    for labels in raters:
        known = ~np.isnan(labels)
        turns = np.bincount(units[known])
        if (pairs := turns @ (turns - 1)) and labels[known].var() > 0:
            off = labels[known] - labels[known].mean()
            products = (np.bincount(units[known], off) ** 2).sum() - off @ off
            correlations.append(products / pairs / off.var())
    others = sizes @ (sizes - 1) / len(units)
    return float(1 + others * np.clip(max(correlations, default=1.0), 0, 1))


def _corrected(judged: Floats, graded: Floats, strata: Integers, effect: float) -> Corrected:
    sampled = ~np.isnan(graded)
    n = int(sampled.sum())
    if n < 2:
        return Corrected(undefined("The audit needs at least two grades.", n), n)
    scored = ~np.isnan(judged)
    # The verdicts only steady the estimate, so one that is missing can stand at their average.
    judged = np.where(scored, judged, judged[scored].mean() if scored.any() else 0.0)
    stratum, drawable = np.full(len(strata), -1), strata != UNSAMPLED
    stratum[drawable] = _pooled(strata[drawable], sampled[drawable])
    reached = stratum >= 0
    rate, worth = _within_strata(judged[reached], graded[reached], stratum[reached])
    worth /= 1 + worth * (effect - 1) / len(strata)
    low, high = _agresti_coull(rate, worth)
    # Nothing is known of a stratum that nobody has started: all of it may pass, or none.
    share = float(reached.mean())
    low, high = share * low, share * high + 1 - share
    if share < 1:
        shift = (1 - share) * (judged[~reached].mean() - judged[reached].mean())
        rate = min(max(rate + float(shift), low), high)
        worth = min(worth, _size_for(rate, (high - low) / 2))
    return Corrected(Estimate(rate, low, high, n), worth, effect)


def grades_for_margin(corrected: Corrected, items: int, margin: float) -> int | None:
    """How many more grades should bring the interval within ± `margin`, at today's agreement.

    None when grading all of the run's `items` would not.
    """
    rate, n = corrected.estimate.value, corrected.estimate.n
    wanted = _size_for(0.5 if rate is None else _centre(rate, corrected.worth), margin)
    own = corrected.design_effect / items
    if wanted > items / corrected.design_effect:
        return None
    if wanted <= corrected.worth:
        return 0
    # 1 / worth = left * (1 / n - 1 / items) + own, where `left` is the share of the
    # variance that the judge and the strata leave. Solve it for `left`, and then for n.
    known = rate is not None and n < items
    left = min(1.0, (1 / corrected.worth - own) / (1 / n - 1 / items)) if known else 1.0
    return max(1, ceil(1 / ((1 / wanted - own) / left + 1 / items)) - n)


def _within_strata(judged: Floats, graded: Floats, stratum: Integers) -> tuple[float, float]:
    """The rate, and the size of a simple sample with the same variance."""
    sampled = ~np.isnan(graded)
    sizes, where = np.bincount(stratum), stratum[sampled]
    taken, shares = np.bincount(where), sizes / len(stratum)
    people, judge = graded[sampled], judged[sampled]
    people_means = np.bincount(where, people) / taken
    judge_means = np.bincount(where, judge) / taken
    # What each grade's squared residual adds to the variance, in a run of finite size.
    leverage = (shares**2 * (1 / taken - 1 / sizes) / (taken - 1))[where]
    people_off, judge_off = people - people_means[where], judge - judge_means[where]
    spread = leverage @ judge_off**2
    weight = np.clip(leverage @ (people_off * judge_off) / spread, 0, 1) if spread > 0 else 0.0
    run_means = np.bincount(stratum, judged) / sizes
    rate = float(np.clip(shares @ (people_means + weight * (run_means - judge_means)), 0, 1))

    plain = 1 / float(shares**2 @ (1 / taken))
    total = rate * (1 - rate)
    if total == 0:
        return rate, plain
    left = leverage @ (people_off - weight * judge_off) ** 2
    variance = max(left, _FEWEST_MISTAKES * leverage.mean()) + total / len(stratum)
    return rate, max(plain, float(total / variance))


def _pooled(strata: ArrayLike, sampled: np.typing.NDArray[np.bool_]) -> Integers:
    """Strata numbered from 0 with the thin ones merged, and -1 where reviewers have not begun."""
    _, stratum, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    taken = np.bincount(stratum[sampled], minlength=len(sizes))
    # Chance leaves a small stratum empty. A large one is empty because its reviewer is behind.
    untouched = (taken == 0) & (sizes * sampled.mean() >= _THIN)
    thin = (taken < _THIN) & ~untouched
    merged = np.arange(len(sizes))
    if taken[thin].sum() >= _THIN or (thin | untouched).all():
        merged[thin] = np.argmax(thin)
    else:
        merged[thin] = np.argmin(np.where(thin | untouched, np.inf, sizes))
    numbers = np.full(len(sizes), -1)
    numbers[~untouched] = np.unique(merged[~untouched], return_inverse=True)[1]
    return numbers[stratum]


def _centre(rate: float, size: float) -> float:
    return (rate * size + Z**2 / 2) / (size + Z**2)


def _agresti_coull(rate: float, size: float) -> tuple[float, float]:
    """Wilson's interval, a little wider near 0 and 1, where Wilson's covers too seldom."""
    centre = _centre(rate, size)
    margin = Z * sqrt(centre * (1 - centre) / (size + Z**2))
    return max(0.0, centre - margin), min(1.0, centre + margin)


def _size_for(rate: float, margin: float) -> float:
    return max(1.0, Z**2 * (rate * (1 - rate) / margin**2 - 1))
