"""What a batch has left to do, and the verdicts that it need not pay for again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from evalcore.domain.ratings import FAILURES, Call, Item, Outcome, Verdict
from evalcore.domain.rubrics import Lesson
from evalcore.store import items, selections
from evalcore.store.database import Database
from evalcore.store.records import rating_columns
from evalcore.store.sql import Sql, as_json, from_json
from evalcore.store.verdicts import VERDICT_COLUMNS, calls_from, verdict_from

# A pair whose two orders disagreed is settled too, so judging again does not retry it.
_SETTLED = f"outcome NOT IN {FAILURES}"


@dataclass(frozen=True, slots=True)
class ItemScope:
    """A run's items on one rubric. On a pair rubric, `against` is the id of the other run.

    It may be narrowed to a saved `selection`, or to a random `sample` of that size. A sample takes
    in the audit's items too, as the judge could not be checked on them otherwise.
    """

    run: int
    rubric: str
    against: int | None
    selection: int | None = None
    sample: int | None = None

    @property
    def is_part(self) -> bool:
        return bool(self.selection or self.sample)

    @property
    def items(self) -> str:
        """A query for the items, which takes `values`."""
        part = ""
        if self.selection:
            part = f"AND i.answer_id IN ({selections.selected(self.selection)})"
        elif self.sample:
            part = f"""AND (i.answer_id IN ({selections.sampled(self.sample)})
                OR i.id IN (SELECT item_id FROM audit_items))"""
        return f"""(
            SELECT i.* FROM items i LEFT JOIN answers other ON other.id = i.other_answer_id
            WHERE i.run_id = $run AND i.rubric = $rubric AND NOT i.retired
                AND other.run_id IS NOT DISTINCT FROM $against {part}
        )"""

    @property
    def values(self) -> dict[str, object]:
        return {"run": self.run, "rubric": self.rubric, "against": self.against}


@dataclass(frozen=True, slots=True)
class Tally:
    """How many verdicts are alike. `replied` says that an LLM was asked and answered."""

    outcome: Outcome
    label: str | None
    reason: str | None
    replied: bool
    count: int


@contextmanager
def rolled_back(db: Database) -> Iterator[Sql]:
    """A transaction that is always undone, so that a preview can make the items it counts."""
    with db.read() as sql:
        yield sql
        sql.execute("ROLLBACK")
        sql.execute("BEGIN")


def count(sql: Sql, scope: ItemScope) -> int:
    return int(sql.value(f"SELECT count(*) FROM {scope.items}", **scope.values))


def pending(sql: Sql, scope: ItemScope, judge_id: int) -> list[list[int]]:
    """The ids of the items that this judge version has not rated, or has failed on.

    Identical items are listed together. Those that failed before come last, so that rows which
    always fail hold up no others.
    """
    return sql.column(
        f"""SELECT list(i.id ORDER BY i.id) FROM {scope.items} i
        LEFT JOIN (
            SELECT item_id, arg_max(judge_id, id) AS judge_id, arg_max({_SETTLED}, id) AS settled
            FROM verdicts WHERE judge_id IN (
                SELECT id FROM judges SEMI JOIN (FROM judges WHERE id = $judge) USING (name, rubric)
            ) GROUP BY item_id
        ) last ON last.item_id = i.id AND last.judge_id = $judge
        WHERE last.settled IS NOT TRUE
        GROUP BY i.content_hash ORDER BY bool_or(last.item_id IS NOT NULL), min(i.id)""",
        judge=judge_id,
        **scope.values,
    )


def cached(sql: Sql, cache_hash: str, content_hashes: Sequence[str]) -> dict[str, Verdict]:
    """By content hash, the last verdict of any judge with that cache hash, in any run or trial."""
    rows = sql.rows(
        f"""SELECT v.content_hash, v.calls, {VERDICT_COLUMNS} FROM (
            SELECT v.*, i.content_hash FROM verdicts v JOIN items i ON i.id = v.item_id
            WHERE v.judge_id IN (SELECT id FROM judges WHERE (config ->> 'asks') = $cache_hash)
            UNION ALL BY NAME SELECT * FROM trials WHERE asks = $cache_hash
        ) v WHERE {_SETTLED} AND v.content_hash IN (SELECT unnest($hashes::VARCHAR[]))
        QUALIFY v.id = max(v.id) OVER (PARTITION BY v.content_hash)""",
        cache_hash=cache_hash,
        hashes=list(content_hashes),
    )
    return {
        content_hash: replace(verdict_from(values), calls=calls_from(calls))
        for content_hash, calls, *values in rows
    }


def add_trials(sql: Sql, cache_hash: str, rated: Sequence[tuple[Item, Verdict]]) -> None:
    rows = [
        {"answer_id": item.answer_id, "asks": cache_hash, "content_hash": item.content_hash}
        | rating_columns(verdict)
        for item, verdict in rated
    ]
    sql.add_all("trials", rows)


def replies(sql: Sql, cache_hash: str, chosen: Sequence[Item]) -> dict[str, dict[str, Call]]:
    """The replies that were kept about these items, by content hash and then by prompt hash."""
    rows = sql.rows(
        """SELECT content_hash, prompt_hash, call FROM replies
        WHERE asks = $cache_hash AND content_hash IN (SELECT unnest($hashes::VARCHAR[]))""",
        cache_hash=cache_hash,
        hashes=[item.content_hash for item in chosen],
    )
    found: dict[str, dict[str, Call]] = defaultdict(dict)
    for content_hash, prompt_hash, call in rows:
        found[content_hash][prompt_hash] = from_json(Call, call)
    return found


def add_reply(sql: Sql, cache_hash: str, item: Item, prompt_hash: str, call: Call) -> None:
    about = {"answer_id": item.answer_id, "content_hash": item.content_hash}
    sql.add("replies", **about, asks=cache_hash, prompt_hash=prompt_hash, call=as_json(call))


def unpurged(sql: Sql, chosen: Sequence[Item]) -> set[int]:
    """The ids of these items' answers, less any that were purged while a call was under way."""
    query = "SELECT id FROM answers WHERE id IN (SELECT unnest($ids::BIGINT[]))"
    return set(sql.column(query, ids=[item.answer_id for item in chosen]))


