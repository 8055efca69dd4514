from playwright.sync_api import expect

from tests.support.chromium import choose, press, settle, visit
from tests.support.rag_servers import KEY, Server, Streamed, dify, sse
from tests.support.rows import jsonl

ROOMS = ["attic", "cellar", "garage", "kitchen", "library", "nursery", "pantry", "studio"]


def start(page, name):
    page.get_by_label("Name of the run").fill(name)
    page.get_by_role("button", name="Start the run").click()
    expect(page.get_by_text(f"“{name}” has answers to 8 of the 8 questions")).to_be_visible()
    settle(page)


def test_two_chunk_sizes_are_run_and_compared(page, product, command, tmp_path):
    # Small chunks part each room's name from its code.
    codes = {room: f"Dial {7000 + n} and push hard." for n, room in enumerate(ROOMS)}
    text = "\n\n".join(f"This is about the {room}. {code}" for room, code in codes.items())
    questions = [
        {"question": f"{room.title()} code?", "golden_answer": code, "evidence": [{"quote": code}]}
        for room, code in codes.items()
    ]
    (tmp_path / "doors.md").write_text(text, encoding="utf-8")
    (tmp_path / "questions.jsonl").write_bytes(jsonl(*questions).content)
    command("import", "documents", tmp_path / "doors.md")
    command("import", "questions", tmp_path / "questions.jsonl", "--set", "doors", "--approve")

    visit(page, f"{product.serve()}/runs")
    page.get_by_label("Try one question first").fill("Attic code?")
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.get_by_text("This is about the attic.", exact=True)).to_be_visible()
    page.get_by_label("Try one question first").fill("And the cellar?")
    page.get_by_role("button", name="Ask as a follow-up").click()
    expect(page.get_by_text("You asked: Attic code? → And the cellar?")).to_be_visible()
    for name, size in (("large", "100"), ("small", "30")):
        page.get_by_role("spinbutton", name="Chunk size").fill(size)
        page.keyboard.press("Enter")
        settle(page)
        start(page, name)

    page.get_by_role("row", name="chunks of 30").get_by_role("link", name="Compare runs").click()
    expect(page.get_by_role("heading", name="“small” is better than “large” on 0")).to_be_visible()
    hit_rate = page.get_by_role("row", name="Hit rate, top 5")
    expect(hit_rate).to_contain_text("1.0000.000-1.000")
    expect(hit_rate).to_contain_text("▼ worse")
    expect(page.get_by_role("row", name="Exact match")).to_contain_text("within noise")
    hit_rate.get_by_role("link").click()
    expect(page.get_by_text("8 got worse and 0 got better")).to_be_visible()
    page.get_by_text("Trend", exact=True).click()
    expect(page.get_by_text("the dashed line is “large”")).to_be_visible()

    visit(page, f"{product.url}/results?run=small")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    assert "Results of “small”" in download.value.path().read_text(encoding="utf-8")
    page.get_by_role("link", name="Not retrieved").first.click()
    expect(page.get_by_text("8 of 8 answers")).to_be_visible()
    page.get_by_text("Review these").click()
    expect(page.get_by_test_id("review-card")).to_contain_text(" code?")

    with Server(dify({"event": "message", "answer": "7000"}, {"event": "message_end"})) as server:
        visit(page, f"{product.url}/runs")
        page.get_by_role("button", name="Connect Dify").click()
        dialog = page.get_by_role("dialog")
        for label, value in (("Name", "Door bot"), ("Address", server.url), ("API key", KEY)):
            dialog.get_by_label(label, exact=True).fill(value)
        dialog.get_by_role("button", name="Save").click()
        expect(dialog).to_be_hidden()
        settle(page)
        choose(page, "System", "Door bot")
        start(page, "dify")
    assert len(server.requests) == 8

    page.get_by_role("button", name="Connect Dify").click()
    dialog.get_by_role("combobox", name="System").click()
    page.get_by_role("option", name="Door bot").click()
    settle(page)
    dialog.get_by_label("Address", exact=True).fill(f"{server.url}/moved")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_text("Type the key for the new address")).to_be_visible()
    dialog.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Its key is deleted.")).to_be_visible()
    page.get_by_role("button", name="Remove it").click()
    expect(page.get_by_text("Removed “Door bot”.")).to_be_visible()

    connect_by_curl(page, product)


def connect_by_curl(page, product):
    def script(request):
        hits = [{"body": "Dial 7000.", "file": "doors.md"}]
        events = sse({"hits": hits}, {"piece": "Dial "}, {"piece": "7000"})
        # This stream ends cleanly, and only its missing last event shows that it was cut.
        is_cut = request.body["ask"] == "Pantry code?"
        return Streamed(events[:2] if is_cut else [*events, "data: [DONE]\n\n"])

    with Server(script) as server:
        visit(page, f"{product.url}/runs")
        press(page, "Connect Dify")
        dialog = page.get_by_role("dialog")
        dialog.get_by_text("HTTP", exact=True).click()
        command = f"""curl {server.url} -H 'X-Key: {KEY}' -d '{{"kb": "a", "ask": "Attic?"}}'"""
        dialog.get_by_label("A curl command").fill(command)
        dialog.get_by_role("button", name="Read the command").click()
        dialog.get_by_role("button", name="Ask", exact=True).click()
        expect(dialog.get_by_text("Dial 7000", exact=True)).to_be_visible()
        expect(dialog.get_by_role("row").last).to_contain_text("doors.md")
        typed = page.locator("input, textarea").evaluate_all("all => all.map(each => each.value)")
        assert KEY not in f"{page.content()} {typed}"
        dialog.get_by_label("Name", exact=True).fill("Streams")
        dialog.get_by_role("button", name="Save").click()
        expect(dialog).to_be_hidden()
        settle(page)
        choose(page, "System", "Streams")
        page.get_by_label("Name of the run").fill("streamed")
        press(page, "Start the run")
        expect(page.get_by_text("“streamed” has answers to 7 of the 8 questions")).to_be_visible()
        expect(page.get_by_text("ended before the answer was complete").first).to_be_visible()
    assert {request.headers["X-Key"] for request in server.requests} == {KEY}
    visit(page, f"{product.url}/results?run=streamed")
    expect(page.get_by_text("Half the first tokens came")).to_contain_text("(7 timed)")
    product.kill()
    files = (path for path in product.folder.parent.rglob("*") if path.is_file())
    assert [path.name for path in files if KEY.encode() in path.read_bytes()] == ["keys.json"]
