"""DeepEval: the goldens, conversational goldens or test cases of an `EvaluationDataset`."""

import re

from evalcore.formats.chats import chat_of
from evalcore.formats.peers.peer import Peer, Writer, chat, contexts, first, json_array, quotes
from evalcore.formats.tables.table import Row
from evalcore.formats.values import structure, without_nulls

_ROLES = ("user", "assistant")
_WITH_SOURCE = re.compile(r"deepeval_source=(.*?),deepeval_context=(.*)", re.DOTALL)


def _unpack(row: Row) -> Row:
    row = dict(row) if "input" in row else _unpack_conversation(dict(row))
    for name in ("context", "retrieval_context"):
        if isinstance(joined := row.get(name), str):
            passages = structure(joined)
            row[name] = passages if isinstance(passages, list) else _passages(joined)
            # Its own files have an empty text where nothing was reported.
            if not joined:
                del row[name]
    if isinstance(retrieved := row.get("retrieval_context"), list):
        row["retrieval_context"] = list(map(_with_source, retrieved))
    return row


def _with_source(passage: object) -> object:
    """DeepEval writes a passage that has a source as one text, with a marker before each."""
    marked = _WITH_SOURCE.fullmatch(passage) if isinstance(passage, str) else None
    return {"text": marked[2], "source_doc": marked[1]} if marked else passage


def _passages(joined: str) -> list[str]:
    """DeepEval joins passages with a bar, so a table's own bars must be told from those."""
    if "| " not in joined and "-|" not in joined:
        return joined.split("|")
    lines = joined.split("\n")
    # A rule is the line under a Markdown table's header.
    is_rule = [{"|", "-"} <= set(line) <= set("|-: \t\r") for line in lines]
    passages, width = [""], 0
    for number, line in enumerate(lines):
        cells = re.split(r"(?<!\\)\|", line)
        bars = len(cells) - 1
        if any(is_rule[number + 1 : number + 2]) and not is_rule[number]:
            # A header's own bars are the last in its line, and a row's own are the first.
            below = lines[number + 1].count("|")
            joins, width = range(width if width and bars else 0, bars - below), below
        elif width and bars:
            joins = range(width, bars)
            width = 0 if joins else width
        else:
            width = 0
            is_row = line.strip().startswith("| ") and line.strip().endswith(" |")
            joins = range(0 if is_row and "||" not in line else bars)
        passages[-1] += "\n" * bool(number) + cells[0]
        for bar, cell in enumerate(cells[1:]):
            if bar in joins:
                passages.append(cell)
            else:
                passages[-1] += f"|{cell}"
    return passages


def _unpack_conversation(row: Row) -> Row:
    turns = row.get("turns")
    turns = structure(turns) if isinstance(turns, str) else turns
    if "question" in row or not isinstance(turns, list) or not (found := chat_of(turns)):
        return row
    del row["turns"]
    if row.get("scenario") == found.question:
        del row["scenario"]
    row["input"], row["expected_output"] = turns, row.pop("expected_outcome", None)
    if found.answer is not None and isinstance(turns[-1], dict):
        row["retrieval_context"] = turns[-1].get("retrieval_context")
    return row


def _conversational_golden(row: Row) -> Row:
    turns = [each for each in chat(row) if each["role"] in _ROLES]
    if row.get("answer") is not None:
        turns[-1] |= without_nulls(retrieval_context=contexts(row))
    return {
        # DeepEval tells a conversational golden by its scenario, which must not be empty.
        "scenario": row["question"],
        "turns": turns,
        "expected_outcome": first(row, "golden_answer"),
        "context": quotes(row),
    }


def _golden(row: Row) -> Row:
    return {
        "input": row["question"],
        "expected_output": first(row, "golden_answer"),
        "context": quotes(row),
        "actual_output": row.get("answer"),
        "retrieval_context": contexts(row),
        "source_file": first(row, "source_doc"),
    }


_WRITER = Writer(
    ".json",
    json_array(_golden),
    keeps=("answer",),
    first=("golden_answer", "source_doc"),
    passages=("evidence", "contexts"),
    with_histories=Writer(
        ".json",
        json_array(_conversational_golden),
        keeps=("answer",),
        first=("golden_answer",),
        passages=("evidence", "contexts"),
    ),
)
PEER = Peer(
    "DeepEval",
    signatures=(
        {"input", "expected_output"},
        {"input", "actual_output"},
        {"input", "retrieval_context"},
        {"scenario", "turns", "expected_outcome"},
    ),
    fields={"context": "evidence"},
    unpack=_unpack,
    roles=_ROLES,
    questions=_WRITER,
    answers=_WRITER,
)
