"""Reviewers' grades, and the ways in which items reach them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from evalcore.domain.messages import Message
from evalcore.domain.ratings import Mark, Point
from evalcore.domain.rubrics import Rubric

Mode = Literal["spot", "audit", "mistakes", "paired"]
Basis = Literal["blind", "assisted"]
Strata = Literal["category", "verdict"]

CAUSES = {
    "retrieval_miss": Message("Retrieval miss"),
    "hallucination": Message("Hallucination"),
    "incomplete": Message("Incomplete"),
    "refusal": Message("Refusal"),
}


@dataclass(frozen=True, slots=True)
class Grade:
    """A grade that has not been undone. An imported one has no `mode`."""

    id: int
    item_id: int
    reviewer: str
    label: str
    blind: bool
    note: str
    causes: tuple[str, ...]
    mode: Mode | None
    marks: tuple[Mark, ...] = ()
    points: tuple[Point, ...] = ()


@dataclass(frozen=True, slots=True)
class Entry:
    """A grade as it was entered. `event` is the key press's id, and `seconds` the time taken."""

    event: str
    item_id: int
    label: str
    note: str = ""
    causes: tuple[str, ...] = ()
    seconds: float | None = None
    marks: tuple[Mark, ...] = ()
    points: tuple[Point, ...] = ()


def cause_name(cause: str) -> Message:
    return CAUSES.get(cause) or Message("{text}", text=cause)


def content_of(given: Grade | Entry) -> tuple[object, ...]:
    """All that the reviewer said."""
    return given.label, given.note, given.causes, given.marks, given.points


def label_for_ticks(rubric: Rubric, covered: Iterable[bool]) -> str:
    """An answer passes when it covers every key point."""
    passes = all(covered)
    return next(label for label in rubric.labels if (label in rubric.passes) == passes)


def takes_marks(rubric: Rubric) -> bool:
    """A mark is a place in the one answer that is being graded."""
    return "answer" in rubric.sees and rubric.scale != "pair"
