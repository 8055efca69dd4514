import itertools

import pytest

from evalcore.domain.reviews import Entry
from evalcore.workflows.caller import Caller
from evalcore.workflows.desk import open_desk
from evalcore.workflows.queues import Selection

_EVENTS = itertools.count()


class Sitter:
    """A reviewer at a desk, as the card drives it."""

    def __init__(self, caller, selection):
        self.caller = caller
        self.desk = open_desk(caller, selection)
        self.desk.resume(caller, None)

    @property
    def view(self):
        return self.desk.view(self.caller)

    @property
    def key(self):
        card = self.view.card
        return card and card.item.answer_key

    def grade(self, label, **remarks):
        item = self.view.card.item
        self.desk.grade(self.caller, Entry(f"event-{next(_EVENTS)}", item.id, label, **remarks))
        return item.answer_key

    def grade_all(self, label_of=lambda key: "pass", most=None):
        """Keeps each grade at a pause. Returns the keys in the order met."""
        keys = []
        while self.key and len(keys) != most:
            label = label_of(self.key)
            keys.append(self.grade(label))
            if self.view.paused:
                self.grade(label)
        return keys

    def skip_all(self):
        keys = []
        while self.key:
            keys.append(self.key)
            self.desk.skip(self.caller, self.desk.item_id)
        return keys

    def undo(self):
        return self.desk.undo(self.caller, self.view.undo)


@pytest.fixture
def sit(workspace):
    def open_queue(name, run="run", **selection):
        return Sitter(Caller(workspace, name, "reviewer"), Selection(run, **selection))

    return open_queue
