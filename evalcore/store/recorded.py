"""A run's verdicts, grades and adjudications in the shape in which files carry them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from evalcore.domain.questions import Golden, Status
from evalcore.domain.rows import RecordedAdjudication, RecordedGrade, RecordedVerdict
from evalcore.store.labels import ADJUDICATIONS, GRADES
from evalcore.store.records import GOLDEN_COLUMNS, marks_and_points, rating_columns
from evalcore.store.sql import Sql, as_json, columns
from evalcore.store.verdicts import VERDICT_COLUMNS, verdict_from

_T = TypeVar("_T")
# By answer id, its ratings, oldest first and each with the id of its item.
ByAnswer = dict[int, list[tuple[int, _T]]]

_QUESTIONS = "current_questions q JOIN revisions r ON r.id = q.revision_id"
_ITEMS = "(SELECT * FROM items WHERE run_id = $run)"
_IDS = "(SELECT unnest($ids::BIGINT[]))"
_MARKED = {"item_id": "BIGINT", "blind": "BOOLEAN"} | dict.fromkeys(
    ("rater", "words", "label", "marks", "points"), "VARCHAR"
)


@dataclass(frozen=True, slots=True)
class RecordedItem:
    """A pair with another run's answer has that answer's id and text, and the run's name."""

    id: int
    rubric: str
    retired: bool
    other_answer_id: int | None
    against: str | None
    rival_text: str | None


@dataclass(frozen=True, slots=True)
class RatedContent:
    """What a retired item showed. `texts` are the answer and the second one, where known."""

    golden: Golden
    texts: tuple[str | None, str | None]
    replaced: bool


def items(sql: Sql, run_id: int) -> dict[int, list[RecordedItem]]:
    """By answer id, oldest first."""
    return sql.grouped(
        RecordedItem,
        f"""SELECT i.answer_id, i.id, i.rubric, i.retired, other.id, rival.name,
            CASE WHEN other.id IS NOT NULL THEN coalesce(other.text, '') END
        FROM {_ITEMS} i
        LEFT JOIN answers other ON other.id = i.other_answer_id
        LEFT JOIN runs rival ON rival.id = other.run_id
        ORDER BY i.id""",
        run=run_id,
    )


def retired_content(sql: Sql, run_id: int) -> dict[int, RatedContent]:
    """By the id of each retired item."""
    rows = sql.rows(
        f"""SELECT i.id, was.id IS NOT NULL,
            (was.id IS NOT NULL OR rival_was.id IS NOT NULL OR i.revision_id <> a.revision_id)
                AND NOT EXISTS (SELECT 1 FROM retries
                    WHERE answer_id IN (i.answer_id, i.other_answer_id) AND id > i.id),
            CASE WHEN was.id IS NULL THEN a.text ELSE was.text END,
            CASE WHEN rival_was.id IS NOT NULL THEN rival_was.text
                WHEN other.id IS NOT NULL THEN other.text
                WHEN was.id IS NULL THEN a.second_text ELSE was.second_text END,
            {GOLDEN_COLUMNS}
        FROM (SELECT * FROM {_ITEMS} WHERE retired) i
        JOIN answers a ON a.id = i.answer_id
        JOIN revisions r ON r.id = i.revision_id
        LEFT JOIN answers other ON other.id = i.other_answer_id
        ASOF LEFT JOIN replaced_answers was ON was.answer_id = i.answer_id AND was.id > i.id
        ASOF LEFT JOIN replaced_answers rival_was
            ON rival_was.answer_id = i.other_answer_id AND rival_was.id > i.id""",
        run=run_id,
    )
    # The texts are not on record for an item about a failure that has since been asked again.
    return {
        id_: RatedContent(
            GOLDEN_COLUMNS.load(golden), (text, second) if known else (None, None), replaced
        )
        for id_, replaced, known, text, second, *golden in rows
    }


def verdicts(sql: Sql, run_id: int, *, history: bool = False) -> ByAnswer[RecordedVerdict]:
    """Each judge's last verdict, or all of them."""
    return sql.grouped(
        lambda id_, judge, rubric, *rest: (id_, RecordedVerdict(judge, rubric, verdict_from(rest))),
        f"""SELECT i.answer_id, i.id, j.name, i.rubric, {VERDICT_COLUMNS}
        FROM verdicts v JOIN {_ITEMS} i ON i.id = v.item_id JOIN judges j ON j.id = v.judge_id
        QUALIFY $history OR v.id = max(v.id) OVER (PARTITION BY i.id, j.name)
        ORDER BY v.id""",
        run=run_id,
        history=history,
    )


