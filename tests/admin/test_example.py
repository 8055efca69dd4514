import pytest

from evalcore.domain.errors import InputError, NotFoundError
from evalcore.domain.files import File
from evalcore.store import archive as stored
from evalcore.workflows.admin import archive, example, overview
from evalcore.workflows.admin.integrity import check_workspace
from evalcore.workflows.agreement.report_card import measure_agreement
from evalcore.workflows.documents.documents import document_texts, import_documents
from evalcore.workflows.questions import question_sets
from evalcore.workflows.reports.gate import gate_run
from evalcore.workflows.reports.report import compare_runs
from evalcore.workflows.review.queues import Selection, queue_for, table_to_review
from evalcore.workflows.runs import run_list
from evalcore.workflows.transfer import exports
from evalcore.workflows.transfer.answer_import import import_answers
from evalcore.workflows.transfer.question_import import import_questions
from tests.support.judging import judged
from tests.support.llm_server import LLMServer, verdict
from tests.support.row_counts import rows_by_table
from tests.support.rows import jsonl, rows_of


@pytest.fixture
def loaded(admin):
    example.load_if_new(admin)
    return admin


def screens(caller, language="en"):
    return [step.screen for step in overview.stand(caller, language).steps]


def test_the_example_opens_in_the_visitors_language(loaded):
    for language, set_name, run in (
        ("en", "Example handbook", "handbook-v2"),
        ("zh", "示例员工手册", "员工手册-v2"),
    ):
        standing = overview.stand(loaded, language)
        assert (standing.sets[0].name, standing.sets[0].stale) == (set_name, 0)
        assert standing.runs[0].graded == standing.runs[0].judged == standing.runs[0].answers
        first = standing.steps[0]
        assert (first.screen, first.query) == ("agreement", {"run": run, "rubric": "correctness"})
    assert check_workspace(loaded) == []


def test_a_first_visit_gets_a_definite_conclusion_and_a_true_pass_rate(loaded):
    for language in ("en", "zh"):
        later, earlier = (each.name for each in overview.stand(loaded, language).runs[:2])
        report = measure_agreement(loaded, later)
        assert (report.covers, report.basis) == ("run", "blind")
        assert report.conclusion.decision in ("trust", "distrust")
        before = measure_agreement(loaded, earlier).pass_rate.corrected
        assert before.low < before.value < report.pass_rate.corrected.value < 1
        comparison = compare_runs(loaded, earlier, later)
        assert comparison.metrics["correctness"].outcome == "better"
        assert "token_f1" in comparison.set_aside


def test_a_visitor_has_answers_to_grade_blind(loaded):
    for language in ("en", "zh"):
        run = example.run_to_grade(language)
        audit = Selection(run, mode="audit")
        table = table_to_review(loaded, audit)
        wanted = queue_for(loaded, table, audit).wanted
        assert len(wanted) == 10
        assert not table.votes["item_id"].isin(wanted).any()


def test_removing_it_leaves_nothing_and_it_stays_away(loaded):
    example.remove(loaded)
    example.load_if_new(loaded)
    assert not example.is_loaded(loaded)
    assert rows_by_table(loaded.db).keys() == {"migrations", "settings"}


def test_removing_it_keeps_what_people_added(loaded):
    import_questions(loaded, jsonl({"question": "Is there a gym?"}), "Example handbook")
    import_questions(loaded, jsonl({"question": "Ours"}), "own")
    import_documents(loaded, [File("Leave.md", b"Our own leave policy.")])
    assert "archive" in example.remove(loaded)
    assert [each.name for each in question_sets.list_sets(loaded)] == ["own"]
    assert document_texts(loaded) == {"Leave.md": "Our own leave policy."}
    archive.set_archived(loaded, "set", "Example handbook", archived=False)
    assert b"gym" in exports.export_questions(loaded, "Example handbook", "all").file.content


