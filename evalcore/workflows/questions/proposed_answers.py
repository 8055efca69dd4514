"""Experts who differ on a golden answer: each proposes one, and someone settles it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

from evalcore.domain.errors import ConflictError, InputError
from evalcore.domain.questions import Question, Seen
from evalcore.domain.text import normalise
from evalcore.metrics.overlap import token_f1
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import proposals, questions
from evalcore.store.sql import Sql
from evalcore.workflows.questions import drafting


@dataclass(frozen=True, slots=True)
class Candidate:
    """`overlap` is the mean token F1 between this answer and the other experts'."""

    answer: str
    authors: tuple[str, ...]
    current: bool
    overlap: float | None


@dataclass(frozen=True, slots=True)
class ProposedAnswers:
    """`latest` is the last proposal among them, and `overlap` the mean over all pairs."""

    candidates: tuple[Candidate, ...]
    overlap: float | None
    latest: int


@workflow("expert", for_vetting=True)
def propose(caller: Caller, question_id: int, answer: str) -> None:
    """Propose another golden answer. It replaces the caller's own earlier proposal."""
    if not answer.strip():
        raise InputError("Write your answer first.")
    with caller.db.write() as sql:
        golden = questions.get(sql, question_id).golden
        drafting.checked(replace(golden, golden_answers=(answer,)))
        proposals.add(sql, question_id, answer.strip(), caller.name)


@workflow("expert", for_vetting=True)
def proposed_answers_of(caller: Caller, question_id: int) -> ProposedAnswers | None:
    with caller.db.read() as sql:
        return _rivals(sql, questions.get(sql, question_id))


@workflow("expert", for_vetting=True)
def settle(
    caller: Caller, question_id: int, seen: Seen | int, latest: int, accepted: Sequence[str]
) -> Question:
    """Make these the golden answers. If that changes them, the question needs vetting again."""
    if not accepted:
        raise InputError("Choose at least one answer.")
    with caller.db.write() as sql:
        question = drafting.as_seen(sql, question_id, seen)
        rivals = _rivals(sql, question)
        if rivals is None or rivals.latest != latest:
            raise ConflictError("The proposed answers have just changed. Look at them again.")
        golden = replace(question.golden, golden_answers=tuple(accepted))
        drafting.add_revisions(sql, [(question, golden)], caller.name)
        proposals.close(sql, question_id, caller.name)
        return questions.get(sql, question_id)


def _rivals(sql: Sql, question: Question) -> ProposedAnswers | None:
    if not (proposed := proposals.open_for(sql, question.id)):
        return None
    current = question.golden.golden_answers
    said = [(question.author, each) for each in current] + [(by, text) for _, by, text in proposed]
    pairs = [
        (_spelling(first), _spelling(second), token_f1(first, second))
        for (one, first), (other, second) in combinations(said, 2)
        if one != other or not {first, second} <= set(current)
    ]
    alike: dict[str, list[tuple[str, str]]] = {}
    for author, answer in said:
        alike.setdefault(_spelling(answer), []).append((author, answer))
    candidates = tuple(
        Candidate(
            answer=group[0][1],
            authors=tuple(dict.fromkeys(author for author, _ in group)),
            current=group[0][1] in current,
            overlap=_mean([score for *texts, score in pairs if folded in texts]),
        )
        for folded, group in alike.items()
    )
    return ProposedAnswers(candidates, _mean([score for *_, score in pairs]), proposed[-1][0])


def _spelling(answer: str) -> str:
    """Punctuation counts, as -5 is not 5 and C++ is not C."""
    return normalise(answer).replace(" ", "")


def _mean(scores: list[float]) -> float | None:
    return fmean(scores) if scores else None
