"""Bringing real users' conversations into a run, from a tracing tool's exports or a log."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice

from evalcore.domain.collections import Run
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.domain.questions import Golden
from evalcore.domain.rows import AnswerRow
from evalcore.formats.masking import placeholder
from evalcore.formats.traces import chat_logs, dify, spans
from evalcore.formats.traces.traffic import Loss, TracedTurn
from evalcore.runtime import garbage_collection
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import questions, runs, settings, traffic
from evalcore.store.runs import NewAnswer
from evalcore.store.sql import Sql
from evalcore.workflows.transfer import import_job, trace_plan, trace_reading
from evalcore.workflows.transfer.trace_reading import Options, ReadTraffic, Remembered

_BATCH = 2_500
_ROWS, _EXAMPLES, _LOSSES = 20, 5, 1_000
_SECRET = "masking_secret"


@dataclass(frozen=True, slots=True)
class ImportedTraces:
    """`rated` counts the run's earlier turns whose rating changed. `score` is the rating's name.

    `masked` counts the different values that were masked, by their kind.
    """

    added: int
    known: int
    rated: int
    left_out: int
    score: str | None
    masked: dict[str, int]
    messages: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TracePreview:
    """With a `problem`, the import would be refused, and the choices can still be changed.

    `scores` counts each score that could be the rating. Each of the `mappable` fields can be given
    one of the paths in `fields`. An example is a text, and that text as it is saved.
    """

    problem: Message | None = None
    tool: str = ""
    takes_address: bool = False
    address: str | None = None
    score: str | None = None
    scores: dict[str, int] = field(default_factory=dict)
    mappable: tuple[str, ...] = ()
    fields: dict[str, object] = field(default_factory=dict)
    added: int = 0
    summary: Message | None = None
    first_rows: tuple[AnswerRow, ...] = ()
    notes: tuple[Message, ...] = ()
    masking: Message | None = None
    examples: tuple[tuple[str, str], ...] = ()
    warnings: tuple[Message, ...] = ()
    losses: tuple[Loss, ...] = ()


@workflow("expert", route="traces/import")
@garbage_collection.paused()
def import_traces(
    caller: Caller,
    files: Sequence[File],
    run_name: str,
    mask: bool = True,
    score: str | None = None,
    address: str | None = None,
    mapping: dict[str, str] | None = None,
) -> ImportedTraces:
    """Add real users' turns to a run of traffic, and update the ratings of those that it has."""
    import_job.reached(0, of=3)
    with caller.db.write("bulk") as sql:
        if settings.get(sql, _SECRET) is None:
            settings.put(sql, _SECRET, secrets.token_hex(16))
    read = _read(caller, files, run_name, Options(mask, score, address, mapping or {}))
    # DuckDB holds all of a transaction in memory, so the files and each saved turn make way.
    # A caller that needs its files again gives a tuple.
    if isinstance(files, list):
        files.clear()
    import_job.reached(1, of=3)
    with caller.db.write("bulk") as sql:
        plan = trace_plan.plan(sql, run_name, read)
        run = plan.run or traffic.add_run(sql, run_name, caller.name)
        outcome = _outcome(run, read, plan)
        used = Remembered(read.ratings.name, read.address)
        by_tool = _remembered(sql, run) | {read.tool.title: used}
        settings.put(sql, _setting(run), {tool: asdict(each) for tool, each in by_tool.items()})
        del read
        traffic.put_retrievals(sql, plan.retrievals)
        traffic.put_links(sql, plan.links)
        traffic.put_ratings(sql, plan.ratings)
        while plan.new:
            _add(sql, run, plan.new[:_BATCH], caller.name)
            del plan.new[:_BATCH]
            import_job.reached(2, of=3)
        import_job.reached(3, of=3)
    return outcome


