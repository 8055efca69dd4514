"""A grade lands on the item on screen, once, whatever the keyboard and the network do."""

import json
import random

import pytest
from playwright.sync_api import expect

from evalcore.cli.connection import connect
from evalcore.domain import limits
from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Workspace
from evalcore.workflows.models.endpoints import save_endpoint
from evalcore.workflows.transfer.answer_import import import_answers
from evalcore.workflows.transfer.exports import export_reviews
from tests.support.chromium import choose, press, settle, visit
from tests.support.llm_server import LLMServer, verdict
from tests.support.product import Product, wait_for
from tests.support.review_long import ANSWER, long_row
from tests.support.review_samples import grades_of, row
from tests.support.rows import jsonl, rows_of

# Notes which answer was on screen at each key press, before the card hears of it.
RECORDER = """
window.presses = [];
window.addEventListener("keydown", (event) => {
    const host = document.querySelector(".st-key-card");
    const root = [...host.querySelectorAll("*")].find((each) => each.shadowRoot).shadowRoot;
    const answer = root.querySelector("[data-answer]").dataset.answer;
    window.presses.push([answer, event.key]);
}, true);
"""
LABELS = {"1": "pass", "2": "fail"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("review") / "served") as product:
        product.serve()
        yield product


def load(product, run, rows):
    with connect(product.folder, None) as server:
        server.call(import_answers, jsonl(*rows), run)


def saved(product, run):
    with connect(product.folder, None) as server:
        rows = rows_of(server.call(export_reviews, run).file.content)
    return {each["answer_id"]: each["grades"] for each in rows if each.get("grades")}


def card(page):
    return page.get_by_test_id("review-card")


def showing(page, answer):
    expect(card(page)).to_have_attribute("data-answer", answer)
    page.wait_for_timeout(270)  # The card ignores a grade in an item's first quarter second.


def test_quick_keys_and_a_held_key_make_no_wrong_or_doubled_grade(served, page):
    load(served, "quick", [row(n, answer=f"quick {n}") for n in range(80)])
    visit(page, f"{served.url}/review?run=quick")
    showing(page, "a0")
    sent = []
    page.on("request", lambda request: sent.append(request.post_data))

    for _ in range(30):
        page.keyboard.down("2")
        page.wait_for_timeout(33)
    page.keyboard.up("2")
    showing(page, "a1")

    page.evaluate(RECORDER)
    seeded = random.Random(0)
    for _ in range(60):
        page.keyboard.press(seeded.choice("12"))
        page.wait_for_timeout(seeded.uniform(20, 150))
    wait_for(lambda: not page.locator(".pressed").count())

    grades, pressed = saved(served, "quick"), page.evaluate("presses")
    assert [each["label"] for each in grades.pop("a0")] == ["fail"]
    on_screen = int(card(page).get_attribute("data-answer")[1:])
    assert list(grades) == [f"a{n}" for n in range(1, on_screen)]
    assert len(grades) >= 3
    for answer, (grade,) in grades.items():
        assert grade["label"] in {LABELS[key] for shown, key in pressed if shown == answer}
    actions = [json.loads(body)["action"] for body in sent if body]
    assert len({action["event"] for action in actions}) == len(grades) + 1


def test_grades_and_notes_survive_a_reload_a_dropped_connection_and_a_kill(served, page):
    load(served, "hard", [row(n, answer=f"hard {n}") for n in range(8)])
    visit(page, f"{served.url}/review?run=hard")
    showing(page, "a0")
    page.keyboard.press("Enter")
    showing(page, "a1")
    page.keyboard.press("n")
    page.keyboard.type("says 12, 2 short")
    page.reload()
    settle(page)
    showing(page, "a1")
    page.keyboard.press("w")
    page.keyboard.press("2")
    showing(page, "a2")

    # The server saves the grade, but its reply is lost.
    page.route("**/review/card", lambda route: (route.fetch(), route.abort()), times=2)
    page.keyboard.press("2")
    showing(page, "a3")

    page.context.set_offline(True)
    page.keyboard.press("1")
    expect(card(page)).to_contain_text("Not saved yet")
    page.keyboard.press("2")
    expect(card(page)).to_have_attribute("data-answer", "a3")
    page.context.set_offline(False)
    showing(page, "a4")

    served.kill()
    page.keyboard.press("2")
    expect(card(page)).to_contain_text("Not saved yet")
    served.serve()
    expect(card(page)).to_have_attribute("data-answer", "a5")
    settle(page)
    showing(page, "a5")

    page.keyboard.press("s")
    showing(page, "a6")
    page.keyboard.press("1")
    showing(page, "a7")
    page.keyboard.press("u")
    showing(page, "a6")
    expect(card(page)).to_contain_text("5 of 8 graded")

    grades = saved(served, "hard")
    assert {answer: [g["label"] for g in given] for answer, given in grades.items()} == {
        "a0": ["pass"],
        "a1": ["fail"],
        "a2": ["fail"],
        "a3": ["pass"],
        "a4": ["fail"],
    }
    (noted,) = grades["a1"]
    assert (noted["note"], noted["causes"]) == ("says 12, 2 short", ["hallucination"])


