"""Rows as the plain objects that an export writes. Fields with nothing to say are left out."""

from dataclasses import asdict
from datetime import UTC
from typing import Any

from evalcore.domain.questions import Golden
from evalcore.domain.rows import AnswerRow, QuestionRow, RecordedGrade, RecordedVerdict
from evalcore.formats.grids import Row

QUESTION_FIELDS = (
    *("id", "question", "golden_answer", "source_doc", "evidence", "category", "difficulty"),
    *("origin", "answerable", "held_out", "review_by"),
)


def of_question(row: QuestionRow) -> Row:
    vetted_at = (
        row.vetted_at and row.vetted_at.replace(tzinfo=row.vetted_at.tzinfo or UTC).isoformat()
    )
    return {
        **_golden(row.key, row.golden),
        **_given(status=row.status, vetted_by=row.vetted_by, vetted_at=vetted_at),
        "metadata": row.golden.metadata,
    }


def of_answer(row: AnswerRow) -> Row:
    answer = row.answer
    contexts = answer.contexts and [
        _given(text=context.text, source_doc=context.source_doc) for context in answer.contexts
    ]
    return {
        **_golden(row.question_key, row.golden),
        **_given(question_metadata=row.golden.metadata or None, answer_id=row.key),
        "answer": answer.text,
        **_given(
            second_answer=row.second_answer,
            contexts=None if contexts is None else list(contexts),
            error=answer.error,
            model=answer.model,
            latency_ms=answer.latency_ms,
            user_rating=answer.user_rating,
        ),
        "verdicts": [_verdict(verdict) for verdict in row.verdicts],
        "grades": [_grade(grade) for grade in row.grades],
        **_given(adjudications=[asdict(decision) for decision in row.adjudications] or None),
        "final": [{"rubric": f.rubric, "label": f.label, "source": f.source} for f in row.final],
        "metadata": answer.metadata,
    }


def _golden(key: str | None, golden: Golden) -> Row:
    evidence = [_given(source_doc=each.source_doc, quote=each.quote) for each in golden.evidence]
    return _given(
        id=key,
        question=golden.question,
        golden_answer=_one_or_list(golden.golden_answers),
        source_doc=_one_or_list(golden.source_docs),
        evidence=evidence or None,
        category=_one_or_list(golden.categories),
        difficulty=golden.difficulty,
        origin=golden.origin,
        answerable=golden.answerable,
        held_out=golden.held_out or None,
        review_by=golden.review_by.isoformat() if golden.review_by else None,
    )


def _verdict(recorded: RecordedVerdict) -> Row:
    verdict = recorded.verdict
    record: Row = {
        "judge": recorded.judge,
        "rubric": recorded.rubric,
        "label": verdict.label,
        "feedback": verdict.feedback,
    }
    if verdict.outcome != "scored":
        record["outcome"] = verdict.outcome
    for detail in ("reason", "score", "confidence"):
        if (value := getattr(verdict, detail)) is not None:
            record[detail] = value
    if verdict.claims:
        record["claims"] = [_given(**asdict(claim)) for claim in verdict.claims]
    return record


def _grade(grade: RecordedGrade) -> Row:
    return _given(
        reviewer=grade.reviewer,
        rubric=grade.rubric,
        label=grade.label,
        blind=grade.blind,
        note=grade.note,
        causes=list(grade.causes) or None,
    )


def _one_or_list(values: tuple[str, ...]) -> str | list[str] | None:
    return values[0] if len(values) == 1 else list(values) or None


def _given(**fields: Any) -> Row:
    return {name: value for name, value in fields.items() if value is not None}
