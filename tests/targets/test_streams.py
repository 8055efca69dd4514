import json
from itertools import repeat

import pytest

from evalcore.domain.answers import Context
from evalcore.targets.registry import described
from tests.support.asking import ask
from tests.support.rag_servers import Reply, Server, Streamed, sse

DONE = "data: [DONE]\n\n"
SOURCES = {"sources": [{"text": "甲", "source": "a.md"}]}
CONTEXTS = (Context("甲", "a.md"),)
FIVE, DAYS = sse({"delta": "五"}, {"delta": "天"})


@pytest.fixture(scope="module")
def streamed():
    def asked(*chunks, reply=None, broken=False, kind="text/event-stream", **settings):
        server.script = lambda request: reply or Streamed(chunks, kind, broken)
        usual = {"stream": "sse", "answer_path": "delta", "contexts_path": "sources"}
        return ask({"kind": "http", "url": server.url} | usual | settings)

    with Server(None) as server:
        yield asked


def lines(*events):
    return [json.dumps(event, ensure_ascii=False) + "\n" for event in events]


def openai(text, reason=None):
    return {"choices": [{"delta": {"content": text}, "finish_reason": reason}]}


@pytest.mark.parametrize(
    "chunks",
    [
        [FIVE, DAYS, *sse(SOURCES), DONE],
        [*sse({"sources": ["earlier"]}), FIVE, *sse(SOURCES), DAYS],
        [FIVE, DAYS, DONE, *sse(SOURCES)],
        [": hi\n\n", FIVE, "event: ping\n\n", "data: ping\n\n", "\n", DAYS, *sse(SOURCES), ": x\n"],
        ["event: status\ndata: searching\n\n", FIVE, DAYS, *sse(SOURCES), "data: [DONE]"],
        ["\ufeff", *(each.replace("\n", "\r\n") for each in (FIVE, DAYS, *sse(SOURCES)))],
        [bytes([byte]) for byte in "".join([FIVE, DAYS, *sse(SOURCES)]).encode()],
        ['data: {"delta":\ndata: "五"}\n\n', DAYS, sse(SOURCES)[0].strip()],
        [FIVE, DAYS, *sse({"delta": "五天", "error": None, "code": 0} | SOURCES)],
    ],
    ids=range(9),
)
def test_events_are_joined(streamed, chunks):
    answer = streamed(*chunks)
    assert (answer.text, answer.contexts, answer.error) == ("五天", CONTEXTS, None)


def test_json_lines_are_joined(streamed):
    sent = "\n".join(lines({"delta": "五\u2028"}, {"delta": "天"}, SOURCES)).strip().encode()
    answer = streamed(*(bytes([b]) for b in sent), stream="lines", kind="application/json")
    assert (answer.text, answer.contexts) == ("五\u2028天", CONTEXTS)
    assert answer.first_token_ms is not None


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["病", "病假", "病假五天", "病假五天"], "病假五天"),
        (["哈", "哈", "哈哈"], "哈哈哈哈"),
        (["好\ud83d", "\ude00"], "好😀"),
        ([""], ""),
    ],
    ids=range(4),
)
def test_pieces_as_servers_cut_them(streamed, pieces, text):
    assert streamed(*(f"data: {json.dumps({'delta': p})}\n\n" for p in pieces)).text == text


def test_plain_text_and_named_events(streamed):
    chunks = [f"data: {piece}\n\n" for piece in ("ping", " 1.50", "[1]", "[DONE]")]
    answer = streamed(
        f"event: sources\ndata: {json.dumps(SOURCES['sources'])}\n\n",
        *chunks,
        answer_path="!event && raw",
        contexts_path="event == 'sources' && data",
    )
    assert (answer.text, answer.contexts) == ("ping 1.50[1]", CONTEXTS)


