import random

import pytest
from scipy.stats import spearmanr

from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.stats.correlation import spearman
from evalcore.stats.intervals import wilson
from evalcore.workflows.agreement.correction import corrected_rate
from evalcore.workflows.documents.documents import import_documents
from evalcore.workflows.reports import measuring, ranked_answers, summary, wording
from evalcore.workflows.reports.answer_table import Filters, find_answers
from evalcore.workflows.reports.html_report import html_report
from evalcore.workflows.reports.report import report_run
from evalcore.workflows.review.filtering import Selection
from evalcore.workflows.runs.run_list import list_runs
from evalcore.workflows.transfer.answer_import import import_answers
from tests.support.judging import add_run
from tests.support.rows import jsonl
from tests.support.runs import add_set, question, row


def grade(label):
    return [{"reviewer": "reviewer-1", "rubric": "correctness", "label": label, "blind": True}]


def exposed(caller):
    with caller.db.read() as sql:
        query = "SELECT key FROM answers WHERE id IN (SELECT answer_id FROM exposures) ORDER BY key"
        return sql.column(query)


@pytest.fixture
def mixed(admin):
    rows = [
        row(0, faithful=True, category=["hr", "it"], difficulty="easy"),
        row(1, right=False, rank=0, category="hr"),
        row(2, right=False, rank=5, faithful=True, category="hr"),
        row(3, right=False, faithful=False, category="it"),
        row(4, right=False, faithful=True),
        row(5, right=None),
        row(6, right=False, grades=grade("pass")),
        question(7) | {"answer_id": "a7", "error": "Timed out"},
    ]
    add_run(admin, rows)


@pytest.mark.usefixtures("mixed")
def test_figures_overall_and_by_group(admin):
    report = report_run(admin, "v1", [1, 5], by=["category", "difficulty", "document"])
    assert report.metrics["hit_rate@1"] == wilson(5, 8)
    assert report.metrics["hit_rate@5"] == wilson(6, 8)
    assert report.metrics["mrr@5"].value == pytest.approx(5.2 / 8)
    # The unscored verdict is left out, and the timeout fails although no judge saw it.
    assert (report.metrics["correctness"], report.total("correctness")) == (wilson(1, 7), 8)
    assert report.matched_on == {"source_doc": 7}
    by = {dimension: each.metrics for dimension, each in report.breakdowns.items()}
    assert by["category"]["hr"]["hit_rate@5"] == wilson(2, 3)
    assert by["category"]["it"]["correctness"] == wilson(1, 2)
    assert (list(by["difficulty"]), len(by["document"])) == (["easy"], 8)
    # Faithfulness is scored on too few answers to warn of its rate, until the rest are judged.
    assert "under 90%" not in " ".join(wording.warnings(report))
    add_run(admin, [row(n, faithful=n > 0) for n in range(4)], "whole")
    assert "under 90%" in wording.warnings(report_run(admin, "whole"))[0]


@pytest.mark.usefixtures("mixed")
def test_failures_are_sorted_and_showing_them_is_recorded(admin):
    layers = {"a1": "not_retrieved", "a2": "ranked_low", "a3": "unfaithful", "a4": "wrong"}
    worst = ranked_answers.worst_answers(admin, "v1", 5)
    assert worst == layers | {"a7": "error"}
    assert report_run(admin, "v1").failures == dict.fromkeys(worst.values(), 1)
    hr = find_answers(admin, Filters(Selection("v1"), group=("category", "hr"), short_on="mrr@5"))
    assert [hr.failures[id_] for id_ in hr.answer_ids] == ["not_retrieved", "ranked_low"]
    assert exposed(admin) == []
    shown = ranked_answers.show_answers(admin, "v1", ["a3", "a1"])
    assert shown["a3"].golden.question == question(3)["question"]
    assert exposed(admin) == ["a1", "a3"]


def test_a_report_is_kept_until_something_under_it_changes(admin, monkeypatch):
    add_run(admin, [row(0), row(1, right=False)])
    first = report_run(admin, "v1")
    with monkeypatch.context() as patch:
        patch.setattr(summary, "summarise", None)
        assert report_run(admin, "v1") == first
    add_run(admin, [row(2)])
    assert report_run(admin, "v1").metrics["exact_match"] == wilson(2, 3)
    second = [{"judge": "k", "rubric": "correctness", "label": "fail"}]
    add_run(admin, [row(2, verdicts=second)])
    assert report_run(admin, "v1").metrics["correctness"].n == 1
    assert report_run(admin, "v1", judge="j").metrics["correctness"] == wilson(2, 3)
    add_run(admin, [row(n, right=n != 1, verdicts=[], grades=grade("pass")) for n in range(3)])
    assert report_run(admin, "v1", judge="j").metrics["correctness_corrected"].value == 1


