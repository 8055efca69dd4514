"""A user's Python function, which takes the question and may be async."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from pydantic import Field

from evalcore.domain.answers import Answer
from evalcore.domain.questions import Golden
from evalcore.targets.shapes import answer_of, without_thinking
from evalcore.targets.target import Ask, Supplies, Target


class Function(Target):
    """Only a command makes one, from code that it has imported. No description names this kind."""

    kind: str = "python"
    function: str
    call: Callable[[str], object] = Field(exclude=True)
    # One at a time unless the user says so, since their code may not be safe in threads.
    concurrency: int = Field(default=1, ge=1, le=64)

    @contextmanager
    def connect(self, supplies: Supplies) -> Iterator[Ask]:
        # Async clients belong to the loop that first used them, so all questions share one.
        loop = asyncio.new_event_loop()
        threading.Thread(target=_serve, args=(loop,), daemon=True).start()

        async def finished(result: Awaitable[object]) -> object:
            # The margin lets the caller's own limit speak first; this one frees the loop.
            return await asyncio.wait_for(result, self.timeout + 1)

        def ask(golden: Golden) -> Answer:
            result = self.call(golden.question)
            if inspect.isawaitable(result):
                result = asyncio.run_coroutine_threadsafe(finished(result), loop).result()
            return without_thinking(answer_of(result))

        try:
            yield ask
        finally:
            loop.call_soon_threadsafe(loop.stop)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop):  # Cancels what is left when the loop stops.
        loop.run_forever()
