"""Counts of what a workspace holds."""

from dataclasses import dataclass

from evalcore.store.sql import Sql


@dataclass(frozen=True, slots=True)
class SetCounts:
    name: str
    approved: int
    drafts: int
    stale: int


@dataclass(frozen=True, slots=True)
class RunCounts:
    """`judged` and `graded` count answers that have a label on any rubric."""

    name: str
    answers: int
    judged: int
    graded: int


def documents(sql: Sql) -> int:
    return int(sql.value("SELECT count(*) FROM documents WHERE NOT archived"))


def sets(sql: Sql) -> list[SetCounts]:
    rows = sql.rows(
        """SELECT s.name, count(*) FILTER (q.status = 'approved'),
            count(*) FILTER (q.status = 'draft'), count(*) FILTER (q.status = 'stale')
        FROM sets s LEFT JOIN current_questions q ON q.set_id = s.id
        WHERE NOT s.archived GROUP BY s.id, s.name ORDER BY s.id DESC"""
    )
    return [SetCounts(*row) for row in rows]


def runs(sql: Sql) -> list[RunCounts]:
    rated = "a.id IN (SELECT answer_id FROM items WHERE NOT retired AND id IN ({}))".format
    rows = sql.rows(
        f"""SELECT r.name, count(a.id),
            count(*) FILTER ({rated("SELECT item_id FROM verdicts WHERE label IS NOT NULL")}),
            count(*) FILTER ({rated("SELECT item_id FROM standing_grades")})
        FROM runs r LEFT JOIN answers a ON a.run_id = r.id
        WHERE NOT r.archived GROUP BY r.id, r.name ORDER BY r.id DESC"""
    )
    return [RunCounts(*row) for row in rows]
