"""Whether an answer says where it came from, by a mark such as [2] or by a document's name."""

import re

from evalcore.domain.ratings import Case
from evalcore.domain.text import normalise
from evalcore.metrics.metric import shared, text_of
from evalcore.metrics.names import is_file_name, same_document, stem
from evalcore.metrics.refusals import refuses
from evalcore.metrics.relevance import relevance
from evalcore.metrics.words import CITATION

_FILE_NAME = re.compile(r"\.(?<=\w\.)(?:txt|md|docx?|pdf|html?|xlsx?|csv|pptx?)(?![a-z])")
# A bare title is often just the answer's subject, so it needs a sign that it is being cited.
_SIGN = (
    r"(?:[《【\[]|(?:来源|出处|根据|依据|参见|详见|\bsources?|\baccording to|\bsee):? ?(?:the )?)"
)


def cites_source(case: Case) -> float | None:
    text = text_of(case)
    if text is None or not case.golden.answerable:
        return None
    return float(_cites(case))


def cites_right_source(case: Case) -> float | None:
    """Of answers that cite, those that cite a wanted document or a context that was wanted."""
    text = text_of(case)
    if not text or not case.golden.answerable or not _cites(case):
        return None
    contexts = case.answer.contexts or ()
    wanted, marks, found = _wanted(case), ranks_cited(text), relevance(case)
    cited = _named(case, text) + [
        name for rank, c in enumerate(contexts, 1) if rank in marks and (name := c.source_doc)
    ]
    if any(same_document(name, document) for name in cited for document in wanted):
        return 1.0
    if marks and found:
        return float(any(marks.intersection(ranks) for ranks in found.passages))
    return 0.0 if wanted and not marks else None


@shared
def _cites(case: Case) -> bool:
    text = text_of(case) or ""
    named = ranks_cited(text) or _FILE_NAME.search(text.casefold()) or _named(case, text)
    return bool(named) and not refuses(case)


def _wanted(case: Case) -> list[str]:
    golden = case.golden
    return [*golden.source_docs, *(e.source_doc for e in golden.evidence if e.source_doc)]


def ranks_cited(text: str) -> set[int]:
    """The ranks of the contexts that the text points at."""
    ranks: set[int] = set()
    for mark in CITATION.finditer(text):
        if mark["from_zero"]:
            ranks.add(int(mark["from_zero"]) + 1)
        else:
            ranks.update(int(number) for number in re.findall(r"\d+", mark["from_one"]))
    return ranks


def _named(case: Case, text: str) -> list[str]:
    known = {*_wanted(case), *(c.source_doc for c in case.answer.contexts or () if c.source_doc)}
    said = normalise(text)
    return [name for name in known if _mentions(said, name)]


def _mentions(said: str, name: str) -> bool:
    title = stem(name)
    if not title or title not in said:
        return False
    alone = rf"(?<![a-z0-9]){re.escape(title)}"
    files = re.findall(rf"{alone}\.[a-z]+(?![a-z0-9])", said)
    return any(map(is_file_name, files)) or bool(re.search(rf"{_SIGN}{alone}(?![a-z0-9])", said))