@workflow("expert")
@garbage_collection.paused()
def preview(caller: Caller, files: Sequence[File], run_name: str, options: Options) -> TracePreview:
    try:
        read = _read(caller, files, run_name, options)
    except InputError as error:
        return TracePreview(error.message)
    is_log = read.tool is chat_logs.TOOL
    choices = TracePreview(
        tool=read.tool.title,
        takes_address=read.tool.link is not None,
        address=read.address,
        score=read.ratings.name,
        scores=read.ratings.offered,
        mappable=() if read.tool is dify.TOOL else chat_logs.MAPPABLE if is_log else spans.MAPPABLE,
        fields=read.traffic.fields,
    )
    try:
        with caller.db.read() as sql:
            plan = trace_plan.plan(sql, run_name, read)
    except InputError as error:
        return replace(choices, problem=error.message)
    shown = (plan.new or read.turns)[:_ROWS]
    found = read.masker.found if read.masker else {}

    return replace(
        choices,
        added=len(plan.new),
        summary=Message(
            "New: {added:,}, of which {rated:,} {rated:has|have} a user's rating. "
            "Already in the run: {known:,}. Ratings to update: {updated:,}.",
            added=len(plan.new),
            rated=sum(turn.answer.user_rating is not None for turn in plan.new),
            known=plan.known,
            updated=len(plan.ratings),
        ),
        first_rows=tuple(
            AnswerRow(_golden(turn), turn.answer, line=n) for n, turn in enumerate(shown, 1)
        ),
        notes=(*read.notes(), *plan.remarks()),
        masking=read.masking(),
        examples=tuple(
            (around, around.replace(value, placeholder(kind)))
            for kind, each in found.items()
            for value, around in islice(each.items(), _EXAMPLES)
        ),
        warnings=tuple(read.losses()),
        losses=tuple(read.traffic.losses[:_LOSSES]),
    )


def _outcome(run: Run, read: ReadTraffic, plan: trace_plan.Plan) -> ImportedTraces:
    added, rated, left_out = len(plan.new), len(plan.ratings), len(read.traffic.losses)
    done = Message(
        "Turns in “{name}”: {added:,} added, {known:,} already there, {left_out:,} left out. "
        "Ratings updated: {rated:,}.",
        name=run.name,
        added=added,
        known=plan.known,
        left_out=left_out,
        rated=rated,
    )
    messages = [done, *read.losses(), *read.notes(), *plan.remarks(), read.masking()]
    if read.tool.link and added and not read.address:
        messages.append(
            Message(
                "For links to the traces, import them again with {tool}'s address (--address).",
                tool=read.tool.title,
            )
        )
    found = read.masker.found if read.masker else {}
    masked: dict[str, int] = {kind: len(each) for kind, each in found.items()}
    score = read.ratings.name or None
    return ImportedTraces(added, plan.known, rated, left_out, score, masked, tuple(messages))


def _read(caller: Caller, files: Sequence[File], run_name: str, options: Options) -> ReadTraffic:
    with caller.db.read() as sql:
        run = trace_plan.run_of_traffic(sql, run_name)
        before, secret = _remembered(sql, run) if run else {}, settings.get(sql, _SECRET, "")
    return trace_reading.read(files, options, before, secret)


def _setting(run: Run) -> str:
    return f"run/{run.id}/traces"


def _remembered(sql: Sql, run: Run) -> dict[str, Remembered]:
    return settings.load(sql, _setting(run), dict[str, Remembered]) or {}


def _golden(turn: TracedTurn) -> Golden:
    return Golden(turn.question, history=turn.history)


def _add(sql: Sql, run: Run, turns: Sequence[TracedTurn], author: str) -> None:
    """Each turn has a question of its own, so what many users ask weighs as much in a figure."""
    question_ids = questions.add(sql, run.set_id, [turn.key for turn in turns])
    asked = list(zip(question_ids, map(_golden, turns), strict=True))
    revision_ids = questions.add_revisions(sql, asked, author, imported=True)
    saved = zip(turns, question_ids, revision_ids, strict=True)
    runs.add_answers(sql, run.id, [NewAnswer(t.key, q, r, t.answer) for t, q, r in saved])
