"""Evidence from words, numbers and negation alone. It needs no model, and is quick."""

from statistics import fmean

from evalcore.domain.ratings import Case
from evalcore.domain.refusals import is_refusal
from evalcore.judges.lexical.matching import closest_points, supports


def pass_probability(case: Case, rubric: str) -> float | None:
    """How far the wording speaks for a pass, from 0 to 1, or None where it cannot say."""
    if rubric == "correctness":
        if not case.golden.answerable:
            return float(is_refusal(case.answer.text or ""))
        shares = [
            0.0 if point.conflicts else point.recall / (1 + point.negated)
            for point in closest_points(case)
        ]
        return fmean(shares) if shares else None
    if rubric == "faithfulness" and case.answer.contexts is not None:
        # A fair paraphrase keeps over half of its words, so that is where the scale is centred.
        shares = [
            0.0 if claim.missing_numbers else claim.anywhere**1.5 / (1 + claim.negated)
            for claim in supports(case)
        ]
        return min(shares, default=1.0)
    return None
