"""Drawing questions whose answers people grade in two runs, and how far that grading has got."""

from dataclasses import dataclass

from evalcore.domain.errors import ConflictError, InputError
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats import paired_audit
from evalcore.store import items, paired_audits, runs
from evalcore.workflows.judging.rubric_list import rubric_named
from evalcore.workflows.review.audits import checked_seed
from evalcore.workflows.review.labels import judges_on, label_table
from evalcore.workflows.review.paired_table import SIDES, PairedTable, paired_table


@dataclass(frozen=True, slots=True)
class PairedProgress:
    """Of the `drawn` questions, `finished` have a grade on both answers.

    `waiting` has the ids of the items that still need one, which belong to either run.
    """

    drawn: int
    finished: int
    waiting: list[int]


@workflow("reviewer")
def paired_progress(caller: Caller, run: str, base: str, rubric: str) -> PairedProgress:
    """All zeros when the runs have no paired audit on the rubric."""
    drawn = table_of(caller, run, base, rubric).drawn
    ids = drawn[[f"item_{side}" for side in SIDES]].to_numpy()
    graded = drawn[[f"graded_{side}" for side in SIDES]].to_numpy(dtype=bool)
    return PairedProgress(len(drawn), int(drawn["finished"].sum()), ids[~graded].tolist())


@workflow("reviewer")
def table_of(
    caller: Caller, run: str, base: str, rubric: str, judge: str | None = None
) -> PairedTable:
    """With the verdicts of `judge` where it has rated a run, else those of the one in use."""
    tables = []
    for name in (base, run):
        versions = judges_on(caller, name, rubric)
        versions.sort(key=lambda each: judge not in (each.name, each.reference))
        tables.append(
            label_table(caller, name, rubric, next((v.reference for v in versions), None))
        )
    return paired_table(caller, *tables)


@workflow("expert")
def draw_paired_audit(
    caller: Caller,
    run: str,
    base: str,
    size: int,
    rubric: str = "correctness",
    seed: int | None = None,
    judge: str | None = None,
    seen: int | None = None,
) -> int:
    """Start the paired audit, or add a round to it. Returns how many questions were drawn.

    That is 0 when none is left. `seen` is how many the caller knew to be drawn already.
    """
    seed, definition = checked_seed(size, seed), rubric_named(caller, rubric)
    if not definition.passes:
        raise InputError(
            "“{rubric}” has no pass mark, so it has no rate to compare.", rubric=rubric
        )
    with caller.db.write() as sql:
        ids = runs.named(sql, run).id, runs.named(sql, base).id
        if ids[0] == ids[1]:
            raise InputError("A paired audit takes two different runs.")
        for run_id in ids:
            items.ensure(sql, run_id, definition)
        table = table_of(caller, run, base, rubric, judge)
        questions = table.questions
        if questions.empty:
            raise InputError(
                "“{base}” and “{new}” share no question that {rubric} applies to.",
                base=base,
                new=run,
                rubric=rubric,
            )
        if seen is not None and seen != len(table.drawn):
            raise ConflictError("Nothing was drawn: someone has just added to this audit.")
        strata, taken = table.strata(), questions["drawn"].notna().to_numpy()
        rows = paired_audit.draw(strata, taken, size, seed)
        if not len(rows):
            return 0
        by_answer = questions.assign(stratum=strata)["stratum"]
        framed, last = questions["framed"].notna(), max(table.rounds, default=0)
        if table.rounds and not table.saved:
            earlier = by_answer[framed], table.drawn.index
            paired_audits.add(sql, ids, rubric, last, None, *earlier, caller.name)
        # Nothing is shown of an unfinished round, so adding to it is no second look at the result.
        number = last + (table.finished_rounds == last)
        added = by_answer[~framed & ~questions["same"]], questions.index[rows]
        paired_audits.add(sql, ids, rubric, number, seed, *added, caller.name)
    return len(rows)
