"""The review card: progress, the item, and the controls, each with its key printed on it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from evalcore.domain.messages import Message
from evalcore.domain.questions import ReviewFlag
from evalcore.domain.reviews import Grade, cause_name, takes_marks
from evalcore.domain.text import Language
from evalcore.domain.user_ratings import RatingScale
from evalcore.web.components.elements import Child, Element, button, element
from evalcore.web.display import label_name
from evalcore.web.review import content, key_points, panels
from evalcore.web.review.content import ItemView
from evalcore.workflows.review.grading import Card
from evalcore.workflows.review.readings import Step
from evalcore.workflows.review.review_session import ReviewSession, View

_CAUSE_KEYS = "qwerty"
_NO_MATCH = Message("No item matches these filters.")


@dataclass(frozen=True, slots=True)
class CardLayout:
    """Draws a reviewer's card. Its fields are what stays the same from item to item."""

    session: ReviewSession
    reviewer: str
    language: Language
    causes: Sequence[str]
    is_expert: bool
    ratings: RatingScale | None

    def tree(self, view: View, status: Message | None) -> Element:
        if view.card is None:
            return self._end(view, status)
        card = view.card
        item_view = ItemView(card.item, view.scope.rubric, self.reviewer, self.language)
        own = card.mine or view.undone
        raters = [(each.reviewer, each.points) for each in card.others]
        if card.verdict:
            raters.insert(0, (Message("Judge"), card.verdict.points))
        body = panels.body(
            item_view,
            card.verdict,
            card.others,
            checklist=key_points.checklist(item_view, raters, key_points.ticked(own)),
            ratings=self._judge_panel(item_view, view, card),
            marking=self._marking(own) if takes_marks(item_view.rubric) else (),
            rows=card.quoted_rows,
            page=_command("small", "o", Message("Show the page"), data_ask="page")
            if card.cites_pages
            else None,
        )
        if item_view.points:
            choices = key_points.choices(item_view, card, in_audit=view.scope.mode == "audit")
        else:
            choices = [*self._choices(item_view, card), self._enter_button(item_view, card)]
        header = (
            *self._progress(view),
            *self._badges(item_view, card),
            *self._navigation(view, status),
        )
        return element(
            "article.card",
            element("header.row", *header),
            *map(_flag, card.flags),
            body,
            content.guideline(item_view, *(self._step(each, card) for each in view.steps)),
            element("div.row", *self._remarks(own)),
            element("div.row.choices", *choices),
            data_testid="review-card",
            data_answer=card.item.answer_key,
            data_rubric=card.item.rubric,
            # This is the label to send with a later remark. Ticks need none.
            data_graded=card.mine
            and ("" if item_view.points and card.mine.points else card.mine.label),
        )

    def _step(self, step: Step, card: Card) -> Element:
        rubric, is_current = step.scope.rubric, step.item_id == card.item.id
        given = step.label and element("span", " · ", label_name(rubric, step.label))
        title = rubric.words(self.language).title
        return element("b.badge.step", title, given, aria_current=is_current and "step")

    def _marking(self, grade: Grade | None) -> list[Element]:
        """The reviewer's marks, which the browser lists and paints, and the menu for a new one."""
        marks = [asdict(each) for each in grade.marks] if grade else []
        names = {cause: cause_name(cause) for cause in self.causes}
        buttons = [
            _command("small", _CAUSE_KEYS[place : place + 1], name, data_act="mark", data_cause=key)
            for place, (key, name) in enumerate(names.items())
        ]
        plain = _command("small", "m", Message("No cause"), data_act="mark")
        saved = json.dumps(marks, ensure_ascii=False, separators=(",", ":"))
        return [
            element("input", type="hidden", name="marks", value=saved),
            element("div.row.marker", element("b", Message("Mark as")), *buttons, plain, hidden=""),
        ]

    def _progress(self, view: View) -> list[Child]:
        if self.session.queue.is_list:
            text = Message("Item {done:,} of {goal:,}", done=view.done, goal=view.goal)
        elif view.done >= view.goal and view.left:
            text = Message("Goal reached: {done:,} graded", done=view.done)
        else:
            text = Message("{done:,} of {goal:,} graded", done=view.done, goal=view.goal)
        bar = element("progress", value=view.done, max=max(view.goal, 1), aria_label=text)
        left = Message("{left:,} left", left=view.left)
        queue = self.session.queue
        past_goal = not (queue.is_list or queue.is_glance) and view.done + view.left > view.goal
        return [bar, element("b", text), element("span.quiet", left if past_goal else None)]

    def _badges(self, item_view: ItemView, card: Card) -> list[Child]:
        selection, badges = self.session.queue.selection, []
        if selection.mode == "audit" and card.mine is None:
            badges.append(Message("Blind") if card.blind else Message("Not blind: seen before"))
        if selection.show == "second":
            badges.append(Message("Second opinion"))
        if card.rival:
            badges.append(_runs_compared(selection.run, card.rival, item_view, blind=card.blind))
        return [
            *(element("span.badge.info", each) for each in badges),
            *(element("span.badge", each) for each in card.item.case.golden.categories[:3]),
            *self._from_traffic(card),
        ]

    def _from_traffic(self, card: Card) -> list[Child]:
        """The user's rating would colour a blind grade as a verdict would, and so could a trace."""
        answer, shown = card.item.case.answer, list[Child]()
        if card.mine is None and self.session.scope.mode == "audit":
            return shown
        if self.ratings and answer.user_rating is not None:
            rating = Message(
                "User's rating: {rating}", rating=self.ratings.shown(answer.user_rating)
            )
            shown.append(element("span.badge", rating, data_testid="user-rating"))
        if answer.trace_url and answer.trace_url.lower().startswith(("http://", "https://")):
            elsewhere = {"href": answer.trace_url, "target": "_blank", "rel": "noreferrer"}
            shown.append(element("a.badge.info", Message("Trace"), " ↗", **elsewhere))
        return shown

    def _navigation(self, view: View, status: Message | None) -> list[Child]:
        only_moving = view.card and (view.card.mine or self.session.queue.is_list)
        onward = Message("Next") if only_moving else Message("Skip")
        undo = {"data_grade": view.undo, "disabled": view.undo is None}
        back = {"disabled": not view.can_go_back}
        return [
            element("span.status", status, role="status"),
            _command("small", "u z", Message("Undo"), data_act="undo", **undo),
            _command("small", "b arrowleft", Message("Back"), data_act="back", **back),
            _command("small", "s arrowright", onward, data_act="skip") if view.card else None,
        ]

    def _judge_panel(self, item_view: ItemView, view: View, card: Card) -> Element | None:
        judge, parts = view.scope.judge, list[Child]()
        if view.paused:
            differs = Message("Your grade is saved. The judge sees it differently:")
            parts.append(element("p", element("b", differs)))
        if judge and card.verdict:
            parts += content.verdict(item_view, card.verdict)
            if judge.kind == "llm":
                parts.append(_command("small", "p", Message("Prompt and reply"), data_ask="calls"))
        elif judge and self.session.scope.mode == "audit":
            hidden = Message("The verdict is hidden, so that your grade is your own.")
            parts.append(element("p.quiet", hidden))
        elif judge:
            parts.append(element("p.quiet", Message("Not judged yet.")))
        parts += [element("p.badge.warning", "⚠ ", sign) for sign in view.signs]
        if card.ruling:
            parts.append(element("div.others", content.ruling(item_view, card.ruling)))
        if card.others:
            others = (content.grade(item_view, each, each.reviewer) for each in card.others)
            parts.append(element("div.others", *others))
        parts += [content.history(item_view, each) for each in card.history]
        if not parts:
            return None
        title = Message("Judge: {name}", name=judge.name) if judge else Message("Other reviewers")
        kind = "section.panel.judge.paused" if view.paused else "section.panel.judge"
        return element(kind, element("h3", title), *parts)

    def _remarks(self, grade: Grade | None) -> list[Child]:
        hint = Message("Note (press N to write, Enter when done)")
        labelled = {"placeholder": hint, "aria_label": hint}
        note, tagged = (grade.note, grade.causes) if grade else (None, ())
        boxes = [
            element(
                "label.toggle",
                element(
                    "input", type="checkbox", name="causes", value=cause, checked=cause in tagged
                ),
                element("kbd", key.upper()) if (key := _CAUSE_KEYS[place : place + 1]) else None,
                cause_name(cause),
                data_key=key,
            )
            for place, cause in enumerate(dict.fromkeys([*self.causes, *tagged]))
        ]
        fix = _command("small", "g", Message("Golden answer is wrong"), data_ask="fix")
        send = _command("small", "a", Message("Add to a set"), data_ask="send")
        return [
            element("textarea.note", note, name="note", rows=1, data_key="n", **labelled),
            element("span.row.causes", *boxes, role="group", aria_label=Message("Cause")),
            _command("small", "", Message("New cause"), data_ask="cause"),
            None if self.session.scope.run.traffic else fix,
            send if self.is_expert else None,
        ]

    def _choices(self, item_view: ItemView, card: Card) -> list[Element]:
        rubric, buttons = item_view.rubric, []
        meanings = rubric.words(self.language).labels
        for place, shown in enumerate(rubric.labels, start=1):
            label, key = item_view.side(shown), shown if rubric.scale == "score" else str(place)
            name = None if rubric.scale == "score" else item_view.name(label)
            meaning = None if rubric.scale == "pair" and shown != "tie" else meanings.get(label)
            buttons.append(
                element(
                    f"button.{item_view.tone(label)}",
                    element("kbd", key) if len(key) == 1 or not name else None,
                    element("b", name),
                    element("span.quiet", meaning),
                    data_act="grade",
                    data_label=shown,
                    data_key=key,
                    aria_pressed=str(card.mine is not None and card.mine.label == label).lower(),
                )
            )
        return buttons

    def _enter_button(self, item_view: ItemView, card: Card) -> Element | None:
        """Enter agrees with the judge, except that after a blind grade it keeps that grade."""
        if card.mine and self.session.scope.mode == "audit":
            text, label = Message("Keep my grade"), card.mine.label
        elif card.verdict and card.verdict.label:
            text, label = Message("Agree with the judge"), card.verdict.label
        else:
            return None
        return button(
            "main",
            "enter",
            element("b", text),
            element("span.quiet", item_view.name(label)),
            data_act="grade",
            data_label=item_view.side(label),
        )

    def _end(self, view: View, status: Message | None) -> Element:
        queue, held, buttons = self.session.queue, None, []
        if view.skipped:
            title = Message("Only the {count:,} that you skipped are left.", count=view.skipped)
            buttons.append(_command("main", "r", Message("Go through them"), data_act="retry"))
        elif queue.is_list:
            title = Message("That is the end of the list.") if queue.wanted else _NO_MATCH
        elif queue.wanted or view.done:
            title = Message("All done. You have graded {count:,} here.", count=view.done)
        elif queue.selection.is_filtered:
            title = _NO_MATCH
        else:
            title = Message("Nothing needs your grade.")
        if queue.overruled and queue.selection.show != "overruled":
            label = Message("See where you were overruled ({count:,})", count=queue.overruled)
            buttons.append(_command("", "", label, data_ask="overruled"))
        if view.held:
            held = element(
                "p.quiet", Message("Other reviewers have {count:,} more open.", count=view.held)
            )
            buttons.append(_command("", "", Message("Check again"), data_act="retry"))
        buttons.append(_command("", "", Message("See the agreement"), data_ask="agreement"))
        if queue.selection.task:
            buttons.append(_command("", "", Message("Your tasks"), data_ask="home"))
        elif queue.selection.show == "ungraded" and queue.selection.mode != "mistakes":
            buttons.append(_command("", "", Message("Give second opinions"), data_ask="second"))
        said = element("h2", title), element("p.text", queue.reason)
        return element(
            "article.card",
            element("header.row", *self._progress(view), *self._navigation(view, status)),
            element("section.contexts.end", *said, held, element("p.row", *buttons)),
            data_testid="review-end",
        )


def _flag(flag: ReviewFlag) -> Element:
    text = Message(
        "{name} flagged the golden answer: {reason}", name=flag.author, reason=flag.reason
    )
    return element("p.notice.warning.text", "⚑ ", text)


def _runs_compared(run: str, rival: str, view: ItemView, *, blind: bool) -> Message:
    """While a change of grade would still count as blind, the sides are not told."""
    if blind:
        return Message("Compares “{run}” with “{rival}”", run=run, rival=rival)
    left, right = (rival, run) if view.swapped else (run, rival)
    return Message("Left: “{left}”. Right: “{right}”.", left=left, right=right)


def _command(classes: str, keys: str, label: Message, **attributes: object) -> Element:
    """A button that gives no grade, and so need not wait until the item has been seen."""
    return button(classes, keys, label, data_immediate=True, **attributes)
