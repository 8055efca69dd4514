"""Text reduced to what metrics compare. Cached, as chunks and golden answers recur."""

import re
import unicodedata
from functools import lru_cache
from itertools import filterfalse

from evalcore.domain.text import tokens

# [1], [1, 2], [^1], 【1】 and [doc1] count contexts from 1; RAGFlow's [ID:0] and ##0$$ from 0.
# The first character is matched on its own, which lets `re` skip the text between marks.
CITATION = re.compile(
    r"[\[【#](?:"
    r"(?<!#)(?:\^|doc|来源|source)? ?(?P<from_one>\d{1,2}(?: ?[,，、] ?\d{1,2})*)[\]】]"
    r"|(?:(?<=\[)ID: ?|(?<=#)#)(?P<from_zero>\d{1,2})(?:\]|\$\$))",
    re.IGNORECASE,
)
_NOT_LETTERS = re.compile(r"(?!(?<=\d)\.\d)[\W_]+")
_ARTICLES = frozenset({"a", "an", "the"})


@lru_cache(maxsize=4096)
def all_words(text: str) -> tuple[str, ...]:
    """Tokens, citation marks aside."""
    return tuple(tokens(CITATION.sub(" ", text)) or tokens(text))


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    """Tokens without English articles, as SQuAD scores them, unless nothing else is there."""
    every = all_words(text)
    return tuple(filterfalse(_ARTICLES.__contains__, every)) or every


@lru_cache(maxsize=8192)
def letters(text: str) -> str:
    """Letters, digits and decimal points, as parsers differ in spaces and other punctuation."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold())
