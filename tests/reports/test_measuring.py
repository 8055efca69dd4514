"""Large runs: scoring in other processes, ahead of time, and what is shown meanwhile."""

import pytest

from evalcore.domain.errors import WorkError
from evalcore.runtime import jobs
from evalcore.workflows.reports import measuring, scorers
from evalcore.workflows.reports.measuring_ahead import Lookout
from evalcore.workflows.reports.one_page import headline, one_page
from evalcore.workflows.reports.report import report_run
from evalcore.workflows.reports.scope import default_names
from evalcore.workflows.transfer.answer_import import import_answers
from tests.support.product import wait_for
from tests.support.row_counts import rows_by_table
from tests.support.rows import jsonl
from tests.support.runs import row


def add(admin, run, numbers):
    import_answers(admin, jsonl(*(row(n, right=n % 3 > 0, rank=n % 4) for n in numbers)), run)


def test_a_large_run_gets_the_same_scores_from_other_processes(admin, monkeypatch):
    add(admin, "here", range(30))
    add(admin, "there", range(30))
    expected = report_run(admin, "here").metrics
    monkeypatch.setattr(measuring, "_BATCH", 7)
    monkeypatch.setattr(scorers, "reply", None)
    assert report_run(admin, "there").metrics == expected
    assert expected["hit_rate@5"].value == pytest.approx(22 / 30)


def test_a_scoring_process_that_dies_is_reported(admin, monkeypatch, tmp_path):
    add(admin, "run", range(3))
    (script := tmp_path / "dies.py").write_text("import os\nreply = lambda *_: os._exit(9)\n")
    with monkeypatch.context() as dying:
        dying.setattr(measuring, "_BATCH", 1)
        dying.setattr(scorers, "__file__", str(script))
        with pytest.raises(WorkError, match="Start it again"):
            report_run(admin, "run")
    assert report_run(admin, "run").metrics["hit_rate@5"].n == 3


def test_the_headline_needs_no_scores_and_is_the_one_that_the_page_ends_with(admin):
    add(admin, "run", range(30))
    early = headline(admin, "run", "en", None)
    assert early[0].startswith("By the judge alone, 67% of the answers are good")
    assert "scores" not in rows_by_table(admin.db)
    assert one_page(admin, "run", None, "en", 5).good == early


def test_the_server_measures_a_large_run_once_it_has_stopped_growing(admin, monkeypatch):
    monkeypatch.setattr(measuring, "_QUICK", 2)
    lookout = Lookout(admin.workspace)
    for numbers in (range(3), range(3, 5)):
        lookout.look()
        add(admin, "run", numbers)
    lookout.look()
    assert jobs.recent(admin) == []
    lookout.look()
    wait_for(lambda: jobs.recent(admin)[0].state == "done")
    assert measuring.start_measuring(admin, "run", default_names()) is None


def test_the_server_does_not_start_again_what_someone_has_stopped(admin, monkeypatch):
    monkeypatch.setattr(measuring, "_QUICK", 0)
    monkeypatch.setattr(measuring, "measure", lambda db, run, names, job: job.stop.wait(60))
    add(admin, "run", range(3))
    lookout = Lookout(admin.workspace)
    lookout.look()
    lookout.look()
    jobs.cancel(admin, jobs.recent(admin)[0].id)
    lookout.look()
    assert len(jobs.recent(admin)) == 1
