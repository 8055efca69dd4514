"""Items: what verdicts and grades both point at."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from evalcore.domain.ratings import Item
from evalcore.domain.rubrics import Part, Rubric
from evalcore.store.records import ANSWER_COLUMNS, GOLDEN_COLUMNS, cases_from
from evalcore.store.sql import Sql

# The question's own fields say which part they belong to.
_SEEN_OF_ANSWER: dict[Part, str] = {
    "answer": "a.text, a.error IS NULL",
    "contexts": "coalesce(a.contexts_hash, md5(a.contexts))",
    "second_answer": "coalesce(other.text, a.second_text), other.error IS NULL",
}
# Each retired item with the one that now stands in its place.
_REPLACED = """items old JOIN items present ON present.answer_id = old.answer_id
        AND present.rubric = old.rubric
        AND present.other_answer_id IS NOT DISTINCT FROM old.other_answer_id
    WHERE old.retired AND NOT present.retired"""


def ensure(sql: Sql, run_id: int, rubric: Rubric, against_run_id: int | None = None) -> None:
    """Give each of the run's answers an item on this rubric, if it has none.

    On a pair rubric an answer is paired with its own second answer or, given another run, with
    that run's answer to the same question (the nth with the nth, where there are several).
    Runs on different sets have a question in common when its identity is the same.
    """
    query = "SELECT count(DISTINCT set_id) = 1 FROM runs WHERE id IN ($run, $against)"
    one_set = sql.value(query, run=run_id, against=against_run_id)
    sql.execute(
        f"""WITH turns AS (
            SELECT a.id, a.run_id,
                CASE WHEN $one_set THEN a.question_id::VARCHAR ELSE r.identity END
                    AS asked,
                row_number() OVER (PARTITION BY a.run_id, asked ORDER BY a.id) AS turn
            FROM answers a JOIN revisions r ON r.id = a.revision_id
            WHERE a.run_id IN ($run, $against)
        ), missing AS (
            SELECT mine.id AS answer_id, theirs.id AS other_answer_id
            FROM turns mine
            LEFT JOIN turns theirs ON theirs.run_id = $against
                AND theirs.asked = mine.asked AND theirs.turn = mine.turn
            WHERE mine.run_id = $run
            EXCEPT
            SELECT answer_id, other_answer_id FROM items
            WHERE run_id = $run AND rubric = $rubric AND NOT retired
        )
        INSERT INTO items BY NAME
        SELECT nextval('ids') AS id, * FROM (
            SELECT a.run_id, $rubric AS rubric, m.*, a.question_id, a.revision_id,
                {_content_hash(rubric)} AS content_hash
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
        one_set=one_set,
    )


def outdated_questions(sql: Sql, run_id: int) -> list[int]:
    """The run's questions that have since been edited in a field that some rubric sees."""
    then, now = (GOLDEN_COLUMNS.where(lambda field: field.seen_as, each) for each in ("r", "now"))
    return sql.column(
        f"""SELECT DISTINCT now.id FROM revisions r
        JOIN current_questions now ON now.id = r.question_id AND now.revision_id <> r.id
        WHERE r.id IN (SELECT revision_id FROM answers WHERE run_id = $run)
            AND now.status <> 'rejected' AND ({then}) IS DISTINCT FROM ({now})""",
        run=run_id,
    )


