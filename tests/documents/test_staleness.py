import random
import re
from dataclasses import replace
from datetime import timedelta
from itertools import permutations

import pytest

from evalcore.domain.documents import Anchor
from evalcore.domain.errors import ConflictError, InputError
from evalcore.domain.files import File
from evalcore.domain.questions import Evidence, Golden
from evalcore.domain.quote_homes import likely_homes
from evalcore.domain.quotes import Source
from evalcore.runtime.caller import Caller
from evalcore.runtime.workspace import Workspace
from evalcore.store import anchors
from evalcore.workflows.admin import archive
from evalcore.workflows.documents import documents
from evalcore.workflows.questions import drafting, passages, question_table, versions, vetting
from evalcore.workflows.questions.approvals import today
from evalcore.workflows.transfer.exports import export_questions
from evalcore.workflows.transfer.question_import import import_questions
from tests.support.golden import (
    ANNUAL,
    HANDBOOK,
    SICK,
    approved,
    golden,
    now,
    seen,
    standing,
    upload,
)
from tests.support.rows import jsonl, rows_of

FULL_STOP = re.compile(r"。|[a-z]{4}\. [A-Z]|\n\n")
TWELVE = HANDBOOK.replace("10 days", "12 days")


def mend(caller, question):
    shown = passages.with_sources(caller, question.id)
    return vetting.mend(caller, question.id, shown.question.revision_id, shown.mended, shown.places)


def test_only_the_question_whose_quote_changed_leaves_the_export(admin):
    upload(admin)
    annual, sick = approved(admin, golden()), approved(admin, golden(SICK))
    assert upload(admin, "A new preface. " + TWELVE).stale == 1
    assert [row["id"] for row in rows_of(export_questions(admin, "hr").file.content)] == [sick.key]
    assert vetting.queue(admin, annual.set_id)["stale"] == [annual.id]
    [moved] = passages.with_sources(admin, sick.id).passages
    assert moved.anchor.start == len("A new preface. ") + HANDBOOK.index(SICK)


@pytest.mark.parametrize("place", range(3))
def test_the_order_of_questions_and_documents_does_not_matter(admin, place):
    rows = [
        {"question": q, "evidence": [{"quote": q}], "source_doc": "leave.txt"}
        for q in (ANNUAL, SICK)
    ]
    rows += [
        {"question": "Nowhere?", "evidence": [{"quote": "Never said", "source_doc": "leave.txt"}]}
    ]
    steps = [lambda: upload(admin), lambda: upload(admin, TWELVE)]
    steps.insert(place, lambda: import_questions(admin, jsonl(*rows), "hr", approve=True))
    for step in steps:
        step()
    assert [each.status for each in standing(admin)] == ["stale", "approved", "approved"]


def test_a_quote_that_names_no_document_is_looked_for_in_all(admin):
    question = approved(admin, Golden("How long?", evidence=(Evidence(ANNUAL),)))
    upload(admin, "Nothing of note.", "other.txt")
    upload(admin)
    assert passages.with_sources(admin, question.id).passages[0].document.name == "leave.txt"
    assert upload(admin, TWELVE).stale == 1


def test_an_approval_comes_back_with_the_evidence(admin):
    upload(admin)
    question = approved(admin, golden())
    upload(replace(admin, name="uploader"), TWELVE)
    assert (now(admin, question).status, now(admin, question).vetted_by) == ("stale", None)
    upload(admin)
    assert now(admin, question) == question


@pytest.mark.parametrize("order", list(permutations(["a.txt", "b.txt"])))
def test_a_question_is_stale_while_any_of_its_documents_is_away(admin, order):
    upload(admin, name="a.txt")
    upload(admin, "Other rules.", "b.txt")
    question = approved(admin, golden(document="a.txt", source_docs=("a.txt", "b.txt")))
    assert [documents.remove_document(admin, name).stale for name in ("a.txt", "b.txt")] == [1, 0]
    documents.remove_document(admin, order[0], removed=False)
    assert now(admin, question).status == "stale"
    documents.remove_document(admin, order[1], removed=False)
    assert now(admin, question).status == "approved"


