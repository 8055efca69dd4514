"""The vetting card: one question, and the controls that vet it."""

from collections.abc import Iterator

from evalcore.domain.messages import Message
from evalcore.domain.questions import Golden, Question
from evalcore.web.components import elements
from evalcore.web.components.elements import Element, button, element
from evalcore.web.components.markdown import rendered
from evalcore.web.components.row_tables import row_table
from evalcore.web.display import value_name
from evalcore.web.i18n import plain
from evalcore.web.questions.origins import provenance
from evalcore.workflows.questions.passages import Sourced

_REASONS = (
    Message("The answer is wrong"),
    Message("The question is unclear"),
    Message("No user would ask this"),
    Message("It repeats another question"),
    Message("It no longer applies"),
)


def card_tree(shown: Sourced | None, *, can_undo: bool, can_write: bool) -> Element:
    """The card stays when no question is left, so that the last action can still be undone."""
    question = shown.question if shown else None
    empty = [element("h3"), element("h2", plain("Nothing here is waiting for you."))]
    unapproved = question is not None and question.status != "approved"
    bare = question is not None and question.golden.lacks_answer
    approve = plain("Approve anyway") if bare else plain("Approve")
    actions = element(
        "div.row.actions",
        button("" if bare else "main", "a", approve, data_act="approve", disabled=not unapproved),
        button("main" if bare else "", "e", plain("Edit"), data_act="edit", disabled=not question),
        button("", "r", plain("Reject"), data_act="reject", disabled=not question),
        button("", "s", plain("Skip"), data_act="skip", disabled=not question),
        button("", "u", plain("Undo"), data_act="undo", disabled=not can_undo),
        button("", "f", plain("Follow up"), data_act="follow", disabled=not question)
        if can_write
        else None,
    )
    body = element("div.body", *([*_content(shown.question), *_rows(shown)] if shown else empty))
    return element("article.card", body, actions, _reasons(), element("p.status", role="status"))


def _content(question: Question) -> list[Element]:
    golden = question.golden
    facts = [
        value_name("status", question.status),
        *golden.categories,
        value_name("difficulty", golden.difficulty),
        *provenance(question),
    ]
    if question.status == "draft" and question.approvers:
        facts.append(plain("Approved by {name}", name=", ".join(question.approvers)))
    return [
        element("h3", " · ".join(filter(None, facts))),
        elements.question(golden),
        *_answers(golden),
        *_points(golden),
    ]


def _answers(golden: Golden) -> list[Element]:
    # In a short answer such as "2*3*4" or "1. May", the signs are seldom Markdown.
    answers = [
        element(
            "div.answer",
            rendered(each) if "\n" in each or "**" in each else element("p.text", each),
        )
        for each in golden.golden_answers
    ]
    if not golden.answerable:
        answers.append(element("p.answer", plain("Unanswerable: the system should decline")))
    if golden.lacks_answer:
        missing = plain(
            "It has no golden answer, so no answer to it can be judged right or wrong. "
            "Press E to write one."
        )
        answers.append(element("p.missing", missing))
    several = len(golden.golden_answers) > 1
    title = plain("Golden answers: any one is right") if several else plain("Golden answer")
    return [element("h3", title), *answers] if answers else []


def _points(golden: Golden) -> list[Element]:
    points = [element("li.text", each) for each in golden.key_points]
    title = element("h3", plain("Key points: a complete answer says all of them"))
    return [title, element("ol.key-points", *points)] if points else []


def _rows(shown: Sourced) -> Iterator[Element]:
    """In the document, a row's header may be far out of sight."""
    for each in shown.passages:
        if each.rows:
            is_old = each.state != "stands"
            yield element("h3", plain("Evidence as it was") if is_old else plain("Evidence"))
            yield row_table(each.rows, "removed" if is_old else "evidence")
        if each.rows_now:
            yield element("h3", plain("Evidence as it is now"))
            yield row_table(each.rows_now, "added")


def _reasons() -> Element:
    """Rejecting without a reason shows these in place of the other buttons."""
    hint, label = plain("Type a reason or press ↓, then Enter"), plain("Reason for rejecting")
    typed = element(
        "div.row",
        element("input", name="reason", placeholder=hint, aria_label=label, autocomplete="off"),
        button("confirm", "", plain("Reject"), data_act="reject"),
        element("button", plain("Cancel"), data_act="cancel", data_key="escape"),
    )
    common = (
        button("small", "", r, data_act="reject", data_reason=r) for r in map(plain, _REASONS)
    )
    return element("div.reasons", typed, element("div.row", *common), hidden=True)