def move_to_current(
    sql: Sql, run_id: int, question_ids: Sequence[int], rubrics: Iterable[Rubric]
) -> list[str]:
    """Rate the run's answers to these questions against their current revisions from now on.

    Where that changes what a rubric sees, a new item takes the old one's place. Its verdicts and
    grades stay as history. Returns the rubric of each item so replaced.
    """
    asked = {"run": run_id, "questions": list(question_ids)}
    mine = "run_id = $run AND question_id IN (SELECT unnest($questions::BIGINT[]))"
    moved = """revision_id = now.last FROM (
        SELECT question_id AS asked, max(id) AS last FROM revisions GROUP BY question_id
    ) now WHERE now.asked = question_id"""
    sql.execute(
        f"""UPDATE answers SET score_key = nextval('ids'), {moved}
        AND {mine} AND revision_id <> now.last""",
        **asked,
    )
    retired, successors = [], []
    for rubric in rubrics:
        rows = sql.rows(
            f"""SELECT i.id, i.answer_id, i.other_answer_id, a.question_id, a.revision_id,
                {_content_hash(rubric)} AS changed
            FROM (SELECT * FROM items WHERE {mine} AND rubric = $rubric AND NOT retired) i
            JOIN answers a ON a.id = i.answer_id
            JOIN revisions r ON r.id = a.revision_id
            LEFT JOIN answers other ON other.id = i.other_answer_id
            WHERE changed <> i.content_hash ORDER BY i.id""",
            rubric=rubric.name,
            **asked,
        )
        for item_id, answer_id, other_answer_id, question_id, revision_id, content_hash in rows:
            retired.append(item_id)
            place = {"run_id": run_id, "rubric": rubric.name, "question_id": question_id}
            pair = {"answer_id": answer_id, "other_answer_id": other_answer_id}
            successors.append(
                place | pair | {"revision_id": revision_id, "content_hash": content_hash}
            )
    statement = "UPDATE items SET retired = true WHERE id IN (SELECT unnest($ids::BIGINT[]))"
    sql.execute(statement, ids=retired)
    sql.execute(f"UPDATE items SET {moved} AND {mine} AND NOT retired", **asked)
    sql.add_all("items", successors)
    return [str(each["rubric"]) for each in successors]


def outdated(sql: Sql, run_id: int, rubric: Rubric, question_ids: Sequence[int]) -> list[int]:
    """The items that `move_to_current` would retire."""
    return sql.column(
        f"""SELECT i.id FROM items i
        JOIN answers a ON a.id = i.answer_id
        JOIN revisions r ON r.question_id = i.question_id
        LEFT JOIN answers other ON other.id = i.other_answer_id
        WHERE i.run_id = $run AND i.rubric = $rubric AND NOT i.retired
            AND i.question_id IN (SELECT unnest($questions::BIGINT[]))
            AND r.id IN (SELECT max(id) FROM revisions GROUP BY question_id)
            AND {_content_hash(rubric)} <> i.content_hash""",
        run=run_id,
        rubric=rubric.name,
        questions=list(question_ids),
    )


def on_question(sql: Sql, run_id: int, rubric: str, question_id: int) -> list[int]:
    query = """SELECT id FROM items
        WHERE run_id = $run AND rubric = $rubric AND question_id = $question AND NOT retired"""
    return sql.column(query, run=run_id, rubric=rubric, question=question_id)


def successor(sql: Sql, item_id: int) -> int | None:
    """The item itself or, if it is retired, the one now in its place. None if there is none."""
    if sql.value("SELECT NOT retired FROM items WHERE id = $id", id=item_id):
        return item_id
    found: int | None = sql.value(
        f"SELECT present.id FROM {_REPLACED} AND old.id = $id", id=item_id
    )
    return found


def rubric_of(sql: Sql, item_id: int) -> str | None:
    found: str | None = sql.value("SELECT rubric FROM items WHERE id = $id", id=item_id)
    return found


def of_same_answer(sql: Sql, item_id: int) -> dict[str, int]:
    """By rubric, the items in use for this item's answer."""
    answer_id = sql.value("SELECT answer_id FROM items WHERE id = $id", id=item_id)
    query = "SELECT rubric, id FROM items WHERE answer_id = $answer AND NOT retired"
    return dict(sql.rows(query, answer=answer_id))


def predecessors(sql: Sql, item_id: int) -> list[int]:
    """The retired items in whose place this one stands, newest first."""
    query = f"SELECT old.id FROM {_REPLACED} AND present.id = $id ORDER BY old.id DESC"
    return sql.column(query, id=item_id)


