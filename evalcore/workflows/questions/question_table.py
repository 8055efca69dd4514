"""Finding a set's questions, and acting on many at once."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from evalcore.domain.errors import NotFoundError
from evalcore.domain.messages import Message
from evalcore.domain.questions import Question, Seen
from evalcore.domain.text import normalise
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import documents, question_lists, questions, sets
from evalcore.store.question_lists import Line as Line
from evalcore.store.question_lists import Revision
from evalcore.store.question_lists import Step as Step
from evalcore.store.questions import Decision
from evalcore.store.sql import Sql
from evalcore.workflows.documents import anchoring
from evalcore.workflows.questions import approvals, vetting

# Each chosen question's id, with what the person was looking at.
Chosen = Mapping[int, Seen]

FACETS: dict[str, Callable[[Line], list[str]]] = {
    "status": lambda line: [line.status, "flagged"] if line.flags else [line.status],
    "category": lambda line: line.categories,
    "document": lambda line: line.documents,
    "difficulty": lambda line: [line.difficulty] if line.difficulty else [],
    "origin": lambda line: [line.origin] if line.origin else [],
}


@dataclass(frozen=True, slots=True)
class Found:
    """`facets` count each filter's values over the whole set."""

    lines: list[Line]
    total: int
    facets: dict[str, Counter[str]]


@workflow("expert")
def find(caller: Caller, set_id: int, words: str, filters: Mapping[str, str]) -> Found:
    """The questions that have every word, and each filter's value, by the names in `FACETS`."""
    with caller.db.read() as sql:
        index = documents.index(sql)
        lines = question_lists.lines(sql, set_id)
    present = functools.cache(lambda name: each.name if (each := index.find(name)) else name)
    for line in lines:
        line.documents[:] = dict.fromkeys(map(present, line.documents))
    facets = {
        name: Counter(value for line in lines for value in values(line))
        for name, values in FACETS.items()
    }
    found = lines
    for name, value in filters.items():
        wanted = present(value) if name == "document" else value
        found = [line for line in found if wanted in FACETS[name](line)]
    if terms := normalise(words).split():
        matching = (all(term in text for term in terms) for text in map(_searched, found))
        found = [line for line, matches in zip(found, matching, strict=True) if matches]
    return Found(found, len(lines), facets)


@workflow("expert", for_vetting=True)
def categories_in(caller: Caller, set_name: str) -> list[str]:
    with caller.db.read() as sql:
        return question_lists.categories(sql, set_name)


@workflow("expert")
def last_cited(caller: Caller, set_name: str) -> str | None:
    """The document in which work on the set left off."""
    with caller.db.read() as sql:
        return question_lists.last_cited(sql, set_name)


@workflow("expert")
def with_key(caller: Caller, set_id: int, key: str) -> Question:
    with caller.db.read() as sql:
        if found := questions.with_key(sql, set_id, key):
            return found
    raise NotFoundError("This set has no question with the id “{key}”.", key=key)


@workflow("expert", for_vetting=True)
def history(caller: Caller, question_id: int) -> list[Revision]:
    with caller.db.read() as sql:
        return question_lists.history(sql, question_id)


@workflow("expert")
def approve_all(caller: Caller, seen: Chosen) -> list[Message]:
    """Approve what the rules allow, and say why the rest were left."""
    left: Counter[Message] = Counter()
    with caller.db.write() as sql:
        chosen, notes = unchanged_since(sql, seen)
        rules = {id_: sets.rules(sql, id_) for id_ in {each.set_id for each in chosen}}
        decisions = []
        for each in chosen:
            if each.status == "stale":
                left[Message("A stale question is checked in the vetting queue.")] += 1
            elif each.status == "approved":
                continue
            elif obstacle := approvals.obstacle(each, rules[each.set_id], caller.name):
                left[obstacle] += 1
            else:
                decisions.append(approvals.approval(each, rules[each.set_id], caller.name))
        decided = _decide(sql, decisions, caller.name)
    after = Counter(each.status for each in decided)
    if bare := sum(each.status == "approved" and each.golden.lacks_answer for each in decided):
        notes.append(Message("Approved with no golden answer: {count}.", count=bare))
    if after["draft"]:
        notes.append(Message("Waiting for a second approval: {count}.", count=after["draft"]))
    if after["stale"]:
        left[Message("Its document has changed. Check the new passage first.")] += after["stale"]
    notes += [Message("Not approved: {count}. {why}", count=n, why=why) for why, n in left.items()]
    return [Message("Approved: {count}.", count=after["approved"]), *notes]


@workflow("expert")
def reject_all(caller: Caller, seen: Chosen, reason: str) -> list[Message]:
    reason = vetting.checked_reason(reason)
    with caller.db.write() as sql:
        chosen, notes = unchanged_since(sql, seen)
        due = [each.revision_id for each in chosen if each.status != "rejected"]
        _decide(sql, [Decision(each, "rejected", caller.name, reason) for each in due], caller.name)
    return [Message("Rejected: {count}.", count=len(due)), *notes]


@workflow("expert")
def reopen_all(caller: Caller, seen: Chosen) -> list[Message]:
    """Send approved and rejected questions back to the queue."""
    with caller.db.write() as sql:
        chosen, notes = unchanged_since(sql, seen)
        due = [each.revision_id for each in chosen if each.status in ("approved", "rejected")]
        _decide(sql, [Decision(each, "draft", caller.name) for each in due], caller.name)
    return [Message("Back in the queue: {count}.", count=len(due)), *notes]


def unchanged_since(sql: Sql, seen: Chosen) -> tuple[list[Question], list[Message]]:
    """Leave out the questions that were edited or vetted after the person saw them, and say so."""
    chosen = [q for q in questions.with_ids(sql, list(seen)) if q.seen == seen[q.id]]
    if count := len(seen) - len(chosen):
        note = Message("Left alone, as someone has just changed them: {count}.", count=count)
        return chosen, [note]
    return chosen, []


def _searched(line: Line) -> str:
    turns = (turn.content for turn in line.history)
    parts = (line.key, line.question, *line.golden_answers, *line.key_points, *turns)
    return normalise("\n".join(parts))


def _decide(sql: Sql, decisions: list[Decision], name: str) -> list[Question]:
    revision_ids = [each.revision_id for each in decisions]
    questions.add_decisions(sql, decisions)
    anchoring.update(sql, name, revision_ids)
    return questions.at_revisions(sql, revision_ids)
