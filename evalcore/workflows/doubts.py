"""Signs that a judge is wrong, found without any grade."""

from collections import defaultdict

import pandas as pd

from evalcore.domain.messages import Message
from evalcore.domain.ratings import Item
from evalcore.judges.lexical import pass_probability
from evalcore.store import items as stored_items
from evalcore.store import labels
from evalcore.workflows.caller import Caller, workflow
from evalcore.workflows.labels import Sheet

# Reading more answers than this would hold up the screen. Those with other signs are read first.
_MOST_READ = 2000

Sign = tuple[float, Message]


@workflow("reviewer")
def likely_mistakes(
    caller: Caller, sheet: Sheet, among: pd.DataFrame
) -> dict[int, tuple[Message, ...]]:
    """Those of the items that show a sign, the most doubtful first, each with its signs."""
    if sheet.judge is None:
        return {}
    signs: dict[int, list[Sign]] = defaultdict(list)
    with caller.db.read() as sql:
        others = labels.other_verdicts(sql, sheet.run.id, sheet.rubric.name, sheet.judge.name)
        for item_id, sign in [*_from_verdicts(sheet, among), *_from_others(sheet, among, others)]:
            signs[item_id].append(sign)
        scored = among.index[among["verdict"].notna()].tolist()
        read = stored_items.load(sql, sorted(scored, key=lambda id_: id_ not in signs)[:_MOST_READ])
    passed = among["verdict"].isin(sheet.passes).to_dict()
    for item in read:
        if wording := _from_wording(item, passed[item.id]):
            signs[item.id].append(wording)
    ranked = sorted(signs, key=lambda id_: (-sum(weight for weight, _ in signs[id_]), id_))
    return {id_: tuple(said for _, said in signs[id_]) for id_ in ranked}


def _from_verdicts(sheet: Sheet, items: pd.DataFrame) -> list[tuple[int, Sign]]:
    unscored = items.index[items["verdict"].isna() & items["outcome"].notna()]
    found = [(id_, (0.6, Message("The judge could not score this."))) for id_ in unscored]
    doubt = 1 - 2 * (items["confidence"] - 0.5).abs()
    unsure = Message("The judge was unsure.")
    found += [(id_, (0.7 * doubt[id_], unsure)) for id_ in items.index[doubt >= 0.5]]
    if sheet.rubric.scale == "score" and sheet.passes:
        mark = min(map(int, sheet.passes))
        score = items["score"].fillna(pd.to_numeric(items["verdict"]))
        # The top of the scale says that the judge saw nothing wrong, wherever the mark is.
        near = (score >= mark - 1) & (score < min(mark + 1, int(sheet.rubric.labels[-1])))
        found += [
            (id_, (0.3, Message("The score is near the pass mark."))) for id_ in items.index[near]
        ]
    return found


def _from_others(sheet: Sheet, items: pd.DataFrame, others: pd.DataFrame) -> list[tuple[int, Sign]]:
    both = others.join(items["verdict"].dropna(), on="item_id", how="inner")
    mine, theirs = both["verdict"], both["label"]
    differ = (
        mine.isin(sheet.passes) != theirs.isin(sheet.passes) if sheet.passes else mine != theirs
    )
    signs = {
        name: (0.8, Message("Another judge, {name}, disagrees.", name=name))
        for name in both["judge"].unique()
    }
    return list(
        zip(both["item_id"][differ], map(signs.__getitem__, both["judge"][differ]), strict=True)
    )


def _from_wording(item: Item, passed: bool) -> Sign | None:
    rubric = item.rubric.removesuffix("_score")
    probability = pass_probability(item.case, rubric)
    against = 0.0 if probability is None else 1 - probability if passed else probability
    if against < 0.5:
        return None
    if rubric == "faithfulness":
        if passed:
            return against, Message("Passed, though some of its wording is not in the contexts.")
        return against, Message("Failed, though its wording follows the contexts.")
    if passed:
        return against, Message("Passed, though its wording is far from the golden answer.")
    return against, Message("Failed, though its wording is close to the golden answer.")
