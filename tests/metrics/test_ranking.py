import random

import ir_measures
import pytest
from ir_measures import RR, R, Success, nDCG

from evalcore.metrics.relevance import relevance
from evalcore.targets.retrieval import chunks_of
from tests.support.asking import case, score

QUOTE = "病假须提交二级以上医院的诊断证明"


@pytest.mark.parametrize("k", [1, 3, 5, 10])
def test_they_equal_ir_measures(k):
    rng = random.Random(k)
    documents = [f"d{n}.md" for n in range(12)]
    cases, qrels, run = {}, {}, {}
    for query in map(str, range(200)):
        wanted = rng.sample(documents, rng.randint(1, 6))
        ranked = rng.choices(documents, k=rng.randint(1, 12))
        cases[query] = case(contexts=[("text", name) for name in ranked], docs=wanted)
        qrels[query] = dict.fromkeys(wanted, 1)
        # A document's later chunks keep their places, and earn nothing.
        run[query] = {
            f"again{n}" if name in ranked[:n] else name: -float(n) for n, name in enumerate(ranked)
        }
    names = {Success @ k: "hit_rate", R @ k: "recall", RR @ k: "mrr", nDCG @ k: "ndcg"}
    expected = list(ir_measures.iter_calc(list(names), qrels, run))
    assert len(expected) == 800
    for query, measure, value in expected:
        assert score(f"{names[measure]}@{k}", cases[query]) == pytest.approx(value)


@pytest.mark.parametrize(
    ("one", "basis", "rank"),
    [
        (case("", [("年假", "a.md"), QUOTE], quotes=[QUOTE], docs=["a.md"]), "evidence", 2),
        (case("", ["病假须提交 二级以上\n医院的诊断证明。"], quotes=[QUOTE]), "evidence", 1),
        (case("", ["病假须提交二级以上学校的请假条"], quotes=[QUOTE]), "evidence", None),
        (case("", ["规定：病假须提", "交二级以上医院的诊断证明。"], quotes=[QUOTE]), "evidence", 2),
        (case("", ["上限为15万元", "上限为 1.5 万元"], quotes=["上限为1.5万元"]), "evidence", 2),
        (case("", ["b.md", "a.md"], quotes=[(QUOTE, "a.md")]), "source_doc", 2),
        (case("", [("", "d7"), ("", "d1")], quotes=[QUOTE], docs=["d1"]), "source_doc", 2),
        (case("", ["d7", "D1"], docs=["d1.md"], golden=["x"]), "source_doc", 2),
        (case("", ["d7", "d9"], docs=["d1"]), "source_doc", None),
        (case("", [("x", "C:\\HR\\手册.DOCX")], docs=["手册.docx"]), "source_doc", 1),
        (case("", [("x", "手册")], docs=["hr/手册.docx"]), "source_doc", 1),
        (
            case("", [("x", "it/手册.docx"), ("x", "手册.pdf")], docs=["hr/手册.docx"]),
            "source_doc",
            None,
        ),
        (case("", ["年假", QUOTE], docs=["a.md"], golden=["医院的诊断证明"]), "keywords", 2),
        (case("", ["In 1308.", "It was 308."], golden=["the 308"]), "keywords", 2),
    ],
)
def test_what_is_matched(one, basis, rank):
    assert (relevance(one).basis, relevance(one).first) == (basis, rank)


@pytest.mark.parametrize("size", [40, 70, 110, 200, 1000])
def test_evidence_is_found_however_the_document_is_chunked(size):
    rng = random.Random(size)
    text = " ".join(f"w{rng.randrange(10_000)}" for _ in range(300))
    chunks = [chunk.text for chunk in chunks_of({"a": text}, size)]
    for start in range(0, 1500, 37):
        quote = text[start : start + 90]
        assert score("recall@1000", case("", chunks, quotes=[quote])) == 1


def test_recall_counts_quotes_and_ndcg_counts_documents():
    quotes = [("first quote", "a.md"), ("second quote", "a.md"), ("third quote", "a.md")]
    one = case("", ["first quote", "second quote"], quotes=quotes)
    assert (score("recall@5", one), score("ndcg@5", one)) == (2 / 3, 1)
    twins = case("", ["same words"], quotes=[("same words", "a.md"), ("same words", "b.md")])
    assert score("ndcg@5", twins) == 1


@pytest.mark.parametrize(
    ("one", "value"),
    [
        (case("x", None, docs=["a.md"]), None),
        (case("x", [], docs=["a.md"]), 0),
        (case(error="Timed out", docs=["a.md"]), 0),
        (case("x", ["text"]), None),
        (case("x", [("text", "a.md")], docs=["a.md"], answerable=False), None),
    ],
)
def test_not_applicable_is_not_zero(one, value):
    assert score("hit_rate@5", one) == value
