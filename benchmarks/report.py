"""The first look at a large run, by command and on Results: `python -m benchmarks.report`."""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Locator

from benchmarks.budgets import measure_ahead, timed
from benchmarks.large import RUN, at_both_sizes, write_answers
from tests.support.chromium import chromium, new_page, visit
from tests.support.product import Product, wait_for


def _await(wanted: Locator) -> None:
    """Playwright's own wait looks only twice a second."""
    wait_for(wanted.count)


def by_command(product: Product) -> dict[str, float]:
    words = "report", "--run", RUN, "--json", "--no-similarity"
    return {f"report, {turn}": timed(product, *words).seconds for turn in ("first time", "again")}


def on_screen(product: Product, when: str) -> dict[str, float]:
    """From the click on Results, on Home."""
    with chromium() as browser:
        page = visit(new_page(browser), product.serve())
        started = time.perf_counter()
        page.get_by_role("link", name="Results").first.click()
        _await(page.get_by_text("of the answers are good"))
        headline = time.perf_counter() - started
        page.get_by_role("heading", name="The detail").wait_for(timeout=0)
        whole = time.perf_counter() - started
    return {f"Results {when}, headline": headline, f"Results {when}, all": whole}


def likely_mistakes(product: Product) -> dict[str, float]:
    """From choosing it on Review, until its first item is shown."""
    with chromium() as browser:
        page = visit(new_page(browser), f"{product.url}/review?run={RUN}")
        page.get_by_role("combobox", name="Way of reviewing").click()
        started = time.perf_counter()
        page.get_by_role("option", name="Likely mistakes first").click()
        _await(page.get_by_text("Another judge"))
        return {"likely mistakes": time.perf_counter() - started}


def seconds_at(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        unmeasured = Product(Path(scratch, "unmeasured"))
        answers = write_answers(Path(scratch, "answers.jsonl"), size, rated=True)
        unmeasured.run("import", "answers", answers, "--run", RUN)

        def copy(name: str) -> Product:
            return Product(shutil.copytree(unmeasured.folder, Path(scratch, name)))

        seconds = by_command(copy("command"))
        with copy("at-once") as product:
            seconds |= on_screen(product, "straight after a start, with nothing measured")
        with copy("later") as product:
            measure_ahead(product)
            seconds |= on_screen(product, "once the server has measured it")
            seconds |= likely_mistakes(product)
    return seconds


def main() -> None:
    usual, large = at_both_sizes(seconds_at)
    for name, took in large.items():
        print(f"{name}: {usual[name]:.2f} s, {took:.2f} s, ratio {took / usual[name]:.1f}")


if __name__ == "__main__":
    main()
