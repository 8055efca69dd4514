"""Testing several hypotheses at once without raising the chance of a false alarm."""

from collections.abc import Mapping


def holm(p_values: Mapping[str, float], alpha: float) -> set[str]:
    """Those that are significant, with a chance of at most `alpha` that any is wrongly so."""
    significant: set[str] = set()
    for name in sorted(p_values, key=p_values.__getitem__):
        if p_values[name] > alpha / (len(p_values) - len(significant)):
            break
        significant.add(name)
    return significant
