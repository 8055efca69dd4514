"""A second person, a second run or a change of mind loses nobody's work."""

import pandas as pd
import pytest

from evalcore.domain.errors import ConflictError, InputError
from evalcore.domain.tasks import Assignment, Plan
from evalcore.runtime import jobs
from evalcore.runtime.caller import Caller, owner
from evalcore.web.review.card_session import ReviewCardSession
from evalcore.workflows.admin import archive
from evalcore.workflows.admin.integrity import check_workspace
from evalcore.workflows.agreement.report_card import measure_agreement
from evalcore.workflows.models.endpoints import save_endpoint
from evalcore.workflows.questions.drafting import get_question
from evalcore.workflows.questions.vetting import approve
from evalcore.workflows.review import follow_up
from evalcore.workflows.review.adjudication import adjudicate, dispute_of, list_conflicts
from evalcore.workflows.review.audits import draw_audit
from evalcore.workflows.review.labels import label_table
from evalcore.workflows.review.queues import Selection
from evalcore.workflows.review.team import team_progress
from evalcore.workflows.transfer.question_import import import_questions
from tests.support.judging import judged
from tests.support.llm_server import LLMServer, verdict
from tests.support.product import wait_for
from tests.support.review_cards import found, send, text_of
from tests.support.review_samples import assign, exported, grades_of, load, row
from tests.support.rows import jsonl

TIE = {"x": "pass", "y": "fail"}


def card_for(admin, name, run="run", **selection):
    person = Caller(admin.workspace, name, "reviewer")
    return ReviewCardSession(lambda: person, Selection(run, **selection), "en")


def text_for(admin, name, **selection):
    return text_of(send(card_for(admin, name, **selection), "open")["tree"])


def first_tie(admin, run="run"):
    return list_conflicts(admin, run, "correctness").tied[0]


def fix(admin, item_id, answer):
    item = dispute_of(admin, "run", "correctness", item_id).item
    follow_up.fix_golden(admin, "run", get_question(admin, item.question_id), [answer], True)


def button(app, label):
    return next(each for each in app.button if each.label == label)


def test_a_second_ruling_stops_and_shows_the_first(admin, screen):
    load(admin, [row(0, blind=TIE)])
    app = screen("adjudicate", run="run")
    item_id, other = first_tie(admin), Caller(admin.workspace, "other", "expert")
    adjudicate(other, "run", "correctness", item_id, "pass", "It matches")
    app.button_group[-1].set_value("fail")
    app.text_input[-1].set_value("No unit")
    button(app, "Settle it").click().run()
    assert "other settled it while" in app.error[0].value
    assert "It matches" in app.info[0].value
    assert dispute_of(admin, "run", "correctness", item_id).ruling.label == "pass"
    button(app, "Settle it").click().run()
    assert dispute_of(admin, "run", "correctness", item_id).ruling.reason == "No unit"


def test_a_ruling_stops_when_the_grades_or_the_golden_answer_have_changed(admin, sit):
    load(admin, [row(0, blind=TIE)])
    item_id = first_tie(admin)
    seen = dispute_of(admin, "run", "correctness", item_id)
    sit("z", show="all").grade("fail")
    with pytest.raises(ConflictError, match="grades changed"):
        adjudicate(admin, "run", "correctness", item_id, "pass", "why", seen)
    fix(admin, item_id, "5 days")
    with pytest.raises(ConflictError, match="corrected"):
        adjudicate(admin, "run", "correctness", item_id, "pass", "why", seen)
    now = dispute_of(admin, "run", "correctness", item_id)
    assert [grade.reviewer for grade in now.history[0].grades] == ["x", "y", "z"]
    assert list_conflicts(admin, "run", "correctness").corrected == [now.item.id]
    with pytest.raises(InputError, match="nothing to settle"):
        adjudicate(admin, "run", "correctness", now.item.id, "pass", "why", now)


def test_reviewers_find_and_read_the_rulings_against_them(admin, sit):
    load(admin, [row(0, blind=TIE), row(1, blind=TIE)])
    adjudicate(admin, "run", "correctness", first_tie(admin), "fail", "No unit")
    assert sit("x", show="overruled").skip_all() == ["a0"]
    assert sit("y", show="overruled").skip_all() == []
    assert "overruled (1)" in text_for(admin, "x")
    assert "No unit" in text_for(admin, "x", show="overruled")
    assert "No unit" not in text_for(admin, "newcomer", show="second")


