"""Answers go to the right question, and importing into a run again loses none of its work."""

import pytest

from evalcore.domain.answers import Answer
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.ratings import Verdict
from evalcore.formats.writing import ANSWER_FORMATS, OWN_FORMATS
from evalcore.store import audits, integrity, items, run_progress, runs, verdicts
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.questions import question_sets, question_table
from evalcore.workflows.review.follow_up import fix_golden
from evalcore.workflows.transfer.answer_import import import_answers
from evalcore.workflows.transfer.answer_plan import Destination
from evalcore.workflows.transfer.exports import export_reviews
from evalcore.workflows.transfer.import_preview import Choices, answer_effects
from evalcore.workflows.transfer.question_import import import_questions
from tests.support.rows import jsonl, rows_of

QUESTIONS = [
    {"id": "1", "question": "年假有几天？", "golden_answer": "十天"},
    {"id": "2", "question": "工资哪天发？", "golden_answer": "十号"},
    {"id": "3", "question": "How do I reset my password?", "golden_answer": "Ask IT"},
]
RATINGS = {
    "verdicts": [{"judge": "j", "rubric": "correctness", "label": "pass", "feedback": "fine"}],
    "grades": [{"reviewer": "r1", "label": "fail", "note": "too few"}],
    "adjudications": [{"reviewer": "e1", "label": "fail", "reason": "see the handbook"}],
}
ANSWERS = [
    {"id": "1", "answer": "十夭", "contexts": [{"text": "十天", "source_doc": "a.txt"}], **RATINGS},
    {"id": "2", "answer": "十号", "grades": [{"reviewer": "r1", "label": "pass"}]},
    {"id": "3", "error": "timeout"},
]
CORRECTED = [{"id": "1", "answer": "十天"}, *ANSWERS[1:]]


@pytest.fixture(autouse=True)
def _a_set_that_stays_sound(admin):
    import_questions(admin, jsonl(*QUESTIONS), "hr", approve=True)
    yield
    with admin.db.read() as sql:
        assert list(integrity.broken_rules(sql)) == []


def reviews(caller, name="run"):
    return rows_of(export_reviews(caller, name).file.content)


def row_counts(caller):
    tables = ("revisions", "answers", "items", "verdicts", "grades", "adjudications", "judges")
    with caller.db.read() as sql:
        return {table: sql.value(f"SELECT count(*) FROM {table}") for table in tables}


def fix(caller):
    question = question_table.with_key(caller, question_sets.list_sets(caller)[0].id, "1")
    fix_golden(caller, "run", question, ["十五天"], True)


def pair_with(caller, rival, label):
    rows = [{"id": each["id"], "answer": f"{rival} says"} for each in QUESTIONS]
    import_answers(caller, jsonl(*rows), rival, "hr")
    rubric = list_rubrics(caller)["pairwise"]
    with caller.db.write() as sql:
        run_id = runs.named(sql, "run").id
        items.ensure(sql, run_id, rubric, runs.named(sql, rival).id)
        judge = verdicts.judge_version(sql, "llm", "pairwise", "llm", {}, caller.name)
        for item_id in items.ids_by_answer(sql, run_id, "pairwise").values():
            verdicts.add(sql, [(item_id, judge.id, Verdict(rubric.labels[label]))])
            sql.add(
                "grades", item_id=item_id, reviewer="r1", label=rubric.labels[label], blind=True
            )
    return rubric.labels[label]


def test_a_files_own_numbers_do_not_lead_to_other_questions(admin):
    text = (
        "编号,问题,回答\n1,工资哪天发？,a\n2,How many days of leave do I get?,b\n"
        "3,How can I reset my password,c\n"
    )
    file = File("a.csv", text.encode())
    shown = answer_effects(admin, file, Choices(), Destination("run", "hr"))
    imported = import_answers(admin, file, "run", "hr")
    saved = [(row["question"], row["answer"]) for row in reviews(admin)]
    assert saved == [
        ("工资哪天发？", "a"),
        ("How many days of leave do I get?", "b"),
        ("How do I reset my password?", "c"),
    ]
    assert [(row.golden.question, row.answer.text) for row in shown.first_rows] == saved
    assert shown.warnings == imported.messages[1:]
    assert "for another question: 2." in shown.warnings[1]
    assert import_answers(admin, file, "run").known == 3


def test_a_corrected_file_is_pointed_out(admin):
    import_answers(admin, jsonl(*ANSWERS), "run", "hr")
    (warning,) = answer_effects(
        admin, jsonl(*CORRECTED), Choices(), Destination("run", None)
    ).warnings
    imported = import_answers(admin, jsonl(*CORRECTED), "run")
    assert "answered differently: 1." in warning
    assert (imported.added, imported.replaced, imported.messages[1]) == (1, 0, warning)


def test_replacing_keeps_the_old_work_as_history_and_the_audit_whole(admin):
    import_answers(admin, jsonl(*ANSWERS), "run", "hr", random_sample=True)
    before = reviews(admin)
    imported = import_answers(admin, jsonl(*CORRECTED), "run", replace=True)
    assert (imported.added, imported.known, imported.replaced) == (0, 2, 1)
    assert "1 verdict and 1 grade stop counting" in imported.messages[1]
    first, *others = reviews(admin)
    assert (first["answer"], first["grades"], first["final"]) == ("十天", [], [])
    (old,) = first["retired_ratings"]
    assert old["answer"] == "十夭"
    assert all(old[name] == before[0][name] for name in RATINGS)
    assert others == before[1:]
    with admin.db.read() as sql:
        assert len(audits.members(sql, runs.named(sql, "run").id, "correctness")) == 2
    assert import_answers(admin, jsonl(*CORRECTED), "run").known == 3
    assert import_answers(admin, jsonl(*ANSWERS), "run").added == 1
    assert import_answers(admin, jsonl(*ANSWERS), "run").added == 0