def with_history(sql: Sql, run_id: int, rubric: str, *, graded: bool = False) -> list[int]:
    """The run's items that have taken the place of another, or only of one that had grades."""
    had_grades = """AND old.content_hash IN (
        SELECT content_hash FROM items
        WHERE run_id <= $run AND id IN (SELECT item_id FROM standing_grades)
    )"""
    return sql.column(
        f"""SELECT DISTINCT present.id FROM {_REPLACED}
            AND old.run_id = $run AND old.rubric = $rubric {had_grades if graded else ""}
        ORDER BY present.id""",
        run=run_id,
        rubric=rubric,
    )


def alike_before(sql: Sql, run_id: int, content_hash: str) -> list[int]:
    """The items of earlier runs that have this content."""
    query = "SELECT id FROM items WHERE content_hash = $hash AND run_id < $run"
    return sql.column(query, run=run_id, hash=content_hash)


def rival_of(sql: Sql, item_id: int) -> str | None:
    """The name of the run that a pair's second answer is from."""
    found: str | None = sql.value(
        """SELECT name FROM runs WHERE id = (
            SELECT run_id FROM answers WHERE id = (SELECT other_answer_id FROM items WHERE id = $id)
        )""",
        id=item_id,
    )
    return found


def rivals(sql: Sql, run_id: int, rubric: str) -> list[str]:
    """The names of the runs that this one's answers are paired with."""
    return sql.column(
        """SELECT name FROM runs WHERE id IN (
            SELECT other.run_id FROM items i JOIN answers other ON other.id = i.other_answer_id
            WHERE i.run_id = $run AND i.rubric = $rubric AND NOT i.retired
        ) ORDER BY id""",
        run=run_id,
        rubric=rubric,
    )


def rubrics_in(sql: Sql, run_id: int) -> list[str]:
    """The rubrics on which the run has items, in the order of their first use."""
    query = "SELECT rubric FROM items WHERE run_id = $run GROUP BY rubric ORDER BY min(id)"
    return sql.column(query, run=run_id)


def ids_by_answer(sql: Sql, run_id: int, rubric: str) -> dict[int, int]:
    """Each answer's item id. An answer that was paired several times gives its newest pair."""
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
        f"""SELECT i.id, i.rubric, a.id, a.key, i.question_id, i.revision_id, i.content_hash,
            other.error,
            CASE WHEN other.id IS NULL THEN a.second_text ELSE coalesce(other.text, '') END,
            {ANSWER_COLUMNS}, {GOLDEN_COLUMNS}
        FROM items i
        JOIN answers a ON a.id = i.answer_id
        JOIN revisions r ON r.id = i.revision_id
        LEFT JOIN answers other ON other.id = i.other_answer_id
        WHERE i.id IN (SELECT unnest($ids::BIGINT[]))""",
        ids=list(item_ids),
    )
    cases = cases_from(sql, [row[8:] for row in rows])
    found = {}
    for row, case in zip(rows, cases, strict=True):
        id_, rubric, answer_id, key, question_id, revision_id, hash_, error = row[:8]
        paired = replace(case, second_error=error)
        found[id_] = Item(id_, rubric, answer_id, key, question_id, revision_id, hash_, paired)
    return [found[item_id] for item_id in item_ids]


def _content_hash(rubric: Rubric) -> str:
    """SQL for the hash of all that the rubric sees. An added field counts only once it is set."""
    # Every rubric sees a history, and with it the question that it leads up to.
    seen, added = ["$rubric"], ["'history' || to_json(r.history) || r.question"]
    for part in rubric.sees:
        seen += [_SEEN_OF_ANSWER[part]] if part in _SEEN_OF_ANSWER else []
        for field in (each for each in GOLDEN_COLUMNS.fields if each.seen_as == part):
            if GOLDEN_COLUMNS.is_added(field):
                added.append(f"'{field.name}' || to_json(r.{field.name})")
            else:
                seen.append(f"r.{field.name}")
    return f"md5(concat(json_array({', '.join(seen)}), {', '.join(added)}))"


def replaced_text(sql: Sql, item: Item) -> str | None:
    """What a retired item's answer said then, if an import has replaced it since."""
    query = "SELECT arg_min(text, id) FROM replaced_answers WHERE answer_id = $answer AND id > $id"
    text: str | None = sql.value(query, answer=item.answer_id, id=item.id)
    return text
