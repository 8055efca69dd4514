"""A job that ends while a page is being drawn."""

import threading

from evalcore.runtime import jobs
from evalcore.runtime.caller import owner
from evalcore.web import job_panel
from tests.support.product import wait_for


def test_a_page_that_may_have_read_half_a_jobs_work_goes_on_watching_it(
    screen, workspace, monkeypatch
):
    visitor, may_end, begin_page = owner(workspace), threading.Event(), job_panel.begin_page
    job = jobs.start(visitor, "import", "Reading the file", lambda _: may_end.wait() and [])

    def begin_and_end_the_job():
        begin_page()
        may_end.set()
        wait_for(lambda: jobs.status(visitor, job.id).state == "done")

    monkeypatch.setattr(job_panel, "begin_page", begin_and_end_the_job)
    app = screen("import")
    assert [bar.proto.text for bar in app.get("progress")] == ["Reading the file"]
    assert not app.success

    app.run()
    assert not app.get("progress")
    assert "Done: Reading the file" in app.success[0].value
