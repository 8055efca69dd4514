"""OCR on scans and photos, with the real engine."""

import struct
import zlib
from contextlib import contextmanager

import pytest
from PIL import Image

from evalcore.domain import limits
from evalcore.domain.errors import WorkError
from evalcore.domain.files import Extracted, File, Unread
from evalcore.formats.documents.page_pictures import page_picture
from evalcore.formats.documents.scanned_text import with_scans
from evalcore.models import ocr
from evalcore.runtime import jobs
from evalcore.workflows.admin import archive
from evalcore.workflows.admin.integrity import check_workspace
from evalcore.workflows.documents import documents, recognition
from tests.support.golden import ANNUAL, SICK, approved, golden, now
from tests.support.pdfs import pdf
from tests.support.product import wait_for
from tests.support.row_counts import rows_by_table
from tests.support.scans import sample, saved, table_picture, typed

pytestmark = pytest.mark.models

TABLE = """差旅标准(元/天)

| 职级 | 城市 | 住宿 | 餐补 | 交通 |
| --- | --- | --- | --- | --- |
| 经理 | 一线 | 600 |  | 80 |
| 经理 | 其他 | 450 | 100 |  |
| 员工 | 一线 |  | 90 | 50 |"""


@pytest.fixture(scope="module")
def recognise():
    with ocr.recogniser() as started:
        yield started


@pytest.fixture
def engine(recognise, monkeypatch):
    """One engine for every job. `before` is called with the count of pictures asked so far."""

    class Engine:
        asked, before = 0, staticmethod(lambda _count: None)

        def __call__(self, picture):
            self.asked += 1
            self.before(self.asked)
            return recognise(picture)

    shared = Engine()
    monkeypatch.setattr(ocr, "recogniser", contextmanager(lambda: (yield shared)))
    return shared


def read(recognise, file):
    blank = Extracted("", (0,), Unread((1,)))
    return narrow(with_scans(blank, {1: recognise(page_picture(file, 1))}).text)


def narrow(text):
    """A picture does not tell a wide bracket from a narrow one."""
    return text.replace("（", "(").replace("）", ")")


def ended(caller, job):
    return wait_for(lambda: (s := jobs.status(caller, job)).state != "running" and s, 600)


def imported(caller, *files):
    return ended(caller, documents.import_documents(caller, list(files)).ocr_job)


def versions(caller, name):
    return documents.document_index(caller).find(name).versions


@pytest.mark.parametrize("turn", [1.5, -92, 180])
def test_a_scanned_table_keeps_its_columns_however_it_lay_on_the_glass(recognise, turn):
    askew = table_picture().rotate(turn, Image.Resampling.BICUBIC, True, fillcolor="white")
    assert read(recognise, saved("a.jpg", askew, quality=60)) == TABLE


