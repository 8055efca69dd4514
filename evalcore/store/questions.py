"""Questions, their revisions and the decisions on them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from evalcore.domain.questions import Evidence, Golden, Question, Status
from evalcore.store.sql import Sql, as_json

GOLDEN_COLUMNS = """r.question, r.golden_answers, r.source_docs, r.evidence, r.categories,
    r.difficulty, r.origin, r.answerable, r.held_out, r.review_by, r.metadata"""
_COLUMNS = (
    f"r.id, r.key, r.revision_id, r.status, r.author, r.vetted_by, r.vetted_at, {GOLDEN_COLUMNS}"
)


@dataclass(frozen=True, slots=True)
class Decision:
    revision_id: int
    status: Status
    author: str
    reason: str = ""
    created: datetime | None = None


def golden_from(values: Sequence[Any]) -> Golden:
    """From the values of `GOLDEN_COLUMNS`."""
    question, answers, documents, evidence, categories, *rest, metadata = values
    difficulty, origin, answerable, held_out, review_by = rest
    return Golden(
        question=question,
        golden_answers=tuple(answers),
        source_docs=tuple(documents),
        evidence=tuple(Evidence(**each) for each in json.loads(evidence)),
        categories=tuple(categories),
        difficulty=difficulty,
        origin=origin,
        answerable=answerable,
        held_out=held_out,
        review_by=review_by,
        metadata=json.loads(metadata),
    )


def in_set(sql: Sql, set_id: int, status: Status | None = None) -> list[Question]:
    """The set's questions as they stand, oldest first."""
    return _select(
        sql,
        "current_questions r WHERE set_id = $set AND status = coalesce($status, status)",
        set=set_id,
        status=status,
    )


def get(sql: Sql, question_id: int) -> Question:
    return _select(sql, "current_questions r WHERE id = $id", id=question_id)[0]


def at_revisions(sql: Sql, revision_ids: Sequence[int]) -> list[Question]:
    source = "question_revisions r WHERE revision_id IN (SELECT unnest($ids::BIGINT[]))"
    return _select(sql, source, ids=list(revision_ids))


def add(sql: Sql, set_id: int, keys: Sequence[str]) -> list[int]:
    """New identities. Each needs a first revision in the same transaction."""
    return sql.add_all("questions", [{"set_id": set_id, "key": key} for key in keys])


def add_revisions(sql: Sql, contents: Sequence[tuple[int, Golden]], author: str) -> list[int]:
    rows = [
        {
            "question_id": question_id,
            "question": golden.question,
            "golden_answers": list(golden.golden_answers),
            "source_docs": list(golden.source_docs),
            "evidence": as_json(
                [{"quote": each.quote, "source_doc": each.source_doc} for each in golden.evidence]
            ),
            "categories": list(golden.categories),
            "difficulty": golden.difficulty,
            "origin": golden.origin,
            "answerable": golden.answerable,
            "held_out": golden.held_out,
            "review_by": golden.review_by,
            "metadata": as_json(golden.metadata),
            "author": author,
        }
        for question_id, golden in contents
    ]
    return sql.add_all("revisions", rows)


def add_decisions(sql: Sql, decisions: Sequence[Decision]) -> None:
    now = datetime.now(UTC)
    rows = [
        {
            "revision_id": each.revision_id,
            "status": each.status,
            "reason": each.reason,
            "author": each.author,
            "created": _naive_utc(each.created or now),
        }
        for each in decisions
    ]
    sql.add_all("decisions", rows)


def _naive_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _select(sql: Sql, source: str, **values: object) -> list[Question]:
    rows = sql.rows(f"SELECT {_COLUMNS} FROM {source} ORDER BY r.id, r.revision_id", **values)
    return [
        Question(id_, key, revision_id, golden_from(golden), status, author, by, at)
        for id_, key, revision_id, status, author, by, at, *golden in rows
    ]
