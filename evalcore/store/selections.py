"""Parts of a run: the answers that someone picked, and the random sample that a judge rates."""

import hashlib
from collections.abc import Sequence

from evalcore.domain.errors import NotFoundError
from evalcore.store import settings
from evalcore.store.sql import Sql


def save(sql: Sql, run_id: int, answer_ids: Sequence[int]) -> int:
    """The same answers in the same order are saved once, so their address stays the same."""
    listed = ",".join(map(str, answer_ids))
    hash_ = hashlib.sha256(listed.encode()).hexdigest()
    query = "SELECT id FROM selections WHERE run_id = $run AND hash = $hash"
    # One long text binds many times faster than a list of numbers.
    add = """INSERT INTO selections
        VALUES (nextval('ids'), $run, string_split($ids, ',')::BIGINT[], $hash) RETURNING id"""
    known = sql.value(query, run=run_id, hash=hash_)
    return int(known or sql.value(add, run=run_id, ids=listed, hash=hash_))


def answers_of(sql: Sql, run_id: int, selection_id: int) -> list[int]:
    query = "SELECT answer_ids FROM selections WHERE id = $id AND run_id = $run"
    found: list[int] | None = sql.value(query, id=selection_id, run=run_id)
    if found is None:
        raise NotFoundError("This run has no such selection of answers. Select them again.")
    return found


def answers_to(sql: Sql, run_id: int, question_id: int) -> list[int]:
    query = "SELECT id FROM answers WHERE run_id = $run AND question_id = $question ORDER BY id"
    return sql.column(query, run=run_id, question=question_id)


def has_parts(sql: Sql, run_id: int) -> bool:
    """Whether anyone has selected or sampled some of the run's answers."""
    selected = sql.value("SELECT true FROM selections WHERE run_id = $run", run=run_id)
    return bool(selected or settings.get(sql, _samples(run_id)))


def selected(selection_id: int) -> str:
    """A query for the ids of a selection's answers."""
    return f"SELECT unnest(answer_ids) FROM selections WHERE id = {int(selection_id)}"


def sampled(size: int) -> str:
    """A query for the ids of a random sample of the answers of the run `$run`.

    The order never changes, so a larger sample holds every smaller one, and a sample of a run that
    has grown holds many answers that are judged already.
    """
    return f"SELECT id FROM answers WHERE run_id = $run ORDER BY md5(key) LIMIT {int(size)}"


def note_sample(sql: Sql, run_id: int, size: int) -> None:
    settings.put(sql, _samples(run_id), sorted({size, *settings.get(sql, _samples(run_id), [])}))


def samples(sql: Sql, run_id: int) -> list[list[int]]:
    """The answers of each sample that a judge was asked to rate, the largest sample first."""
    sizes = settings.get(sql, _samples(run_id), [])
    largest = sql.column(sampled(sizes[-1]), run=run_id) if sizes else []
    return [largest[:size] for size in reversed(sizes)]


def _samples(run_id: int) -> str:
    return f"run/{run_id}/judged-samples"
