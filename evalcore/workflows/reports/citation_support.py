"""Whether the contexts that a sentence cites say what it says, as far as words can tell.

It stands here because it joins the metrics' citation marks with the judges' matching of words.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

from evalcore.domain.ratings import Case
from evalcore.domain.text import tokens
from evalcore.judges.lexical.sentences import clauses, sentences, statements
from evalcore.judges.lexical.terms import Terms, is_negated, merged, terms_of, without_stance
from evalcore.metrics.citations import ranks_cited
from evalcore.metrics.names import is_file_name
from evalcore.metrics.words import CITATION

_LEAST_SHARE = 0.4
# A clause with this share of another's words is taken to be about the same thing.
_SAME_SUBJECT = 0.7
# Only the first few clauses that have a word are searched for it, which keeps the time linear.
_MOST_CLAUSES = 12
_LONGEST_SENTENCE = 300

_CODE = re.compile(r"^ {0,3}```.*?(?:^ {0,3}```|\Z)|(?<=`)[^`\n]{1,200}(?=`)", re.M | re.S)
_LINK_TARGET = re.compile(r"(?<=\])\([^\s()]{1,500}\)")
_IN_WORDS = re.compile(
    r"(?:\b(?:according to|based on|as \w+ in) )?\bpassages? ?(\d{1,2}(?:(?:,| and|, and) \d)*)\b"
    r"(?: (?:also )?(?:states|says|mentions|notes|suggests|explains)(?: that)?)?"
    r"|(?:根据|参?见|(?<=[(（\[【]))(?:资料|文档|片段|段落) ?(\d{1,2})",
    re.IGNORECASE,
)
# Most answers have none of these, and they are much quicker to look for.
_NOUN = re.compile("passage|资料|文档|片段|段落")
# While text is cut into sentences, a citation is one private-use character, which is no word.
_FIRST = 0xE000
_CITED = "[\ue000-\ue0ff]"
_PROSE = "\ue100"
_BRACKETED = re.compile(rf"[(（\[【] ?(?i:ref: )?{_PROSE}[{_PROSE}\ue000-\ue0ff ,，、]+[)）\]】]")
_AFTER_STOP = re.compile(rf"([。！？；.!?;][”\"」*]{{0,3}}) ?((?:{_CITED} ?)+)")


@dataclass(frozen=True, slots=True)
class _Clause:
    terms: Terms
    negated: bool


@dataclass(frozen=True, slots=True)
class _Passage:
    """A context's terms, and for each word the first clauses that have it."""

    terms: Terms
    clauses: dict[str, list[_Clause]]


def citation_support(case: Case) -> float | None:
    """Of the answer's sentences that cite a context by number, the share that it supports."""
    contexts = case.answer.contexts
    if contexts is None or case.answer.error is not None:
        return None
    found = []
    for statement, ranks in cited_statements(case.answer.text or ""):
        if not all(1 <= rank <= len(contexts) for rank in ranks):
            found.append(False)
        # A system that reports only its documents' names gives nothing to check against.
        elif all(_has_text(contexts[rank - 1].text) for rank in ranks):
            found.append(
                _supported(statement, [_read(contexts[r - 1].text) for r in sorted(ranks)])
            )
    return fmean(found) if found else None


def cited_statements(text: str) -> Iterator[tuple[str, set[int]]]:
    """What each sentence or table row asserts, with the ranks of the contexts that it cites."""
    if not (CITATION.search(text) or (_NOUN.search(text.casefold()) and _IN_WORDS.search(text))):
        return
    text = re.sub(f"{_CITED}|{_PROSE}", "", _LINK_TARGET.sub("", _CODE.sub("", text)))
    pieces: list[str] = []
    for line in text.splitlines():
        marked = CITATION.sub(lambda mark: _characters(ranks_cited(mark[0])), line.strip())
        if not tokens(marked) and pieces and re.search(_CITED, marked):
            pieces[-1] = pieces[-1][: 10 * _LONGEST_SENTENCE] + marked
        elif not re.match(rf"(?:[-*] )?{_CITED}", marked):  # Such a line lists a reference.
            marked = _BRACKETED.sub(_as_mark, _IN_WORDS.sub(_in_words, marked)).replace("|", " ")
            pieces += sentences(_AFTER_STOP.sub(r"\2\1 ", marked), _LONGEST_SENTENCE)
    for piece in pieces:
        if ranks := {ord(mark) - _FIRST for mark in re.findall(_CITED, piece)}:
            said = re.sub(f"{_CITED}|{_PROSE}", "", piece).strip(" ,，")
            if asserted := without_stance(" ".join(statements(said, _LONGEST_SENTENCE))):
                yield asserted, ranks


def _characters(ranks: set[int]) -> str:
    return "".join(chr(_FIRST + rank) for rank in ranks)


def _in_words(mention: re.Match[str]) -> str:
    """`_PROSE` keeps a mention that opens a sentence from being moved to the one before."""
    return _PROSE + _characters({int(n) for n in re.findall(r"\d+", mention[1] or mention[2])})


def _as_mark(mention: re.Match[str]) -> str:
    return "".join(re.findall(_CITED, mention[0]))


def _has_text(context: str) -> bool:
    return bool(context) and not (len(context) < _LONGEST_SENTENCE and is_file_name(context))


@lru_cache(maxsize=1024)
def _read(context: str) -> _Passage:
    parts = [
        clause
        for sentence in sentences(context.replace("|", " "), _LONGEST_SENTENCE)
        for clause in clauses(sentence)
    ]
    with_word: dict[str, list[_Clause]] = defaultdict(list)
    for clause in (_Clause(terms_of(part), is_negated(part)) for part in parts):
        for word in clause.terms.words:
            if len(with_word[word]) < _MOST_CLAUSES:
                with_word[word].append(clause)
    return _Passage(merged(parts), dict(with_word))


def _supported(statement: str, cited: Sequence[_Passage]) -> bool:
    """Together they must have all its numbers and enough of its words, and not contradict it."""
    wanted = terms_of(statement)
    held = Terms(
        frozenset().union(*(wanted.words & each.terms.words for each in cited)),
        frozenset().union(*(wanted.pairs & each.terms.pairs for each in cited)),
    )
    # "One" and 一 are mostly articles.
    numbers = wanted.numbers if "1" in tokens(statement) else wanted.numbers - {"1"}
    if numbers - held.words or wanted.share_in(held) < _LEAST_SHARE:
        return False
    return not any(_contradicted(clause, cited) for clause in clauses(statement))


def _contradicted(clause: str, cited: Sequence[_Passage]) -> bool:
    """Whether each of the clauses nearest to it has another count, or differs by a "not"."""
    wanted = terms_of(clause)
    subject = wanted.words - wanted.numbers
    near = {
        other for each in cited for word in wanted.words for other in each.clauses.get(word, ())
    }
    shared = {other: len(subject & other.terms.words) for other in near}
    most = max(shared.values(), default=0)
    return most >= max(2, _SAME_SUBJECT * len(subject)) and all(
        is_negated(clause) != other.negated or wanted.miscounted_in(other.terms)
        for other, count in shared.items()
        if count == most
    )
