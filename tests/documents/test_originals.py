"""A version keeps its file, and a better reader never changes what was saved."""

import random
import subprocess
import sys
from dataclasses import replace

import docx
import pytest

from evalcore.domain.errors import NotFoundError
from evalcore.domain.files import Extracted, File
from evalcore.models import ocr
from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Workspace
from evalcore.store import documents as store
from evalcore.workflows.admin import archive, backups
from evalcore.workflows.admin.integrity import check_workspace
from evalcore.workflows.documents import documents
from tests.support.golden import approved, golden, now
from tests.support.office import saved
from tests.support.pdfs import PHOTO, SCAN, pdf, words
from tests.support.row_counts import rows_by_table

PAGE = File("leave.html", b"<p>Leave is <s>five</s>ten days.</p>")


def current(caller, name):
    return documents.document_index(caller).find(name).current


def saved_long_ago(caller, name, text):
    with caller.db.write() as sql:
        store.add_version(sql, store.add(sql, name), name, Extracted(text), "admin", None)


def test_a_file_is_stored_once_survives_a_backup_and_goes_with_its_last_document(admin, tmp_path):
    content = pdf("Text") + b"\n%" + random.Random(0).randbytes(10_000).hex().encode()
    documents.import_documents(admin, [File("a.pdf", content)])
    parts = rows_by_table(admin.db)["originals"]
    documents.import_documents(admin, [File("b.pdf", content)])
    assert rows_by_table(admin.db)["originals"] == parts > 1

    (backup := tmp_path / "backup.duckdb").write_bytes(backups.back_up(admin).content)
    backups.restore(tmp_path / "restored", backup)
    with Workspace(tmp_path / "restored") as restored:
        reviewer = replace(owner(restored), role="reviewer")
        found = documents.original_file(reviewer, current(reviewer, "b.pdf").id)
        assert found == File("b.pdf", content)

    for name, left in (("a.pdf", parts), ("b.pdf", None)):
        documents.remove_document(admin, name)
        archive.purge(admin, "document", name)
        assert rows_by_table(admin.db).get("originals") == left
        assert check_workspace(admin) == []


def test_the_import_and_the_version_say_what_was_not_read(admin, monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    result = documents.import_documents(admin, [File("a.pdf", pdf(PHOTO + words("Text"), SCAN))])
    assert result.unread == {"a.pdf": "Not read: 1 picture, page 2 has no text."}
    assert current(admin, "a.pdf").unread.pages == (2,)


def test_the_command_says_what_was_not_read(command, tmp_path, monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    (tmp_path / "a.pdf").write_bytes(pdf("Text", SCAN))
    printed = command("import", "documents", tmp_path / "a.pdf").stderr
    assert "a.pdf: Not read: page 2 has no text." in printed


def test_the_same_bytes_are_unchanged_however_they_read_now(admin):
    documents.import_documents(admin, [PAGE])
    with admin.db.write() as sql:
        sql.execute("UPDATE document_versions SET text = 'Leave is fiveten.'")
    assert documents.import_documents(admin, [PAGE]).unchanged == (PAGE.name,)
    assert documents.document_texts(admin) == {PAGE.name: "Leave is fiveten."}


def test_another_scan_under_the_same_text_is_a_new_version(admin):
    documents.import_documents(admin, [File("a.pdf", pdf("Text", SCAN))])
    newer = File("a.pdf", pdf("Text", SCAN.replace("ID x", "ID y")))
    assert documents.import_documents(admin, [newer]).updated == ("a.pdf",)
    assert documents.original_file(admin, current(admin, "a.pdf").id) == newer


def test_an_old_version_gains_its_original_if_the_text_is_the_same(admin):
    saved_long_ago(admin, PAGE.name, "Leave is ten days.")
    old = current(admin, PAGE.name)
    with pytest.raises(NotFoundError, match="without its original"):
        documents.original_file(admin, old.id)
    result = documents.import_documents(admin, [PAGE])
    assert (result.unchanged, "is now kept" in result.messages[1]) == ((PAGE.name,), True)
    assert documents.original_file(admin, old.id) == PAGE


def test_a_better_reading_of_an_old_version_is_a_new_one_and_says_so(admin):
    saved_long_ago(admin, PAGE.name, "Leave is fiveten days.")
    old = current(admin, PAGE.name)
    assert "reads such files better" in documents.import_documents(admin, [PAGE]).messages[1]
    assert documents.version_text(admin, old.id) == "Leave is fiveten days."
    assert documents.original_file(admin, current(admin, PAGE.name).id) == PAGE


def test_a_replaced_file_does_not_come_back_because_it_reads_better(admin):
    saved_long_ago(admin, PAGE.name, "Leave is fiveten days.")
    documents.import_documents(admin, [File("v2.txt", b"Twelve days.")], replaces=PAGE.name)
    assert (
        "was replaced by “v2.txt”" in documents.import_documents(admin, [PAGE]).refused[PAGE.name]
    )
    assert documents.document_texts(admin) == {"v2.txt": "Twelve days."}
    assert check_workspace(admin) == []


def test_a_better_reading_keeps_questions_whose_words_stand_and_stops_the_misread(admin):
    document = docx.Document()
    document.add_paragraph("病假须提交诊断证明。", "List Number")
    paragraph = document.add_paragraph("年假为")
    paragraph.add_run("5").font.strike = True
    paragraph.add_run("10天。")
    table = document.add_table(2, 2)
    for cell, text in zip(table._cells, ("职级", "住宿", "经理", "600"), strict=True):
        cell.text = text
    saved_long_ago(
        admin, "制度.docx", "病假须提交诊断证明。\n\n年假为510天。\n\n职级 | 住宿\n经理 | 600"
    )
    statuses = {
        "病假须提交诊断证明。": "approved",
        "经理 | 600": "approved",
        "年假为510天。": "stale",
    }
    questions = {quote: approved(admin, golden(quote, "制度.docx")) for quote in statuses}
    assert documents.import_documents(admin, [File("制度.docx", saved(document))]).stale == 1
    assert {quote: now(admin, each).status for quote, each in questions.items()} == statuses


def test_the_server_loads_no_reader_until_a_file_needs_it():
    libraries = "{'pdfplumber', 'pdfminer', 'pypdfium2', 'pptx', 'cssselect2', 'PIL.Image'}"
    script = f"import sys, evalcore.web.documents.library; print(sys.modules.keys() & {libraries})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
