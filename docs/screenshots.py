"""Retake the manual's pictures from the example: `make screenshots`."""

import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Page, expect

import evalcore
from tests.support.chromium import chromium, new_page, settle, type_in, visit
from tests.support.product import Product
from tests.support.selecting import select_words

IMAGES = Path(__file__).with_name("images")
# Each language has its own example, and its own reader with one task.
EXAMPLES = {
    "en": ("Example handbook", "handbook", "you", "Fail any answer that gives a wrong number."),
    "zh": ("示例员工手册", "员工手册", "我", "数字不对的回答，请一律判为不通过。"),
}
# The later runs open on the third turn of a conversation, whose answer has an invented sentence.
SCREENS = {
    "home": "",
    "review": "review?run={run}-v2&rubric=faithfulness",
    "vet": "vet",
}
IN_ENGLISH_ONLY = {
    "agreement": "agreement",
    "results": "results",
    "compare": "compare",
    "answers": "answers?run={run}-v2&rubric=faithfulness&verdict=fail",
}
# A document, a sentence in it, and what is typed into each box of the form.
DRAFTS = {
    "en": (
        "IT and security.md",
        "Personal USB drives must not be connected to company computers.",
        {
            "Question": "Can I copy slides onto my own memory stick?",
            "Golden answer": "No, personal USB drives are not allowed.",
        },
    ),
    "zh": (
        "信息安全.md",
        "禁止在办公电脑上使用个人U盘。",
        {"问题": "能用自己的U盘拷幻灯片吗？", "标准答案": "不能，办公电脑上禁止使用个人U盘。"},
    ),
}


def take(page: Page, name: str, language: str) -> None:
    settle(page)
    page.wait_for_timeout(1000)  # Charts and cards draw after the page does.
    page.screenshot(path=IMAGES / (f"{name}.png" if language == "en" else f"{name}.zh.png"))


def take_screens(page: Page, url: str, ws: evalcore.Workspace, language: str) -> None:
    _, run, reader, instruction = EXAMPLES[language]
    due = datetime.now(UTC).date() + timedelta(days=3)
    ws.add_task("audit", f"{run}-v1", reader, instruction=instruction, due=due)
    for name, path in (SCREENS | (IN_ENGLISH_ONLY if language == "en" else {})).items():
        take(visit(page, f"{url}/{path.format(run=run)}"), name, language)
    document, sentence, boxes = DRAFTS[language]
    select_words(visit(page, f"{url}/draft?document={document}"), sentence)
    settle(page)
    for label, text in boxes.items():
        type_in(page, label, text)
    take(page, "draft", language)


def take_paired_card(page: Page, url: str, ws: evalcore.Workspace, language: str) -> None:
    """The example's later run is graded already, so the earlier one meets a new run here."""
    set_name, run, *_ = EXAMPLES[language]
    ws.run(f"{run}-bm25", set_name=set_name, target="baseline")
    audit = ws.audit(f"{run}-bm25", 20, against=f"{run}-v1", seed=1)
    visit(page, url + audit.rubrics["correctness"].path)
    card = page.get_by_test_id("paired-card")
    expect(card).to_be_visible()
    while card.locator(".settled").count():
        question = card.get_attribute("data-question") or ""
        page.wait_for_timeout(500)  # The card ignores a key that comes too soon.
        page.keyboard.press("s")
        expect(card).not_to_have_attribute("data-question", question)
    take(page, "paired", language)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Product(Path(scratch, "docs")) as product:
        url = product.serve(example=True, env={"LOGNAME": "lead"})
        with chromium() as browser, evalcore.open(product.folder) as ws:
            pages = {"en": new_page(browser), "zh": new_page(browser, locale="zh-CN")}
            for language, page in pages.items():
                cookie = {"name": "evalcore_name", "value": quote(EXAMPLES[language][2])}
                page.context.add_cookies([{**cookie, "url": url}])
                take_screens(page, url, ws, language)
            # These add runs, so they come last.
            for language, page in pages.items():
                take_paired_card(page, url, ws, language)


if __name__ == "__main__":
    main()
