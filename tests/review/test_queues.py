import threading

import pytest

from evalcore.domain.errors import InputError, NotFoundError
from evalcore.domain.reviews import Entry
from evalcore.domain.tasks import Assignment, Plan
from evalcore.workflows.review import leases
from evalcore.workflows.review.team import team_progress
from tests.support.review_samples import assign, exported, grades_of, load, row


def test_a_key_press_sent_twice_is_saved_once_even_to_a_new_desk(admin, sit):
    load(admin, map(row, range(3)))
    first = sit("one")
    entry = Entry("press-1", first.view.card.item.id, "fail")
    first.session.grade(first.caller, entry)
    first.session.back()
    first.grade("pass")
    after_restart = sit("one")
    after_restart.session.grade(first.caller, entry)
    assert (after_restart.key, after_restart.view.done) == ("a1", 1)
    assert grades_of(exported(admin)["a0"]) == [("one", "pass", False)]


def test_a_grade_goes_to_the_item_that_it_names_and_only_in_its_own_run(admin, sit):
    load(admin, map(row, range(2)))
    load(admin, [row(9)], "other")
    one, elsewhere = sit("one"), sit("one", "other")
    with pytest.raises(NotFoundError):
        one.session.grade(one.caller, Entry("press-1", elsewhere.session.item_id, "pass"))
    with pytest.raises(InputError, match="not a label"):
        one.grade("maybe")
    assert (one.key, one.view.done) == ("a0", 0)


def test_undo_brings_back_the_earlier_grade_and_then_none_and_outlives_a_reload(admin, sit):
    load(admin, map(row, range(3)))
    one = sit("one")
    one.grade("pass")
    one.session.back()
    one.grade("fail")
    one = sit("one")
    last = one.view.undo
    one.undo()
    one.session.undo(one.caller, last)  # Sent twice.
    assert (one.key, one.view.card.mine.label) == ("a0", "pass")
    one.undo()
    assert (one.view.card.mine, one.view.done, one.view.left, one.view.undo) == (None, 0, 3, None)
    assert grades_of(exported(admin)["a0"]) == []
    assert one.grade_all() == ["a0", "a1", "a2"]


def test_skipped_items_come_round_again(admin, sit):
    load(admin, map(row, range(3)))
    one = sit("one")
    one.session.skip(one.caller, one.session.item_id)
    assert one.grade_all() == ["a1", "a2"]
    assert (one.view.skipped, one.view.done, one.view.goal) == (1, 2, 3)
    one.session.retry(one.caller)
    assert one.grade_all() == ["a0"]


def test_filters(admin, sit):
    load(
        admin,
        [
            row(0, "pass", category=["leave", "pay"], blind={"x": "fail"}),
            row(1, "fail", category="leave", blind={"x": "fail"}),
            row(2, None, category="pay"),
            row(3, "fail", category="leave-pay"),
            row(4, "fail", blind={"x": "pass", "y": "fail"}),
        ],
    )
    for selection, expected in [
        ({}, ["a2", "a3"]),
        ({"verdict": "fail"}, ["a3"]),
        ({"verdict": "unscored"}, ["a2"]),
        ({"show": "all", "category": "leave"}, ["a0", "a1"]),
        ({"show": "all", "human": "fail"}, ["a0", "a1"]),
        ({"show": "disagreements"}, ["a0"]),
        ({"show": "all", "answers": ("a3", "gone", "a0")}, ["a3", "a0"]),
        ({"show": "all", "category": "none"}, []),
    ]:
        assert sit("one", **selection).skip_all() == expected, selection
    sit("one").grade("fail", causes=("refusal", "our own"))
    assert sit("one", show="mine").skip_all() == ["a2"]
    assert sit("two", show="all", cause="our own").skip_all() == ["a2"]


def test_a_run_that_came_fully_graded_opens_on_second_opinions(admin, sit):
    load(admin, [row(n, blind={"x": "pass"}) for n in range(3)])
    one = sit("one")
    assert (one.session.queue.selection.show, one.view.card.others) == ("second", ())
    one.grade("pass")
    assert sit("one").key == "a1"


