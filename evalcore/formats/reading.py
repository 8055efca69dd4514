"""Questions and answers from a file, in our own format or another tool's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations
from typing import TypeVar

from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.domain.rows import AnswerRow, QuestionRow
from evalcore.formats import columns, groups, guesses, paths, peers, records, tables, wrapped
from evalcore.formats.columns import IGNORE, METADATA, Kind
from evalcore.formats.fields import FieldReader
from evalcore.formats.filler_rows import without_filler
from evalcore.formats.peers import beir
from evalcore.formats.peers.peer import Peer
from evalcore.formats.tables.layout import Layout, Outline, offering, place
from evalcore.formats.tables.sheets import ask_to_choose
from evalcore.formats.tables.table import HeaderNames, Row, Table, at_row, fold, listed

_T = TypeVar("_T")

# Sheets that differ in one of these are different tables, such as questions and their results.
_ESSENTIAL = {"question", "messages", "golden_answer", "answer"}
# pandas' index, and the numbers that people put before each row.
_COUNTER = re.compile(r"unnamed\d+|column1|index|level0|indexlevel0|idx|no|row|序号|序號|行号|")


class MissingColumnError(InputError):
    """No column is known to hold the questions, or the answers."""


@dataclass(frozen=True)
class MappedTable:
    """A file's table, the tool whose format it has if any, and the field of each column.

    Of the columns, the `nested` ones are paths into others.
    """

    table: Table
    peer: Peer | None
    mapping: dict[str, str]
    nested: tuple[str, ...] = ()
    # Reading the rows fills this in. See `FieldReader`.
    unread: dict[str, list[int]] = field(default_factory=dict)

    @property
    def has_questions(self) -> bool:
        return not {"question", "messages"}.isdisjoint(self.mapping.values())

    @property
    def has_only_ratings(self) -> bool:
        """Whether its rows only name answers that a run has, and give them labels."""
        held = set(self.mapping.values())
        is_rated = held & {"verdict", "verdicts", "grade", "grades", "adjudications"}
        said = held & {"question", "messages", "answer", "contexts", "error"}
        return bool(is_rated and held & {"id", "answer_id"} and not said)

    @cached_property
    def positions(self) -> set[str]:
        """The metadata that only says where in the file a row stands."""
        counters = {c for c in self.mapping if _COUNTER.fullmatch(fold(c))}
        return counters | {self.table.sheet_column or ""}

    @property
    def lossy_format(self) -> str | None:
        """The name of the file's format, if that does not hold the whole of a question."""
        # LangChain's questions are too plain to be told from others, so they are read as any file.
        headers = [each for each in self.table.headers if each != "chat_history"]
        if not self.table.flat and headers == ["query", "answer"]:
            return "langchain"
        return next((name for name, peer in peers.PEERS.items() if peer is self.peer), None)

    def warnings(self) -> Iterator[Message]:
        """What may have been misread, in the table and in the rows that have been read."""
        yield from self.table.warnings
        for column, lines in self.unread.items():
            yield Message(
                "Rows whose “{column}” could not be read as such, and is kept as metadata: "
                "{count}. The first is row {row}.",
                column=column,
                count=len(lines),
                row=place(lines[0]),
            )

    def notes(self) -> Iterator[Message]:
        """How the file was read, where that is not obvious."""
        yield from self.unseen_notes()
        yield from self.table.layout_remarks()
        if read := [path for path in self.nested if self.mapping[path] not in (METADATA, IGNORE)]:
            yield Message("Read from nested fields: {paths}.", paths=listed(read))
        kept = [c for c, held in self.mapping.items() if held == METADATA and fold(c) != METADATA]
        if kept:
            yield Message("Columns kept as metadata: {columns}.", columns=listed(kept))

    def unseen_notes(self) -> Iterator[Message]:
        """The notes that a screen does not show already, in its choices of layout and columns."""
        if self.peer:
            yield Message("Read as a file from {tool}.", tool=self.peer.title)
        yield from self.table.remarks()
        if unread := [c for c in columns.ONLY_EXPORTED if self.mapping.get(c) == IGNORE]:
            yield Message(
                "Columns that are only a record, and are not imported: {columns}.",
                columns=listed(unread),
            )


def read_mapped(
    file: File, kind: Kind, mapping: Mapping[str, str] | None = None, layout: Layout | None = None
) -> MappedTable:
    """`mapping` gives columns and paths their fields. The other columns go by their headers."""
    mapping, layout = mapping or {}, layout or Layout()
    if file.name.lower().endswith(".zip"):
        table = beir.read_archive(file)
    else:
        table = tables.read_table(file, _header_names(kind, mapping), layout)
    with offering(table.outline):
        if not table.rows:
            raise InputError("The file has no rows.")
        mapped = map_columns(table, kind, mapping)
    if not layout.sheets:
        with offering(Outline(table.outline.sheets)):
            _check_sheets_differ(mapped)
    return replace(mapped, table=without_filler(mapped.table, mapped.mapping, kind))


