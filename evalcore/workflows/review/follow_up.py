"""Closing the loop from the review card: wrong golden answers, and bad cases worth keeping."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from evalcore.domain.errors import InputError, WorkError
from evalcore.domain.messages import Message
from evalcore.domain.questions import Question
from evalcore.domain.ratings import Item, JudgeVersion
from evalcore.domain.rubrics import Rubric
from evalcore.models import local
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import grades, items, questions, runs, verdicts
from evalcore.store.sql import Sql
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.models.endpoints import list_endpoints
from evalcore.workflows.questions import drafting, vetting
from evalcore.workflows.review.grading import ReviewScope
from evalcore.workflows.review.queues import rivals_of


@dataclass(frozen=True, slots=True)
class StandIn:
    """A judge for when the run's own cannot be called. With no `endpoint` it is the local one."""

    endpoint: str | None
    name: str


@dataclass(frozen=True, slots=True)
class FixPreview:
    """What fixing a golden answer would do. Only the `able` judges can rate it again."""

    loss: Message
    able: list[JudgeVersion]
    unable: list[JudgeVersion]
    stand_ins: list[StandIn]


@dataclass(frozen=True, slots=True)
class Fixed:
    """`said` is what was done and `left` what was not. `judging` says that a job has started."""

    said: list[Message]
    left: list[Message]
    judging: bool


@workflow("reviewer")
def item_of(caller: Caller, scope: ReviewScope, item_id: int) -> Item:
    with caller.db.read() as sql:
        return scope.item(sql, item_id)


@workflow("reviewer")
def flag_golden(caller: Caller, question_id: int, seen: int, reason: str) -> None:
    """Send the question back to the vetting queue, and so out of the vetted export."""
    reason = vetting.checked_reason(reason)
    with caller.db.write() as sql:
        if drafting.as_seen(sql, question_id, seen).status == "rejected":
            raise InputError("This question has been rejected already, so it needs no flag.")
        questions.add_decisions(sql, [questions.Decision(seen, "draft", caller.name, reason)])


@workflow("expert")
def preview_fix(caller: Caller, run: str, question_id: int) -> FixPreview:
    with caller.db.read() as sql:
        run_id = runs.named(sql, run).id
        used = _rubrics_in(sql, run_id, list_rubrics(caller))
        touched = {
            each.name: items.on_question(sql, run_id, each.name, question_id)
            if "golden_answer" in each.sees
            else items.outdated(sql, run_id, each, [question_id])
            for each in used
        }
        loss = _loss(sql, run_id, [id_ for ids in touched.values() for id_ in ids])
        judges = _judges(sql, run_id, [each for each in used if touched[each.name]])
    unable = [each for each in judges if not _can_run(caller, each)]
    stand_ins = [StandIn(name, each.model) for name, each in list_endpoints(caller).items()]
    lacking = {each.rubric for each in unable}
    if local.available() and all(r.traits.local_method for r in used if r.name in lacking):
        stand_ins.insert(0, StandIn(None, "local"))
    able = [each for each in judges if each not in unable]
    return FixPreview(loss, able, unable, stand_ins if unable else [])


@workflow("expert")
def fix_golden(
    caller: Caller,
    run: str,
    question: Question,
    answers: Sequence[str],
    answerable: bool,
    stand_in: StandIn | None = None,
) -> Fixed:
    """Correct the question, and rate the run's answers to it against the correction.

    Other runs keep the revision that they were rated on.
    """
    kept = tuple(each for each in answers if each.strip())
    if answerable and not kept:
        raise InputError("Write the right answer, or mark the question as unanswerable.")
    golden = replace(question.golden, golden_answers=kept, answerable=answerable)
    with caller.db.write() as sql:
        run_id = runs.named(sql, run).id
        # It may have been rejected or flagged since it was shown, and a fix overturns neither.
        revised = drafting.revise(caller, question.id, question.seen, golden)
        used = _rubrics_in(sql, run_id, list_rubrics(caller))
        judges = _judges(sql, run_id, used)
        retired = items.move_to_current(sql, run_id, [question.id], used)
        if not retired and golden == question.golden:
            raise InputError("That is the golden answer as it stands. Change it first.")
    said = [
        Message("The golden answer is corrected. Items to rate again: {count}.", count=len(retired))
    ]
    if question.status == "approved" and revised.status != "approved":
        try:
            vetting.approve(caller, question.id, revised.revision_id)
        except InputError:
            said.append(Message("By its set's rules, the question now waits for approval."))
    elif question.reason and revised.status == "draft":
        said.append(Message("The question is a draft until someone approves it."))
    judges = [each for each in judges if each.rubric in retired]
    started, left = _judge_again(caller, run, question.id, judges, stand_in)
    said += [Message("“{name}” is judging them again.", name=name) for name in started]
    return Fixed(said, left, bool(started))


