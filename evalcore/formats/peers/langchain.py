"""LangChain's question-answering examples, where `answer` is the golden answer."""

import re
from collections.abc import Mapping

from evalcore.formats import json_rows
from evalcore.formats.grids import Row
from evalcore.formats.peers.peer import Peer, Writer, first, one_verdict, one_verdict_remarks
from evalcore.formats.values import text

_GRADE = re.compile(r"(?:^\s*|GRADE:\s*)(IN)?CORRECT\b", re.IGNORECASE)
_GRADES = {"pass": "GRADE: CORRECT", "fail": "GRADE: INCORRECT"}


def _unpack(row: Row) -> Row:
    row = dict(row)
    if isinstance(row.get("qa_pairs"), dict):
        row |= row.pop("qa_pairs")
    if reply := text(row.pop("results", None)):
        labels = {"fail" if match[1] else "pass" for match in _GRADE.finditer(reply)}
        label = labels.pop() if len(labels) == 1 else None
        row["verdicts"] = [{"judge": "langchain", "label": label, "feedback": reply}]
    return row


def _example(row: Row) -> Row:
    return {"query": row["question"], "answer": first(row, "golden_answer") or ""}


def _write_questions(rows: list[Row], documents: Mapping[str, str]) -> bytes:
    return json_rows.write_document([_example(row) for row in rows])


def _write_answers(rows: list[Row], documents: Mapping[str, str]) -> bytes:
    graded = [
        _example(row)
        | {"result": row["answer"], "results": _GRADES.get(one_verdict(row).get("label", ""))}
        for row in rows
    ]
    return json_rows.write_document(graded)


PEER = Peer(
    "LangChain",
    signs=({"qa_pairs"}, {"query", "result"}),
    fields={"answer": "golden_answer", "result": "answer", "source_documents": "contexts"},
    unpack=_unpack,
    questions=Writer(".json", _write_questions, keeps=(), first=("golden_answer",)),
    answers=Writer(
        ".json",
        _write_answers,
        keeps=("answer", "verdicts"),
        first=("golden_answer",),
        remarks=one_verdict_remarks,
    ),
)
