"""A grade does not wait for an import, and the import is still all or nothing."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from evalcore.domain.errors import WorkError
from evalcore.workflows.admin.integrity import check_workspace
from evalcore.workflows.transfer import import_job
from tests.support.review_samples import exported, grades_of, load, row


@pytest.fixture
def importing(admin, monkeypatch):
    """Holds an import just before it commits, with all of its rows written."""
    written, go_on = threading.Event(), threading.Event()

    @contextmanager
    def hold(rows, *, fail=False, **options):
        def reached(step, *, of):
            if step == of:
                written.set()
                assert go_on.wait(60), "the grade waited for the import"
                if fail:
                    raise WorkError("The disk is full.")

        monkeypatch.setattr(import_job, "reached", reached)
        with ThreadPoolExecutor(1) as pool:
            done = pool.submit(load, admin, rows, **options)
            assert written.wait(60)
            yield
            go_on.set()
            done.result()

    load(admin, [row(0), row(1)])
    return hold


def test_grades_are_given_and_undone_while_the_same_run_is_imported_into(admin, sit, importing):
    with importing([row(0, blind={"two": "fail"}), row(2)]):
        one = sit("one")
        assert one.grade_all() == ["a0", "a1"]
        assert one.undo() == "Undone."
        assert list(exported(admin)) == ["a0", "a1"]
    found = {key: sorted(grades_of(each)) for key, each in exported(admin).items()}
    assert found == {"a0": [("one", "pass", False), ("two", "fail", True)], "a1": [], "a2": []}
    assert check_workspace(admin) == []


def test_an_import_that_fails_takes_no_grade_along(admin, sit, importing):
    with pytest.raises(WorkError), importing([row(2)], fail=True):
        sit("one").grade("fail")
    found = {key: grades_of(each) for key, each in exported(admin).items()}
    assert found == {"a0": [("one", "fail", False)], "a1": []}


def test_a_grade_does_not_pass_to_the_answer_that_was_replacing_its_own(admin, sit, importing):
    with importing([row(0, answer="never")], replace=True):
        assert sit("one").grade("pass") == "a0"
    assert (exported(admin)["a0"]["answer"], grades_of(exported(admin)["a0"])) == ("never", [])
    assert check_workspace(admin) == []
