"""How far a passage bears out a whole sentence, by entailment and wording together.

These figures are reasoned, not fitted: no labelled claims were at hand to fit them to.
"""

from evalcore.models.local import Floats

# What a rule is given when the wording settles the matter. No rule is certain.
SURE = 0.97


def support(entailment: Floats, overlap: float) -> float:
    """The probability that it does. `overlap` is the share of its words in the passage.

    The model calls many fair rewordings neutral, so a neutral sentence that is made of the
    passage's words gets the benefit of the doubt: it passes from an overlap of about 0.85.
    """
    entailed, neutral, _ = map(float, entailment)
    return min(SURE, entailed + neutral * 0.7 * max(0.0, 2 * overlap - 1))
