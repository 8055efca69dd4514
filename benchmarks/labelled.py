"""Labelled cases for fitting and measuring the local judge, from $EVALCORE_TEST_DATA.

Two questions in five are for fitting and development. Figures come from the other three.
"""

import json
import os
import random
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import quantiles

from sklearn.metrics import cohen_kappa_score

from evalcore.domain.answers import Answer, Context
from evalcore.domain.questions import Golden, Turn
from evalcore.domain.ratings import Case
from evalcore.judges.lexical.sentences import sentences
from evalcore.stats.agreement import cohen_kappa, cross

_FILES = {
    "nq301": "nq301/answers.jsonl",
    "evouna": "evouna/triviaqa.jsonl",
    "faithbench": "faithbench/answers.jsonl",
    "ragtruth": "ragtruth/qa.jsonl",
    "summaries": "ragtruth/summaries.jsonl",
    "mtrag": "mtrag/answers.jsonl",
}


@dataclass(frozen=True)
class Labelled:
    case: Case
    passes: bool
    group: str
    recorded: str | None = None
    weight: float = 1.0
    spans: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Compared:
    """Two answers, and how much more complete people and RAGChecker found the second."""

    cases: tuple[Case, Case]
    people: list[int]
    recorded: float


def compared(*, fitting=False):
    """RAGChecker's pairs of long answers, in a seeded order."""
    found = [
        Compared(
            tuple(
                _case(row["question"], [row["golden_answer"]], row[answer])
                for answer in ("answer", "second_answer")
            ),
            row["metadata"]["completeness"],
            row["metadata"]["ragchecker_difference"],
        )
        for row in _rows(_folder() / "ragchecker" / "pairs.jsonl")
        if _for_fitting(row["question"]) == fitting
    ]
    random.Random(0).shuffle(found)
    return found


def graded(name, *, fitting=False):
    """Answers with their majority label, in a seeded order. FaithBench is never for fitting."""
    found = []
    for row in _rows(_path(name)):
        votes = Counter(grade["label"] for grade in row["grades"])
        # MTRAG's id is a conversation's and a turn's, and turns share their passages.
        group = row["id"].partition("-")[0] if name == "mtrag" else row["question"]
        for_fitting = name != "faithbench" and _for_fitting(group)
        if votes["pass"] == votes["fail"] or for_fitting != fitting:
            continue
        goldens = row.get("golden_answer", [])
        case = _case(
            row["question"],
            [goldens] if isinstance(goldens, str) else goldens,
            str(row["answer"]),
            row.get("contexts"),
            row.get("history", ()),
        )
        recorded = row["verdicts"][0]["label"] if row.get("verdicts") else None
        spans = tuple((m["start"], m["end"]) for g in row["grades"] for m in g.get("marks", ()))
        found.append(Labelled(case, votes["pass"] > votes["fail"], group, recorded, spans=spans))
    random.Random(0).shuffle(found)
    return found


def evouna_by_system(*, fitting=False):
    """Each system's answers to the same questions, in the published order."""
    found = defaultdict(list)
    for row in _rows(_path("evouna")):
        if _for_fitting(row["question"]) == fitting:
            case = _case(row["question"], row["golden_answer"], str(row["answer"]))
            passes = row["grades"][0]["label"] == "pass"
            found[row["metadata"]["system"]].append(Labelled(case, passes, row["id"]))
    return found


def kappa(labelled, passes):
    """Cohen's kappa with its 95% interval. An answer whose verdict is None is left out."""
    rated = [(item, p) for item, p in zip(labelled, passes, strict=True) if p is not None]
    estimate = cohen_kappa(
        cross(
            [str(item.passes) for item, _ in rated],
            [str(bool(passed)) for _, passed in rated],
            [item.group for item, _ in rated],
            ["True", "False"],
        )
    )
    return f"{estimate.value:.3f} ({estimate.low:.2f} to {estimate.high:.2f})"


