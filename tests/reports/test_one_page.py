import numpy as np
import pypdfium2
import pytest

from evalcore.workflows.reports.answer_table import Filters, find_answers
from evalcore.workflows.reports.gate import gate_run
from evalcore.workflows.reports.html_report import html_report
from evalcore.workflows.reports.one_page import one_page
from evalcore.workflows.reports.report import report_run
from evalcore.workflows.review.audits import draw_audits
from evalcore.workflows.review.filtering import Selection
from tests.support.review_samples import load, row

RUBRICS = "correctness", "faithfulness"


def rated(number, verdicts, grades=(), **remarks):
    def labels(passes):
        return zip(RUBRICS, ("pass" if each else "fail" for each in passes), strict=False)

    return row(
        number,
        contexts=["A passage."],
        verdicts=[{"judge": "judge", "rubric": r, "label": x} for r, x in labels(verdicts)],
        grades=[
            {"reviewer": "r1", "rubric": r, "label": x, "blind": True} | remarks
            for r, x in labels(grades)
        ],
    )


def page_of(admin, base=None):
    return one_page(admin, "run", base, "en", 5)


def test_an_answer_is_good_only_if_it_passes_every_rubric(admin):
    load(admin, [rated(n, (n < 8, n % 2 == 0)) for n in range(10)] + [rated(10, (True,))])
    report = report_run(admin, "run")
    assert (report.all_rubrics.value, report.all_rubrics.n) == (0.4, 10)
    assert report.metrics["all_rubrics"] == report.all_rubrics
    assert report.all_rubrics_corrected.value is None
    assert (
        len(find_answers(admin, Filters(Selection("run"), short_on="all_rubrics")).answer_ids) == 6
    )
    gates = [gate_run(admin, "run", minimums={"all_rubrics": x}).checks[-1] for x in (0.4, 0.41)]
    assert [each.passed for each in gates] == [True, False]


def test_people_correct_it_from_the_answers_graded_on_every_rubric(admin, sit):
    """The judge passes all. People fail a fifth on each rubric, and never the same answers."""
    load(admin, [rated(n, (True, True)) for n in range(200)])
    page = page_of(admin)
    assert page.good[0].startswith("By the judge alone, 100% of the answers are good on every")
    assert (page.step.screen, page.step.query["also"]) == ("tasks", ["faithfulness"])

    draw_audits(admin, "run", 50, RUBRICS, seed=1)
    sit("r1", mode="audit").grade_all(lambda key: "fail" if int(key[1:]) % 5 == 0 else "pass")
    assert report_run(admin, "run").all_rubrics_corrected.value is None
    assert page_of(admin).step.text == "Finish the audit on Faithfulness: 50 items are left."
    second = sit("r1", mode="audit", rubric="faithfulness")
    graded = second.grade_all(lambda key: "fail" if int(key[1:]) % 5 == 1 else "pass")
    corrected = report_run(admin, "run").all_rubrics_corrected
    assert corrected.value == pytest.approx(np.mean([int(key[1:]) % 5 > 1 for key in graded]))
    assert (corrected.n, corrected.low < 0.6 < corrected.high < 0.8) == (50, True)
    page = page_of(admin)
    assert page.good[1] == "That rests on people's grades of 50 of the 200 answers."
    assert page.trust[0].startswith("No on Correctness: judge@1 differs from people")
    assert page.step.screen == "improve"


def test_peoples_tags_and_notes_come_first_and_lead_to_their_answers(admin):
    rows = [rated(n, (True, False)) for n in range(6)]
    rows += [rated(6, (True, True), (False,), causes=["retrieval_miss"], note="Wrong file.")]
    rows += [rated(7, (True, True), (False,), causes=["retrieval_miss"])]
    rows += [rated(8, (True, True), (False,), note="Too curt.")]
    rows += [rated(9, (True, True), (True,), causes=["refusal"], note="Fine, though.")]
    load(admin, rows)
    causes = page_of(admin).causes
    titles = [
        "Retrieval miss",
        "Failed with a note",
        "Retrieved but unfaithful",
        "Faithful but wrong",
    ]
    assert [each.title for each in causes] == titles
    assert causes[0].extent == "People said so of 2 of the 4 answers that they graded."
    assert causes[0].advice.startswith("Layer: Retrieval.")
    assert causes[0].example.endswith("A reviewer wrote: “Wrong file.”")
    lists = (find_answers(admin, Filters(Selection("run"), short_on=e.query["of"])) for e in causes)
    assert [len(each.answer_ids) for each in lists] == [2, 1, 6, 3]


def test_a_figure_from_part_of_a_run_is_not_given_as_the_runs(admin):
    load(admin, [rated(n, (True, True) if n < 5 else ()) for n in range(20)])
    page = page_of(admin)
    assert page.good[0].startswith("That is not known yet. The judge has scored only 5 of the 20")
    assert page.step.screen == "judge"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_conclusions_fit_one_printed_page(admin, page, language):
    long = {"en": "a long remark that goes on ", "zh": "一条很长很长的备注"}[language] * 60
    name = long[:60].strip()
    for run, judge in ((name, "one"), ("run", "other")):
        rows = [
            rated(
                n,
                (n % 3, n % 2) if n < 30 else (),
                (n % 4,),
                causes=[f"{name[:20]}{n % 3}"],
                note=long,
            )
            | {"question": f"{n}{long}", "answer": f"{run}{long}"}
            for n in range(40)
        ]
        for each in rows:
            each["verdicts"] = [verdict | {"judge": judge} for verdict in each["verdicts"]]
        load(admin, rows, run, set_name="set")
    page.set_content(html_report(admin, "run", language, baseline=name))
    first, second = (
        each.get_textpage().get_text_range()
        for each in list(pypdfium2.PdfDocument(page.pdf(format="A4")))[:2]
    )
    assert all(f"{number}. " in first for number in range(1, 6))
    assert second.startswith({"en": "The detail", "zh": "详细结果"}[language])


@pytest.mark.parametrize(
    ("language", "joined"), [("en", "3 answers. People have"), ("zh", "3 条。这个数字")]
)
def test_sentences_are_joined_as_their_language_writes_them(screen, admin, language, joined):
    load(admin, [row(n) for n in range(3)])
    assert any(joined in each.value for each in screen("results", language).markdown)
