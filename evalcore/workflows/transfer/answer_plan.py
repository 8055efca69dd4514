"""What importing a file of answers would save, and every reason to refuse it.

Nothing here saves anything. The preview shows the plan, and the import carries out the same one.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from evalcore.domain.answers import Answer
from evalcore.domain.collections import Run
from evalcore.domain.errors import InputError
from evalcore.domain.messages import Message
from evalcore.domain.names import checked_name
from evalcore.domain.questions import Golden
from evalcore.domain.rows import AnswerRow
from evalcore.domain.rubrics import Rubric
from evalcore.formats import chats
from evalcore.formats.reading import MappedTable, answers_of
from evalcore.formats.tables.layout import place
from evalcore.store import recorded, runs, sets
from evalcore.store.sql import Sql
from evalcore.workflows.transfer import answer_matching, rating_import, thinking_import
from evalcore.workflows.transfer.answer_matching import Matches
from evalcore.workflows.transfer.question_updates import likeness


@dataclass(frozen=True, slots=True)
class Destination:
    run_name: str
    set_name: str | None = None
    random_sample: bool = False
    replace: bool = False


@dataclass(frozen=True, slots=True)
class Plan:
    """There is no `run` if it is still to be made. `differing` rows differ from their question."""

    run: Run | None
    rows: list[AnswerRow]
    found: Matches
    differing: int
    remarks: list[Message]


class ChangedAnswersError(InputError):
    """A refusal that replacing the run's earlier answers would put right."""

    count = 0


def rows_of(mapped: MappedTable, rubrics: Mapping[str, Rubric]) -> list[AnswerRow]:
    """The rows, checked as far as they can be without a destination."""
    rows = [rating_import.checked(row, rubrics) for row in answers_of(mapped)]
    for judge in {each.judge for row in rows for each in row.verdicts}:
        try:
            checked_name(judge)
        except InputError as error:
            row = next(row for row in rows if any(each.judge == judge for each in row.verdicts))
            raise InputError(
                "Row {row}, column “{column}”: {cause}",
                row=place(row.line),
                column="judge",
                cause=error.message,
            ) from error
    return rows


def plan(sql: Sql, mapped: MappedTable, rows: Sequence[AnswerRow], into: Destination) -> Plan:
    run = runs.find(sql, into.run_name)
    chosen = sets.get(sql, run.set_id) if run else sets.find(sql, into.set_name or into.run_name)
    if run and run.traffic and into.set_name:
        raise InputError("The run “{name}” is of real traffic, and has no set.", name=run.name)
    if run and chosen and into.set_name and into.set_name.strip() != chosen.name:
        raise InputError(
            "The run “{name}” belongs to the set “{set}”.", name=into.run_name, set=chosen.name
        )
    run_id = run.id if run else None
    if mapped.has_only_ratings:
        rows = _with_saved_answers(sql, run_id, rows)
    else:
        rows = thinking_import.set_aside(sql, run_id, rows, into.replace)
    found = answer_matching.match(sql, chosen.id if chosen else None, run_id, rows, mapped.peer)
    if run and run.traffic:
        _check_only_ratings(run, rows, found)
    differing = sum(_differs(r.golden, q.golden) for r, q in zip(rows, found.asked, strict=True))
    remarks = [*_remarks(sql, run_id, rows, found, into.replace), *rating_import.remarks(rows)]
    if differing:
        kept = Message(
            "{count} rows differ from their question in the set, in wording or golden answer. "
            "The set's question was kept.",
            count=differing,
        )
        remarks.insert(0, kept)
    if into.random_sample:
        covered = len(found.known) + len(found.changed) * into.replace
        _check_sample(rows, whole=run_id is None or covered == recorded.answer_count(sql, run_id))
    return Plan(run, rows, found, differing, remarks)


def answer_to(question: Golden, row: AnswerRow) -> Answer:
    """An import of answers edits no question, so a history that its question lacks is metadata."""
    if question.history or not row.golden.history:
        return row.answer
    history = {"history": chats.as_objects(row.golden.history)}
    return dataclasses.replace(row.answer, metadata=history | row.answer.metadata)


