from dataclasses import replace

import pytest

from evalcore.store import rubrics
from evalcore.workflows.agreement.report_card import measure_agreement
from evalcore.workflows.judging.rubric_list import rubric_named
from evalcore.workflows.reports import excerpts, measuring, wording
from evalcore.workflows.reports.gate import gate_run
from evalcore.workflows.reports.html_report import html_report
from evalcore.workflows.reports.report import compare_runs, report_run
from tests.reports.long_answers import ANSWER, POINTS, ROWS, turn
from tests.reports.test_screens import exposures, html_of
from tests.support.review_samples import load, row

OVERLAP = ["exact_match", "token_f1", "rouge_l", "bleu4"]


def test_coverage_is_the_judges_and_the_missed_points_put_people_first(admin):
    load(admin, ROWS)
    report = report_run(admin, "run")
    assert report.point_coverage == report.metrics["point_coverage"]
    assert (report.point_coverage.value, report.point_coverage.n) == (16 / 20, 5)
    points = report.key_points
    assert (points.by_people, points.by_judge) == (3, 2)
    assert points.people_coverage.value == pytest.approx((2 / 4 + 3 / 4 + 3 / 3) / 3)
    assert [(p.text, p.missed, p.due, sorted(p.answers)) for p in points.missed] == [
        (POINTS[3], 3, 5, ["a1", "a2", "a3"]),
        (POINTS[1], 1, 4, ["a2"]),
    ]
    assert report.failures == {"incomplete": 4}


def test_verdicts_with_no_ticks_give_no_coverage(admin):
    load(admin, [row(n, rubric="completeness") for n in range(3)])
    report = report_run(admin, "run")
    assert (report.point_coverage, report.key_points) == (None, None)
    assert gate_run(admin, "run").passed


@pytest.mark.parametrize("kind", ["verdicts", "grades"])
def test_a_report_counts_the_ticks_that_a_later_import_adds(admin, kind):
    unticked = [each | {kind: [r | {"points": []} for r in each.get(kind, [])]} for each in ROWS]
    load(admin, unticked)
    before = report_run(admin, "run").key_points
    load(admin, ROWS)
    after = report_run(admin, "run").key_points
    assert after != before
    assert (after.by_people, after.by_judge) == (3, 2)


def test_ticks_are_compared_blind_and_assisted_apart(admin):
    load(admin, ROWS)
    found = measure_agreement(admin, "run", "completeness").points
    blind, assisted = found["blind"], found["assisted"]
    assert (blind.judge.accuracy.value, blind.judge.accuracy.n) == (pytest.approx(5 / 7), 7)
    assert (blind.people.accuracy.value, blind.people.answers, blind.tied) == (7 / 8, 2, 1)
    assert blind.judge.accuracy.low < 5 / 7 < blind.judge.accuracy.high
    assert (assisted.judge.cohen_kappa.value, assisted.judge.accuracy.n) == (1, 4)
    assert assisted.people.accuracy.value is None
    assert measure_agreement(admin, "run", "correctness").points is None


def test_the_gate_tests_coverage_always_and_citations_when_asked(admin):
    load(admin, map(turn, range(12)), "base")
    load(admin, [turn(n, "1100", answer="公司报销健身费[1]。") for n in range(12)], "new")
    assert compare_runs(admin, "base", "new").metrics["citation_support"].outcome == "worse"

    def failed(**limits):
        return {c.name for c in gate_run(admin, "new", "base", limits).checks if not c.passed}

    assert "point_coverage against the baseline" in failed()
    assert failed(citation_support=0.5) - failed() == {
        "citation_support >= 0.5",
        "citation_support against the baseline",
    }


def test_word_overlap_is_set_aside_only_where_answers_are_long(admin):
    load(admin, ROWS)
    load(admin, map(row, range(3)), "short")
    report = report_run(admin, "run")
    assert report.set_aside == [name for name in report.metrics if name in OVERLAP] == OVERLAP
    assert report.metrics["citation_support"].value == pytest.approx(2 / 3)
    assert report_run(admin, "short").set_aside == []
    page = html_report(admin, "run")
    assert ("These answers are long" in page, "ROUGE-L" in page) == (True, False)
    assert POINTS[3] in page
    assert "After: 1号门店的年假有几天？ → 可以跨年吗？" in page
    assert "ROUGE-L" in html_report(admin, "run", metrics=["rouge_l"])
    assert "ROUGE-L" in html_report(admin, "short")


@pytest.mark.parametrize("name", [*measuring.YIELDING, "completeness"])
def test_a_teams_metric_keeps_a_built_in_name(admin, name):
    load(admin, ROWS)
    assert (report_run(admin, "run", metrics=[name]).metrics[name].value or 0) < 1
    measuring.save_scores(admin, "run", name, dict.fromkeys(measuring.cases_of(admin, "run"), 7))
    assert report_run(admin, "run").metrics[name].value == 7
    assert report_run(admin, "run", metrics=[name]).metrics[name].value == 7
    assert gate_run(admin, "run", minimums={name: 5}).passed
    assert f"<td>{name}</td>" in html_report(admin, "run")


@pytest.mark.parametrize("name", list(measuring.YIELDING))
def test_a_teams_rubric_keeps_a_built_in_name(admin, name):
    own = replace(rubric_named(admin, "correctness"), name=name)
    with admin.db.write() as sql:
        rubrics.add(sql, own, "admin")
    verdicts = [{"judge": "judge", "rubric": name, "label": "fail"}, *turn(0)["verdicts"]]
    load(admin, [turn(n, verdicts=verdicts) for n in range(3)])
    assert report_run(admin, "run").metrics[name].value == 0


def test_markdown_is_flattened_for_a_list():
    flat = excerpts.flattened(ANSWER)
    assert flat.startswith("病假规定 天数：员工每年享有带薪病假五天[1]，")
    assert "• 假别 | 天数 | 是否带薪 • 病假 | 五天 | 是 •" in flat
    assert len(excerpts.flattened(ANSWER * 500)) == 301
    assert " 2. 公司还会" in flat
    assert [excerpts.flattened(text) for text in ("1998.", "2*3*4")] == ["1998.", "2*3*4"]


def test_only_the_answers_that_are_shown_spoil_blindness(admin, screen):
    load(admin, ROWS)
    assert POINTS[3] not in html_of(screen("results"))
    assert not screen("agreement", rubric="completeness").exception
    assert exposures(admin) == 1  # The overview quotes one answer for its one cause.
    shown = html_of(screen("results", view="points"))
    assert (POINTS[3] in shown, "answer=a1" in shown, exposures(admin)) == (True, True, 3)


def test_retrieval_is_not_guessed_from_a_long_golden_answer(admin):
    steps = [f"Step {n} needs form F{n} signed by office {chr(65 + n) * 4}." for n in range(9)]
    long = " ".join(steps)
    load(admin, [{"question": "How?", "golden_answer": long, "answer": long, "contexts": steps}])
    report = report_run(admin, "run")
    assert "hit_rate@5" not in report.metrics
    assert not report.failures
    assert "right source" not in " ".join(wording.headline(report))
    assert "Retrieval was not checked for 1 answer" in " ".join(wording.grounds(report))
