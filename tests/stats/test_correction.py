import numpy as np
import pytest

from evalcore.stats.correction import corrected_rate, grades_for_margin
from evalcore.stats.sampling import audit_order

NAN = np.nan


def run_of(items=2000, rate=0.6, mistakes=0.1, seed=0):
    random = np.random.default_rng(seed)
    people = (random.random(items) < rate).astype(float)
    return np.where(random.random(items) < mistakes, 1 - people, people), people


def only(people, rows):
    grades = np.full(len(people), NAN)
    grades[rows] = people[rows]
    return grades


def width(corrected):
    return corrected.estimate.high - corrected.estimate.low


def test_the_correction_by_hand():
    # In the audit the judge passes 10 of 20 and people pass 8 of those and 1 of the rest, so the
    # weight is 0.8 - 0.1. It passes 70% of the run: 9/20 + 0.7 * (0.7 - 0.5) = 0.59.
    verdicts = [1] * 10 + [0] * 10 + [1] * 60 + [0] * 20
    grades = [1] * 8 + [0] * 2 + [1] + [0] * 9 + [NAN] * 80
    estimate = corrected_rate(verdicts, grades).estimate
    assert (estimate.value, estimate.n) == (pytest.approx(0.59), 20)


def test_strata_are_weighed_by_their_share_of_the_run():
    grades = [1] * 9 + [0] + [NAN] * 80 + [1] * 2 + [0] * 8
    corrected = corrected_rate([NAN] * 100, grades, ["large"] * 90 + ["small"] * 10)
    assert corrected.estimate.value == pytest.approx(0.9 * 0.9 + 0.1 * 0.2)


def test_a_judge_that_says_the_opposite_or_nothing_gets_no_weight():
    _, people = run_of()
    grades = only(people, np.arange(100))
    for verdicts in (1 - people, np.full(len(people), NAN), np.ones(len(people))):
        corrected = corrected_rate(verdicts, grades)
        assert corrected.estimate.value == pytest.approx(people[:100].mean())
        assert corrected.worth == pytest.approx(100, rel=0.02)


def test_a_judge_with_no_mistake_in_a_small_audit_is_not_taken_for_perfect():
    _, people = run_of()
    assert corrected_rate(people, only(people, np.arange(20))).worth < 40


def test_grading_everything_gives_the_peoples_rate():
    verdicts, people = run_of()
    corrected = corrected_rate(verdicts, people, np.arange(2000) % 7)
    assert corrected.estimate.value == pytest.approx(people.mean())
    assert corrected.worth == pytest.approx(2000)


def test_one_grade_gives_no_estimate():
    estimate = corrected_rate([1, 0, 1], [1, NAN, NAN]).estimate
    assert (estimate.value, estimate.n) == (None, 1)


def test_a_category_that_nobody_has_begun_widens_the_interval_to_hold_the_truth():
    strata = np.repeat(["done", "waiting"], 1000)
    people = np.concatenate([run_of(1000, rate=0.9)[1], run_of(1000, rate=0.1)[1]])
    estimate = corrected_rate(np.ones(2000), only(people, np.arange(60)), strata).estimate
    assert estimate.low < people.mean() < estimate.high


@pytest.mark.parametrize("categories", [1, 5, 300])
def test_a_half_finished_audit_covers_with_a_wider_interval(categories):
    verdicts, people = run_of(rate=0.7, mistakes=0.15)
    verdicts[::50] = NAN
    strata = np.arange(2000) % categories
    orders = [audit_order(strata, seed) for seed in range(300)]
    half = [corrected_rate(verdicts, only(people, order[:50]), strata) for order in orders]
    whole = corrected_rate(verdicts, only(people, orders[0][:100]), strata)
    assert np.mean([c.estimate.low <= people.mean() <= c.estimate.high for c in half]) >= 0.92
    assert np.mean([width(corrected) for corrected in half]) > 1.2 * width(whole)


def test_the_planned_grades_reach_the_margin():
    verdicts, people = run_of(5000)
    reached = []
    for seed in range(40):
        order = audit_order(np.zeros(5000), seed)
        more = grades_for_margin(corrected_rate(verdicts, only(people, order[:150])), 5000, 0.03)
        reached.append(width(corrected_rate(verdicts, only(people, order[: 150 + more]))) / 2)
    assert np.median(reached) == pytest.approx(0.03, rel=0.07)


def test_the_planner_says_when_it_is_done_and_when_it_cannot_be():
    verdicts, people = run_of(200)
    corrected = corrected_rate(verdicts, only(people, np.arange(100)))
    assert grades_for_margin(corrected, 200, 0.2) == 0
    assert grades_for_margin(corrected, 200, 0.02) is None
    nothing_yet = corrected_rate(verdicts, only(people, []))
    assert grades_for_margin(nothing_yet, 200, 0.1) == 93  # 1.96² / 4 / 0.1² - 1.96²


def test_every_beginning_of_an_audit_gives_each_stratum_its_share():
    strata = np.repeat([0, 1, 2], [700, 250, 50])
    order = audit_order(strata, seed=1)
    assert sorted(order) == list(range(1000))
    for size in (20, 60, 333):
        taken = np.bincount(strata[order[:size]], minlength=3)
        assert taken == pytest.approx(np.array([0.7, 0.25, 0.05]) * size, abs=1.5)
    assert (order == audit_order(strata, seed=1)).all()
    assert (order != audit_order(strata, seed=2)).any()


def test_each_row_is_as_likely_to_be_drawn():
    strata = np.repeat([0, 1, 2], [30, 9, 1])
    drawn = np.concatenate([audit_order(strata, seed)[:10] for seed in range(2000)])
    assert np.bincount(drawn) / 2000 == pytest.approx(np.full(40, 0.25), abs=0.04)