def test_an_audit_gives_the_corrected_rate(admin):
    rows = [
        row(n, right=n % 2 == 0, **{"grades": grade("pass")} if n < 10 else {}) for n in range(30)
    ]
    import_answers(admin, jsonl(*rows), "v1", random_sample=True)
    figure = report_run(admin, "v1").metrics["correctness_corrected"]
    assert figure == corrected_rate(admin, "v1", "correctness").corrected
    assert figure.value > 0.8


def test_a_scales_mean_lies_between_zero_and_one(admin):
    verdicts = [[{"judge": "j", "rubric": "correctness_score", "label": s}] for s in ("1", "4.5")]
    add_run(admin, [row(n, verdicts=each) for n, each in enumerate(verdicts)])
    figures = report_run(admin, "v1").metrics
    assert figures["correctness_score"].value == 0.5
    assert figures["correctness_score_mean"].value == (0 + 3.5 / 4) / 2


def test_named_metrics_limit_the_work_and_say_why_they_are_undefined(admin):
    add_run(admin, [question(0) | {"answer": "x"}])
    report = report_run(admin, "v1", metrics=["ndcg@3", "faithfulness", "token_f1"])
    assert [figure.value for figure in report.metrics.values()] == [None, None, 0]
    assert "not been judged" in report.metrics["faithfulness"].reason
    run_id = list_runs(admin)[0].id
    assert measuring.unmeasured(admin.db, run_id, ["token_f1", "bleu4"]) == {"bleu4": 1}
    for options in (
        {"metrics": ["hit_rate@0"]},
        {"k": [0]},
        {"metrics": ["correctness"], "judge": "x"},
    ):
        with pytest.raises(InputError):
            report_run(admin, "v1", **options)


def test_it_warns_when_no_names_match(admin):
    add_run(admin, [row(0, rank=0), row(1, rank=0)])
    assert (
        "“door-0.md”, and the system reports “other-1.md”"
        in wording.warnings(report_run(admin, "v1"))[0]
    )
    add_run(admin, [row(2, contexts=[{"text": "x", "source_doc": "door-0.md"}])])
    assert wording.warnings(report_run(admin, "v1")) == []
    add_run(admin, [row(3, contexts=None)])
    assert wording.warnings(report_run(admin, "v1"))[0].endswith("no contexts: 1.")


def test_a_replaced_document_is_found_under_its_new_name(admin):
    add_set(admin, 1)
    import_documents(admin, [File("door-0_V2.md", b"Code 7000.")], "door-0.md")
    add_run(admin, [row(0, contexts=[{"text": "x", "source_doc": "door-0_V2.md"}])], "v1", "doors")
    assert report_run(admin, "v1").metrics["hit_rate@5"].value == 1


def test_metrics_that_track_users_ratings_come_first(admin):
    rows = [row(n, rank=1 + n % 3, right=n % 2 == 0, user_rating=5 - n % 3) for n in range(30)]
    add_run(admin, rows)
    report = report_run(admin, "v1")
    assert next(iter(report.rating_correlation)) == "mrr@5"
    assert report.rating_correlation["mrr@5"].value == pytest.approx(1)
    assert report.rating_correlation["hit_rate@5"].value is None
    assert wording.tracking(report).startswith("2 of")


def test_spearman_equals_scipys():
    rng = random.Random(0)
    for _ in range(20):
        ratings = rng.choices(range(5), k=40)
        scores = [round(rating / 8 + rng.random(), 1) for rating in ratings]
        found = spearman(ratings, scores, range(40))
        assert found.value == pytest.approx(spearmanr(ratings, scores).statistic)
        assert found.low < found.value < found.high


def test_the_html_report_loads_nothing_and_keeps_text_as_text(admin):
    markup = '<img src="x"><script>1</script>'
    rows = [row(n, right=False, answer=markup, category=markup, user_rating=n) for n in range(6)]
    add_run(admin, rows, markup, "doors")
    add_run(admin, [row(n) for n in range(6)], "base", "doors")
    page = html_report(admin, markup, "zh", baseline="base")
    assert "&lt;script&gt;" in page
    assert "裁判认为 0% 的回答是正确的" in page
    assert "▼ 变差" in page
    assert not any(tag in page for tag in ("<script", "<img", "<link", "http:", "https:"))
    assert len(exposed(admin)) == 6
