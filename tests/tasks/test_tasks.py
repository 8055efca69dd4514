import json
from dataclasses import replace
from datetime import date

import duckdb
import pytest

import evalcore
from evalcore.domain.errors import ConflictError, ForbiddenError, InputError
from evalcore.domain.tasks import Assignment, Plan, Terms, Work
from evalcore.runtime.caller import Caller, owner
from evalcore.runtime.workspace import Workspace
from evalcore.runtime.workspace_files import DATABASE_FILE
from evalcore.workflows.accounts import accounts
from evalcore.workflows.admin import archive
from evalcore.workflows.admin.integrity import check_workspace
from evalcore.workflows.questions import drafting, question_table, vetting
from evalcore.workflows.questions.question_sets import list_sets
from evalcore.workflows.review.adjudication import adjudicate, list_conflicts
from evalcore.workflows.review.paired_audits import draw_paired_audit
from evalcore.workflows.review.plans import plan_of
from evalcore.workflows.tasks import api, giving, progress
from evalcore.workflows.transfer.question_import import import_questions
from tests.released.test_released import unpacked
from tests.support.paired import PairedReviewer, add_runs
from tests.support.review_samples import load, row
from tests.support.rows import jsonl


def own(admin, name, role="reviewer"):
    found = progress.own_tasks(Caller(admin.workspace, name, role))
    return [(each.left, each.minutes, each.at_own_pace) for each in found]


def test_people_share_a_selection_and_the_lead_follows_it(admin, sit):
    load(admin, [row(n) for n in range(30)])
    keys = tuple(f"a{n}" for n in range(19, -1, -1))
    given = api.add_task(admin, "grade", "run", ("Li", "Wu"), keys)
    assert api.add_task(admin, "grade", "run", ("Li", "Wu"), keys) == given
    assert (own(admin, "li"), own(admin, "Zhao")) == ([(10, None, False)], [])

    saved = giving.get_task(admin, given.id).work.selection
    li = sit("li", task=given.id, saved=saved)
    assert [li.grade("pass", seconds=45) for _ in range(6)] == list(keys[:6])
    assert (own(admin, "li"), own(admin, "Wu")) == ([(7, 6, True)], [(7, 6, False)])
    (found,) = progress.list_tasks(admin)
    assert (found.done, found.total, found.by) == (6, 20, {"Li": 6})

    li.session.leave()
    assert sit("Wu", task=given.id, saved=saved).grade_all() == list(keys[6:])
    assert (own(admin, "li"), api.list_tasks(admin)[0].done) == ([], 20)
    # The rest of the run was never theirs alone.
    assert len(sit("Zhao").skip_all()) == 10


def test_an_audit_is_drawn_with_its_task_and_only_once(admin, sit):
    load(admin, [row(n) for n in range(30)])
    work = Work("audit", run="run", rubrics=("correctness",))
    with pytest.raises(InputError, match="Draw it first"):
        giving.give(admin, work, Terms(Plan()))
    terms = Terms(Plan(2, assignments=(Assignment("Li"), Assignment("Wu"))))
    task = giving.give(admin, work, terms, to_draw=8)
    assert giving.give(admin, work, terms, to_draw=8) == task
    assert len(sit("Li", mode="audit", task=task.id).grade_all()) == 8
    assert (own(admin, "Li"), own(admin, "Wu")) == ([], [(8, None, False)])
    assert progress.progress_of(admin, task).done == 0
    giving.close_task(admin, task.id)
    assert (own(admin, "Wu"), plan_of(admin, "run", "correctness", audit=True)) == ([], Plan())


def test_a_task_asks_what_its_giver_meant_whatever_else_has_happened(admin, sit):
    load(admin, [row(n, blind={"Amy": "pass"} if n < 2 else None) for n in range(6)])
    audit = Work("audit", run="run", rubrics=("correctness",))
    giving.give(admin, audit, Terms(Plan(assignments=(Assignment("Amy"),))), to_draw=2)
    assert len(sit("Zhao").skip_all()) == 4

    again = giving.get_task(admin, api.add_task(admin, "grade", "run", ("Li",), ("a0", "a1")).id)
    assert own(admin, "Li")[0][0] == 2
    assert sit("Li", task=again.id, saved=again.work.selection).grade_all() == ["a0", "a1"]
    assert own(admin, "Li") == []

    api.add_task(admin, "grade", "run", ("Wu",))
    load(admin, [row(6, "unjudged")])
    assert own(admin, "Wu")[0][0] == 5


def test_a_paired_audit_is_given_once_it_is_drawn(admin, workspace, screen):
    add_runs(admin, 6, same=(0,))
    with pytest.raises(InputError, match="Draw it first"):
        api.add_task(admin, "audit", "new", (), against="base")
    draw_paired_audit(admin, "new", "base", 6)
    task = api.add_task(admin, "audit", "new", (), against="base")
    PairedReviewer(workspace, "Li").grade_all(most=2)
    (found,) = progress.list_tasks(admin)
    assert (found.done, found.total, found.by) == (4, 10, {"Li": 4})
    assert "paired_card" in screen("review", task=str(task.id)).session_state


