"""EVOUNA's systems side by side, with people's labels and the local judge's verdicts."""

import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.labelled import evouna_by_system
from evalcore.domain.hashes import hash_of
from evalcore.judges.local import LocalJudge
from evalcore.judges.rubrics import BUILT_IN


def judged(system, questions, *, fitting=False):
    """The system's answers, people's labels, and the judge's verdicts and confidence.

    Judging takes minutes, so the verdicts are kept in the temporary folder.
    """
    labelled = evouna_by_system(fitting=fitting)[system][:questions]
    answers = [item.case.answer.text for item in labelled]
    judge = LocalJudge(BUILT_IN["correctness"])
    cache = Path(tempfile.gettempdir(), f"evalcore-{hash_of(judge.method_hash, answers)}.json")
    if not cache.exists():
        verdicts = judge.rate([item.case for item in labelled])
        cache.write_text(json.dumps([(v.label == "pass", v.confidence) for v in verdicts]))
    verdicts, confidence = np.array(json.loads(cache.read_text()), dtype=float).T
    return (
        np.array(answers),
        np.array([float(item.passes) for item in labelled]),
        verdicts,
        confidence,
    )
