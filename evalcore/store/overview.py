"""Counts of what a workspace holds."""

from dataclasses import dataclass

from evalcore.store.sql import Sql


@dataclass(frozen=True, slots=True)
class SetCounts:
    name: str
    approved: int
    drafts: int
    stale: int
    flagged: int


@dataclass(frozen=True, slots=True)
class RunCounts:
    """`judged` and `graded` count answers that have a label on any rubric.

    `rubric` is the one with the most graded items, or failing that with the most judged ones.
    """

    name: str
    answers: int
    judged: int
    graded: int
    rubric: str | None

    @property
    def query(self) -> dict[str, str]:
        """The parameters that open a screen on the run's ratings."""
        return {"run": self.name} | ({"rubric": self.rubric} if self.rubric else {})


def after(sql: Sql, last_id: int) -> dict[str, set[str]]:
    """By table, the names of the documents, sets and runs in use that came after that id."""
    query = "SELECT name FROM {} WHERE id > $id AND NOT archived"
    tables = "documents", "sets", "runs"
    return {table: set(sql.column(query.format(table), id=last_id)) for table in tables}


def documents(sql: Sql) -> int:
    return int(sql.value("SELECT count(*) FROM documents WHERE NOT archived"))


def sets(sql: Sql) -> list[SetCounts]:
    rows = sql.rows(
        """SELECT s.name, count(*) FILTER (q.status = 'approved'),
            count(*) FILTER (q.status = 'draft'), count(*) FILTER (q.status = 'stale'),
            count(*) FILTER (q.id IN (SELECT question_id FROM open_flags))
        FROM sets s LEFT JOIN current_questions q ON q.set_id = s.id
        WHERE NOT (s.archived OR s.traffic) GROUP BY s.id, s.name ORDER BY s.id DESC"""
    )
    return [SetCounts(*row) for row in rows]


def runs(sql: Sql) -> list[RunCounts]:
    rows = sql.rows(
        """WITH rated AS (
            SELECT run_id, answer_id, rubric,
                id IN (SELECT item_id FROM verdicts WHERE label IS NOT NULL) AS judged,
                id IN (SELECT item_id FROM standing_grades) AS graded
            FROM items WHERE NOT retired
        ), leading_rubrics AS (
            SELECT run_id, rubric FROM rated WHERE judged OR graded GROUP BY run_id, rubric
            QUALIFY row_number() OVER (
                PARTITION BY run_id ORDER BY count_if(graded) DESC, count_if(judged) DESC, rubric
            ) = 1
        )
        SELECT r.name, count(a.id),
            count(*) FILTER (a.id IN (SELECT answer_id FROM rated WHERE judged)),
            count(*) FILTER (a.id IN (SELECT answer_id FROM rated WHERE graded)), l.rubric
        FROM runs r LEFT JOIN answers a ON a.run_id = r.id
        LEFT JOIN leading_rubrics l ON l.run_id = r.id
        WHERE NOT r.archived GROUP BY r.id, r.name, l.rubric ORDER BY r.id DESC"""
    )
    return [RunCounts(*row) for row in rows]
