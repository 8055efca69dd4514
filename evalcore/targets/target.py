"""What every target has in common: its settings, and asking one question within a time limit."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field

from evalcore.domain import limits
from evalcore.domain.answers import Answer, Context
from evalcore.domain.errors import EvalcoreError, WorkError
from evalcore.domain.files import valid_unicode
from evalcore.domain.messages import Message
from evalcore.domain.questions import Golden
from evalcore.domain.thinking import thinking_set_aside
from evalcore.models.llm import LLM

# A system that keeps the history itself can only be told one message after another.
Conversation = Callable[[str], Answer]
Ask = Callable[[Golden], Answer | Conversation]

# A request that needs several keys is given them as one.
KEY_SEPARATOR = " | "

_T = TypeVar("_T")
_ERROR_CHARACTERS = 500
_SHORTEST_KEY = 6  # Masking a placeholder key such as "x" would garble an error's text.
_SHORTEST_COOKIE = 12  # Shorter ones are preferences, and often ordinary words.


class AnswerError(EvalcoreError):
    """The system failed on this question only. Raise `WorkError` to stop the whole run."""


@dataclass(frozen=True, slots=True)
class Resources:
    """What a target may need besides its settings. None of it is recorded with the run."""

    key: str | None = None
    documents: Mapping[str, str] = field(default_factory=dict)
    open_llm: Callable[[], LLM] | None = None


class Target(BaseModel):
    """A system's description. All of it is recorded with the run, so it never holds a key."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    # Where a command looks for the key, unless the user names another variable.
    key_variable: ClassVar[str | None] = None
    searches_documents: ClassVar[bool] = False

    name: str | None = None
    timeout: float = Field(default=120, gt=0, le=3600)
    concurrency: int = Field(default=4, ge=1, le=64)

    def config(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def check(self, resources: Resources) -> None:
        """Raise `InputError`, before a run is made, if `connect` would lack something."""

    def connect(self, resources: Resources) -> AbstractContextManager[Ask]:
        raise NotImplementedError


def history_of(golden: Golden) -> list[dict[str, str]]:
    """The turns before the question, in the shape of OpenAI's messages."""
    return [asdict(turn) for turn in golden.history]


def earlier_questions(golden: Golden) -> list[str]:
    return [turn.content for turn in golden.history if turn.role == "user"]


def attempt(ask: Ask, golden: Golden, timeout: float, key: str | None = None) -> Answer:
    """The answer with its latency, or the reason why there is none.

    A conversation is first told the user's earlier turns. Each has the whole timeout, and none
    counts towards the latency.
    """
    opened = timed(partial(ask, golden), timeout, key)
    if isinstance(opened, Answer):
        return opened
    turns = [*earlier_questions(golden), golden.question]
    for number, text in enumerate(turns, 1):
        answer = timed(partial(opened, text), timeout, key)
        if answer.error is not None and number < len(turns):
            why = Message(
                "Turn {number} of {count} failed, so the question was not asked: {cause}",
                number=number,
                count=len(turns),
                cause=answer.error,
            )
            return Answer(error=str(why))
    return answer


def timed(call: Callable[[], _T], timeout: float, key: str | None) -> _T | Answer:
    """What the call returns, or its failure as an answer. An answer is given its latency."""
    outcome: Future[_T | Answer] = Future()

    def work() -> None:
        try:
            result = call()
            outcome.set_result(_storable(result) if isinstance(result, Answer) else result)
        except BaseException as error:  # A user's function may even call sys.exit().
            outcome.set_exception(error)

    started = time.perf_counter()
    # A call that hangs cannot be stopped, so its thread is a daemon that lets the process end.
    threading.Thread(target=work, daemon=True).start()
    ended = wait([outcome], timeout).done
    latency_ms = round(1000 * (time.perf_counter() - started), 1)
    if not ended:
        cause: str = Message("Timed out after {seconds:g} s.", seconds=timeout)
    elif (error := outcome.exception()) is None:
        result = outcome.result()
        return replace(result, latency_ms=latency_ms) if isinstance(result, Answer) else result
    elif isinstance(error, WorkError):
        raise error
    else:
        is_ours = isinstance(error, EvalcoreError)
        cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
    return Answer(error=_clean(masked(cause, key)[:_ERROR_CHARACTERS]), latency_ms=latency_ms)


def masked(text: str, key: str | None) -> str:
    """A server may repeat a key, one cookie of it, or the form that it has in an address."""
    parts = [part for each in (key or "").split(KEY_SEPARATOR) for part in (each, quote(each, ""))]
    cookies = [cookie.partition("=")[2] for part in parts for cookie in part.split(";")]
    parts += [value for value in cookies if len(value) >= _SHORTEST_COOKIE]
    for part in parts:
        if len(part) >= _SHORTEST_KEY and part in text:
            text = text.replace(part, "***")
    return text


def _storable(answer: Answer) -> Answer:
    answer = thinking_set_aside(answer)
    contexts = answer.contexts and tuple(
        Context(
            _clean(c.text), c.source_doc and _clean(c.source_doc), c.score, c.id and _clean(c.id)
        )
        for c in answer.contexts
    )
    return replace(
        answer,
        text=answer.text and _clean(answer.text),
        contexts=contexts,
        metadata=json.loads(_clean(json.dumps(answer.metadata, ensure_ascii=False))),
    )


def _clean(text: str) -> str:
    if len(text) > limits.FIELD_CHARACTERS:
        raise AnswerError(
            "The reply has a text of more than {limit:,} characters.", limit=limits.FIELD_CHARACTERS
        )
    # A reply cut in the middle of an emoji has half a surrogate pair, which cannot be stored.
    return valid_unicode(text)
