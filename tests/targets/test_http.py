import threading
from urllib.parse import parse_qs, urlsplit

import pytest

from evalcore.domain.answers import Context
from evalcore.domain.errors import InputError, WorkError
from evalcore.targets.registry import described
from tests.support.asking import ask
from tests.support.rag_servers import KEY, Reply, Server

AWKWARD = 'He said "年假" & {{ key }}\n\\ 100%?#'
URL = "http://127.0.0.1/ask"


def http(url, **settings):
    return {"kind": "http", "url": url, "answer_path": "answer", **settings}


def test_a_question_stays_text_in_the_body_and_the_address():
    body = {"messages": [{"content": "{{ question }}"}], "team": "{{ metadata.team }}", "k": 3}
    with Server(lambda request: {"answer": "ok"}) as server:
        ask(http(server.url, body=body), AWKWARD, metadata={"team": "hr"})
        ask(http(server.url + "/?q={{ question }}", method="GET"), AWKWARD)
    posted, got = server.requests
    assert posted.body == {"messages": [{"content": AWKWARD}], "team": "hr", "k": 3}
    assert parse_qs(urlsplit(got.path).query) == {"q": [AWKWARD]}
    assert (got.method, got.body) == ("GET", None)


def test_paths_find_the_answer_and_its_contexts():
    hits = [{"body": "甲", "meta": {"file": "a.pdf"}}, {"body": "乙", "title": "b"}]
    paths = {"contexts_path": "data.hits", "text_path": "body", "source_path": "meta.file"}
    with Server(lambda request: {"choices": [{"text": 7}], "data": {"hits": hits}}) as server:
        answer = ask(http(server.url, answer_path="choices[0].text", **paths))
    assert (answer.text, answer.contexts) == ("7", (Context("甲", "a.pdf"), Context("乙", "b")))
    assert answer.latency_ms > 0


@pytest.mark.parametrize(("sent", "contexts"), [({}, None), ({"sources": []}, ())])
def test_contexts_not_reported_are_not_an_empty_retrieval(sent, contexts):
    with Server(lambda request: {"answer": "", **sent}) as server:
        answer = ask(http(server.url, contexts_path="sources"))
    assert (answer.text, answer.contexts, answer.error) == ("", contexts, None)


def test_the_key_is_a_bearer_token_unless_the_template_places_it():
    with Server(lambda request: Reply(f"no such tenant for {KEY}", 500)) as server:
        failed = ask(http(server.url), key=KEY)
        ask(http(server.url, headers={"X-Api-Key": "{{ key }}"}), key=KEY)
    bearer, placed = (request.headers for request in server.requests)
    assert bearer["Authorization"] == f"Bearer {KEY}"
    assert (placed["X-Api-Key"], placed.get("Authorization")) == (KEY, None)
    assert failed.error == "HTTP 500: no such tenant for ***"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("<html>Sign in</html>", kind="text/html"), "not JSON: <html>Sign in"),
        ({"reply": "x"}, "nothing at “answer”: {'reply': 'x'}"),
        ({"answer": ["x"]}, "not text"),
        ({"answer": "x" * 1_000_001}, "more than 1,000,000 characters"),
        (Reply("x" * 21_000_000), "too long"),
        (Reply("", 302), "HTTP 302"),
    ],
    ids=range(6),
)
def test_a_bad_reply_is_that_questions_error(reply, cause):
    with Server(lambda request: reply) as server:
        answer = ask(http(server.url))
    assert cause in answer.error
    assert answer.text is None


def test_several_keys_are_given_as_one():
    headers = {"X-Id": "{{ keys[0] }}", "X-Secret": "{{ keys[1] }}"}
    with Server(lambda request: Reply(request.headers["X-Secret"], 500)) as server:
        assert ask(http(server.url, headers=headers), key=f"me | {KEY}").error == "HTTP 500: ***"
        with pytest.raises(InputError, match="needs 2 keys"):
            ask(http(server.url, headers=headers), key=KEY)
    assert [(r.headers["X-Id"], r.headers["X-Secret"]) for r in server.requests] == [("me", KEY)]


def test_half_an_emoji_can_be_stored():
    with Server(lambda request: Reply('{"answer": "好\\ud83d"}')) as server:
        assert ask(http(server.url)).text == "好?"


def test_a_slow_reply_times_out():
    done = threading.Event()
    with Server(lambda request: done.wait(30)) as server:
        answer = ask(http(server.url, timeout=0.1))
        done.set()
    assert answer.error == "Timed out after 0.1 s."


def test_a_refused_key_stops_the_run():
    with Server(lambda request: Reply("", 401)) as server, pytest.raises(WorkError, match="key"):
        ask(http(server.url), key=KEY)


def test_a_template_cannot_reach_python():
    with Server(lambda request: {"answer": "ok"}) as server:
        answer = ask(http(server.url, body={"q": "{{ question.__class__.__mro__ }}"}))
    assert answer.error.startswith("SecurityError")
    assert server.requests == []


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ({"kind": "python", "function": "os:getcwd"}, "is one of: baseline, http"),
        (http(URL, key_env="HOME"), "no setting “key_env”"),
        ({"kind": "dify", "ulr": URL}, "no setting “ulr”"),
        ({"kind": "dify"}, "needs “url”"),
        (http("localhost:8000"), "not an http"),
        (http("http://{{ question }}/"), "not an http"),
        (http("http://me:secret@127.0.0.1/"), "Leave the password out"),
        (http(URL + "?api_key=abc"), "“api_key” seems to hold a key"),
        (http(URL, headers={"Authorization": "Bearer abc"}), "seems to hold a key"),
        (http(URL, body={"q": "{{ question }}", "accessToken": "abc"}), "seems to hold a key"),
        (http(URL, body={"q": "{question}"}), "never sends the question"),
        (http(URL, body={"q": "{{ query }}"}), "but not “query”"),
        (http(URL, body={"q": "{{ question"}), "cannot be read"),
        (http(URL, answer_path="$.answer"), "is not a path"),
        (http(URL, answer_path=None), "Give the path"),
        (http(URL, timeout=0), "“timeout” is not valid"),
        ({"kind": "baseline", "chunk_size": 50, "overlap": 50}, "overlap must be smaller"),
    ],
)
def test_a_bad_description_is_refused_with_its_cause(description, cause):
    with pytest.raises(InputError, match=cause):
        described(description)
