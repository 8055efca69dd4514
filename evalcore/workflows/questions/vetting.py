"""The vetting queue: approving and rejecting one question at a time, and taking that back."""

from dataclasses import dataclass, replace
from typing import get_args

from evalcore.domain import limits
from evalcore.domain.errors import ConflictError, InputError
from evalcore.domain.messages import Message
from evalcore.domain.questions import Golden, Question, Seen
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import question_lists, questions, sets
from evalcore.store.question_lists import Wait as Wait
from evalcore.store.questions import Decision
from evalcore.store.sql import Sql
from evalcore.workflows.documents import anchoring
from evalcore.workflows.questions import approvals, drafting

Queue = dict[Wait, list[int]]


@dataclass(frozen=True, slots=True)
class Vetted:
    """The result of one approval or rejection, with all that `undo` needs."""

    before: Question
    after: Question
    decision_id: int | None
    message: Message


@workflow("expert", for_vetting=True)
def queue(caller: Caller, set_id: int, category: str | None = None) -> Queue:
    """Question ids by why they wait, most urgent first. `other` are for another expert."""
    with caller.db.read() as sql:
        found = question_lists.waiting(sql, set_id, caller.name, category)
    return {each: found.get(each, []) for each in get_args(Wait)}


@workflow("expert")
def all_waiting(caller: Caller, set_id: int) -> tuple[int, ...]:
    return tuple(sorted(id_ for ids in queue(caller, set_id).values() for id_ in ids))


@workflow("expert")
def waiting_counts(caller: Caller) -> dict[Wait, list[tuple[str, int]]]:
    """For each reason to wait, the names of the sets that have such questions, and how many."""
    with caller.db.read() as sql:
        return question_lists.waiting_counts(sql, caller.name)


@workflow("expert", for_vetting=True)
def approve(caller: Caller, question_id: int, seen: Seen | int) -> Vetted:
    """Approve what was `seen`, as far as the set's rules let one person."""
    with caller.db.write() as sql:
        question = _undecided(sql, question_id, seen)
        rules = sets.rules(sql, question.set_id)
        if obstacle := approvals.obstacle(question, rules, caller.name):
            raise InputError(obstacle)
        return _approved(sql, question, question, caller.name)


@workflow("expert", for_vetting=True)
def mend(
    caller: Caller, question_id: int, seen: Seen | int, golden: Golden, places: drafting.Places
) -> Vetted:
    """Bring a stale question up to date, and approve it if the set's rules allow."""
    with caller.db.write() as sql:
        before = _undecided(sql, question_id, seen)
        drafting.add_revisions(sql, [(before, drafting.checked(golden))], caller.name, places)
        question = questions.get(sql, question_id)
        obstacle = approvals.obstacle(question, sets.rules(sql, question.set_id), caller.name)
        if obstacle is None:
            return _approved(sql, before, question, caller.name)
        if question == before:
            raise InputError(obstacle)
        message = Message("Updated, and now a draft. {why}", why=obstacle)
        return Vetted(before, question, None, message)


@workflow("expert", for_vetting=True)
def reject(caller: Caller, question_id: int, seen: Seen | int, reason: str) -> Vetted:
    with caller.db.write() as sql:
        question = _unrejected(sql, question_id, seen)
        decision = Decision(question.revision_id, "rejected", caller.name, checked_reason(reason))
        [decision_id] = questions.add_decisions(sql, [decision])
        return Vetted(question, questions.get(sql, question_id), decision_id, Message("Rejected."))


@workflow("expert", for_vetting=True)
def undo(caller: Caller, vetted: Vetted) -> None:
    """Put the question back as it was, unless someone has edited or vetted it since."""
    before, after = vetted.before, vetted.after
    if not caller.is_asked_to_vet(after.id):
        caller.require("expert")
    with caller.db.write() as sql:
        question = drafting.as_seen(sql, after.id, after.revision_id)
        standing = questions.standing_decisions(sql, [after.revision_id])[after.revision_id]
        last = max((id_ for id_, each in standing.items() if not each.lost_in), default=None)
        if last != vetted.decision_id or (last and standing[last].author != caller.name):
            raise ConflictError("Someone has vetted this question since, so it cannot be undone.")
        revision_id = after.revision_id
        if last:
            taken_back = replace(standing[last], undoes=last, created=None)
            questions.add_decisions(sql, [taken_back])
        if before.revision_id != after.revision_id:
            contents, writers = [(question.id, before.golden)], {question.id: before.author}
            [revision_id] = questions.add_revisions(sql, contents, caller.name, writers)
            drafting.inherit_anchors(sql, [(before, before.golden, revision_id)])
            drafting.inherit_decisions(sql, {before.revision_id: revision_id})
        anchoring.update(sql, caller.name, [revision_id])


def checked_reason(reason: str) -> str:
    if not reason.strip():
        raise InputError("Give a reason, so that the author can learn from it.")
    return reason.strip()[: limits.FIELD_CHARACTERS]


def _unrejected(sql: Sql, question_id: int, seen: Seen | int) -> Question:
    if (question := drafting.as_seen(sql, question_id, seen)).status == "rejected":
        raise ConflictError("{name} has already rejected this.", name=question.vetted_by)
    return question


def _undecided(sql: Sql, question_id: int, seen: Seen | int) -> Question:
    if isinstance(seen, Seen):
        # Two experts may approve at the same time in a set that needs both of them.
        standing = questions.standing_decisions(sql, [seen.revision_id])[seen.revision_id]
        since = {id_: each for id_, each in standing.items() if id_ > seen.last_decision}
        if since and all(each.approvers for each in since.values()):
            seen = Seen(seen.revision_id, max(since))
    if (question := _unrejected(sql, question_id, seen)).status == "approved":
        raise ConflictError("{name} has already approved this.", name=question.vetted_by)
    return question


def _approved(sql: Sql, before: Question, question: Question, name: str) -> Vetted:
    decision = approvals.approval(question, sets.rules(sql, question.set_id), name)
    [decision_id] = questions.add_decisions(sql, [decision])
    if anchoring.update(sql, name, [question.revision_id]).stale:
        raise ConflictError("Its document has changed. Check the new passage first.")
    if decision.status != "approved":
        message = Message("Your approval is saved. It needs one more.")
    elif question.golden.lacks_answer:
        message = Message("Approved, with no golden answer.")
    else:
        message = Message("Approved.")
    return Vetted(before, questions.get(sql, question.id), decision_id, message)
