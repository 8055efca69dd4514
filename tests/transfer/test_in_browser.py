"""Import, versions and export, as an expert would go through them."""

import re

from playwright.sync_api import expect

from evalcore.formats.reading import read_questions
from evalcore.formats.tables import read_table
from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Workspace
from evalcore.workflows.accounts import accounts
from evalcore.workflows.transfer.question_import import import_questions
from tests.support.chromium import choose, download, press, settle, upload, visit
from tests.support.rows import jsonl, rows_of
from tests.support.traffic import FOLDER as TRACES
from tests.support.whole_loop import open_screen
from tests.support.workbooks import workbook_of

QUESTIONS = (
    "人事题库\n\n编号;用户怎么问;答案;分类\n007;年假有几天？;十天;假期\n008;工资哪天发？;NA;薪酬\n"
)
ANSWERS = "问题,回答,![x](http://127.0.0.1:9/x.png)\n年假有几天？,十天,对\n工资哪天发？,不知道,错\n"


def test_from_a_spreadsheet_to_a_frozen_version_and_back(page, product):
    url = product.serve()
    visit(page, f"{url}/import")
    assert "golden_answer" in read_table(download(page, "Blank spreadsheet"), ["question"]).headers
    upload(page, "hr.csv", QUESTIONS.encode("gbk"))
    expect(page.get_by_text("No column holds the questions")).to_be_visible()
    choose(page, "用户怎么问", "Question")
    page.get_by_text("They are already vetted").click()
    settle(page)
    press(page, "Import 2 questions")
    expect(page.get_by_text("2 added, 0 revised")).to_be_visible()

    page.get_by_text("A system's answers").click()
    settle(page)
    upload(page, "first.csv", ANSWERS.encode())
    expect(page.get_by_role("button", name="Import 2 answers")).to_be_visible()
    page.get_by_role("combobox", name="png").fill("Reviewer's grade")
    press(page, "Reviewer's grade", "option")
    expect(page.get_by_text("to be added as drafts: 0.")).to_be_visible()
    press(page, "Import 2 answers")
    expect(page.get_by_text("0 verdicts, 2 grades, 0 draft questions")).to_be_visible()

    visit(page, f"{url}/export?kind=reviews&run=first")
    reviewed = rows_of(download(page, "Download 2 answers").content)
    assert [(row["id"], row["final"][0]["label"]) for row in reviewed] == [
        ("007", "pass"),
        ("008", "fail"),
    ]

    visit(page, f"{url}/versions?set=hr")
    expect(page.get_by_text("2 approved and 0 waiting")).to_be_visible()
    page.locator('.st-key-coverage_category [aria-roledescription="bar"]').first.click()
    expect(page).to_have_url(re.compile(r"/questions\?.*category="))
    visit(page, f"{url}/versions?set=hr")
    press(page, "Versions", "tab")
    press(page, "Freeze the approved questions")
    expect(page.get_by_text("0 changed and 2 the same")).to_be_visible()
    press(page, "Hold out", "tab")
    press(page, "Hold out at random")
    expect(page.get_by_text("Held out now: 1.")).to_be_visible()
    press(page, "Versions", "tab")
    expect(page.get_by_text("1 changed and 1 the same")).to_be_visible()
    page.get_by_test_id("stMain").get_by_role("link", name="Export").click()
    expect(page).to_have_url(re.compile("which=1"))
    expect(page.get_by_text("Held-out questions left out: 1.")).to_be_visible()
    page.get_by_text("Include held-out questions").click()
    settle(page)
    choose(page, "Format", "Excel workbook")
    workbook = download(page, "Download 2 questions")
    assert workbook.name == "hr-v1.xlsx"
    assert [row.golden.golden_answers for row in read_questions(workbook)] == [("十天",), ("NA",)]
    press(page, "Home", "link")
    open_screen(page, "More", "Import and export", "Export")
    expect(page).to_have_url(re.compile("which=approved"))


def test_an_untidy_workbook_and_then_a_file_of_nested_fields(page, product):
    def sheet(*rows):
        top = [["2030年测试题"], ["部门", "人事", "版本"], ["序号", "怎么问", "怎么答"]]
        return [*top, *rows, [9], [], ["审核人：", "", "日期："]]

    sheets = {
        "假期": sheet([1, "年假有几天？", "十天"]),
        "薪酬": sheet([1, "工资哪天发？", "十号"]),
        "草稿": sheet([1, "还没想好？", ""]),
    }
    url = product.serve()
    visit(page, f"{url}/import")
    upload(page, "hr.xlsx", workbook_of(sheets).content)
    choose(page, "The header", "Row 3: 序号 | 怎么问 | 怎么答")
    choose(page, "怎么问", "Question")
    expect(page.get_by_text("No column holds golden answers yet")).to_be_visible()
    choose(page, "怎么答", "Golden answer")
    press(page, "草稿")
    expect(page.get_by_text("Skipped 4 rows with no question")).to_be_visible()
    press(page, "Import 2 questions")
    expect(page.get_by_text("Sheets that are not read: 草稿.")).to_be_visible()

    page.get_by_text("A system's answers").click()
    settle(page)
    trace = {"input": {"query": "工资哪天发？"}, "result": {"choices": [{"body": "十五号"}]}}
    upload(page, "traces.jsonl", jsonl(trace).content)
    page.get_by_role("combobox", name="Use a field from inside a column").click()
    press(page, "result › choices › each one › body", "option")
    page.get_by_role("combobox", name="each one › body").fill("The system's answer")
    press(page, "The system's answer", "option")
    press(page, "Import 1 answer")
    expect(page.get_by_text("Answers in “traces”: 1 added")).to_be_visible()
    (row,) = rows_of(product.run("export", "reviews", "--run", "traces").stdout)
    assert (row["golden_answer"], row["category"], row["answer"]) == ("十号", "薪酬", "十五号")


