from dataclasses import replace

import numpy as np
import pytest

from benchmarks.paired_audit import Runs, imported, paired, simulated, stopping
from evalcore.stats import paired_audit
from evalcore.stats.paired_audit import BOTH_PASS, DOUBTFUL, FELL, ROSE, SAME, UNJUDGED

NAN = np.nan


def test_strata_follow_the_verdicts_and_the_judges_doubt():
    chances = [[0.1, 0.9, 0.9, 0.6, NAN, NAN], [0.9, 0.1, 0.9, 0.9, NAN, NAN]]
    strata = paired_audit.strata_for([0, 1, 1, 1, 1, NAN], [1, 0, 1, 1, 1, 1], chances)
    assert strata.tolist() == [ROSE, FELL, BOTH_PASS, DOUBTFUL, BOTH_PASS, UNJUDGED]


def test_a_draw_favours_flips_skips_identical_answers_and_never_repeats():
    strata, drawn = np.repeat([SAME, ROSE, BOTH_PASS], [100, 100, 300]), np.zeros(500, bool)
    first = paired_audit.draw(strata, drawn, 60, seed=1)
    # A flip is expected to vary three times as much, and there are a third as many.
    assert np.bincount(strata[first]).tolist() == [30, 0, 30]
    assert first.tolist() == paired_audit.draw(strata, drawn, 60, seed=1).tolist()
    drawn[first] = True
    rest = paired_audit.draw(strata, drawn, 999, seed=1)
    assert sorted([*first, *rest]) == list(range(100, 500))


def test_strata_are_weighed_back_and_identical_answers_count_as_no_change():
    strata, found = np.repeat([SAME, ROSE, BOTH_PASS], [50, 10, 40]), np.full(100, NAN)
    found[50:54], found[60:65] = [1, 1, 1, 0], [0, 0, 0, 0, -1]
    sample = paired_audit.PairedSample(strata, found, found, found * NAN, np.arange(100), 1)
    estimate = sample.difference().estimate
    assert (estimate.value, estimate.n) == (pytest.approx(0.1 * 0.75 - 0.4 * 0.2), 9)
    tied = replace(sample, high=np.where(np.arange(100) == 53, 1, found)).difference().estimate
    assert tied.low == estimate.low
    assert tied.value == pytest.approx(estimate.value + 0.1 * 0.125)
    later = replace(sample, rounds=2).difference().estimate
    assert later.low < estimate.low < estimate.high < later.high


def test_questions_that_had_no_chance_may_have_gone_either_way():
    strata = np.repeat([ROSE, ROSE + 6], [80, 20])
    found = np.where(np.arange(100) < 80, 0.0, NAN)
    sample = paired_audit.PairedSample(strata, found, found, found, np.arange(100), 1)
    estimate = sample.difference().estimate
    assert estimate.low < -0.2 < 0.2 < estimate.high < 0.3


@pytest.mark.parametrize("missed", [0.04, 0.08, 0.15])
@pytest.mark.parametrize("method", [paired, imported])
def test_thirty_questions_cover_a_fall_that_the_judge_misses(method, missed):
    verdicts = np.ones((2, 1000))
    verdicts[0, :50] = 0
    people = verdicts.copy()
    people[1, -int(1000 * missed) :] = 0
    assert method(Runs(people, verdicts), 30, audits=200)[0] >= 0.93


@pytest.mark.parametrize("how", [{"judge_sees": 0}, {"turns": 8}])
def test_stopping_at_a_round_that_looks_good_is_seldom_wrong(how):
    coverage, concluded = stopping([30] * 5, audits=100, **how)
    assert coverage >= 0.93
    assert concluded <= 0.07


def test_conversations_widen_the_interval():
    runs = simulated(0, turns=8)
    together, apart = (
        next(each.audited([900], 0)).difference().estimate
        for each in (runs, replace(runs, conversations=None))
    )
    assert together.high - together.low > 2 * (apart.high - apart.low)


def test_the_planned_round_mostly_settles_it():
    settled = []
    for seed in range(40):
        runs = simulated(seed, fall=0.1)
        first = next(runs.audited([30], seed))
        if first.difference().p_value > 0.05 and (more := first.questions_to_settle()):
            *_, last = runs.audited([30, more], seed)
            settled.append(last.difference().estimate.high < 0)
    assert len(settled) > 20
    assert np.mean(settled) > 0.5
    equal = Runs(np.ones((2, 200)), np.ones((2, 200)))
    assert next(equal.audited([30], 0)).questions_to_settle() is None
