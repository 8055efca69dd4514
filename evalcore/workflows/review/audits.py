"""Drawing a random sample of a run for people to grade blind."""

import secrets
from collections.abc import Sequence

import pandas as pd

from evalcore.domain.errors import InputError
from evalcore.domain.reviews import Strata
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats.sampling import audit_order
from evalcore.store import audits, items, labels, runs
from evalcore.workflows.judging.rubric_list import rubric_named
from evalcore.workflows.review.labels import LabelTable, label_table, latest_label_table

MOST_SEED = 999_999_999


@workflow("expert")
def draw_audits(
    caller: Caller,
    run: str,
    size: int,
    rubrics: Sequence[str],
    strata: Strata | None = None,
    seed: int | None = None,
    judge: str | None = None,
) -> int:
    """Start the run's audit on each rubric, or add to it. Returns how many answers were drawn.

    One sample is drawn, in one order, from the answers that any of the audits still lacks. Each
    audit takes those that it lacks, which are a random sample of all that it lacks. `judge` gives
    the verdicts on the first rubric, and the others have theirs from the judge last chosen.
    """
    seed = checked_seed(size if rubrics else 0, seed)
    with caller.db.write() as sql:
        run_id, tables = runs.named(sql, run).id, []
        for rubric in dict.fromkeys(rubrics):
            definition = rubric_named(caller, rubric)
            for rival in labels.rivals(sql, run_id, rubric):
                items.ensure(sql, run_id, definition, rival)
            tables.append(
                label_table(caller, run, rubric, judge)
                if judge and rubric == rubrics[0]
                else latest_label_table(caller, run, rubric)
            )
        if strata == "verdict" and not any(table.judge for table in tables):
            raise InputError("Judge the run before you draw an audit by verdict.")
        undrawn = [_undrawn(table, strata) for table in tables]
        answers = pd.concat([left["stratum"] for left in undrawn], axis=1, ignore_index=True)
        if answers.empty:
            raise InputError("Every item of this run is in the audit already.")
        answers = answers.sort_index()
        stratum = answers.groupby(list(answers), dropna=False).ngroup()
        sample = answers.index[audit_order(stratum, seed)[:size]]
        for table, left in zip(tables, undrawn, strict=True):
            drawn = left.loc[sample[sample.isin(left.index)]]
            if drawn.empty:
                continue
            shares = drawn["stratum"].value_counts() / left["stratum"].value_counts()
            probability = drawn["stratum"].map(shares)
            members = list(zip(drawn["item_id"], drawn["stratum"], probability, strict=True))
            kind = None if strata == "verdict" and table.judge is None else strata
            audits.add(sql, run_id, table.rubric.name, seed, kind, members, caller.name)
    return len(sample)


@workflow("expert")
def draw_audit(
    caller: Caller,
    run: str,
    size: int,
    rubric: str = "correctness",
    strata: Strata | None = None,
    seed: int | None = None,
    judge: str | None = None,
) -> int:
    return draw_audits(caller, run, size, [rubric], strata, seed, judge)


def checked_seed(size: int, seed: int | None) -> int:
    """The seed of a draw of that size, which is chosen at random unless it is given."""
    if size < 1:
        raise InputError("An audit needs at least one item.")
    if seed is not None and not 0 <= seed <= MOST_SEED:
        raise InputError("A seed is a whole number from 0 to {most}.", most=MOST_SEED)
    return secrets.randbelow(1_000_000) if seed is None else seed


def _undrawn(table: LabelTable, strata: Strata | None) -> pd.DataFrame:
    """The items not yet in the audit, by answer and, where it is in several pairs, by pair."""
    left = table.applicable.assign(stratum=strata_of(table, strata))
    left = left.drop(table.audit.index, errors="ignore").reset_index()
    return left.assign(pair=left.groupby("answer_id").cumcount()).set_index(["answer_id", "pair"])


@workflow("reviewer")
def has_audit(caller: Caller, run: str, rubric: str) -> bool:
    with caller.db.read() as sql:
        return bool(audits.rounds(sql, runs.named(sql, run).id, rubric))


def strata_of(table: LabelTable, strata: Strata | None) -> "pd.Series[str]":
    """The stratum of each item that can be graded."""
    if strata is None:
        return pd.Series("", index=table.applicable.index)
    column = "verdict" if strata == "verdict" else "categories"
    return table.applicable[column].astype("str").fillna("")
