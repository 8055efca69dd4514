"""The example's files: sound questions, and verdicts that the local judge really gives."""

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
    graders = {(grade.reviewer, grade.blind) for row in rows for grade in row.grades}
    assert graders == {("sample (model-labelled)", False)}
    assert not all(row.grades for row in rows)


@pytest.mark.models
def test_the_verdicts_are_what_the_local_judge_says_today():
    saved = [row for run in RUNS for row in read(read_answers, run)]
    assert saved
    for row, fresh in zip(saved, judged(saved), strict=True):
        # Processors differ in the last digits of a model's output.
        expected = [
            replace(r.verdict, confidence=pytest.approx(r.verdict.confidence, abs=0.005))
            for r in fresh.verdicts
        ]
        assert [r.verdict for r in row.verdicts] == expected, "Run: python -m data.regenerate"
