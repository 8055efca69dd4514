"""An expert writes a long answer's key points and a follow-up, vets them and exports them."""

from playwright.sync_api import expect

from tests.questions.test_in_browser import LOOK_MS, exported
from tests.support.chromium import press, settle, type_in, visit
from tests.support.selecting import select_words

ANNUAL = "员工每年有十天年假。须提前三天申请。未休的年假可顺延至次年三月。"
SICK = "病假每年五天，须提交诊断证明。"
ANSWER = "规定如下：\n- 每年**十天**\n- 须提前三天申请\n- 可顺延至次年三月"


def test_from_key_points_through_a_follow_up_to_the_export(product, command, page, tmp_path):
    (tmp_path / "手册.txt").write_text(
        f"{ANNUAL}\n\n休假期间工资照发。\n\n{SICK}", encoding="utf-8"
    )
    command("import", "documents", tmp_path / "手册.txt")
    visit(page, f"{product.serve()}/draft")
    question, points = (page.get_by_role("textbox", name=n) for n in ("Question", "Key points"))
    expect(points).to_have_count(0)
    select_words(page, ANNUAL)
    expect(question).to_be_focused()
    type_in(page, "Question", "年假怎么休？")
    type_in(page, "Golden answer", ANSWER)
    press(page, "Split it into key points")
    expect(points).to_have_value("每年十天\n须提前三天申请\n可顺延至次年三月")
    type_in(page, "Key points", "每年十天\n须提前三天申请\n未休的可顺延")
    select_words(page, "休假期间工资照发")
    press(page, "Add as a key point")
    expect(points).to_have_value("每年十天\n须提前三天申请\n未休的可顺延\n休假期间工资照发")
    press(page, "Save draft")

    # What is typed for the next question outlasts a follow-up.
    type_in(page, "Question", "婚假有几天？")
    press(page, "Add a follow-up")
    expect(page.locator(".history-chat strong")).to_have_text("十天")
    type_in(page, "Question", "那病假呢？")
    page.get_by_test_id("stMain").get_by_role("button", name="More").click()
    press(page, "Add key points")
    expect(page.get_by_text("Review by")).to_be_hidden()
    select_words(page, "须提交诊断证明")
    press(page, "Add as a key point")
    press(page, "Edit the turns")
    type_in(page, "Turn 1", "年假是怎么规定的？")
    press(page, "Show as a chat")
    press(page, "Save draft")
    expect(question).to_have_value("婚假有几天？")
    question.fill("")

    press(page, "Drafts to vet: 2", "link")
    card = page.get_by_test_id("vet-card")
    expect(card.locator("strong")).to_have_text("十天")
    expect(card.locator(".key-points li")).to_have_count(4)
    for shown, key in (("年假怎么休？", "a"), ("那病假呢？", "f")):
        expect(card.locator("h2")).to_have_text(shown)
        settle(page)
        page.wait_for_timeout(LOOK_MS)
        page.keyboard.press(key)
    expect(page.get_by_text("Conversation history: 4 turns")).to_be_visible()
    press(page, "Discard this follow-up")
    press(page, "Drafts to vet: 1", "link")
    expect(card.locator(".turn.user")).to_contain_text("年假是怎么规定的？")
    page.wait_for_timeout(LOOK_MS)
    page.keyboard.press("a")
    expect(card).to_contain_text("Nothing here is waiting")

    first, second = exported(command, "My questions")
    assert first["key_points"] == ["每年十天", "须提前三天申请", "未休的可顺延", "休假期间工资照发"]
    assert [each["quote"] for each in first["evidence"]] == [ANNUAL, "休假期间工资照发"]
    assert second["history"] == [
        {"role": "user", "content": "年假是怎么规定的？"},
        {"role": "assistant", "content": ANSWER},
    ]
    assert (second["key_points"], second["source_doc"]) == (["须提交诊断证明"], "手册.txt")
    assert (first["status"], second["status"]) == ("approved", "approved")
