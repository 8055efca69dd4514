"""Golden questions: what one says, and where it stands in its set."""

from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime
from typing import Any, Literal

Status = Literal["draft", "approved", "rejected", "stale"]
Origin = Literal["user", "expert", "generated", "failure"]


@dataclass(frozen=True, slots=True)
class Evidence:
    """A quote that answers a question. Its offsets in each document version are anchors."""

    quote: str
    source_doc: str | None = None


@dataclass(frozen=True, slots=True)
class Golden:
    """All that one revision of a question fixes."""

    question: str
    golden_answers: tuple[str, ...] = ()
    source_docs: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    categories: tuple[str, ...] = ()
    difficulty: str | None = None
    origin: Origin | None = None
    answerable: bool = True
    held_out: bool = False
    review_by: date | None = None
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def substance(self) -> tuple[object, ...]:
        """What an approval vouches for. The rest is only how the question is filed."""
        return self.question, self.golden_answers, self.source_docs, self.evidence, self.answerable

    @property
    def documents(self) -> tuple[str, ...]:
        """Every document that it names, as a source or beside a quote."""
        quoted = (each.source_doc for each in self.evidence if each.source_doc)
        return tuple(dict.fromkeys((*self.source_docs, *quoted)))


def rebased(mine: Golden, base: Golden, theirs: Golden) -> Golden:
    """Their edit of `base`, with the fields that I changed as I have them."""
    names = (each.name for each in fields(Golden))
    changed = (name for name in names if getattr(mine, name) != getattr(base, name))
    return replace(theirs, **{name: getattr(mine, name) for name in changed})


@dataclass(frozen=True, slots=True)
class Question:
    """A question at one revision. `key` is the `id` that users and files know it by.

    `author` last changed its substance. A draft has `approvers` while it waits for another.
    """

    id: int
    key: str
    revision_id: int
    golden: Golden
    status: Status
    author: str
    vetted_by: str | None
    vetted_at: datetime | None
    set_id: int
    approvers: tuple[str, ...]
    reason: str


@dataclass(frozen=True, slots=True)
class Rules:
    """What a set asks of a question before it counts as approved."""

    needs_source: bool = False
    needs_two: bool = False
    needs_other: bool = False
