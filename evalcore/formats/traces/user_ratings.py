"""Which of an export's scores is the users' rating, and what each answer's rating is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from evalcore.domain.errors import InputError
from evalcore.domain.messages import Message
from evalcore.formats import values
from evalcore.formats.tables.table import fold, listed
from evalcore.formats.traces.traffic import Score

_WORDS = values.spellings(
    {
        1.0: "thumbsup thumbup upvote liked positive good helpful yes 好评 有用 有帮助 已解决",
        0.0: "thumbsdown thumbdown downvote disliked negative bad unhelpful nothelpful no "
        "差评 没用 无用 没帮助 未解决",
    }
)
_USER = "(?:enduser|users?|customer|explicit|用户|客户)"
_THUMBS = "(?:thumbs?(?:up)?(?:down)?|(?:dis)?likes?|点赞|点踩|赞踩)"
_OPINION = f"(?:{_THUMBS}|feedback|rating|vote|stars?|csat|score|反馈|评价|评分)"
_SURELY = re.compile(f"(?:{_USER}+{_OPINION}|{_THUMBS}){_OPINION}*")
# A script may send a score through the API too, so even there the name has to say what it is.
_PROBABLY = re.compile(f"(?:feedback|csat|反馈){_OPINION}*")
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class UserRatings:
    """The latest score called `name` on each target. `offered` counts those that could be used."""

    name: str | None
    by_target: dict[str, Score]
    offered: dict[str, int]
    notes: tuple[Message, ...]


def value_of(value: Any) -> float | None:
    """A number as it is, a thumb up as 1 and a thumb down as 0. None for anything else."""
    if isinstance(value, dict):
        value = value.get("rating", value.get("value"))
    if isinstance(value, str) and (word := fold(value)) in _WORDS:
        return _WORDS[word]
    with suppress(InputError):
        return values.rating(value)
    return None


def as_thumbs(ratings: Iterable[float | None]) -> dict[float | None, float | None]:
    """Where a thumb down is -1, what each rating stands for: 0 is then no rating. Else empty."""
    signed: dict[float | None, float | None] = {-1: 0.0, 0: None, 1: 1.0, None: None}
    given = set(ratings)
    return signed if -1 in given and given <= signed.keys() else {}


def choose(scores: Sequence[Score], wanted: str | None, before: str | None) -> UserRatings:
    """An empty `wanted` asks for none. With None it is the one used `before`, or the likeliest."""
    automatic = {each.name for each in scores if each.source == "evaluator"}
    by_staff = {each.name for each in scores if each.source == "staff"}
    # A table's column mixes all who gave a score of its name, so it yields to the scores' own file.
    mixed = automatic | by_staff
    usable = [
        each
        for each in scores
        if each.value is not None
        and each.source != "evaluator"
        and not (each.source == "unknown" and each.name in mixed)
    ]
    offered = dict(Counter(each.name for each in usable).most_common())
    if wanted and wanted not in offered:
        if wanted in automatic:
            raise InputError("“{name}” is an evaluator's score, not a user's rating.", name=wanted)
        raise InputError(
            "The files have no ratings called “{name}”. They have: {names}.",
            name=wanted,
            names=listed(list(offered)) or "–",
        )
    # Ratings on two scales in one run would mean nothing, so an earlier choice stands.
    name = wanted if wanted is not None else before if before is not None else _likeliest(usable)
    chosen = [each for each in usable if each.name == name]
    chosen = [each for each in chosen if each.source != "staff"] or chosen
    if signed := as_thumbs(each.value for each in chosen):
        chosen = [replace(each, value=signed[each.value]) for each in chosen if each.value]
    chosen.sort(key=lambda each: (each.source != "unknown", each.at or _NEVER))
    unread = sum(s.value is None and s.name == name and s.source != "evaluator" for s in scores)
    notes = tuple(_notes(name, chosen, list(offered), unread)) if wanted != "" else ()
    return UserRatings(name, {each.target: each for each in chosen}, offered, notes)


def _likeliest(scores: Sequence[Score]) -> str | None:
    ranked = []
    for (name, source), count in Counter((each.name, each.source) for each in scores).items():
        surely = source == "user" or (source != "staff" and bool(_SURELY.fullmatch(fold(name))))
        if surely or (source == "app" and _PROBABLY.fullmatch(fold(name))):
            ranked.append((surely, count, name))
    return max(ranked)[2] if ranked else None


def _notes(
    name: str | None, chosen: Sequence[Score], offered: list[str], unread: int
) -> Iterator[Message]:
    given = sorted({each.value for each in chosen if each.value is not None})
    if given:
        yield Message("Users' ratings are the score “{name}”.", name=name)
    elif offered:
        yield Message(
            "No score was taken as the users' rating. If one of these is, choose it (--score): "
            "{names}.",
            names=listed(offered),
        )
    if not {0, 1}.issuperset(given):
        yield Message(
            "They run from {low:g} to {high:g}, and are kept as they are.",
            low=given[0],
            high=given[-1],
        )
    elif given == [1] and all(each.source == "unknown" for each in chosen):
        yield Message(
            "All of them are thumbs up. Some releases of Langfuse leave a score of 0 out of this "
            "table, so add the export of scores."
        )
    if unread:
        yield Message("Ratings that are neither a number nor a thumb: {count:,}.", count=unread)
