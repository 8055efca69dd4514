from collections import Counter

import pytest

from evalcore.domain.errors import InputError
from evalcore.domain.tasks import Assignment, Plan
from evalcore.workflows.agreement.correction import corrected_rate
from evalcore.workflows.agreement.report_card import measure_agreement
from evalcore.workflows.review.audits import draw_audit, draw_audits
from evalcore.workflows.review.blindness import note_shown
from evalcore.workflows.review.grading import calls_behind
from evalcore.workflows.review.labels import label_table
from tests.support.review_samples import assign, exported, grades_of, load, row


def rate_of(admin, run="run"):
    return corrected_rate(admin, run, "correctness")


def test_a_seed_draws_the_same_sample_with_each_stratum_its_share(admin, sit):
    rows = [row(n, "pass" if n % 4 else "fail") for n in range(40)]
    samples = []
    for run, seed in [("one", 7), ("two", 7), ("three", 8)]:
        load(admin, rows, run)
        draw_audit(admin, run, 8, strata="verdict", seed=seed)
        samples.append(sit("x", run, mode="audit").skip_all())
    assert samples[0] == samples[1] != samples[2]
    assert Counter(int(key[1:]) % 4 == 0 for key in samples[2]) == {True: 2, False: 6}


def test_adding_to_an_audit_keeps_its_order_and_repeats_nothing(admin, sit):
    load(admin, map(row, range(6)))
    draw_audit(admin, "run", 4)
    before = sit("one", mode="audit").skip_all()
    assert draw_audit(admin, "run", 4) == 2
    after = sit("one", mode="audit").skip_all()
    assert (after[:4], len(set(after))) == (before, 6)
    with pytest.raises(InputError, match="already"):
        draw_audit(admin, "run", 1)


def audited_answers(admin, rubric):
    table = label_table(admin, "run", rubric)
    return table.items["answer_id"][table.audit.index].tolist()


@pytest.mark.parametrize("strata", [None, "verdict", "category"])
def test_several_rubrics_share_one_sample_in_one_order(admin, strata):
    load(admin, [row(n, "pass" if n % 4 else "fail") for n in range(40)])
    assert draw_audits(admin, "run", 12, ["correctness", "answer_relevancy"], strata) == 12
    drawn = audited_answers(admin, "correctness")
    assert drawn == audited_answers(admin, "answer_relevancy") != sorted(drawn)


def test_a_rubric_that_joins_an_audit_is_sampled_from_the_whole_run(admin):
    load(admin, map(row, range(60)))
    draw_audit(admin, "run", 30, seed=1)
    before = audited_answers(admin, "correctness")
    assert draw_audits(admin, "run", 30, ["correctness", "answer_relevancy"], seed=2) == 30
    joined = audited_answers(admin, "answer_relevancy")
    fresh = [answer for answer in joined if answer not in before]
    assert 10 <= len(fresh) <= 20
    assert audited_answers(admin, "correctness") == before + fresh


def test_an_audit_shows_nothing_first_and_keeps_both_grades_of_a_changed_mind(admin, sit):
    load(admin, [row(0, assisted={"x": "pass"})])
    draw_audit(admin, "run", 1)
    one = sit("one", mode="audit", verdict="fail", show="disagreements")
    card = one.view.card
    assert (card.verdict, card.others, card.blind) == (None, (), True)
    assert calls_behind(one.caller, one.session.scope, card.item.id) == ()
    one.grade("fail")
    assert (one.view.paused, one.view.card.verdict.feedback) == (True, "feedback-0")
    assert "stays on record" in one.undo()
    one.grade("pass")
    assert one.key is None

    saved = exported(admin)["a0"]
    assert grades_of(saved)[1:] == [("one", "fail", True), ("one", "pass", False)]
    assert saved["final"][0]["label"] == "pass"
    assert measure_agreement(admin, "run").confusion["fail"] == {"pass": 1, "fail": 0}


def test_a_slip_can_be_undone_blind_while_nothing_has_been_shown(admin, sit):
    load(admin, map(row, range(2)))
    draw_audit(admin, "run", 2)
    one = sit("one", mode="audit")
    key = one.grade("pass")
    one.undo()
    assert (one.key, one.view.card.verdict) == (key, None)
    one.grade("fail")
    assert grades_of(exported(admin)[key]) == [("one", "fail", True)]


def test_a_verdict_seen_on_any_screen_or_rubric_makes_the_grade_assisted(admin, sit):
    rows = [row(n) for n in range(3)]
    rows[0]["verdicts"].append({"judge": "judge", "rubric": "answer_relevancy", "label": "2"})
    load(admin, rows)
    draw_audit(admin, "run", 3)
    other_rubric = sit("one", rubric="answer_relevancy")
    other_rubric.session.skip(other_rubric.caller, other_rubric.view.card.item.id)
    note_shown(other_rubric.caller, [other_rubric.view.card.item.answer_id])
    sit("one", mode="audit").grade_all()
    assert [grades_of(each)[0][2] for each in exported(admin).values()] == [False, False, True]


