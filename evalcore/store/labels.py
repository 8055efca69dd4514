"""All that a judge and people have said of one run on one rubric, a whole run at a time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evalcore.domain.rubrics import Rubric
from evalcore.store.sql import Sql

if TYPE_CHECKING:
    import pandas as pd

SEPARATOR = "\x1f"

# The run's items on a rubric. An answer has one for each answer that it was paired with.
ITEMS = "(SELECT * FROM items WHERE run_id = $run AND rubric = $rubric AND NOT retired)"

# The `conversation` of each answer of a run, as a number. Answers that share a `conversation_id`
# are one conversation, as are the others whose questions have the same opening. A question that
# stands alone is numbered by its own id, so its answers are a conversation too.
CONVERSATIONS = """(
    SELECT a.id AS answer_id, CASE
        WHEN a.conversation_id IS NOT NULL THEN -min(a.id) OVER (PARTITION BY a.conversation_id)
        WHEN count(r.opening) OVER opened > 0 THEN min(a.question_id) OVER opened
        ELSE a.question_id
    END AS conversation
    FROM answers a JOIN revisions r ON r.id = a.revision_id WHERE a.run_id = $run
    WINDOW opened AS (PARTITION BY a.conversation_id, coalesce(r.opening, r.identity))
)"""

# Each of the run's items with the identical ones of earlier runs, whose grades carry over. Where
# a run repeats an answer, the nth is matched with the nth, so that a grade counts once. An
# earlier item still lends its grades once it is retired, because this run's item has not changed.
_TWINS = """(
    WITH turns AS (
        SELECT id, run_id, content_hash,
            row_number() OVER (PARTITION BY run_id, content_hash, retired ORDER BY id) AS turn
        FROM items
        WHERE (run_id < $run OR run_id = $run AND NOT retired) AND content_hash IN (
            SELECT content_hash FROM items
            WHERE run_id < $run AND id IN (SELECT item_id FROM grades)
        )
    )
    SELECT later.id AS item_id, earlier.id AS source_id
    FROM turns later JOIN turns earlier USING (content_hash, turn)
    WHERE later.run_id = $run AND earlier.run_id < $run
)"""


def _with_carried(table: str) -> str:
    return f"""(
        SELECT *, false AS carried FROM {table}
        UNION ALL
        SELECT own.* REPLACE (twins.item_id AS item_id), true
        FROM {table} own JOIN {_TWINS} twins ON twins.source_id = own.item_id
    )"""


GRADES = _with_carried("standing_grades")
ADJUDICATIONS = _with_carried("adjudications")


def items(sql: Sql, run_id: int, rubric: str, judge_id: int | None) -> "pd.DataFrame":
    """A row an item, by its id, with the judge's last verdict and the last adjudication.

    `against` names the run that a pair's second answer is from, and is missing for other items.
    `since` is the id of the item, or of the first that stood in its place. Intervals resample
    by `conversation`. `points` has the verdict's ticks, as JSON.
    """
    frame = sql.frame(
        f"""SELECT i.id AS item_id, i.answer_id, i.question_id, c.conversation,
            r.categories, rival.name AS against, first.since,
            v.label AS verdict, v.outcome, v.score, v.confidence, v.points, d.adjudication
        FROM {ITEMS} i
        JOIN {CONVERSATIONS} c ON c.answer_id = i.answer_id
        JOIN (SELECT id, array_to_string(categories, $separator) AS categories FROM revisions) r
            ON r.id = i.revision_id
        JOIN (
            SELECT answer_id, other_answer_id, min(id) AS since FROM items
            WHERE run_id = $run AND rubric = $rubric GROUP BY ALL
        ) first ON first.answer_id = i.answer_id
            AND first.other_answer_id IS NOT DISTINCT FROM i.other_answer_id
        LEFT JOIN answers other ON other.id = i.other_answer_id
        LEFT JOIN runs rival ON rival.id = other.run_id
        LEFT JOIN (
            SELECT item_id, label, outcome, score, confidence, points FROM verdicts
            WHERE id IN (SELECT max(id) FROM verdicts WHERE judge_id = $judge GROUP BY item_id)
        ) v ON v.item_id = i.id
        LEFT JOIN (
            SELECT item_id, arg_max(label, id) AS adjudication FROM {ADJUDICATIONS} GROUP BY item_id
        ) d ON d.item_id = i.id
        ORDER BY i.answer_id, i.other_answer_id NULLS FIRST""",
        run=run_id,
        rubric=rubric,
        judge=judge_id,
        separator=SEPARATOR,
    )
    return frame.set_index("item_id")


def votes(sql: Sql, run_id: int, rubric: str) -> "pd.DataFrame":
    """A row for each reviewer of each item, in the order in which they first graded it.

    `label` is their last, and `blind_label` their last blind one. `audited` says that they graded
    it in this run's audit, and `picked` that they met it only as a likely mistake, or
    `paired` only in a paired audit, or `beside_verdict` only with the verdict on screen. `points`
    and `blind_points` are the ticks that came with those two labels, as JSON.
    """
    return sql.frame(
        f"""SELECT item_id, reviewer, arg_max(label, id) AS label,
            arg_max(label, id) FILTER (blind) AS blind_label,
            arg_max_null(points, id) AS points,
            arg_max_null(points, id) FILTER (blind) AS blind_points,
            arg_max(note, id) AS note,
            array_to_string(arg_max(causes, id), $separator) AS causes,
            bool_or(mode IS NOT DISTINCT FROM 'audit' AND NOT carried) AS audited,
            bool_and(mode IS NOT DISTINCT FROM 'mistakes') AS picked,
            bool_and(mode IS NOT DISTINCT FROM 'paired') AS paired,
            bool_and(NOT blind AND coalesce(mode, '') IN ('spot', 'mistakes')) AS beside_verdict,
            bool_and(carried) AS carried,
            arg_min(seconds, id) AS seconds, min(created) AS created
        FROM {GRADES} WHERE item_id IN (SELECT id FROM {ITEMS})
        GROUP BY item_id, reviewer ORDER BY min(id)""",
        run=run_id,
        rubric=rubric,
        separator=SEPARATOR,
    )


def last_changes(sql: Sql) -> tuple[object, ...]:
    """Values that change whenever any run's labels may have."""
    tables = "runs answers items verdicts grades adjudications judge_choices rubrics audit_items"
    sources = [*tables.split(), "items WHERE retired"]
    return tuple(sql.first_rows(f"SELECT max(id), count(*) FROM {each}" for each in sources))


