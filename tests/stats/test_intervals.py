import json

import numpy as np
import pytest
from scipy.stats import binomtest
from statsmodels.stats.proportion import proportion_confint

from evalcore.stats.estimate import Estimate
from evalcore.stats.intervals import mean, paired_difference, rows_to_decide, wilson


def test_wilson_equals_statsmodels():
    random = np.random.default_rng(0)
    for n in random.integers(2, 500, size=100):
        for successes in (0, int(random.integers(n)), int(n)):
            estimate = wilson(successes, int(n))
            expected = proportion_confint(successes, n, method="wilson")
            assert (estimate.low, estimate.high) == pytest.approx(expected, abs=1e-12)


def test_nothing_has_no_value_and_one_question_has_no_interval():
    nothing = json.loads(json.dumps(mean([], []).as_json(), allow_nan=False))
    assert (nothing["value"], nothing["n"]) == (None, 0)
    assert nothing["reason"]
    for one in (wilson(1, 1), mean([0.4], [7]), mean([1, 0, 1], [7, 7, 7])):
        assert one.value is not None
        assert (one.low, one.high) == (None, None)
        assert "two questions" in one.reason


def test_a_plain_proportion_gets_wilsons_interval():
    assert mean([1] * 17 + [0] * 3, range(20)) == wilson(17, 20)


def test_repeating_each_answer_does_not_narrow_the_interval():
    scores = np.random.default_rng(1).random(60)
    once = mean(scores, np.arange(60))
    repeated = mean(np.repeat(scores, 10), np.repeat(np.arange(60), 10))
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))
    assert repeated.n == 600


def test_the_order_of_rows_does_not_matter():
    scores, questions = np.random.default_rng(2).random(90), np.arange(90) // 3
    forward, backward = mean(scores, questions), mean(scores[::-1], questions[::-1])
    assert (forward.low, forward.high) == pytest.approx((backward.low, backward.high))


def test_grouping_many_questions_keeps_the_standard_error():
    scores = np.random.default_rng(3).random(50_000)
    estimate = mean(scores, np.arange(50_000))
    expected = 2 * 1.96 * scores.std() / np.sqrt(50_000)
    assert estimate.high - estimate.low == pytest.approx(expected, rel=0.08)


def test_a_run_of_passes_is_not_certainty():
    assert mean([1] * 20, np.arange(20) // 2).low < 0.92
    same = paired_difference([1] * 20, [1] * 20, range(20))
    assert same.estimate.low < -0.05 < 0.05 < same.estimate.high
    assert same.p_value == 1


@pytest.mark.parametrize("questions", [12, 80])
def test_the_mean_of_clustered_answers_is_covered(questions):
    random = np.random.default_rng(4)
    covered = 0
    for _ in range(500):
        passes = random.random((questions, 4)) < random.beta(2, 1, size=(questions, 1))
        estimate = mean(passes.ravel(), np.arange(passes.size) // 4)
        covered += estimate.low <= 2 / 3 <= estimate.high
    assert 0.92 <= covered / 500 <= 0.985


@pytest.mark.parametrize(("fixed", "broke"), [(3, 0), (12, 4), (10, 25), (7, 7)])
def test_the_p_value_of_passes_is_mcnemars(fixed, broke):
    base = [0] * fixed + [1] * broke + [1] * 50
    new = [1] * fixed + [0] * broke + [1] * 50
    difference = paired_difference(base, new, range(len(base)))
    assert difference.estimate.value == pytest.approx((fixed - broke) / len(base))
    assert difference.p_value == pytest.approx(binomtest(fixed, fixed + broke).pvalue, abs=0.012)


def test_pairing_finds_a_small_shift_among_large_differences_between_questions():
    random = np.random.default_rng(5)
    base = random.random(40)
    difference = paired_difference(base, base + random.normal(0.01, 0.005, 40), range(40))
    assert 0.005 < difference.estimate.low < difference.estimate.high < 0.015
    assert difference.p_value < 0.001


def test_halving_an_interval_takes_four_times_the_rows():
    estimate = Estimate(0.75, 0.5, 0.875, n=50)
    assert rows_to_decide(estimate, 0.625) == rows_to_decide(estimate, 0.8125) == 150
    assert rows_to_decide(estimate, 0.4) == rows_to_decide(estimate, 0.9) == 0
    assert rows_to_decide(estimate, 0.75) is None
