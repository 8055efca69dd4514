import json

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix
from statsmodels.stats import inter_rater

from evalcore.stats import agreement


@pytest.fixture(scope="module")
def examples(public_data):
    text = (public_data / "agreement_examples.json").read_text(encoding="utf-8")
    return {example["name"]: example for example in json.loads(text)}


def tables_of(table):
    size = len(table)
    cells = np.repeat(np.arange(size * size), np.ravel(table))
    labels = [str(label) for label in range(size)]
    first, second = (cells // size).astype(str), (cells % size).astype(str)
    return agreement.cross(first, second, range(len(cells)), labels)


def counts_of(ratings_by_item, labels=range(1, 6)):
    return [[list(ratings).count(label) for label in labels] for ratings in ratings_by_item]


@pytest.mark.parametrize("name", ["krippendorff_2011", "krippendorff_wikipedia"])
def test_published_alphas(examples, name):
    counts = counts_of(zip(*examples[name]["coders_by_units"], strict=True))
    for level, expected in examples[name]["recomputed"].items():
        alpha = agreement.krippendorff_alpha(counts, range(len(counts)), level)
        assert alpha.value == pytest.approx(expected, abs=1e-6)


def test_published_fleiss_kappas(examples):
    wikipedia, diagnoses = examples["fleiss_wikipedia"], examples["fleiss_1971_diagnoses"]
    for example, counts in [
        (wikipedia, wikipedia["subjects_by_category_counts"]),
        (diagnoses, counts_of(diagnoses["subjects_by_raters"])),
    ]:
        kappa = agreement.fleiss_kappa(counts, range(len(counts)))
        assert kappa.value == pytest.approx(example["recomputed"]["fleiss"], abs=1e-4)


def test_published_cohen_kappas(examples):
    published, tables = (
        examples["cohen_sas"]["published"],
        tables_of(examples["cohen_sas"]["table"]),
    )
    kappa = agreement.cohen_kappa(tables)
    assert kappa.value == pytest.approx(published["kappa"], abs=1e-4)
    # The published interval is asymptotic and this one is resampled, on 19 items.
    assert [kappa.low, kappa.high] == pytest.approx(published["ci95"], abs=0.08)
    linear = agreement.weighted_kappa(tables, power=1)
    assert linear.value == pytest.approx(published["linear_weighted"], abs=1e-4)


def test_published_ac1(examples):
    table, published = (examples["gwet_abstractors"][key] for key in ("table", "published"))
    pairs = [(row, column) for (row, column), n in np.ndenumerate(table) for _ in range(n)]
    alpha = agreement.krippendorff_alpha(counts_of(pairs, range(3)), range(len(pairs)))
    assert alpha.value == pytest.approx(published["alpha"], abs=1e-6)
    assert agreement.gwet_ac1(tables_of(table)).value == pytest.approx(published["ac1"])
    assert agreement.cohen_kappa(tables_of(table)).value == pytest.approx(published["kappa"])


@pytest.mark.parametrize("seed", range(25))
def test_two_raters_equal_scikit_learn_and_scipy(seed):
    random = np.random.default_rng(seed)
    size, n = random.integers(2, 7), random.integers(20, 300)
    first = random.integers(size, size=n)
    second = np.where(random.random(n) < random.random(), first, random.integers(size, size=n))
    questions, scale = random.integers(n // 2, size=n), np.arange(size)
    tables = agreement.cross(first.astype(str), second.astype(str), questions, scale.astype(str))

    def kappa(weights):
        return cohen_kappa_score(first, second, labels=scale, weights=weights)

    assert (tables.total == confusion_matrix(first, second, labels=scale)).all()
    for estimate, expected in [
        (agreement.accuracy(first, second, questions), accuracy_score(first, second)),
        (agreement.cohen_kappa(tables), kappa(None)),
        (agreement.weighted_kappa(tables, power=1), kappa("linear")),
        (agreement.weighted_kappa(tables), kappa("quadratic")),
        (agreement.rank_correlation(tables), spearmanr(first, second).statistic),
    ]:
        assert estimate.value == pytest.approx(expected)
        assert -1 <= estimate.low <= estimate.value <= estimate.high <= 1 + 1e-12
        assert estimate.n == n


@pytest.mark.parametrize("seed", range(15))
def test_fleiss_kappa_equals_statsmodels(seed):
    random = np.random.default_rng(seed)
    leanings = random.dirichlet(np.ones(random.integers(2, 6)) / 2, size=60)
    counts = random.multinomial(random.integers(2, 7), leanings)
    kappa = agreement.fleiss_kappa(counts, range(60))
    assert kappa.value == pytest.approx(inter_rater.fleiss_kappa(counts))


def test_kappas_interval_is_near_statsmodels_on_many_items():
    table = [[583, 89], [137, 679]]
    kappa, expected = agreement.cohen_kappa(tables_of(table)), inter_rater.cohens_kappa(table)
    assert kappa.low == pytest.approx(expected.kappa_low, abs=0.006)
    assert kappa.high == pytest.approx(expected.kappa_upp, abs=0.006)


@pytest.mark.parametrize("cells", [(0.45, 0.05, 0.1, 0.4), (0.88, 0.02, 0.02, 0.08)])
def test_kappas_interval_covers_on_thirty_items(cells):
    truth = inter_rater.cohens_kappa(np.reshape(cells, (2, 2))).kappa
    samples = np.random.default_rng(0).multinomial(30, cells, size=400)
    kappas = [agreement.cohen_kappa(tables_of(sample.reshape(2, 2))) for sample in samples]
    assert np.mean([k.low <= truth <= k.high for k in kappas if k.value is not None]) >= 0.93


def test_ten_matches_out_of_ten_are_not_certainty():
    kappa = agreement.cohen_kappa(tables_of([[5, 0], [0, 5]]))
    assert (kappa.value, kappa.high) == (1, 1)
    assert kappa.low < 0.6


def test_undefined_is_said():
    one_label = tables_of([[9, 0], [0, 0]])
    for estimate in (
        agreement.cohen_kappa(one_label),
        agreement.cohen_kappa(tables_of([[0, 0], [0, 0]])),
        agreement.rank_correlation(tables_of([[4, 5], [0, 0]])),
        agreement.krippendorff_alpha([[2, 0], [3, 0]], [1, 2]),
        agreement.krippendorff_alpha([[1, 0], [0, 1]], [1, 2]),
        agreement.fleiss_kappa(np.zeros((0, 2)), []),
    ):
        assert (estimate.value, estimate.low, estimate.high) == (None, None, None)
        assert estimate.reason
    assert agreement.gwet_ac1(one_label).value == 1