@workflow("expert")
def outdated_count(caller: Caller, run: str) -> int:
    """How many of the run's questions have been corrected in their set since."""
    with caller.db.read() as sql:
        return len(items.outdated_questions(sql, runs.named(sql, run).id))


@workflow("expert")
def catch_up_loss(caller: Caller, run: str) -> Message:
    """What would stop counting if the run caught up with its set."""
    with caller.db.read() as sql:
        run_id = runs.named(sql, run).id
        changed, used = (
            items.outdated_questions(sql, run_id),
            _rubrics_in(sql, run_id, list_rubrics(caller)),
        )
        touched = [id_ for each in used for id_ in items.outdated(sql, run_id, each, changed)]
        return _loss(sql, run_id, touched)


@workflow("expert")
def catch_up(caller: Caller, run: str) -> Message:
    """Rate the run against those corrections. The old verdicts and grades stay as history."""
    with caller.db.write() as sql:
        run_id = runs.named(sql, run).id
        used = _rubrics_in(sql, run_id, list_rubrics(caller))
        items.move_to_current(sql, run_id, items.outdated_questions(sql, run_id), used)
    return Message("The run now uses the set's present questions. Judge it again.")


def _rubrics_in(sql: Sql, run_id: int, rubrics: Mapping[str, Rubric]) -> list[Rubric]:
    return [rubrics[name] for name in items.rubrics_in(sql, run_id)]


def _loss(sql: Sql, run_id: int, item_ids: Sequence[int]) -> Message:
    given, rulings, judged = grades.counts(sql, run_id, item_ids)
    return Message(
        "{grades:,} {grades:grade|grades}, {rulings:,} {rulings:ruling|rulings} and "
        "{verdicts:,} {verdicts:verdict|verdicts} will stop counting in this run. "
        "They stay on the review card as history.",
        grades=given,
        rulings=rulings,
        verdicts=judged,
    )


def _judges(sql: Sql, run_id: int, rubrics: Sequence[Rubric]) -> list[JudgeVersion]:
    """Of each judge's versions, the one last chosen."""
    versions = [each for one in rubrics for each in verdicts.judges_of(sql, run_id, one.name)]
    return list({(each.name, each.rubric): each for each in reversed(versions)}.values())


def _can_run(caller: Caller, version: JudgeVersion) -> bool:
    from evalcore.workflows.judging.judges import from_version  # The LLM client is slow to import.

    try:
        with closing(from_version(caller, version)) as judge:
            judge.check_ready()
    except (InputError, WorkError):
        return False
    return True


def _judge_again(
    caller: Caller,
    run: str,
    question_id: int,
    judges: Sequence[JudgeVersion],
    stand_in: StandIn | None,
) -> tuple[list[str], list[Message]]:
    """The names of the judges that have started, and what is left to do about the others."""
    from evalcore.workflows.judging import batches  # The LLM client is slow to import.

    started, left = [], []
    for judge in judges:
        try:
            if _can_run(caller, judge):
                batches.judge_again(caller, run, judge.id, question_id)
                started.append(judge.name)
            elif stand_in:
                rivals: Sequence[str | None] = rivals_of(caller, run, judge.rubric)
                for rival in rivals or [None]:
                    batch = batches.Batch(run, stand_in.endpoint, (judge.rubric,), against=rival)
                    batches.start(caller, batch)
                started.append(stand_in.name)
            else:
                left.append(
                    Message(
                        "The corrected items have no verdict from “{name}”. Judge the run, or "
                        "import new verdicts.",
                        name=judge.name,
                    )
                )
        except (InputError, WorkError) as error:
            left.append(error.message)
    return list(dict.fromkeys(started)), list(dict.fromkeys(left))
