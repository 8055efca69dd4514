"""DeepEval: the goldens or the test cases of an `EvaluationDataset`."""

from collections.abc import Mapping

from evalcore.formats import json_rows
from evalcore.formats.grids import Row
from evalcore.formats.peers.peer import Peer, Writer, contexts, first, quotes
from evalcore.formats.values import structure


def _unpack(row: Row) -> Row:
    row = dict(row)
    for name in ("context", "retrieval_context"):
        if isinstance(joined := row.get(name), str):
            passages = structure(joined)
            row[name] = passages if isinstance(passages, list) else joined.split("|")
            # Its own files have an empty text where nothing was reported.
            if not joined:
                del row[name]
    return row


def _write(rows: list[Row], documents: Mapping[str, str]) -> bytes:
    goldens = [
        {
            "input": row["question"],
            "expected_output": first(row, "golden_answer"),
            "context": quotes(row),
            "actual_output": row.get("answer"),
            "retrieval_context": contexts(row),
            "source_file": first(row, "source_doc"),
        }
        for row in rows
    ]
    return json_rows.write_document(goldens)


_WRITER = Writer(
    ".json",
    _write,
    keeps=("answer",),
    first=("golden_answer", "source_doc"),
    passages=("evidence", "contexts"),
)
PEER = Peer(
    "DeepEval",
    signs=(
        {"input", "expected_output"},
        {"input", "actual_output"},
        {"input", "retrieval_context"},
    ),
    fields={"context": "evidence"},
    unpack=_unpack,
    questions=_WRITER,
    answers=_WRITER,
)
