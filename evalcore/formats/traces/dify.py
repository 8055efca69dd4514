"""Dify's messages: from its API, from its console's logs, or from `flask export-app-messages`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from urllib.parse import quote

from evalcore.domain.answers import Answer
from evalcore.domain.errors import InputError
from evalcore.formats import shapes, values
from evalcore.formats.tables.table import Row
from evalcore.formats.traces import payloads, user_ratings
from evalcore.formats.traces.traffic import (
    BrokenRow,
    Export,
    Loss,
    Score,
    Tool,
    TracedTurn,
    Traffic,
)

_OWN = {"inputs", "retriever_resources", "message_metadata", "feedbacks", "agent_thoughts"}


def _recognises(headers: Iterable[str]) -> bool:
    keys = set(headers)
    is_message = keys >= {"conversation_id", "query", "answer"} and keys & {"id", "message_id"}
    return bool(is_message and keys & _OWN) or keys >= {"message_id", "rating", "from_source"}


def _read(exports: Iterable[Export], mapping: Mapping[str, str]) -> Traffic:
    if mapping:
        raise InputError("Dify's messages have fixed fields, so there is nothing to map.")
    traffic = Traffic()
    for export in exports:
        for place, row in export.rows:
            if isinstance(row, BrokenRow):
                traffic.losses.append(Loss(place, row.reason))
                continue
            with traffic.reading(place):
                if (key := values.name(row.get("message_id") or row.get("id"))) is None:
                    raise InputError("It has no trace id.")
                if "query" in export.headers:
                    traffic.turns.append(_turn(key, row))
                traffic.scores += _feedback(key, row)
    # An app whose citations are turned off gives an empty list for every message.
    if not any(turn.answer.contexts for turn in traffic.turns):
        for turn in traffic.turns:
            turn.answer = replace(turn.answer, contexts=None)
    return traffic


def _turn(key: str, row: Row) -> TracedTurn:
    if not (question := values.text(row.get("query"))).strip():
        raise InputError("The question is empty.")
    details, inputs = (
        _object(row, "metadata") or _object(row, "message_metadata"),
        row.get("inputs"),
    )
    resources = row.get("retriever_resources", details.get("retriever_resources"))
    error = values.text(row.get("error")) or ("error" if row.get("status") == "error" else None)
    seconds = values.number(row.get("provider_response_latency"))
    first_token = values.number(_object(details, "usage").get("time_to_first_token"))
    user = values.name(row.get("from_end_user_id") or row.get("end_user_id"))
    answer = Answer(
        None if error else values.text(row.get("answer")),
        None if resources is None else shapes.contexts_of(payloads.decoded(resources)),
        error,
        latency_ms=round(seconds * 1000, 3) if seconds else None,
        metadata=(_object(row, "inputs") if inputs else {}) | values.without_nulls(user_id=user),
        conversation_id=values.name(row.get("conversation_id")),
        asked_at=payloads.moment(row.get("created_at")),
        first_token_ms=round(first_token * 1000, 3) if first_token else None,
    )
    return TracedTurn(key, question, answer, follows=values.name(row.get("parent_message_id")))


def _feedback(key: str, row: Row) -> Iterator[Score]:
    """The team's own likes, given in the console, are kept apart from the users'."""
    given = row if "rating" in row else row.get("feedbacks") or row.get("feedback")
    for one in values.many(payloads.decoded(given)):
        each = one if isinstance(one, dict) else {"rating": one}
        if (value := user_ratings.value_of(each.get("rating"))) is not None:
            comment = values.text(each.get("content")) or None
            if each.get("from_source") == "admin":
                yield Score("admin_feedback", "staff", key, value, comment)
            else:
                yield Score("feedback", "user", key, value, comment)


def _object(row: Row, name: str) -> Row:
    found = payloads.decoded(row.get(name))
    return found if isinstance(found, dict) else {}


def _link(address: str, turn: TracedTurn) -> str | None:
    """Dify has a page for a conversation, but none for one message."""
    site, _, page = address.partition("/app/")
    if not page:
        raise InputError("Give the address of the app's logs, which has /app/ in it.")
    conversation = turn.answer.conversation_id
    logs = f"{site}/app/{page.partition('/')[0]}/logs"
    return conversation and f"{logs}?conversation_id={quote(conversation, safe='')}"


TOOL = Tool("Dify", _recognises, _read, _link)
