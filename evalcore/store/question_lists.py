"""Many questions at a glance: the table, the vetting queue, and one question's history."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from evalcore.domain.questions import Golden, Origin, Seen, Status, Turn
from evalcore.store.records import GOLDEN_COLUMNS
from evalcore.store.sql import Sql

# Why a question waits, the most urgent first. Those under "other" wait for another expert.
Wait = Literal["flagged", "stale", "rival", "draft", "other"]

# Each question that waits, with why it waits as the person `$name` sees it.
_WAITING = """(
    SELECT q.id, q.set_id, s.name AS set_name, s.archived, q.categories,
        s.needs_other AND writer = $name OR s.needs_two AND approvers = [$name] AS for_another,
        CASE WHEN q.id IN (SELECT question_id FROM open_flags) AND NOT for_another THEN 'flagged'
             WHEN status = 'stale' THEN 'stale'
             WHEN q.id IN (SELECT question_id FROM open_proposals) THEN 'rival'
             WHEN for_another THEN 'other'
             ELSE 'draft' END AS wait
    FROM current_questions q JOIN sets s ON s.id = q.set_id
    WHERE NOT s.traffic AND (
        status IN ('draft', 'stale')
        OR status = 'approved' AND q.id IN (SELECT question_id FROM open_proposals)
    )
)"""


class Line(NamedTuple):
    id: int
    revision_id: int
    key: str
    status: Status
    question: str
    golden_answers: list[str]
    categories: list[str]
    documents: list[str]
    difficulty: str | None
    origin: Origin | None
    held_out: bool
    author: str
    vetted_by: str | None
    reason: str
    last_decision: int
    lacks_answer: bool
    # The reasons of its open flags.
    flags: list[str]
    key_points: list[str]
    history: tuple[Turn, ...]

    @property
    def seen(self) -> Seen:
        return Seen(self.revision_id, self.last_decision)


@dataclass(frozen=True, slots=True)
class Step:
    """A decision in a question's history. It is `automatic` if a changed document caused it."""

    status: Status
    reason: str
    approvers: list[str]
    automatic: bool
    undone: bool
    author: str
    created: datetime


@dataclass(frozen=True, slots=True)
class Revision:
    id: int
    golden: Golden
    set_name: str
    author: str
    created: datetime
    imported: bool
    steps: list[Step]


def lines(sql: Sql, set_id: int) -> list[Line]:
    rows = sql.rows(
        """SELECT id, revision_id, key, status, question, golden_answers, categories,
            source_docs || list_filter(evidence ->> '$[*].source_doc', lambda n: n IS NOT NULL),
            difficulty, origin, held_out, writer, vetted_by, reason, last_decision,
            answerable AND len(golden_answers) = 0 AND coalesce(len(key_points), 0) = 0,
            coalesce(list_transform(flags, lambda flag: flag.reason), []),
            coalesce(key_points, []), history
        FROM current_questions LEFT JOIN open_flags ON question_id = id
        WHERE set_id = $set ORDER BY id""",
        set=set_id,
    )
    return [Line._make((*row, _turns(history))) for *row, history in rows]


def _turns(saved: str | None) -> tuple[Turn, ...]:
    return tuple(Turn(**each) for each in json.loads(saved)) if saved else ()


def categories(sql: Sql, set_name: str) -> list[str]:
    return sql.column(
        """SELECT DISTINCT unnest(categories) FROM current_questions q
        JOIN sets s ON s.id = q.set_id WHERE s.name = $set ORDER BY ALL""",
        set=set_name,
    )


def last_cited(sql: Sql, set_name: str) -> str | None:
    query = """SELECT arg_max(source_docs[1], revision_id) FROM current_questions q
        JOIN sets s ON s.id = q.set_id WHERE s.name = $set AND len(source_docs) > 0"""
    name: str | None = sql.value(query, set=set_name)
    return name


def waiting(sql: Sql, set_id: int, name: str, category: str | None) -> dict[Wait, list[int]]:
    """The ids of the questions that wait for this person, and of those that wait for another."""
    rows = sql.rows(
        f"""SELECT wait, list(id ORDER BY id) FROM {_WAITING}
        WHERE set_id = $set AND ($category::VARCHAR IS NULL OR $category IN categories)
        GROUP BY wait""",
        set=set_id,
        name=name,
        category=category,
    )
    return dict(rows)


def waiting_counts(sql: Sql, name: str) -> dict[Wait, list[tuple[str, int]]]:
    """For each reason to wait, the sets that have such questions and how many, newest first."""
    return sql.grouped(
        lambda set_name, count: (set_name, count),
        f"""SELECT wait, set_name, count(*) FROM {_WAITING} WHERE NOT archived
        GROUP BY wait, set_id, set_name ORDER BY set_id DESC""",
        name=name,
    )


def citations(sql: Sql) -> list[tuple[list[str], list[int]]]:
    """For each question in use, the documents that it names and the versions that it quotes."""
    return sql.rows(
        """SELECT source_docs, coalesce(versions, []) FROM current_questions q
        JOIN sets s ON s.id = q.set_id
        LEFT JOIN (SELECT revision_id, list(version_id) AS versions FROM anchors GROUP BY 1)
            USING (revision_id)
        WHERE status <> 'rejected' AND NOT s.archived
            AND (len(source_docs) > 0 OR versions IS NOT NULL)"""
    )


def history(sql: Sql, question_id: int) -> list[Revision]:
    """Oldest first, and back through the questions that it was copied or moved from."""
    rows = sql.rows(
        f"""SELECT r.revision_id, s.name, r.author, r.created, r.imported, {GOLDEN_COLUMNS}
        FROM question_revisions r JOIN sets s ON s.id = r.set_id
        WHERE r.id = $id ORDER BY r.revision_id""",
        id=question_id,
    )
    steps = _steps(sql, [row[0] for row in rows])
    own = [
        Revision(id_, GOLDEN_COLUMNS.load(golden), set_name, author, created, imported, steps[id_])
        for id_, set_name, author, created, imported, *golden in rows
    ]
    original = sql.value("SELECT copy_of FROM questions WHERE id = $id", id=question_id)
    earlier = [] if original is None else history(sql, original)
    return [each for each in earlier if each.id < question_id] + own


def _steps(sql: Sql, revision_ids: Sequence[int]) -> dict[int, list[Step]]:
    return sql.grouped(
        Step,
        """SELECT revision_id, status, reason, approvers, lost_in IS NOT NULL, undoes IS NOT NULL,
            author, created
        FROM decisions WHERE revision_id IN (SELECT unnest($ids::BIGINT[])) ORDER BY id""",
        ids=list(revision_ids),
    )
