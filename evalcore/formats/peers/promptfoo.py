"""promptfoo: a list of test cases, for `tests: file://NAME.json` in its configuration."""

import re
from collections.abc import Iterator

from evalcore.domain.messages import Message
from evalcore.formats.peers.peer import Peer, Writer, first, json_array
from evalcore.formats.tables.table import Row
from evalcore.formats.values import many, text

# Assertions whose value is an accepted answer, and not a rule about one.
_ANSWERS = {"factuality", "model-graded-factuality", "equals", "similar"}
_ONE_VARIABLE = re.compile(r"\s*\{\{\s*(\w+)\s*\}\}\s*")
_IN_METADATA = (
    *("id", "key_points", "source_doc", "evidence"),
    *("category", "difficulty", "origin", "answerable"),
)
# promptfoo loads a value with one of these prefixes as a file or as code, and renders the rest
# as templates. A zero-width space stops both, and does not change how the text reads.
_EVALUATED = re.compile(r"^(?=file://|package:)|(?<=\{)(?=[{%#])")
_ESCAPED = re.compile("^\u200b(?=file://|package:)|(?<=\\{)\u200b(?=[{%#])")


def _unpack(row: Row) -> Row:
    row = dict(row)
    variables = row["vars"] if isinstance(row.get("vars"), dict) else {}
    for name in ("metadata", "vars"):
        if isinstance(row.get(name), dict):
            row |= {key: _restore(value) for key, value in row.pop(name).items()}
    if isinstance(history := row.get("history"), list):
        row["history"] = [
            {key: _restore(value) for key, value in turn.items()}
            if isinstance(turn, dict)
            else turn
            for turn in history
        ]
    answers, rules = [], []
    for check in many(row.pop("assert", None)):
        is_answer = isinstance(check, dict) and text(check.get("type")).strip().lower() in _ANSWERS
        values = many(check.get("value")) if is_answer else []
        names = [found[1] if (found := _ONE_VARIABLE.fullmatch(str(x))) else "" for x in values]
        values = [variables.get(name, x) for name, x in zip(names, values, strict=True)]
        if not is_answer or any(_EVALUATED.search(str(value)) for value in values):
            rules.append(check)
            continue
        answers += [_restore(each) for value in values for each in many(value)]
        # A variable such as `answer` held the golden answer, and must not be read as the system's.
        row = {name: value for name, value in row.items() if name not in names}
    if answers:
        row["golden_answer"] = answers
    row["providerOutput"] = _restore(row.get("providerOutput"))
    return row | {"assert": rules or None}


def _restore(value: object) -> object:
    return _ESCAPED.sub("", value) if isinstance(value, str) else value


def _test(row: Row) -> Row:
    test: Row = {"description": row["id"]} if "id" in row else {}
    test["vars"] = {"question": _EVALUATED.sub("\u200b", row["question"])}
    if "history" in row:
        test["vars"]["history"] = [
            turn | {"content": _EVALUATED.sub("\u200b", turn["content"])} for turn in row["history"]
        ]
    if golden := first(row, "golden_answer"):
        test["assert"] = [{"type": "factuality", "value": _EVALUATED.sub("\u200b", golden)}]
    if row.get("answer") is not None:
        test["providerOutput"] = _EVALUATED.sub("\u200b", row["answer"])
    return test | {"metadata": {name: row[name] for name in _IN_METADATA if name in row}}


def _remarks(rows: list[Row]) -> Iterator[Message]:
    texts = [
        first(row, name) or "" for row in rows for name in ("question", "golden_answer", "answer")
    ]
    texts += [turn["content"] for row in rows for turn in row.get("history", ())]
    if count := sum(bool(_EVALUATED.search(each)) for each in texts):
        yield Message(
            "Texts that promptfoo would take for a file or a template were given an invisible "
            "space to stop that: {count}.",
            count=count,
        )


_WRITER = Writer(
    ".json",
    json_array(_test),
    keeps=(*_IN_METADATA, "answer"),
    first=("golden_answer",),
    remarks=_remarks,
)
PEER = Peer(
    "promptfoo",
    signatures=({"vars"},),
    fields={"providerOutput": "answer"},
    unpack=_unpack,
    questions=_WRITER,
    answers=_WRITER,
)
