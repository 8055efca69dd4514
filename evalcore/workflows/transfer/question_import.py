"""Bringing golden questions into a set."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.domain.questions import Golden, Question, Status
from evalcore.domain.rows import QuestionRow
from evalcore.domain.text import normalise
from evalcore.formats.reading import questions_of, read_mapped
from evalcore.formats.tables.layout import Layout
from evalcore.runtime import garbage_collection
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import questions, recorded, sets
from evalcore.store.questions import Decision
from evalcore.store.sql import Sql
from evalcore.workflows.documents import anchoring
from evalcore.workflows.documents.anchoring import AnchorChanges
from evalcore.workflows.questions import approvals, drafting
from evalcore.workflows.transfer import import_job, question_updates


@dataclass(frozen=True, slots=True)
class ImportedQuestions:
    added: int
    revised: int
    unchanged: int
    messages: tuple[str, ...]
    sent_back: int = 0


@workflow("expert", route="questions/import")
@garbage_collection.paused()
def import_questions(
    caller: Caller,
    file: File,
    set_name: str,
    approve: bool = False,
    mapping: dict[str, str] | None = None,
    header_row: int | None = None,
    sheets: tuple[str, ...] = (),
) -> ImportedQuestions:
    """Add a file's questions to a set, all or none. A known id with new content is revised."""
    import_job.reached(0, of=2)
    mapped = read_mapped(file, "questions", mapping, Layout(header_row, sheets))
    rows = questions_of(mapped)
    import_job.reached(1, of=2)
    with caller.db.write("bulk") as sql:
        plan = question_updates.plan(sql, set_name, mapped, rows)
        chosen = sets.find_or_add(sql, set_name, caller.name)
        keyed, known = plan.rows, plan.known
        edits = [(known[key], row.golden) for key, row in keyed.items() if key in known]
        revised = drafting.add_revisions(sql, edits, caller.name, imported=True)
        new = {key: row.golden for key, row in keyed.items() if key not in known}
        ids = questions.add(sql, chosen.id, list(new))
        contents = list(zip(ids, new.values(), strict=True))
        questions.add_revisions(sql, contents, caller.name, imported=True)
        statuses = recorded.statuses(sql, chosen.id)
        remarks = _decide(sql, chosen.id, keyed, statuses, approve, caller.name)
        changes = anchoring.update(sql, caller.name, [statuses[key][0] for key in keyed])
        sent_back = sum(
            known[key].status == "approved" and status == "draft"
            for key, (_, status, _) in recorded.statuses(sql, chosen.id).items()
            if key in known
        )
        import_job.reached(2, of=2)
    if sent_back:
        remarks.insert(0, question_updates.sent_back_warning(sent_back))
    standing: dict[str, Question | QuestionRow] = {**known, **keyed}
    unchanged = plan.distinct - len(new) - revised
    messages = [
        Message(
            "Questions in “{name}”: {added} added, {revised} revised, {unchanged} unchanged.",
            name=chosen.name,
            added=len(new),
            revised=revised,
            unchanged=unchanged,
        ),
        *plan.remarks,
        *remarks,
        *evidence_remarks(changes),
        *_category_remarks(each.golden for each in standing.values()),
        *mapped.notes(),
        *mapped.warnings(),
        *question_updates.repeats_warning(len(rows) - plan.distinct),
    ]
    return ImportedQuestions(len(new), revised, unchanged, tuple(messages), sent_back)


def evidence_remarks(changes: AnchorChanges) -> Iterator[Message]:
    if changes.unfound:
        yield Message("Quotes not found in their document: {count}.", count=changes.unfound)
    if changes.stale:
        yield Message(
            "Questions stale because their source has changed: {count}.", count=changes.stale
        )


def _decide(
    sql: Sql,
    set_id: int,
    rows: Mapping[str, QuestionRow],
    statuses: Mapping[str, tuple[int, Status, list[str]]],
    approve: bool,
    author: str,
) -> list[Message]:
    """Give the drafts the status that was asked for. A file never overturns a person's decision."""
    decisions, overruled = [], 0
    decided = questions.standing_decisions(sql, [statuses[key][0] for key in rows])
    for key, row in rows.items():
        revision_id, status, approvers = statuses[key]
        wanted = row.status or ("approved" if approve else "draft")
        sent_back = bool(decided.get(revision_id)) and not approvers
        if status == "draft" and wanted != "draft" and not sent_back:
            vetter = row.vetted_by or author
            decisions.append(Decision(revision_id, wanted, vetter, created=row.vetted_at))
        elif wanted not in ("draft", status):
            overruled += 1
    remarks = list(approvals.record_imported(sql, set_id, decisions, author))
    if overruled:
        remarks.append(
            Message("Questions that keep the status they had in the set: {count}.", count=overruled)
        )
    if own := sum(approve and row.status not in (None, "approved") for row in rows.values()):
        remarks.append(
            Message("Not approved, as the file gives them another status: {count}.", count=own)
        )
    return remarks


def _category_remarks(found: Iterable[Golden]) -> Iterator[Message]:
    """Two spellings of one category would split its results in two."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(name for each in found for name in each.categories):
        spellings[normalise(name).rstrip(".。")].append(name)
    if alike := [" / ".join(names) for names in spellings.values() if len(names) > 1]:
        yield Message(
            "These categories look alike but are counted apart: {names}.",
            names="; ".join(alike[:5]),
        )
