from dataclasses import replace

import pytest

from evalcore.domain.errors import ConflictError, InputError
from evalcore.runtime import jobs
from evalcore.workflows.agreement.report_card import measure_agreement
from evalcore.workflows.judging import batches
from evalcore.workflows.models.endpoints import save_endpoint
from evalcore.workflows.questions.drafting import get_question
from evalcore.workflows.reports.report import report_run
from evalcore.workflows.review.audits import draw_audit
from evalcore.workflows.review.follow_up import (
    catch_up,
    fix_golden,
    flag_golden,
    outdated_count,
)
from evalcore.workflows.review.grading import add_cause, list_causes
from evalcore.workflows.review.keeping import as_draft, send_to_set
from evalcore.workflows.review.labels import judges_on
from evalcore.workflows.runs.run_list import list_runs
from evalcore.workflows.transfer.exports import export_questions, export_reviews
from evalcore.workflows.transfer.question_import import import_questions
from tests.support.judging import judged
from tests.support.llm_server import LLMServer, verdict
from tests.support.product import wait_for
from tests.support.review_samples import exported, grades_of, load, row
from tests.support.rows import jsonl, rows_of


def approved(admin, set_name="run"):
    return rows_of(export_questions(admin, set_name).file.content)


def with_approved_question(admin):
    question = {key: row(0)[key] for key in ("id", "question", "golden_answer")}
    import_questions(admin, jsonl(question), "run", approve=True)


def test_a_grade_carries_over_while_all_that_its_rubric_sees_is_unchanged(admin, sit):
    load(admin, [row(n, blind={"x": "fail"}) for n in range(4)], "old")
    same_twice = row(0, answer_id="a0-again")
    new_contexts = row(1, contexts=["correctness does not see these"])
    load(
        admin, [row(0), same_twice, new_contexts, row(2, answer="new"), row(3, golden_answer="new")]
    )
    assert measure_agreement(admin, "run").n == 2
    assert sit("one").skip_all() == ["a0-again", "a2", "a3"]
    assert grades_of(exported(admin)["a1"]) == [("x", "fail", True)]

    # Grading it again is still one reviewer's one vote, and changes nothing in the earlier run.
    again = sit("x", show="mine")
    assert again.view.card.mine.label == "fail"
    again.grade("pass")
    assert measure_agreement(admin, "run").humans.accuracy.n == 0
    assert exported(admin)["a0"]["final"][0]["label"] == "pass"
    assert grades_of(exported(admin, "old")["a0"]) == [("x", "fail", True)]


def test_a_verdict_seen_in_one_run_is_not_graded_blind_in_the_next(admin, sit):
    load(admin, [row(0), row(1)], "old")
    sit("one", "old").skip_all()
    load(admin, [row(0), row(1, answer="another reply")])
    draw_audit(admin, "run", 2)
    sit("one", mode="audit").grade_all()
    assert [grades_of(each)[0][2] for each in exported(admin).values()] == [False, True]
    assert "A backup has" in export_reviews(admin, "run").messages[0]


def test_a_run_keeps_the_judge_that_was_last_chosen_for_it(admin, sit):
    def reported():
        return report_run(admin, "run").judges["correctness"]

    load(admin, [row(0, "unjudged"), row(1, "unjudged")])
    with LLMServer(lambda _: verdict("pass")) as llm:
        save_endpoint(admin, "saved", llm.endpoint)
        judged(admin, "saved", "run", name="first")
        judged(admin, replace(llm.endpoint, extra_body={"seed": 1}), "run", name="second")
        judged(admin, "saved", "run", name="first")
        assert reported() == "first@1"
        batches.use_in_reports(admin, "run", judges_on(admin, "run", "correctness")[1].id)
        question = get_question(admin, sit("one", judge="first").view.card.item.question_id)
        fix_golden(admin, "run", question, ["5 days"], answerable=True)
        wait_for(lambda: all(job.state == "done" for job in jobs.recent(admin)))
    assert reported() == "second@1"


