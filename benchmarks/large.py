"""Seeded files of made-up answers, as large as a benchmark needs."""

import argparse
import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

RUN = "large"
JUDGES = ("judge-1", "judge-2", "judge-3", "judge-4", "judge-5")
_ANSWERS_A_QUESTION = 5
_WORDS = ["".join(random.Random(n).choices("etaoinshrdlu", k=6)) for n in range(5000)]
_HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 2000)]


def at_both_sizes(measure: Callable[[int], T]) -> tuple[T, T]:
    """At a tenth of the command line's `--answers`, and at that many."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--answers", type=int, default=100_000)
    size = parser.parse_args().answers
    print(f"with {size // 10:,} and {size:,} answers")
    return measure(size // 10), measure(size)


def write_answers(path: Path, count: int, *, rated: bool = False) -> Path:
    """Rows of about 1.5 KB, half in Chinese. Rated ones have five verdicts, and 2% a grade."""
    chance = random.Random(count)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(3, 9))) for _ in range(5000)]

    def text(question: int, size: int) -> str:
        if question % 2:
            return "".join(chance.choices(_HAN, k=size // 3)) + "。"
        return " ".join(chance.choices(words, k=size // 7)) + "."

    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            question, turn = divmod(number, _ANSWERS_A_QUESTION)
            if not turn:
                source, quote = f"doc-{question % 200}.md", text(question, 60)
                golden = {
                    "id": f"q{question}",
                    "question": text(question, 70),
                    "golden_answer": quote,
                    "source_doc": source,
                    "category": f"category-{question % 12}",
                }
            right = chance.random() < 0.8
            row = golden | {
                "answer_id": f"a{number}",
                "answer": (quote if right else text(question, 60)) + text(question, 140),
                "contexts": [
                    {"text": text(question, 240) + quote, "source_doc": source},
                    *({"text": text(question, 300), "source_doc": "other.md"} for _ in range(2)),
                ],
            }
            if rated:
                row |= _ratings(chance, right, text(question, 60))
            file.write(json.dumps(row, ensure_ascii=False) + "\n")
    return path


def write_real_sized(path: Path, count: int, *, seed: int = 1) -> Path:
    """Answers of 2,000 characters with 15 contexts of 1,000, from a corpus that all seeds share."""
    shared, own = random.Random(0), random.Random(seed)
    corpus = [
        {"text": "".join(sentences(shared, 1000)), "source_doc": f"doc-{n // 20}.md"}
        for n in range(2000)
    ]
    said = sentences(own, 200_000)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            asked = {"id": f"q{number}", "question": sentences(shared, 43)[0]}
            answer = {
                "answer": "".join(own.choices(said, k=47)),
                "contexts": own.sample(corpus, 15),
            }
            file.write(json.dumps(asked | answer) + "\n")
    return path


def sentences(chance: random.Random, characters: int) -> list[str]:
    return [" ".join(chance.choices(_WORDS, k=6)) + ". " for _ in range(characters // 43)]


def _ratings(chance: random.Random, right: bool, feedback: str) -> dict[str, object]:
    def rating(accuracy: float) -> dict[str, str]:
        passes = right == (chance.random() < accuracy)
        return {"rubric": "correctness", "label": "pass" if passes else "fail"}

    graded = chance.random() < 0.02
    return {
        "verdicts": [{"judge": name, "feedback": feedback, **rating(0.88)} for name in JUDGES],
        "grades": [{"reviewer": "simulated", "blind": True, **rating(0.97)}] if graded else [],
    }