def test_history_stays_on_the_card_and_keeps_an_audit_blind(admin, sit):
    load(admin, [row(0, blind=TIE)], "old")
    load(admin, [row(0)])
    sit("z", show="all").grade("fail", note="No unit")
    item_id = sit("z", show="all").view.card.item.id
    adjudicate(admin, "run", "correctness", item_id, "fail", "The rule changed")
    draw_audit(admin, "run", 1)
    question_id = dispute_of(admin, "run", "correctness", item_id).item.question_id
    loss = follow_up.preview_fix(admin, "run", question_id).loss
    assert loss.startswith("3 grades, 1 ruling and 1 verdict will stop counting")
    fix(admin, item_id, "5 days")

    everything = text_for(admin, "z", show="all")
    for kept in ("was: 0 daysJudge: judge✓ Pass", "x✓ Pass", "No unit", "The rule changed"):
        assert kept in everything
    assert "No unit" in text_for(admin, "z", mode="audit")
    newcomer = card_for(admin, "new", mode="audit", show="second")
    (history,) = found(send(newcomer, "open")["tree"], class_="history")
    assert history.endswith("0 days3 grades by others will show once you have graded.")
    sit("new", mode="audit", show="second").grade("pass")
    assert ("new", "pass", True) in grades_of(exported(admin)["a0"])


def test_catching_up_says_first_what_will_stop_counting(admin):
    load(admin, [row(0, blind=TIE), row(1, blind=TIE)])
    changed = {"id": "q0", "question": row(0)["question"], "golden_answer": "5 days"}
    import_questions(admin, jsonl(changed), "run")
    assert follow_up.catch_up_loss(admin, "run").startswith("2 grades, 0 rulings and 1 verdict ")


def test_going_back_to_a_corrected_item_shows_the_correction(admin, sit):
    load(admin, [row(0), row(1)])
    one = sit("one")
    item_id = one.session.item_id
    one.grade("pass")
    fix(admin, item_id, "5 days")
    one.session.back()
    view = one.view
    assert (view.card.item.case.golden.golden_answers, view.done, view.undo) == (
        ("5 days",),
        0,
        None,
    )
    assert one.grade_all() == ["a0", "a1"]
    assert one.view.done == 2


def test_back_and_undo_stay_in_the_filter(admin, sit):
    load(admin, [row(0, "fail"), row(1, "pass"), row(2, "fail")])
    sit("one").grade_all(most=2)
    failed = sit("one", verdict="fail")
    failed.session.back()
    assert (failed.key, failed.view.can_go_back) == ("a0", False)
    failed.undo()
    assert [len(grades_of(each)) for each in exported(admin).values()] == [0, 1, 0]


def test_a_flag_shows_until_the_question_is_vetted_again(admin, sit):
    load(admin, [row(0)])
    item = sit("x", show="all").view.card.item
    flagger = Caller(admin.workspace, "x", "reviewer")
    follow_up.flag_golden(flagger, item.question_id, item.revision_id, "It is five now")
    assert "x flagged the golden answer: It is five now" in text_for(admin, "y", show="all")
    fix(admin, item.id, "5 days")
    assert "flagged" in text_for(admin, "y", show="all")
    approve(admin, item.question_id, get_question(admin, item.question_id).seen)
    assert "flagged" not in text_for(admin, "y", show="all")


def test_a_name_in_another_case_or_width_is_the_same_reviewer(admin, sit):
    load(admin, [row(0), row(1)])
    assign(admin, Plan(assignments=(Assignment("Li", goal=2),)))
    assert "assigned to Li, and you are here as “Wu”" in text_for(admin, "Wu")
    assert sit("li").grade("pass") == "a0"
    assert sit("ＬＩ").grade_all() == ["a1"]
    (only,) = team_progress(admin, "run", "correctness", None).reviewers
    assert (only.name, only.graded, only.goal) == ("li", 2, 2)
    with pytest.raises(InputError, match="twice"):
        twice = Plan(assignments=(Assignment("Li"), Assignment("LI")))
        assign(admin, twice)