def test_two_columns_are_read_one_after_the_other(recognise):
    lines = [f"Clause {n} of this policy applies to staff" for n in range(1, 9)]
    placed = [(30 + 520 * (n // 4), 90 + 40 * (n % 4), line) for n, line in enumerate(lines)]
    picture = typed((440, 30, "Leave policy"), *placed, size=(1060, 280))
    assert read(recognise, saved("a.png", picture)).splitlines() == ["Leave policy", *lines]


def test_a_long_screenshot_loses_no_line_and_repeats_none(recognise):
    tops = (20, 820, 870, 920, 970, 1020, 1755, 2600)
    picture = typed(*((20, top, f"Ticket {top} is closed") for top in tops), size=(760, 2700))
    assert read(recognise, saved("a.png", picture)).splitlines() == [
        f"Ticket {top} is closed" for top in tops
    ]


def test_the_command_reads_a_scan_among_text_pages_once(command, engine, tmp_path):
    (path := tmp_path / "差旅.pdf").write_bytes(sample("pdf-scanned-page.pdf").content)
    said = command("import", "documents", path).stderr
    assert "Text was recognised on 1 page." in said
    assert "Not read" not in said
    assert "1 unchanged" in command("import", "documents", path).stderr
    assert engine.asked == 1


def test_recognised_text_is_a_new_version_where_there_was_text_before(admin, engine):
    imported(admin, sample("pdf-scanned-page.pdf"))
    before, after = versions(admin, "pdf-scanned-page.pdf")
    assert (before.unread.pages, after.unread.pages, after.recognised) == ((2,), (), (2,))
    old, new = (documents.version_text(admin, each.id) for each in (before, after))
    assert narrow(new) == old + TABLE
    assert after.page_at(new.index("450")) == 2


def test_a_stopped_job_goes_on_where_it_was_and_a_blank_page_is_named(admin, engine):
    scan = saved("leave.tif", typed(ANNUAL), typed(), typed(SICK))
    engine.before = lambda count: count == 1 and jobs.cancel(admin, jobs.recent(admin)[0].id)
    assert imported(admin, scan).state == "cancelled"
    assert recognition.pages_left(admin) == {"leave.tif": 2}

    job = ended(admin, recognition.start_recognising(admin).id)
    assert (job.state, job.done, engine.asked) == ("done", 3, 3)
    assert job.messages == (
        "Text was recognised on 2 pages.",
        "leave.tif: Not read: page 2 has no text.",
    )
    (version,) = versions(admin, "leave.tif")
    assert documents.version_text(admin, version.id).split("\n\n") == [ANNUAL, "", SICK]
    assert recognition.start_recognising(admin) is None

    documents.remove_document(admin, "leave.tif")
    archive.purge(admin, "document", "leave.tif")
    assert "scans" not in rows_by_table(admin.db)
    assert check_workspace(admin) == []


def test_a_page_that_fails_costs_only_itself_and_is_tried_again(admin, engine):
    def crash(count):
        if count == 1:
            raise WorkError("OCR stopped.")

    engine.before = crash
    job = imported(admin, saved("leave.tif", typed(ANNUAL), typed(SICK)))
    assert (job.failed, job.messages[1]) == (1, "“leave.tif”, page 1: OCR stopped.")
    assert recognition.pages_left(admin) == {"leave.tif": 1}
    ended(admin, recognition.start_recognising(admin).id)
    assert documents.document_texts(admin) == {"leave.tif": f"{ANNUAL}\n\n{SICK}"}


def test_questions_wait_for_a_scan_that_replaces_their_document(admin, engine):
    documents.import_documents(admin, [File("leave.pdf", pdf(ANNUAL, SICK))])
    kept, changed = (approved(admin, golden(quote, "leave.pdf")) for quote in (ANNUAL, SICK))
    meanwhile = []
    engine.before = lambda _: meanwhile.extend(now(admin, each).status for each in (kept, changed))
    job = imported(admin, saved("leave.pdf", typed(ANNUAL, SICK.replace("2", "3"))))
    assert meanwhile == ["approved", "approved"]
    assert [now(admin, each).status for each in (kept, changed)] == ["approved", "stale"]
    assert job.messages[-1] == "Questions now stale, and back in the queue: 1."


def test_without_the_extra_a_scan_is_refused_and_a_scanned_page_is_named(admin, monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    done = documents.import_documents(
        admin, [saved("a.png", typed()), sample("pdf-scanned-page.pdf")]
    )
    assert 'pip install ".[ocr]"' in done.refused["a.png"]
    assert done.unread == {"pdf-scanned-page.pdf": "Not read: page 2 has no text."}
    assert done.ocr_job is None


def png_of(side):
    small = saved("a.png", typed()).content
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (png_of(10_000), "too large to draw"),
        (png_of(60_000), "too large to draw"),
        (saved("a.png", typed(ANNUAL)).content[:900], "damaged"),
        (b"not a picture", "damaged"),
    ],
    ids=["large", "huge", "cut", "text"],
)
def test_a_picture_that_cannot_be_drawn_is_refused(admin, content, cause):
    assert cause in documents.import_documents(admin, [File("a.png", content)]).refused["a.png"]


def test_a_page_with_too_large_a_picture_is_named_and_not_tried_again(admin, engine, monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 600_000)
    job = imported(admin, saved("plan.pdf", typed(size=(1000, 1000)), resolution=600))
    assert "page 1: It is too large to draw" in job.messages[1]
    assert (engine.asked, recognition.pages_left(admin)) == (0, {})


@pytest.mark.parametrize("name", ["documents", "draft", "generate", "questions"])
def test_a_scan_that_has_no_text_yet_breaks_no_screen(admin, screen, monkeypatch, name):
    monkeypatch.setattr(recognition, "start_recognising", lambda *_: None)
    documents.import_documents(admin, [saved("a.png", typed(ANNUAL))])
    approved(admin, golden(document="a.png"))
    app = screen(name)
    assert not app.exception
    assert not app.error
    offers = name in ("documents", "draft")
    assert ("Read them now" in [each.label for each in app.button]) == offers
