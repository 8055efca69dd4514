"""Judging a run: what it will take, and the job that does it."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from evalcore.domain import limits
from evalcore.domain.endpoints import Endpoint
from evalcore.domain.errors import InputError
from evalcore.domain.jobs import JobStatus
from evalcore.domain.messages import Message
from evalcore.domain.ratings import Item, JudgeVersion
from evalcore.judges.judge import Judge
from evalcore.models.llm import LLM
from evalcore.models.presets import checked_endpoint
from evalcore.runtime import concurrency, jobs
from evalcore.runtime.caller import Caller, workflow
from evalcore.runtime.job_runner import Progress
from evalcore.store import items, judging, rubrics, runs, selections, verdicts
from evalcore.store.judging import ItemScope
from evalcore.store.sql import Sql
from evalcore.workflows.judging import batch_messages, judges, rating, rubric_list
from evalcore.workflows.judging.judges import CONCURRENCY
from evalcore.workflows.judging.rating import Rated, Usage
from evalcore.workflows.models import endpoints

_CHUNK = 2000
_SAMPLE = 2000
# Two jobs that use one judge take turns, so that the second finds the first's verdicts.
_judge_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True, slots=True)
class Batch:
    """`judge` is a saved endpoint's name, an endpoint (for admins), or None for the local judge.

    `key` goes with an endpoint given here. A saved one uses its own. A model that has judged
    with the first release's built-in prompt keeps it, until a batch asks for the `new_prompt`.
    A batch may rate only a random `sample` of that many answers, or only a saved `selection`.
    """

    run: str
    judge: str | Endpoint | None
    rubrics: tuple[str, ...] = ("correctness",)
    name: str | None = None
    against: str | None = None
    concurrency: int = CONCURRENCY
    per_minute: float | None = None
    key: str = field(default="", repr=False)
    new_prompt: bool = False
    sample: int | None = None
    selection: int | None = None


@dataclass(frozen=True, slots=True)
class Preview:
    """`pending` of the `items` lack this judge's verdict. Tokens and cost are estimates.

    With `has_old_prompt`, the batch's `new_prompt` makes a difference.
    """

    items: int
    pending: int
    calls: int
    tokens_in: int
    tokens_out: int
    cost: float | None
    messages: tuple[str, ...]
    warnings: tuple[str, ...]
    has_old_prompt: bool


@dataclass(frozen=True, slots=True)
class _Plan:
    """One rubric of a batch."""

    scope: ItemScope
    judge: Judge
    version: JudgeVersion
    had_old_prompt: bool = False

    def pending(self, sql: Sql) -> list[list[int]]:
        return judging.pending(sql, self.scope, self.version.id)


@workflow("expert", route="judge/preview")
def preview(caller: Caller, batch: Batch) -> Preview:
    """The calls, tokens and cost that judging would take. Nothing is sent or saved."""
    llm = llm_of(caller, replace(batch, key=""))
    total = pending = 0
    use = [0.0, 0.0, 0.0]
    warnings: list[Message] = []
    with judging.rolled_back(caller.db) as sql:
        plans = _plans(caller, sql, batch, llm)
        for plan in plans:
            groups = plan.pending(sql)
            total += judging.count(sql, plan.scope)
            pending += sum(map(len, groups))
            sample = items.load(sql, [group[0] for group in groups[:: len(groups) // _SAMPLE + 1]])
            free = rating.free_verdicts(sql, plan.judge, sample)
            warnings += batch_messages.not_applicable(plan.judge.rubric, free, len(sample))
            kept = judging.replies(sql, plan.judge.cache_hash, sample)
            for item in (each for each in sample if each.id not in free):
                expected = plan.judge.expected_use(item.case)
                unpaid = max(expected[0] - len(kept[item.content_hash]), 1) / (expected[0] or 1)
                for index, amount in enumerate(expected):
                    use[index] += amount * unpaid * len(groups) / len(sample)
        fitting = rubric_list.rubrics_for(caller, batch.run)
        if fitting.keys().isdisjoint(batch.rubrics):
            warnings.append(batch_messages.rubrics_that_apply(fitting.values()))
        if llm:
            writers = judging.answering_models(sql, plans[0].scope)
            warnings += batch_messages.same_model(llm.endpoint.model, writers)
    calls, tokens_in, tokens_out = map(round, use)
    cost = plans[0].judge.cost(tokens_in, tokens_out)
    said = batch_messages.forecast(
        plans[0].judge, total, pending, Usage(calls, tokens_in, tokens_out)
    )
    old = any(plan.had_old_prompt for plan in plans)
    if old and batch.new_prompt:
        warnings.append(batch_messages.new_prompt())
    return Preview(total, pending, calls, tokens_in, tokens_out, cost, (*said,), (*warnings,), old)


@workflow("expert", route="judge/start")
def start(caller: Caller, batch: Batch) -> JobStatus:
    """Start judging what has no verdict yet, and retrying what failed."""
    llm = llm_of(caller, batch)
    with caller.db.write() as sql:
        plans = _plans(caller, sql, batch, llm)
        for plan in plans:
            plan.judge.check_ready()
            # A few picked answers must not take the run's figures from the judge that has them.
            earlier = verdicts.judges_of(sql, plan.scope.run, plan.scope.rubric)
            for version in (plan.version, *earlier[: bool(batch.selection)]):
                verdicts.choose(sql, plan.scope.run, version.id, caller.name)
        if batch.sample:
            selections.note_sample(sql, plans[0].scope.run, batch.sample)
    return _launch(caller, batch.run, plans)


@workflow("expert")
def sample_size(caller: Caller, run: str) -> int | None:
    """That of the largest random sample that a judge has been asked to rate."""
    with caller.db.read() as sql:
        return next(map(len, selections.samples(sql, runs.named(sql, run).id)), None)


@workflow("expert")
def use_in_reports(caller: Caller, run: str, judge_id: int) -> None:
    """Make a version that has rated the run the one that its figures come from."""
    with caller.db.write() as sql:
        verdicts.choose(sql, runs.named(sql, run).id, judge_id, caller.name)


@workflow("expert")
def judge_again(
    caller: Caller, run: str, judge_id: int, question_id: int | None = None
) -> JobStatus:
    """Have a saved version rate what it has not yet, such as after this question's correction."""
    with caller.db.read() as sql:
        run_id, version = runs.named(sql, run).id, verdicts.judge_by_id(sql, judge_id)
        # If the run now uses another version of this judge, that version does the work.
        in_use = verdicts.judges_of(sql, run_id, version.rubric)
        version = next((each for each in in_use if each.name == version.name), version)
        scopes = judging.scopes(sql, run_id, version.rubric)
    judge = judges.from_version(caller, version)
    judge.check_ready()
    with caller.db.write() as sql:
        # Whoever judged a sample or a selection did not mean to pay for the rest of the run.
        if question_id and selections.has_parts(sql, run_id):
            answer_ids = selections.answers_to(sql, run_id, question_id)
            corrected = selections.save(sql, run_id, answer_ids)
            scopes = [replace(each, selection=corrected) for each in scopes]
        plans = [_plan(sql, scope, judge, version.name, caller.name) for scope in scopes]
    return _launch(caller, run, plans)


