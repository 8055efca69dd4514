"""The turns in a run of traffic, as a later import needs them."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from evalcore.domain.answers import Answer
from evalcore.domain.collections import Run
from evalcore.store import runs
from evalcore.store.sql import Sql, as_json


class SavedTurn(NamedTuple):
    """An answer `is_rated` once it has items, whose verdicts and grades rest on what it says."""

    id: int
    user_rating: float | None
    comment: str | None
    has_contexts: bool
    has_link: bool
    is_rated: bool
    span_id: str | None


class Exchange(NamedTuple):
    key: str
    asked_at: datetime | None
    question: str
    answer: str | None


def add_run(sql: Sql, name: str, author: str) -> Run:
    """Its set has an empty name, which no one can type or give to a set of their own."""
    return runs.add(sql, name, sql.add("sets", name="", author=author, traffic=True), author)


def saved_turns(sql: Sql, run_id: int) -> dict[str, SavedTurn]:
    rows = sql.rows(
        """SELECT key, id, user_rating, metadata ->> 'user_comment', contexts IS NOT NULL,
            trace_url IS NOT NULL, id IN (
                SELECT answer_id FROM items WHERE run_id = $run
                UNION SELECT other_answer_id FROM items WHERE other_answer_id IS NOT NULL
            ), metadata ->> 'span_id'
        FROM answers WHERE run_id = $run""",
        run=run_id,
    )
    return {key: SavedTurn(*rest) for key, *rest in rows}


def exchanges(sql: Sql, run_id: int, conversations: Iterable[str]) -> dict[str, list[Exchange]]:
    """What has been said in each of these conversations, in the order in which it was saved."""
    return sql.grouped(
        lambda key, at, *said: Exchange(key, at and at.replace(tzinfo=UTC), *said),
        """SELECT a.conversation_id, a.key, a.asked_at, r.question, a.text
        FROM answers a JOIN revisions r ON r.id = a.revision_id
        WHERE a.run_id = $run AND a.conversation_id IN (SELECT unnest($wanted::JSON::VARCHAR[]))
        ORDER BY a.id""",
        run=run_id,
        wanted=as_json(list(conversations)),
    )


def put_ratings(sql: Sql, ratings: Sequence[tuple[int, float | None, str | None]]) -> None:
    """Each is an answer's id, its user's rating and the user's comment."""
    rows = [
        {"id": id_, "user_rating": value, "patch": as_json({"user_comment": comment})}
        for id_, value, comment in ratings
    ]
    _update(sql, rows, "user_rating = n.user_rating, metadata = json_merge_patch(metadata, patch)")


def put_links(sql: Sql, links: Sequence[tuple[int, str]]) -> None:
    _update(sql, [{"id": id_, "link": link} for id_, link in links], "trace_url = link")


def put_retrievals(sql: Sql, answers: Sequence[tuple[int, Answer]]) -> None:
    """Give answers that have no items yet what their spans record, keeping their other fields."""
    names = ("text", "error", "contexts", "contexts_hash", "content_hash")
    lacking = ("model", "latency_ms", "first_token_ms")
    said = runs.answer_values(sql, [(answer, None) for _, answer in answers])
    given = zip((id_ for id_, _ in answers), said, strict=True)
    rows = [{"id": id_} | {n: values[n] for n in (*names, *lacking)} for id_, values in given]
    changes = [f"{name} = n.{name}" for name in names]
    changes += [f"{name} = coalesce(answers.{name}, n.{name})" for name in lacking]
    _update(sql, rows, ", ".join(changes))


def _update(sql: Sql, rows: Sequence[Mapping[str, object]], changes: str) -> None:
    """A new `score_key` has users' metrics and the run's reports worked out again."""
    for start in range(0, len(rows), 10_000):
        batch = rows[start : start + 10_000]
        sql.execute_over(
            f"""UPDATE answers SET {changes}, score_key = nextval('ids')
            FROM new_rows n WHERE answers.id = n.id""",
            **{name: [row[name] for row in batch] for name in batch[0]},
        )
