"""Sets of questions. The set of a run of traffic has no name, and is never listed."""

from evalcore.domain.collections import QuestionSet
from evalcore.domain.errors import InputError, NotFoundError
from evalcore.domain.names import checked_name
from evalcore.domain.questions import Rules
from evalcore.store.sql import Sql, columns


def listed(sql: Sql) -> list[QuestionSet]:
    """Newest first."""
    rows = sql.rows("SELECT id, name FROM sets WHERE NOT (archived OR traffic) ORDER BY id DESC")
    return [QuestionSet(*row) for row in rows]


def find(sql: Sql, name: str) -> QuestionSet | None:
    name = checked_name(name)
    for set_id, archived in sql.rows("SELECT id, archived FROM sets WHERE name = $n", n=name):
        if archived:
            raise InputError("The set “{name}” is archived. Restore it first.", name=name)
        return QuestionSet(set_id, name)
    return None


def named(sql: Sql, name: str) -> QuestionSet:
    if found := find(sql, name):
        return found
    known = ", ".join(each.name for each in listed(sql)[:10]) or "–"
    raise NotFoundError("There is no set named “{name}”. Sets: {known}", name=name, known=known)


def get(sql: Sql, set_id: int) -> QuestionSet:
    return QuestionSet(set_id, sql.value("SELECT name FROM sets WHERE id = $id", id=set_id))


def find_or_add(sql: Sql, name: str, author: str) -> QuestionSet:
    name = checked_name(name)
    return find(sql, name) or QuestionSet(sql.add("sets", name=name, author=author), name)


def rename(sql: Sql, set_id: int, name: str) -> None:
    sql.update("sets", set_id, name=name)


def rules(sql: Sql, set_id: int) -> Rules:
    query = "SELECT needs_source, needs_two, needs_other FROM sets WHERE id = $id"
    return Rules(*sql.rows(query, id=set_id)[0])


def put_rules(sql: Sql, set_id: int, new: Rules) -> None:
    sql.update("sets", set_id, **columns(new))
