"""Items: what verdicts and grades both point at."""

from collections.abc import Sequence

from evalcore.domain.ratings import Item
from evalcore.domain.rubrics import Part, Rubric
from evalcore.store.questions import GOLDEN_COLUMNS
from evalcore.store.runs import ANSWER_COLUMNS, case_from
from evalcore.store.sql import Sql

_SEEN: dict[Part, str] = {
    "question": "r.question",
    "golden_answer": "r.golden_answers, r.answerable",
    "answer": "a.text, a.error IS NULL",
    "contexts": "md5(a.contexts)",
    "second_answer": "coalesce(other.text, a.second_text), other.error IS NULL",
}


def ensure(sql: Sql, run_id: int, rubric: Rubric, against_run_id: int | None = None) -> None:
    """Give each of the run's answers an item on this rubric, if it has none.

    On a pair rubric an answer is paired with its own second answer or, given another run, with
    that run's answer to the same question (the nth with the nth, where there are several).
    """
    seen = ", ".join(_SEEN[part] for part in rubric.sees)
    sql.execute(
        f"""WITH turns AS (
            SELECT id, run_id, question_id,
                row_number() OVER (PARTITION BY run_id, question_id ORDER BY id) AS turn
            FROM answers WHERE run_id IN ($run, $against)
        ), missing AS (
            SELECT mine.id AS answer_id, theirs.id AS other_answer_id
            FROM turns mine
            LEFT JOIN turns theirs ON theirs.run_id = $against
                AND theirs.question_id = mine.question_id AND theirs.turn = mine.turn
            WHERE mine.run_id = $run
            EXCEPT
            SELECT answer_id, other_answer_id FROM items
            WHERE run_id = $run AND rubric = $rubric AND NOT retired
        )
        INSERT INTO items BY NAME
        SELECT nextval('ids') AS id, * FROM (
            SELECT a.run_id, $rubric AS rubric, m.*, a.question_id, a.revision_id,
                md5(json_array($rubric, {seen})) AS fingerprint
            FROM missing m
            JOIN answers a ON a.id = m.answer_id
            JOIN revisions r ON r.id = a.revision_id
            LEFT JOIN answers other ON other.id = m.other_answer_id
            WHERE a.run_id = $run AND (
                NOT $pair OR other.id IS NOT NULL
                OR ($against IS NULL AND a.second_text IS NOT NULL)
            )
            ORDER BY a.id
        )""",
        run=run_id,
        against=against_run_id,
        rubric=rubric.name,
        pair=rubric.scale == "pair",
    )


def rubrics_in(sql: Sql, run_id: int) -> list[str]:
    """The rubrics on which the run has items, in the order of their first use."""
    query = "SELECT rubric FROM items WHERE run_id = $run GROUP BY rubric ORDER BY min(id)"
    return sql.column(query, run=run_id)


def ids_by_answer(sql: Sql, run_id: int, rubric: str) -> dict[int, int]:
    """Each answer's item. Of an answer's pairs, the last made."""
    return dict(
        sql.rows(
            """SELECT answer_id, max(id) FROM items
            WHERE run_id = $run AND rubric = $rubric AND NOT retired GROUP BY answer_id""",
            run=run_id,
            rubric=rubric,
        )
    )


def load(sql: Sql, item_ids: Sequence[int]) -> list[Item]:
    """The items with their content, in the order given."""
    rows = sql.rows(
        f"""SELECT i.id, i.rubric, a.id, a.key, i.question_id, i.revision_id, i.fingerprint,
            CASE WHEN other.id IS NULL THEN a.second_text ELSE coalesce(other.text, '') END,
            {ANSWER_COLUMNS}, {GOLDEN_COLUMNS}
        FROM items i
        JOIN answers a ON a.id = i.answer_id
        JOIN revisions r ON r.id = i.revision_id
        LEFT JOIN answers other ON other.id = i.other_answer_id
        WHERE i.id IN (SELECT unnest($ids::BIGINT[]))""",
        ids=list(item_ids),
    )
    found = {
        id_: Item(id_, rubric, answer_id, key, question_id, revision_id, mark, case_from(case))
        for id_, rubric, answer_id, key, question_id, revision_id, mark, *case in rows
    }
    return [found[item_id] for item_id in item_ids]