def test_a_purged_document_leaves_its_questions_stale_until_someone_looks(admin):
    upload(admin)
    question = approved(admin, golden())
    archive.set_archived(admin, "document", "leave.txt", archived=True)
    archive.purge(admin, "document", "leave.txt")
    upload(admin, "Unrelated.", "other.txt")
    assert now(admin, question).status == "stale"
    assert mend(admin, question).after.status == "approved"


def test_a_rejected_question_goes_stale_only_when_it_is_taken_up_again(admin):
    upload(admin)
    draft = drafting.save_draft(admin, "hr", golden())
    rejected = vetting.reject(admin, draft.id, draft.revision_id, "Unclear")
    assert upload(admin, TWELVE).stale == 0
    vetting.undo(admin, rejected)
    assert now(admin, draft).status == "stale"


def test_a_stale_question_cannot_be_waved_through(admin):
    upload(admin)
    question = drafting.save_draft(admin, "hr", golden())
    upload(admin, TWELVE)
    with pytest.raises(ConflictError, match="document has changed"):
        vetting.approve(admin, question.id, question.revision_id)
    assert question_table.approve_all(admin, seen(question))[0] == "Approved: 0."
    reworded = replace(question.golden, question="Reworded?")
    assert drafting.revise(admin, question.id, question.revision_id, reworded).status == "stale"


def test_mending_takes_the_new_passage_and_can_be_undone(admin):
    upload(admin)
    question = approved(admin, golden())
    upload(admin, TWELVE, "leave-2.txt", replaces="leave.txt")
    assert passages.with_sources(admin, question.id).outdated == ("10 days",)
    mended = mend(admin, question)
    assert mended.after.status == "approved"
    assert mended.after.golden.evidence == (Evidence(ANNUAL.replace("10", "12"), "leave-2.txt"),)
    assert mended.after.golden.source_docs == ("leave-2.txt",)
    vetting.undo(admin, mended)
    assert (now(admin, question).status, now(admin, question).golden) == ("stale", question.golden)


def test_a_rewording_that_keeps_the_answer_does_not_call_it_outdated(admin):
    upload(admin)
    question = approved(admin, golden())
    upload(admin, HANDBOOK.replace("annual leave.", "paid annual leave."))
    shown = passages.with_sources(admin, question.id)
    assert (shown.passages[0].state, shown.outdated) == ("changed", ())


LATE = "迟到三次记一次警告。"
RULES = f"""{LATE}早退三次记一次警告。请假须提前一天申请。

| 职级 | 交通 | 餐补 |
| --- | --- | --- |
| 经理 | 200 | 100 |
| 员工 | 80 | 60 |"""


def test_words_added_to_the_sentence_need_a_look_and_become_the_evidence(admin):
    upload(admin, RULES)
    question = approved(admin, golden(LATE))
    assert upload(admin, RULES.replace("早退三", "早退五")).stale == 0
    assert upload(admin, "试用期员工" + RULES).stale == 1
    after = mend(admin, question).after
    assert (after.status, after.golden.evidence[0].quote) == ("approved", "试用期员工" + LATE)
    assert upload(admin, RULES).stale == 1
    assert mend(admin, question).after.golden.evidence[0].quote == LATE
    assert approved(admin, golden(LATE, question="Written for this version?")).status == "approved"


def test_approving_a_deleted_sentence_takes_no_neighbour(admin):
    upload(admin, RULES)
    question = approved(admin, golden(LATE, golden_answers=("三次",)))
    upload(admin, RULES.replace(LATE, ""))
    shown = passages.with_sources(admin, question.id)
    assert (shown.passages[0].state, shown.outdated) == ("deleted", ("三次",))
    assert mend(admin, question).after.golden.evidence == ()


def test_a_row_under_a_new_header_is_approved_or_edited_with_the_same_words(admin):
    upload(admin, RULES)
    question = approved(admin, golden("| 员工 | 80 | 60 |"))
    assert upload(admin, RULES.replace("交通", "住宿")).stale == 1
    shown = passages.with_sources(admin, question.id)
    assert [cell.text for cell in shown.passages[0].rows_now.header if cell.marked] == ["住宿"]
    assert shown.needs_mending
    mended = mend(admin, question)
    assert (mended.after.status, mended.after.golden) == ("approved", question.golden)
    assert upload(admin, "Unrelated.", "other.txt").stale == 0
    vetting.undo(admin, mended)
    stale = now(admin, question)
    assert stale.status == "stale"
    saved = drafting.revise(admin, stale.id, stale.seen, shown.mended, shown.places)
    assert saved.status == "draft"


