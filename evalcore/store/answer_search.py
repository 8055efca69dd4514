"""Finding a run's answers by what came with them: their words, time, rating and metadata."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from evalcore.domain.rubrics import Part
from evalcore.domain.text import normalise
from evalcore.domain.user_ratings import Opinion, RatingScale
from evalcore.store.sql import Sql

_MOST_WORDS = 20
_MOST_VALUES = 200
_WIDE = ord("！") - ord("!")
_OF_RUN = "answers a JOIN revisions r ON r.id = a.revision_id WHERE a.run_id = $run"
# An answer's own metadata comes before its question's. A list gives each of its members.
_VALUES = """CASE json_type({of} -> $pointer)
    WHEN 'ARRAY' THEN CAST({of} -> $pointer AS JSON[]).list_transform(lambda each: each ->> '$')
    ELSE [{of} ->> $pointer] END""".format(
    of="(CASE WHEN json_exists(a.metadata, $pointer) THEN a.metadata ELSE r.metadata END)"
)


@dataclass(frozen=True, slots=True)
class Search:
    """All that is given must hold. Times are in UTC, and `before` is the first one left out."""

    words: str = ""
    rating: Opinion | Literal["none"] | None = None
    since: datetime | None = None
    before: datetime | None = None
    category: str | None = None
    metadata: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Contents:
    """What a run's answers came with, and so what they can be filtered by."""

    answers: int
    ratings: RatingScale | None
    has_times: bool
    metadata: list[str]


def matching(sql: Sql, run_id: int, search: Search) -> list[int]:
    """The answers' ids, the latest asked first."""
    conditions, values = [], dict[str, object]()
    for number, word in enumerate(normalise(search.words).split()[:_MOST_WORDS]):
        found = (
            f"regexp_matches({text}, $w{number})" for text in ("r.question", "a.text", "a.error")
        )
        conditions.append(f"({' OR '.join(found)} OR lower(a.key) = $k{number})")
        values |= {f"w{number}": _pattern(word), f"k{number}": word}
    if search.rating == "none":
        conditions.append("a.user_rating IS NULL")
    elif search.rating:
        conditions.append(f"a.user_rating {'>' if search.rating == 'up' else '<'} $middle")
        values["middle"] = (rating_scale(sql, run_id) or RatingScale(0, 1)).middle
    for name, condition in (
        ("since", "a.asked_at >= $since"),
        ("before", "a.asked_at < $before"),
        ("category", "list_contains(r.categories, $category)"),
    ):
        if (value := getattr(search, name)) is not None:
            conditions.append(condition)
            values[name] = value
    for number, (name, value) in enumerate(search.metadata):
        conditions.append(
            f"list_contains({_VALUES.replace('$pointer', f'$p{number}')}, $v{number})"
        )
        values |= {f"p{number}": _pointer(name), f"v{number}": value}
    wanted = "".join(f" AND {each}" for each in conditions)
    query = f"SELECT list(a.id ORDER BY a.asked_at DESC NULLS LAST, a.id) FROM {_OF_RUN} {wanted}"
    return sql.value(query, run=run_id, **values) or []


def contents(sql: Sql, run_id: int) -> Contents:
    ((count, has_times),) = sql.rows(
        "SELECT count(*), count(asked_at) > 0 FROM answers WHERE run_id = $run", run=run_id
    )
    names = sql.column(
        f"""SELECT DISTINCT unnest(names) FROM (
            SELECT DISTINCT json_keys(a.metadata) || json_keys(r.metadata) AS names FROM {_OF_RUN}
        ) ORDER BY 1""",
        run=run_id,
    )
    return Contents(count, rating_scale(sql, run_id), has_times, names)


def parts_lacking(sql: Sql, run_id: int) -> set[Part]:
    """What a rubric may need that none of the run's answers has. An empty run lacks nothing."""
    present: dict[Part, str] = {
        "golden_answer": "r.golden_answers <> [] OR NOT r.answerable",
        "key_points": "r.golden_answers <> [] OR r.key_points IS NOT NULL",
        "contexts": "a.contexts IS NOT NULL",
    }
    checks = ", ".join(f"bool_or({each})" for each in present.values())
    (found,) = sql.rows(f"SELECT {checks} FROM {_OF_RUN}", run=run_id)
    return {part for part, has in zip(present, found, strict=True) if has is False}


def rating_scale(sql: Sql, run_id: int) -> RatingScale | None:
    query = "SELECT min(user_rating), max(user_rating) FROM answers WHERE run_id = $run"
    ((lowest, highest),) = sql.rows(query, run=run_id)
    return None if lowest is None else RatingScale(lowest, highest)


def metadata_values(sql: Sql, run_id: int, name: str) -> dict[str, int]:
    """The commonest values under that name, with how many answers have each."""
    rows = sql.rows(
        f"""SELECT value, count(*) FROM (SELECT unnest({_VALUES}) AS value FROM {_OF_RUN})
        WHERE value <> '' GROUP BY value ORDER BY count(*) DESC, value LIMIT {_MOST_VALUES}""",
        run=run_id,
        pointer=_pointer(name),
    )
    return dict(rows)


def keys_of(sql: Sql, answer_ids: Sequence[int]) -> dict[int, str]:
    query = "SELECT id, key FROM answers WHERE id IN (SELECT unnest($ids::BIGINT[]))"
    return dict(sql.rows(query, ids=list(answer_ids)))


def _pattern(word: str) -> str:
    """The word in any case and width. Normalising all of a large run's text would take seconds."""
    forms = (
        rf"[\x{{{ord(each):x}}}\x{{{ord(each) + _WIDE:x}}}]"
        if "!" <= each <= "~"
        else re.escape(each)
        for each in word
    )
    return "(?i)" + "".join(forms)


def _pointer(name: str) -> str:
    return "/" + name.replace("~", "~0").replace("/", "~1")
