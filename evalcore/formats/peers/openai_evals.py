"""OpenAI Evals: samples whose input is a chat."""

from collections.abc import Mapping

from evalcore.formats import json_rows
from evalcore.formats.grids import Row
from evalcore.formats.peers.peer import Peer, Writer


def _unpack(row: Row) -> Row:
    """The question is the user's last message. A longer chat is kept whole in the metadata."""
    chat = row.get("input")
    if not isinstance(chat, list):
        return row
    asked = [each for each in chat if isinstance(each, dict) and each.get("role") == "user"]
    return row | {
        "input": asked[-1].get("content") if asked else None,
        "messages": chat if len(chat) > 1 else None,
    }


def _write(rows: list[Row], documents: Mapping[str, str]) -> bytes:
    samples = (
        {
            "input": [{"role": "user", "content": row["question"]}],
            "ideal": row.get("golden_answer", []),
        }
        for row in rows
    )
    return json_rows.write_lines(samples, ascii_only=True)


PEER = Peer(
    "OpenAI Evals",
    signs=({"input", "ideal"},),
    unpack=_unpack,
    questions=Writer(".jsonl", _write, keeps=("golden_answer",)),
)
