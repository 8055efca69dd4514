"""Bringing documents in, replacing and removing them, and reading them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from evalcore.domain.documents import Document, DocumentIndex
from evalcore.domain.errors import ConflictError, InputError, NotFoundError
from evalcore.domain.files import Extracted, File, valid_unicode
from evalcore.domain.lookalikes import likely_replaced
from evalcore.domain.messages import Message
from evalcore.domain.names import checked_name
from evalcore.formats.documents import extract
from evalcore.models import ocr
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import documents, originals
from evalcore.store.sql import Sql
from evalcore.workflows.documents import anchoring, recognition
from evalcore.workflows.documents.versions import Note, Outcome, Upload, explained, holds, save

NO_ORIGINAL = Message("This version was saved without its original file.")
# Hidden and temporary files that operating systems and Office leave in folders.
_LITTER = re.compile(r"(^|/)(\.|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ImportedDocuments:
    """`refused` has each file's cause, and `lookalikes` the document that a new one may replace.

    `unread` says what was left out of each document that was added or updated. `ocr_job` is the id
    of the job that is reading the files' scanned pages, if they have any.
    """

    added: tuple[str, ...]
    updated: tuple[str, ...]
    unchanged: tuple[str, ...]
    refused: dict[str, str]
    lookalikes: dict[str, str]
    stale: int
    messages: tuple[str, ...]
    unread: dict[str, str] = field(default_factory=dict)
    ocr_job: str | None = None


@dataclass(frozen=True, slots=True)
class Changed:
    """`stale` counts the questions that a change to the documents sent back to the queue."""

    stale: int
    messages: tuple[Message, ...]


@workflow("expert", route="documents/import")
def import_documents(
    caller: Caller, files: list[File], replaces: str | None = None
) -> ImportedDocuments:
    """Add documents. A known name gets a new version, and a bad file does not stop the rest."""
    if replaces is not None and len(files) != 1:
        raise InputError("A document is replaced by exactly one file.")
    read, refused = _extracted(files)
    names: dict[Outcome, list[str]] = {"added": [], "updated": [], "unchanged": []}
    notes: dict[str, Note | None] = {}
    with caller.db.write() as sql:
        index = documents.index(sql)
        replaced = None if replaces is None else _named(index, replaces)
        for name, upload in read.items():
            if replaced and not _was_offered(sql, index, upload, replaced):
                _refuse_namesake(index, name, replaced)
            try:
                outcome, notes[name] = save(sql, index, upload, replaced, caller.name)
            except ConflictError as error:
                refused[name] = error.message
                continue
            names[outcome].append(name)
            if outcome == "updated":
                index = documents.index(sql)
        changes = anchoring.update(sql, caller.name)
    saved = {name: read[name].content.unread for name in names["added"] + names["updated"]}
    job = recognition.start_recognising(caller, list(read)) if ocr.available() else None
    if job:
        saved = {name: replace(unread, pages=()) for name, unread in saved.items()}
    needed = [ocr.NOT_INSTALLED] if any(each.pages for each in saved.values()) else []
    counts = {outcome: len(each) for outcome, each in names.items()}
    summary = Message(
        "Documents: {added} added, {updated} updated, {unchanged} unchanged, {refused} refused.",
        refused=len(refused),
        **counts,
    )
    return ImportedDocuments(
        added=tuple(names["added"]),
        updated=tuple(names["updated"]),
        unchanged=tuple(names["unchanged"]),
        refused=refused,
        lookalikes=_lookalikes(caller, names["added"], read),
        stale=changes.stale,
        messages=(summary, *explained(notes), *needed, *changes.messages()),
        unread={name: unread.summary() for name, unread in saved.items() if unread},
        ocr_job=job.id if job else None,
    )


@workflow("expert")
def replace_document(caller: Caller, shown: Document, file: File) -> Changed:
    """Make a file the next version of the document, if that is still as it was shown."""
    name = _name_of(file)
    upload = _upload(name, file.content)
    with caller.db.write() as sql:
        index = documents.index(sql)
        document = _named(index, shown.name)
        if document.current.id != shown.current.id:
            raise ConflictError(
                "{author} has just replaced this document with “{name}”. Look at that first.",
                author=document.current.author,
                name=document.name,
            )
        _refuse_namesake(index, name, document)
        outcome, note = save(sql, index, upload, document, caller.name)
        if outcome == "unchanged":
            same = Message("The file has the same text, so nothing has changed.")
            return Changed(0, (same, *explained({name: note})))
        changes = anchoring.update(sql, caller.name)
    if ocr.available():
        recognition.start_recognising(caller, [name])
    summary = Message("“{new}” has replaced “{old}”.", new=name, old=shown.name)
    return Changed(changes.stale, (summary, *explained({name: note}), *changes.messages()))


@workflow("expert")
def replace_with(caller: Caller, name: str, successor: str) -> Changed:
    """Make a document that was added separately the next version of another, for good."""
    with caller.db.write() as sql:
        index = documents.index(sql)
        old, new = _named(index, name), _named(index, successor)
        if old is not new and (old.name, new.name) != (name, successor):
            raise ConflictError("One of the two has been replaced since. Nothing was changed.")
        content = documents.content_of(sql, new.current.id)
        save(sql, index, Upload(new.name, content, new.current.original), old, caller.name)
        changes = anchoring.update(sql, caller.name)
    summary = Message("“{new}” has replaced “{old}”.", new=new.name, old=old.name)
    return Changed(changes.stale, (summary, *changes.messages()))


@workflow("expert")
def remove_document(caller: Caller, name: str, removed: bool = True) -> Changed:
    """Archive a document, or bring it back. Its questions are stale while it is away."""
    with caller.db.write() as sql:
        document = _named(documents.index(sql), name)
        documents.put(sql, document.id, document.name, removed)
        changes = anchoring.update(sql, caller.name)
    summary = (
        Message("“{name}” was removed.", name=document.name)
        if removed
        else Message("“{name}” is back.", name=document.name)
    )
    return Changed(changes.stale, (summary, *changes.messages()))


@workflow("reviewer")
def document_index(caller: Caller) -> DocumentIndex:
    with caller.db.read() as sql:
        return documents.index(sql)


@workflow("expert", route="documents/texts")
def document_texts(caller: Caller) -> dict[str, str]:
    """The current text of each document, by name."""
    with caller.db.read() as sql:
        return documents.texts(sql)


@workflow("expert", for_vetting=True)
def version_text(caller: Caller, version_id: int) -> str:
    with caller.db.read() as sql:
        return documents.text_of(sql, version_id)


@workflow("expert", for_vetting=True)
def version_content(caller: Caller, version_id: int) -> Extracted:
    """A version's text with its outline."""
    with caller.db.read() as sql:
        return documents.content_of(sql, version_id)