def test_a_note_that_is_too_large_to_post_is_refused_and_can_be_shortened(served, page):
    load(served, "large", [row(n, answer=f"large {n}") for n in range(2)])
    visit(page, f"{served.url}/review?run=large")
    showing(page, "a0")
    note = card(page).locator(".note")
    size = 8 * limits.FIELD_CHARACTERS // 3 + 1
    note.evaluate("(box, size) => { box.hidden = true; box.value = '长'.repeat(size); }", size)
    page.keyboard.press("2")
    expect(card(page)).to_contain_text("too long to save")
    note.evaluate("box => { box.value = 'short'; }")
    page.keyboard.press("2")
    showing(page, "a1")
    assert [each["note"] for each in saved(served, "large")["a0"]] == ["short"]


def test_an_ordinary_item_fits_the_screen_and_its_text_stays_text(served, person):
    markup = '<img src="http://outside.example/x.png"> ![x](http://outside.example/y.png) **粗**'
    passage = "员工请病假须在当天上午十点前通知直属主管，并于返岗后三个工作日内补交材料。" * 3
    item = row(
        0,
        "fail",
        question="病假需要提交什么证明？",
        golden_answer="二级以上医院的诊断证明",
        answer=f"需要提交社区诊所的收据，并由部门负责人签字。{markup}",
        evidence=[{"quote": "须提交二级以上医院的诊断证明"}],
        contexts=[passage, f"{passage}😀须提交二级以上\n医院的诊断证明。", passage],
    )
    load(served, "fits", [item])
    page = visit(person(locale="zh-CN"), f"{served.url}/review?run=fits")
    expect(card(page).locator(".raw")).to_contain_text(markup)
    expect(card(page).locator(".formatted strong")).to_have_text("粗")
    expect(card(page).locator(".context mark")).to_have_text(["须提交二级以上", "医院的诊断证明"])
    for part in (".answer", ".golden", ".judge", ".context >> nth=2", "button >> text=同意裁判"):
        expect(card(page).locator(part)).to_be_in_viewport(ratio=1)
    for scroller in [
        *card(page).locator(".panel, .words, .contexts").all(),
        page.get_by_test_id("stMain"),
    ]:
        assert scroller.evaluate("box => box.scrollHeight <= box.clientHeight + 1")