def tally(sql: Sql, scope: ItemScope, judge_id: int) -> list[Tally]:
    rows = sql.rows(
        f"""SELECT outcome, label, reason, replied, count(*) FROM (
            SELECT id, item_id, outcome, label, reason, calls IS NOT NULL AS replied FROM verdicts
            WHERE judge_id = $judge AND item_id IN (SELECT id FROM {scope.items})
            QUALIFY id = max(id) OVER (PARTITION BY item_id)
        ) GROUP BY ALL ORDER BY count(*) DESC, outcome, label, reason""",
        judge=judge_id,
        **scope.values,
    )
    return [Tally(*row) for row in rows]


def scopes(sql: Sql, run_id: int, rubric: str) -> list[ItemScope]:
    """One for each run that this one is paired with on the rubric, oldest first. Never empty."""
    query = """SELECT other.run_id
        FROM items i LEFT JOIN answers other ON other.id = i.other_answer_id
        WHERE i.run_id = $run AND i.rubric = $rubric AND NOT i.retired
        GROUP BY other.run_id ORDER BY min(i.id)"""
    rivals = sql.column(query, run=run_id, rubric=rubric) or [None]
    return [ItemScope(run_id, rubric, against) for against in rivals]


def rival_name(sql: Sql, scope: ItemScope) -> str | None:
    name: str | None = sql.value("SELECT max(name) FROM runs WHERE id = $id", id=scope.against)
    return name


def labels_given(sql: Sql, judge_id: int, item_ids: Sequence[int]) -> dict[int, str]:
    """The version's label on each of the items that it has scored."""
    rows = sql.rows(
        """SELECT item_id, arg_max_null(label, id) AS last FROM verdicts
        WHERE judge_id = $judge AND item_id IN (SELECT unnest($ids::BIGINT[]))
        GROUP BY item_id HAVING last IS NOT NULL""",
        judge=judge_id,
        ids=list(item_ids),
    )
    return dict(rows)


def answering_models(sql: Sql, scope: ItemScope) -> list[str]:
    """The models that wrote the answers, where the answers say."""
    query = "SELECT DISTINCT model FROM answers WHERE run_id IN ($run, $other) AND model NOT NULL"
    return sql.column(query, run=scope.run, other=scope.against)


def conversations_of(sql: Sql, item_ids: Sequence[int]) -> dict[int, tuple[str, bool]]:
    """By item, the identity of its conversation's first question, and whether it is held out.

    A conversation is held out when any of its turns is held out now, in any set.
    """
    rows = sql.rows(
        """WITH held AS (SELECT id, identity FROM current_questions WHERE held_out),
        held_openings AS (
            SELECT coalesce(opening, identity) AS opening FROM revisions
            WHERE question_id IN (SELECT id FROM held)
        ),
        turns AS (
            SELECT id, coalesce(opening, identity) AS opening,
                question_id IN (SELECT id FROM held)
                OR identity IN (SELECT identity FROM held)
                OR coalesce(opening, identity) IN (
                    SELECT opening FROM revisions SEMI JOIN held_openings USING (opening)
                    WHERE opening IS NOT NULL
                ) AS held_out
            FROM revisions
        ),
        logged AS (
            SELECT a.run_id, a.conversation_id, arg_min(t.opening, a.id) AS opening,
                bool_or(t.held_out) AS held_out
            FROM answers a JOIN turns t ON t.id = a.revision_id
            WHERE a.conversation_id IS NOT NULL GROUP BY ALL
        )
        SELECT i.id, coalesce(logged.opening, t.opening), t.held_out OR logged.held_out IS TRUE
        FROM items i JOIN turns t ON t.id = i.revision_id JOIN answers a ON a.id = i.answer_id
        LEFT JOIN logged ON logged.run_id = a.run_id AND logged.conversation_id = a.conversation_id
        WHERE i.id IN (SELECT unnest($ids::BIGINT[]))""",
        ids=list(item_ids),
    )
    return {item_id: (opening, held_out) for item_id, opening, held_out in rows}


def usable_lessons(sql: Sql, lessons: Sequence[Lesson]) -> list[tuple[Lesson, Item]]:
    """Each with its item. A lesson drops out once it is held out or its run is purged."""
    if not lessons:
        return []
    questions = conversations_of(sql, [each.item_id for each in lessons])
    usable = [
        each for each in lessons if each.item_id in questions and not questions[each.item_id][1]
    ]
    return list(zip(usable, items.load(sql, [each.item_id for each in usable]), strict=True))
