"""What judges and people have said of an item, as one reviewer is shown it."""

from collections.abc import Iterable
from dataclasses import dataclass

from evalcore.domain.hashes import hash_of
from evalcore.domain.key_points import points_of
from evalcore.domain.messages import Message
from evalcore.domain.ratings import Claim, Item, Mark, Verdict
from evalcore.domain.reviews import Grade, cause_name
from evalcore.domain.rows import RecordedAdjudication
from evalcore.domain.rubrics import Rubric
from evalcore.domain.text import Language
from evalcore.translation import translate
from evalcore.web.components.elements import Child, Element, element
from evalcore.web.display import label_name
from evalcore.workflows.review.history import Earlier

_OTHER_SIDE = {"first": "second", "second": "first"}
_SIDE_NAMES = {"first": Message("Left is better"), "second": Message("Right is better")}


@dataclass(frozen=True, slots=True)
class ItemView:
    """One person's view of one item.

    The order of a pair's answers is random, but always the same for this person and this item.
    The browser knows a pair's labels only as left and right.
    """

    item: Item
    rubric: Rubric
    reviewer: str
    language: Language

    @property
    def swapped(self) -> bool:
        return is_swapped(self.rubric, self.item.id, self.reviewer)

    @property
    def points(self) -> tuple[str, ...]:
        """The key points to tick. Most rubrics have none."""
        return points_of(self.item.case.golden) if self.rubric.traits.detail == "points" else ()

    def side(self, label: str) -> str:
        """Convert a stored label to the one on screen, or back."""
        return swap_sides(label, self.swapped)

    def name(self, label: str) -> Message:
        if self.rubric.scale == "score":
            return Message("{text}", text=f"{label} / {self.rubric.labels[-1]}")
        sided = _SIDE_NAMES.get(self.side(label)) if self.rubric.scale == "pair" else None
        return sided or label_name(self.rubric, label)

    def tone(self, label: str) -> str:
        return "" if not self.rubric.passes else "good" if label in self.rubric.passes else "bad"

    def badge(self, label: str, extra: str = "") -> Element:
        sign = {"good": "✓ ", "bad": "✗ ", "": ""}[self.tone(label)]
        return element(f"span.badge.{self.tone(label)}.{extra}", sign, self.name(label))


def is_swapped(rubric: Rubric, item_id: int, reviewer: str) -> bool:
    return rubric.scale == "pair" and int(hash_of(item_id, reviewer), 16) % 2 == 1


def swap_sides(label: str, swapped: bool) -> str:
    return _OTHER_SIDE.get(label, label) if swapped else label


def guideline(view: ItemView, *steps: Element) -> Element:
    """`steps` take the place of the title, where the answer is graded on several rubrics."""
    words = view.rubric.words(view.language)
    return element("p.quiet.rubric", *(steps or [element("b", words.title)]), " ", words.guideline)


def verdict(view: ItemView, given: Verdict) -> list[Child]:
    """The label, then each claim with its passage, unsupported ones first, then the feedback."""
    if given.label is None:
        ruling = element("span.badge.warning.ruling", Message("Not scored"))
    else:
        ruling = view.badge(given.label, "ruling")
    score = round(given.score or 0, 2)
    order = Message("The judge saw the right-hand answer first.") if view.swapped else None
    return [
        element("p", ruling, f" {score}" if score % 1 else None),
        element("p.text", translate(given.reason, view.language)) if given.reason else None,
        *(() if given.claims else _marks(given.marks, "unsupported")),
        *(_claim(*each) for each in sorted(enumerate(given.claims), key=lambda e: e[1].supported)),
        element("p.text", given.feedback) if given.feedback else None,
        element("p.quiet", order) if order and given.feedback else None,
    ]


def grade(view: ItemView, given: Grade, who: str) -> Element:
    causes = [element("span.badge", cause_name(each)) for each in given.causes]
    heading = element("p.row", element("span.quiet", who), view.badge(given.label), *causes)
    return element("div", heading, *_marks(given.marks, "noted"), element("p.text", given.note))


def ruling(view: ItemView, given: RecordedAdjudication) -> Element:
    who = element("span.quiet", Message("Settled by {name}", name=given.reviewer))
    heading = element("p.row", who, view.badge(given.label))
    return element("div", heading, element("p.text", given.reason), data_testid="ruling")


def history(view: ItemView, earlier: Earlier) -> Element:
    """The question as it stood before a correction, and what was said of the answer then."""
    old, now = earlier.golden, view.item.case.golden
    judged = [
        element(
            "p.row", element("span.quiet", Message("Judge: {name}", name=name)), view.badge(label)
        )
        for name, label in earlier.verdicts.items()
    ]
    hidden = Message(
        "{count:,} {count:grade|grades} by others will show once you have graded.",
        count=earlier.hidden,
    )
    golden = " / ".join(old.golden_answers) or "–"
    return element(
        "div.history",
        element("h3", Message("Before the correction (no longer counted)")),
        element("p.text.quiet", old.question) if old.question != now.question else None,
        element("p.text.quiet", Message("The golden answer was: {text}", text=golden)),
        element("p.text.quiet", Message("The answer was: {text}", text=earlier.replaced_answer))
        if earlier.replaced_answer
        else None,
        *judged,
        *(grade(view, each, each.reviewer) for each in earlier.grades),
        ruling(view, earlier.ruling) if earlier.ruling else None,
        element("p.quiet", hidden) if earlier.hidden else None,
    )


def _marks(marks: Iterable[Mark], kind: str) -> list[Element]:
    return [
        element(
            "p.quoted",
            element(f"mark.{kind}", mark.quote.replace("**", "")),
            element("span.quiet", " ", cause_name(mark.cause)) if mark.cause else None,
        )
        for mark in marks
    ]


def _claim(number: int, claim: Claim) -> Element:
    verified = claim.supported and (claim.context is not None or bool(claim.quote))
    if verified:
        badge = element("span.badge.good", "✓ ", Message("Supported"))
    elif claim.supported:
        badge = element("span.badge.warning", "? ", Message("Passed with no passage"))
    else:
        badge = element("span.badge.bad", "✗ ", Message("Not supported"))
    rank = "" if claim.context is None else f"{claim.context + 1}. "
    passage = element("blockquote.text.quiet", rank + claim.quote) if claim.quote else None
    leads = {"data_passage": claim.context, "data_quote": number} if verified else {}
    return element("div", element("p.text", badge, " ", claim.text), passage, **leads)
