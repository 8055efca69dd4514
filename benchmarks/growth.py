"""How the cost grows from the usual size to ten times it: `python -m benchmarks.growth [WORK]...`.

The figures are CPU seconds of this process, which other work on the machine changes least. For
real-sized rows they are the time and peak memory of whole commands.
"""

import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.budgets import Cost, timed
from benchmarks.large import sentences, write_real_sized
from evalcore.domain.answers import Answer
from evalcore.domain.files import File
from evalcore.domain.questions import Golden
from evalcore.domain.ratings import Case
from evalcore.metrics.citations import cites_source
from evalcore.runtime.caller import Caller, owner
from evalcore.runtime.workspace import Workspace
from evalcore.workflows.agreement.report_card import measure_agreement
from evalcore.workflows.documents.documents import import_documents
from evalcore.workflows.transfer.answer_import import import_answers
from evalcore.workflows.transfer.question_import import import_questions
from tests.support.product import Product

# Each sets up its work at the usual size times a scale, and returns the part to be timed.
Work = Callable[[Caller, int], Callable[[], object]]


def _file(rows: list[dict[str, object]]) -> File:
    return File("rows.jsonl", "\n".join(json.dumps(r, ensure_ascii=False) for r in rows).encode())


def real_sized(scale: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        product, costs = Product(Path(scratch, "workspace")), {}
        for seed, run in enumerate(("first", "second")):
            rows = write_real_sized(Path(scratch, "rows.jsonl"), 1000 * scale, seed=seed + 1)
            words = "import", "answers", rows, "--run", run, "--set", "set"
            costs[f"import, {run} run"] = timed(product, *words)
            if run == "first":
                costs["backup"] = timed(product, "backup", Path(scratch, "backup.duckdb"))
    return costs


def reviewers(caller: Caller, scale: int) -> Callable[[], object]:
    """10,000 answers, each graded by two of 20 or 200 reviewers."""
    chance, names = random.Random(1), [f"reviewer-{n}" for n in range(20 * scale)]

    def label(right: bool) -> str:
        return "pass" if right == (chance.random() < 0.9) else "fail"

    rows: list[dict[str, object]] = []
    for n in range(10_000):
        right = chance.random() < 0.7
        grades = [{"reviewer": name, "label": label(right)} for name in chance.sample(names, 2)]
        rows.append({"question": f"q{n}", "answer": "a", "verdict": label(right), "grades": grades})
    import_answers(caller, _file(rows), "run")
    return lambda: measure_agreement(caller, "run")


def quotes(caller: Caller, scale: int, *, named: bool = True) -> Callable[[], object]:
    """100 questions that quote 50 documents of 10,000 characters."""
    chance = random.Random(1)
    texts = [sentences(chance, 10_000) for _ in range(50 * scale)]
    import_documents(
        caller, [File(f"{n}.md", "\n\n".join(t).encode()) for n, t in enumerate(texts)]
    )
    sources = chance.choices(range(len(texts)), k=100 * scale)
    rows: list[dict[str, object]] = [
        {"question": f"q{n}", "evidence": chance.choice(texts[doc])}
        | ({"source_doc": f"{doc}.md"} if named else {})
        for n, doc in enumerate(sources)
    ]
    return lambda: import_questions(caller, _file(rows), "set")


def unnamed_quotes(caller: Caller, scale: int) -> Callable[[], object]:
    """The same, where no question says which document it quotes."""
    return quotes(caller, scale, named=False)


def citing(_: Caller, scale: int) -> Callable[[], object]:
    """An answer of 4,000 characters that only repeats its source's name, a thousand times over."""
    answers = [Answer(f"{n} " + "leave " * (667 * scale)) for n in range(1000)]
    golden = Golden("How long?", source_docs=("leave.md",))
    return lambda: [cites_source(Case(golden, each)) for each in answers]


def seconds_for(work: Work, scale: int) -> float:
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch)) as workspace:
        to_time = work(owner(workspace), scale)
        started = time.process_time()
        to_time()
        return time.process_time() - started


def main() -> None:
    if "real_sized" in sys.argv[1:] or not sys.argv[1:]:
        few, many = real_sized(1), real_sized(10)
        for name, cost in many.items():
            ratio = cost.seconds / few[name].seconds
            print(
                f"1,000 and 10,000 real-sized rows, {name}: {few[name]}; {cost}; ratio {ratio:.1f}"
            )
    for work in (reviewers, quotes, unnamed_quotes, citing):
        if work.__name__ in sys.argv[1:] or not sys.argv[1:]:
            usual, large = seconds_for(work, 1), seconds_for(work, 10)
            print(f"{work.__name__}: {usual:.2f} s, {large:.2f} s, ratio {large / usual:.1f}")


if __name__ == "__main__":
    main()
