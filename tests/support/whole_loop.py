"""The main job, done through the menu as a new user would."""

import io

import docx
from playwright.sync_api import expect

from tests.support.chromium import download, press, settle, type_in, upload
from tests.support.llm_server import MODEL, verdict
from tests.support.rows import rows_of
from tests.support.selecting import select_words

QUOTE = "须提交二级以上医院的诊断证明"
QUESTION, GOLDEN = "病假需要提交什么证明？", "二级以上医院的诊断证明"
ANSWERS = f"问题;回答\n{QUESTION};医院的诊断证明\n{QUESTION};口头告知主管即可\n"
# Longer than a card waits before it takes a key for a new item.
LOOK_MS = 400


def handbook():
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph(f"连续病假超过两天的，{QUOTE}。")
    document.save(saved)
    return saved.getvalue()


def open_screen(page, group, title, tab=None):
    if group:
        page.get_by_test_id("stTopNavSection").filter(has_text=group).click()
    page.get_by_role("menuitem" if group else "link", name=title).first.click()
    settle(page)
    if tab:
        press(page, tab, "radio", exact=True)


def key_on(page, card, text, key):
    expect(page.get_by_test_id(card)).to_contain_text(text)
    page.wait_for_timeout(LOOK_MS)
    page.keyboard.press(key)


def do_the_whole_loop(page, llm):
    """From Home in a new workspace, with `llm` as the judge's endpoint."""
    press(page, "Remove the example")
    expect(page.get_by_text("Add the documents that your system answers from.")).to_be_visible()
    page.get_by_test_id("stMain").get_by_role("button", name="Documents").click()
    upload(page, "员工手册.docx", handbook())
    expect(page.get_by_test_id("reader")).to_contain_text(QUOTE)

    open_screen(page, "Golden questions", "New questions")
    select_words(page, QUOTE)
    expect(page.get_by_role("textbox", name="Question")).to_be_focused()
    type_in(page, "Question", QUESTION)
    type_in(page, "Golden answer", GOLDEN)
    press(page, "Save draft")
    press(page, "Drafts to vet: 1", "link")
    expect(page.locator("mark.evidence")).to_have_text(QUOTE)
    key_on(page, "vet-card", QUESTION, "a")
    expect(page.get_by_text("Nothing here is waiting for you.")).to_be_visible()

    open_screen(page, "More", "Import and export")
    page.get_by_text("A system's answers").click()
    settle(page)
    upload(page, "第一轮.csv", ANSWERS.encode("gbk"))
    press(page, "Import 2 answers")
    expect(page.get_by_text("0 draft questions")).to_be_visible()

    llm.script = lambda request: verdict("pass", f"Compared with {request.part('golden_answer')}")
    open_screen(page, "More", "Settings", "Models and keys")
    page.get_by_text("Another", exact=True).click()
    settle(page)
    page.get_by_role("textbox", name="Address").fill(llm.url)
    page.get_by_role("textbox", name="Model", exact=True).fill(MODEL)
    press(page, "Save", exact=True)
    open_screen(page, "Runs and judges", "Judges")
    press(page, "Start judging")
    expect(page.get_by_text("already rated all 2 items")).to_be_visible()

    open_screen(page, None, "Review")
    expect(page.get_by_test_id("review-card")).to_contain_text(f"Compared with {GOLDEN}")
    for _ in range(2):
        card = page.get_by_test_id("review-card")
        shown, wrong = card.get_attribute("data-answer"), "口头告知" in card.inner_text()
        key_on(page, "review-card", QUESTION, "2" if wrong else "Enter")
        expect(page.locator(f'[data-answer="{shown}"]')).to_have_count(0)
    open_screen(page, "Runs and judges", "Agreement")
    expect(page.get_by_text("The judge matches your reviewers on 50%")).to_be_visible()

    open_screen(page, "More", "Import and export", "Export")
    (question,) = rows_of(download(page, "Download 1 question").content)
    assert (question["question"], question["golden_answer"]) == (QUESTION, GOLDEN)
    assert question["evidence"] == [{"source_doc": "员工手册.docx", "quote": QUOTE}]
    assert (question["status"], bool(question["vetted_by"])) == ("approved", True)
    page.get_by_text("Reviewed answers", exact=True).click()
    reviewed = rows_of(download(page, "Download 2 answers").content)
    assert [(r["answer"], r["verdicts"][0]["label"], r["final"]) for r in reviewed] == [
        (answer, "pass", [{"rubric": "correctness", "label": label, "source": "people"}])
        for answer, label in (("医院的诊断证明", "pass"), ("口头告知主管即可", "fail"))
    ]
