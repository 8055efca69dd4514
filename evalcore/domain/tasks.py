"""Work asked of people: what is to be done, by whom, and by when."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from evalcore.domain.names import is_same_person

Kind = Literal["vet", "audit", "grade", "adjudicate"]

MOST_REVIEWERS = 9
_GOLDEN_RATIO = 0.6180339887498949


@dataclass(frozen=True, slots=True)
class Assignment:
    """No categories means all those that are nobody else's. `goal` is a number of items."""

    reviewer: str
    categories: tuple[str, ...] = ()
    goal: int | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    """A share of the items, `overlap`, gets `reviewers` grades each, and the rest get one.

    With no assignments, anyone may take any item.
    """

    reviewers: int = 1
    overlap: float = 1.0
    assignments: tuple[Assignment, ...] = ()

    @property
    def people(self) -> list[str]:
        return [each.reviewer for each in self.assignments]

    def of(self, reviewer: str) -> Assignment | None:
        return next(
            (each for each in self.assignments if is_same_person(each.reviewer, reviewer)), None
        )

    def asks(self, name: str) -> bool:
        return not self.assignments or self.of(name) is not None

    def owners(self, categories: list[str]) -> list[str]:
        """Who may take an item of these categories. Empty means anyone."""
        named = [each for each in self.assignments if set(each.categories) & set(categories)]
        general = [each for each in self.assignments if not each.categories]
        return [each.reviewer for each in named or general or self.assignments]

    def grades_wanted(self, place: int, owners: list[str]) -> int:
        """How many grades the item at this place needs. Shared items are spread evenly."""
        wanted = self.reviewers if place * _GOLDEN_RATIO % 1 < self.overlap else 1
        return min(wanted, len(owners) or wanted)


@dataclass(frozen=True, slots=True)
class Work:
    """A set's questions to vet, or a run's items to grade or to adjudicate on some rubrics.

    An audit `against` another run is the paired one. Grading takes in the whole run, unless it is
    narrowed to a saved `selection`.
    """

    kind: Kind
    set_name: str | None = None
    question_ids: tuple[int, ...] = ()
    run: str | None = None
    against: str | None = None
    rubrics: tuple[str, ...] = ()
    selection: int | None = None


@dataclass(frozen=True, slots=True)
class Terms:
    """All of a task that can be changed once it is given."""

    plan: Plan
    instruction: str = ""
    due: date | None = None


@dataclass(frozen=True, slots=True)
class Task:
    id: int
    work: Work
    terms: Terms
    author: str
    closed: bool

    @property
    def screen(self) -> str:
        return self.work.kind if self.work.kind in ("vet", "adjudicate") else "review"
