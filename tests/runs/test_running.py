import threading
from dataclasses import replace

import pytest

from evalcore.domain.answers import Answer
from evalcore.domain.errors import ForbiddenError, InputError, NotFoundError
from evalcore.runtime import jobs
from evalcore.workflows.admin.integrity import check_workspace
from evalcore.workflows.models.endpoints import save_endpoint
from evalcore.workflows.reports.report import report_run
from evalcore.workflows.review import audits
from evalcore.workflows.runs import recording, run_list, systems
from evalcore.workflows.transfer import exports
from evalcore.workflows.transfer.question_import import import_questions
from tests.support.judging import add_run, by_comparing, finished, judged
from tests.support.llm_server import LLMServer
from tests.support.product import wait_for
from tests.support.rag_servers import KEY, Reply, Server
from tests.support.rows import jsonl, rows_of
from tests.support.runs import add_set, question, row

OURS = {"kind": "http", "name": "ours"}


@pytest.fixture(autouse=True)
def _doors(admin):
    add_set(admin, 4)


def door_of(request):
    return int(request.body["question"].split()[-1].rstrip("?"))


def right(request):
    return {"answer": f"code {7000 + door_of(request)}"}


def connect(admin, server, key=KEY):
    description = {"kind": "http", "url": server.url, "answer_path": "answer", "concurrency": 1}
    systems.save_system(admin, "ours", description, key)


def run(caller, description, name="r", set_name="doors"):
    return finished(caller, systems.start_run(caller, name, set_name, description))


def test_the_baseline_records_its_version_settings_and_latency(admin):
    job = run(admin, {"kind": "baseline", "chunk_size": 100})
    ((made, progress),) = run_list.list_progress(admin)
    report = report_run(admin, "r")
    assert job.messages == ("“r” has answers to 4 of the 4 questions of doors@1.",)
    assert (made.config["chunk_size"], progress.version) == (100, 1)
    assert report.metrics["mrr@5"].value == 1
    assert report.latency_ms["p95"] >= report.latency_ms["median"] >= 0


def test_a_failure_counts_against_the_system_until_it_is_asked_again(admin):
    flaky = Server(lambda request: Reply("busy", 503) if door_of(request) == 2 else right(request))
    with flaky as server, LLMServer(by_comparing) as llm:
        connect(admin, server)
        assert "1 failed" in run(admin, OURS).messages[-1]
        judged(admin, llm.endpoint, "r")
        before = report_run(admin, "r").metrics
        server.script = right
        run(admin, OURS)
        unjudged = report_run(admin, "r").metrics
        judged(admin, llm.endpoint, "r")
    assert [door_of(request) for request in server.requests] == [0, 1, 2, 3, 2]
    assert [before[m].value for m in ("errors", "exact_match", "correctness")] == [0.25, 0.75, 0.75]
    assert "hit_rate@5" not in before
    assert (unjudged["exact_match"].value, unjudged["correctness"].n) == (1, 3)
    assert report_run(admin, "r").metrics["correctness"].n == 4
    assert check_workspace(admin) == []


def test_a_graded_failure_stands(admin):
    plan = recording.open_run(admin, "r", "doors", {"kind": "python"})
    first, second, *_ = plan.questions
    recording.save_answers(admin, "r", {first: Answer(error="down"), second: Answer("kept")})
    (failed, _) = rows_of(exports.export_reviews(admin, "r").file.content)
    grade = {"reviewer": "reviewer-1", "rubric": "correctness", "label": "fail"}
    add_run(admin, [failed | {"grades": [grade]}], "r")
    recording.save_answers(admin, "r", {first: Answer("late"), second: Answer("again")})
    rows = rows_of(exports.export_reviews(admin, "r").file.content)
    assert [(each.get("error"), each.get("answer")) for each in rows] == [
        ("down", None),
        (None, "kept"),
    ]
    assert len(recording.open_run(admin, "r", "doors", {"kind": "python"}).questions) == 2


def test_a_stopped_run_resumes_on_its_own_version(admin):
    go_on = threading.Event()
    with Server(lambda request: go_on.wait(60) and right(request)) as server:
        connect(admin, server)
        job = systems.start_run(admin, "r", "doors", OURS)
        wait_for(lambda: server.requests)
        with pytest.raises(InputError, match="running already"):
            systems.start_run(admin, "r", "doors", {"kind": "baseline"})
        jobs.cancel(admin, job.id)
        go_on.set()
        assert finished(admin, job).state == "cancelled"
        assert report_run(admin, "r").unasked == 3
        import_questions(admin, jsonl(question(9)), "doors", approve=True)
        run(admin, OURS)
    assert [door_of(request) for request in server.requests] == [0, 1, 2, 3]


def test_a_refused_key_stops_the_run_and_is_not_the_systems_failure(admin):
    with Server(lambda request: Reply("", 401)) as server:
        connect(admin, server)
        job = run(admin, OURS)
    assert (job.state, len(server.requests)) == ("failed", 1)
    assert recording.progress_of(admin, "r").answers == 0
    assert run(admin, {"kind": "baseline"}).state == "done"


def test_one_run_is_one_system_on_one_version(admin):
    run(admin, {"kind": "baseline"})
    add_run(admin, [row(0)], "imported", "doors")
    import_questions(admin, jsonl(question(9)), "doors", approve=True)
    run(admin, {"kind": "baseline"}, "second")
    for name, set_name, settings, cause in (
        ("r", "doors", {"top_k": 3}, r"other settings \(top_k\)"),
        ("r", "doors@2", {}, "is on doors@1"),
        ("imported", "doors", {}, "was imported"),
    ):
        with pytest.raises(InputError, match=cause):
            run(admin, {"kind": "baseline", **settings}, name, set_name)
    assert "Nothing was left" in run(admin, {"kind": "baseline", "timeout": 5}).messages[1]
    with pytest.raises(InputError, match="does not have that question"):
        recording.save_answers(admin, "r", {-1: Answer("x")})


