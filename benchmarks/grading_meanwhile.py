"""How long a grade takes to save beside other work: `python -m benchmarks.grading_meanwhile`.

A reviewer's card sends a grade every 100 ms, while a command has the server do the work.
"""

import statistics
import tempfile
from pathlib import Path

from benchmarks.budgets import measure_ahead
from benchmarks.large import RUN, at_both_sizes, write_answers, write_real_sized
from benchmarks.review_speed import open_card
from tests.support.chromium import chromium
from tests.support.product import Product

_KEEP_GRADING = """async (card_session) => {
    const send = async (action) => {
        const event = `${Math.random()}`;
        const body = JSON.stringify({ card_session, action: { ...action, event } });
        const reply = await fetch("/review/card", { method: "POST", body });
        return reply.json();
    };
    let { item } = await send({ act: "open" });
    for (window.waits = []; item; await new Promise((resume) => setTimeout(resume, 100))) {
        const since = (window.sent = performance.now());
        ({ item } = await send({ act: "grade", item, label: "pass" }));
        waits.push(performance.now() - since);
    }
}"""


def waits_at(size: int) -> dict[str, list[float]]:
    """In milliseconds, until the grade is saved and the next item has come."""
    found = {}
    with tempfile.TemporaryDirectory() as scratch, Product(Path(scratch, "served")) as product:
        rated = write_answers(Path(scratch, "rated.jsonl"), size, rated=True)
        real = write_real_sized(Path(scratch, "real.jsonl"), size // 10)
        works: dict[str, tuple[object, ...]] = {
            "the first report": ("report", "--run", RUN, "--no-similarity"),
            "an import of as many": ("import", "answers", rated, "--run", "rated"),
            "an import of a tenth as many, real-sized": (
                "import",
                "answers",
                real,
                "--run",
                "real",
            ),
            "a backup of all that": ("backup", Path(scratch, "backup.duckdb")),
        }
        product.run("import", "answers", rated, "--run", RUN)
        product.serve()
        with chromium() as browser:
            page, card_session = open_card(browser, product, "reviewer")
            page.evaluate(f"(session) => void ({_KEEP_GRADING})(session)", card_session)
            page.wait_for_function("window.waits?.length > 5")
            for name, words in works.items():
                page.evaluate("waits.length = 0")
                product.run(*words)
                page.wait_for_function("(ended) => sent > ended", arg=page.evaluate("sent"))
                found[name] = page.evaluate("waits")
                if words[0] == "import":
                    measure_ahead(product, str(words[-1]))
    return found


def main() -> None:
    usual, large = at_both_sizes(waits_at)
    for name, waits in large.items():
        print(
            f"a grade during {name}: median {statistics.median(usual[name]):.0f} ms, "
            f"{statistics.median(waits):.0f} ms; worst {max(usual[name]):.0f} ms, {max(waits):.0f} "
            f"ms, ratio {max(waits) / max(usual[name]):.1f}; "
            f"{sum(each > 300 for each in waits)} of {len(waits)} over 300 ms"
        )


if __name__ == "__main__":
    main()
