"""One item at a time: what a reviewer may see of it, and saving and undoing their grade."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from evalcore.domain import limits
from evalcore.domain.collections import Run
from evalcore.domain.errors import ConflictError, InputError, NotFoundError
from evalcore.domain.key_points import points_of
from evalcore.domain.messages import Message
from evalcore.domain.names import checked_name
from evalcore.domain.questions import ReviewFlag
from evalcore.domain.quoted_rows import QuotedRows
from evalcore.domain.ratings import Call, Case, Item, JudgeVersion, Verdict
from evalcore.domain.reviews import (
    CAUSES,
    Entry,
    Grade,
    Mode,
    content_of,
    label_for_ticks,
    takes_marks,
)
from evalcore.domain.rows import RecordedAdjudication
from evalcore.domain.rubrics import Rubric
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import grades, items, questions, settings
from evalcore.store.sql import Sql
from evalcore.workflows.documents.pages import evidence_on_pages
from evalcore.workflows.questions.passages import rows_quoted_by
from evalcore.workflows.review.history import Earlier, history_of

_MOST_CAUSES = 30
_GONE = Message("That item is no longer in this run.")


@dataclass(frozen=True, slots=True)
class ReviewScope:
    """Who reviews what. `twins` maps an item to identical ones in earlier runs.

    `corrected` has the items that are known to stand in the place of retired ones.
    `exposed` has the answers that were shown with a rating here, which saves a query a grade.
    """

    reviewer: str
    run: Run
    rubric: Rubric
    judge: JudgeVersion | None
    mode: Mode
    twins: Mapping[int, Sequence[int]]
    corrected: set[int] = field(default_factory=set)
    exposed: set[int] = field(default_factory=set)

    def check(self, label: str, note: str) -> None:
        if label not in self.rubric.labels:
            raise InputError("“{label}” is not a label of this rubric.", label=label)
        if len(note) > (most := limits.FIELD_CHARACTERS):
            raise InputError("A note can have at most {most:,} characters.", most=most)

    def item(self, sql: Sql, item_id: int) -> Item:
        if found := grades.item(sql, item_id, self.run.id, self.rubric.name):
            return found
        raise NotFoundError(_GONE)

    def answer_id(self, sql: Sql, item_id: int) -> int:
        """Raises `ConflictError` for a retired item, on which nothing would count."""
        if found := grades.answer_of(sql, item_id, self.run.id, self.rubric.name):
            return found
        old, present_id = self.item(sql, item_id), items.successor(sql, item_id)
        revision_id = self.item(sql, present_id).revision_id if present_id else old.revision_id
        if revision_id == old.revision_id:
            raise ConflictError("Not saved: the answer was replaced while you had it open.")
        raise ConflictError(
            "Not saved: {name} corrected the question or its golden answer while you had it open. "
            "This is how it stands now.",
            name=questions.saved_by(sql, revision_id),
        )

    def sources(self, item_id: int) -> list[int]:
        """The items whose grades and rulings count for this one."""
        return [item_id, *self.twins.get(item_id, ())]

    def verdict(self, sql: Sql, item_id: int) -> Verdict | None:
        return grades.verdict(sql, item_id, self.judge.id) if self.judge else None

    def is_exposed(self, sql: Sql, item_id: int, answer_id: int) -> bool:
        """Whether the reviewer has seen the verdict. An earlier assisted grade proves that too."""
        if answer_id in self.exposed or grades.is_exposed(sql, self.reviewer, answer_id):
            return True
        if self.mode != "audit":
            return False  # There it is the reviewer's own grade, which callers have at hand.
        earlier = grades.on_items(sql, self.sources(item_id))
        return any(each.reviewer == self.reviewer and not each.blind for each in earlier)

    def grades(self, sql: Sql, item_ids: Iterable[int]) -> dict[int, dict[str, Grade]]:
        """Each item's last grade by each reviewer. An audit counts only those valid for it."""
        owner = {source: id_ for id_ in item_ids for source in self.sources(id_)}
        found: dict[int, dict[str, Grade]] = defaultdict(dict)
        for grade in grades.on_items(sql, owner):
            item_id = owner[grade.item_id]
            audited = grade.mode == "audit" and grade.item_id == item_id
            blind = grade.blind and grade.mode != "mistakes"
            if self.mode != "audit" or audited or blind or grade.reviewer in found[item_id]:
                found[item_id][grade.reviewer] = grade
        return found


