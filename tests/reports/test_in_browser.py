from playwright.sync_api import expect

from tests.reports.long_answers import POINTS, ROWS
from tests.support.chromium import choose, download, press, settle, visit
from tests.support.rows import jsonl
from tests.support.runs import row


def test_a_picked_judge_is_kept_by_the_download_and_the_links(product, page, tmp_path):
    def rated(n):
        strict = {"judge": "strict", "rubric": "answer_relevancy", "label": "1" if n < 3 else "2"}
        lenient = strict | {"judge": "lenient", "label": "2"}
        return row(n, verdicts=[strict, lenient])

    path = tmp_path / "answers.jsonl"
    path.write_bytes(jsonl(*map(rated, range(10))).content)
    product.run("import", "answers", path, "--run", "v1")
    visit(page, f"{product.serve()}/results?run=v1")
    expect(page.get_by_text("nobody has checked lenient@1")).to_be_visible()
    choose(page, "Judge", "strict@1")
    assert "judged by strict@1" in download(page, "Download the report").content.decode()

    page.get_by_role("link", name="mean score").click()
    expect(page.get_by_text("3 of 10 answers")).to_be_visible()
    settle(page)
    press(page, "Review these")
    expect(page.get_by_text("Which code opens door 0?")).to_be_visible()
    assert "rubric=answer_relevancy" in page.url
    assert "judge=strict" in page.url


def test_a_missed_key_point_leads_to_its_answers(product, page, tmp_path):
    path = tmp_path / "answers.jsonl"
    path.write_bytes(jsonl(*ROWS).content)
    product.run("import", "answers", path, "--run", "v1")
    visit(page, f"{product.serve()}/results?run=v1")
    expect(page.get_by_text("These answers are long")).to_be_visible()
    expect(page.get_by_text("Word order (ROUGE-L)")).to_be_hidden()
    page.get_by_text("The key points most often missed").click()
    page.get_by_role("link", name=POINTS[1]).click()
    expect(page.get_by_text("Picked answers")).to_be_visible()
    settle(page)
    press(page, "Review these")
    expect(page.locator("[data-answer=a2]")).to_be_visible()
    assert "rubric=completeness" in page.url
