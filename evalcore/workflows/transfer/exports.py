"""Exporting questions and reviewed answers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from evalcore.domain.documents import DocumentIndex
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.domain.questions import Golden, Question, Status
from evalcore.domain.rows import (
    QuestionRow,
)
from evalcore.formats.writing import OWN_FORMATS, Written, write_answers, write_questions
from evalcore.metrics.names import same_document
from evalcore.runtime import garbage_collection
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import audits, documents, items, questions, recorded, runs, set_versions
from evalcore.store.sql import Sql
from evalcore.workflows.review import blindness
from evalcore.workflows.transfer.review_rows import ReviewRows


@dataclass(frozen=True, slots=True)
class Exported:
    """`messages` say what was left out."""

    file: File
    rows: int
    messages: tuple[str, ...]


@workflow("expert", route="questions/export")
def export_questions(
    caller: Caller,
    set_name: str,
    status: Status | Literal["all"] = "approved",
    format: str = "jsonl",
    held_out: bool = False,
) -> Exported:
    """The questions of a set or of its version `NAME@2`, with who vetted each and when."""
    return _export_questions(caller, set_name, status, format, held_out, write=True)


@workflow("expert")
def outline_questions(
    caller: Caller, set_name: str, status: Status | Literal["all"], format: str, held_out: bool
) -> Exported:
    """The name, count and messages of an export, whose file may be left without its rows."""
    # Our own formats leave nothing out, so there is no need to write the rows to find out what.
    return _export_questions(caller, set_name, status, format, held_out, format not in OWN_FORMATS)


@workflow("expert", route="reviews/export")
def export_reviews(caller: Caller, run_name: str, format: str = "jsonl") -> Exported:
    """Every answer of a run, with its verdicts, grades and final labels."""
    with garbage_collection.paused():
        with caller.db.read() as sql:
            run = runs.named(sql, run_name)
            rows, notes = ReviewRows(sql, run.id), _audit_notes(sql, run.id)
        written = write_answers(rows, format, _stem(f"{run.name}-reviews"))
    return Exported(written.file, rows.count, (*written.left_out, *notes))


@workflow("expert")
def export_answers(caller: Caller, run_name: str, answer_ids: Sequence[int], format: str) -> File:
    """As `export_reviews`, for some of the run's answers. The caller is no longer blind to them."""
    with garbage_collection.paused():
        with caller.db.read() as sql:
            run = runs.named(sql, run_name)
            rows = ReviewRows(sql, run.id, only=set(answer_ids))
            rated = set(recorded.rated_answers(sql, run.id)).intersection(answer_ids)
        blindness.note_shown(caller, list(rated))
        return write_answers(rows, format, _stem(f"{run.name}-reviews")).file


@workflow("expert")
def outline_reviews(caller: Caller, run_name: str, format: str) -> Exported:
    """As `outline_questions`, for `export_reviews`."""
    if format not in OWN_FORMATS:
        return export_reviews(caller, run_name, format)
    with caller.db.read() as sql:
        run = runs.named(sql, run_name)
        file = File(_stem(f"{run.name}-reviews.{format}"), b"")
        return Exported(file, recorded.answer_count(sql, run.id), _audit_notes(sql, run.id))


@workflow("expert")
def note_downloaded(caller: Caller, run_name: str) -> None:
    """Whoever has the file has seen its verdicts and grades, so their own are not blind."""
    with caller.db.read() as sql:
        rated = recorded.rated_answers(sql, runs.named(sql, run_name).id)
    blindness.note_shown(caller, rated)


def _audit_notes(sql: Sql, run_id: int) -> tuple[Message, ...]:
    note = Message(
        "The file has the audit's grades, but not which answers were drawn for it. A backup has."
    )
    audited = any(audits.rounds(sql, run_id, each) for each in items.rubrics_in(sql, run_id))
    return (note,) if audited else ()


def _export_questions(
    caller: Caller, set_name: str, status: str, format: str, held_out: bool, write: bool
) -> Exported:
    with caller.db.read() as sql:
        chosen, version = set_versions.named(sql, set_name)
        if version is None:
            found = questions.in_set(sql, chosen.id)
        elif status in ("approved", "all"):
            found = set_versions.questions_in(sql, version.id)
        else:
            raise InputError("A version holds only approved questions.")
        wanted = [each for each in found if version or status in ("all", each.status)]
        # Holding a question out also covers the versions that were frozen before.
        held = set() if held_out else set_versions.held_out_ids(sql, chosen.id)
        taken = [each for each in wanted if each.id not in held]
        vetting = set_versions.vetting_in(sql, version.id) if version else {}
        rows = [_question_row(each, vetting.get(each.revision_id)) for each in taken]
        # A frozen version is exported as it was frozen, so that importing it gives the same hash.
        if not version:
            rows = _renamed(rows, _replacements(documents.index(sql)))
        stem = _stem(f"{chosen.name}-v{version.number}" if version else chosen.name)
        written = written_as(sql, rows if write else [], format, stem)
    messages = list(written.left_out)
    if left := len(wanted) - len(taken):
        messages.append(Message("Held-out questions left out: {count}.", count=left))
    waiting = sum(each.status in ("draft", "stale") for each in found)
    if waiting and not version and status == "approved":
        messages.append(Message("Left out until they are vetted: {count}.", count=waiting))
    if version and (lapsed := sum(each.status in ("stale", "rejected") for each in taken)):
        messages.append(
            Message("Stale or rejected since this version was frozen: {count}.", count=lapsed)
        )
    return Exported(written.file, len(rows), tuple(messages))


def written_as(sql: Sql, rows: Sequence[QuestionRow], format: str, stem: str) -> Written:
    if format != "beir":
        return write_questions(rows, format, stem)
    index = documents.index(sql)
    renamed = _renamed(rows, lambda name: found.name if (found := index.find(name)) else name)
    return write_questions(renamed, format, stem, documents.texts(sql))


def _question_row(question: Question, frozen: tuple[str, datetime] | None) -> QuestionRow:
    if frozen:
        return QuestionRow(question.golden, question.key, "approved", *frozen)
    vetting = question.status, question.vetted_by, question.vetted_at
    return QuestionRow(question.golden, question.key, *vetting)


def named_as_now(golden: Golden, index: DocumentIndex) -> Golden:
    """A question as an export names its documents."""
    return _with_names(golden, _replacements(index))


def _replacements(index: DocumentIndex) -> Callable[[str], str]:
    """A name that still fits its document, as "手册" fits "手册.docx", stays as it was written."""

    def current(name: str) -> str:
        document = index.find(name)
        return document.name if document and not same_document(name, document.name) else name

    return current


def _renamed(rows: Sequence[QuestionRow], current: Callable[[str], str]) -> list[QuestionRow]:
    return [replace(row, golden=_with_names(row.golden, current)) for row in rows]


def _with_names(golden: Golden, current: Callable[[str], str]) -> Golden:
    if all(current(name) == name for name in golden.documents):
        return golden
    evidence = (
        replace(e, source_doc=e.source_doc and current(e.source_doc)) for e in golden.evidence
    )
    names = dict.fromkeys(map(current, golden.source_docs))
    return replace(golden, source_docs=tuple(names), evidence=tuple(evidence))


def _stem(name: str) -> str:
    """A set's or a run's name may hold what a file's name cannot."""
    return re.sub(r'[\\/:*?"<>|]', "_", name)