@dataclass(frozen=True, slots=True)
class Card:
    """All that may go to the browser. `blind` says that a grade given now would be.

    `rival` is the other run of a pair, which is named only once the reviewer has graded it.
    """

    item: Item
    verdict: Verdict | None
    mine: Grade | None
    others: tuple[Grade, ...]
    ruling: RecordedAdjudication | None
    history: tuple[Earlier, ...]
    flags: tuple[ReviewFlag, ...]
    rival: str | None
    blind: bool
    quoted_rows: dict[str, QuotedRows]
    cites_pages: bool


@dataclass(frozen=True, slots=True)
class Saved:
    """`grade_id` is None when nothing was added. `first` says that the reviewer had no grade."""

    grade_id: int | None
    first: bool
    disagrees: bool


@workflow("reviewer")
def card_of(caller: Caller, scope: ReviewScope, item_id: int, *, reveal: bool) -> Card:
    """`reveal` asks for all that others have said. An audit gives it only after a grade."""
    with caller.db.read() as sql:
        item = scope.item(sql, item_id)
        others = scope.grades(sql, [item_id])[item_id]
        mine = others.pop(scope.reviewer, None)
        exposed = scope.is_exposed(sql, item_id, item.answer_id)
        if scope.mode == "audit":
            with_verdict = with_others = mine is not None and (reveal or exposed)
        else:
            with_verdict, with_others = True, reveal or mine is not None
        verdict = scope.verdict(sql, item_id) if with_verdict else None
        ruled = with_others and (mine or others)
        ruling = grades.last_adjudication(sql, scope.sources(item_id)) if ruled else None
        history = tuple(
            _as_shown(sql, scope, each, with_verdict, with_others)
            for each in (history_of(sql, scope.run.id, item) if item_id in scope.corrected else ())
        )
        flags = _flags(sql, item.question_id)
        rows = rows_quoted_by(sql, item.revision_id, item.case.golden)
        paged = bool(item.case.golden.evidence and evidence_on_pages(sql, item.revision_id))
        rival = items.rival_of(sql, item_id) if mine and scope.rubric.scale == "pair" else None
    shown = tuple(others.values()) if with_others else ()
    # Being listed as a likely mistake reveals the verdict, and so can an unscored one's feedback.
    tells = bool(
        (verdict and (verdict.label or verdict.feedback or verdict.claims or verdict.points))
        or scope.mode == "mistakes"
        or shown
        or ruling
        or any(each.verdicts or each.ruling for each in history)
        or any(grade.reviewer != scope.reviewer for each in history for grade in each.grades)
    )
    if tells and not exposed:
        with caller.db.write("quick") as sql:
            grades.expose_anew(sql, scope.reviewer, item.answer_id)
    if tells:
        scope.exposed.add(item.answer_id)
    blind = not (exposed or tells)
    return Card(item, verdict, mine, shown, ruling, history, flags, rival, blind, rows, paged)


def _flags(sql: Sql, question_id: int) -> tuple[ReviewFlag, ...]:
    if not grades.is_ever_flagged(sql, question_id):
        return ()
    return tuple(flag for each in questions.with_ids(sql, [question_id]) for flag in each.flags)


def _as_shown(
    sql: Sql, scope: ReviewScope, earlier: Earlier, with_verdict: bool, with_others: bool
) -> Earlier:
    """History would bias a grade as much as the present would, so the same rules hide it."""
    if with_verdict:
        earlier = replace(earlier, verdicts=grades.labels_by_judge(sql, earlier.item_id))
    if with_others:
        return earlier
    own = tuple(each for each in earlier.grades if each.reviewer == scope.reviewer)
    return replace(earlier, grades=own, ruling=None, hidden=len(earlier.grades) - len(own))