def test_an_assisted_grade_of_the_same_answer_in_an_earlier_run_is_not_forgotten(admin, sit):
    load(admin, [row(0, assisted={"one": "pass"})], "old")
    load(admin, [row(0)])
    draw_audit(admin, "run", 1)
    one = sit("one", mode="audit")
    assert (one.view.card.blind, one.view.card.verdict) == (False, None)
    one.grade("pass")
    assert rate_of(admin).assisted == 1


def test_picked_items_never_feed_the_corrected_rate(admin, sit):
    load(admin, [row(n, None if n < 10 else "pass") for n in range(40)])
    assert len(sit("picker", mode="mistakes").grade_all(lambda key: "fail")) == 10
    assert rate_of(admin) is None
    assert measure_agreement(admin, "run").conclusion.decision == "no_audit"
    draw_audit(admin, "run", 30, seed=1)
    assert (rate_of(admin).corrected.n, rate_of(admin).waiting) == (0, 30)
    sit("one", mode="audit").grade_all(most=12)
    assert (rate_of(admin).corrected.value, rate_of(admin).corrected.n) == (1, 12)


def test_an_earlier_blind_grade_counts_once_the_audit_reaches_its_item(admin, sit):
    load(admin, [row(n, blind={"x": "fail"} if n < 10 else None) for n in range(30)])
    draw_audit(admin, "run", 20, seed=3)
    assert rate_of(admin).corrected.n < 4
    one = sit("one", mode="audit")
    one.session.skip(one.caller, one.session.item_id)
    asked = one.grade_all()
    assert rate_of(admin).corrected.n > len(asked) + 3  # One skipped item holds none of them back.
    one.session.retry(one.caller)
    asked += one.grade_all()
    assert all(int(key[1:]) >= 10 for key in asked)
    rate = rate_of(admin)
    assert (rate.corrected.n, rate.waiting) == (20, 0)
    assert rate.grades_alone.value == pytest.approx(len(asked) / 20)


def test_a_half_finished_audit_gives_a_wider_interval_about_the_truth(admin, sit):
    def truth(key):
        return "pass" if int(key[1:]) % 10 < 6 else "fail"

    load(admin, [row(n, "pass" if n % 10 < 7 else "fail") for n in range(200)])
    draw_audit(admin, "run", 60, seed=0)
    one, widths = sit("one", mode="audit"), []
    for _ in range(2):
        one.grade_all(truth, most=30)
        rate = rate_of(admin)
        assert rate.corrected.low < 0.6 < rate.corrected.high
        widths.append(rate.corrected.high - rate.corrected.low)
    assert widths[1] < widths[0]
    assert (rate.raw.value, rate.worth > 90) == (0.7, True)
    assert 0 < rate.grades_for(0.08) <= 140


def test_a_category_whose_reviewer_has_not_begun_is_not_guessed_at(admin, sit):
    load(admin, [row(n, category="law" if n % 2 else "pay") for n in range(60)])
    people = (Assignment("lawyer", ("law",)), Assignment("late", ("pay",)))
    assign(admin, Plan(assignments=people))
    draw_audit(admin, "run", 30, seed=0)
    sit("lawyer", mode="audit").grade_all()
    assert rate_of(admin).corrected.low < 0.5


def test_answers_added_after_the_draw_are_not_spoken_for(admin, sit):
    load(admin, map(row, range(30)))
    draw_audit(admin, "run", 15, seed=0)
    sit("one", mode="audit").grade_all()
    assert rate_of(admin).corrected.low > 0.7
    load(admin, map(row, range(30, 60)))
    assert rate_of(admin).corrected.low < 0.5


def test_an_imported_random_sample_is_an_audit(admin, sit):
    graded = [row(n, assisted={"x": "pass" if n % 4 else "fail"}) for n in range(20)]
    load(admin, [*graded, *map(row, range(20, 50))], random_sample=True)
    rate = rate_of(admin)
    assert (rate.corrected.value, rate.corrected.n, rate.assisted) == (0.75, 20, 20)
    assert sit("one", mode="audit").key is None
    assert measure_agreement(admin, "run").covers == "run"


def test_the_review_screen_opens_on_an_audit_of_any_rubric(admin, screen):
    both = row(0, contexts=["0 days"])
    both["verdicts"].append({"judge": "judge", "rubric": "faithfulness", "label": "pass"})
    load(admin, [both])
    draw_audit(admin, "run", 1, "faithfulness")
    chosen = [box.value for box in screen("review", run="run").selectbox]
    assert chosen[:3] == ["run", "faithfulness", "audit"]
