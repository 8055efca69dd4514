"""The request that a curl command would send. No error repeats a value, as it may be a key."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from evalcore.domain.errors import InputError
from evalcore.domain.files import valid_unicode
from evalcore.targets.remote import FORM
from evalcore.targets.shell_words import VARIABLE, words_of

_MOST_CHARACTERS = 100_000
_SHORT = {
    "H": "header",
    "d": "data",
    "X": "request",
    "u": "user",
    "b": "cookie",
    "G": "get",
    "A": "user-agent",
    "e": "referer",
    "k": "insecure",
    "o": "output",
    "m": "max-time",
    "w": "write-out",
    "D": "dump-header",
    "c": "cookie-jar",
    **dict.fromkeys("sSviNfgL#", "silent"),
}
_DATA = {"data", "data-raw", "data-binary", "data-ascii", "data-urlencode", "json"}
_AS_HEADERS = {"cookie": "Cookie", "user-agent": "User-Agent", "referer": "Referer"}
_WITH_VALUE = {
    *(*_DATA, *_AS_HEADERS, "header", "request", "user", "url", "oauth2-bearer"),
    *("output", "max-time", "connect-timeout", "write-out", "dump-header", "cookie-jar", "retry"),
}
_ALONE = {
    *("get", "insecure", "silent", "show-error", "verbose", "include", "no-buffer", "fail"),
    *("fail-with-body", "globoff", "location", "compressed", "http1.1", "http2", "basic"),
    *("no-progress-meter", "progress-bar"),
}
# These describe the browser's own connection, and the client sets those that it needs.
_UNNEEDED = re.compile(
    r"sec-.*|accept-encoding|content-length|connection|priority|cache-control|pragma|dnt|te"
    r"|proxy-connection|upgrade-insecure-requests|if-none-match|if-modified-since",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(?:(\w+)://)?(?:([^/?#]*)@)?([^?#]*)(?:\?([^#]*))?(?:#.*)?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Request:
    """`address` has no query. `insecure` is whether curl would accept any certificate."""

    method: str
    address: str
    query: list[tuple[str, str]]
    headers: dict[str, str]
    body: dict[str, Any]
    insecure: bool


def request_of(command: str) -> Request:
    if len(command) > _MOST_CHARACTERS:
        raise InputError("The command has more than {limit:,} characters.", limit=_MOST_CHARACTERS)
    words = words_of(command)
    if not words or words[0].casefold() not in ("curl", "curl.exe"):
        raise InputError("Paste a command that starts with curl.")
    options = list(_options(iter(words[1:])))
    last = dict(options)
    addresses = [value for name, value in options if name == "url"]
    if len(addresses) != 1 or not (parts := _ADDRESS.fullmatch(addresses[0])):
        raise InputError(
            "The command needs one address, and has {count}. Check its quotes.",
            count=len(addresses),
        )
    scheme, user, place, query = parts.groups("")
    headers = _headers([("user", unquote(user))] * bool(user) + options)
    data = "&".join(_data(name, value) for name, value in options if name in _DATA)
    if "get" in last:
        query, data = f"{query}&{data}", ""
    method = last.get("request", "POST" if data else "GET").upper()
    if method not in ("POST", "GET"):
        raise InputError("A system is asked with POST or GET, and not {method}.", method=method[:9])
    if data and method == "GET":
        raise InputError("A GET request cannot have a body here. Use POST, or add -G.")
    kind = headers.pop("Content-Type", "")
    body, is_form = _body(data, "json" if "json" in last else kind)
    if is_form or (data and "json" in kind and not kind.startswith("application/json")):
        headers["Content-Type"] = FORM if is_form else kind
    address = f"{scheme or 'http'}://{place}"
    insecure = "insecure" in last and scheme.casefold() == "https"
    return Request(
        method, address, parse_qsl(query, keep_blank_values=True), headers, body, insecure
    )


def _options(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    """Each option by its long name, with its value. An address is the option `url`."""
    for word in words:
        if not word.startswith("-"):
            yield "url", word
            continue
        is_long = word.startswith("--")
        for at, letter in enumerate(word[1:2] if is_long else word[1:], 2):
            written, _, rest = word.partition("=") if is_long else (f"-{letter}", "", word[at:])
            name = written[2:] if is_long else _SHORT.get(letter, "")
            if name in _ALONE:
                yield name, ""
                continue
            if name not in _WITH_VALUE:
                raise InputError(
                    "The option {option} may change the request, and is not supported. Remove it "
                    "if the system works without it.",
                    option=re.split(r"[^\w.-]", written)[0][:40],
                )
            if (value := rest or next(words, None)) is None:
                raise InputError("The option {option} has no value.", option=written)
            if _names_a_file(name, value):
                raise InputError(
                    "{option} reads a file, which is not done here. Paste the file's text instead.",
                    option=written,
                )
            yield name, value
            break


def _names_a_file(name: str, value: str) -> bool:
    if name == "data-urlencode":
        return "@" in value and "=" not in value
    if name == "cookie":
        return bool(value) and "=" not in value and VARIABLE not in value
    return name in (_DATA | {"header"}) - {"data-raw"} and value.startswith("@")


def _headers(options: list[tuple[str, str]]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for option in options:
        name, value = map(str.strip, _header(*option))
        name = name.title()
        if name == "Cookie" and name in headers:
            value = f"{headers[name]}; {value}"
        if name and value and not _UNNEEDED.fullmatch(name):
            # The address of the page may have a key in its query, which no server needs here.
            headers[name] = re.split(r"[?#]", value)[0] if name == "Referer" else value
    return headers


def _header(option: str, value: str) -> tuple[str, str]:
    """The name is empty for an option that sets no header."""
    if option == "header":
        name, colon, text = value.partition(":")
        if not re.fullmatch(r"[\w.-]+" if colon else r"[\w.-]+;", name.strip(), re.ASCII):
            raise InputError("A header in the command is not written as “Name: value”.")
        return name, text
    if option == "user":
        # A variable's mark is left as it is, so that it is seen and refused later.
        encoded = value if VARIABLE in value else b64encode(value.encode()).decode()
        return "Authorization", f"Basic {encoded}"
    if option == "oauth2-bearer":
        return "Authorization", f"Bearer {value}"
    return _AS_HEADERS.get(option, ""), value


def _data(option: str, value: str) -> str:
    if option != "data-urlencode":
        return value
    name, equals, text = value.partition("=")
    return f"{name}={quote(text, safe='')}" if equals else quote(value, safe="")


def _body(data: str, kind: str) -> tuple[dict[str, Any], bool]:
    """Its fields, and whether they are a form's. Manuals often leave JSON's content type out."""
    if not data:
        return {}, False
    if "json" in kind or data.lstrip().startswith(("{", "[")):
        try:
            written = json.dumps(json.loads(data, strict=False), ensure_ascii=False)
            body = json.loads(valid_unicode(written))
        except (ValueError, RecursionError) as error:
            raise InputError("The command's body is not JSON: {cause}", cause=str(error)) from None
        if isinstance(body, dict):
            return body, False
    elif (not kind or kind.startswith(FORM)) and "=" in data:
        fields = parse_qsl(data, keep_blank_values=True)
        if len(dict(fields)) == len(fields):
            return dict(fields), True
    raise InputError("The command's body must be a JSON object, or a form that names a field once.")