@workflow("expert")
def llm_of(caller: Caller, batch: Batch) -> LLM | None:
    if not 1 <= batch.concurrency <= concurrency.MOST:
        raise InputError("The concurrency must be from 1 to {most}.", most=concurrency.MOST)

    def limited(endpoint: Endpoint) -> Endpoint:
        limit = endpoint.per_minute if batch.per_minute is None else batch.per_minute
        return checked_endpoint(replace(endpoint, per_minute=limit))

    if batch.judge is None:
        return None
    if isinstance(batch.judge, str):
        saved = endpoints.endpoint_named(caller, batch.judge)
        return endpoints.open_llm(caller, batch.judge, limited(saved))
    caller.require("admin")  # The server would call whatever address it is given.
    return LLM(limited(batch.judge), batch.key)


def _plans(caller: Caller, sql: Sql, batch: Batch, llm: LLM | None) -> list[_Plan]:
    run_id = runs.named(sql, batch.run).id
    chosen = [rubric_list.rubric_named(caller, name) for name in dict.fromkeys(batch.rubrics)]
    if not chosen:
        raise InputError("Choose at least one rubric.")
    against = runs.named(sql, batch.against).id if batch.against else None
    if against and (against == run_id or all(each.scale != "pair" for each in chosen)):
        raise InputError("A second run is for the rubric pairwise, and must be another run.")
    if batch.sample is not None and (batch.selection or not 2 <= batch.sample <= limits.ROWS):
        raise InputError(
            "A sample is 2 to {most:,} answers, drawn from the whole run.", most=limits.ROWS
        )
    if batch.selection:
        selections.answers_of(sql, run_id, batch.selection)
    name, plans = batch.name or (llm.endpoint.model if llm else "local"), []
    for rubric in chosen:
        rival = against if rubric.scale == "pair" else None
        scope = ItemScope(run_id, rubric.name, rival, batch.selection, batch.sample)
        instructions = rubrics.instructions(sql, rubric.name)
        judge = judges.new_judge(sql, rubric, instructions, llm, batch.concurrency)
        chosen_judge = judges.with_first_prompt(judge, judge.first_prompt and not batch.new_prompt)
        plan = _plan(sql, scope, chosen_judge, name, caller.name)
        plans.append(replace(plan, had_old_prompt=judge.first_prompt))
    return plans


