"""Ragas: an `EvaluationDataset` of single-turn samples, under its new or its old field names."""

from collections.abc import Mapping

from evalcore.formats import json_rows
from evalcore.formats.grids import Row
from evalcore.formats.peers.peer import Peer, Writer, contexts, first, quotes


def _unpack(row: Row) -> Row:
    # In an old test set, which has no answers yet, the contexts are the reference ones.
    if "evolution_type" in row and "answer" not in row:
        return {"reference_contexts" if name == "contexts" else name: row[name] for name in row}
    return row


def _write(rows: list[Row], documents: Mapping[str, str]) -> bytes:
    samples = (
        {
            "user_input": row["question"],
            "reference": first(row, "golden_answer"),
            "reference_contexts": quotes(row),
            "response": row.get("answer"),
            "retrieved_contexts": contexts(row),
        }
        for row in rows
    )
    return json_rows.write_lines(
        (
            {name: value for name, value in sample.items() if value is not None}
            for sample in samples
        ),
        ascii_only=True,
    )


_WRITER = Writer(
    ".jsonl", _write, keeps=("answer",), first=("golden_answer",), passages=("evidence", "contexts")
)
PEER = Peer(
    "Ragas",
    signs=({"user_input"}, {"question", "ground_truth", "evolution_type"}),
    unpack=_unpack,
    questions=_WRITER,
    answers=_WRITER,
)