def grades(sql: Sql, run_id: int, *, history: bool = False) -> ByAnswer[RecordedGrade]:
    """Each reviewer's last blind and last grade, or all ever given."""
    source = f"FROM {GRADES} UNION ALL BY NAME {_once_carried('standing_grades')}"
    if history:
        source += " UNION ALL BY NAME FROM grades"
    return sql.grouped(
        lambda id_, *row: (id_, _grade(*row)),
        f"""SELECT i.answer_id, i.id, g.reviewer, i.rubric, g.label, g.blind, g.note, g.causes,
            g.marks, g.points
        FROM ({source}) g JOIN {_ITEMS} i ON i.id = g.item_id
        WINDOW own AS (PARTITION BY i.id, g.reviewer)
        QUALIFY $history OR g.id IN (max(g.id) OVER own, max(g.id) FILTER (g.blind) OVER own)
        ORDER BY g.id""",
        run=run_id,
        history=history,
    )


def adjudications(
    sql: Sql, run_id: int, *, history: bool = False
) -> ByAnswer[RecordedAdjudication]:
    """The last one, or all of them."""
    return sql.grouped(
        lambda id_, *row: (id_, RecordedAdjudication(*row)),
        f"""SELECT i.answer_id, i.id, d.reviewer, i.rubric, d.label, d.reason
        FROM (FROM {ADJUDICATIONS} UNION ALL BY NAME {_once_carried("adjudications")}) d
        JOIN {_ITEMS} i ON i.id = d.item_id
        QUALIFY $history OR d.id = max(d.id) OVER (PARTITION BY i.id)
        ORDER BY d.id""",
        run=run_id,
        history=history,
    )


def _once_carried(table: str) -> str:
    """SQL for the earlier runs' rows that counted for the run's items until those were retired."""
    return f"""SELECT own.* REPLACE (old.id AS item_id) FROM {table} own
        JOIN items source ON source.id = own.item_id AND source.run_id < $run
        JOIN {_ITEMS} old ON old.retired AND old.content_hash = source.content_hash
        WHERE NOT EXISTS (
            SELECT 1 FROM items successor WHERE successor.answer_id = old.answer_id
                AND successor.rubric = old.rubric AND successor.id BETWEEN old.id + 1 AND own.id
                AND successor.other_answer_id IS NOT DISTINCT FROM old.other_answer_id
        )"""


def rival_texts(sql: Sql, run_id: int) -> dict[int, list[str]]:
    """By answer id, the texts of the other runs' answers that it has been paired with."""
    return sql.grouped(
        str,
        f"""SELECT i.answer_id, coalesce(other.text, '') FROM {_ITEMS} i
        JOIN (SELECT id, text FROM answers UNION ALL SELECT answer_id, text FROM replaced_answers)
            other ON other.id = i.other_answer_id""",
        run=run_id,
    )


def places_of(sql: Sql, answer_ids: Sequence[int]) -> list[tuple[int, str, int | None]]:
    """Each run id, rubric and rival run id under which any of these answers is being rated."""
    return sql.rows(
        f"""SELECT DISTINCT i.run_id, i.rubric, other.run_id
        FROM items i LEFT JOIN answers other ON other.id = i.other_answer_id
        WHERE NOT i.retired AND (i.answer_id IN {_IDS} OR i.other_answer_id IN {_IDS})
        ORDER BY ALL""",
        ids=list(answer_ids),
    )


def rating_counts(sql: Sql, run_id: int, answer_ids: Sequence[int]) -> tuple[int, int]:
    """How many verdicts and grades count for these answers, on either side of a pair."""
    rated = f"""item_id IN (SELECT id FROM items
        WHERE NOT retired AND (answer_id IN {_IDS} OR other_answer_id IN {_IDS}))"""
    ((verdicts, grades),) = sql.rows(
        f"""SELECT (SELECT count(DISTINCT (item_id, j.name))
                FROM verdicts JOIN judges j ON j.id = judge_id WHERE {rated}),
            (SELECT count(DISTINCT (item_id, reviewer)) FROM {GRADES} WHERE {rated})""",
        run=run_id,
        ids=list(answer_ids),
    )
    return verdicts, grades


def question_ids(sql: Sql, set_id: int) -> dict[str, int]:
    """By key, the ids of the questions that are in the set."""
    query = "SELECT key, id FROM questions WHERE set_id = $set AND NOT moved"
    return dict(sql.rows(query, set=set_id))


def last_revisions(sql: Sql, set_id: int) -> dict[int, int]:
    """By question id, including the questions that have left the set."""
    query = "SELECT id, max(revision_id) FROM question_revisions WHERE set_id = $set GROUP BY id"
    return dict(sql.rows(query, set=set_id))


