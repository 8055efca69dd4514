"""Runs and their answers."""

import functools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalcore.domain.answers import Answer
from evalcore.domain.collections import Run
from evalcore.domain.errors import InputError, NotFoundError
from evalcore.domain.hashes import as_hashed, hash_of_json
from evalcore.domain.links import is_web_link
from evalcore.domain.names import checked_name
from evalcore.domain.ratings import Case
from evalcore.store import passages
from evalcore.store.records import ANSWER_COLUMNS, GOLDEN_COLUMNS, answer_from, passages_of
from evalcore.store.sql import Sql, as_json

_context_as_hashed = functools.lru_cache(maxsize=4096)(as_hashed)


@dataclass(frozen=True, slots=True)
class NewAnswer:
    key: str
    question_id: int
    revision_id: int
    answer: Answer
    second_answer: str | None = None


@dataclass(frozen=True, slots=True)
class SavedAnswer:
    id: int
    key: str
    question_id: int
    question_key: str
    case: Case


def listed(sql: Sql) -> list[Run]:
    """Newest first."""
    return _select(sql, "NOT archived")


def find(sql: Sql, name: str) -> Run | None:
    name = checked_name(name)
    if sql.value("SELECT archived FROM runs WHERE name = $name", name=name):
        raise InputError("The run “{name}” is archived. Restore it first.", name=name)
    return next(iter(_select(sql, "name = $name", name=name)), None)


def named(sql: Sql, name: str) -> Run:
    if found := find(sql, name):
        return found
    known = ", ".join(each.name for each in listed(sql)[:10]) or "–"
    raise NotFoundError("There is no run named “{name}”. Runs: {known}", name=name, known=known)


def add(sql: Sql, name: str, set_id: int, author: str, **how: Any) -> Run:
    """A run that asks a system also gives its `set_version_id` and its `config`."""
    how["config"] = as_json(how.get("config", {}))
    sql.add("runs", name=checked_name(name), set_id=set_id, author=author, **how)
    return named(sql, name)


def last_answered(sql: Sql) -> tuple[int, str] | None:
    """The id of the workspace's newest answer, and the name of its run."""
    query = """SELECT a.id, r.name FROM (SELECT id, run_id FROM answers ORDER BY id DESC LIMIT 1) a
        JOIN runs r ON r.id = a.run_id"""
    return next(iter(sql.rows(query)), None)


def content_of(answer: Answer, second_answer: str | None) -> tuple[Any, ...]:
    """What makes an answer the one that it is."""
    contexts = answer.contexts and [(each.text, each.source_doc) for each in answer.contexts]
    return answer.text, second_answer, answer.error, contexts


def content_hash_of(answer: Answer, second_answer: str | None) -> str:
    """`hash_of` its content, but a context that recurs is written as JSON only once."""
    *said, contexts = content_of(answer, second_answer)
    listed = "null" if contexts is None else f"[{', '.join(map(_context_as_hashed, contexts))}]"
    return hash_of_json(f"{as_hashed(said)[:-1]}, {listed}]")[:32]


def answer_values(
    sql: Sql, answers: Sequence[tuple[Answer, str | None]]
) -> Iterator[dict[str, object]]:
    """For each answer and second answer, the columns that hold what the system said.

    The passages that they refer to are saved at once.
    """
    ids = passages.save(sql, (each for answer, _ in answers for each in answer.contexts or ()))
    return (
        {
            **ANSWER_COLUMNS.values(answer),
            **passages.columns_of(answer.contexts, ids),
            "trace_url": answer.trace_url if is_web_link(answer.trace_url) else None,
            "second_text": second_answer,
            "content_hash": content_hash_of(answer, second_answer),
        }
        for answer, second_answer in answers
    )


def add_answers(sql: Sql, run_id: int, answers: Sequence[NewAnswer]) -> list[int]:
    said = answer_values(sql, [(new.answer, new.second_answer) for new in answers])
    rows = (
        {
            "run_id": run_id,
            "key": new.key,
            "question_id": new.question_id,
            "revision_id": new.revision_id,
            **values,
        }
        for new, values in zip(answers, said, strict=True)
    )
    return sql.add_all("answers", rows)


def replace_answers(sql: Sql, answers: Mapping[int, tuple[Answer, str | None]]) -> None:
    """Give each answer, by id, a new content and second answer. Its items become history."""
    ids = "(SELECT unnest($ids::BIGINT[]))"
    sql.execute(
        f"""INSERT INTO replaced_answers BY NAME
        SELECT nextval('ids') AS id, id AS answer_id, text, second_text, contexts, error
        FROM answers WHERE id IN {ids}""",
        ids=list(answers),
    )
    for answer_id, values in zip(answers, answer_values(sql, [*answers.values()]), strict=True):
        sql.update("answers", answer_id, score_key=sql.next_id(), **values)
    sql.execute(
        f"UPDATE items SET retired = true WHERE answer_id IN {ids} OR other_answer_id IN {ids}",
        ids=list(answers),
    )


def answer_index(sql: Sql, run_id: int) -> dict[str, tuple[int, int, str]]:
    """Each answer's id, question id and content_hash, by its key."""
    query = "SELECT key, id, question_id, content_hash FROM answers WHERE run_id = $run"
    return {row[0]: row[1:] for row in sql.rows(query, run=run_id)}


def answers_in(sql: Sql, run_id: int) -> list[SavedAnswer]:
    """In the order in which they came."""
    asked = {
        revision_id: (question_id, key, GOLDEN_COLUMNS.load(values))
        for revision_id, question_id, key, *values in sql.rows(
            f"""SELECT r.id, q.id, q.key, {GOLDEN_COLUMNS}
            FROM revisions r JOIN questions q ON q.id = r.question_id
            WHERE r.id IN (SELECT revision_id FROM answers WHERE run_id = $run)""",
            run=run_id,
        )
    }
    query = f"SELECT id, key, revision_id, second_text, {ANSWER_COLUMNS} FROM answers a"
    # Sorting here spares DuckDB a copy of all the text.
    rows = sorted(sql.rows(f"{query} WHERE run_id = $run", run=run_id), key=lambda row: row[0])
    texts, found = passages_of(sql, (row[4:] for row in rows)), []
    for id_, key, revision_id, second, *values in rows:
        question_id, question_key, golden = asked[revision_id]
        case = Case(golden, answer_from(values, texts), second)
        found.append(SavedAnswer(id_, key, question_id, question_key, case))
    return found


def _select(sql: Sql, condition: str, **values: object) -> list[Run]:
    rows = sql.rows(
        f"""SELECT id, name, set_id, set_version_id, config, created,
            set_id IN (SELECT id FROM sets WHERE traffic)
        FROM runs WHERE {condition} ORDER BY id DESC""",
        **values,
    )
    return [Run(row[0], row[1], row[2], row[3], json.loads(row[4]), row[5], row[6]) for row in rows]