def test_removing_it_keeps_verdicts_that_were_paid_for(loaded):
    with LLMServer(lambda _: verdict("pass")) as llm:
        judged(loaded, llm.endpoint, "handbook-v1")
    assert "archive" in example.remove(loaded)
    assert "handbook-v1" in archive.names(loaded, "run", archived=True)


def test_a_workspace_with_data_gets_no_example(admin):
    import_questions(admin, jsonl({"question": "Ours"}), "own")
    example.load_if_new(admin)
    assert [each.name for each in question_sets.list_sets(admin)] == ["own"]


def test_home_leads_through_the_loop_a_step_at_a_time(loaded):
    def stage():
        return next(
            (e.step.screen for e in overview.stand(loaded, "en").stages if not e.done), None
        )

    assert stage() == "documents"
    import_documents(loaded, [File("rules.txt", b"Five days.")])
    assert stage() == "draft"
    row = {"question": "How long?", "answer_id": "a", "answer": "Five days"}
    import_questions(loaded, jsonl({"question": "How long?"}), "set")
    assert stage() == "vet"
    for more, step in (({}, "judge"), ({"verdict": "pass"}, "review"), ({"grade": "fail"}, None)):
        import_answers(loaded, jsonl(row | more), "run", "set")
        assert stage() == step
    assert screens(loaded)[0] == "agreement"


def test_an_archived_run_is_hidden_and_comes_back_whole(loaded):
    before = exports.export_reviews(loaded, "handbook-v1").file
    archive.set_archived(loaded, "run", "handbook-v1", archived=True)
    assert "handbook-v1" not in [each.name for each in run_list.list_runs(loaded)]
    with pytest.raises(InputError, match="archived"):
        exports.export_reviews(loaded, "handbook-v1")
    archive.set_archived(loaded, "run", "handbook-v1", archived=False)
    assert exports.export_reviews(loaded, "handbook-v1").file == before


def test_purging_takes_only_what_is_archived_and_only_its_own_rows(loaded):
    other = exports.export_reviews(loaded, "handbook-v2").file
    with pytest.raises(NotFoundError, match="not in the archive"):
        archive.purge(loaded, "run", "handbook-v1")
    archive.set_archived(loaded, "set", "Example handbook", archived=True)
    with pytest.raises(InputError, match="handbook-v1, handbook-v2"):
        archive.purge(loaded, "set", "Example handbook")
    archive.set_archived(loaded, "run", "handbook-v1", archived=True)
    archive.purge(loaded, "run", "handbook-v1")
    assert archive.names(loaded, "run", archived=True) == []
    assert exports.export_reviews(loaded, "handbook-v2").file == other
    assert check_workspace(loaded) == []


def test_a_purged_documents_questions_stay_stale(loaded):
    archive.set_archived(loaded, "document", "Leave.md", archived=True)
    archive.purge(loaded, "document", "Leave.md")
    stale = rows_of(exports.export_questions(loaded, "Example handbook", "stale").file.content)
    assert stale
    assert all("Leave.md" in row["source_doc"] for row in stale)
    assert screens(loaded)[0] == "vet"


def test_purging_knows_every_column_that_points_at_a_row(admin):
    # Judges, logs and versions of a set outlive, or go with, what points at them.
    # A conversation's id is the system's own text, and points at no row.
    harmless = {"judge_id", "log_id", "set_version_id", "conversation_id"}
    with admin.db.read() as sql:
        columns = sql.column("SELECT column_name FROM duckdb_columns() WHERE NOT internal")
    assert {name for name in columns if name.endswith("_id")} <= stored.POINTERS.keys() | harmless


def test_longer_and_better_answers_pass_the_gate_unless_a_limit_names_their_wording(loaded):
    runs = "员工手册-v2", "员工手册-v1"
    gate = gate_run(loaded, *runs)
    assert gate.passed
    assert any("token_f1" in warning for warning in gate.warnings)
    named = gate_run(loaded, *runs, minimums={"token_f1": 0})
    assert [check.name for check in named.checks if not check.passed] == [
        "token_f1 against the baseline"
    ]
