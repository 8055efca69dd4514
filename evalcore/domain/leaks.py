"""Golden questions that turn up in a training file."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Leak:
    """The question `id` at its first `row` of the file. `found` is the wording there."""

    id: str
    question: str
    held_out: bool
    exact: bool
    row: int
    found: str


@dataclass(frozen=True, slots=True)
class LeakReport:
    """Without `by_meaning`, only rewordings that keep the same words could be found."""

    file: str
    rows: int
    questions: int
    by_meaning: bool
    leaks: tuple[Leak, ...]
