"""Any other log: a conversation a row, or a question and its answer a row."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from evalcore.domain.answers import Answer
from evalcore.domain.errors import InputError
from evalcore.domain.hashes import hash_of
from evalcore.domain.messages import Message
from evalcore.domain.questions import Turn
from evalcore.formats import chats, columns, paths, records, values
from evalcore.formats.fields import FieldReader
from evalcore.formats.reading import map_columns
from evalcore.formats.tables.table import Row, Table, header_key, table_of
from evalcore.formats.traces import payloads, user_ratings
from evalcore.formats.traces.traffic import BrokenRow, Export, Loss, Tool, TracedTurn, Traffic

MAPPABLE = (
    *("messages", "question", "answer", "contexts"),
    *("user_rating", "asked_at", "conversation_id", "answer_id"),
)
# What logs call these fields, beside the headers that any file of answers may have.
_USUAL = {
    "conversation_id": ("sessionid", "threadid", "chatid", "会话id"),
    "asked_at": ("timestamp", "createdat", "time", "datetime", "created", "时间", "创建时间"),
    "user_rating": ("userfeedback", "thumbs", "rating", "feedback", "用户反馈", "用户评价"),
    "answer_id": ("messageid", "traceid", "requestid"),
}
_RATINGS = ("verdicts", "grades", "adjudications")


def _read(exports: Iterable[Export], mapping: Mapping[str, str]) -> Traffic:
    traffic = Traffic()
    for export in exports:
        places, rows = [], []
        for place, row in export.rows:
            if isinstance(row, BrokenRow):
                traffic.losses.append(Loss(place, row.reason))
            else:
                places.append(place)
                rows.append(row)
        if not rows:
            continue
        table = replace(table_of(rows, [place.line for place in places]), flat=export.flat)
        for header in table.headers:
            traffic.fields[header] = next((r[header] for r in rows[:100] if r.get(header)), "")
        traffic.offer(table, table.headers)
        mapped = map_columns(table, "answers", _with_usual(table, mapping))
        if not mapped.has_questions:
            reason = Message("No field holds the messages or the question. Choose it (--map).")
            traffic.losses += [Loss(place, reason) for place in places]
            continue
        if not {*_RATINGS, "verdict", "grade"}.isdisjoint(mapped.mapping.values()):
            traffic.notes.append(
                Message(
                    "Verdicts and grades are not read with traffic. To add them, import the same "
                    "file into this run as answers."
                )
            )
        reader, table = FieldReader(mapped.table, mapped.mapping, "answers"), mapped.table
        by_line = {place.line: place for place in places}
        chat_columns, repeats = reader.columns_of("messages"), Counter[str]()
        # What a path was read from is not kept a second time as metadata.
        sources = {c for path in mapped.nested for c in paths.columns_in(path, table.headers)}
        for index, line in enumerate(table.lines):
            row, table.rows[index] = table.rows[index], {}
            with traffic.reading(by_line[line]):
                said = next((row.pop(c) for c in chat_columns if row.get(c) is not None), None)
                own = {c: v for c, v in row.items() if c not in sources or c == columns.METADATA}
                traffic.turns += list(_turns(reader, own, line, said, repeats))
    signed = user_ratings.as_thumbs(turn.answer.user_rating for turn in traffic.turns)
    for turn in traffic.turns if signed else ():
        turn.answer = replace(turn.answer, user_rating=signed[turn.answer.user_rating])
    return traffic


def _with_usual(table: Table, mapping: Mapping[str, str]) -> dict[str, str]:
    given = dict(mapping)
    taken = {*columns.propose(table.headers, "answers", given).values()}
    by_key = {header_key(header): header for header in table.headers if header not in given}
    for held, words in _USUAL.items():
        for header in (by_key[word] for word in words if word in by_key):
            cells = (cell for row in table.rows if values.many(cell := row.get(header)))
            is_rating = held != "user_rating" or all(_is_rating(cell) for cell in cells)
            if held not in taken and is_rating:
                given[header] = held
                taken.add(held)
    return given


def _is_rating(cell: Any) -> bool:
    return values.says_nothing(str(cell)) or user_ratings.value_of(cell) is not None


def _turns(
    reader: FieldReader, row: Row, line: int, said: Any, repeats: Counter[str]
) -> Iterator[TracedTurn]:
    said = payloads.decoded(said)
    dialogue = chats.history_of(said) if said else ()
    if dialogue is None:
        raise InputError("Its messages are not a list of turns.")
    try:
        fields = {k: v for k, v in reader.read(row, line).items() if k not in _RATINGS}
        if _is_rating(fields.get("user_rating")):
            fields["user_rating"] = user_ratings.value_of(fields.get("user_rating"))
        if isinstance(fields.get("answer"), dict):
            fields["answer"] = payloads.answer_in(fields["answer"])
        if dialogue and (chat := chats.chat_of(said)):
            fields = {"question": chat.question, "history": chat.history} | fields
        read = records.to_answer(fields, line)
    except records.FieldError as error:
        raise InputError("“{field}”: {cause}", field=error.field, cause=error.cause) from error
    golden, last = read.golden, read.answer
    scope = last.conversation_id or read.question_key

    def key_of(*content: object) -> str:
        """Turns that only their words identify are told apart by how often those have come."""
        key = f"t-{hash_of(scope, *content)[:20]}"
        if scope and dialogue:
            return key
        repeats[key] += 1
        return key if repeats[key] == 1 else f"{key}-{repeats[key]}"

    replies = _replies(dialogue)
    if last.text or last.error or not replies:
        # The row is one request, whose earlier turns have rows of their own.
        if last.text is None and not last.error:
            raise InputError("It has neither an answer nor an error. It may not have finished.")
        key = read.key or key_of(golden.history, golden.question, last.text, last.asked_at)
        yield TracedTurn(key, golden.question, last, golden.history)
        return
    extras = (
        said if isinstance(said, list) and len(said) == len(dialogue) else [None] * len(dialogue)
    )
    shared = Answer(
        model=last.model, metadata=last.metadata, asked_at=last.asked_at, trace_url=last.trace_url
    )
    conversation = scope
    for asked, replied in replies[-1:] if read.key else replies:
        key = read.key or key_of(dialogue[: replied + 1], None if scope else last.asked_at)
        conversation = conversation or key
        # A rating or a retrieval that the row has only one of is that of its last answer.
        answer = replace(
            last if replied == replies[-1][1] else shared,
            text=dialogue[replied].content,
            conversation_id=conversation,
            **_own_fields(extras[asked], extras[replied]),
        )
        yield TracedTurn(key, dialogue[asked].content, answer, dialogue[:asked])


def _replies(dialogue: tuple[Turn, ...]) -> list[tuple[int, int]]:
    """Where each answered question stands, and the last of what was said in reply to it."""
    found: dict[int, int] = {}
    asked = None
    for at, turn in enumerate(dialogue):
        if turn.role == "user":
            asked = at if turn.content.strip() else None
        elif turn.role == "assistant" and asked is not None:
            found[asked] = at
    return list(found.items())


def _own_fields(asked: Any, reply: Any) -> dict[str, Any]:
    """What a log has put on the messages themselves."""
    if not (isinstance(asked, dict) and isinstance(reply, dict)):
        return {}
    times = (m[k] for m in (asked, reply) for k in ("timestamp", "created_at") if m.get(k))
    ratings = (reply[k] for k in ("user_rating", "rating", "feedback") if k in reply)
    return values.without_nulls(
        contexts=payloads.sources_in(reply),
        user_rating=user_ratings.value_of(next(ratings, None)),
        asked_at=payloads.moment(next(times, None)),
    )


TOOL = Tool("", lambda headers: True, _read)
