"""The speed budgets, at 100,000 answers and at a tenth of that: `make bench`.

Commands are timed whole, from a new process. Memory is the process's peak resident size.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.large import RUN, write_answers
from evalcore.cli.connection import connect
from evalcore.web.screens import PLACES
from evalcore.workflows.reports.measuring import start_measuring
from evalcore.workflows.reports.scope import default_names
from tests.support.chromium import chromium, new_page, settle
from tests.support.product import Product

_FIRST_VIEW = """() => new Promise((resolve) => {
    const look = () => {
        const drawn = document.querySelector('[data-test-script-state="notRunning"]')
            && document.querySelector('.st-key-top_bar')
            && !document.querySelector('[data-testid="stSkeleton"]');
        if (drawn) resolve(performance.now() / 1000);
        else requestAnimationFrame(look);
    };
    look();
})"""


@dataclass(frozen=True, slots=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def measure_ahead(product: Product, run: str = RUN) -> None:
    """Wait for what a server would do unasked, so that it is not part of another figure."""
    with connect(product.folder, None) as connection:
        if job := connection.call(start_measuring, run, default_names()):
            connection.follow(job)


def timed(product: Product, *arguments: object) -> Cost:
    started = time.perf_counter()
    words = [*product.words, *map(str, arguments)]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, words
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(time.perf_counter() - started, megabytes)


def start_up(folder: Path) -> None:
    print("evalcore --help:", timed(Product(folder / "unused"), "--help"))
    with chromium() as browser, Product(folder / "new") as product:
        for kind in ("a new workspace, with the example", "the same workspace again"):
            page, started = new_page(browser), time.perf_counter()
            page.goto(product.serve(example=True))
            page.get_by_role("heading", name="What to do next").wait_for()
            print(f"start to first page, {kind}: {time.perf_counter() - started:.2f} s")
            page.context.close()
            product.kill()


def files(folder: Path, size: int) -> Product:
    """Returns the workspace with five verdicts an answer."""
    for name, rated in (("plain", False), ("rated", True)):
        source = write_answers(folder / f"{name}.jsonl", size, rated=rated)
        product = Product(folder / f"{name}-{size}")
        rows = f"{size:,} {name} rows of {source.stat().st_size / size / 1000:.1f} KB"
        print(f"import {rows}:", timed(product, "import", "answers", source, "--run", RUN))
        print(f"export {rows}:", timed(product, "export", "reviews", "--run", RUN))
        through_a_server(source)
    return product


def through_a_server(source: Path) -> None:
    """The same commands while the app is running. The server's peak is read on Linux only."""
    with Product(Path(tempfile.mkdtemp(dir=source.parent))) as product:
        for words in (("import", "answers", source), ("export", "reviews")):
            product.serve()
            cost = timed(product, *words, "--run", RUN)
            print(
                f"{words[0]} through a server: {cost}; the server {memory_of(product, 'VmHWM')} MB"
            )
            product.kill()
            measure_ahead(product)


def memory_of(product: Product, measure: str) -> int | None:
    status = Path(f"/proc/{product.server.pid}/status")
    if not status.exists():
        return None
    kibibytes = status.read_text(encoding="ascii").split(f"{measure}:")[1].split()[0]
    return round(int(kibibytes) * 1024 / 1e6)


def first_views(product: Product) -> None:
    """Each screen's first load after a start, by its address, in one browser profile."""
    measure_ahead(product)
    with chromium() as browser, product:
        url, page, seconds = product.serve(), new_page(browser), {}
        for name in (*PLACES, "review?mode=mistakes"):
            page.goto(url if name == "home" else f"{url}/{name}", wait_until="commit")
            seconds[name] = page.evaluate(_FIRST_VIEW)
            settle(page)
    print("first views:", ", ".join(f"{name} {took:.2f} s" for name, took in seconds.items()))
    print(
        f"  median {statistics.median(seconds.values()):.2f} s, worst {max(seconds.values()):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, nargs="+", default=[10_000, 100_000])
    with tempfile.TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        for size in parser.parse_args().answers:
            print(f"\n{size:,} answers")
            first_views(files(Path(scratch), size))


if __name__ == "__main__":
    main()