@workflow("reviewer")
def original_file(caller: Caller, version_id: int) -> File:
    """The file that a version came in, byte for byte."""
    with caller.db.read() as sql:
        version = documents.index(sql).versions.get(version_id)
        if version is None:
            raise NotFoundError("This document has been deleted.")
        if version.original is None:
            raise NotFoundError(NO_ORIGINAL)
        return File(version.name, originals.content_of(sql, version.original))


@workflow("expert", for_vetting=True)
def pictures_in(caller: Caller, version_id: int, parts: Sequence[str]) -> dict[str, bytes]:
    """Those of the pictures in a version's outline that can be shown, as WebP."""
    from evalcore.formats.documents.pictures import thumbnails  # Few documents need Pillow.

    return thumbnails(original_file(caller, version_id).content, parts)


def is_litter(name: str) -> bool:
    """Whether a path below a folder is a hidden or temporary file, to pass over in silence."""
    return bool(_LITTER.search(name))


def _extracted(files: Sequence[File]) -> tuple[dict[str, Upload], dict[str, str]]:
    read: dict[str, Upload] = {}
    refused: dict[str, str] = {}
    contents: dict[str, bytes] = {}
    for file in files:
        try:
            name = _name_of(file)
            if contents.setdefault(name, file.content) != file.content:
                raise InputError("Another file of this batch has the same name. Rename this one.")
            read[name] = _upload(name, file.content)
        except InputError as error:
            refused[valid_unicode(file.name)] = error.message
    return read, refused


def _upload(name: str, content: bytes) -> Upload:
    extracted = extract(File(name, content))
    if not (extracted.text.strip() or ocr.available()):
        raise InputError(ocr.NOT_INSTALLED)
    return Upload(name, extracted, originals.hash_of(content), content)


def _name_of(file: File) -> str:
    # macOS spells accents in file names another way than everyone else.
    return checked_name(unicodedata.normalize("NFC", file.name))


def _refuse_namesake(index: DocumentIndex, name: str, replaced: Document) -> None:
    """A name finds one document, so taking another document's name would merge the two."""
    if (namesake := index.exactly(name)) and namesake is not replaced:
        raise ConflictError(
            "The name “{name}” belongs to another document, so nothing was changed. If this file "
            "is a new version of “{old}”, rename it and try again.",
            name=name,
            old=replaced.name,
        )


def _was_offered(sql: Sql, index: DocumentIndex, upload: Upload, replaced: Document) -> bool:
    """Whether this very file was added before, and named as a lookalike of `replaced`.

    The command then advises importing it again with `--replaces`, which accepts the offer.
    """
    added = index.exactly(upload.name)
    if not added or len(added.versions) > 1 or added.current.id < replaced.current.id:
        return False
    old = {replaced.name: documents.text_of(sql, replaced.current.id)}
    new = {upload.name: upload.content.text}
    return holds(sql, added.current, upload) and bool(likely_replaced(new, old))


def _lookalikes(caller: Caller, added: list[str], batch: dict[str, Upload]) -> dict[str, str]:
    if not added:
        return {}
    others = {name: text for name, text in document_texts(caller).items() if name not in batch}
    return likely_replaced({name: batch[name].content.text for name in added}, others)


def _named(index: DocumentIndex, name: str) -> Document:
    if found := index.find(name):
        return found
    known = ", ".join(each.name for each in index.present[:10]) or "–"
    raise NotFoundError(
        "There is no document named “{name}”. Documents: {known}", name=name, known=known
    )
