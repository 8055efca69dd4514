"""Grades, and what a reviewer is shown, a few items at a time. These run on every key press."""

from collections.abc import Iterable, Sequence

from evalcore.domain.ratings import Call, Item, Verdict
from evalcore.domain.reviews import Entry, Grade, Mode
from evalcore.domain.rows import RecordedAdjudication
from evalcore.domain.rubrics import Rubric
from evalcore.store.labels import ADJUDICATIONS, GRADES
from evalcore.store.records import (
    ANSWER_COLUMNS,
    GOLDEN_COLUMNS,
    cases_from,
    marks_and_points,
    rating_columns,
)
from evalcore.store.sql import Sql
from evalcore.store.verdicts import VERDICT_COLUMNS, calls_from, verdict_from

# `reply_hash` is equal for the same reply to the same question, in any run. The reply of a system
# that only retrieves is its contexts.
_REPLIES = """(
    SELECT a.id AS answer_id,
        md5(json_array(
            r.question, coalesce(a.text, a.contexts_hash, md5(a.contexts)), a.second_text
        )) AS reply_hash
    FROM answers a JOIN revisions r ON r.id = a.revision_id WHERE {chosen}
)"""
_ONE_REPLY = _REPLIES.format(chosen="a.id = $answer")


def on_items(sql: Sql, item_ids: Iterable[int]) -> list[Grade]:
    """The grades on these items that have not been undone, oldest first."""
    listed = ", ".join(str(int(each)) for each in item_ids) or "NULL"
    rows = sql.rows(
        f"""SELECT id, item_id, reviewer, label, blind, note, causes, mode, marks, points, undoes
        FROM grades WHERE item_id IN ({listed})"""
    )
    undone = {row[-1] for row in rows}
    return [
        Grade(
            id_,
            item_id,
            reviewer,
            label,
            blind,
            note,
            tuple(causes),
            mode,
            *marks_and_points(*lists),
        )
        for id_, item_id, reviewer, label, blind, note, causes, mode, *lists, undoes in sorted(rows)
        if undoes is None and id_ not in undone
    ]


def latest(
    sql: Sql, run_id: int, rubrics: Sequence[str], reviewer: str, mode: Mode
) -> list[tuple[int, int]]:
    """The ids of the reviewer's last hundred grades in that mode and their items, oldest first."""
    return sql.rows(
        """SELECT g.id, g.item_id FROM standing_grades g JOIN items i ON i.id = g.item_id
        WHERE g.reviewer = $reviewer AND g.mode = $mode AND g.event IS NOT NULL
            AND i.run_id = $run AND list_contains($rubrics, i.rubric) AND NOT i.retired
        ORDER BY g.id DESC LIMIT 100""",
        run=run_id,
        rubrics=list(rubrics),
        reviewer=reviewer,
        mode=mode,
    )[::-1]


def has_event(sql: Sql, entry: Entry) -> bool:
    query = "SELECT true FROM grades WHERE item_id = $item AND event = $event"
    return bool(sql.value(query, item=entry.item_id, event=entry.event))


def answer_of(sql: Sql, item_id: int, run_id: int, rubric: str) -> int | None:
    """The id of the item's answer, if the item is in use in this run on this rubric."""
    query = """SELECT answer_id FROM items
        WHERE id = $id AND run_id = $run AND rubric = $rubric AND NOT retired"""
    found: int | None = sql.value(query, id=item_id, run=run_id, rubric=rubric)
    return found


def add(sql: Sql, entry: Entry, reviewer: str, blind: bool, mode: Mode, rubric: Rubric) -> int:
    by = {"reviewer": reviewer, "blind": blind, "mode": mode, "rubric_hash": rubric.hash}
    return sql.add("grades", **rating_columns(entry), **by)


def add_ruling(
    sql: Sql, item_id: int, reviewer: str, label: str, reason: str, rubric: Rubric
) -> None:
    ruling = {"reviewer": reviewer, "label": label, "reason": reason}
    sql.add("adjudications", item_id=item_id, rubric_hash=rubric.hash, **ruling)


def undo(sql: Sql, grade: Grade) -> None:
    sql.add(
        "grades", item_id=grade.item_id, reviewer=grade.reviewer, blind=grade.blind, undoes=grade.id
    )


def is_exposed(sql: Sql, reviewer: str, answer_id: int) -> bool:
    query = f"""SELECT true FROM exposures WHERE reviewer = $reviewer
        AND (answer_id = $answer OR reply_hash = (SELECT reply_hash FROM {_ONE_REPLY}))"""
    return bool(sql.value(query, answer=answer_id, reviewer=reviewer))


def expose_anew(sql: Sql, reviewer: str, answer_id: int) -> None:
    """Like `expose` for one answer that is not on record yet, and twice as fast."""
    statement = f"INSERT INTO exposures BY NAME SELECT *, $reviewer AS reviewer FROM {_ONE_REPLY}"
    sql.execute(statement, answer=answer_id, reviewer=reviewer)