def test_the_server_calls_only_what_an_admin_saved(admin):
    expert = replace(admin, role="expert")
    with Server(right) as ours, Server(right) as other, LLMServer(lambda request: "hi") as llm:
        connect(admin, ours)
        save_endpoint(admin, "llm", llm.endpoint, "sk-0123456789")
        with pytest.raises(ForbiddenError):
            connect(expert, other)
        for description in (
            {"kind": "http", "url": other.url, "answer_path": "answer"},
            {"kind": "chat", "model": "m", "base_url": other.url},
            {"kind": "python", "function": "os:getcwd"},
        ):
            with pytest.raises(InputError, match="started by a command"):
                run(expert, description)
        run(expert, OURS | {"url": other.url})
        chat = {"kind": "chat", "name": "llm", "base_url": other.url}
        assert systems.try_question(expert, chat, "Hello?").text == "hi"
        assert other.requests == []
        seen = systems.list_systems(admin)["ours"]
        systems.save_system(admin, "ours", seen | {"url": other.url}, seen=seen, delete_key=True)
        systems.try_question(expert, OURS, "Door 1?")
    assert ours.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert llm.requests[0].key == "sk-0123456789"
    assert "Authorization" not in other.requests[0].headers
    assert KEY not in repr([systems.list_systems(admin), run_list.list_progress(admin)])
    systems.remove_system(admin, "ours")
    with pytest.raises(NotFoundError):
        systems.try_question(expert, OURS, "Door 1?")


def test_two_quick_starts_are_one_run(admin):
    go_on = threading.Event()
    with Server(lambda request: go_on.wait(60) and right(request)) as server:
        connect(admin, server)
        first, second = (systems.start_run(admin, "r", "doors", OURS) for _ in range(2))
        go_on.set()
        assert finished(admin, first).id == second.id
    assert len(server.requests) == 4


def test_a_run_that_always_fails_says_so_and_counts_its_retries(admin):
    def retries():
        progress = recording.progress_of(admin, "r")
        return progress.retryable, progress.failed_again

    with Server(lambda request: {"no": "answer"}) as server:
        connect(admin, server)
        job = run(admin, OURS)
        assert (job.state, job.failed, retries()) == ("failed", 4, (4, 0))
        run(admin, OURS)
        assert retries() == (4, 4)
    audits.draw_audit(admin, "r", 2)
    assert retries() == (0, 0)
    assert systems.can_resume(admin, OURS)
    systems.remove_system(admin, "ours")
    assert not systems.can_resume(admin, OURS)


def test_a_system_and_its_key_are_never_replaced_unseen(admin):
    with Server(right) as ours, Server(right) as other:
        connect(admin, ours)
        with pytest.raises(InputError, match="is taken"):
            connect(admin, other)
        seen = systems.list_systems(admin)["ours"]
        moved = seen | {"url": other.url}
        with pytest.raises(InputError, match="Type the key for the new address"):
            systems.save_system(admin, "ours", moved, seen=seen)
        assert systems.has_key(admin, "ours")
        systems.save_system(admin, "ours", moved, seen=seen, delete_key=True)
        assert not systems.has_key(admin, "ours")
        with pytest.raises(InputError, match="Someone else has just changed"):
            systems.save_system(admin, "ours", seen | {"timeout": 5}, seen=seen)


def test_a_system_that_takes_no_history_is_refused_before_a_run_is_made(admin):
    history = [{"role": "user", "content": "Hello"}]
    import_questions(admin, jsonl(question(9, history=history)), "doors", approve=True)
    with Server(right) as server:
        connect(admin, server)
        saved = systems.list_systems(admin)["ours"]
        with pytest.raises(InputError, match=r"1 follow-up needs. Put \{\{ history"):
            run(admin, OURS)
        with pytest.raises(InputError, match="1 follow-up needs"):
            systems.check_can_ask(admin, "doors", saved)
        assert (server.requests, run_list.list_progress(admin)) == ([], [])

        body = {"question": "{{ question }}", "history": "{{ history }}"}
        systems.save_system(admin, "ours", saved | {"body": body}, seen=saved)
        assert run(admin, OURS).state == "done"
    assert [request.body["history"] for request in server.requests] == [[], [], [], [], history]


def test_a_run_resumes_once_its_function_is_known_to_take_a_history(admin):
    config = {"kind": "python", "function": "app:ask"}
    first, *others = recording.open_run(admin, "r", "doors", config).questions
    recording.save_answers(admin, "r", {first: Answer("code")})
    plan = recording.open_run(admin, "r", "doors", config | {"history": True})
    assert list(plan.questions) == others


def test_only_an_admin_samples_an_address_and_a_saved_key_stays_with_its_own(admin):
    with Server(right) as server:
        connect(admin, server)
        request = {"kind": "http", "url": server.url}
        sample = systems.sample_reply(admin, request, "Door 1?", saved="ours")
        with pytest.raises(InputError, match="only to the address"):
            systems.sample_reply(admin, request | {"url": f"{server.url}/x"}, "1", saved="ours")
        with pytest.raises(ForbiddenError):
            systems.sample_reply(replace(admin, role="expert"), request, "Door 1?")
    assert sample.answers == {"answer": "code 7001"}
    assert [each.headers["Authorization"] for each in server.requests] == [f"Bearer {KEY}"]
