"""Bringing golden questions into a set."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.domain.digests import digest
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.domain.questions import Question, Status
from evalcore.domain.rows import QuestionRow
from evalcore.domain.text import normalise
from evalcore.formats.reading import read_questions
from evalcore.store import questions, sets
from evalcore.store.questions import Decision
from evalcore.store.sql import Sql
from evalcore.workflows.caller import Caller, workflow


@dataclass(frozen=True, slots=True)
class ImportedQuestions:
    added: int
    revised: int
    unchanged: int
    messages: tuple[str, ...]


@workflow("expert", route="questions/import")
def import_questions(
    caller: Caller,
    file: File,
    set_name: str,
    approve: bool = False,
    mapping: dict[str, str] | None = None,
) -> ImportedQuestions:
    """Add a file's questions to a set, all or none. A known id with new content is revised."""
    rows = read_questions(file, mapping)
    with caller.db.write() as sql:
        set_id = sets.find_or_add(sql, set_name, caller.name).id
        known = {each.key: each for each in questions.in_set(sql, set_id)}
        keyed = _by_key(rows, list(known.values()))
        new = [key for key in keyed if key not in known]
        ids = {key: each.id for key, each in known.items()}
        ids.update(zip(new, questions.add(sql, set_id, new), strict=True))
        changed = {
            key: row
            for key, row in keyed.items()
            if key not in known or known[key].golden != row.golden
        }
        contents = [(ids[key], row.golden) for key, row in changed.items()]
        revision_ids = questions.add_revisions(sql, contents, caller.name)
        standing = {key: (each.revision_id, each.status) for key, each in known.items()}
        standing.update(
            (key, (id_, "draft")) for key, id_ in zip(changed, revision_ids, strict=True)
        )
        _decide(sql, keyed, standing, approve, caller.name)
    added, revised, unchanged = len(new), len(changed) - len(new), len(keyed) - len(changed)
    summary = Message(
        "Questions in “{name}”: {added} added, {revised} revised, {unchanged} unchanged.",
        name=set_name,
        added=added,
        revised=revised,
        unchanged=unchanged,
    )
    return ImportedQuestions(added, revised, unchanged, (summary,))


def key_for(question: str) -> str:
    """The id of a question that came without one, the same each time that it comes."""
    return f"q-{digest(normalise(question))[:10]}"


def _by_key(rows: Sequence[QuestionRow], known: Sequence[Question]) -> dict[str, QuestionRow]:
    key_of_text = {normalise(each.golden.question): each.key for each in reversed(known)}
    keyed: dict[str, QuestionRow] = {}
    for row in rows:
        text = row.golden.question
        key = row.key or key_of_text.get(normalise(text)) or key_for(text)
        first = keyed.setdefault(key, row)
        if first.golden != row.golden:
            raise InputError(
                "Rows {first} and {second} have the same id or question but differ. "
                "Remove one, or give each its own id.",
                first=first.line,
                second=row.line,
            )
    return keyed


def _decide(
    sql: Sql,
    rows: dict[str, QuestionRow],
    standing: dict[str, tuple[int, Status]],
    approve: bool,
    author: str,
) -> None:
    """Give the drafts the status that was asked for. A file never overturns a person's decision."""
    decisions = []
    for key, row in rows.items():
        revision_id, status = standing[key]
        wanted = row.status or ("approved" if approve else "draft")
        if status == "draft" and wanted != "draft":
            vetter = row.vetted_by or author
            decisions.append(Decision(revision_id, wanted, vetter, created=row.vetted_at))
    questions.add_decisions(sql, decisions)