def test_each_of_several_quotes_in_one_cell_is_followed(admin):
    upload(admin, RULES)
    question = approved(admin, golden(f"{LATE}\n请假须提前一天申请。"))
    assert [p.state for p in passages.with_sources(admin, question.id).passages] == ["stands"] * 2
    assert upload(admin, RULES.replace("早退三", "早退五")).stale == 0
    assert upload(admin, RULES.replace("一天", "三天")).stale == 1
    after = mend(admin, question).after
    assert [each.quote for each in after.golden.evidence] == [LATE, "请假须提前三天申请。"]
    assert after.status == "approved"


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_an_export_has_the_documents_new_name_and_goes_back_in_unchanged(admin, format):
    upload(admin)
    question = approved(admin, golden())
    versions.freeze(admin, "hr")
    frozen = export_questions(admin, "hr@1").file
    upload(admin, "Preface. " + HANDBOOK, "leave-2.txt", replaces="leave.txt")
    file = export_questions(admin, "hr", format=format).file
    assert (b"leave-2.txt" in file.content, b"leave.txt" in file.content) == (True, False)
    import_questions(admin, file, "hr")
    assert now(admin, question) == question
    assert export_questions(admin, "hr@1").file == frozen
    upload(admin, TWELVE, "leave-2.txt")
    mended = mend(admin, question).after
    import_questions(admin, file, "hr")
    assert now(admin, question) == mended


def test_a_better_reader_sends_back_only_the_rows_that_it_reads_another_way(admin):
    lines = ["经理", "一线 600 80", "其他 450 100", "员工 一线 90 50"]
    upload(admin, "\n".join(["差旅标准（元/天）", "职级 城市 住宿 餐补 交通", *lines]))
    asked = [approved(admin, golden(line)) for line in lines[1:]]
    rows = [
        "| 经理 | 一线 | 600 |  | 80 |",
        "| 经理 | 其他 | 450 | 100 |  |",
        "| 员工 | 一线 |  | 90 | 50 |",
    ]
    header = ["差旅标准（元/天）\n", "| 职级 | 城市 | 住宿 | 餐补 | 交通 |", "| --- " * 5 + "|"]
    upload(admin, "\n".join(header + rows))
    assert [now(admin, each).status for each in asked] == ["stale", "approved", "stale"]
    assert [mend(admin, each).after.golden.evidence[0].quote for each in asked[::2]] == rows[::2]


def test_a_question_past_its_review_date_waits_for_a_new_one(admin):
    yesterday = today() - timedelta(days=1)
    rows = [
        {"question": "Due?", "review_by": str(yesterday)},
        {"question": "Not?", "review_by": str(today())},
    ]
    import_questions(admin, jsonl(*rows), "hr", approve=True)
    due, not_due = standing(admin)
    assert (due.status, not_due.status) == ("stale", "approved")
    with pytest.raises(InputError, match="review date"):
        vetting.approve(admin, due.id, due.revision_id)
    after = mend(admin, due).after
    assert (after.status, after.golden.review_by) == ("approved", today() + timedelta(days=365))


def test_the_selected_place_is_checked_and_kept_through_edits(admin):
    text = "Marriage leave, once the marriage is registered, is 10 days." + "\n" * 99 + ANNUAL
    upload(admin, text)
    version, at = documents.document_index(admin).present[0].current, text.rindex("10 days")
    content = golden("10 days")
    with pytest.raises(InputError, match="not in the document"):
        drafting.save_draft(admin, "hr", content, {content.evidence[0]: Anchor(version.id, 0, 7)})
    draft = drafting.save_draft(
        admin, "hr", content, {content.evidence[0]: Anchor(version.id, at, at + 7)}
    )
    drafting.revise(admin, draft.id, draft.revision_id, replace(content, question="Annual?"))
    assert passages.with_sources(admin, draft.id).passages[0].anchor.start == at
    assert upload(admin, text.replace("have 10", "have 12")).stale == 1


