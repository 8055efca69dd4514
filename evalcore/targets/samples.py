"""One reply of an HTTP system, and the paths in it from which a person picks."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import jmespath

from evalcore.domain.answers import Answer
from evalcore.domain.files import valid_unicode
from evalcore.domain.questions import Golden
from evalcore.targets.http import Http
from evalcore.targets.replies import Paths, check_event, closes
from evalcore.targets.shapes import ANSWER_FIELDS, CONTEXT_FIELDS, NAME_FIELDS, TEXT_FIELDS
from evalcore.targets.streams import DONE, Bare, Event, Layout, name_of
from evalcore.targets.target import AnswerError, masked, timed

_DEEPEST, _MOST_PATHS = 8, 40
_ANSWER_WORDS = (*ANSWER_FIELDS, "delta", "token", "reply", "raw", "data")
_CONTEXT_WORDS = (*CONTEXT_FIELDS, "chunk", "ref", "doc", "hit", "citation", "resource", "passage")
_THINKING = re.compile(r"think|thought|reason|status", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Sample:
    """`answers` and `contexts` are what each path finds, the likeliest first."""

    layout: Layout | None
    whole: Any
    events: list[Event]
    answers: dict[str, str]
    contexts: dict[str, list[Any]]

    @property
    def end_event(self) -> str | None:
        names = [name for name in map(name_of, self.events) if closes(name)]
        return names[-1] if names else None

    def likely_contexts(self) -> str | None:
        return next((path for path in self.contexts if _mentions(path, _CONTEXT_WORDS)), None)

    def read(self, paths: Paths) -> Answer:
        """What a run would make of this reply."""
        if self.layout is None:
            return paths.read_whole(self.whole)
        return replace(paths.read_events(self.events, 0), first_token_ms=None)


def sample_of(target: Http, key: str, question: str) -> Sample:
    def ask() -> Sample:
        request = target.request(Golden(question), key)
        with target.client(key) as client, client.stream(*request) as stream:
            events = [type(event)(_safe(event, key)) for event in stream]
        if stream.layout is None or (stream.layout == "lines" and len(events) == 1):
            whole = events[0] if stream.layout else _safe(stream.whole, key)
            return Sample(None, whole, [], *_choices([whole], question, streamed=False))
        for event in events:
            check_event(event)
        return Sample(stream.layout, None, events, *_choices(events, question, streamed=True))

    sample = timed(ask, target.timeout, key)
    if isinstance(sample, Answer):
        raise AnswerError("The system gave no answer: {cause}", cause=sample.error)
    if not sample.answers and not sample.contexts:
        reply = sample.events or sample.whole
        raise AnswerError("The reply has no answer: {reply}", reply=str(reply)[:500])
    return sample


def fields_in(contexts: list[Any]) -> tuple[dict[str, str], str | None, str | None]:
    """The texts that every context has, and the likeliest paths of its text and its document."""
    texts = {
        path: value
        for path, value in _values(contexts[0], "")
        if isinstance(value, str)
        and isinstance(contexts[0], dict)
        and all(jmespath.search(path, each) is not None for each in contexts)
    }

    def named(names: tuple[str, ...]) -> str | None:
        return next((p for name in names for p in texts if p.rpartition(".")[2] == name), None)

    text = named(TEXT_FIELDS) or max(texts, key=lambda path: len(texts[path]), default=None)
    files = (p for p, value in texts.items() if p != text and re.search(r"\.[a-z]{2,4}$", value))
    return texts, text, named(NAME_FIELDS) or next(files, None)


def _choices(
    events: list[Any], question: str, *, streamed: bool
) -> tuple[dict[str, str], dict[str, list[Any]]]:
    found: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    for event in events:
        if streamed and name_of(event) == DONE:
            continue
        condition = _condition(event) if streamed else ""
        for path, value in _values(event, ""):
            is_label = streamed and path in ("event", "type")
            # JSON that is text or a list is read as `data`. Anything else was meant as plain text.
            is_twin = isinstance(event, Bare) and path == "raw" and _is_encoded(event)
            if not is_label and not is_twin:
                found[path].append((condition, value))
    is_named = streamed and any(isinstance(each, Bare) and "event" in each for each in events)
    pieces, lists = {}, {}
    for path, seen in found.items():
        conditions = dict.fromkeys(condition for condition, _ in seen)
        options = {path: [value for _, value in seen]}
        # Events of several kinds may use one field, such as the thinking's and the answer's.
        if len(conditions) > 1 or (is_named and path in ("raw", "data")):
            options = {
                f"{condition} && {path}": [value for its, value in seen if its == condition]
                for condition in conditions
            } | (options if len(conditions) > 1 else {})
        for option, values in options.items():
            if all(isinstance(value, str) for value in values) and "".join(values).strip():
                pieces[option] = values
            elif all(isinstance(value, list) for value in values) and any(values):
                # An empty list in a later event would otherwise replace the contexts.
                lists[option if values[-1] else f"{option} || `null`"] = [*filter(None, values)][-1]

    def likelihood(path: str) -> tuple[bool, bool, int, int]:
        texts = pieces[path]
        is_other = _THINKING.search(path) or "".join(texts).strip() == question.strip()
        is_mixed = any(other.endswith(f"&& {path}") for other in pieces)
        is_listed = any(path.startswith(f"{x}[") for x in lists if _mentions(x, _CONTEXT_WORDS))
        is_answer = _mentions(re.split(r"[. ]", path)[-1], _ANSWER_WORDS)
        return not (is_other or is_mixed or is_listed), is_answer, len({*texts}), len(texts[0])

    likeliest = sorted(pieces, key=likelihood, reverse=True)[:_MOST_PATHS]
    listed = sorted(lists, key=lambda path: not _mentions(path, _CONTEXT_WORDS))[:_MOST_PATHS]
    return {path: "".join(pieces[path]) for path in likeliest}, {x: lists[x] for x in listed}


def _values(value: Any, path: str, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each text and list, by its path. Of a list's items, only the first and last are entered."""
    if isinstance(value, str | list):
        yield path or "@", value
    if depth == _DEEPEST:
        return
    if isinstance(value, dict):
        for name, item in value.items():
            is_plain = name.isascii() and name.isidentifier()
            step = name if is_plain else json.dumps(name, ensure_ascii=False)
            if name:
                yield from _values(item, f"{path}.{step}" if path else step, depth + 1)
    elif isinstance(value, list):
        for position in (0, -1)[: len(value)]:
            yield from _values(value[position], f"{path}[{position}]", depth + 1)


def _condition(event: Event) -> str:
    name = name_of(event).replace("'", "\\'")
    if not name:
        return "!event && !type"
    return f"{'event' if event.get('event') else 'type'} == '{name}'"


def _is_encoded(event: Event) -> bool:
    data = event.get("data")
    return isinstance(data, str) or (isinstance(data, list) and not event["raw"][1:2].isdigit())


def _mentions(path: str, words: tuple[str, ...]) -> bool:
    return any(word in path.casefold() for word in words)


def _safe(value: Any, key: str) -> Any:
    """A reply is shown on the page, so it must hold no key and no half of an emoji."""
    if isinstance(value, dict):
        return {valid_unicode(name): _safe(item, key) for name, item in value.items()}
    if isinstance(value, list):
        return [_safe(item, key) for item in value]
    return valid_unicode(masked(value, key)) if isinstance(value, str) else value
