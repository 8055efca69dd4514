"""A user's function of the question and maybe its `history`. It may be async, and may stream."""

import asyncio
import functools
import inspect
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from pydantic import Field

from evalcore.domain.answers import Answer, Context
from evalcore.domain.questions import Golden
from evalcore.targets.pieces import Pieces
from evalcore.targets.shapes import answer_of, contexts_of, parts_of
from evalcore.targets.target import AnswerError, Ask, Resources, Target, history_of

_T = TypeVar("_T")


class Function(Target):
    """It is not in the registry, so that a description sent to a server cannot run code."""

    kind: str = "python"
    function: str
    call: Callable[..., object] = Field(exclude=True)
    # One at a time unless the user says so, since their code may not be safe in threads.
    concurrency: int = Field(default=1, ge=1, le=64)

    def config(self) -> dict[str, Any]:
        return super().config() | ({"history": True} if _history_parameter(self.call) else {})

    def connect(self, resources: Resources) -> AbstractContextManager[Ask]:
        loop, parameter = _shared_loop(), _history_parameter(self.call)
        # `attempt` reports the timeout. A second later, the abandoned call is ended if it can be.
        seconds = self.timeout + 1

        def awaited(work: Awaitable[_T]) -> _T:
            return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, seconds), loop).result()

        def ask(golden: Golden) -> Answer:
            yielded = _Yielded(time.perf_counter())
            # With no history to give, a parameter that has a default keeps it.
            if not parameter or not (golden.history or parameter.default is parameter.empty):
                result = self.call(golden.question)
            elif parameter.kind is parameter.POSITIONAL_ONLY:
                result = self.call(golden.question, history_of(golden))
            else:
                result = self.call(golden.question, history=history_of(golden))
            if inspect.isawaitable(result):
                result = awaited(result)
            stream, contexts = _stream_in(result)
            if isinstance(stream, AsyncIterator):
                awaited(yielded.read_async(stream))
            elif isinstance(stream, Iterator):
                yielded.read(stream, seconds)
            else:
                return answer_of(result)
            return yielded.answer(contexts())

        return nullcontext(ask)


class _Yielded:
    """What a generator has given so far. The contexts of all its items are kept, in order."""

    def __init__(self, started: float) -> None:
        self._started, self._pieces = started, Pieces(started)
        self._contexts: list[Context] | None = None

    def read(self, stream: Iterator[object], seconds: float) -> None:
        while time.perf_counter() < self._started + seconds:
            try:
                item = next(stream)
            except StopIteration as end:
                # What a generator returns may repeat its text, so only its contexts are taken.
                self._keep(parts_of(end.value)[1])
                return
            self._add(item)
        if isinstance(stream, Generator):
            stream.close()
        raise TimeoutError

    async def read_async(self, stream: AsyncIterator[object]) -> None:
        async for item in stream:
            self._add(item)
            await asyncio.sleep(0)  # A generator that never waits could not be cancelled.

    def answer(self, contexts: object) -> Answer:
        self._keep(None if contexts is None else contexts_of(contexts))
        if not self._pieces and self._contexts is None:
            raise AnswerError("The generator gave neither text nor contexts.")
        found = None if self._contexts is None else tuple(dict.fromkeys(self._contexts))
        return self._pieces.answer(found)

    def _add(self, item: object) -> None:
        text, contexts = parts_of(item)
        if text is not None:
            self._pieces.add(text)
        self._keep(contexts)

    def _keep(self, contexts: tuple[Context, ...] | None) -> None:
        if contexts is not None:
            self._contexts = self._contexts or []
            self._contexts += contexts


def _stream_in(result: Any) -> tuple[object, Callable[[], object]]:
    """What may be a stream, and a way to get the contexts beside it once it has been read."""
    match result:
        case (Iterator() | AsyncIterator() as stream, contexts):
            return stream, lambda: contexts
    # These are LlamaIndex's responses. Those that do not stream have a `response_gen` that raises.
    if "Streaming" in type(result).__name__ and hasattr(result, "source_nodes"):
        if getattr(result, "achat_stream", None) is not None:
            return result.async_response_gen(), lambda: result.source_nodes
        if not getattr(result, "response_txt", None):
            return getattr(result, "response_gen", None), lambda: result.source_nodes
    return result, lambda: None


def _history_parameter(call: Callable[..., object]) -> inspect.Parameter | None:
    """The parameter named `history`, if the turns can be passed to it beside the question.

    `**kwargs` does not count, as it may drop them. Nor does a default such as `False` or `3`, which
    shows that the name means something else.
    """
    try:
        parameter = inspect.signature(call).parameters["history"]
        # A decorator may supply the argument itself, so its own signature has to accept it too.
        outermost = inspect.signature(call, follow_wrapped=False)
        for signature in (inspect.signature(call), outermost):
            if parameter.kind is parameter.POSITIONAL_ONLY:
                signature.bind("", [])
            else:
                signature.bind("", history=[])
    except (KeyError, TypeError, ValueError):
        return None
    gathers = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    return None if gathers or isinstance(parameter.default, int | float | str) else parameter


@functools.cache
def _shared_loop() -> asyncio.AbstractEventLoop:
    """An async client belongs to the loop that first used it, so every run uses this one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