def _plan(sql: Sql, scope: ItemScope, judge: Judge, name: str, author: str) -> _Plan:
    items.ensure(sql, scope.run, judge.rubric, scope.against)
    if judge.rubric.scale == "pair" and not judging.count(sql, scope):
        raise InputError(
            "There are no pairs to compare. Name a second run that answers the same questions."
        )
    version = verdicts.judge_version(sql, name, scope.rubric, judge.kind, judge.config(), author)
    return _Plan(scope, judge, version)


def _launch(caller: Caller, run: str, plans: Sequence[_Plan]) -> JobStatus:
    def work(progress: Progress) -> list[Message]:
        usage, said = Usage(), []
        with caller.db.read() as sql:
            progress.expect(sum(len(group) for plan in plans for group in plan.pending(sql)))
            tallies = (judging.tally(sql, plan.scope, plan.version.id) for plan in plans)
            progress.resumes_results = any(r.label and r.replied for each in tallies for r in each)
        with ExitStack() as stack:
            for plan in plans:
                stack.callback(plan.judge.close)
                _rate(caller, plan, progress, usage)
        with caller.db.read() as sql:
            for plan in plans:
                said += batch_messages.outcome(sql, plan.scope, plan.judge.rubric, plan.version)
        return said + batch_messages.spending(plans[0].judge, usage)

    title = Message("Judging “{run}” with {judge}", run=run, judge=plans[0].version.name)
    key = tuple((each.scope, each.version.id) for each in plans)
    return jobs.start(caller, "judge", title, work, key)


def _rate(caller: Caller, plan: _Plan, progress: Progress, usage: Usage) -> None:
    def chunks() -> Iterator[list[Item]]:
        with caller.db.read() as sql:
            groups = plan.pending(sql)
        for start in range(0, len(groups), _CHUNK):
            with caller.db.read() as sql:
                ids = [item_id for group in groups[start : start + _CHUNK] for item_id in group]
                chunk = items.load(sql, ids)
            yield chunk

    def save(rated: Rated) -> None:
        with caller.db.write() as sql:
            verdicts.add(sql, [(item.id, plan.version.id, verdict) for item, verdict in rated])

    lock = _judge_locks[plan.judge.cache_hash]
    while not lock.acquire(timeout=0.2):
        if progress.cancelled:
            return
    try:
        rating.rate(caller.db, plan.judge, chunks(), save, progress, usage)
    finally:
        lock.release()
