"""From a lead's screens to a colleague's first saved grade, with only a link between them."""

from playwright.sync_api import expect

import evalcore
from tests.accounts.test_in_browser import choose_password, expect_signed_in
from tests.support.chromium import choose, press, settle, type_in, visit
from tests.support.rows import jsonl, rows_of
from tests.support.traffic import FOLDER

# A card ignores the keys of its first moment, which were meant for the one before.
SEEN_MS = 400


def give_to(lead, name, instruction):
    lead.get_by_role("combobox", name="Who").fill(name)
    lead.keyboard.press("Enter")
    settle(lead)
    lead.keyboard.press("Escape")
    type_in(lead, "Instruction", instruction)
    press(lead, "Give the task")
    return lead.locator("code").inner_text().strip()


def test_from_an_export_to_a_colleague_grading_its_thumbs_down_answers(product, person):
    url = product.serve()
    lead = visit(person(), f"{url}/import?kind=traces")
    lead.locator("input[type=file]").set_input_files(sorted(FOLDER.glob("langfuse-*.jsonl")))
    expect(lead.get_by_text("Masked, counting each once")).to_be_visible()
    settle(lead)
    type_in(lead, "Langfuse's address", "https://langfuse.example.com")
    lead.get_by_role("button", name="Import 5 turns").click()
    lead.get_by_test_id("stMain").get_by_role("link", name="Answers").first.click()
    expect(lead.get_by_text("5 of 5 answers")).to_be_visible()
    settle(lead)
    choose(lead, "User's rating", "▼ Thumbs down")
    expect(lead.get_by_text("1 of 5 answers")).to_be_visible()
    assert "rating=down" in lead.url
    press(lead, "Give to someone")
    link = give_to(lead, "小王", "Did it *invent* anything?")

    colleague = visit(person(locale="zh-CN"), link)
    expect(colleague.get_by_text("Did it *invent* anything?")).to_be_visible()
    colleague.get_by_role("button", name="我是 小王").click()
    card = colleague.get_by_test_id("review-card")
    expect(card).to_have_attribute("data-rubric", "faithfulness")
    expect(card.get_by_test_id("user-rating")).to_contain_text("点踩")
    expect(card.get_by_role("link")).to_have_attribute(
        "href", "https://langfuse.example.com/project/p1/traces/t2"
    )
    colleague.wait_for_timeout(SEEN_MS)
    colleague.keyboard.press("2")
    expect(colleague.get_by_test_id("review-end")).to_be_visible()
    lead.reload()
    expect(lead.get_by_text("1 of 1 done")).to_be_visible()
    expect(lead.get_by_text("小王: 1")).to_be_visible()


def test_a_reviewer_starts_from_home_and_vets_just_the_questions_of_a_task(
    product, command, page, tmp_path
):
    document, questions = tmp_path / "leave.md", tmp_path / "questions.jsonl"
    document.write_text("Leave is ten days. Sick leave is five days.")
    rows = [
        {"id": f"q{n}", "question": f"Rule {n}?", "golden_answer": "Ten", "source_doc": "leave.md"}
        for n in range(3)
    ]
    questions.write_bytes(jsonl(*rows).content)
    command("import", "documents", document)
    command("import", "questions", questions, "--set", "hr")
    command("account", "add", "lead", "--role", "admin")
    invitation = command("account", "add", "Li").stdout.split("?")[-1].strip()
    with evalcore.open(product.folder) as workspace:
        workspace.add_task("vet", "hr", "Li", ids=["q2"])

    url = product.serve()
    choose_password(visit(page, f"{url}/?{invitation}"))
    expect_signed_in(page, "Li")
    expect(page.get_by_text("1 left for you")).to_be_visible()
    press(page, "Start")
    card = page.get_by_test_id("vet-card")
    expect(card).to_have_attribute("data-question", "q2")
    page.wait_for_timeout(SEEN_MS)
    page.keyboard.press("e")
    type_in(page, "Golden answer", "Ten days")
    press(page, "Save changes")
    expect(card).to_contain_text("Ten days")
    page.wait_for_timeout(SEEN_MS)
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing in this task waits for you")).to_be_visible()
    expect(visit(page, f"{url}/vet").get_by_text("This needs the role")).to_be_visible()
    (approved,) = rows_of(command("export", "questions", "--set", "hr").stdout.encode())
    assert [approved[k] for k in ("id", "golden_answer", "vetted_by")] == ["q2", "Ten days", "Li"]