def test_a_changed_answer_under_its_own_id_is_refused_unless_it_replaces(admin):
    first, second = (jsonl({"id": "1", "answer_id": "a", "answer": text}) for text in "xy")
    import_answers(admin, first, "run", "hr")
    shown = answer_effects(admin, second, Choices(), Destination("run", None))
    with pytest.raises(InputError, match="--replace") as refusal:
        import_answers(admin, second, "run")
    assert (shown.changed, shown.problem) == (1, refusal.value.message)
    import_answers(admin, second, "run", replace=True)
    assert [row["answer"] for row in reviews(admin)] == ["y"]


@pytest.mark.parametrize("carried", [False, True])
def test_ratings_from_before_a_fix_are_history_and_no_file_revives_them(admin, carried):
    import_answers(admin, jsonl(*ANSWERS), "earlier" if carried else "run", "hr")
    import_answers(admin, jsonl(ANSWERS[0] | {"grades": [], "adjudications": []}), "run", "hr")
    earlier = export_reviews(admin, "run").file
    fix(admin)
    for file in (earlier, jsonl(*ANSWERS)):
        import_answers(admin, file, "run")
    row = reviews(admin)[0]
    (old,) = row["retired_ratings"]
    assert (row["golden_answer"], row["grades"], row["final"]) == ("十五天", [], [])
    assert (old["golden_answer"], old["answer"]) == ("十天", "十夭")
    assert old["grades"][0]["note"] == "too few"
    assert old["adjudications"][0]["reason"] == "see the handbook"


def test_every_pairing_is_exported_and_outlives_a_rivals_correction(admin):
    import_answers(admin, jsonl(*ANSWERS), "run", "hr")
    labels = [pair_with(admin, "b", 0), pair_with(admin, "c", 1)]
    row = reviews(admin)[1]
    assert [
        (p["against"], p["second_answer"], p["grades"][0]["label"]) for p in row["pairings"]
    ] == [
        ("b", "b says", labels[0]),
        ("c", "c says", labels[1]),
    ]
    assert (row["second_answer"], row["grades"][-1]["label"]) == ("c says", labels[1])
    import_answers(admin, jsonl({"id": "2", "answer": "b now says"}), "b", replace=True)
    row = reviews(admin)[1]
    assert {p["second_answer"] for p in row["pairings"]} == {"b now says", "c says"}
    assert [(old["against"], old["second_answer"]) for old in row["retired_ratings"]] == [
        ("b", "b says")
    ]


def test_a_verdict_on_a_failure_is_not_shown_with_the_later_answer(admin):
    import_answers(
        admin, jsonl(QUESTIONS[2] | ANSWERS[2] | {"verdicts": [{"label": "fail"}]}), "run", "hr"
    )
    with admin.db.write() as sql:
        (failed,) = runs.answers_in(sql, runs.named(sql, "run").id)
        run_progress.replace_failure(sql, failed.id, Answer("Ask IT"))
    assert reviews(admin)[0]["retired_ratings"][0]["answer"] is None


@pytest.mark.parametrize("format", ANSWER_FORMATS)
def test_a_runs_own_export_changes_nothing_in_any_state(admin, sit, format):
    def undo_a_grade():
        reviewer = sit("r2", mode="spot")
        reviewer.grade("pass")
        reviewer.undo()

    import_answers(admin, jsonl(ANSWERS[1]), "earlier", "hr")
    ungraded = {"id": "2", "answer": "十号", "answer_id": "carried"}
    steps = [
        lambda: import_answers(admin, jsonl(ANSWERS[0], ungraded, ANSWERS[2]), "run", "hr"),
        undo_a_grade,
        lambda: (pair_with(admin, "b", 0), pair_with(admin, "c", 1)),
        lambda: fix(admin),
        lambda: import_answers(admin, jsonl(CORRECTED[0]), "run", replace=True),
    ]
    for step in steps:
        step()
        before = reviews(admin), row_counts(admin)
        import_answers(admin, export_reviews(admin, "run", format).file, "run")
        assert (reviews(admin), row_counts(admin)) == before
    assert before[0][1]["grades"][0]["rubric"] == "correctness"


@pytest.mark.parametrize("format", OWN_FORMATS)
def test_history_does_not_become_labels_in_a_new_run(admin, format):
    import_answers(admin, jsonl(*ANSWERS), "run", "hr")
    fix(admin)
    imported = import_answers(admin, export_reviews(admin, "run", format).file, "copy")
    assert "not imported: retired_ratings." in imported.messages[-1]
    row = reviews(admin, "copy")[0]
    assert (row["grades"], row["verdicts"], row["final"], row["metadata"]) == ([], [], [], {})


def test_a_grade_in_an_earlier_run_does_not_enter_the_history_of_a_replaced_answer(admin):
    def bring(run, answer, note=None, **options):
        grades = [{"reviewer": "one", "rubric": "correctness", "label": "fail", "note": note}]
        row = {"answer_id": "a", "question": "Why?", "answer": answer}
        import_answers(admin, jsonl(row | {"grades": grades if note else []}), run, "s", **options)

    bring("early", "So.")
    bring("late", "So.", "Its own note.")
    bring("late", "Because.", replace=True)
    bring("early", "So.", "Written afterwards.")
    content = export_reviews(admin, "late").file.content.decode()
    assert ("Its own note." in content, "Written afterwards." in content) == (True, False)
