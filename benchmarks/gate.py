"""How often the gate is wrong, in seeded simulations: `python -m benchmarks.gate`.

The two systems' scores are drawn apart, so pairing gains nothing, and the 15 metrics are
independent, so the correction for several tests has no slack. Real runs are kinder on both counts.
"""

import argparse

import numpy as np
import pandas as pd

from evalcore.stats.intervals import wilson
from evalcore.workflows.runs.gate import regressions
from evalcore.workflows.runs.pairing import change_of

_RATES = {
    "faithfulness": 0.9,
    "hit_rate@5": 0.9,
    "exact_match": 0.3,
    "cites_source": 0.7,
    "cites_right_source": 0.85,
    "wrong_refusals": 0.05,
    "empty_answers": 0.02,
    "errors": 0.02,
}
_MEANS = {
    "recall@5": 0.85,
    "mrr@5": 0.75,
    "ndcg@5": 0.8,
    "token_f1": 0.5,
    "rouge_l": 0.45,
    "bleu4": 0.2,
}


def _system(rng: np.random.Generator, questions: int, correct: float) -> pd.DataFrame:
    rates = {"correctness": correct, **_RATES}
    scores = {name: (rng.random(questions) < rate) * 1.0 for name, rate in rates.items()}
    scores |= {name: rng.beta(2 * m, 2 * (1 - m), questions) for name, m in _MEANS.items()}
    return pd.DataFrame(scores)


def gate_fails(seed: int, questions: int, before: float, after: float) -> bool:
    """Only `correctness` differs between the systems."""
    rng = np.random.default_rng(seed)
    base, new = _system(rng, questions, before), _system(rng, questions, after)
    changes = {name: change_of(name, base[name], new[name]) for name in base.columns}
    return not all(check.passed for check in regressions(changes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    for questions, before, after in ((50, 0.85, 0.85), (300, 0.85, 0.85), (300, 0.85, 0.70)):
        failed = sum(gate_fails(seed, questions, before, after) for seed in range(trials))
        rate = wilson(failed, trials)
        print(
            f"{before:.0%} to {after:.0%} on {questions} questions: fails {rate.value:.1%} "
            f"({rate.low:.1%} to {rate.high:.1%}) of {trials:,} trials",
            flush=True,
        )


if __name__ == "__main__":
    main()
