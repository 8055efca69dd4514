"""How often a paired audit's interval holds the true difference, and what its grades are worth.

    python -m benchmarks.paired_audit [--tuning]

Each line is 1,000 seeded audits of two of EVOUNA's systems on 1,000 questions
($EVALCORE_TEST_DATA). The method's constants were chosen on 749 other questions, which `--tuning`
uses. The last lines are simulated runs, audited round after round until one looks conclusive. It
exits 1 if any line covers less than 93% of the time, or if 100 questions with the local judge are
worth less than three times two separate audits of 100.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.evouna_pairs import judged
from evalcore.stats import paired_audit
from evalcore.stats.correction import corrected_rate
from evalcore.stats.paired_audit import SAME, PairedSample
from evalcore.stats.sampling import audit_order

AUDITS = 1000
SIZES = (30, 100, 200)
PAIRS = (("fid", "gpt35"), ("gpt35", "chatgpt"), ("chatgpt", "gpt4"))


@dataclass(frozen=True)
class Runs:
    """`people`, `verdicts` and `chances` have a row for the base run and one for the new."""

    people: np.ndarray
    verdicts: np.ndarray
    chances: np.ndarray | None = None
    same: np.ndarray | bool = False
    conversations: np.ndarray | None = None

    @property
    def truth(self):
        return (self.people[1] - self.people[0]).mean()

    @property
    def strata(self):
        return np.where(self.same, SAME, paired_audit.strata_for(*self.verdicts, self.chances))

    def sample(self, drawn, rounds, strata=None):
        found = np.where(drawn, self.people[1] - self.people[0], np.nan)
        units = np.arange(len(found)) if self.conversations is None else self.conversations
        strata = self.strata if strata is None else strata
        return PairedSample(
            strata, found, found, self.verdicts[1] - self.verdicts[0], units, rounds
        )

    def audited(self, sizes, seed):
        """The sample as it stands after each round."""
        drawn = np.zeros(self.people.shape[1], bool)
        for number, size in enumerate(sizes, start=1):
            drawn[paired_audit.draw(self.strata, drawn, size, 100 * seed + number)] = True
            yield self.sample(drawn, number)


def evouna(pair, *, tuning):
    answers, people, verdicts, chances = map(
        np.array, zip(*(judged(each, 1000, fitting=tuning) for each in pair), strict=True)
    )
    local = Runs(people, verdicts, chances, answers[0] == answers[1])
    order = np.random.default_rng(0).permutation(people.shape[1])
    yield "local judge", local
    yield "its labels alone", replace(local, chances=None)
    yield "useless judge", replace(local, verdicts=verdicts[:, order], chances=chances[:, order])
    yield "no judge", replace(local, verdicts=verdicts * np.nan, chances=None)


def summary(estimates, truth):
    """Coverage, the mean margin and the mean squared error."""
    value, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).T
    covered = (low <= truth) & (truth <= high)
    return covered.mean(), (high - low).mean() / 2, ((value - truth) ** 2).mean()


def paired(runs, size, audits=AUDITS):
    samples = (next(runs.audited([size], seed)) for seed in range(audits))
    return summary([each.difference().estimate for each in samples], runs.truth)


def imported(runs, size, audits=AUDITS):
    """From an even sample, as two imports with `--random-sample` give."""
    estimates = []
    for seed in range(audits):
        drawn = np.random.default_rng(seed).permutation(len(runs.strata)) < size
        sample = runs.sample(drawn, 1, paired_audit.pooled(runs.strata, drawn))
        estimates.append(sample.difference().estimate)
    return summary(estimates, runs.truth)


def separate(runs, size, *, corrected):
    """The margin and the mean squared error of the difference between two runs' own audits."""
    margins, errors = [], []
    for side, (people, verdicts) in enumerate(zip(runs.people, runs.verdicts, strict=True)):
        estimates = []
        for seed in range(AUDITS):
            grades, rows = people * np.nan, audit_order(people * 0, 2 * seed + side)[:size]
            grades[rows] = people[rows]
            estimates.append(corrected_rate(verdicts if corrected else people * np.nan, grades))
        _, margin, error = summary([each.estimate for each in estimates], people.mean())
        margins.append(margin)
        errors.append(error)
    return np.hypot(*margins), sum(errors)


def simulated(seed, *, fall=0.0, judge_sees=0.8, turns=1, questions=1000):
    """Runs whose true difference is `-fall`. The turns of a conversation mostly change together."""
    random = np.random.default_rng(seed)
    conversations = np.arange(questions) // turns
    luck = random.random(questions)
    luck = np.where(random.random(questions) < 0.9, luck[conversations * turns], luck)
    people = np.array([luck > 0.08, (luck < 0.08) | (luck > 0.16 + fall)]) & (luck < 0.85)
    verdicts = np.where(random.random(people.shape) < judge_sees, people, True)
    return Runs(people.astype(float), verdicts.astype(float), conversations=conversations)


def stopping(sizes, audits=AUDITS, **how):
    """How often every round's interval holds the truth, and how often any round is conclusive."""
    truth, results = -how.get("fall", 0.0), []
    for seed in range(audits):
        found = [each.difference().estimate for each in simulated(seed, **how).audited(sizes, seed)]
        held = all(each.low <= truth <= each.high for each in found)
        results.append((held, any(each.low > 0 or each.high < 0 for each in found)))
    return np.mean(results, axis=0)


def main():
    met, worths = True, []
    print(f"{'':36}questions  coverage  margin  worth by error  by margin")
    for pair in PAIRS:
        for judge, runs in evouna(pair, tuning="--tuning" in sys.argv):
            alone = separate(runs, 100, corrected=False)
            lines = [(judge, size, paired(runs, size)) for size in SIZES]
            if judge == "local judge":
                lines += [("local judge, imported", n, imported(runs, n)) for n in SIZES]
                helped = separate(runs, 100, corrected=True)
                _, margin, error = lines[SIZES.index(100)][2]
                worths.append([(e / error, (m / margin) ** 2) for m, e in (alone, helped)])
                print(f"{pair[0]} to {pair[1]}: a true difference of {runs.truth:+.3f}")
            for name, size, (coverage, margin, error) in lines:
                worth = f"{alone[1] / error:16.1f}{(alone[0] / margin) ** 2:11.1f}"
                print(f"  {name:34}{size:9}{coverage:10.1%}{margin:8.3f}{worth * (size == 100)}")
                met &= coverage >= 0.93
    plain, helped = np.mean(worths, axis=0)
    print("100 questions with the local judge, by error and by margin, are worth")
    print("  {:.1f} and {:.1f} times two separate audits".format(*plain))
    print("  {:.1f} and {:.1f} times two that the judge corrects".format(*helped))
    met &= min(plain) >= 3
    print(f"{'ten rounds of 30':45}all cover  one concludes")
    for name, how in {
        "equal runs": {},
        "equal runs, a judge that passes all": {"judge_sees": 0},
        "equal runs, conversations of 8 turns": {"turns": 8},
        "a fall of 10 points": {"fall": 0.1},
        "a fall of 10 points that the judge misses": {"fall": 0.1, "judge_sees": 0},
    }.items():
        coverage, concluded = stopping([30] * 10, **how)
        print(f"  {name:43}{coverage:9.1%}{concluded:15.1%}", flush=True)
        met &= coverage >= 0.93
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
