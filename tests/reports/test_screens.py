import pytest

from evalcore.runtime import jobs
from evalcore.workflows.reports import measuring
from evalcore.workflows.runs import recording, systems
from tests.support.judging import add_run
from tests.support.product import wait_for
from tests.support.runs import add_set, row

MARKUP = "<img src=x> ![x](http://127.0.0.1/x)"


def html_of(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def exposures(caller):
    with caller.db.read() as sql:
        return sql.value("SELECT count(DISTINCT answer_id) FROM exposures")


@pytest.fixture
def two_runs(admin):
    for name, wrong in (("base", 0), ("new", 7)):
        more = {"category": MARKUP, "answer": MARKUP}
        rows = [row(n, right=n >= wrong, user_rating=n, **more) for n in range(10)]
        add_run(admin, rows, name, "doors")


@pytest.mark.usefixtures("two_runs")
def test_only_the_views_that_list_answers_spoil_blindness(admin, screen):
    for page, view in (
        ("results", "groups"),
        ("results", "ratings"),
        ("compare", "metrics"),
        ("compare", "categories"),
    ):
        shown = html_of(screen(page, "zh", view=view))
        assert "<table" in shown
        assert "<img" not in shown
        assert "door 0" not in shown
    assert screen("compare", view="trend").get("vega_lite_chart")
    assert exposures(admin) == 0
    assert len(screen("answers").dataframe[0].value) == 10
    assert exposures(admin) == 0
    # This address is from the first release.
    app = screen("results", view="worst", of="correctness", by="category", group=MARKUP)
    assert (list(app.dataframe[0].value["answer"]), exposures(admin)) == ([MARKUP] * 7, 7)
    assert "door 6" in html_of(screen("compare", view="flips"))
    assert exposures(admin) == 14
    # The overview quotes one failed answer for each cause, which is one of those seen above.
    assert "<img" not in html_of(screen("results", "zh"))
    assert exposures(admin) == 14


@pytest.mark.usefixtures("two_runs")
def test_the_pinned_baseline_comes_before_the_last_run(admin, screen):
    app = screen("compare")
    next(button for button in app.button if button.label == "Pin the baseline").click().run()
    add_run(admin, [row(0)], "newest", "doors")
    assert "“newest” and “base”" in screen("compare").subheader[0].value


def test_an_unfinished_run_is_resumed_by_its_button(admin, screen):
    add_set(admin, 3)
    config = systems.described({"kind": "baseline"}).config()
    recording.open_run(admin, "half", "doors", config)
    assert "no answers yet" in screen("results").info[0].value
    assert "takes two runs" in screen("compare").info[0].value
    app = screen("runs")
    next(button for button in app.button if "3 to ask" in button.label).click().run()
    wait_for(lambda: recording.progress_of(admin, "half").answers == 3)
    assert "3 / 3" in html_of(screen("runs"))


def test_measuring_that_was_stopped_waits_to_be_asked_again(admin, screen, monkeypatch):
    add_run(admin, [row(n) for n in range(3)], "large", "doors")
    monkeypatch.setattr(measuring, "_QUICK", 0)
    with monkeypatch.context() as slowly:
        slowly.setattr(measuring, "measure", lambda db, run, names, job: job.stop.wait(60))
        app = screen("results")
        assert "of the answers are good" in app.markdown[-1].value
        next(button for button in app.button if button.label == "Stop").click().run()
        wait_for(lambda: jobs.recent(admin)[0].state == "cancelled")
    assert "Stopped" in app.run().info[0].value
    assert len(jobs.recent(admin)) == 1
    next(button for button in app.button if button.label == "Measure the rest").click().run()
    wait_for(lambda: jobs.recent(admin)[0].state == "done")
    assert "<table" in html_of(app.run())
