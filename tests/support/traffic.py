"""Exports of real traffic, and what a run of it holds."""

import json
from pathlib import Path

from evalcore.domain.files import File
from evalcore.workflows.transfer.exports import export_reviews

FOLDER = Path(__file__).parents[1] / "transfer" / "traces"


def sample(name):
    return File(name, (FOLDER / name).read_bytes())


def langfuse(*tables):
    return [
        sample(f"langfuse-{each}.jsonl") for each in tables or ("traces", "observations", "scores")
    ]


def rows_in(file):
    return [json.loads(line) for line in file.content.splitlines()]


def jsonl(rows, name="rows.jsonl"):
    return File(name, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode())


def turns(caller, run="live"):
    """The run as it is exported, by each answer's id."""
    return {row["answer_id"]: row for row in rows_in(export_reviews(caller, run).file)}