@workflow("reviewer")
def calls_behind(caller: Caller, scope: ReviewScope, item_id: int) -> tuple[Call, ...]:
    """The judge's prompts and raw replies, for an item whose verdict the caller may see."""
    card = card_of(caller, scope, item_id, reveal=False)
    if scope.judge is None or card.verdict is None:
        return ()
    with caller.db.write("quick") as sql:
        grades.expose(sql, scope.reviewer, [card.item.answer_id])
        return grades.calls(sql, item_id, scope.judge.id)


@workflow("reviewer")
def save_grade(caller: Caller, scope: ReviewScope, entry: Entry) -> Saved:
    """Add the grade, unless this key press is saved already or it would change nothing."""
    scope.check(entry.label, entry.note)
    for cause in (*entry.causes, *(mark.cause for mark in entry.marks if mark.cause)):
        checked_name(cause)
    with caller.db.write("quick") as sql:
        item_id = entry.item_id
        mine = scope.grades(sql, [item_id])[item_id].get(scope.reviewer)
        verdict = scope.verdict(sql, item_id) if scope.mode == "audit" else None
        disagrees = verdict is not None and verdict.label not in (None, entry.label)
        if grades.has_event(sql, entry):
            return Saved(None, False, disagrees and mine is not None and mine.blind)
        answer_id = scope.answer_id(sql, item_id)
        if mine and content_of(mine) == content_of(entry):
            return Saved(None, False, False)
        if entry.marks or entry.points:
            _check_detail(scope.rubric, scope.item(sql, item_id).case, entry)
        exposed = scope.is_exposed(sql, item_id, answer_id)
        blind = not exposed and (mine is None or mine.blind)
        grade_id = grades.add(sql, entry, scope.reviewer, blind, scope.mode, scope.rubric)
    return Saved(grade_id, mine is None, disagrees and (blind or mine is None))


def _check_detail(rubric: Rubric, case: Case, entry: Entry) -> None:
    if len(entry.marks) > (most := limits.MARKS):
        raise InputError("A grade can have at most {most} marks. Remove some.", most=most)
    text = (case.answer.text or "") if takes_marks(rubric) else ""
    for mark in entry.marks:
        if not 0 <= mark.start < mark.end <= len(text) or text[mark.start : mark.end] != mark.quote:
            raise InputError("A mark does not match the answer. Remove it, and mark it again.")
    if entry.points and (
        rubric.traits.detail != "points"
        or tuple(each.text for each in entry.points) != points_of(case.golden)
        or entry.label != label_for_ticks(rubric, (each.covered for each in entry.points))
    ):
        raise InputError("The ticks do not match the key points and the label.")


@workflow("reviewer")
def undo_grade(caller: Caller, scope: ReviewScope, item_id: int, grade_id: int) -> bool:
    """Take back one of the caller's grades. Returns whether that left the item without one."""
    with caller.db.write("quick") as sql:
        answer_id = scope.answer_id(sql, item_id)
        own = {g.id: g for g in grades.on_items(sql, [item_id]) if g.reviewer == scope.reviewer}
        if grade_id not in own:
            return False
        if own[grade_id].blind and grades.is_exposed(sql, scope.reviewer, answer_id):
            raise ConflictError("A blind grade stays on record, but you can change it.")
        grades.undo(sql, own[grade_id])
        return scope.reviewer not in scope.grades(sql, [item_id])[item_id]


@workflow("reviewer")
def list_causes(caller: Caller) -> list[str]:
    """The built-in causes, then the team's own."""
    with caller.db.read() as sql:
        return [*CAUSES, *settings.get(sql, "causes", [])]


@workflow("reviewer")
def add_cause(caller: Caller, name: str) -> None:
    with caller.db.write("quick") as sql:
        known = list_causes(caller)
        if len(known) >= _MOST_CAUSES:
            raise InputError("A team can have at most {most} causes.", most=_MOST_CAUSES)
        if (name := checked_name(name)) not in known:
            settings.put(sql, "causes", [*known[len(CAUSES) :], name])