def test_the_agreement_screen_shows_nq301s_figures_and_leads_to_the_items(
    served, page, public_data
):
    served.run("import", "answers", public_data / "nq301" / "answers.jsonl", "--run", "nq301")
    report = json.loads(served.run("agreement", "--run", "nq301", "--json").stdout)
    visit(page, f"{served.url}/agreement?run=nq301")
    expect(page.get_by_text("The judge matches your reviewers on 82% of answers")).to_be_visible()
    alpha = report["humans"]["krippendorff_alpha"]["value"]
    expect(page.get_by_test_id("stMetricValue").filter(visible=True)).to_have_text(
        ["81.8%", "84.8%", f"{report['cohen_kappa']['value']:.3f}", "87.0%", f"{alpha:.3f}"]
    )
    page.get_by_role("button", name="✗ 89").click()
    expect(page.get_by_text("89 of 1,490 answers")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Review these").click()
    expect(card(page)).to_contain_text("Item 1 of 89")
    expect(card(page).locator(".ruling")).to_contain_text("Pass")


def arrive_as(person, name, url):
    """Returns the page, and all that the server sends it from then on."""
    page, received = person(), []
    page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    page.on("requestfinished", lambda request: request.post_data and received.append(request))
    page.context.add_cookies([{"name": "evalcore_name", "value": name, "url": url}])

    def so_far():
        return b"".join(
            each if isinstance(each, bytes) else each.response().body() for each in received
        )

    return page, so_far


def test_two_reviewers_audit_blind_differ_and_are_adjudicated(served, person):
    load(served, "team", [row(n, answer=f"team {n}") for n in range(10)])
    first, sent_to_first = arrive_as(person, "reviewer-1", served.url)
    second, sent_to_second = arrive_as(person, "reviewer-2", served.url)

    visit(first, f"{served.url}/tasks?new=audit&run=team")
    first.get_by_text("Several reviewers for an item").click()
    for label in ("Reviewers per item", "Items to draw"):
        first.get_by_role("spinbutton", name=label).fill("2")
        first.keyboard.press("Enter")
        settle(first)
    first.get_by_role("button", name="Give the task").click()
    visit(first, first.locator("code").inner_text().strip())

    expect(card(first)).to_contain_text("The verdict is hidden")
    disputed = card(first).get_attribute("data-answer")
    showing(first, disputed)
    first.keyboard.press("n")
    first.keyboard.type("private-note")
    first.keyboard.press("Enter")
    assert b"feedback-" not in sent_to_first()
    first.keyboard.press("2")
    expect(card(first)).to_contain_text(f"feedback-{disputed[1:]}")
    assert b"feedback-" in sent_to_first()
    showing(first, disputed)
    first.keyboard.press("Enter")
    expect(card(first)).to_contain_text("The verdict is hidden")
    agreed = card(first).get_attribute("data-answer")
    showing(first, agreed)
    first.keyboard.press("1")
    expect(first.get_by_test_id("review-end")).to_contain_text("All done")

    # A plain link leads to the audit, and Enter has no verdict to agree with.
    visit(second, f"{served.url}/review?run=team")
    for answer in (disputed, agreed):
        showing(second, answer)
        second.keyboard.press("Enter")
        second.keyboard.press("1")
    expect(second.get_by_test_id("review-end")).to_be_visible()
    assert b"team " in sent_to_second()
    assert b"feedback-" not in sent_to_second()
    assert b"private-note" not in sent_to_second()

    second.get_by_role("button", name="See the agreement").click()
    second.get_by_role("link", name="Settle the ties").click()
    dispute = second.get_by_test_id("dispute")
    expect(dispute).to_have_attribute("data-answer", disputed)
    expect(dispute.locator(".judge")).to_contain_text(["private-note", "Pass"])
    second.get_by_role("radio", name="Fail").click()
    second.get_by_role("textbox", name="Reason").fill("The rule changed in May.")
    second.get_by_role("button", name="Settle it").click()
    expect(second.get_by_text("settled: 1")).to_be_visible()

    rows = rows_of(served.run("export", "reviews", "--run", "team").stdout)
    by_key = {each["answer_id"]: each for each in rows}
    assert grades_of(by_key[disputed]) == [
        ("reviewer-1", "fail", True),
        ("reviewer-2", "pass", True),
    ]
    assert grades_of(by_key[agreed]) == [("reviewer-1", "pass", True), ("reviewer-2", "pass", True)]
    assert by_key[disputed]["final"] == [
        {"rubric": "correctness", "label": "fail", "source": "people"}
    ]
    assert by_key[disputed]["adjudications"][0]["reason"] == "The rule changed in May."


def test_an_expert_fixes_a_golden_answer_from_the_card(served, page):
    load(served, "fix", [row(n, answer=f"fix {n}") for n in range(2)])
    visit(page, f"{served.url}/review?run=fix")
    showing(page, "a0")
    page.keyboard.press("g")
    page.get_by_role("textbox", name="Golden answer").fill("12 days")
    page.keyboard.press("2")  # Typing in the dialog grades nothing.
    page.get_by_role("button", name="Fix it", exact=True).click()
    expect(card(page).locator(".golden")).to_contain_text("12 days2")
    expect(card(page)).to_contain_text("Not judged yet")
    expect(page.get_by_text("The corrected items have no verdict from “judge”")).to_be_visible()
    settle(page)
    showing(page, "a0")
    page.keyboard.press("1")
    showing(page, "a1")
    assert [each["label"] for each in saved(served, "fix")["a0"]] == ["pass"]

    # Keys work straight after a choice above the card, and after a visit to another screen.
    choose(page, "Items", "Graded by me")
    showing(page, "a0")
    page.keyboard.press("2")
    page.get_by_role("button", name="See the agreement").click()
    expect(page.get_by_text("No answer has both a verdict and a grade")).to_be_visible()
    page.get_by_role("link", name="Review answers").click()
    showing(page, "a1")
    page.keyboard.press("1")
    expect(page.get_by_test_id("review-end")).to_contain_text("You have graded 2")
    assert [each["label"] for each in saved(served, "fix")["a0"]][-1] == "fail"


def test_no_note_is_lost_and_the_card_keeps_its_keys_and_its_place(served, person):
    def remarks(answer):
        last = saved(served, "notes")[answer][-1]
        return last.get("note", ""), last.get("causes", [])

    passages = ["员工请病假须在当天上午十点前通知直属主管。" * 12] * 6
    load(served, "notes", [row(n, answer=f"notes {n}", contexts=passages) for n in range(6)])
    page = visit(person(has_touch=True), f"{served.url}/review?run=notes")
    note = card(page).locator(".note")
    showing(page, "a0")
    press(page, "Filters and goal")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.press("Enter")
    showing(page, "a1")

    page.keyboard.press("b")
    showing(page, "a0")
    note.fill("clicked away")
    card(page).locator(".golden").click()
    wait_for(lambda: remarks("a0") == ("clicked away", []))
    note.fill("with a cause")
    card(page).get_by_role("group", name="Cause").get_by_text("Incomplete").click()
    wait_for(lambda: remarks("a0") == ("with a cause", ["incomplete"]))
    note.fill("reloaded")
    page.reload()
    wait_for(lambda: remarks("a0")[0] == "reloaded")
    showing(page, "a1")
    page.keyboard.press("1")
    showing(page, "a2")
    page.keyboard.press("b")
    showing(page, "a1")
    note.fill("went back")
    card(page).get_by_role("button", name="Back").click()
    showing(page, "a0")
    assert remarks("a1")[0] == "went back"

    # A note on an item that has no grade yet waits in the browser, even for another tab.
    visit(page, f"{served.url}/review?run=notes&verdict=pass")
    showing(page, "a2")
    note.fill("not graded yet")
    card(page).get_by_role("button", name="Skip").click()
    showing(page, "a3")
    closed, page = page, page.context.new_page()
    closed.close()
    visit(page, f"{served.url}/review?run=notes")
    showing(page, "a2")
    expect(card(page).locator(".note")).to_have_value("not graded yet")

    page.keyboard.press("a")
    page.get_by_role("dialog").get_by_role("combobox").fill("typed set")
    page.get_by_test_id("stFormSubmitButton").locator("button:visible").click()
    expect(page.get_by_text("Added to “typed set” as a draft.")).to_be_visible()
    settle(page)

    page.set_viewport_size({"width": 768, "height": 1024})
    showing(page, "a2")
    page.wait_for_timeout(700)
    card(page).locator("[data-label=fail]").tap()
    expect(card(page)).to_have_attribute("data-answer", "a3")
    expect(card(page).get_by_role("heading", level=2)).to_be_in_viewport(ratio=1)
    assert remarks("a2")[0] == "not graded yet"


def test_a_fix_is_judged_again_and_stops_a_grade_on_the_old_card(product, person):
    def reply(asked):
        return verdict("fail" if "fortnight" in asked.prompt else "pass")

    with LLMServer(reply) as llm:
        with Workspace(product.folder) as workspace:
            admin = owner(workspace)
            import_answers(admin, jsonl(row(0), row(1)), "run")
            save_endpoint(admin, "saved", llm.endpoint)
        product.serve()
        reviewer, _ = arrive_as(person, "reviewer", product.url)
        expert, _ = arrive_as(person, "expert", product.url)
        visit(reviewer, f"{product.url}/review?run=run")
        showing(reviewer, "a0")
        card(reviewer).locator(".note").fill("typed before the fix")

        # The run's verdicts were imported, so the endpoint stands in for their judge.
        visit(expert, f"{product.url}/review?run=run&show=all")
        showing(expert, "a0")
        expert.keyboard.press("g")
        expect(expert.get_by_text("0 grades, 0 rulings and 1 verdict will stop")).to_be_visible()
        choose(expert, "Judge it with", "saved")
        expert.get_by_role("textbox", name="Golden answer").fill("a fortnight")
        expert.get_by_role("button", name="Fix it and judge again").click()
        expect(card(expert).locator(".ruling")).to_contain_text("Fail")
        expect(expert.get_by_text("Done: Judging")).to_be_visible()
        settle(expert)
        expert.keyboard.press("p")
        expect(expert.get_by_role("dialog")).to_contain_text("a fortnight")
        expert.keyboard.press("Escape")
        expect(expert.get_by_role("dialog")).to_have_count(0)

        # Now the run has a judge that can be called.
        expert.keyboard.press("g")
        expect(expert.get_by_text("will judge the corrected items again")).to_be_visible()
        expert.get_by_role("textbox", name="Golden answer").fill("two weeks")
        expert.get_by_role("button", name="Fix it and judge again").click()
        expect(card(expert).locator(".ruling")).to_contain_text("Pass")
        assert len(llm.requests) == 3

    card(reviewer).locator("[data-label=fail]").click()
    expect(card(reviewer)).to_contain_text("Not saved: expert corrected")
    expect(card(reviewer).locator(".golden")).to_contain_text("two weeks")
    assert saved(product, "run") == {}
    showing(reviewer, "a0")
    reviewer.keyboard.press("1")
    showing(reviewer, "a1")
    assert [each["note"] for each in saved(product, "run")["a0"]] == ["typed before the fix"]


def drag_over(page, first, last):
    """Select from the start of one text of the answer to the end of another, with the mouse."""
    box_of = """(answer, text) => {
        const pieces = [...answer.querySelectorAll("[data-at]")];
        const { firstChild: node } = pieces.find((each) => each.textContent.includes(text));
        const [range, at] = [new Range(), node.data.indexOf(text)];
        range.setStart(node, at);
        range.setEnd(node, at + text.length);
        return range.getBoundingClientRect().toJSON();
    }"""
    start, end = (card(page).locator(".formatted").evaluate(box_of, each) for each in (first, last))
    page.mouse.move(start["left"] + 1, start["top"] + 8)
    page.mouse.down()
    page.mouse.move(end["right"] - 1, end["top"] + 8, steps=3)
    page.mouse.up()
    expect(card(page).locator(".marker")).to_be_visible()


def test_a_long_answer_fits_the_screen_and_is_marked_and_graded_in_one_reading(served, person):
    def reading(rubric):
        expect(card(page)).to_have_attribute("data-rubric", rubric)
        showing(page, "a0")
        for part in (".formatted", "h2", ".turn >> nth=-1", ".ruling", ".choices"):
            expect(card(page).locator(part)).to_be_in_viewport(ratio=1)

    assert len(ANSWER) > 500
    load(served, "long", [long_row(n) for n in range(2)])
    url = f"{served.url}/review?run=long&rubric=faithfulness&rubric=completeness"
    page = visit(person(locale="zh-CN"), url)
    reading("faithfulness")
    expect(card(page).locator(".formatted .unsupported")).to_have_text("七天")
    expect(card(page).locator(".context td")).to_have_text(["病假", "每年五天"])
    card(page).locator(".formatted").get_by_text("[2]").click()
    expect(card(page).locator(".cited .source")).to_contain_text("2.")

    drag_over(page, "享有", "按自然年")
    page.keyboard.press("w")
    drag_over(page, "急诊", "口头")
    page.keyboard.press("m")
    page.reload()
    settle(page)
    expect(card(page).locator(".chip")).to_have_count(2)
    card(page).locator(".chip button").last.click()
    page.keyboard.press("v")
    expect(card(page).get_by_text("**天数**")).to_be_visible()
    page.keyboard.press("v")
    showing(page, "a0")

    # The second key was meant for the same rubric, and must tick nothing on the next.
    page.keyboard.press("2")
    page.keyboard.press("1")
    reading("completeness")
    page.keyboard.press("2")
    page.keyboard.press("4")
    page.keyboard.press("Enter")
    showing(page, "a1")
    page.keyboard.press("b")
    reading("completeness")
    drag_over(page, "十点", "主管")
    card(page).locator(".marker [data-cause=incomplete]").click()
    wait_for(lambda: saved(served, "long")["a0"][-1].get("marks"))

    rows = rows_of(served.run("export", "reviews", "--run", "long").stdout)
    last = {each["rubric"]: each for each in rows[0]["grades"]}
    quote = "享有😀带薪病假**七天**，按自然年"
    start = ANSWER.index(quote)
    assert last["faithfulness"]["marks"] == [
        {"start": start, "end": start + len(quote), "quote": quote, "cause": "hallucination"}
    ]
    (late,) = last["completeness"]["marks"]
    assert ANSWER[late["start"] : late["end"]] == "十点前通知直属主管"
    assert last["completeness"]["label"] == "fail"
    assert [each["covered"] for each in last["completeness"]["points"]] == [False, True] * 2
