import numpy as np
import pytest

from evalcore.domain.questions import Golden
from evalcore.sources import grouping, rewording
from evalcore.sources.duplicates import duplicate_pairs, is_duplicate
from evalcore.sources.rewording import is_rewording
from evalcore.stats import neighbours
from tests.support.rows import rows_of


def unit(rows):
    rows = np.array(rows, np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("first", "second"),
    [("How do I reset my password?", "password reset"), ("年假有几天？", "请问年假多少天啊")],
)
def test_words_alone_see_through_a_questions_frame(first, second):
    assert is_rewording(first, second)


# The cosines are the default model's.
@pytest.mark.parametrize(
    ("first", "second", "cosine"),
    [
        ("2025 public holidays", "2026 public holidays", 0.99),
        ("Who sequenced the first plastome?", "When was the first plastome sequenced?", 0.94),
        ("london hotel limit", "paris hotel limit", 0.86),
        ("去上海出差酒店能报多少", "去成都出差酒店能报多少", 0.92),
        ("婚假多少天", "产假多少天", 0.85),
        ("产假多少天", "陪产假多少天", 0.88),
    ],
)
def test_words_overrule_an_embedding(first, second, cosine):
    assert not is_rewording(first, second, cosine)
    assert not is_rewording(first, second)


def test_a_negation_makes_another_question():
    assert not is_rewording("Which costs are reimbursed?", "Which costs are not reimbursed?", 0.95)


def test_answers_settle_whether_near_questions_are_duplicates():
    chair = Golden("Who is the chair of the board?", ("Role A",))
    first = "Who was the first chair of the board?"
    assert is_duplicate(Golden(first, ("role a.",)), chair)
    assert not is_duplicate(Golden(first, ("The founder",)), chair)
    assert is_duplicate(Golden("WHO is the chair of the board", ("The founder",)), chair, 0.8)
    yes = [Golden(f"Can I expense {what}?", ("Yes",)) for what in ("a late taxi", "a late meal")]
    assert not is_duplicate(*yes, 0.8)


def test_duplicates_are_found_by_meaning_where_both_are_embedded_and_else_by_wording():
    goldens = [
        Golden("When is payday?", ("The 25th",)),
        Golden("What are the core hours?", ("10:00 to 15:00",)),
        Golden("Which day do salaries arrive?", ("On the 25th",)),
        Golden("core hours", ("10:00 to 15:00",)),
    ]
    vectors = dict(zip((g.question for g in goldens), unit([[1, 0], [0, 1], [9, 1]]), strict=False))
    assert duplicate_pairs(goldens, {}) == [(3, 1)]
    assert duplicate_pairs(goldens, vectors) == [(2, 0), (3, 1)]
    assert duplicate_pairs([], {}) == []


@pytest.mark.parametrize("block", [1, 2, 500])
def test_a_chain_of_neighbours_is_not_one_group(monkeypatch, block):
    monkeypatch.setattr(grouping, "_BLOCK", block)
    angles = np.radians([0, 30, 60, 80, 5])
    vectors = unit(np.c_[np.cos(angles), np.sin(angles)])
    queries = ["holiday", "vacation", "absence", "illness", "leave"]
    assert list(grouping.leaders(queries, vectors)) == [0, 0, 2, 2, 0]


@pytest.mark.parametrize("cells", [70, 10_000])
def test_the_search_in_blocks_agrees_with_all_the_cosines(monkeypatch, cells):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", cells)
    vectors = unit(np.random.default_rng(0).normal(size=(30, 4)))
    near = vectors @ vectors.T >= 0.8
    rows, columns, _ = neighbours.similar_pairs(vectors, 0.8)
    assert sorted(zip(rows, columns, strict=True)) == list(
        map(tuple, np.argwhere(np.tril(near, -1)))
    )
    rows, columns, _ = neighbours.similar_pairs(vectors, 0.8, vectors[:9])
    assert sorted(zip(rows, columns, strict=True)) == list(map(tuple, np.argwhere(near[:, :9])))
    assert len(rows) > 9


def test_copies_of_one_text_do_not_make_a_pair_each():
    rows, _, _ = neighbours.similar_pairs(unit([[1, 1]] * 1000), 0.9)
    assert set(rows) == set(range(1, 1000))
    assert len(rows) <= 10_000


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_quick_search_finds_what_comparing_every_text_would(public_data, language):
    rows = rows_of((public_data / "xquad" / f"questions.{language}.jsonl").read_bytes())
    texts = [row["question"] for row in rows[:400]]
    texts += ["Which policies cover fifteen cafés?", "Which policy covers 15 cafes?"]
    wordings = rewording.Wordings(texts)
    for text in texts:
        overlaps = enumerate(rewording.overlap(text, other) for other in texts)
        assert wordings.overlapping(text) == [
            n for n, x in overlaps if x >= rewording.LEAST_OVERLAP
        ]
