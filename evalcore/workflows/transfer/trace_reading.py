"""Exports of traffic as they would be saved: linked, rated and masked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from evalcore.domain.answers import Context
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.links import is_web_link
from evalcore.domain.messages import Message
from evalcore.domain.questions import Turn
from evalcore.domain.thinking import thinking_set_aside
from evalcore.formats import traces
from evalcore.formats.masking import Masker
from evalcore.formats.tables import json_rows
from evalcore.formats.tables.layout import place
from evalcore.formats.traces import user_ratings
from evalcore.formats.traces.traffic import Loss, Score, Tool, TracedTurn, Traffic
from evalcore.formats.traces.user_ratings import UserRatings

_REASONS = 10


@dataclass(frozen=True, slots=True)
class Options:
    """`score` names the users' rating, and is empty for none. `address` is the tracing tool's."""

    mask: bool = True
    score: str | None = None
    address: str | None = None
    mapping: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Remembered:
    """What a run's last import of a tool's files used, so that the next need not be told."""

    score: str | None = None
    address: str | None = None


@dataclass(frozen=True, slots=True)
class ReadTraffic:
    """`scores` are the users' ratings, by the key of their turn or the id of their span.

    It is `rescored` if the run's ratings so far were taken from a score of another name.
    """

    tool: Tool
    traffic: Traffic
    turns: list[TracedTurn]
    ratings: UserRatings
    scores: dict[str, Score]
    address: str | None
    masker: Masker | None
    rescored: bool

    def masked(self, text: str) -> str:
        return self.masker.text(text) if self.masker else text

    def notes(self) -> Iterator[Message]:
        if self.tool.title:
            yield Message("Read as a file from {tool}.", tool=self.tool.title)
        yield from (*self.ratings.notes, *self.traffic.notes)
        answered = [turn.answer for turn in self.turns if not turn.answer.error]
        if bare := sum(answer.contexts is None for answer in answered):
            yield Message(
                "Answers with no record of what was retrieved: {n:,} of {of:,}.",
                n=bare,
                of=len(answered),
            )
        if bare and bare == len(answered) and self.tool is traces.langfuse.TOOL:
            yield Message("Langfuse has that in its export of observations.")

    def masking(self) -> Message:
        if self.masker is None:
            return Message("Masking is off, so personal details are saved as they are.")
        if not self.masker.found:
            return Message("No phone, ID or card number or email address was found to mask.")
        counts = defaultdict(int, {kind: len(each) for kind, each in self.masker.found.items()})
        return Message(
            "Masked, counting each once: {phone:,} phone {phone:number|numbers}, "
            "{id:,} ID {id:number|numbers}, {card:,} card {card:number|numbers} and "
            "{email:,} email {email:address|addresses}.",
            **{kind: counts[kind] for kind in ("phone", "id", "card", "email")},
        )

    def losses(self) -> Iterator[Message]:
        """Each reason for which rows were left out, with how many and the first of them."""
        by_reason: dict[str, list[Loss]] = defaultdict(list)
        for loss in self.traffic.losses:
            by_reason[loss.reason.template].append(loss)
        for first, *others in sorted(by_reason.values(), key=len, reverse=True)[:_REASONS]:
            yield Message(
                "Left out: {count:,}, starting at row {row} of {file}. {reason}",
                count=1 + len(others),
                row=place(first.place.line),
                file=first.place.file,
                reason=first.reason,
            )

    def nothing_to_import(self) -> InputError:
        if loss := next(self.losses(), None):
            return InputError("No turn could be read. {cause}", cause=loss)
        return InputError(
            "The files have no turns. Add the export of traces, or choose the run that has them."
        )


def read(
    files: Sequence[File], options: Options, before: dict[str, Remembered], secret: str
) -> ReadTraffic:
    """`before` is by the tool's title. The `secret` keeps masked names from being guessed."""
    given = options.address and _checked(options.address)
    tool, traffic = traces.read_traffic(files, options.mapping)
    last = before.get(tool.title, Remembered())
    ratings = user_ratings.choose(traffic.scores, options.score, last.score)
    address = (given or last.address) if tool.link else None
    masker = Masker(secret)
    # A key has to be the same whether or not an import masks, so keys are always masked.
    keys = Masker(secret)
    turns: dict[str, TracedTurn] = {}
    for turn in traffic.turns:
        answer = thinking_set_aside(turn.answer)
        link = tool.link(address, turn) if tool.link and address else answer.trace_url
        metadata = json_rows.without_infinity(answer.metadata)
        turn.answer = replace(answer, trace_url=link, metadata=metadata)
        turn.key, turn.follows = keys.name(turn.key), turn.follows and keys.name(turn.follows)
        if options.mask:
            _mask(turn, masker)
        # A log may repeat a turn as the history of the next, without its rating and contexts.
        if turn.key not in turns or answer.contexts is not None or answer.user_rating is not None:
            turns[turn.key] = turn
    scores = {
        keys.name(target): replace(score, comment=masker.text(score.comment))
        if options.mask and score.comment
        else score
        for target, score in ratings.by_target.items()
    }
    used = masker if options.mask else None
    rescored = bool(last.score) and ratings.name != last.score
    return ReadTraffic(tool, traffic, [*turns.values()], ratings, scores, address, used, rescored)


def _checked(address: str) -> str | None:
    """Without its query, which is only the state of the page that it was copied from."""
    address = address.strip().partition("#")[0].partition("?")[0].rstrip("/")
    if address and not (is_web_link(address) and "@" not in address.split("/")[2]):
        raise InputError("The address must start with http:// or https://, and hold no password.")
    return address or None


def _mask(turn: TracedTurn, masker: Masker) -> None:
    text, name, answer = masker.text, masker.name, turn.answer
    turn.question = text(turn.question)
    turn.history = tuple(Turn(each.role, text(each.content)) for each in turn.history)
    contexts = answer.contexts and tuple(
        Context(text(c.text), c.source_doc and name(c.source_doc), c.score, c.id and name(c.id))
        for c in answer.contexts
    )
    metadata, link = masker.value(answer.metadata), answer.trace_url
    if metadata.get("user_id") != (user := answer.metadata.get("user_id")):
        metadata["user_id"] = name(str(user))
    turn.answer = replace(
        answer,
        text=answer.text and text(answer.text),
        contexts=contexts,
        error=answer.error and text(answer.error),
        model=answer.model and text(answer.model),
        metadata=metadata,
        conversation_id=answer.conversation_id and name(answer.conversation_id),
        # With part of it masked, a link would lead nowhere.
        trace_url=link if link and text(plain := unquote(link)) == plain else None,
    )