@pytest.mark.parametrize(
    ("chunks", "settings", "cause"),
    [
        ([FIVE], {"broken": True}, "connection broke"),
        ([FIVE, 'data: {"delta": "天\n\n', DONE], {}, "An event is not JSON"),
        ([FIVE, "data: Internal Server Error\n\n", DONE], {}, "not JSON: Internal Server"),
        ([FIVE, "event: error\ndata: 超时\n\n", DONE], {}, "reported an error: 超时"),
        ([FIVE, *sse({"error": {"message": "quota"}}), DONE], {}, "quota"),
        ([FIVE, *sse({"code": 500, "message": "no model"})], {}, "no model"),
        ([FIVE, DAYS], {"end_event": "[DONE]"}, "ended before"),
        (sse(openai("五")), {"answer_path": "choices[0].delta.content"}, "ended before"),
        (
            [*sse(openai("五", "length")), DONE],
            {"answer_path": "choices[0].delta"},
            "short: length",
        ),
        (lines({"delta": "五", "done": False}), {"stream": "lines"}, "ended before"),
        ([*lines({"delta": "五"}), "Traceback\n"], {"stream": "lines"}, "not JSON: Traceback"),
        ([*sse({"text": "五"}), DONE], {}, "nothing at “delta”: {'text': '五'}"),
        (["<html>\nSign in"], {}, "not JSON: <html>"),
        ([], {}, "not JSON"),
        ([FIVE], {"stream": None}, "Set “stream” to “sse”"),
    ],
)
def test_a_broken_stream_keeps_no_half_answer(streamed, chunks, settings, cause):
    answer = streamed(*chunks, **settings)
    assert cause in answer.error
    assert (answer.text, answer.first_token_ms) == (None, None)


@pytest.mark.parametrize(
    ("layout", "first", "second"),
    [("sse", FIVE, "event: token\n" + DAYS), ("lines", *lines({"delta": "五"}, {"delta": "天"}))],
)
def test_a_cut_at_any_byte_of_an_event_is_seen(streamed, layout, first, second):
    whole = second.strip().encode()
    errors = {streamed(first, whole[:n], stream=layout).error for n in range(1, len(whole))}
    assert errors == {"The stream was cut in the middle of an event."}


def test_a_finished_answer_outlives_its_connection(streamed):
    assert streamed(FIVE, DONE, broken=True).text == "五"
    assert streamed(FIVE, *sse(SOURCES), DONE, 30.0, timeout=10).text == "五"
    assert streamed(FIVE, "event: end\n\n", end_event="end").text == "五"


@pytest.mark.parametrize("indent", [None, 2])
def test_a_server_may_answer_plain_json(streamed, indent):
    answer = streamed(reply=Reply(json.dumps({"delta": "五天"} | SOURCES, indent=indent)))
    assert (answer.text, answer.contexts, answer.first_token_ms) == ("五天", CONTEXTS, None)


def test_the_first_token_is_the_answers_and_not_the_thinkings(streamed):
    thinking = sse({"delta": ""}, {"delta": "<thi"}, {"delta": "nk>嗯</think>"}, {"delta": "\n"})
    answer = streamed(*thinking, 0.1, FIVE, 0.3, DAYS)
    assert (answer.text, answer.metadata) == ("五天", {"thinking": "嗯"})
    assert 100 <= answer.first_token_ms < answer.latency_ms - 100


def test_dify_times_its_first_token_and_sees_half_an_event():
    said, end = sse({"event": "message", "answer": "五"}, {"event": "message_end"})
    replies = [Streamed([0.05, said, 0.3, end]), Streamed([said, end[:-5]])]
    with Server(lambda request: replies.pop(0)) as server:
        whole, cut = (ask({"kind": "dify", "url": server.url}) for _ in range(2))
    assert 50 <= whole.first_token_ms < whole.latency_ms - 100
    assert (cut.text, cut.error) == (None, "The stream was cut in the middle of an event.")


def test_an_endless_stream_meets_the_limits(streamed):
    assert streamed(FIVE, *[": ping\n\n", 0.02] * 100, timeout=0.2).error.startswith("Timed out")
    assert "too long" in streamed(reply=Streamed(repeat(f": {'x' * 1_000_000}\n"))).error


def test_a_released_target_is_recorded_as_it_was():
    settings = {"kind": "http", "url": "http://127.0.0.1/", "answer_path": "a"}
    assert described(settings).config() == settings | {
        "timeout": 120,
        "concurrency": 4,
        "method": "POST",
        "headers": {},
        "body": {"question": "{{ question }}"},
    }