def _header_names(kind: Kind, mapping: Mapping[str, str]) -> HeaderNames:
    asked = [column for column, held in mapping.items() if held == "question"]
    roots = [re.split(r"[.\[]", each)[0] for each in asked]
    by_id = ("answer", "回答") if kind == "answers" else ()
    required = (*asked, *roots) or (*columns.spellings_of("question"), *by_id)

    def senses(headers: Sequence[str]) -> dict[str, str]:
        given = {column: held for column, held in mapping.items() if column in headers}
        found = columns.propose(headers, kind, given).items()
        return {header: held for header, held in found if held not in (METADATA, IGNORE)}

    names = HeaderNames.of((*required, "vars", "qa_pairs"), columns.HEADERS)
    return replace(names, senses=senses, optional=frozenset(columns.FIELDS[kind]) - _ESSENTIAL)


def map_columns(table: Table, kind: Kind, mapping: Mapping[str, str]) -> MappedTable:
    asked = [column for column, held in mapping.items() if held in ("question", "messages")]
    if not any(each in table.headers or paths.columns_in(each, table.headers) for each in asked):
        table = groups.ungrouped(table)
    own = set(table.headers)
    # A path may be into the file as it is, or into what a tool's format is unpacked to.
    table = paths.with_columns(table, mapping)
    nested = [header for header in table.headers if header not in own]
    table, peer = peers.recognise(table)
    own = set(table.headers).difference(nested)
    table = paths.with_columns(table, mapping)
    chosen = columns.resolve(mapping, table.headers, kind)
    given = dict(chosen)
    for header, held in peer.fields.items() if peer else ():
        if header in table.headers and header not in given and held not in given.values():
            given[header] = held if held in columns.FIELDS[kind] else METADATA
    fields = guesses.fields_for(table, kind, given)
    table, changes = wrapped.unwrapped(table, kind, fields, chosen)
    if changes:
        fields = guesses.fields_for(table, kind, given | changes)
    return MappedTable(table, peer, fields, tuple(h for h in table.headers if h not in own))


def _check_sheets_differ(mapped: MappedTable) -> None:
    """Sheets with the same questions are two drafts, or two systems' answers, and not one table."""
    table = mapped.table
    if table.sheet_column is None:
        return
    by_field = {held: column for column, held in mapped.mapping.items()}
    column = by_field.get("question") or by_field.get("messages") or by_field.get("id")
    asked: dict[str, set[str]] = defaultdict(set)
    for row in table.rows:
        if column in row:
            asked[row[table.sheet_column]].add(str(row[column]))
    for (first, one), (second, other) in combinations(asked.items(), 2):
        if len(one & other) * 2 > min(len(one), len(other)):
            raise ask_to_choose(first, second)


def read_questions(file: File, mapping: Mapping[str, str] | None = None) -> list[QuestionRow]:
    mapped = read_mapped(file, "questions", mapping)
    if not mapped.has_questions:
        raise no_questions(mapped)
    return questions_of(mapped)


def read_answers(file: File, mapping: Mapping[str, str] | None = None) -> list[AnswerRow]:
    return answers_of(read_mapped(file, "answers", mapping))


def no_questions(mapped: MappedTable) -> InputError:
    return MissingColumnError(
        "No column holds the questions. Head one “question”, or map one to it. "
        "The columns are: {columns}.",
        columns=listed(mapped.table.headers),
    )


def questions_of(mapped: MappedTable) -> list[QuestionRow]:
    """In a file that has ids but no questions, each question's text is empty."""
    by_id = not mapped.has_questions
    held = set(mapped.mapping.values()) - {METADATA, IGNORE}
    if by_id and not held > {"id"}:
        raise no_questions(mapped)
    return _records(mapped, "questions", partial(records.to_question, by_id=by_id))


def answers_of(mapped: MappedTable) -> list[AnswerRow]:
    found = set(mapped.mapping.values())
    if mapped.has_only_ratings:
        return _records(mapped, "answers", partial(records.to_answer, by_answer_id=True))
    if not mapped.has_questions and "id" not in found:
        raise no_questions(mapped)
    rows = _records(mapped, "answers", records.to_answer)
    if found.isdisjoint(("answer", "contexts", "error")) and all(
        row.answer.text is None for row in rows
    ):
        raise MissingColumnError(
            "No column holds the system's answers. Head one “answer”, map one to it, or import "
            "the file as questions. The columns are: {columns}.",
            columns=listed(mapped.table.headers),
        )
    return rows


def _records(mapped: MappedTable, kind: Kind, build: Callable[[Row, int], _T]) -> list[_T]:
    """This empties the table's rows as it goes, so that a large file is in memory only once."""
    table = mapped.table
    fields = FieldReader(table, mapped.mapping, kind)
    built = []
    for index, line in enumerate(table.lines):
        row, table.rows[index] = table.rows[index], {}
        try:
            built.append(build(fields.read(row, line), line))
        except InputError as error:
            raise at_row(line, error.message) from error
        except records.FieldError as error:
            raise InputError(
                "Row {row}, column “{column}”: {cause}",
                row=place(line),
                column=", ".join(fields.columns_of(error.field)) or error.field,
                cause=error.cause,
            ) from error
    mapped.unread.update(fields.unread)
    return built
