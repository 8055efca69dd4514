"""What importing traffic would save. The preview shows the plan, and the import carries it out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from evalcore.domain.answers import Answer
from evalcore.domain.collections import Run
from evalcore.domain.errors import InputError
from evalcore.domain.messages import Message
from evalcore.domain.questions import Turn
from evalcore.formats.traces.traffic import Score, TracedTurn
from evalcore.store import runs, traffic
from evalcore.store.sql import Sql
from evalcore.store.traffic import Exchange
from evalcore.workflows.transfer.trace_reading import ReadTraffic

# A session may last for months, so a turn is given only this many of the exchanges before it.
_EXCHANGES = 10
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(slots=True)
class Plan:
    """The last three lists change answers that the run has, by their ids.

    `unmatched` ratings are of no turn, and `too_late` counts contexts that cannot be added.
    """

    run: Run | None
    new: list[TracedTurn] = field(default_factory=list)
    known: int = 0
    unmatched: int = 0
    too_late: int = 0
    ratings: list[tuple[int, float | None, str | None]] = field(default_factory=list)
    links: list[tuple[int, str]] = field(default_factory=list)
    retrievals: list[tuple[int, Answer]] = field(default_factory=list)

    def remarks(self) -> Iterator[Message]:
        if self.retrievals:
            yield Message("Earlier turns that gain contexts: {n:,}.", n=len(self.retrievals))
        if self.links:
            yield Message("Earlier turns that gain a link: {n:,}.", n=len(self.links))
        if self.unmatched:
            yield Message(
                "Ratings of turns that are in neither the files nor the run: {n:,}.",
                n=self.unmatched,
            )
        if self.too_late:
            yield Message(
                "Earlier turns that stay without contexts, as judging or review of them has begun: "
                "{n:,}. To have their contexts, import the files as a new run.",
                n=self.too_late,
            )


def run_of_traffic(sql: Sql, name: str) -> Run | None:
    run = runs.find(sql, name)
    if run and not run.traffic:
        raise InputError(
            "The run “{name}” answers a set of golden questions. Choose another name for traffic.",
            name=run.name,
        )
    return run


def plan(sql: Sql, run_name: str, read: ReadTraffic) -> Plan:
    found = Plan(run_of_traffic(sql, run_name))
    saved = traffic.saved_turns(sql, found.run.id) if found.run else {}
    by_span = {each.span_id: key for key, each in saved.items() if each.span_id}
    scores = {by_span.get(target, target): each for target, each in read.scores.items()}
    for turn in read.turns:
        answer = turn.answer
        if (old := saved.get(turn.key)) is None:
            found.new.append(turn)
            if score := scores.pop(turn.key, None):
                comment = {"user_comment": score.comment} if score.comment else {}
                metadata = answer.metadata | comment
                turn.answer = replace(answer, user_rating=score.value, metadata=metadata)
            continue
        found.known += 1
        if answer.user_rating is not None:
            scores.setdefault(turn.key, Score("", "unknown", turn.key, answer.user_rating))
        elif read.rescored and old.user_rating is not None and turn.key not in scores:
            found.ratings.append((old.id, None, None))
        if answer.trace_url and not old.has_link:
            found.links.append((old.id, answer.trace_url))
        if answer.contexts is not None and not old.has_contexts:
            if old.is_rated:
                found.too_late += 1
            else:
                found.retrievals.append((old.id, answer))
    for key, score in scores.items():
        if (old := saved.get(key)) is None:
            found.unmatched += 1
        elif score.value is not None and (
            score.value != old.user_rating or score.comment not in (None, old.comment)
        ):
            found.ratings.append((old.id, score.value, score.comment))
    if not (read.turns or saved):
        raise read.nothing_to_import()
    found.new.sort(key=lambda turn: turn.answer.asked_at or _NEVER)
    _add_histories(sql, found, read)
    return found


def _add_histories(sql: Sql, found: Plan, read: ReadTraffic) -> None:
    """A turn that brought no history is given what was said before it in its conversation."""
    conversations: dict[str, list[TracedTurn]] = defaultdict(list)
    for turn in found.new:
        if turn.answer.conversation_id:
            conversations[turn.answer.conversation_id].append(turn)
    earlier = traffic.exchanges(sql, found.run.id, conversations) if found.run else {}
    for name, turns in conversations.items():
        # The run's earlier turns may have been imported without masking.
        said = [
            each._replace(
                question=read.masked(each.question), answer=each.answer and read.masked(each.answer)
            )
            for each in earlier.get(name, ())
        ]
        said += [Exchange(t.key, t.answer.asked_at, t.question, t.answer.text) for t in turns]
        if len(said) > 1:
            _thread(said, {turn.key: turn for turn in turns})


def _thread(said: Sequence[Exchange], new: dict[str, TracedTurn]) -> None:
    so_far: tuple[Turn, ...] = ()
    after: dict[str | None, tuple[Turn, ...]] = {}
    for exchange in sorted(said, key=lambda each: each.asked_at or _NEVER):
        if turn := new.get(exchange.key):
            so_far = after.get(turn.follows, so_far)
            if not any(each.role == "user" for each in turn.history):
                turn.history += so_far
        if exchange.answer is not None:
            last = Turn("user", exchange.question), Turn("assistant", exchange.answer)
            so_far = (*so_far, *last)[-2 * _EXCHANGES :]
        after[exchange.key] = so_far
