"""Signs that a judge is wrong about an answer.

A sign's weight is a chance that the verdict is wrong, and an item's risk is their sum. The weights
of the signs in the wording are fitted, and the others are rough.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from evalcore.domain.messages import Message
from evalcore.domain.ratings import Item
from evalcore.judges.lexical import context_overlap, golden_overlap
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import items as stored_items
from evalcore.store import labels
from evalcore.workflows.review.labels import LabelTable
from evalcore.workflows.review.mistake_chances import (
    ALIKE_FAILED,
    ALIKE_PASSED,
    Judged,
    mistake_chances,
    signals_of,
)

# Reading this many answers takes a few seconds.
_MOST_READ = 2000
_MOST_LEARNT_FROM = 400
_MOST_LISTED = 500
# From this chance of a mistake, an item is listed even if no sign can be named.
_LIKELY = 0.3
# By what the answer is compared with, and whether the judge passed it.
_AGAINST_WORDING = {
    ("golden_answer", True): Message("Passed, though it is unlike the golden answer."),
    ("golden_answer", False): Message("Failed, though it is like the golden answer."),
    ("contexts", True): Message("Passed, though some of its wording is not in the contexts."),
    ("contexts", False): Message("Failed, though its wording follows the contexts."),
}

Sign = tuple[int, float, Message]


@workflow("reviewer")
def likely_mistakes(
    caller: Caller, table: LabelTable, among: pd.DataFrame, *, learn: bool = True
) -> dict[int, tuple[Message, ...]]:
    """Those of the items that show a sign, the riskiest first, each with its signs.

    To `learn` from the run's grades takes some time, as their answers have to be read too.
    """
    if table.judge is None or among.empty:
        return {}
    scored = among[among["verdict"].notna()].sort_values("question_id", kind="stable")
    with caller.db.read() as sql:
        span = int(among.index.min()), int(among.index.max())
        others = labels.other_verdicts(sql, span, table.rubric.name, table.judge.name)
        signs = [*_from_verdicts(table, among), *_from_other_judges(table, scored, others)]
        ids = _to_read(table, scored, signs) if learn else scored.index.tolist()
        read = stored_items.load(sql, ids) if table.rubric.traits.lexical_signs else []
    if read:
        signs += _from_wording(table, read, scored.index)
    risk: dict[int, float] = defaultdict(float)
    said: dict[int, tuple[Message, ...]] = defaultdict(tuple)
    for item_id, weight, sign in signs:
        risk[item_id] += weight
        said[item_id] += (sign,)
    return {id_: said[id_] for id_ in sorted(risk, key=lambda id_: (-risk[id_], id_))}


def _to_read(table: LabelTable, scored: pd.DataFrame, signs: Sequence[Sign]) -> list[int]:
    """Some graded items to learn from, and then those with other signs before the rest."""
    with_verdict = table.items.index[table.items["verdict"].notna()]
    graded = with_verdict.intersection(table.votes["item_id"].tolist())[-_MOST_LEARNT_FROM:]
    flagged = scored.index.isin([item_id for item_id, _, _ in signs])
    ids = dict.fromkeys([*graded, *scored.index[flagged], *scored.index[~flagged]])
    return list(ids)[:_MOST_READ] if len(scored) else []


def _from_verdicts(table: LabelTable, items: pd.DataFrame) -> Iterator[Sign]:
    unscored, unsure = Message("The judge could not score this."), Message("The judge was unsure.")
    for item_id in items.index[items["verdict"].isna() & items["outcome"].notna()]:
        yield item_id, 0.5, unscored
    chance = (0.5 - (items["confidence"] - 0.5).abs()).loc[lambda wrong: wrong >= 0.25]
    for item_id, weight in zip(chance.index, chance, strict=True):
        yield item_id, weight, unsure
    if table.rubric.scale == "score" and table.passes:
        lowest_pass, top = min(map(int, table.passes)), int(table.rubric.labels[-1])
        score = items["score"].fillna(pd.to_numeric(items["verdict"]))
        near = Message("The score is near the pass mark.")
        # The top of the scale says that the judge saw nothing wrong, wherever the mark is.
        for item_id in items.index[
            (score >= lowest_pass - 1) & (score < min(lowest_pass + 1, top))
        ]:
            yield item_id, 0.2, near


def _from_other_judges(
    table: LabelTable, items: pd.DataFrame, others: pd.DataFrame
) -> Iterator[Sign]:
    both = others.join(items["verdict"], on="item_id", how="inner")
    mine, theirs = both["verdict"], both["label"]
    differ = (
        mine.isin(table.passes) != theirs.isin(table.passes) if table.passes else mine != theirs
    )
    for name, item_ids in both[differ].groupby("judge")["item_id"]:
        sign = Message("Another judge, {name}, disagrees.", name=name)
        yield from ((item_id, 0.4, sign) for item_id in item_ids)


def _from_wording(table: LabelTable, read: Sequence[Item], wanted: pd.Index) -> Iterator[Sign]:
    """Signs for the `wanted` items. Any of those read that have a grade are learnt from."""
    compared_with = table.rubric.traits.lexical_signs or ""
    overlap_of = context_overlap if compared_with == "contexts" else golden_overlap
    passed = table.items["verdict"][[each.id for each in read]].isin(table.passes).to_dict()
    people = table.settled(table.votes).dropna().isin(table.passes).to_dict()
    judged = [Judged(i.case, i.question_id, passed[i.id], people.get(i.id)) for i in read]
    signals = signals_of(judged, compared_with)
    chances = mistake_chances(judged, signals, compared_with)
    rated = [each for each in zip(read, signals, chances, strict=True) if each[0].id in wanted]
    for item, found, chance in heapq.nlargest(_MOST_LISTED, rated, key=lambda each: each[2]):
        if (overlap := overlap_of(item.case)) is None:
            continue
        said = []
        if passed[item.id] != (overlap >= 0.5):
            said.append(_AGAINST_WORDING[compared_with, passed[item.id]])
        if not passed[item.id] and found.get(ALIKE_PASSED):
            said.append(Message("Failed, though the judge passed an answer like it."))
        elif not passed[item.id] and found.get(ALIKE_FAILED):
            said.append(Message("Failed, though other answers say the same."))
        if not said and chance >= _LIKELY:
            said.append(Message("People often overrule the judge on answers like this one."))
        yield from ((item.id, chance / len(said), sign) for sign in said)