def kappa_lead(labelled, first, second):
    """How far the first's kappa is above the second's, with an interval from resampled groups."""
    groups = defaultdict(list)
    for item, *passes in zip(labelled, first, second, strict=True):
        groups[item.group].append((item.passes, *passes))

    def lead(chosen):
        people, ours, theirs = zip(*chain.from_iterable(chosen), strict=True)
        return cohen_kappa_score(people, ours) - cohen_kappa_score(people, theirs)

    rng, whole = random.Random(0), list(groups.values())
    low, *_, high = quantiles((lead(rng.choices(whole, k=len(whole))) for _ in range(1000)), n=40)
    return f"{lead(whole):.3f} ({low:.2f} to {high:.2f})"


def constructed(kind, language, *, fitting=False):
    """Right and wrong cases in turn, made from XQuAD around the sentence that holds the answer.

    short: the golden phrase; the sentence, or the same with another question's answer put in.
    long: the sentence as golden answer; it or its altered form among its neighbours.
    claim: the paragraph as context; the sentence or its altered form.
    response: the sentence, or another question's from the same document.
    retrieval: the paragraph, or another from the same document.
    """
    rng = random.Random(0)
    by_document = defaultdict(list)
    for fact in _facts(language):
        by_document[fact.document].append(fact)
    facts = [
        fact
        for document, facts in by_document.items()
        if _for_fitting(document.split(".")[0]) == fitting
        for fact in facts
    ]
    rng.shuffle(facts)
    found = []
    for fact in facts:
        others = [
            other
            for other in by_document[fact.document]
            if other.paragraph != fact.paragraph
            and other.answer not in fact.paragraph
            and fact.answer not in other.paragraph
            and other.answer[0].isdigit() == fact.answer[0].isdigit()
        ]
        if others:
            right = len(found) % 2 == 0
            source = fact if right else rng.choice(others)
            case = _construct(kind, fact, source)
            start = fact.sentence.index(fact.answer)
            spans = ((start, start + len(source.answer)),) if kind == "claim" and not right else ()
            found.append(Labelled(case, right, fact.question, spans=spans))
    return found


@dataclass(frozen=True)
class _Fact:
    document: str
    question: str
    answer: str
    sentence: str
    paragraph: str


def _construct(kind, fact, source):
    altered = fact.sentence.replace(fact.answer, source.answer)
    return {
        "short": _case(fact.question, [fact.answer], altered),
        "long": _case(
            fact.question, [fact.sentence], fact.paragraph.replace(fact.sentence, altered)
        ),
        "claim": _case(fact.question, [], altered, [fact.paragraph]),
        "response": _case(fact.question, [], source.sentence),
        "retrieval": _case(fact.question, [], None, [source.paragraph]),
    }[kind]


def _facts(language):
    for row in _rows(_folder() / "xquad" / f"questions.{language}.jsonl"):
        path = _folder() / "xquad" / f"documents.{language}" / row["source_doc"]
        answer, quote = row["golden_answer"], row["evidence"][0]["quote"]
        for paragraph in path.read_text(encoding="utf-8").splitlines():
            if quote in paragraph and paragraph.count(answer) == 1:
                for sentence in sentences(paragraph, 300):
                    if answer in sentence:
                        yield _Fact(row["source_doc"], row["question"], answer, sentence, paragraph)


def _case(question, goldens, answer, contexts=None, history=()):
    contexts = None if contexts is None else tuple(map(Context, contexts))
    turns = tuple(Turn(turn["role"], turn["content"]) for turn in history)
    return Case(Golden(question, tuple(goldens), history=turns), Answer(answer, contexts))


def _for_fitting(key):
    return zlib.crc32(key.encode()) % 5 < 2


def _folder():
    return Path(os.environ["EVALCORE_TEST_DATA"])


def _path(name):
    """The long Chinese answers are ours: a model wrote them, and they are model-labelled."""
    return _folder() / _FILES[name] if name in _FILES else Path(__file__).with_name(f"{name}.jsonl")


def _rows(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