def rulers_after(sql: Sql, run_id: int, rubric: str, after: int) -> list[str]:
    query = f"""SELECT arg_max(reviewer, id) FROM adjudications
        WHERE id > $after AND item_id IN (SELECT id FROM {ITEMS}) GROUP BY item_id"""
    return sql.column(query, run=run_id, rubric=rubric, after=after)


def twins(sql: Sql, run_id: int) -> dict[int, list[int]]:
    """For each item that may have grades carried over, the earlier items that they are on."""
    query = f"SELECT item_id, list(source_id) FROM {_TWINS} GROUP BY item_id"
    return dict(sql.rows(query, run=run_id))


def other_verdicts(sql: Sql, span: tuple[int, int], rubric: str, judge_name: str) -> "pd.DataFrame":
    """The last label from each judge of another name, on the items whose ids are in the span."""
    return sql.frame(
        """SELECT v.item_id, j.name AS judge, arg_max(v.label, v.id) AS label
        FROM verdicts v JOIN judges j ON j.id = v.judge_id
        WHERE j.rubric = $rubric AND j.name <> $name AND v.label IS NOT NULL
            AND v.item_id BETWEEN $low AND $high
        GROUP BY ALL ORDER BY ALL""",
        low=span[0],
        high=span[1],
        rubric=rubric,
        name=judge_name,
    )


def answer_lengths(sql: Sql, answer_ids: Sequence[int]) -> dict[int, int]:
    query = """SELECT id, coalesce(length(text), 0) FROM answers
        WHERE id IN (SELECT unnest($ids::BIGINT[]))"""
    return dict(sql.rows(query, ids=list(answer_ids)))


