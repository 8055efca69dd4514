"""Questions and reviewed answers on their way out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from evalcore.domain.files import File
from evalcore.domain.questions import Status
from evalcore.domain.rows import AnswerRow, FinalLabel, QuestionRow
from evalcore.formats.writing import write_answers, write_questions
from evalcore.store import questions, recorded, runs, sets
from evalcore.workflows.caller import Caller, workflow


@dataclass(frozen=True, slots=True)
class Exported:
    """`messages` say what the format had to leave out."""

    file: File
    rows: int
    messages: tuple[str, ...]


@workflow("expert", route="questions/export")
def export_questions(
    caller: Caller,
    set_name: str,
    status: Status | Literal["all"] = "approved",
    format: str = "jsonl",
) -> Exported:
    """A set's questions, with who vetted each and when."""
    with caller.db.read() as sql:
        chosen = sets.named(sql, set_name)
        found = questions.in_set(sql, chosen.id, None if status == "all" else status)
    rows = [QuestionRow(q.golden, q.key, q.status, q.vetted_by, q.vetted_at) for q in found]
    written = write_questions(rows, format, chosen.name)
    return Exported(written.file, len(rows), written.left_out)


@workflow("expert", route="reviews/export")
def export_reviews(caller: Caller, run_name: str, format: str = "jsonl") -> Exported:
    """Every answer of a run, with its verdicts, grades and final labels."""
    with caller.db.read() as sql:
        run = runs.named(sql, run_name)
        verdicts, grades = recorded.verdicts(sql, run.id), recorded.grades(sql, run.id)
        adjudications, rivals = recorded.adjudications(sql, run.id), recorded.rivals(sql, run.id)
        answers = runs.answers_in(sql, run.id)
    rows = []
    for saved in answers:
        golden, answer = saved.case.golden, saved.case.answer
        row = AnswerRow(
            replace(golden, metadata={}),
            replace(answer, metadata=golden.metadata | answer.metadata),
            saved.question_key,
            saved.key,
            rivals.get(saved.id, saved.case.second_answer),
            tuple(verdicts.get(saved.id, ())),
            tuple(grades.get(saved.id, ())),
            tuple(adjudications.get(saved.id, ())),
        )
        rows.append(replace(row, final=tuple(_final_labels(row))))
    written = write_answers(rows, format, f"{run.name}-reviews")
    return Exported(written.file, len(rows), written.left_out)


def _final_labels(row: AnswerRow) -> Iterator[FinalLabel]:
    """An adjudication, else the reviewers' majority, else the last verdict. A tie has none."""
    settled = {each.rubric: each.label for each in row.adjudications}
    judged = {each.rubric: each.verdict.label for each in row.verdicts if each.verdict.label}
    votes: dict[str, dict[str, str]] = {}
    for grade in row.grades:
        votes.setdefault(grade.rubric, {})[grade.reviewer] = grade.label
    for rubric in sorted({*settled, *judged, *votes}):
        if rubric in settled:
            yield FinalLabel(rubric, settled[rubric], "people")
        elif rubric in votes:
            (label, count), *others = Counter(votes[rubric].values()).most_common(2)
            if not others or others[0][1] < count:
                yield FinalLabel(rubric, label, "people")
        else:
            yield FinalLabel(rubric, judged[rubric], "judge")
