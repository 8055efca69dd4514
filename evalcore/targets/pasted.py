"""From a pasted curl command to an HTTP target's settings, with its keys taken out of them."""

import json
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from evalcore.domain.errors import InputError
from evalcore.domain.messages import Message
from evalcore.targets.curl import Request, request_of
from evalcore.targets.remote import names_a_secret
from evalcore.targets.shell_words import VARIABLE
from evalcore.targets.target import KEY_SEPARATOR

# The steps to a value: "headers", "query" or "body", and then its names and positions.
Place = tuple[str | int, ...]

_DEEPEST = 30
_SECRET_WORD = re.compile(
    r"(?:^|[^a-z])(?:auth|jwt|sign?|signature|credentials?|passwd|pwd|ticket|appcode|csrf|xsrf)"
    r"(?:$|[^a-z])|(?:key|token)$",
    re.IGNORECASE,
)
_SECRET_VALUE = re.compile(r"(?:sk-|app-|ragflow-|fastgpt-|eyJ)[\w.-]{16,}")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-z])[\w.+/=~:-]{16,}", re.IGNORECASE | re.ASCII)
_PLAIN_HEADERS = {"Accept", "Content-Type", "Host", "Origin", "Referer", "User-Agent"}
_SCHEME = re.compile(r"(?:(?:Bearer|Basic|Token|ApiKey|Api-Key) +)?", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"[<{$\0].*[>}\0]|\$\w+|YOUR[\w -]*", re.IGNORECASE)
# Braces would be read as a template's, and a setting loses the spaces at its ends.
_NOT_LITERAL = re.compile(r"\{(?=[{%#]|\s\Z)|\A\s|\s\Z")
_QUESTION_NAMES = ("question", "query", "q", "prompt", "input", "message", "text", "content", "msg")
_CONVERSATION_NAME = re.compile(r"(?:conversation|session|thread|chat)_?id", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Pasted:
    """`request` is the command's, and `texts` are where its question may be, the likeliest first.

    `keyed` are the places of its keys. `key` is empty if the command only had a stand-in for it.
    """

    request: Request = field(repr=False)
    texts: dict[Place, str]
    keyed: list[Place]
    key: str = field(repr=False)

    def title(self, place: Place) -> str:
        if place[0] == "query":
            return f"?{self.request.query[int(place[1])][0]}"
        return "".join(f"[{x}]" if isinstance(x, int) else f".{x}" for x in place[1:]).lstrip(".")

    def settings(self, question: Place) -> dict[str, Any]:
        parts = self._templates(_parts(self.request), (), question)
        query = "&".join(
            f"{quote(name, safe='[]')}={value}"
            for (name, _), value in zip(self.request.query, parts["query"], strict=True)
        )
        return {
            "method": self.request.method,
            "url": quote(self.request.address, safe=":/%@!$&'()*+,;=[]") + (query and f"?{query}"),
            "headers": parts["headers"],
            "body": parts["body"],
        }

    def warnings(self) -> list[Message]:
        said = [
            Message(
                "The request names a conversation in “{name}”. If the system remembers it, each "
                "answer will depend on earlier ones: empty that field in the request's settings.",
                name=self.title(place),
            )
            for place, text in self.texts.items()
            if text and _CONVERSATION_NAME.fullmatch(_name(self.request, place))
        ]
        if self.request.insecure:
            said.append(Message("The server's certificate will be checked, despite --insecure."))
        return said

    def _templates(self, value: Any, at: Place, question: Place) -> Any:
        if _is_chat(value) and question == (*at, len(value) - 1, "content"):
            system = [turn for turn in value[:-1] if turn["role"] in ("system", "developer")]
            written = json.dumps(system, ensure_ascii=False).replace("{{", "{\\u007b")
            return f"{{{{ {written} + messages }}}}" if system else "{{ messages }}"
        if _is_chat(value) and question[: len(at)] != at and "history" in str(at[-1]).casefold():
            return "{{ history }}"
        if isinstance(value, dict):
            return {name: self._templates(x, (*at, name), question) for name, x in value.items()}
        if isinstance(value, list):
            return [self._templates(x, (*at, n), question) for n, x in enumerate(value)]
        if not isinstance(value, str):
            return value
        if at == question:
            return "{{ question }}"
        if at in self.keyed:
            name = f"keys[{self.keyed.index(at)}]" if len(self.keyed) > 1 else "key"
            return f"{value.removesuffix(_secret_in(value))}{{{{ {name} }}}}"
        if at[0] == "query":
            return quote(value, "")
        return _NOT_LITERAL.sub(lambda found: f"{{{{ {found[0]!r} }}}}", value)


def read_command(command: str) -> Pasted:
    request = request_of(command)
    strings = dict(_strings(_parts(request), ()))
    keys = {at: _secret_in(text) for at, text in strings.items() if _is_key(request, at, text)}
    texts = {at: text for at, text in strings.items() if at[0] != "headers" and at not in keys}
    if not texts:
        raise InputError("The command has no text in its body or its query to be the question.")
    likeliest = sorted(texts, key=lambda at: _likelihood(request, at, texts[at]), reverse=True)
    # One key can be typed afterwards, unless it has to be encoded as a password is.
    is_asked_for = len(keys) == 1 and not strings[next(iter(keys))].startswith("Basic ")
    if is_asked_for and _PLACEHOLDER.fullmatch(next(iter(keys.values()))):
        keys = dict.fromkeys(keys, "")
    others = [text for at, text in (strings | keys).items() if at != likeliest[0]]
    for text in (request.address, *others):
        if VARIABLE in text:
            raise InputError(
                "The command uses the variable {name}, which is not read here. Put its value in "
                "its place.",
                name="$" + text.split(VARIABLE)[1][:40],
            )
    if any(KEY_SEPARATOR in key for key in keys.values()):
        raise InputError("The key has characters that no key has. Copy it again.")
    texts = {at: texts[at].replace(VARIABLE, "") for at in likeliest}
    return Pasted(request, texts, list(keys), KEY_SEPARATOR.join(keys.values()))


def _parts(request: Request) -> dict[str, Any]:
    query = [value for _, value in request.query]
    return {"headers": request.headers, "query": query, "body": request.body}


def _strings(value: Any, at: Place) -> list[tuple[Place, str]]:
    if len(at) > _DEEPEST:
        raise InputError("The command's body is nested too deeply.")
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [found for step, item in items for found in _strings(item, (*at, step))]
    return [(at, value)] if isinstance(value, str) else []


def _name(request: Request, at: Place) -> str:
    if at[0] == "query":
        return request.query[int(at[1])][0]
    return next(step for step in reversed(at) if isinstance(step, str))


def _is_key(request: Request, at: Place, text: str) -> bool:
    """It errs towards the key file, where a value that is no secret works just as well."""
    name = _name(request, at)
    if not text or (at[0] == "headers" and name in _PLAIN_HEADERS):
        return False
    if names_a_secret(name) or _SECRET_WORD.search(name) or _SECRET_VALUE.fullmatch(text):
        return True
    if at[0] == "headers":
        return _secret_in(text) != text or "Session" in name or bool(_RANDOM.fullmatch(text))
    is_plain = name.casefold() in (*_QUESTION_NAMES, "model") or _CONVERSATION_NAME.fullmatch(name)
    return at[0] == "query" and not is_plain and bool(_RANDOM.fullmatch(text))


def _secret_in(text: str) -> str:
    return _SCHEME.sub("", text, count=1)


def _likelihood(request: Request, at: Place, text: str) -> tuple[bool, bool, int, bool, int]:
    name = _name(request, at).casefold()
    is_named = name in _QUESTION_NAMES or "question" in name or "query" in name
    is_earlier = any("history" in str(step).casefold() for step in at)
    position = sum(step for step in at if isinstance(step, int)) if at[0] == "body" else 0
    return not is_earlier, is_named, position * is_named, text.endswith(("?", "？")), len(text)


def _is_chat(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(
            isinstance(turn, dict)
            and turn.keys() == {"role", "content"}
            and isinstance(turn["content"], str)
            for turn in value
        )
    )
