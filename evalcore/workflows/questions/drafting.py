"""Writing a question, and revising one without overwriting anybody."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace

from evalcore.domain import limits
from evalcore.domain.documents import Anchor
from evalcore.domain.errors import ConflictError, InputError
from evalcore.domain.messages import Message
from evalcore.domain.questions import Evidence, Golden, Question, Seen, Turn
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import anchors, documents, questions, sets
from evalcore.store.sql import Sql
from evalcore.workflows.documents import anchoring

# Where a person selected each quote. Quotes without a place are looked up.
Places = Mapping[Evidence, Anchor]


@workflow("expert")
def save_draft(
    caller: Caller, set_name: str, golden: Golden, places: Places | None = None
) -> Question:
    """Add a draft to a set, which is made if there is none of that name.

    If that very draft already waits there, it is returned, so saving twice adds one question.
    """
    with caller.db.write() as sql:
        set_id = sets.find_or_add(sql, set_name, caller.name).id
        for each in questions.with_identity(sql, set_id, checked(golden).identity):
            if each.golden == golden and each.status in ("draft", "stale"):
                return each
        return add_drafts(sql, set_id, [golden], caller.name, places)[0]


@workflow("expert", for_vetting=True)
def revise(
    caller: Caller, question_id: int, seen: Seen | int, golden: Golden, places: Places | None = None
) -> Question:
    """Save an edit of what was `seen`. A change to a vetted field needs vetting again.

    Raises `ConflictError` if someone else has revised or vetted the question since. A bare revision
    id does not show that its author saw a rejection, so it cannot overturn one.
    """
    with caller.db.write() as sql:
        question = as_seen(sql, question_id, seen)
        if question.status == "rejected" and seen != question.seen:
            raise ConflictError(_standing(question))
        add_revisions(sql, [(question, checked(golden))], caller.name, places)
        return questions.get(sql, question_id)


@workflow("reviewer")
def get_question(caller: Caller, question_id: int) -> Question:
    with caller.db.read() as sql:
        return questions.get(sql, question_id)


def as_seen(sql: Sql, question_id: int, seen: Seen | int) -> Question:
    """The question, unless it has moved on. With a bare revision id, only an edit counts."""
    question = questions.get(sql, question_id)
    if question.revision_id != (seen if isinstance(seen, int) else seen.revision_id):
        raise ConflictError(
            "{name} changed this question while you had it open. {standing}",
            name=questions.saved_by(sql, question.revision_id),
            standing=_standing(question),
        )
    if seen not in (question.seen, question.revision_id):
        raise ConflictError(
            "This question's status changed while you had it open. {standing}",
            standing=_standing(question),
        )
    return question


def _standing(question: Question) -> Message:
    if question.status == "rejected":
        reason = " ".join(question.reason.split()) or "–"
        return Message("{name} has rejected it: {reason}", name=question.vetted_by, reason=reason)
    if question.status == "stale":
        return Message("It is stale.")
    if question.flags:
        flag = question.flags[-1]
        reason = " ".join(flag.reason.split())
        return Message("{name} has flagged it: {reason}", name=flag.author, reason=reason)
    if approvers := question.vetted_by or ", ".join(question.approvers):
        return Message("{name} has approved it.", name=approvers)
    return Message("It is a draft.")


def add_drafts(
    sql: Sql, set_id: int, drafts: Sequence[Golden], author: str, places: Places | None = None
) -> list[Question]:
    drafts = [checked(each) for each in drafts]
    ids = questions.add(sql, set_id, [new_key() for _ in drafts])
    revision_ids = questions.add_revisions(sql, list(zip(ids, drafts, strict=True)), author)
    _pin(sql, dict(zip(revision_ids, drafts, strict=True)), places or {})
    anchoring.update(sql, author, revision_ids)
    return questions.with_ids(sql, ids)


def add_revisions(
    sql: Sql,
    edits: Sequence[tuple[Question, Golden]],
    author: str,
    places: Places | None = None,
    *,
    imported: bool = False,
) -> int:
    """Save the edits that change something, and count them.

    An edit that changes no vetted field keeps the question's approval.
    """
    moved = {old.id for old, new in edits if _takes_new_place(sql, old, new, places or {})}
    edits = [(old, new) for old, new in edits if new != old.golden or old.id in moved]
    refiled = {
        old.id: old.author
        for old, new in edits
        if new.vetted_content == old.golden.vetted_content and old.id not in moved
    }
    contents = [(old.id, new) for old, new in edits]
    ids = questions.add_revisions(sql, contents, author, refiled, imported=imported)
    made = [(old, new, id_) for (old, new), id_ in zip(edits, ids, strict=True)]
    inherit_anchors(sql, made)
    _pin(sql, {id_: new for _, new, id_ in made}, places or {})
    # A question that is overdue for review does not regain its approval by getting a later date.
    vetted = {
        old.revision_id: id_
        for old, new, id_ in made
        if old.id in refiled and (old.status != "stale" or new.review_by == old.golden.review_by)
    }
    inherit_decisions(sql, vetted)
    anchoring.update(sql, author, ids)
    return len(edits)


def _takes_new_place(sql: Sql, old: Question, new: Golden, places: Places) -> bool:
    """Whether a stale quote keeps its words in a new version, as a row under a new header does."""
    if old.status != "stale" or not places:
        return False
    known = anchors.of(sql, [old.revision_id])
    return any(
        all(
            each.version_id != places[evidence].version_id
            for each in known.get((old.revision_id, n), ())
        )
        for n, evidence in enumerate(old.golden.evidence)
        if evidence in places and evidence in new.evidence
    )


def inherit_anchors(sql: Sql, made: Sequence[tuple[Question, Golden, int]]) -> None:
    """Give each new revision the places of the quotes that it kept from an old one."""
    known = anchors.of(sql, [old.revision_id for old, _, _ in made])
    anchors.add(
        sql,
        (
            ((revision_id, position), anchor)
            for old, new, revision_id in made
            for position, evidence in enumerate(new.evidence)
            if evidence in old.golden.evidence
            for anchor in known.get((old.revision_id, old.golden.evidence.index(evidence)), ())
        ),
    )


def inherit_decisions(sql: Sql, successors: Mapping[int, int]) -> None:
    """Copy the decisions on each old revision to its successor, given by id."""
    standing = questions.standing_decisions(sql, list(successors))
    carried = [
        replace(decision, revision_id=successors[old])
        for old, decisions in standing.items()
        for decision in decisions.values()
    ]
    questions.add_decisions(sql, carried)


def follow_up_to(golden: Golden) -> Golden:
    """An empty next question, after this one has been asked and rightly answered."""
    points = "\n".join(f"- {point}" for point in golden.key_points)
    reply = next(iter(golden.golden_answers), points)
    exchange = Turn("user", golden.question), Turn("assistant", reply)
    return Golden(
        "",
        history=(*golden.history, *(turn for turn in exchange if turn.content)),
        source_docs=golden.documents,
        categories=golden.categories,
        origin="expert",
        # The history gives the earlier question away, so the two stay on one side.
        held_out=golden.held_out,
    )


def new_key() -> str:
    return f"q-{secrets.token_hex(5)}"


def _pin(sql: Sql, revisions: Mapping[int, Golden], places: Places) -> None:
    for evidence, place in places.items():
        quoted = [
            (id_, golden.evidence.index(evidence))
            for id_, golden in revisions.items()
            if evidence in golden.evidence
        ]
        text = documents.text_of(sql, place.version_id) if quoted else ""
        if quoted and text[place.start : place.stop] != evidence.quote:
            raise InputError("The selected passage is not in the document. Select it again.")
        anchors.add(sql, ((each, replace(place, chosen=True)) for each in quoted))


def checked(golden: Golden) -> Golden:
    if not golden.question.strip():
        raise InputError("Write the question first.")
    texts = (golden.question, *golden.golden_answers, *(each.quote for each in golden.evidence))
    if len(golden.history) > limits.HISTORY_TURNS:
        raise InputError(
            "The history has {count:,} turns, and can have at most {limit:,}. Remove the earliest.",
            count=len(golden.history),
            limit=limits.HISTORY_TURNS,
        )
    if len(golden.key_points) > limits.KEY_POINTS:
        raise InputError(
            "That makes {count:,} key points, and a question can have at most {limit:,}.",
            count=len(golden.key_points),
            limit=limits.KEY_POINTS,
        )
    parts = (*golden.key_points, *(turn.content for turn in golden.history))
    if max(map(len, parts), default=0) > limits.FIELD_CHARACTERS:
        raise InputError(
            "A turn or a key point can have at most {limit:,} characters.",
            limit=limits.FIELD_CHARACTERS,
        )
    if max(map(len, texts)) > limits.FIELD_CHARACTERS:
        raise InputError(
            "A question, answer or quote can have at most {limit} characters.",
            limit=limits.FIELD_CHARACTERS,
        )
    return golden
