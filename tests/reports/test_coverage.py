"""A figure says which judge it is from and how much of the run it covers, and its links agree."""

from dataclasses import replace
from urllib.parse import parse_qs

from evalcore.domain.rubrics import Rubric, Wording
from evalcore.judges.rubrics import BUILT_IN
from evalcore.store import rubrics
from evalcore.workflows.agreement.report_card import measure_agreement
from evalcore.workflows.judging.rubric_edits import create_rubric
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports import comparison_wording, wording
from evalcore.workflows.reports.html_report import html_report
from evalcore.workflows.reports.report import compare_runs, report_run
from evalcore.workflows.reports.trend import pin_baseline, pinned_baseline
from evalcore.workflows.review.audits import draw_audit
from evalcore.workflows.review.labels import label_table
from evalcore.workflows.runs.run_list import list_runs
from tests.support.judging import add_run, judged
from tests.support.llm_server import LLMServer, error, verdict
from tests.support.runs import question, row

SEES = ("question", "answer")
TONE = Rubric(
    "tone",
    "labels",
    ("warm", "cold"),
    (),
    SEES,
    SEES,
    {"en": Wording("Tone", "How does it sound?")},
)


def answers(numbers, text):
    return [question(n, answer=f"{text} {n}", answer_id=f"a{n}") for n in numbers]


def links(app):
    assert not app.exception
    found = (each.proto for each in app.get("page_link"))
    return {each.label: parse_qs(each.query_string) for each in found}


def tables_of(app):
    return " ".join(each.proto.body for each in app.get("html"))


def test_a_judge_whose_calls_all_failed_displaces_none(admin, screen):
    rows = [*(row(n, right=n > 0) for n in range(4)), question(4, error="502")]
    add_run(admin, rows, "v1", "doors")
    add_run(admin, rows, "v0", "doors")
    with LLMServer(lambda request: error(400)) as llm:
        judged(admin, llm.endpoint, name="j")
    assert report_run(admin, "v1").judges == {"correctness": "j@1"}
    with LLMServer(lambda request: verdict("fail")) as llm:
        judged(admin, replace(llm.endpoint, model="other"), name="j")
    assert report_run(admin, "v1").judges == {"correctness": "j@3"}

    app = screen("results", run="v1")
    assert "rubric=correctness&amp;judge=j&amp;k=5&amp;of=correctness" in tables_of(app)
    next(box for box in app.selectbox if box.label == "Judge").select("j@1").run()
    said = " ".join(each.value for each in app.markdown)
    assert "By the judge alone, 60% of the answers" in said.replace("\\", "")
    assert "nobody has checked" in said
    assert "judge=j%401&amp;k=5&amp;of=correctness" in tables_of(app)
    listed = screen("answers", run="v1", judge="j@1", of="correctness").dataframe[0].value
    assert len(listed) == 2
    for view in ("metrics", "categories", "flips", "trend"):
        assert not screen("compare", run="v1", base="v0", judge="j@3", view=view).exception
    assert not screen("compare", run="v1", base="v0", judge="j@1").warning


def test_each_rival_keeps_its_pairs_and_unjudged_pairs_are_counted(admin, sit, screen):
    for name, count in (("first", 6), ("second", 6), ("new", 2)):
        add_run(admin, answers(range(count), name), name, "doors")
    with LLMServer(lambda request: verdict("tie")) as llm:
        judged(admin, llm.endpoint, "new", rubrics=("pairwise",), against="first")
        draw_audit(admin, "new", 2, "pairwise")
        sit("one", "new", rubric="pairwise", mode="audit").grade_all(lambda key: "tie")
        judged(admin, llm.endpoint, "new", rubrics=("pairwise",), against="second")
    table = label_table(admin, "new", "pairwise")
    assert table.items["against"].tolist() == ["first", "second"] * 2
    card = measure_agreement(admin, "new", "pairwise")
    assert (card.n, card.covers) == (2, "reviewed")

    add_run(admin, answers(range(2, 6), "new"), "new", "doors")
    with LLMServer(lambda request: error(400)) as llm:
        judged(admin, llm.endpoint, "new", rubrics=("pairwise",), against="first", name="down")
    for rival in ("first", "second"):
        wins = compare_runs(admin, rival, "new").pairwise
        assert (wins.ties, wins.unscored) == (2, 4)
    query = links(screen("compare", run="new", base="first"))
    assert query["Have a judge compare the answers side by side"]["against"] == ["first"]


def test_a_partly_judged_run_is_flagged_wherever_it_is_shown(admin):
    add_run(admin, [row(n) for n in range(60)], "base", "doors")
    add_run(admin, [*map(row, range(8)), *answers(range(8, 60), "code")], "new", "doors")
    flag = "Only 8 of the 60 answers of “new” are scored on"
    assert flag in wording.warnings(report_run(admin, "new"))[-1]
    assert flag in comparison_wording.differences(compare_runs(admin, "base", "new"))[0]
    assert flag in html_report(admin, "new")


def test_named_labels_are_counted(admin, screen):
    create_rubric(admin, TONE)
    said = [{"judge": "j", "rubric": "tone", "label": each} for each in ("warm", "warm", "cold")]
    add_run(admin, [row(n, verdicts=said[n : n + 1]) for n in range(4)])
    report = report_run(admin, "v1")
    warm = report.labels["tone"]["warm"]
    assert (warm.value, warm.n, report.coverage["tone"].due) == (2 / 3, 3, 4)
    assert wording.interval(warm) == "0.208 – 0.939"
    shown = " ".join(each.proto.body for each in screen("results").get("html"))
    for page in (shown, html_report(admin, "v1")):
        assert all(text in page for text in ("Tone · Share", "0.208 – 0.939", "3 / 4"))
    assert "rubric=tone&amp;judge=j&amp;verdict=cold" in shown


def test_a_mean_leads_to_the_rubric_behind_it(admin, screen):
    scored = {"judge": "scorer", "rubric": "answer_relevancy", "label": "1"}
    add_run(admin, [row(0, verdicts=[*row(0)["verdicts"], scored])])
    query = "rubric=answer_relevancy&amp;judge=scorer&amp;k=5&amp;of=answer_relevancy_mean"
    assert query in tables_of(screen("results"))


def test_a_teams_own_rubric_does_not_get_the_role_of_its_namesake(admin):
    own = replace(
        BUILT_IN["correctness"], wording={"en": Wording("Spelling", "Is it spelt right?")}
    )
    with admin.db.write() as sql:
        rubrics.add(sql, replace(own, traits=TONE.traits), admin.name)
    add_run(admin, [row(n) for n in range(3)])
    assert "correct." not in " ".join(wording.headline(report_run(admin, "v1")))
    assert wording.leading(["correctness", "token_f1"], list_rubrics(admin)) == "token_f1"


def test_a_colleagues_pin_is_not_replaced_unseen(admin, screen):
    for name in ("theirs", "mine", "new"):
        add_run(admin, [row(0)], name, "doors")
    set_id, app = list_runs(admin)[0].set_id, screen("compare")
    pin_baseline(admin, set_id, "theirs")
    for expected in ("theirs", "mine"):
        next(button for button in app.button if button.label == "Pin the baseline").click().run()
        assert pinned_baseline(admin, set_id).name == expected
        assert bool(app.error) == (expected == "theirs")
