"""An answer that arrives in pieces, and the time at which it began."""

import time
from itertools import accumulate, pairwise

from evalcore.domain import limits
from evalcore.domain.answers import Answer, Context
from evalcore.domain.thinking import split_thinking
from evalcore.targets.target import AnswerError

# Pieces that each repeat the text so far add up to far more than the answer.
_MOST_CHARACTERS = 20 * limits.FIELD_CHARACTERS
_FEWEST_REPEATS = 3


class Pieces:
    """It is true once it has a piece, even an empty one. `started` is from `perf_counter`."""

    def __init__(self, started: float) -> None:
        self._started, self._size, self._has_any = started, 0, False
        self._texts: list[str] = []
        self._times: list[float] = []

    def __bool__(self) -> bool:
        return self._has_any

    def add(self, text: str) -> None:
        self._has_any = True
        self._size += len(text)
        if self._size > _MOST_CHARACTERS:
            raise AnswerError("The reply was too long, and was cut off.")
        if text:
            self._texts.append(text)
            self._times.append(time.perf_counter())

    def answer(self, contexts: tuple[Context, ...] | None) -> Answer:
        text = self.text() if self else None
        return Answer(text, contexts, first_token_ms=self.first_token_ms())

    def text(self) -> str:
        # A server that counts in UTF-16 may send the two halves of an emoji apart.
        joined = "".join(self._new_parts()).encode("utf-16-le", "surrogatepass")
        return joined.decode("utf-16-le", "surrogatepass")

    def first_token_ms(self) -> float | None:
        """When the answer itself began, which is after any thinking and blank lines."""
        parts = self._new_parts()
        text = "".join(parts)
        before = len(text) - len(split_thinking(text)[1].lstrip())
        for end, moment in zip(accumulate(map(len, parts)), self._times, strict=False):
            if end > before:
                return round(1000 * (moment - self._started), 1)
        return None

    def _new_parts(self) -> list[str]:
        """Some systems send all the text so far each time, and some close with the whole of it."""
        texts = self._texts
        if len(set(texts)) >= _FEWEST_REPEATS:
            if all(later.startswith(earlier) for earlier, later in pairwise(texts)):
                return [later[len(earlier) :] for earlier, later in pairwise(["", *texts])]
            if texts[-1] == "".join(texts[:-1]):
                return texts[:-1]
        return texts
