"""Searching and filtering a large run on the Answers screen: `python -m benchmarks.answers`.

Each figure is the time to find the answers and to load the first page of them.
"""

import argparse
import json
import random
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.large import JUDGES, RUN, write_answers
from evalcore.domain.files import File
from evalcore.runtime.caller import Caller, owner
from evalcore.runtime.workspace import Workspace
from evalcore.workflows.reports.answer_table import (
    Filters,
    Search,
    contents_of,
    find_answers,
    lines_of,
)
from evalcore.workflows.review.filtering import Selection
from evalcore.workflows.transfer.answer_import import import_answers

_FIRST_DAY = datetime(2026, 9, 1, tzinfo=UTC)


def fill(caller: Caller, scratch: Path, size: int) -> None:
    """The rated rows of the other benchmarks, asked over ten weeks by users who rate a fifth."""
    chance, rows = random.Random(size), []
    with write_answers(scratch / "answers.jsonl", size, rated=True).open(encoding="utf-8") as file:
        for number, line in enumerate(file):
            traffic = {
                "asked_at": (_FIRST_DAY + timedelta(weeks=10 * number / size)).isoformat(),
                "user_rating": chance.choice([0, 1, 1, 1]) if chance.random() < 0.2 else None,
                "metadata": {"channel": chance.choice(["web", "app"]), "user": f"u{number // 7}"},
            }
            rows.append(json.dumps(json.loads(line) | traffic, ensure_ascii=False))
    import_answers(caller, File("answers.jsonl", "\n".join(rows).encode()), RUN)


def report(caller: Caller) -> None:
    asked = Selection(RUN, judge=JUDGES[0], show="all")
    week = _FIRST_DAY.replace(tzinfo=None) + timedelta(weeks=9)
    cases = {
        "no filter": Filters(asked),
        "an English word": Filters(asked, Search("Eta")),
        "a word that no answer has": Filters(asked, Search("refund")),
        "two Chinese characters": Filters(asked, Search("一丁")),
        "last week's thumbs down with a word": Filters(asked, Search("eta", "down", week)),
        "a category": Filters(asked, Search(category="category-3")),
        "metadata": Filters(asked, Search(metadata=(("channel", "app"),))),
        "a verdict, the first time": Filters(replace(asked, verdict="fail")),
        "a verdict and a word": Filters(replace(asked, verdict="pass"), Search("eta")),
        "people's label": Filters(replace(asked, human="fail")),
    }
    for name, filters in cases.items():
        start = time.perf_counter()
        contents_of(caller, RUN)
        found = find_answers(caller, filters).answer_ids
        lines_of(caller, asked, found[:100], with_ratings=filters.reveals_ratings)
        print(f"{name}: {len(found):,} answers in {time.perf_counter() - start:.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=100_000)
    size = parser.parse_args().answers
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch) / "ws") as workspace:
        fill(owner(workspace), Path(scratch), size)
        report(owner(workspace))


if __name__ == "__main__":
    main()
