"""Two runs whose true labels can be read from their answers, and a reviewer who reads them."""

import itertools

from evalcore.domain.reviews import Entry
from evalcore.runtime.caller import Caller
from evalcore.workflows.review.paired_session import open_paired_session
from tests.support.judging import add_run
from tests.support.runs import row

_EVENTS = itertools.count()


def answers(run, count, wrong=(), *, judged_wrong=None, same=(), graded=()):
    """The judge fails those in `judged_wrong`. The `same` answers do not name their run."""
    judged_wrong = wrong if judged_wrong is None else judged_wrong
    rows = []
    for n in range(count):
        label = "fail" if n in wrong else "pass"
        grade = {"reviewer": "r1", "rubric": "correctness", "label": label, "blind": True}
        more = {
            "answer": f"{label} {n} {'' if n in same else run}",
            "grades": [grade] * (n in graded),
        }
        rows.append(row(n, right=n not in judged_wrong, **more))
    return rows


def add_runs(caller, count, base_wrong=(), new_wrong=(), same=()):
    for run, wrong in (("base", base_wrong), ("new", new_wrong)):
        add_run(caller, answers(run, count, wrong, same=same), run, "doors")


class PairedReviewer:
    def __init__(self, workspace, name="r1", runs=("new", "base")):
        self.caller = Caller(workspace, name, "reviewer")
        self.session = open_paired_session(self.caller, *runs, "correctness")
        self.session.resume(self.caller, None)

    @property
    def view(self):
        return self.session.view(self.caller)

    def grade(self, side, label=None):
        label = label or side.item.case.answer.text.split()[0]
        self.session.grade(self.caller, Entry(f"event-{next(_EVENTS)}", side.item.id, label))

    def grade_all(self, most=None):
        """Returns the texts of each question's answers, from left to right."""
        seen = []
        while len(seen) != most and (sides := self.view.sides):
            seen.append([side.item.case.answer.text for side in sides])
            for side in sides:
                if not (side.is_settled or side.label):
                    self.grade(side)
        return seen
