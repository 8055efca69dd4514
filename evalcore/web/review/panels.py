"""An item as a reviewer reads it: the question, the answer, and what that is checked against."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise

from rapidfuzz import fuzz

from evalcore.domain.answers import Context
from evalcore.domain.messages import Message
from evalcore.domain.quote_parts import quote_of
from evalcore.domain.quoted_rows import QuotedRows
from evalcore.domain.quotes import Source, Span
from evalcore.domain.ratings import Claim, Mark, Verdict
from evalcore.domain.reviews import Grade, cause_name
from evalcore.judges.marks import marks_of
from evalcore.metrics.words import CITATION
from evalcore.web.components.elements import Child, Element, element, question
from evalcore.web.components.markdown import Highlight, passage, raw, rendered
from evalcore.web.components.row_tables import row_table
from evalcore.web.review.content import ItemView

# An answer of up to this many characters leaves room for the contexts below it.
_SHORT_ANSWER = 160
_NUMBER = re.compile(r"\d+")


def body(
    view: ItemView,
    verdict: Verdict | None,
    grades: Sequence[Grade],
    *,
    checklist: Element | None,
    ratings: Element | None,
    marking: Sequence[Element] = (),
    rows: Mapping[str, QuotedRows] | None = None,
    page: Element | None = None,
) -> Element:
    """The answer shows the marks of `verdict` and of `grades`. With `marking`, it can be marked."""
    case, is_pair = view.item.case, view.rubric.scale == "pair"
    text = case.answer.text or ""
    if is_pair:
        left, right = (text, case.second_answer or "")[:: -1 if view.swapped else 1]
        answers = [
            answer_panel(Message("Left"), left),
            answer_panel(Message("Right"), right, raw_key()),
        ]
    else:
        highlights = [
            *(_judged(text, verdict) if verdict else ()),
            *(_noted(grade.reviewer, mark) for grade in grades for mark in _on(text, grade.marks)),
            *citations(text, len(case.answer.contexts or ())),
        ]
        hint, remove = Message("Select words to mark them"), Message("Remove this mark")
        own = element("span.row.marks", data_hint=hint, data_remove=remove) if marking else None
        failure = case.answer.error and Message(
            "The system failed: {error}", error=case.answer.error
        )
        answers = [
            answer_panel(
                Message("Answer"), text, own, raw_key(), highlights=highlights, error=failure
            )
        ]
    # A pair's contexts belong to one side, and would give away which run that is.
    retrieved = None if is_pair else case.answer.contexts
    contexts = contexts_panel(view, retrieved, verdict.claims if verdict else (), rows or {}, page)
    is_short = not is_pair and len(text) <= _SHORT_ANSWER and text.count("\n") < 4
    below, beside = (contexts, None) if is_short else (None, contexts)
    main = question(case.golden), element("div.panels", *answers), *marking, below
    side = [each for each in (checklist, golden_panel(view), ratings, beside) if each]
    return element(
        "div.body.pair" if is_pair else "div.body",
        element("div.item", *main),
        element("div.side", *side) if side else None,
    )


def answer_panel(
    title: Message,
    text: str,
    *tools: Child,
    highlights: Sequence[Highlight] = (),
    error: str | None = None,
) -> Element:
    if text.strip():
        heading = element("h3", title, *tools)
        shown = [
            element("div.formatted", rendered(text, highlights)),
            element("div.raw", raw(text, highlights)),
        ]
    else:
        heading, shown = element("h3", title), [element("p.quiet", Message("No answer."))]
    failure = element("p.text.quiet", error) if error else None
    return element(
        "section.panel.answer", heading, element("div.words", *shown, failure, tabindex=0)
    )


def raw_key() -> Element:
    box = element("input.show-raw", type="checkbox")
    return element("label.switch", box, element("kbd", "V"), Message("Raw text"), data_key="v")


def _judged(text: str, verdict: Verdict) -> Iterator[Highlight]:
    """Where the verdict has no marks, its unsupported claims are looked for in the answer."""
    doubted = {"title": Message("The judge found no support for this.")}
    for mark in _on(text, verdict.marks) or marks_of(verdict.claims, text):
        yield Highlight(mark.start, mark.end, "unsupported", doubted)
    backed = {
        number: claim.text
        for number, claim in enumerate(verdict.claims)
        if claim.supported and claim.context is not None
    }
    for mark in marks_of([Claim(each, supported=False) for each in backed.values()], text):
        number = max(backed, key=lambda each: fuzz.ratio(backed[each], mark.quote))
        leads = {"data_passage": verdict.claims[number].context, "data_quote": number}
        yield Highlight(mark.start, mark.end, "supported", leads)


def _on(text: str, marks: Sequence[Mark]) -> list[Mark]:
    """A grade that was carried over from another run may have marked another answer."""
    return [mark for mark in marks if text[mark.start : mark.end] == mark.quote]


def _noted(reviewer: str, mark: Mark) -> Highlight:
    cause = cause_name(mark.cause) if mark.cause else Message("No cause")
    title = Message("Marked by {name}: {cause}", name=reviewer, cause=cause)
    return Highlight(mark.start, mark.end, "noted", {"title": title})


def citations(text: str, contexts: int) -> Iterator[Highlight]:
    """Each citation that has a context. In one such as [1, 2], each number leads to its own."""
    for found in CITATION.finditer(text):
        group = "from_zero" if found["from_zero"] else "from_one"
        numbers = list(_NUMBER.finditer(text, *found.span(group)))
        edges = [found.start(), *(number.start() for number in numbers[1:]), found.end()]
        for number, span in zip(numbers, pairwise(edges), strict=True):
            if 0 <= (place := int(number[0]) - (group == "from_one")) < contexts:
                yield Highlight(*span, "citation", {"data_passage": place})


def golden_panel(view: ItemView) -> Element | None:
    """It is folded where the rubric does not go by it, or goes by its key points."""
    golden, title = view.item.case.golden, Message("Golden answer")
    texts = [element("div.alternative", passage(each)) for each in golden.golden_answers]
    if not golden.answerable:
        texts.insert(0, element("p.quiet", Message("The documents do not answer this question.")))
    if not texts and golden.key_points and not view.points:
        points = (element("li.text", each) for each in golden.key_points)
        texts, title = [element("div.markdown", element("ul", *points))], Message("Key points")
    if not texts:
        return None
    if view.points or not {"golden_answer", "key_points"} & set(view.rubric.sees):
        return element("details.golden", element("summary", title), *texts)
    return element("section.panel.golden", element("h3", title), *texts)


def contexts_panel(
    view: ItemView,
    retrieved: Sequence[Context] | None,
    claims: Sequence[Claim],
    rows: Mapping[str, QuotedRows],
    page: Element | None,
) -> Element | None:
    """What was retrieved, with the evidence and each claim's passage marked."""
    case = view.item.case
    shown: list[Child] = []
    found: set[str] = set()
    for place, context in enumerate(retrieved or ()):
        source = Source(context.text)
        quotes = [each.quote for each in case.golden.evidence]
        evidence = {quote: spans for quote in quotes if (spans := _spans(quote, source))}
        found.update(evidence)
        marks = [Highlight(*span, "evidence") for spans in evidence.values() for span in spans]
        marks += [
            Highlight(*span, "claim", {"data_quote": number})
            for number, claim in enumerate(claims)
            if claim.context == place and claim.quote
            for span in islice(source.occurrences(claim.quote), 1)
        ]
        score = None if context.score is None else Message("score {score:.3g}", score=context.score)
        name = element("b", f"{place + 1}. {context.source_doc or ''}")
        heading = element("p.source", name, element("span", score))
        shown.append(
            element("div.context", heading, passage(context.text, marks), data_place=place)
        )
    missing = [each for each in case.golden.evidence if each.quote not in found]
    if retrieved is not None:
        title = Message("Retrieved contexts") if retrieved else Message("Nothing was retrieved.")
        legend = element("mark", Message("evidence")) if found else None
        shown.insert(0, element("h3", title, legend, None if missing else page))
    if missing:
        title = Message("Evidence") if retrieved is None else Message("Evidence not retrieved")
        quoted = [
            element(
                "div.context",
                element("p.source", element("b", e.source_doc)),
                row_table(rows[e.quote]) if e.quote in rows else passage(e.quote),
            )
            for e in missing
        ]
        shown[:0] = [element("h3", title, page), *quoted]
    return element("section.contexts", *shown, tabindex=0) if shown else None


def _spans(quote: str, source: Source) -> list[Span]:
    """What the retrieval metrics count as the quote, so that the card agrees with the report."""
    parts = quote_of(quote).parts
    return [span for part in parts if (span := source.overlap(part))] or source.find_parts(quote)