def expose(sql: Sql, reviewer: str, answer_ids: Sequence[int]) -> None:
    unseen = """a.id IN (
        SELECT unnest($ids::BIGINT[])
        EXCEPT SELECT answer_id FROM exposures WHERE reviewer = $reviewer
    )"""
    sql.execute(
        f"""INSERT INTO exposures BY NAME
        SELECT *, $reviewer AS reviewer FROM {_REPLIES.format(chosen=unseen)}""",
        ids=list(answer_ids),
        reviewer=reviewer,
    )


def hand_on_exposures(sql: Sql, run_id: int) -> None:
    """Before a run is purged, move what people saw of it to the same replies in other runs."""
    sql.execute(
        f"""UPDATE exposures SET answer_id = kept.answer_id FROM (
            SELECT reply_hash, min(answer_id) AS answer_id
            FROM {_REPLIES.format(chosen="a.run_id <> $run")} GROUP BY reply_hash
        ) kept
        WHERE kept.reply_hash = exposures.reply_hash
            AND exposures.answer_id IN (SELECT id FROM answers WHERE run_id = $run)""",
        run=run_id,
    )


def names_on_record(sql: Sql) -> list[str]:
    """Everyone who has graded or been shown a rating, the earliest grader first."""
    return sql.column(
        """SELECT reviewer FROM (
            SELECT reviewer, id FROM grades UNION ALL SELECT reviewer, NULL FROM exposures
        ) GROUP BY reviewer ORDER BY min(id) NULLS LAST, reviewer"""
    )


def is_ever_flagged(sql: Sql, question_id: int) -> bool:
    """This is quick, and spares nearly every key press the query for the flags that are open."""
    query = """SELECT true FROM decisions WHERE status = 'draft' AND reason <> ''
        AND revision_id IN (SELECT id FROM revisions WHERE question_id = $id)"""
    return bool(sql.value(query, id=question_id))


def counts(sql: Sql, run_id: int, item_ids: Sequence[int]) -> tuple[int, int, int]:
    """How many grades, rulings and verdicts count on these items of the run."""
    on = "item_id IN (SELECT unnest($ids::BIGINT[]))"
    ((given, rulings, verdicts),) = sql.rows(
        f"""SELECT (SELECT count(DISTINCT (item_id, reviewer)) FROM {GRADES} WHERE {on}),
            (SELECT count(DISTINCT item_id) FROM {ADJUDICATIONS} WHERE {on}),
            (SELECT count(DISTINCT (item_id, j.name))
                FROM verdicts JOIN judges j ON j.id = judge_id WHERE {on})""",
        run=run_id,
        ids=list(item_ids),
    )
    return given, rulings, verdicts


def item(sql: Sql, item_id: int, run_id: int, rubric: str) -> Item | None:
    """Load one item. Lookups by id skip most of each table, where a join would read it all."""
    found = sql.rows(
        """SELECT answer_id, other_answer_id, question_id, revision_id, content_hash FROM items
        WHERE id = $id AND run_id = $run AND rubric = $rubric""",
        id=item_id,
        run=run_id,
        rubric=rubric,
    )
    if not found:
        return None
    answer_id, other_id, question_id, revision_id, content_hash = found[0]
    query = f"SELECT a.key, a.second_text, {ANSWER_COLUMNS} FROM answers a WHERE id = $id"
    key, second, *answer = sql.rows(query, id=answer_id)[0]
    if other_id is not None:
        second = sql.value("SELECT coalesce(text, '') FROM answers WHERE id = $id", id=other_id)
    golden = sql.rows(f"SELECT {GOLDEN_COLUMNS} FROM revisions r WHERE id = $id", id=revision_id)[0]
    (case,) = cases_from(sql, [[second, *answer, *golden]])
    return Item(item_id, rubric, answer_id, key, question_id, revision_id, content_hash, case)


def verdict(sql: Sql, item_id: int, judge_id: int) -> Verdict | None:
    rows = sql.rows(
        f"SELECT id, {VERDICT_COLUMNS} FROM verdicts v WHERE item_id = $item AND judge_id = $judge",
        item=item_id,
        judge=judge_id,
    )
    return verdict_from(max(rows)[1:]) if rows else None


def labels_by_judge(sql: Sql, item_id: int) -> dict[str, str]:
    """By name, each judge's last label on the item."""
    query = """SELECT j.name, arg_max(v.label, v.id)
        FROM verdicts v JOIN judges j ON j.id = judge_id
        WHERE item_id = $item AND label IS NOT NULL GROUP BY j.name ORDER BY j.name"""
    return dict(sql.rows(query, item=item_id))


def calls(sql: Sql, item_id: int, judge_id: int) -> tuple[Call, ...]:
    query = """SELECT calls FROM verdicts WHERE item_id = $item AND judge_id = $judge
        ORDER BY id DESC LIMIT 1"""
    return calls_from(sql.value(query, item=item_id, judge=judge_id))


def last_adjudication(sql: Sql, item_ids: Sequence[int]) -> RecordedAdjudication | None:
    rows = sql.rows(
        """SELECT d.reviewer, i.rubric, d.label, d.reason
        FROM adjudications d JOIN items i ON i.id = d.item_id
        WHERE d.item_id IN (SELECT unnest($ids::BIGINT[])) ORDER BY d.id DESC LIMIT 1""",
        ids=list(item_ids),
    )
    return RecordedAdjudication(*rows[0]) if rows else None
