"""Rival golden answers."""

from evalcore.store.sql import Sql


def open_for(sql: Sql, question_id: int) -> list[tuple[int, str, str]]:
    """Each expert's latest unsettled proposal, as its id, author and answer."""
    return sql.rows(
        """SELECT max(id), author, arg_max(answer, id) FROM open_proposals
        WHERE question_id = $id GROUP BY author ORDER BY 1""",
        id=question_id,
    )


def add(sql: Sql, question_id: int, answer: str, author: str) -> None:
    sql.add("proposals", question_id=question_id, answer=answer, author=author)


def close(sql: Sql, question_id: int, author: str) -> None:
    sql.add("proposals", question_id=question_id, author=author)


def copy_open(sql: Sql, copy_ids: list[int]) -> None:
    """Give copied questions the proposals that are open on their originals."""
    rows = sql.rows(
        """SELECT q.id, p.answer, p.author, p.created
        FROM open_proposals p JOIN questions q ON q.copy_of = p.question_id
        WHERE q.id IN (SELECT unnest($ids::BIGINT[])) ORDER BY p.id""",
        ids=copy_ids,
    )
    columns = "question_id", "answer", "author", "created"
    sql.add_all("proposals", [dict(zip(columns, row, strict=True)) for row in rows])
