"""Questions and answers as a file, in our own formats or another tool's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.domain.rows import AnswerRow, QuestionRow
from evalcore.formats import delimited, grids, json_rows, peers, records
from evalcore.formats.grids import Row
from evalcore.formats.peers.peer import Writer

OWN_FORMATS = ("jsonl", "csv", "xlsx")
QUESTION_FORMATS = (*OWN_FORMATS, *peers.PEERS)
ANSWER_FORMATS = (*OWN_FORMATS, *(name for name, peer in peers.PEERS.items() if peer.answers))

_ORDER = (
    *records.QUESTION_FIELDS,
    *("status", "vetted_by", "vetted_at", "answer_id", "answer", "second_answer", "error"),
    *("final", "verdicts", "grades", "adjudications", "contexts", "model", "latency_ms"),
    *("user_rating", "not_given", "question_metadata", "metadata"),
)
_LISTS = ("golden_answer", "source_doc", "category")


@dataclass(frozen=True, slots=True)
class Written:
    """The file, and what its format had no place for."""

    file: File
    left_out: tuple[Message, ...] = ()


def write_questions(
    rows: Iterable[QuestionRow], format: str, stem: str, documents: Mapping[str, str] | None = None
) -> Written:
    """`documents` are texts by name, for a format that holds the corpus too."""
    _check(format, QUESTION_FORMATS)
    found = map(records.of_question, rows)
    if format in OWN_FORMATS:
        return _write_own(found, format, stem)
    return _write_peer(list(found), peers.PEERS[format].questions, stem, documents or {})


def write_answers(rows: Iterable[AnswerRow], format: str, stem: str) -> Written:
    _check(format, ANSWER_FORMATS)
    found = map(records.of_answer, rows)
    if format in peers.PEERS and (writer := peers.PEERS[format].answers):
        return _write_peer(list(found), writer, stem, {})
    return _write_own(found, format, stem)


def _check(format: str, formats: Sequence[str]) -> None:
    if format not in formats:
        raise InputError(
            "This cannot be exported as “{format}”. Choose one of: {formats}.",
            format=format,
            formats=", ".join(formats),
        )


def _write_own(rows: Iterable[Row], format: str, stem: str) -> Written:
    if format == "jsonl":
        return Written(File(f"{stem}.jsonl", json_rows.write_lines(rows)))
    grid = _grid([_flatten(row) for row in rows])
    if format == "csv":
        return Written(File(f"{stem}.csv", delimited.write_grid(grid)))
    from evalcore.formats.sheets import write_sheet

    return Written(File(f"{stem}.xlsx", write_sheet(grid)))


def _write_peer(
    rows: list[Row], writer: Writer, stem: str, documents: Mapping[str, str]
) -> Written:
    content = writer.write(rows, documents)
    return Written(File(stem + writer.suffix, content), tuple(writer.left_out(rows)))


def _flatten(record: Row) -> Row:
    row = {}
    for final in record.pop("final", ()):
        row[f"final.{final['rubric']}"] = final["label"]
        row[f"final.{final['rubric']}.source"] = final["source"]
    for field, value in record.items():
        if value is None:
            row[field] = None
        elif value not in ([], {}) or field == "contexts":
            row[field] = _cell(value, field)
    return row


def _cell(value: Any, field: str) -> Any:
    if isinstance(value, str):
        # One value that looks like a list is written as a list of one, to be read back as it is.
        listlike = field in _LISTS and value.lstrip().startswith("[")
        return json_rows.dump([value]) if listlike else value
    if field == "evidence" and len(value) == 1 and value[0].keys() == {"quote"}:
        quote = value[0]["quote"]
        return json_rows.dump(value) if quote.lstrip().startswith(("[", "{")) else quote
    # Excel keeps 15 digits of a number.
    if isinstance(value, float) and float(f"{value:.15g}") == value:
        return value
    return json_rows.dump(value)


def _grid(rows: list[Row]) -> Iterable[list[Any]]:
    headers = {"question"}.union(*rows)
    answers = sorted(headers & {"answer", "second_answer"})
    # A cell cannot tell no answer from an empty one, so a column names those that are missing.
    if not all(row.get(field) for row in rows for field in answers):
        headers.add("not_given")
        for row in rows:
            missing = [field for field in answers if row.get(field) is None]
            row.update(dict.fromkeys(missing, ""), not_given=" ".join(missing))
    order = sorted(headers, key=lambda header: (_ORDER.index(header.partition(".")[0]), header))
    return grids.to_grid(order, rows)