def _with_saved_answers(sql: Sql, run_id: int | None, rows: Sequence[AnswerRow]) -> list[AnswerRow]:
    """The rows of a file that has only labels, each with the run's answer that it names."""
    saved = runs.answers_in(sql, run_id) if run_id else []
    by_key, by_question = {each.key: [each] for each in saved}, defaultdict(list)
    for each in saved:
        by_question[each.question_key].append(each)
    whole = []
    for row in rows:
        named = by_key.get(row.key, []) if row.key else by_question[row.question_key or ""]
        if len(named) != 1:
            raise InputError(
                "Row {line}: the file has labels but no answers, and the run has {count} "
                "{count:answer|answers} with the id “{key}”. Choose the run that was rated, or add "
                "a column of answers or of their answer_id.",
                line=place(row.line),
                count=len(named),
                key=row.key or row.question_key,
            )
        (old,) = named
        whole.append(
            dataclasses.replace(
                row,
                key=old.key,
                question_key=old.question_key,
                answer=old.case.answer,
                second_answer=old.case.second_answer,
            )
        )
    return whole


def _check_only_ratings(run: Run, rows: Sequence[AnswerRow], found: Matches) -> None:
    """Any other answer would join real users' traffic without being masked."""
    for row, key in zip(rows, found.keys, strict=True):
        if key not in found.known:
            raise InputError(
                "Row {line} is not one of the answers in “{name}”, which is a run of real traffic. "
                "A file of answers can only add verdicts and grades to it. Import new turns as "
                "conversations (import traces).",
                line=place(row.line),
                name=run.name,
            )


def _check_sample(rows: Sequence[AnswerRow], *, whole: bool) -> None:
    if not whole:
        raise InputError(
            "A random sample of this file is not one of the run, which has other answers too. "
            "Import the file as a new run."
        )
    if not any(row.grades for row in rows):
        raise InputError("No row of the file is graded, so there is no random sample to record.")


def _remarks(
    sql: Sql, run_id: int | None, rows: Sequence[AnswerRow], found: Matches, replace: bool
) -> Iterator[Message]:
    pairs = zip(rows, found.asked, strict=True)
    if bare := sum(bool(row.golden.history and not q.golden.history) for row, q in pairs):
        yield Message(
            "Rows with a history whose question in the set has none: {count}. Judges and reviewers "
            "will not see it, as it is kept only as metadata. To have it shown, import the file "
            "into a new set.",
            count=bare,
        )
    if found.misnumbered:
        yield Message(
            "Rows whose id the set has for another question: {count}. They go by their wording, "
            "and not by that id.",
            count=found.misnumbered,
        )
    if not (found.changed and run_id):
        return
    if replace:
        verdicts, grades = recorded.rating_counts(
            sql, run_id, [each.id for each in found.changed.values()]
        )
        yield Message(
            "Answers replaced by the file's: {count}. Their {verdicts} {verdicts:verdict|verdicts} "
            "and {grades} {grades:grade|grades} stop counting, and are kept as history.",
            count=len(found.changed),
            verdicts=verdicts,
            grades=grades,
        )
    elif row := next((each for each in rows if each.key in found.changed), None):
        refusal = ChangedAnswersError(
            "{cause} If it is a correction, choose to replace the earlier answers (--replace).",
            cause=answer_matching.taken_id(row).message,
        )
        refusal.count = len(found.changed)
        raise refusal
    else:
        yield Message(
            "Answers to a question that the run had already answered differently: {count}. The run "
            "keeps both. For a corrected file, choose to replace the earlier answers (--replace).",
            count=len(found.changed),
        )


def _differs(row: Golden, kept: Golden) -> bool:
    if row.question and likeness(row.question, kept.question) < 100:
        return True
    if row.key_points and set(row.key_points) != set(kept.key_points):
        return True
    return bool(row.golden_answers) and set(row.golden_answers) != set(kept.golden_answers)
