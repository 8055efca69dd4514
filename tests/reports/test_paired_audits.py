import json

import pytest

from evalcore.domain.errors import ConflictError, InputError
from evalcore.judges.rubrics import BUILT_IN
from evalcore.store import archive, integrity, items
from evalcore.workflows.agreement.report_card import measure_agreement
from evalcore.workflows.reports import comparison_wording
from evalcore.workflows.reports.decision import decide
from evalcore.workflows.reports.gate import gate_run
from evalcore.workflows.reports.report import compare_runs
from evalcore.workflows.review.audit_requests import audit_progress, request_audit
from evalcore.workflows.review.paired_audits import draw_paired_audit, paired_progress
from evalcore.workflows.transfer.answer_import import import_answers
from tests.support.judging import add_run
from tests.support.paired import PairedReviewer, add_runs, answers
from tests.support.rows import jsonl

CORRECTED = "correctness_corrected"


def compared(admin, runs=("base", "new"), metrics=(CORRECTED,)):
    return compare_runs(admin, *runs, metrics=metrics)


def failed(gate):
    return [check.name for check in gate.checks if not check.passed]


def test_people_correct_the_judge_a_round_at_a_time(admin, workspace):
    add_runs(admin, 60, base_wrong=range(20), same=range(40, 60))
    before = decide(compared(admin, metrics=["correctness", CORRECTED]))
    assert (before.answer, before.by_people, before.draw) == ("better", False, 30)
    assert "by the judge alone, on 60 of 60 questions" in before.sentence

    assert draw_paired_audit(admin, "new", "base", 12, seed=1, seen=0) == 12
    with pytest.raises(ConflictError):
        draw_paired_audit(admin, "new", "base", 12, seen=0)
    reviewer = PairedReviewer(workspace)
    seen = reviewer.grade_all(most=11)
    half = compared(admin)
    assert CORRECTED not in half.metrics
    assert decide(half).is_open
    progress = paired_progress(admin, "new", "base", "correctness")
    assert (progress.drawn, progress.finished) == (12, 11)
    assert set(progress.waiting) == {side.item.id for side in reviewer.view.sides}

    seen += reviewer.grade_all()
    assert {left.split()[2] for left, _ in seen} == {"base", "new"}
    assert all(int(left.split()[1]) < 40 for left, _ in seen)
    found = compared(admin)
    first = found.metrics[CORRECTED]
    assert (first.difference.value, first.difference.n) == (pytest.approx(20 / 60), 12)
    assert (first.outcome, first.worse, first.base.value) == ("better", 0, None)
    assert "corrected by people on 12 of 60 questions" in decide(found).sentence
    turned = compared(admin, ("new", "base")).metrics[CORRECTED]
    assert (turned.outcome, turned.difference.high) == (
        "worse",
        pytest.approx(-first.difference.low),
    )

    # Both draws are one round, which counts only when it is finished. The first stands until then.
    assert [draw_paired_audit(admin, "base", "new", 2) for _ in range(2)] == [2, 2]
    reviewer = PairedReviewer(workspace)
    reviewer.grade_all(most=2)
    assert compared(admin).metrics[CORRECTED] == first
    reviewer.grade_all()
    found = compared(admin)
    assert (found.metrics[CORRECTED].difference.n, found.audits["correctness"].rounds) == (16, 2)

    with admin.db.write() as sql:
        assert not list(integrity.broken_rules(sql))
        archive.purge(sql, "run", archive.listed(sql, "run", archived=False)["base"])
        assert sql.value("SELECT count(*) FROM paired_strata") == 0


def test_people_can_compare_runs_that_no_judge_has_rated(admin, workspace):
    for run, wrong in (("base", range(9)), ("new", ())):
        add_run(admin, [each | {"verdicts": []} for each in answers(run, 10, wrong)], run)
    decided = decide(compare_runs(admin, "base", "new"))
    assert (decided.answer, decided.rubric, decided.draw) == ("unknown", "correctness", 10)
    draw_paired_audit(admin, "new", "base", 8)
    PairedReviewer(workspace).grade_all()
    decided = decide(compare_runs(admin, "base", "new", metrics=[CORRECTED]))
    assert (decided.answer, decided.by_people, decided.next_step) == ("better", True, None)


def test_paired_grades_leave_a_runs_own_figures_alone(admin, workspace):
    add_runs(admin, 12, base_wrong=range(4))
    draw_paired_audit(admin, "new", "base", 11, seed=1)
    PairedReviewer(workspace).grade_all()
    assert measure_agreement(admin, "base").n == 0
    request_audit(admin, "base", 12, seed=1)
    own = measure_agreement(admin, "base")
    assert (own.n, own.pass_rate.corrected.value) == (0, None)
    # Nobody is asked twice: the grades count as the run's own audit reaches them.
    assert audit_progress(admin, "base").rubrics["correctness"].finished == 11


