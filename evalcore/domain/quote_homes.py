"""Which of many texts are likely to hold each of many quotes, in one pass over them all."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from evalcore.domain.quote_parts import quote_of
from evalcore.domain.quotes import Source

# The longer for the quotes that have room for it, as most texts have any four English letters.
_TILES = (12, 4)


def likely_homes(quotes: Iterable[str], sources: Mapping[int, Source]) -> dict[str, list[int]]:
    """By quote, the keys of the sources that have the words of its opening, in their order.

    Each source is cut into tiles of n letters. Wherever 2n - 1 letters stand in it, they cover
    a whole tile, so only their n stretches of that length need to be looked up.
    """
    wanted: dict[int, dict[str, list[tuple[str, str]]]] = {n: defaultdict(list) for n in _TILES}
    for quote in set(quotes):
        first = quote_of(quote).parts[0]
        opening = next(iter(first.sentences), first).words
        if size := next((n for n in _TILES if len(opening) >= 2 * n - 1), None):
            for start in range(size):
                wanted[size][opening[start : start + size]].append((quote, opening))
    homes = defaultdict(list)
    for key, source in sources.items():
        words = source.folded.words
        met = {
            each
            for size, by_tile in wanted.items()
            for tile in by_tile.keys() & re.findall(f".{{{size}}}", words)
            for each in by_tile[tile]
        }
        for quote, opening in met:
            if opening in words:
                homes[quote].append(key)
    return dict(homes)
