"""promptfoo: a list of test cases, for `tests: file://NAME.json` in its configuration."""

import re
from collections.abc import Iterator, Mapping

from evalcore.domain.messages import Message
from evalcore.formats import json_rows
from evalcore.formats.grids import Row
from evalcore.formats.peers.peer import Peer, Writer, first
from evalcore.formats.values import many, text

# Assertions whose value is an accepted answer, and not a rule about one.
_ANSWERS = {"factuality", "model-graded-factuality", "equals", "similar", "contains", "icontains"}
_CARRIED = ("id", "source_doc", "evidence", "category", "difficulty", "origin", "answerable")
# promptfoo loads a value with one of these prefixes as a file or as code, and renders the rest
# as templates. A zero-width space stops both, and does not change how the text reads.
_ACTIVE = re.compile(r"^(?=file://|package:)|(?<=\{)(?=[{%#])")
_STOPPED = re.compile("^\u200b(?=file://|package:)|(?<=\\{)\u200b(?=[{%#])")


def _unpack(row: Row) -> Row:
    row = dict(row)
    for name in ("metadata", "vars"):
        if isinstance(row.get(name), dict):
            row |= {key: _restore(value) for key, value in row.pop(name).items()}
    answers, rules = [], []
    for check in many(row.pop("assert", None)):
        if isinstance(check, dict) and text(check.get("type")).strip().lower() in _ANSWERS:
            answers += [_restore(value) for value in many(check.get("value"))]
        else:
            rules.append(check)
    if answers:
        row["golden_answer"] = answers
    row["providerOutput"] = _restore(row.get("providerOutput"))
    return row | {"assert": rules or None}


def _restore(value: object) -> object:
    return _STOPPED.sub("", value) if isinstance(value, str) else value


def _write(rows: list[Row], documents: Mapping[str, str]) -> bytes:
    return json_rows.write_document([_test(row) for row in rows])


def _test(row: Row) -> Row:
    test: Row = {"description": row["id"]} if "id" in row else {}
    test["vars"] = {"question": _ACTIVE.sub("\u200b", row["question"])}
    if golden := first(row, "golden_answer"):
        test["assert"] = [{"type": "factuality", "value": _ACTIVE.sub("\u200b", golden)}]
    if row.get("answer") is not None:
        test["providerOutput"] = _ACTIVE.sub("\u200b", row["answer"])
    return test | {"metadata": {name: row[name] for name in _CARRIED if name in row}}


def _remarks(rows: list[Row]) -> Iterator[Message]:
    texts = (
        first(row, name) or "" for row in rows for name in ("question", "golden_answer", "answer")
    )
    if count := sum(bool(_ACTIVE.search(each)) for each in texts):
        yield Message(
            "Texts that promptfoo would take for a file or a template were given an invisible "
            "space to stop that: {count}.",
            count=count,
        )


_WRITER = Writer(
    ".json", _write, keeps=(*_CARRIED, "answer"), first=("golden_answer",), remarks=_remarks
)
PEER = Peer(
    "promptfoo",
    signs=({"vars"},),
    fields={"providerOutput": "answer"},
    unpack=_unpack,
    questions=_WRITER,
    answers=_WRITER,
)
