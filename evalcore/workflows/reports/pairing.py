"""Pairing two runs' values question by question."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evalcore.domain.collections import RunProgress
from evalcore.domain.errors import InputError
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats.intervals import mean, paired_difference
from evalcore.store import labels, run_progress, scores
from evalcore.workflows.reports.comparison import Change, Comparison, Flips, Outcome, Wins
from evalcore.workflows.reports.people_changes import corrected_changes, pair_grades
from evalcore.workflows.reports.ranked_answers import SHOWN
from evalcore.workflows.reports.scope import Scope
from evalcore.workflows.reports.values import Values, coverage_of, values_of
from evalcore.workflows.reports.wording import lower_is_better
from evalcore.workflows.review.paired_table import conversations_of

_ALPHA = 0.05
_DIGITS = 9
_PEOPLE = "people"


@workflow("reviewer")
def compared(caller: Caller, before: Scope, after: Scope, *, by_category: bool) -> Comparison:
    base, new = _to_pair(caller, before), _to_pair(caller, after)
    # Another set's questions have other ids, so there they are known by their wording.
    on = "question_id" if before.run.set_id == after.run.set_id else "identity"
    old_first, new_first = (
        each.answers.groupby(on, as_index=False).first() for each in (base, new)
    )
    shared = old_first.merge(new_first, on=on, suffixes=("_base", "_new")).set_index(on)
    if shared.empty:
        raise InputError(
            "“{base}” and “{new}” have no question in common.",
            base=before.run.name,
            new=after.run.name,
        )
    # Several answers to one question make one score, so that every question weighs the same.
    old, now = (v.metrics.groupby(v.answers[on]).mean().loc[shared.index] for v in (base, new))
    names = [name for name in now.columns if name in old.columns]
    edited = shared["expected_base"] != shared["expected_new"]
    if on != "identity":
        edited |= shared["identity_base"] != shared["identity_new"]
    conversations = conversations_of(shared)
    with caller.db.read() as sql:
        progress_by_run = run_progress.of_runs(sql)
        groups = scores.groups(sql, after.run.id, "category") if by_category else {}
        pairs = scores.pair_verdicts(sql, before.run.id, after.run.id, after.judge or before.judge)
        pairs_due = labels.pairs_between(sql, before.run.id, after.run.id)
    members = {name: shared.index.isin(new.answers[on].loc[ids]) for name, ids in groups.items()}
    guessed = pd.concat([each.answers[on][each.guessed()] for each in (base, new)])
    changes = {name: change_of(name, old[name], now[name], conversations) for name in names}
    flips = {name: _flips(_gain(name) * (now[name] - old[name]), shared) for name in names}
    corrected = corrected_changes(caller, base, new)
    for rubric, each in corrected.items():
        if each.change:
            changes[f"{rubric}_corrected"] = each.change
            flips[f"{rubric}_corrected"] = _flips(each.graded["gain"], each.graded)
    by_answer = pd.concat([each.answers["conversation"] for each in (base, new)])
    graded = pair_grades(caller, before.run.name, after.run.name)
    return Comparison(
        base=before.run.name,
        new=after.run.name,
        questions=len(shared),
        base_questions=len(old_first),
        unshared=len(old_first) + len(new_first) - 2 * len(shared),
        edited=int(edited.sum()),
        sets=_differing_sets(progress_by_run[before.run.id], progress_by_run[after.run.id]),
        judges=_differing_judges(base, new),
        one_sided=list(now.columns.symmetric_difference(old.columns)),
        metrics={name: changes[name] for name in after.names if name in changes},
        by_category={
            group: {
                name: change_of(name, old[name][rows], now[name][rows], conversations[rows])
                for name in names
            }
            for group, rows in members.items()
            if rows.any()
        },
        flips=flips,
        pairwise=_wins(pairs, pairs_due, by_answer),
        coverage={each.scope.run.name: coverage_of(caller, each) for each in (base, new)},
        set_aside=[name for name in names if name in {*base.set_aside(), *new.set_aside()}],
        guesses=int(shared.index.isin(guessed).sum()),
        audits={rubric: each.audit for rubric, each in corrected.items()},
        people_pairwise=_wins(graded.assign(judge=_PEOPLE, version=_PEOPLE), pairs_due, by_answer),
    )


def change_of(
    name: str,
    base: "pd.Series[float]",
    new: "pd.Series[float]",
    conversations: ArrayLike | None = None,
) -> Change:
    """From each question's score in both runs. With no `conversations`, each stands alone."""
    both = base.notna().to_numpy() & new.notna().to_numpy()
    before, after = base.to_numpy()[both], new.to_numpy()[both]
    units = np.asarray(base.index if conversations is None else conversations)[both]
    difference = paired_difference(before, after, units)
    gains = (_gain(name) * (after - before)).round(_DIGITS)
    outcome: Outcome = "within_noise" if both.any() else "not_compared"
    if difference.p_value < _ALPHA:
        outcome = "better" if gains.sum() > 0 else "worse"
    return Change(
        mean(before, units),
        mean(after, units),
        difference.estimate,
        int((gains > 0).sum()),
        int((gains < 0).sum()),
        difference.p_value,
        outcome,
    )


def _gain(name: str) -> int:
    return -1 if lower_is_better(name) else 1


def _flips(gains: "pd.Series[float]", shared: pd.DataFrame) -> Flips:
    def first(moved: "pd.Series[float]") -> list[tuple[str, str]]:
        rows = shared.loc[moved.abs().nlargest(SHOWN).index]
        return list(zip(rows["key_base"], rows["key_new"], strict=True))

    rounded = gains.round(_DIGITS)
    return Flips(first(rounded[rounded > 0]), first(rounded[rounded < 0]))


def _differing_sets(base: RunProgress, new: RunProgress) -> tuple[str, str] | None:
    if base.version_hash and base.version_hash == new.version_hash:
        return None
    first, second = (f"{s.set_name}@{s.version}" if s.version else s.set_name for s in (base, new))
    return None if first == second else (first, second)


def _differing_judges(base: Values, new: Values) -> dict[str, tuple[str, str]]:
    before, after = base.judges(), new.judges()
    return {r: (before[r], judge) for r, judge in after.items() if before.get(r, judge) != judge}


def _wins(pairs: pd.DataFrame, due: int, conversations: "pd.Series[int]") -> Wins | None:
    if pairs.empty:
        return None
    scored = pairs.dropna(subset="won")
    return Wins(
        judge=pairs["judge"].iloc[0],
        version=pairs["version"].iloc[0],
        new=int((scored["won"] == 1).sum()),
        base=int((scored["won"] == 0).sum()),
        ties=int((scored["won"] == 0.5).sum()),
        unscored=max(due, len(pairs)) - len(scored),
        share=mean(scored["won"], scored["answer_id"].map(conversations.to_dict())),
    )


def _to_pair(caller: Caller, scope: Scope) -> Values:
    values = values_of(caller, scope)
    with caller.db.read() as sql:
        hashes = scores.question_hashes(sql, scope.run.id)
    return replace(values, answers=values.answers.join(hashes))