def test_a_failure_counts_against_its_system_and_needs_no_grade(admin, workspace):
    add_run(admin, answers("base", 4, same=[3]), "base", "doors")
    rows = answers("new", 4, same=[3])
    for each in rows[:3]:
        each.update(answer=None, error="timeout", verdicts=[])
    add_run(admin, rows, "new", "doors")
    draw_paired_audit(admin, "new", "base", 9)
    assert len(paired_progress(admin, "new", "base", "correctness").waiting) == 3
    PairedReviewer(workspace).grade_all()
    assert compared(admin).metrics[CORRECTED].difference.value == -0.75
    with pytest.raises(InputError, match="nothing left to draw"):
        request_audit(admin, "new", 5, against="base")


def test_judging_again_or_adding_questions_does_not_change_what_a_sample_stands_for(
    admin, workspace
):
    add_runs(admin, 16, base_wrong=range(4))
    draw_paired_audit(admin, "new", "base", 6, seed=1)
    PairedReviewer(workspace).grade_all()
    for run, wrong in (("base", range(4)), ("new", ())):
        add_run(admin, answers(run, 32, wrong, judged_wrong=range(0, 32, 2)), run, "doors")
    found = compared(admin).metrics[CORRECTED]
    assert (found.difference.value, found.outcome) == (4 / 32, "within_noise")
    assert found.difference.high - found.difference.low > 1


def import_samples(admin, base_graded, new_graded, *, random_sample=True, **new):
    for run, graded, more in (("base", base_graded, {}), ("new", new_graded, new)):
        rows = jsonl(*answers(run, 80, graded=graded, **more))
        import_answers(admin, rows, run, "doors", random_sample)


def test_two_imported_samples_are_a_paired_audit_that_can_fail_the_gate(admin, workspace):
    sample = range(0, 80, 2)
    import_samples(admin, sample, sample, wrong=range(40), judged_wrong=())
    found = compared(admin)
    change = found.metrics[CORRECTED]
    assert (change.base.value, change.new.value, change.difference.value) == (1, 0.5, -0.5)
    assert (change.outcome, found.audits["correctness"].source) == ("worse", "imported")
    assert failed(gate_run(admin, "new", "base")) == [f"{CORRECTED} against the baseline"]
    draw_paired_audit(admin, "new", "base", 4)
    assert compared(admin).metrics[CORRECTED] == change
    PairedReviewer(workspace).grade_all()
    assert compared(admin).metrics[CORRECTED].difference.n == 44


def test_samples_of_different_questions_are_no_paired_audit(admin):
    import_samples(admin, range(40), range(20, 60))
    assert CORRECTED not in compared(admin).metrics


def test_fully_graded_runs_get_the_difference_but_only_a_warning_from_the_gate(admin):
    everything = range(80)
    import_samples(
        admin, everything, everything, random_sample=False, wrong=range(20), judged_wrong=()
    )
    assert compared(admin).metrics[CORRECTED].difference.value == -0.25
    gate = gate_run(admin, "new", "base")
    assert gate.passed
    assert any("is worse than" in warning for warning in gate.warnings)


@pytest.mark.parametrize(("sample", "passes"), [(range(0, 80, 2), True), (range(0, 80, 20), False)])
def test_people_overrule_a_fall_only_when_they_rule_it_out(admin, sample, passes):
    import_samples(admin, sample, sample, judged_wrong=range(24))
    assert gate_run(admin, "new", "base").passed == passes


def test_people_have_a_win_rate_beside_the_judges(admin, sit):
    add_runs(admin, 5)
    with admin.db.write() as sql:
        ids = archive.listed(sql, "run", archived=False)
        items.ensure(sql, ids["base"], BUILT_IN["pairwise"], ids["new"])
    labels = iter(["second", "second", "tie", "first"])
    sit("r1", "base", rubric="pairwise").grade_all(lambda _: next(labels), most=4)
    found = compared(admin)
    wins = found.people_pairwise
    assert (wins.new, wins.base, wins.ties, wins.unscored, wins.share.value) == (2, 1, 1, 1, 0.625)
    assert "On the 4 of 5 pairs" in comparison_wording.people_wins(found)[0]


def test_the_commands_draw_and_report(command, tmp_path):
    for run, wrong in (("base", range(8)), ("new", ())):
        path = tmp_path / f"{run}.jsonl"
        path.write_bytes(jsonl(*answers(run, 20, wrong, graded=range(0, 20, 2))).content)
        command("import", "answers", path, "--run", run, "--set", "doors", "--random-sample")
    metrics = json.loads(command("compare", "base", "new", "--json").stdout)["metrics"]
    assert metrics[CORRECTED].keys() == metrics["correctness"].keys()
    said = command("audit", "--run", "new", "--against", "base", "--size", 4, "--seed", 7).stdout
    assert "drew 4 with seed 7. 10 of the audit's 14 questions are graded" in said
    assert "/review?run=new&against=base&mode=paired&rubric=correctness" in said
    said = command("compare", "base", "new", "--metric", CORRECTED).stdout
    assert "corrected by people on 10 of 20" in said
    assert "of the audit's 13 answers" in command("audit", "--run", "new", "--size", 3).stdout
