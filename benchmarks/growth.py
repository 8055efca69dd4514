"""How the cost grows from the usual size to ten times it: `python -m benchmarks.growth [WORK]...`.

The figures are CPU seconds of this process, which other work on the machine changes least.
"""

import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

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

# Each sets up its work at the usual size times a scale, and returns the part to be timed.
Work = Callable[[Caller, int], Callable[[], object]]
_WORDS = ["".join(random.Random(n).choices("etaoinshrdlu", k=6)) for n in range(5000)]


def _file(rows: list[dict[str, object]]) -> File:
    return File("rows.jsonl", "\n".join(json.dumps(r, ensure_ascii=False) for r in rows).encode())


def _sentences(chance: random.Random, characters: int) -> list[str]:
    return [" ".join(chance.choices(_WORDS, k=6)) + ". " for _ in range(characters // 43)]


def _real_sized(count: int, seed: int) -> File:
    """Answers of 2,000 characters with 15 contexts of 1,000, from a corpus that all runs share."""
    shared, own = random.Random(0), random.Random(seed)
    corpus = [
        {"text": "".join(_sentences(shared, 1000)), "source_doc": f"doc-{n // 20}.md"}
        for n in range(2000)
    ]
    asked = [{"id": f"q{n}", "question": _sentences(shared, 43)[0]} for n in range(count)]
    said = _sentences(own, 200_000)
    return _file(
        [
            row | {"answer": "".join(own.choices(said, k=47)), "contexts": own.sample(corpus, 15)}
            for row in asked
        ]
    )


def first_run(caller: Caller, scale: int) -> Callable[[], object]:
    file = _real_sized(1000 * scale, 1)
    return lambda: import_answers(caller, file, "first", "set")


def second_run(caller: Caller, scale: int) -> Callable[[], object]:
    first_run(caller, scale)()
    file = _real_sized(1000 * scale, 2)
    return lambda: import_answers(caller, file, "second", "set")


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


def quotes(caller: Caller, scale: int) -> Callable[[], object]:
    """100 questions that quote 50 documents of 10,000 characters."""
    chance = random.Random(1)
    texts = [_sentences(chance, 10_000) for _ in range(50 * scale)]
    import_documents(
        caller, [File(f"{n}.md", "\n\n".join(t).encode()) for n, t in enumerate(texts)]
    )
    sources = chance.choices(range(len(texts)), k=100 * scale)
    rows: list[dict[str, object]] = [
        {"question": f"q{n}", "source_doc": f"{doc}.md", "evidence": chance.choice(texts[doc])}
        for n, doc in enumerate(sources)
    ]
    return lambda: import_questions(caller, _file(rows), "set")


def citing(_: Caller, scale: int) -> Callable[[], object]:
    """An answer of 4,000 characters that only repeats its source's name, a hundred times over."""
    answers = [Answer(f"{n} " + "leave " * (667 * scale)) for n in range(100)]
    golden = Golden("How long?", source_docs=("leave.md",))
    return lambda: [cites_source(Case(golden, each)) for each in answers]


def seconds_for(work: Work, scale: int) -> float:
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch)) as workspace:
        timed = work(owner(workspace), scale)
        started = time.process_time()
        timed()
        return time.process_time() - started


def main() -> None:
    for work in (first_run, second_run, reviewers, quotes, citing):
        if work.__name__ in sys.argv[1:] or not sys.argv[1:]:
            usual, large = seconds_for(work, 1), seconds_for(work, 10)
            print(f"{work.__name__}: {usual:.1f} s, {large:.1f} s, ratio {large / usual:.1f}")


if __name__ == "__main__":
    main()
