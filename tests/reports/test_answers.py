from datetime import UTC, datetime

import pytest

from evalcore.domain.user_ratings import RatingScale
from evalcore.workflows.judging import batches
from evalcore.workflows.judging.batches import Batch
from evalcore.workflows.judging.rubric_list import rubrics_for
from evalcore.workflows.reports import answer_table, wording
from evalcore.workflows.reports.answer_table import Filters, Search
from evalcore.workflows.reports.coverage import sources
from evalcore.workflows.reports.one_page import one_page
from evalcore.workflows.reports.report import report_run
from evalcore.workflows.review.filtering import Selection, save_selection
from evalcore.workflows.review.keeping import send_answers_to_set
from evalcore.workflows.transfer import exports
from tests.support.judging import add_run, answer, by_comparing, finished
from tests.support.llm_server import LLMServer, verdict
from tests.support.review_samples import load, row
from tests.support.rows import rows_of


def at(day):
    return datetime(2026, 11, day, tzinfo=UTC).replace(tzinfo=None)


@pytest.fixture
def traffic(admin):
    """Asked on 1 to 4 November, so that the first is a week before the others."""
    rows = [
        row(0, "fail", question="怎么申请退款？", user_rating=0, metadata={"tags": ["vip", "app"]}),
        row(1, answer="ＲＥＦＵＮＤ in 7 days (50%)", user_rating=0, metadata={"a/b": 7}),
        row(2, question="Refunds?", user_rating=1, blind={"Li": "fail"}, category="pay"),
        row(3, "unjudged", metadata={"tags": "app"}),
    ]
    load(admin, [each | {"asked_at": f"2026-11-0{n + 1}T09:00Z"} for n, each in enumerate(rows)])


def keys(admin, search=None, **ratings):
    asked = Selection("run", **ratings)
    found = answer_table.find_answers(admin, Filters(asked, search or Search())).answer_ids
    return " ".join(e.key for e in answer_table.lines_of(admin, asked, found, with_ratings=False))


@pytest.mark.usefixtures("traffic")
def test_each_filter_finds_its_answers_latest_first(admin):
    searches = {
        Search(): "a3 a2 a1 a0",
        Search("refund"): "a2 a1",
        Search("退款"): "a0",
        Search("（50%） Days"): "a1",
        Search(".* ' $run"): "",
        Search("A3"): "a3",
        Search("refund", "down", at(2), at(3)): "a1",
        Search(rating="up"): "a2",
        Search(rating="none"): "a3",
        Search(category="pay"): "a2",
        Search(metadata=(("tags", "app"),)): "a3 a0",
        Search(metadata=(("tags", "app"), ("tags", "vip"))): "a0",
        Search(metadata=(("a/b", "7"),)): "a1",
    }
    assert {each: keys(admin, each) for each in searches} == searches
    assert keys(admin, Search(rating="down"), verdict="pass") == "a1"
    assert keys(admin, verdict="unscored") == "a3"
    assert keys(admin, human="fail") == keys(admin, show="disagreements") == "a2"
    assert keys(admin, human="ungraded") == "a3 a1 a0"
    assert answer_table.metadata_values(admin, "run", "tags") == {"app": 2, "vip": 1}


@pytest.mark.usefixtures("traffic")
def test_a_filter_sees_a_grade_given_since_it_last_ran(admin, sit):
    assert keys(admin, human="pass") == ""
    sit("Wu", answers=("a1",)).grade("pass")
    assert keys(admin, human="pass") == "a1"


@pytest.mark.usefixtures("traffic")
def test_a_selection_is_reviewed_exported_and_kept(admin, sit):
    ids = answer_table.find_answers(
        admin, Filters(Selection("run"), Search(rating="down"))
    ).answer_ids
    assert sit("Wu", saved=save_selection(admin, "run", ids)).skip_all() == ["a1", "a0"]
    exported = rows_of(exports.export_answers(admin, "run", ids, "jsonl").content)
    assert [each["answer_id"] for each in exported] == ["a0", "a1"]
    assert send_answers_to_set(admin, "run", ids[:1], "kept") == ["Drafts added to “kept”: 1."]
    assert send_answers_to_set(admin, "run", ids, "kept")[1].endswith("has them: 1.")
    kept = rows_of(exports.export_questions(admin, "kept", "draft").file.content)
    assert [each["metadata"]["from_answer"] for each in kept] == ["a1", "a0"]


