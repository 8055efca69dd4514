"""What is read from any tool's export: turns, scores, and the rows that were left out."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from evalcore.domain.answers import Answer
from evalcore.domain.errors import InputError
from evalcore.domain.messages import Message
from evalcore.domain.questions import Turn
from evalcore.formats import paths
from evalcore.formats.tables.table import Row, Table

# "app" is whatever a team's own code sent: a user's click, or the result of a script.
ScoreSource = Literal["user", "app", "staff", "evaluator", "unknown"]


class Place(NamedTuple):
    file: str
    line: int


@dataclass(slots=True)
class TracedTurn:
    """One question and its answer. Its `key` is the same in every export that has it.

    With no `history`, the earlier turns of its conversation are its history. Where a conversation
    branches, it `follows` the turn with that key. `project` is the tool's own, for links.
    """

    key: str
    question: str
    answer: Answer
    history: tuple[Turn, ...] = ()
    follows: str | None = None
    project: str | None = None


@dataclass(frozen=True, slots=True)
class Score:
    """It is of the turn whose key is `target`, or of the span with that id."""

    name: str
    source: ScoreSource
    target: str
    value: float | None
    comment: str | None = None
    at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Loss:
    place: Place
    reason: Message
    trace: str | None = None


@dataclass(slots=True)
class Traffic:
    """`fields` has an example of each path that a mapping could name."""

    turns: list[TracedTurn] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    fields: dict[str, object] = field(default_factory=dict)

    def offer(self, table: Table, columns: Iterable[str]) -> None:
        """Add the paths into these columns. What cannot be read is reported with its row."""
        with suppress(InputError):
            self.fields |= {each.path: each.example for each in paths.found_in(table, columns)}

    @contextmanager
    def reading(self, place: Place, trace: str | None = None) -> Iterator[None]:
        """What cannot be read inside this costs only its own row."""
        try:
            yield
        except InputError as error:
            self.losses.append(Loss(place, error.message, trace))


@dataclass(frozen=True, slots=True)
class BrokenRow:
    """A line that is no row. Its `text` may still say which trace it was part of."""

    reason: Message
    text: str = ""


@dataclass(frozen=True, slots=True)
class Export:
    """One file, to be read once. A `flat` one has only text, and leaves out its empty cells."""

    headers: tuple[str, ...]
    rows: Iterable[tuple[Place, Row | BrokenRow]]
    flat: bool = False


@dataclass(frozen=True, slots=True)
class Tool:
    """`link` makes a turn's link from any address of the tool, as copied from a browser."""

    title: str
    recognises: Callable[[Iterable[str]], bool]
    read: Callable[[Iterable[Export], Mapping[str, str]], Traffic]
    link: Callable[[str, TracedTurn], str | None] | None = None