def test_fixing_a_golden_answer_replaces_its_items_in_the_run_and_its_audit(admin, sit):
    with_approved_question(admin)
    grounded = {"judge": "judge", "rubric": "faithfulness", "label": "pass"}
    first = row(0, blind={"x": "pass"}, contexts=["0 days"])
    first["verdicts"].append(grounded)
    load(admin, [first, row(1)])
    load(admin, [row(0)], "other", set_name="run")
    draw_audit(admin, "run", 2)
    waiting = sit("waiting", show="second", answers=("a1", "a0"))
    question = get_question(admin, sit("one", show="all").view.card.item.question_id)

    said = fix_golden(admin, "run", question, ["5 days", ""], answerable=True).said

    assert "Items to rate again: 1." in said[0]
    fixed = exported(admin)["a0"]
    assert (fixed["golden_answer"], grades_of(fixed)) == ("5 days", [])
    assert [each["rubric"] for each in fixed["verdicts"]] == ["faithfulness"]
    assert exported(admin, "other")["a0"]["golden_answer"] == "0 days"
    assert [each["golden_answer"] for each in approved(admin)] == ["5 days"]
    waiting.session.skip(waiting.caller, waiting.session.item_id)
    assert waiting.view.card.item.case.golden.golden_answers == ("5 days",)
    waiting.session.leave()
    assert sorted(sit("two", mode="audit").skip_all()) == ["a0", "a1"]
    with pytest.raises(ConflictError):
        fix_golden(admin, "run", question, ["6 days"], answerable=True)


def test_the_judge_rates_the_affected_items_again_and_no_others(admin, sit):
    def finish():
        wait_for(lambda: all(job.state != "running" for job in jobs.recent(admin)))

    load(admin, [row(n, "unjudged") for n in range(3)])
    with LLMServer(
        lambda asked: verdict("fail" if "fortnight" in asked.prompt else "pass")
    ) as server:
        save_endpoint(admin, "llm", server.endpoint)
        batches.start(admin, batches.Batch("run", judge="llm"))
        finish()
        question = get_question(admin, sit("one").view.card.item.question_id)
        fix_golden(admin, "run", question, ["a fortnight"], answerable=True)
        finish()
        assert len(server.requests) == 4
    labels = [each["verdicts"][0]["label"] for each in exported(admin).values()]
    assert labels == ["fail", "pass", "pass"]


def test_a_reviewers_flag_sends_the_question_back_to_be_vetted(admin, sit):
    with_approved_question(admin)
    load(admin, [row(0)])
    one = sit("one")
    item = one.view.card.item
    flag_golden(one.caller, item.question_id, item.revision_id, "It is 5 days since May.")
    question = get_question(admin, item.question_id)
    assert (question.status, question.reason) == ("draft", "It is 5 days since May.")
    assert approved(admin) == []


def test_a_bad_case_goes_to_a_set_once(admin, sit):
    load(admin, [row(0)])
    golden = sit("one").view.card.item.case.golden
    added = send_to_set(admin, "regressions", as_draft(golden, list_runs(admin)[0], "a0"))
    assert (added.status, added.golden.origin) == ("draft", "failure")
    with pytest.raises(InputError, match="already"):
        send_to_set(admin, "regressions", replace(golden, question=golden.question.upper()))


def test_a_team_adds_its_own_causes(admin):
    for name in ("语气不当", " 语气不当 "):
        add_cause(admin, name)
    assert list_causes(admin)[3:] == ["refusal", "语气不当"]


def test_a_run_can_be_rated_on_golden_answers_that_came_later(admin):
    load(admin, [row(0, golden_answer=None), row(1, golden_answer=None), row(2)])
    golden = ({key: row(n)[key] for key in ("id", "question", "golden_answer")} for n in range(3))
    import_questions(admin, jsonl(*golden), "run")
    assert outdated_count(admin, "run") == 2
    catch_up(admin, "run")
    found = [(each["golden_answer"], len(each["verdicts"])) for each in exported(admin).values()]
    assert found == [("0 days", 0), ("1 days", 0), ("2 days", 1)]
    assert outdated_count(admin, "run") == 0


def test_the_expert_who_vets_a_flagged_question_reads_why(admin, sit, screen):
    with_approved_question(admin)
    load(admin, [row(0)])
    item = sit("one").view.card.item
    flag_golden(admin, item.question_id, item.revision_id, "It is five now")
    with_approved_question(admin)
    assert approved(admin) == []
    assert "It is five now" in screen("vet").error[0].value


def test_an_undone_grades_note_is_offered_again(admin, sit):
    load(admin, [row(0), row(1)])
    one = sit("one")
    one.grade("fail", note="No unit")
    assert one.view.undone is None
    one.undo()
    assert (one.view.card.mine, one.view.undone.note) == (None, "No unit")
