"""The card of a paired audit: two answers side by side, with nothing to say whose each is."""

from collections.abc import Sequence

from evalcore.domain.answers import Context
from evalcore.domain.messages import Message
from evalcore.domain.rubrics import Rubric
from evalcore.domain.text import Language
from evalcore.web.components.elements import Child, Element, button, element, question
from evalcore.web.review import content, key_points, panels
from evalcore.web.review.content import ItemView
from evalcore.workflows.review.paired_session import PairedView, Side

# The right-hand answer's key for a label lies below the left-hand one's. U is kept for undo.
_KEYS = "1234567890", "qwertyiop["
_TITLES = Message("Left"), Message("Right")


def tree(
    view: PairedView, rubric: Rubric, reviewer: str, language: Language, status: Message | None
) -> Element:
    if not view.sides:
        return _end(view, status)
    shown = [ItemView(side.item, rubric, reviewer, language) for side in view.sides]
    # Each run is graded against its own revision of the question, and those may differ.
    asked = [[question(each.item.case.golden)] for each in shown]
    wanted = [_wanted(each) for each in shown]
    columns = [
        _column(
            place,
            side,
            shown[place],
            *(asked[place] if asked[0] != asked[1] else ()),
            beneath=wanted[place] if wanted[0] != wanted[1] else [],
        )
        for place, side in enumerate(view.sides)
    ]
    blind = Message("Blind") if view.is_blind else Message("Not blind: seen before")
    return element(
        "article.card.paired",
        _header(view, status, element("span.badge.info", blind)),
        *(asked[0] if asked[0] == asked[1] else ()),
        element(
            "div.body",
            *columns,
            element("div.side", *wanted[0]) if wanted[0] == wanted[1] and wanted[0] else None,
        ),
        content.guideline(shown[0]),
        data_testid="paired-card",
        data_question=view.question,
    )


def _wanted(view: ItemView) -> list[Element]:
    """What both answers are checked against."""
    evidence = None if "contexts" in view.rubric.sees else _contexts(view, None)
    parts = key_points.checklist(view, ()), panels.golden_panel(view), evidence
    return [each for each in parts if each]


def _contexts(view: ItemView, retrieved: Sequence[Context] | None) -> Element | None:
    return panels.contexts_panel(view, retrieved, (), {}, None)


def _column(
    place: int, side: Side, view: ItemView, *above: Element, beneath: list[Element]
) -> Element:
    answer, sees_contexts = side.item.case.answer, "contexts" in view.rubric.sees
    # Contexts could give the run away, so they are shown only where the rubric goes by them.
    retrieved, text = answer.contexts if sees_contexts else None, answer.text or ""
    return element(
        "div.item",
        *above,
        panels.answer_panel(
            _TITLES[place],
            text,
            panels.raw_key() if place else None,
            highlights=list(panels.citations(text, len(retrieved or ()))),
            error=answer.error and Message("The system failed: {error}", error=answer.error),
        ),
        _contexts(view, retrieved) if sees_contexts else None,
        element("div.side", *beneath) if beneath else None,
        element("div.row.choices", *_choices(_KEYS[place], side, view)),
        data_side=("left", "right")[place],
    )


def _choices(keys: str, side: Side, view: ItemView) -> list[Element]:
    if side.is_settled:
        return [element("p.quiet.settled", Message("This answer needs no grade from you."))]
    rubric, buttons = view.rubric, []
    for number, label in enumerate(rubric.labels):
        # On a scale, the left-hand key is the score itself.
        is_digit = rubric.scale == "score" and label in _KEYS[0]
        place = _KEYS[0].index(label) if is_digit else number
        buttons.append(
            button(
                view.tone(label),
                keys[place : place + 1] if is_digit or rubric.scale != "score" else "",
                element("b", label if rubric.scale == "score" else view.name(label)),
                title=rubric.words(view.language).labels.get(label),
                data_act="grade",
                data_target=side.item.id,
                data_label=label,
                aria_pressed=str(side.label == label).lower(),
            )
        )
    return buttons


def _header(view: PairedView, status: Message | None, *badges: Child) -> Element:
    text = Message("{done:,} of {goal:,} graded", done=view.finished, goal=view.drawn)
    undo = {"data_grade": view.undo, "disabled": view.undo is None}
    skip = button("small", "s arrowright", Message("Skip"), data_act="skip", data_immediate=True)
    return element(
        "header.row",
        element("progress", value=view.finished, max=max(view.drawn, 1), aria_label=text),
        element("b", text),
        *badges,
        element("span.status", status, role="status"),
        button("small", "u z", Message("Undo"), data_act="undo", data_immediate=True, **undo),
        skip if view.sides else None,
    )


def _end(view: PairedView, status: Message | None) -> Element:
    title, onward = Message("Every question drawn has both of its grades."), None
    again = {"data_act": "retry", "data_immediate": True}
    if view.skipped:
        title = Message("Only the {count:,} that you skipped are left.", count=view.skipped)
        onward = button("main", "enter", Message("Go through them"), **again)
    elif view.held:
        title = Message("Other reviewers have {count:,} more open.", count=view.held)
        onward = button("main", "enter", Message("Check again"), **again)
    label = Message("See the comparison")
    result = button("" if onward else "main", "", label, data_ask="compare", data_immediate=True)
    return element(
        "article.card",
        _header(view, status),
        element("section.contexts.end", element("h2", title), element("p.row", onward, result)),
        data_testid="paired-end",
    )