def questions_of_all_sets(sql: Sql) -> list[tuple[int, str, str, str]]:
    """Each golden question's set id, key, identity and wording."""
    return sql.rows(
        f"""SELECT q.set_id, q.key, r.identity, r.question FROM {_QUESTIONS}
        WHERE q.set_id NOT IN (SELECT id FROM sets WHERE traffic)"""
    )


def keys_by_identity(sql: Sql, set_id: int) -> dict[str, list[str]]:
    """Oldest first, because a set may have the same question twice."""
    query = f"""SELECT r.identity, list(q.key ORDER BY q.id) FROM {_QUESTIONS}
        WHERE q.set_id = $set GROUP BY r.identity"""
    return dict(sql.rows(query, set=set_id))


def statuses(sql: Sql, set_id: int) -> dict[str, tuple[int, Status, list[str]]]:
    """By key, each question's revision id, status and approvers, without loading its content."""
    query = "SELECT key, revision_id, status, approvers FROM current_questions WHERE set_id = $set"
    return {row[0]: row[1:] for row in sql.rows(query, set=set_id)}


def answer_count(sql: Sql, run_id: int) -> int:
    return int(sql.value("SELECT count(*) FROM answers WHERE run_id = $run", run=run_id))


def rated_answers(sql: Sql, run_id: int) -> list[int]:
    """The ids of the answers that have a verdict or a grade."""
    return sql.column(
        f"""SELECT DISTINCT answer_id FROM {_ITEMS}
        WHERE id IN (SELECT item_id FROM verdicts UNION ALL SELECT item_id FROM {GRADES})""",
        run=run_id,
    )


def add_grades(sql: Sql, grades: Sequence[tuple[int, RecordedGrade]]) -> None:
    rows = ({"item_id": id_, **rating_columns(grade, without="rubric")} for id_, grade in grades)
    sql.add_all("grades", rows)


def add_marks(sql: Sql, ratings: Sequence[tuple[int, RecordedGrade | RecordedVerdict]]) -> None:
    """Give their marks and points to ratings that were saved without any, on these items."""
    graded = [(i, r.reviewer, r.note, r) for i, r in ratings if isinstance(r, RecordedGrade)]
    judged = [
        (i, r.judge, r.verdict.feedback, r.verdict)
        for i, r in ratings
        if isinstance(r, RecordedVerdict)
    ]
    same_grade = "reviewer = new.rater AND note = new.words AND saved.blind = new.blind"
    same_verdict = (
        "judge_id IN (SELECT id FROM judges WHERE name = new.rater) AND feedback = new.words"
    )
    for table, same, found in (("grades", same_grade, graded), ("verdicts", same_verdict, judged)):
        rows = [
            {"item_id": id_, "rater": rater, "words": words, **rating_columns(said)}
            for id_, rater, words, said in found
        ]
        if rows:
            sql.execute(
                f"""UPDATE {table} saved SET marks = new.marks, points = new.points
                FROM (SELECT unnest(from_json($rows, $shape), recursive := true)) new
                WHERE saved.item_id = new.item_id AND saved.label IS NOT DISTINCT FROM new.label
                    AND {same} AND saved.marks IS NULL AND saved.points IS NULL""",
                rows=as_json(rows),
                shape=as_json([_MARKED]),
            )


def add_adjudications(sql: Sql, adjudications: Sequence[tuple[int, RecordedAdjudication]]) -> None:
    rows = ({"item_id": id_, **columns(each, without="rubric")} for id_, each in adjudications)
    sql.add_all("adjudications", rows)


def add_uniform_audit(
    sql: Sql, run_id: int, rubric: str, item_ids: Mapping[int, int], population: int, author: str
) -> None:
    """Record a sample drawn elsewhere, unless it is on record. `item_ids` are by answer id."""
    samples = sql.column(
        """SELECT list(i.answer_id ORDER BY i.answer_id)
        FROM audits a JOIN audit_items m ON m.audit_id = a.id JOIN items i ON i.id = m.item_id
        WHERE a.run_id = $run AND a.rubric = $rubric GROUP BY a.id""",
        run=run_id,
        rubric=rubric,
    )
    if sorted(item_ids) in samples:
        return
    audit_id = sql.add("audits", run_id=run_id, rubric=rubric, author=author)
    member = {"audit_id": audit_id, "stratum": "", "probability": len(item_ids) / population}
    sql.add_all("audit_items", [{**member, "item_id": item_id} for item_id in item_ids.values()])


def _grade(*row: Any) -> RecordedGrade:
    reviewer, rubric, label, blind, note, causes, *lists = row
    return RecordedGrade(
        reviewer, rubric, label, blind, note, (*causes,), *marks_and_points(*lists)
    )
