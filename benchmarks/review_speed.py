"""From a key press to the next item painted, in Chromium, and the server's memory as it grades.

    python -m benchmarks.review_speed [--answers 100000] [--grades 5000] [--ragtruth]

The run has five verdicts an answer. In the crowd, each of ten tabs grades about once a second
while a judge job calls a loopback server that takes 200 ms. Memory is read from /proc, on Linux.
With --ragtruth, one reviewer grades the faithfulness of RAGTruth's answers instead. They are read
from `ragtruth/qa.jsonl` in the folder that EVALCORE_TEST_DATA names.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.budgets import measure_ahead, memory_of
from benchmarks.large import JUDGES, RUN, write_answers
from evalcore.cli.connection import connect
from evalcore.runtime import jobs
from evalcore.workflows.agreement.report_card import measure_agreement
from evalcore.workflows.judging import batches
from evalcore.workflows.transfer.exports import export_reviews
from tests.support.chromium import chromium, new_page, visit
from tests.support.llm_server import LLMServer, verdict
from tests.support.product import Product, wait_for

_STOPWATCH = """(card) => {
    const frame = card.parentElement;
    window.taken = [];
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
    new MutationObserver(() => {
        // A task queued from an animation frame runs once that frame is painted.
        const since = pressed;
        requestAnimationFrame(() => setTimeout(() => taken.push(performance.now() - since)));
    }).observe(frame, { childList: true });
}"""
_KEEP_GRADING = """async (count) => {
    const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
    for (let done = 0; done < count; done++) {
        await pause(500 + 1000 * Math.random());
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
        while (taken.length <= done) await pause(20);
    }
}"""
# The card's own requests, without the quarter second that it makes a person wait.
_GRADE_AT_ONCE = """async ({ card_session, count }) => {
    const send = async (action) => {
        const event = `${Math.random()}`;
        const body = JSON.stringify({ card_session, action: { ...action, event } });
        return (await fetch("/review/card", { method: "POST", body })).json();
    };
    let { item } = await send({ act: "open" });
    for (let done = 0; done < count; done++) {
        ({ item } = await send({ act: "grade", item, label: "pass" }));
    }
}"""


def open_card(browser, product, name, query=f"judge={JUDGES[0]}"):
    page = new_page(browser)
    page.context.add_cookies([{"name": "evalcore_name", "value": name, "url": product.url}])
    with page.expect_request("**/review/card") as opening:
        visit(page, f"{product.url}/review?run={RUN}&{query}")
    page.get_by_test_id("review-card").evaluate(_STOPWATCH)
    return page, opening.value.post_data_json["card_session"]


def summary(milliseconds):
    p95 = statistics.quantiles(milliseconds, n=20)[-1]
    median = statistics.median(milliseconds)
    return f"median {median:.0f} ms, p95 {p95:.0f} ms, n = {len(milliseconds)}"


def alone(page, count=100):
    for done in range(count):
        page.wait_for_timeout(300)
        page.keyboard.press("1")
        page.wait_for_function("(done) => taken.length > done", arg=done, polling=100)
    print("alone:", summary(page.evaluate("taken")))


def memory(product, page, card_session, grades):
    sizes = [memory_of(product, "VmRSS")]
    for _ in range(5):
        page.evaluate(_GRADE_AT_ONCE, {"card_session": card_session, "count": grades // 5})
        sizes.append(memory_of(product, "VmRSS"))
    print(f"server memory before and after each {grades // 5:,} grades: {sizes} MB")


def crowd(browser, product, reviewers=10, count=30):
    pages = [open_card(browser, product, f"crowd-{n}")[0] for n in range(reviewers)]
    slow = LLMServer(lambda _: time.sleep(0.2) or verdict("pass"))
    with slow, connect(product.folder, None) as server:
        job = server.call(batches.start, batches.Batch(RUN, slow.endpoint))
        wait_for(lambda: slow.requests)
        for page in pages:
            page.evaluate(f"(count) => void ({_KEEP_GRADING})(count)", count)
        for page in pages:
            page.wait_for_function(
                "(count) => taken.length >= count", arg=count, polling=1000, timeout=0
            )
        judged = server.call(jobs.status, job.id)
        assert judged.state == "running", "the judge job ended before the reviewers did"
        server.call(jobs.cancel, job.id)
        taken = [each for page in pages for each in page.evaluate("taken")]
        print(f"{reviewers} reviewers and a judge job ({judged.done:,} verdicts):", summary(taken))
        started = time.perf_counter()
        server.call(measure_agreement, RUN, judge=JUDGES[0])
        print(f"agreement: {time.perf_counter() - started:.2f} s")
        saved = server.call(export_reviews, RUN).file.content.count(b'"crowd-')
    print(f"grades lost or doubled: {abs(saved - len(taken))}")
    assert saved == len(taken)


def on_ragtruth(product):
    rows = Path(os.environ["EVALCORE_TEST_DATA"], "ragtruth", "qa.jsonl")
    product.run("import", "answers", rows, "--run", RUN)
    product.serve()
    with chromium() as browser:
        # Every item is listed with its grades and their marks, which is the most that a card draws.
        alone(open_card(browser, product, "alone", "rubric=faithfulness&show=all")[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=100_000)
    parser.add_argument("--grades", type=int, default=5000)
    parser.add_argument("--ragtruth", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Product(Path(folder, "served")) as product:
        if options.ragtruth:
            on_ragtruth(product)
            return
        rows = write_answers(Path(folder, "rows.jsonl"), options.answers, rated=True)
        product.run("import", "answers", rows, "--run", RUN)
        measure_ahead(product)
        product.serve()
        print(f"{options.answers:,} answers, {len(JUDGES) * options.answers:,} verdicts")
        with chromium() as browser:
            page, card_session = open_card(browser, product, "alone")
            alone(page)
            memory(product, page, card_session, min(options.grades, options.answers // 2))
            page.context.close()
            crowd(browser, product)


if __name__ == "__main__":
    main()