def test_every_rivals_pairs_are_reviewed_and_named_once_graded(admin, sit):
    for run in ("first-rival", "second-rival", "run"):
        load(
            admin,
            [row(n, "unjudged", answer=f"{len(run)} {n}") for n in range(2)],
            run,
            set_name="s",
        )
    with LLMServer(lambda _: verdict("tie")) as llm:
        for rival in ("first-rival", "second-rival"):
            judged(admin, llm.endpoint, "run", rubrics=("pairwise",), against=rival)
    assert sit("one", rubric="pairwise", show="all").skip_all() == ["a0", "a0", "a1", "a1"]
    card = card_for(admin, "one", rubric="pairwise", against="first-rival")
    reply = send(card, "open")
    assert "rival" not in text_of(reply["tree"])
    send(card, "grade", item=reply["item"], label="first")
    tree = send(card, "back")["tree"]
    left = "run" if found(tree, class_="formatted")[0] == "3 0" else "first-rival"
    assert f"Left: “{left}”" in text_of(tree)
    assert "1 of 2 graded" in text_of(tree)

    fix_question = get_question(admin, card.session.view(admin).card.item.question_id)
    waiting = sit("two", rubric="pairwise", against="first-rival", show="all")
    follow_up.fix_golden(admin, "run", fix_question, ["5 days"], True)
    case = waiting.view.card.item.case
    assert (case.golden.golden_answers, case.second_answer) == (("5 days",), "11 0")

    archive.set_archived(admin, "run", "second-rival", archived=True)
    (loss,) = archive.lost_elsewhere(admin, "run", "second-rival")
    assert loss == "“run” loses its pairs with it: 2 judged, with 0 grades."


def test_purging_a_run_leaves_later_runs_their_grades_and_figures(admin, sit):
    def figures(run):
        table = label_table(admin, run, "correctness")
        progress = team_progress(admin, run, "correctness", None)
        said = measure_agreement(admin, run), exported(admin, run), progress
        return repr(said), table.votes.drop(columns=["carried", "seconds"])

    load(admin, [row(0, blind=TIE), *map(row, range(1, 6))], "old")
    adjudicate(admin, "old", "correctness", first_tie(admin, "old"), "fail", "No unit")
    draw_audit(admin, "old", 6)
    auditor = sit("auditor", "old", mode="audit")
    auditor.grade("fail", note="blind", seconds=4.0)
    auditor.grade("pass", note="changed", causes=("refusal",))
    auditor.grade_all()
    undoer = sit("undoer", "old", show="second")
    undoer.grade("fail")
    undoer.undo()
    undoer.skip_all()
    load(admin, map(row, range(3)), "middle")
    load(admin, map(row, range(5)), "last")
    draw_audit(admin, "last", 3)
    before = [figures(run) for run in ("middle", "last")]

    archive.set_archived(admin, "run", "old", archived=True)
    assert archive.lost_elsewhere(admin, "run", "old")[0].startswith("This deletes 1 grade ")
    archive.purge(admin, "run", "old")

    for run, (said, votes) in zip(("middle", "last"), before, strict=True):
        now, votes_now = figures(run)
        assert now == said
        pd.testing.assert_frame_equal(votes_now, votes)
    assert not sit("undoer", "last", mode="audit", show="second").view.card.blind
    assert sit("auditor", "middle").view.undo is None
    assert not check_workspace(admin)


def test_a_fix_whose_judging_fails_ends_as_failed_on_the_review_screen(workspace, screen):
    admin = owner(workspace)  # A screen shows the visitor's own jobs.
    load(admin, [row(0)])
    item_id = label_table(admin, "run", "correctness").items.index.tolist()[0]
    question = get_question(
        admin, dispute_of(admin, "run", "correctness", item_id).item.question_id
    )
    with LLMServer(lambda _: "No verdict is in this reply.") as llm:
        save_endpoint(admin, "saved", llm.endpoint)
        preview = follow_up.preview_fix(admin, "run", question.id)
        assert (preview.able, [each.name for each in preview.unable]) == ([], ["judge"])
        fixed = follow_up.fix_golden(admin, "run", question, ["5"], True, preview.stand_ins[-1])
        wait_for(lambda: all(job.state != "running" for job in jobs.recent(admin)))
    app = screen("review", run="run")
    app.session_state["last_fix"] = ("run", fixed)
    app.run()
    assert app.error[0].value.startswith("**Failed: Judging")
    assert not app.success


def test_a_fix_in_one_run_leaves_the_grades_that_a_later_run_carried_over(admin):
    load(admin, [row(1, blind=TIE)])
    load(admin, [row(1)], "later", set_name="run")
    before = grades_of(exported(admin, "later")["a1"])
    fix(admin, first_tie(admin), "2 days")
    assert len(before) == 2
    assert grades_of(exported(admin, "later")["a1"]) == before


def test_the_card_shows_every_open_flag(admin):
    load(admin, [row(1, blind=TIE)])
    item = dispute_of(admin, "run", "correctness", first_tie(admin)).item
    for reason in ("Out of date", "Wrong unit"):
        follow_up.flag_golden(admin, item.question_id, item.revision_id, reason)
    shown = text_for(admin, "z")
    assert "Out of date" in shown
    assert "Wrong unit" in shown
