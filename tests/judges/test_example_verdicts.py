"""The example's files: sound questions, and verdicts that the local judge really gives."""

import random
from dataclasses import replace

import pytest

from data.regenerate import RUNS, judged
from evalcore.domain.files import File
from evalcore.formats.reading import read_answers, read_questions


def read(reader, path):
    return reader(File(path.name, path.read_bytes()))


@pytest.mark.parametrize("run", RUNS, ids=lambda path: path.stem)
def test_a_run_answers_the_approved_questions_and_quotes_the_documents(run):
    folder = run.parents[1]
    documents = {p.name: p.read_text(encoding="utf-8") for p in (folder / "documents").iterdir()}
    questions = read(read_questions, folder / "questions.jsonl")
    rows = read(read_answers, run)

    approved = {row.key: row.golden for row in questions if row.status == "approved"}
    assert {row.question_key: row.golden for row in rows} == approved
    for evidence in (each for row in questions for each in row.golden.evidence):
        assert documents[evidence.source_doc].count(evidence.quote) == 1
    for context in (each for row in rows for each in row.answer.contexts):
        assert context.text in documents[context.source_doc]
        assert context.score is not None


@pytest.mark.parametrize("run", RUNS, ids=lambda path: path.stem)
def test_the_sample_grades_are_a_models_and_stand_for_the_run(run):
    rows = read(read_answers, run)
    graded = {place for place, row in enumerate(rows) if row.grades}
    size = 30 if run.stem.endswith("v1") else len(rows)
    assert graded == set(random.Random(1).sample(range(len(rows)), size))

    for row in rows:
        for grade in row.grades:
            assert grade.reviewer in ("sample (model-labelled)", "示例（模型标注）")
            failed = grade.label == "fail"
            assert bool(grade.note) == failed
            assert bool(grade.marks) == (failed and grade.rubric == "faithfulness")
            if grade.rubric == "completeness":
                assert tuple(point.text for point in grade.points) == row.golden.key_points
                assert all(point.covered for point in grade.points) != failed


@pytest.mark.models
def test_the_verdicts_are_what_the_local_judge_says_today():
    # A change to the judge moves most confidences, so every seventh answer is enough to see it.
    saved = [row for run in RUNS for row in read(read_answers, run)][::7]
    assert saved
    for row, fresh in zip(saved, judged(saved), strict=True):
        # Processors differ in the last digits of a model's output.
        expected = [
            replace(r.verdict, confidence=pytest.approx(r.verdict.confidence, abs=0.005))
            for r in fresh.verdicts
        ]
        assert [r.verdict for r in row.verdicts] == expected, "Run: python -m data.regenerate"
