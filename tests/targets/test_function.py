import asyncio
import sys
import threading
import time
from dataclasses import dataclass

import numpy as np
import pytest

from evalcore.domain.answers import Context
from evalcore.targets.function import Function
from tests.support.asking import ask

PASSAGE = {"text": "甲", "source_doc": "a.md"}
CONTEXTS = (Context("甲", "a.md"),)


@dataclass
class Reply:
    answer: str
    sources: list


def function(call, **settings):
    return Function(function="app:ask", call=call, **settings)


@pytest.mark.parametrize(
    ("result", "text", "contexts"),
    [
        ("好", "好", None),
        (("好", [PASSAGE]), "好", CONTEXTS),
        ({"answer": "好", "contexts": ["甲"]}, "好", (Context("甲"),)),
        ({"answer": 0}, "0", None),
        (Reply("好", [PASSAGE]), "好", CONTEXTS),
        ([PASSAGE], None, CONTEXTS),
        ([(PASSAGE, 0.7)], None, (Context("甲", "a.md", 0.7),)),
        ([(PASSAGE, np.float32(0.5))], None, (Context("甲", "a.md", 0.5),)),
        ([PASSAGE | {"score": 0, "id": 0}], None, (Context("甲", "a.md", 0.0, "0"),)),
        ([PASSAGE | {"metadata": {"score": 2, "id": "c"}}], None, (Context("甲", "a.md", 2, "c"),)),
        (
            [PASSAGE | {"score": float("nan"), "id": {}}, PASSAGE | {"score": "high"}],
            None,
            CONTEXTS * 2,
        ),
        (["a.md", "b.md"], None, (Context("a.md"), Context("b.md"))),
        ([{"source_doc": "a.md"}], None, (Context("", "a.md"),)),
        ([], None, ()),
    ],
)
def test_what_a_function_may_return(result, text, contexts):
    answer = ask(function(lambda question: result))
    assert (answer.text, answer.contexts, answer.error) == (text, contexts, None)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda question: None, "neither an answer nor contexts"),
        (lambda question: [{"score": 1}], "neither text nor a document's name"),
        (lambda question: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda question: sys.exit(3), "SystemExit: 3"),
    ],
)
def test_a_failure_is_that_questions_error(call, cause):
    assert cause in ask(function(call)).error


def test_async_functions_share_one_loop_across_runs():
    async def loop_of(question):
        return str(id(asyncio.get_running_loop()))

    assert ask(function(loop_of)).text == ask(function(loop_of)).text


def test_a_function_that_hangs_times_out():
    never = threading.Event()
    for call in (lambda question: never.wait(30), lambda question: asyncio.sleep(30)):
        assert ask(function(call, timeout=0.05)).error == "Timed out after 0.05 s."
    never.set()


def slowly(*items):
    for item in items:
        time.sleep(item) if isinstance(item, float) else (yield item)


async def asynchronously(*items):
    for item in slowly(*items):
        yield item


def returning(question):
    yield from "十天"
    return [PASSAGE]


@pytest.mark.parametrize("generator", [slowly, asynchronously])
@pytest.mark.parametrize(
    ("items", "contexts"),
    [
        (["十", None, "天"], None),
        ([[PASSAGE], "十", "天"], CONTEXTS),
        (["十", "天", {"contexts": [PASSAGE]}], CONTEXTS),
        ([{"input": "?"}, {"context": [PASSAGE]}, {"answer": "十"}, {"answer": "天"}], CONTEXTS),
        ([{"text": "十", "delta": "十"}, {"text": "十天", "delta": "天"}], None),
        ([{"choices": [{"delta": {"content": text}}]} for text in ("十", "天", None)], None),
        ([{"answer": text, "sources": [PASSAGE]} for text in "十天"], CONTEXTS),
    ],
)
def test_what_a_generator_may_yield(generator, items, contexts):
    answer = ask(function(lambda question: generator(*items)))
    assert (answer.text, answer.contexts, answer.error) == ("十天", contexts, None)
    assert answer.first_token_ms <= answer.latency_ms


@pytest.mark.parametrize("call", [returning, lambda question: (iter("十天"), [PASSAGE])])
def test_contexts_beside_a_generator(call):
    answer = ask(function(call))
    assert (answer.text, answer.contexts) == ("十天", CONTEXTS)


@pytest.mark.parametrize("generator", [slowly, asynchronously])
def test_a_generators_first_token_is_timed_from_the_call(generator):
    answer = ask(function(lambda question: generator([PASSAGE], "", 0.05, "十", 0.05, "天")))
    assert 50 <= answer.first_token_ms <= answer.latency_ms - 49
    assert ask(function(lambda question: "十天")).first_token_ms is None


def test_a_generator_that_fails_keeps_no_half_answer():
    def failing(question):
        yield "十"
        raise ConnectionError("gone")

    for call, cause in (
        (failing, "ConnectionError: gone"),
        (lambda question: slowly("十", {"error": "busy"}), "The stream reported an error: busy"),
        (lambda question: slowly(), "The generator gave neither text nor contexts."),
    ):
        answer = ask(function(call))
        assert (answer.text, answer.error, answer.first_token_ms) == (None, cause, None)


def test_an_endless_generator_times_out_and_is_stopped():
    stopped = threading.Event()

    def endless(question):
        try:
            while True:
                yield from slowly("字", 0.01)
        finally:
            stopped.set()

    assert ask(function(endless, timeout=0.05)).error == "Timed out after 0.05 s."
    assert stopped.wait(20)
