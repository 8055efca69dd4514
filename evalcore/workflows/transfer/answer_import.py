"""Bringing a system's answers into a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from evalcore.domain.collections import Run
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.domain.rows import AnswerRow
from evalcore.domain.rubrics import Rubric
from evalcore.formats import traces
from evalcore.formats.reading import read_mapped
from evalcore.formats.tables.layout import Layout
from evalcore.formats.traces.traffic import Tool
from evalcore.runtime import garbage_collection
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import items, questions, recorded, runs, sets
from evalcore.store.runs import NewAnswer, SavedAnswer
from evalcore.store.sql import Sql
from evalcore.workflows.documents import anchoring
from evalcore.workflows.judging import rubric_list
from evalcore.workflows.transfer import answer_plan, import_job, rating_import
from evalcore.workflows.transfer.answer_matching import Matches
from evalcore.workflows.transfer.answer_plan import Destination
from evalcore.workflows.transfer.question_import import evidence_remarks


@dataclass(frozen=True, slots=True)
class ImportedAnswers:
    added: int
    known: int
    new_questions: int
    differing: int
    verdicts: int
    grades: int
    messages: tuple[str, ...]
    replaced: int = 0


@workflow("expert", route="answers/import")
@garbage_collection.paused()
def import_answers(
    caller: Caller,
    file: File,
    run_name: str,
    set_name: str | None = None,
    random_sample: bool = False,
    mapping: dict[str, str] | None = None,
    replace: bool = False,
    header_row: int | None = None,
    sheets: tuple[str, ...] = (),
) -> ImportedAnswers:
    """Add a file's answers, verdicts and grades to a run, all or none."""
    import_job.reached(0, of=4)
    rubrics = rubric_list.list_rubrics(caller)
    try:
        mapped = read_mapped(file, "answers", mapping, Layout(header_row, sheets))
        rows = answer_plan.rows_of(mapped, rubrics)
    except InputError as error:
        if hint := _as_traffic(traces.tool_of(file)):
            raise InputError("{cause} {hint}", cause=error.message, hint=hint[0]) from error
        raise
    import_job.reached(1, of=4)
    with caller.db.write("bulk") as sql:
        plan = answer_plan.plan(
            sql, mapped, rows, Destination(run_name, set_name, random_sample, replace)
        )
        rows, found, remarks = plan.rows, plan.found, plan.remarks
        run = plan.run or _new_run(sql, run_name, set_name, caller.name)
        lossy = mapped.peer is not None
        revision_ids = _add_questions(sql, run.set_id, found, caller.name)
        changes = anchoring.update(sql, caller.name, revision_ids)
        import_job.reached(2, of=4)
        by_key = dict(zip(reversed(found.keys), reversed(rows), strict=True))
        replacing = found.changed if replace else {}
        _replace(sql, run.id, [(old, by_key[key]) for key, old in replacing.items()], rubrics)
        ids = {key: old.id for key, old in (found.known | replacing).items()}
        ids |= _add_answers(sql, run, rows, found, ids)
        import_job.reached(3, of=4)
        differing = plan.differing
        known, replaced = len(found.known), len(replacing)
        rated = [
            rating_import.rated(ids[key], row, found.known.get(key))
            for key, row in zip(found.keys, rows, strict=True)
        ]
        # The texts are saved by now, so their memory is freed before the ratings need it.
        del plan, rows, found, by_key
        verdicts, grades = rating_import.save(sql, run.id, rated, rubrics, caller.name, lossy)
        if random_sample:
            rating_import.save_sample(sql, run.id, rated, caller.name)
        import_job.reached(4, of=4)
    new_questions, added = len(revision_ids), len(ids) - known - replaced
    messages = [
        Message(
            "Answers in “{name}”: {added} added, {known} already there. "
            "Also added: {verdicts} {verdicts:verdict|verdicts}, {grades} {grades:grade|grades}, "
            "{questions} draft questions.",
            name=run.name,
            added=added,
            known=known,
            verdicts=verdicts,
            grades=grades,
            questions=new_questions,
        )
    ]
    messages += [*remarks, *evidence_remarks(changes), *mapped.notes(), *mapped.warnings()]
    messages += _as_traffic(traces.tool_with(mapped.table.headers))
    counts = added, known, new_questions, differing, verdicts, grades
    return ImportedAnswers(*counts, tuple(messages), replaced)


def _as_traffic(tool: Tool | None) -> list[Message]:
    if tool is None:
        return []
    hint = Message(
        "This looks like an export from {tool}. To keep its contexts and ratings, and make no "
        "draft questions, import it as conversations (import traces).",
        tool=tool.title,
    )
    return [hint]


def _new_run(sql: Sql, name: str, set_name: str | None, author: str) -> Run:
    return runs.add(sql, name, sets.find_or_add(sql, set_name or name, author).id, author)


def _add_questions(sql: Sql, set_id: int, found: Matches, author: str) -> list[int]:
    """Add the questions that the set lacks, and return their revisions' ids."""
    missing = {each.key: each.golden for each in found.asked if each.id is None}
    contents = [*zip(questions.add(sql, set_id, list(missing)), missing.values(), strict=True)]
    return questions.add_revisions(sql, contents, author, imported=True)


def _add_answers(
    sql: Sql, run: Run, rows: Sequence[AnswerRow], found: Matches, placed: Mapping[str, int]
) -> dict[str, int]:
    """Add the answers that are not `placed` in the run yet, and return their ids by key."""
    question_ids = recorded.question_ids(sql, run.set_id)
    revision_ids = recorded.last_revisions(sql, run.set_id)
    taken = runs.answer_index(sql, run.id)
    new: dict[str, NewAnswer] = {}
    for row, asked, key in zip(rows, found.asked, found.keys, strict=True):
        if key not in placed and key not in new:
            # A replaced answer keeps the key that was made from its first text.
            free = key
            if key in taken:
                free = next(each for n in count(1) if (each := f"{key}-r{n}") not in taken)
            id_ = asked.id or question_ids[asked.key]
            answer = answer_plan.answer_to(asked.golden, row)
            new[key] = NewAnswer(free, id_, revision_ids[id_], answer, row.second_answer)
    return dict(zip(new, runs.add_answers(sql, run.id, list(new.values())), strict=True))


def _replace(
    sql: Sql,
    run_id: int,
    changes: Sequence[tuple[SavedAnswer, AnswerRow]],
    rubrics: Mapping[str, Rubric],
) -> None:
    """Each retired item gets a successor at once, which takes its place in any audit."""
    if not changes:
        return
    rivals = recorded.rival_texts(sql, run_id)
    places = recorded.places_of(sql, [old.id for old, _ in changes])
    replacements = {
        old.id: (
            row.answer,
            old.case.second_answer
            if row.second_answer in rivals.get(old.id, ())
            else row.second_answer,
        )
        for old, row in changes
    }
    runs.replace_answers(sql, replacements)
    for rated_run_id, rubric, against_run_id in places:
        items.ensure(sql, rated_run_id, rubrics[rubric], against_run_id)