def test_a_reviewer_may_vet_and_edit_only_the_questions_of_an_open_task(admin):
    rows = [{"id": f"q{n}", "question": f"Rule {n}?", "golden_answer": "Yes."} for n in range(3)]
    import_questions(admin, jsonl(*rows), "rules")
    reviewer = Caller(admin.workspace, "Li", "reviewer")
    first, second, other = (
        question_table.with_key(admin, list_sets(admin)[0].id, f"q{n}") for n in range(3)
    )
    with pytest.raises(ForbiddenError):
        vetting.approve(reviewer, first.id, first.seen)
    task = api.add_task(admin, "vet", "rules", ("Li",), ("q0", "q1"))

    edited = drafting.revise(reviewer, first.id, first.seen, replace(first.golden, question="Now?"))
    assert vetting.approve(reviewer, first.id, edited.seen).after.vetted_by == "Li"
    for act in (vetting.approve, lambda *a: drafting.revise(*a, other.golden)):
        with pytest.raises(ForbiddenError):
            act(reviewer, other.id, other.seen)
    with pytest.raises(ForbiddenError):
        vetting.approve(reviewer, question_id=other.id, seen=other.seen)
    with pytest.raises(ForbiddenError):
        question_table.approve_all(reviewer, {second.id: second.seen})
    (found,) = progress.list_tasks(admin)
    assert (found.done, found.total, found.by, own(admin, "Li")[0][0]) == (1, 2, {"Li": 1}, 1)

    giving.close_task(admin, task.id)
    with pytest.raises(ForbiddenError):
        vetting.approve(reviewer, second.id, second.seen)


def test_ties_are_given_to_experts_who_have_accounts(admin):
    load(admin, [row(n, blind={"one": "pass", "two": "fail"}) for n in range(3)])
    for name, role in (("lead", "admin"), ("Li", "reviewer"), ("Wu", "expert")):
        accounts.add_account(admin, name, role)
    for name, cause in (("Zhao", "no account"), ("Li", "only an expert")):
        with pytest.raises(InputError, match=cause):
            api.add_task(admin, "adjudicate", "run", (name,))
    assert api.add_task(admin, "adjudicate", "run", ("wu",)).people == ["Wu"]
    tied = list_conflicts(admin, "run", "correctness").tied
    adjudicate(
        Caller(admin.workspace, "Wu", "expert"), "run", "correctness", tied[0], "pass", "So."
    )
    (found,) = progress.list_tasks(admin)
    assert (found.done, found.total, found.by) == (1, 3, {"Wu": 1})
    assert own(admin, "Wu", "expert") == [(2, None, False)]


def test_a_change_stops_at_a_colleagues_and_a_task_goes_with_its_run(admin):
    load(admin, [row(0)])
    task = giving.get_task(admin, api.add_task(admin, "grade", "run", ("Li",), ("a0",)).id)
    theirs, mine = (replace(task.terms, instruction=text) for text in ("Theirs.", "Mine."))
    giving.change(admin, task.id, theirs, task.terms)
    with pytest.raises(ConflictError):
        giving.change(admin, task.id, mine, task.terms)
    assert giving.get_task(admin, task.id).terms == theirs
    archive.set_archived(admin, "run", "run", archived=True)
    assert own(admin, "Li") == []
    archive.purge(admin, "run", "run")
    assert check_workspace(admin) == []


def test_a_released_plan_becomes_a_task(tmp_path):
    (tmp_path / DATABASE_FILE).write_bytes(unpacked("007_leaks.duckdb.xz"))
    people = [{"reviewer": "Li", "categories": ["Leave"], "goal": 5}]
    with duckdb.connect(tmp_path / DATABASE_FILE) as database:
        database.execute(
            """INSERT INTO settings SELECT 'run/' || id || '/review-plan/faithfulness', ?
            FROM runs WHERE name = 'handbook-v1'""",
            [json.dumps({"reviewers": 2, "overlap": 0.25, "assignments": people})],
        )
    with Workspace(tmp_path) as workspace:
        plan = Plan(2, 0.25, (Assignment("Li", ("Leave",), 5),))
        assert plan_of(owner(workspace), "handbook-v1", "faithfulness") == plan
        assert [each.people for each in api.list_tasks(owner(workspace))] == [["Li"]]


def test_the_python_api_gives_lists_and_closes(tmp_path):
    with evalcore.open(tmp_path) as workspace:
        workspace.import_answers([row(n) for n in range(3)], "run")
        task = workspace.add_task("grade", "run", "Li", ids=["a1"], due=date(2030, 1, 2))
        assert (task.total, task.link) == (1, f"/review?task={task.id}")
        assert workspace.tasks() == [task]
        with pytest.raises(evalcore.NotFoundError, match="1 of those"):
            workspace.add_task("grade", "run", "Li", ids=["a1", "b7"])
        workspace.close_task(task.id)
        assert (workspace.tasks(), len(workspace.tasks(closed=True))) == ([], 1)