def test_a_run_that_no_judge_has_seen_is_graded_blind(admin, sit):
    load(admin, [row(0, "unjudged")])
    sit("one").grade("fail")
    assert grades_of(exported(admin)["a0"]) == [("one", "fail", True)]


def test_reviewers_at_work_together_never_share_an_item(admin, sit):
    load(admin, map(row, range(40)))
    sitters = [sit(f"reviewer-{n}") for n in range(4)]
    threads = [threading.Thread(target=each.grade_all) for each in sitters]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [len(grades_of(each)) for each in exported(admin).values()] == [1] * 40


def test_an_abandoned_item_comes_back(admin, sit, monkeypatch):
    load(admin, map(row, range(3)))
    gone, leaving, working = sit("gone"), sit("leaving"), sit("working")
    assert working.grade_all() == ["a2"]
    assert working.view.held == 2
    leaving.session.leave()
    working.session.retry(working.caller)
    assert working.grade_all() == ["a1"]
    monkeypatch.setattr(leases, "SECONDS", 0)
    working.session.retry(working.caller)
    assert working.key == gone.key == "a0"


def test_an_overlap_gives_that_share_of_items_to_two_people(admin, sit):
    load(admin, map(row, range(20)))
    assign(admin, Plan(reviewers=2, overlap=0.25))
    counts = [len(sit(name).grade_all()) for name in ("one", "two")]
    assert counts == [20, pytest.approx(5, abs=1)]
    assert sit("three").key is None


def test_categories_go_to_their_people_and_the_rest_to_those_without_any(admin, sit):
    load(admin, [row(0, category="law"), row(1, category="pay"), row(2), row(3, category="law")])
    people = (Assignment("lawyer", ("law",), goal=1), Assignment("anyone"))
    assign(admin, Plan(reviewers=2, assignments=people))
    lawyer = sit("lawyer")
    assert lawyer.view.goal == 1
    assert lawyer.grade_all() == ["a0", "a3"]
    assert sit("unlisted").key is None
    assert sit("anyone").grade_all() == ["a1", "a2"]
    with pytest.raises(InputError, match="twice"):
        assign(admin, Plan(assignments=(people[1], Assignment(" anyone"))))


def test_each_reviewers_progress_pace_and_agreement(admin, sit):
    load(admin, [row(n, blind={"x": "pass"}) for n in range(4)])
    one = sit("one")
    for label, seconds in [("pass", 2), ("pass", 4), ("pass", 600), ("fail", 3)]:
        one.grade(label, seconds=seconds)
    mine, theirs = team_progress(admin, "run", "correctness", None).reviewers
    assert (mine.graded, mine.blind, mine.seconds) == (4, 0, 3.5)
    assert (mine.with_judge.value, mine.with_others.value) == (0.75, 0.75)
    assert (theirs.blind, theirs.seconds, theirs.with_judge.value) == (4, None, 1)


def test_likely_mistakes_come_with_their_signs_the_strongest_first(admin, sit):
    rival = {"judge": "rival", "rubric": "correctness", "label": "fail"}
    doubted_twice = row(3, answer="ask your manager")
    doubted_twice["verdicts"].append(rival)
    load(admin, [row(0), row(1, None), row(2, "fail", answer="never"), doubted_twice])
    one = sit("one", mode="mistakes", judge="judge")
    assert one.view.signs == (
        "Another judge, rival, disagrees.",
        "Passed, though it is unlike the golden answer.",
    )
    assert one.grade_all() == ["a3", "a1"]
    assert grades_of(exported(admin)["a1"]) == [("one", "pass", False)]


def test_a_score_near_the_pass_mark_is_a_sign(admin, sit):
    rubric = "answer_relevancy"
    load(admin, [row(n, str(n), rubric=rubric) for n in range(3)])
    assert sit("one", mode="mistakes", rubric=rubric).skip_all() == ["a1"]