def answers_keyed(sql: Sql, run_id: int, keys: Sequence[str]) -> list[int]:
    """The ids of the run's answers that have these keys, in the order of the keys."""
    query = "SELECT key, id FROM answers WHERE run_id = $run AND key IN (SELECT unnest($keys))"
    found = dict(sql.rows(query, run=run_id, keys=list(keys)))
    return [found[key] for key in dict.fromkeys(keys) if key in found]


def categories(sql: Sql, run_id: int) -> list[str]:
    return sql.column(
        """SELECT DISTINCT unnest(categories) FROM revisions
        WHERE id IN (SELECT revision_id FROM answers WHERE run_id = $run) ORDER BY 1""",
        run=run_id,
    )


def items_asking(sql: Sql, run_id: int, question_ids: Sequence[int]) -> list[int]:
    """The run's items on these questions or in their conversations, in whichever set."""
    return sql.column(
        """WITH asked AS (
            SELECT identity, coalesce(opening, identity) AS opening FROM revisions
            WHERE question_id IN (SELECT unnest($ids::BIGINT[]))
        )
        SELECT i.id FROM items i
        JOIN revisions r ON r.id = i.revision_id
        JOIN answers a ON a.id = i.answer_id
        WHERE i.run_id = $run AND (
            r.identity IN (SELECT identity FROM asked)
            OR a.conversation_id IS NULL
                AND coalesce(r.opening, r.identity) IN (SELECT opening FROM asked)
            OR a.conversation_id IN (
                SELECT conversation_id FROM answers JOIN revisions ON revisions.id = revision_id
                WHERE identity IN (SELECT identity FROM asked)
            )
        )""",
        run=run_id,
        ids=list(question_ids),
    )


def lacks_items(sql: Sql, run_id: int, rubric: str) -> bool:
    query = f"""SELECT count(*) FROM answers
        WHERE run_id = $run AND id NOT IN (SELECT answer_id FROM {ITEMS})"""
    return bool(sql.value(query, run=run_id, rubric=rubric))


def rivals(sql: Sql, run_id: int, rubric: str) -> list[int | None]:
    """The runs that this one is paired with. None stands for its answers by themselves."""
    query = f"""SELECT DISTINCT other.run_id
        FROM {ITEMS} i LEFT JOIN answers other ON other.id = i.other_answer_id ORDER BY 1"""
    return sql.column(query, run=run_id, rubric=rubric) or [None]


def pairs_between(sql: Sql, run_id: int, other_id: int) -> int:
    """How many pairs of answers the two runs make, whether or not each has an item yet."""
    query = """SELECT coalesce(sum(least(mine, theirs)), 0) FROM (
        SELECT count_if(a.run_id = $run) AS mine, count_if(a.run_id = $other) AS theirs
        FROM answers a JOIN revisions r ON r.id = a.revision_id WHERE a.run_id IN ($run, $other)
        GROUP BY CASE WHEN (SELECT count(DISTINCT set_id) = 1 FROM runs WHERE id IN ($run, $other))
            THEN a.question_id::VARCHAR ELSE r.identity END
    )"""
    return int(sql.value(query, run=run_id, other=other_id))


def items_due(sql: Sql, run_id: int, rubric: Rubric) -> int:
    """How many items the run's answers make on the rubric, whether or not each exists yet."""
    paired = rivals(sql, run_id, rubric.name)
    return sum(items_due_against(sql, run_id, rubric, rival) for rival in paired)


def items_due_against(sql: Sql, run_id: int, rubric: Rubric, rival: int | None) -> int:
    if rival:
        return pairs_between(sql, run_id, rival)
    query = """SELECT count(*) FROM answers
        WHERE run_id = $run AND (NOT $pair OR second_text IS NOT NULL)"""
    return int(sql.value(query, run=run_id, pair=rubric.scale == "pair"))


def reviewers(sql: Sql) -> list[str]:
    """Those who have an account, or have graded here."""
    return sql.column(
        """SELECT name FROM accounts WHERE NOT disabled
        UNION SELECT reviewer FROM grades WHERE mode IS NOT NULL ORDER BY 1"""
    )