def test_a_corrected_file_with_its_own_numbers_replaces_its_answers(page, product, tmp_path):
    (tmp_path / "hr.csv").write_text("编号,问题\n1,工资哪天发？\n2,年假有几天？\n", "utf-8")
    product.run("import", "questions", tmp_path / "hr.csv", "--set", "hr", "--approve")
    url = product.serve()
    answers = "编号,问题,回答,人工评分\n1,年假有几天？,十夭,错\n2,工资哪天发？,十号,对\n"

    def send(content):
        upload(page, "answers.csv", content.encode())
        expect(page.get_by_role("button", name="Import 2 answers")).to_be_visible()
        settle(page)
        page.get_by_role("combobox", name="Into the run").fill("monday")
        page.get_by_text("Import 2 answers").dblclick()

    visit(page, f"{url}/import?kind=answers")
    send(answers)
    expect(page.get_by_text("Answers in “monday”: 2 added")).to_be_visible()
    expect(page.get_by_text("the set has for another question: 2.")).to_be_visible()

    # The typed name brings a warning that has not been read yet, so this click imports nothing.
    send(answers.replace("十夭,错", "十天,"))
    expect(page.get_by_text("already answered differently: 1.")).to_be_visible()
    page.get_by_text("Replace the earlier answers", exact=True).click()
    expect(page.get_by_text("0 verdicts and 1 grade stop counting")).to_be_visible()
    settle(page)
    press(page, "Import 2 answers")
    expect(page.get_by_text("0 added, 1 already there")).to_be_visible()

    visit(page, f"{url}/export?kind=reviews&run=monday")
    leave, pay = rows_of(download(page, "Download 2 answers").content)
    assert (leave["id"], leave["answer"], pay["id"]) == ("2", "十天", "1")
    assert leave["retired_ratings"][0]["answer"] == "十夭"


def test_an_open_export_tab_downloads_nothing_after_signing_out(page, product):
    with Workspace(product.folder) as workspace:
        import_questions(owner(workspace), jsonl({"question": "年假有几天？"}), "hr", approve=True)
        link = accounts.add_account(owner(workspace), "admin-1", "admin")
    url = product.serve()
    page.goto(url + link)
    page.get_by_label("Password (at least").fill("correct horse battery")
    press(page, "Save and sign in")
    visit(page, f"{url}/export")
    assert len(rows_of(download(page, "Download 1 question").content)) == 1

    other_tab, arrived = visit(page.context.new_page(), url), []
    other_tab.locator(".st-key-top_bar").get_by_test_id("stPopoverButton").click()
    other_tab.get_by_text("Sign out", exact=True).click()
    expect(other_tab.get_by_role("heading", name="Sign in to Evalcore")).to_be_visible()
    page.on("download", lambda file: arrived.append(file.url))
    page.get_by_role("button", name="Download 1 question").click()
    expect(page.get_by_text("Failed to generate file")).to_be_visible()
    assert arrived == []
    # Streamlit logs a refused download as an error, which would otherwise fail the test.
    assert "Sign in to do this." in product.log
    product.kill()
    product.folder.with_suffix(".log").unlink()


def test_an_export_dropped_as_answers_is_imported_as_traffic(page, product):
    visit(page, f"{product.serve()}/import?kind=answers")
    upload(page, "live.jsonl", (TRACES / "langfuse-traces.jsonl").read_bytes())
    press(page, "Import it as conversations")
    expect(page.get_by_text("Langfuse has that in its export of observations.")).to_be_visible()
    upload(page, "scores.jsonl", (TRACES / "langfuse-scores.jsonl").read_bytes())
    expect(page.get_by_text("New: 4, of which 2 have a user's rating.")).to_be_visible()
    expect(page.get_by_text("Masked, counting each once: 2 phone numbers")).to_be_visible()
    settle(page)
    press(page, "Import 4 turns")
    expect(
        page.get_by_text("Turns in “live”: 4 added, 0 already there, 1 left out")
    ).to_be_visible()
    first = page.get_by_test_id("stMain").get_by_test_id("stPageLink-NavLink")
    expect(first.filter(has_text=re.compile("Answers"))).to_have_attribute(
        "href", re.compile(r"answers\?run=live")
    )