@pytest.mark.usefixtures("traffic")
def test_results_go_by_week_and_against_users_ratings(admin):
    report = report_run(admin, "run", by=["week"])
    weeks = {week: each["correctness"] for week, each in report.breakdowns["week"].metrics.items()}
    assert {w: (e.value, e.n) for w, e in weeks.items()} == {
        "2026-10-26": (0, 1),
        "2026-11-02": (1, 2),
    }
    found = report.rating_agreement["correctness"]
    shares = found.agreement.value, found.passes_liked.value, found.passes_disliked.value
    # A quarter of the run has no verdict, so only the two pass rates are safe from picking.
    assert shares == (None, 1, 0.5)
    load(admin, [row(3, metadata={"tags": "app"})])
    assert report_run(admin, "run").rating_agreement["correctness"].agreement.value == 2 / 3


@pytest.mark.parametrize(
    ("lowest", "highest", "rating", "shown"),
    [
        (0, 1, 1, "▲ Thumbs up"),
        (0, 0, 0, "▼ Thumbs down"),
        (-1, 1, 0, "0"),
        (1, 5, 1, "▼ 1"),
        (1, 5, 3, "3"),
        (0, 10, 9, "▲ 9"),
    ],
)
def test_a_rating_is_read_on_its_runs_scale(lowest, highest, rating, shown):
    assert RatingScale(lowest, highest).shown(rating) == shown


def test_a_run_with_no_golden_answers_offers_the_rubrics_that_need_none(admin, screen):
    add_run(admin, [{"question": "Refunds?", "answer": "Yes.", "contexts": ["Refunds: yes."]}])
    offered = ["faithfulness", "relevancy", "answer_relevancy", "context_relevancy", "pairwise"]
    assert sorted(rubrics_for(admin, "v1")) == sorted(offered)
    assert "need: faithfulness, " in batches.preview(admin, Batch("v1", None)).warnings[-1]
    assert screen("answers").query_params["rubric"] in ("faithfulness", ["faithfulness"])


def test_only_a_random_sample_speaks_for_a_run_that_is_judged_in_part(admin):
    add_run(admin, [answer(n) for n in range(200)])
    wrong = answer_table.find_answers(
        admin, Filters(Selection("v1", answers=tuple(f"a{n}" for n in range(1, 200, 2))))
    )
    picked = save_selection(admin, "v1", wrong.answer_ids)
    with LLMServer(by_comparing) as server:

        def judge(**part):
            is_scale = "rubrics" in part
            server.script = (lambda _: verdict("2")) if is_scale else by_comparing
            job = finished(admin, batches.start(admin, Batch("v1", server.endpoint, **part)))
            return job.messages, report_run(admin, "v1")

        _, alone = judge(sample=40)
        assert len(server.requests) == alone.metrics["correctness"].n == 40
        assert alone.metrics["correctness"].low < 0.5 < alone.metrics["correctness"].high
        assert "random sample of 40 of the 200" in sources(alone.coverage)[0]
        assert wording.warnings(alone) == []
        said, with_picks = judge(selection=picked)
        assert "do not stand for it" in said[1]
        assert with_picks.metrics["correctness"] == alone.metrics["correctness"]
        (cause,) = one_page(admin, "v1", None, "en", 5).causes
        assert cause.extent.endswith("of the 40 answers in the random sample; 100 found in all.")
        _, with_other = judge(selection=picked, name="other")
        assert with_other.judges == alone.judges
        judge(selection=picked, rubrics=("answer_relevancy",))
        assert one_page(admin, "v1", None, "en", 5).good[0].startswith("That is not known yet")
        server.requests.clear()
        assert judge(sample=200)[1].metrics["correctness"].value == 0.5
        assert 60 < len(server.requests) < 100
