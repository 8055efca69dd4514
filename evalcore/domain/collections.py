"""Sets and runs, which hold questions and answers."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True, slots=True)
class QuestionSet:
    id: int
    name: str


@dataclass(frozen=True, slots=True)
class SetVersion:
    """A set's approved revisions, frozen under a number."""

    id: int
    set_id: int
    number: int
    hash: str
    size: int
    author: str
    created: datetime


@dataclass(frozen=True, slots=True)
class Run:
    """One system's answers to a set. An imported run has no version and an empty `config`.

    A run of `traffic` answers real users. Its set only holds their questions, and is never listed.
    """

    id: int
    name: str
    set_id: int
    set_version_id: int | None
    config: dict[str, Any]
    created: datetime
    traffic: bool = False


@dataclass(frozen=True, slots=True)
class RunProgress:
    """How many questions a run has answered. An imported run has no `version` or `questions`.

    Resuming asks `retryable` of the `errors` again. Of those, `failed_again` have had a retry.
    """

    set_name: str
    version: int | None
    version_hash: str | None
    questions: int | None
    answers: int
    errors: int
    last_error: str | None
    retryable: int = 0
    failed_again: int = 0

    @property
    def unasked(self) -> int:
        return max((self.questions or 0) - self.answers, 0)
