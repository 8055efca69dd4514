"""Matching and splitting text in Chinese and English. Stored text is never changed."""

import re
import unicodedata
from typing import Literal

Language = Literal["en", "zh"]
# A stretch of a text, from its start to just after its end, in code points.
Span = tuple[int, int]

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
NUMERALS = "零一二两三四五六七八九十百千万亿"
_HAN = re.compile(f"[{HAN}]")
_TOKEN = re.compile(rf"[{HAN}]|\d+(?:[.,]\d+)*|[^\W\d_{HAN}]+")
_ASCII_TOKEN = re.compile(r"[a-z]+|[0-9]+(?:[.,][0-9]+)*")  # The same, at twice the speed.
_NEGATIVE = re.compile(r"(?:(?<![0-9a-z)%:-])[-−]|\bminus |零下)(\d+(?:\.\d+)?)")


def normalise(text: str) -> str:
    """Fold width, case and runs of white space."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def tokens(text: str) -> list[str]:
    """Words and numbers, with each Chinese character on its own, as Chinese has no spaces."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return (_ASCII_TOKEN if folded.isascii() else _TOKEN).findall(folded)


def negatives(text: str) -> set[str]:
    """The numbers that have a minus sign, which their tokens leave out."""
    return set(_NEGATIVE.findall(normalise(text)))


def language_of(text: str) -> Language:
    """Chinese when Chinese characters are at least a fifth of the tokens."""
    han = len(_HAN.findall(text))
    return "zh" if han and 5 * han >= len(tokens(text)) else "en"
