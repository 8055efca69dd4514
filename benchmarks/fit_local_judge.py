"""Fit the weights by which the local judge matches short golden answers, and write them.

    python -m benchmarks.fit_local_judge

It uses only the fitting questions, and of those only the answers that reach the weights.
"""

import json
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from benchmarks.labelled import constructed, graded
from evalcore.judges.lexical.matching import closest_points
from evalcore.judges.local import correctness
from evalcore.judges.local.rounds import together
from evalcore.models.local import entail


def main():
    labelled = [
        *graded("nq301", fitting=True),
        *graded("evouna", fitting=True)[:1500],
        *constructed("short", "zh", fitting=True)[:100],
    ]
    unsettled = [x for x in labelled if not correctness.settled(x.case, closest_points(x.case))]
    chosen = together(
        [correctness.closest_in_meaning(x.case, closest_points(x.case)) for x in unsettled]
    )
    rows = [
        (points[0], correctness.phrase_pair(item.case, points[0]), item.passes)
        for item, points in zip(unsettled, chosen, strict=True)
        if correctness.is_phrase(points)
    ]
    points, pairs, labels = zip(*rows, strict=True)
    forward, backward = entail(pairs), entail([pair[::-1] for pair in pairs])
    weights = {
        "one_way": _fit(list(map(correctness.features, points, forward)), labels),
        "both_ways": _fit(list(map(correctness.features, points, forward, backward)), labels),
    }
    text = json.dumps(weights, indent=2) + "\n"
    Path(correctness.__file__).with_name("weights.json").write_text(text, encoding="utf-8")
    print(f"Fitted on {len(rows)} of {len(labelled)} answers:\n{text}")


def _fit(features, labels):
    rows = [list(row.values()) for row in features]
    model = LogisticRegression(fit_intercept=False).fit(rows, labels)
    return {name: round(float(w), 2) for name, w in zip(features[0], model.coef_[0], strict=True)}


if __name__ == "__main__":
    main()