@pytest.mark.parametrize("language", ["en", "zh"])
def test_xquad_is_anchored_and_only_the_touched_sentences_go_stale(public_data, tmp_path, language):
    source = public_data / "xquad" / f"questions.{language}.jsonl"
    paths = sorted((public_data / "xquad" / f"documents.{language}").iterdir())
    with Workspace(tmp_path / "xquad") as workspace:
        admin = Caller(workspace, "admin-1", "admin")
        import_questions(admin, File(source.name, source.read_bytes()), "hr", approve=True)
        documents.import_documents(admin, [File(path.name, path.read_bytes()) for path in paths])
        asked, texts = standing(admin), documents.document_texts(admin)
        assert len(asked) == 1190
        assert places_of(admin, asked, texts).keys() == {each.key for each in asked}

        # In half of the documents, change one character, reverse the paragraphs and add a preface.
        places, chance = places_of(admin, asked, texts), random.Random(7)
        touched, apart = set(), set(places)
        for name in chance.sample(sorted(texts), 24):
            own = {key: span for key, (document, span) in places.items() if document == name}
            (start, stop), text = chance.choice(sorted(own.values())), texts[name]
            at = next(n for n in range((start + stop) // 2, stop) if text[n].isalnum())
            touched |= {key for key, (start, stop) in own.items() if start <= at < stop}
            gaps = {key: text[stop:at] + text[at:start] for key, (start, stop) in own.items()}
            apart -= {key for key, gap in gaps.items() if not FULL_STOP.search(gap)}
            edited = f"{text[:at]}Ж{text[at + 1 :]}"
            texts[name] = "\n\n".join(["😀 Preface", *reversed(edited.split("\n\n"))])
        documents.import_documents(admin, [File(n, text.encode()) for n, text in texts.items()])

        after = standing(admin)
        stale = {each.key for each in after if each.status == "stale"}
        assert len(touched) > 24
        assert touched < stale
        assert not stale & apart
        assert places_of(admin, after, texts).keys() == places.keys() - stale
        for each in (q for q in after if q.key in stale):
            assert "Ж" in passages.with_sources(admin, each.id).mended.evidence[0].quote


def places_of(caller, asked, texts):
    """By key, for each question whose anchor in the current version holds its very quote."""
    index = documents.document_index(caller)
    with caller.db.read() as sql:
        known = anchors.of(sql, [each.revision_id for each in asked])
    found = {}
    for question in asked:
        [evidence] = question.golden.evidence
        # A few Chinese quotes start with their file's byte order mark.
        quote = evidence.quote.removeprefix("\ufeff").strip()
        for anchor in known[question.revision_id, 0]:
            current = anchor.version_id == index.find(evidence.source_doc).current.id
            # One starts with the end of a year, "64.", which is taken for a list's number.
            held = texts[evidence.source_doc][slice(*anchor.span)]
            if current and held in (quote, quote.removeprefix("64. ")):
                found[question.key] = evidence.source_doc, anchor.span
    return found


def test_many_quotes_that_name_no_document_each_find_their_own(admin):
    rules = [f"第{n}类员工的年假为{n + 5}天。" for n in range(15)]
    rules += [f"Staff of grade {n} may carry over {n + 5} days." for n in range(15)] + ["Ask HR."]
    texts = [File(f"{n}.md", f"# Leave\n\n{rule}".encode()) for n, rule in enumerate(rules)]
    documents.import_documents(admin, texts)
    rows = [{"question": f"Rule {n}?", "evidence": rule.upper()} for n, rule in enumerate(rules)]
    import_questions(admin, jsonl(*rows, {"question": "Gym?", "evidence": "There is a gym."}), "hr")
    with admin.db.read() as sql:
        homes = sql.column(
            """SELECT v.name FROM anchors a JOIN document_versions v ON v.id = a.version_id
            ORDER BY a.revision_id"""
        )
        sources = {n: Source(each.content.decode()) for n, each in enumerate(texts)}
    assert homes == [each.name for each in texts]
    assert likely_homes(rules, sources) == {rule: [n] for n, rule in enumerate(rules[:-1])}
