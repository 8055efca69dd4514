"""Two experts act in a seeded random order on one workspace, each from what they last looked at.

Every piece of work carries a word of its own. A save is either refused or acknowledged, and after
each step the exports must still hold the word of every save that was acknowledged.
"""

import json
import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import count

from evalcore.domain.answers import Answer
from evalcore.domain.errors import InputError
from evalcore.domain.reviews import Entry
from evalcore.runtime.caller import Caller
from evalcore.workflows.admin import archive
from evalcore.workflows.admin.integrity import check_workspace
from evalcore.workflows.questions import drafting, question_table, vetting
from evalcore.workflows.review import adjudication, follow_up, grading
from evalcore.workflows.review.queues import Selection
from evalcore.workflows.review.review_session import open_session
from evalcore.workflows.runs import recording
from evalcore.workflows.transfer import exports
from evalcore.workflows.transfer.answer_import import import_answers
from evalcore.workflows.transfer.question_import import import_questions
from tests.support.golden import standing
from tests.support.rows import jsonl, rows_of

SET, RUBRIC, QUESTIONS = "set", "correctness", 3


class World:
    """The workspace, and what must be found in it."""

    def __init__(self, admin, seed):
        self.admin, self.random = admin, random.Random(seed)
        self.words = (f"word-{n}-end" for n in count())
        self.runs = []
        self.golden_words = set()
        self.decisions = []
        # By run, item and rater. A person's next grade of an item takes the place of their last.
        self.rating_words = {}
        rows = (
            {"id": f"q{n}", "question": f"第{n}条是什么？", "golden_answer": f"答案{n}"}
            for n in range(QUESTIONS)
        )
        import_questions(admin, jsonl(*rows), SET, approve=True)
        self.start_run()

    def start_run(self):
        name = next(self.words)
        recording.open_run(self.admin, name, SET, {"kind": "test"})
        self.runs.append(name)
        self.answer_some(name)

    def answer_some(self, run):
        """A system that often fails, and otherwise repeats itself, so that grades carry over."""
        waiting = list(recording.open_run(self.admin, run, SET, {"kind": "test"}).questions)
        replies = [Answer("yes"), Answer("yes"), Answer("no"), Answer(error="timeout")]
        recording.save_answers(
            self.admin, run, {id_: self.random.choice(replies) for id_ in waiting[:2]}
        )

    def questions_file(self, format="jsonl"):
        return exports.export_questions(self.admin, SET, "all", format).file

    def reviews_file(self, run, format="jsonl"):
        return exports.export_reviews(self.admin, run, format).file

    def exported(self):
        return {run: rows_of(self.reviews_file(run).content) for run in self.runs}

    def counting(self):
        """Without retired ratings, of which those that a purged run had only lent go with it."""
        runs = self.exported().items()
        return {run: [row | {"retired_ratings": None} for row in rows] for run, rows in runs}

    def rated(self, run, item_id, rater, word):
        """It also takes the place of the rater's last on the same content in later runs."""
        query = """SELECT later.id FROM items later JOIN items own USING (content_hash)
            WHERE own.id = $id AND later.run_id > own.run_id AND NOT later.retired"""
        with self.admin.db.read() as sql:
            twins = sql.column(query, id=item_id)
        for place in list(self.rating_words):
            if place[1] in twins and place[2] == rater:
                del self.rating_words[place]
        self.rating_words[run, item_id, rater] = word

    def assert_nothing_is_lost(self):
        questions = self.questions_file().content.decode()
        assert {word for word in self.golden_words if word not in questions} == set()
        reviews = {run: json.dumps(rows) for run, rows in self.exported().items()}
        ratings = self.rating_words.items()
        assert {word for (run, *_), word in ratings if word not in reviews.get(run, word)} == set()


class Person:
    """What one expert has open. Each method is a step, which raises `InputError` if refused."""

    def __init__(self, world, name):
        self.world, self.random = world, world.random
        self.caller = Caller(world.admin.workspace, name, "admin")
        self.open_question()
        self.open_card()

    def open_question(self):
        self.question = self.random.choice(standing(self.caller, SET))

    def open_card(self):
        self.run = self.random.choice(self.world.runs)
        session = open_session(self.caller, Selection(self.run, RUBRIC, show="all"))
        self.scope, self.item_id = session.scope, self.random.choice(list(session.queue.wanted))
        item = grading.card_of(self.caller, self.scope, self.item_id, reveal=False).item
        self.card_question = drafting.get_question(self.caller, item.question_id)
        self.dispute = adjudication.dispute_of(self.caller, self.run, RUBRIC, self.item_id)

    def edit(self):
        seen, word = self.question, next(self.world.words)
        field = self.random.choice(["golden_answers", "categories"])
        edited = replace(seen.golden, **{field: (*getattr(seen.golden, field), word)})
        status = drafting.get_question(self.caller, seen.id).status
        self.question = drafting.revise(self.caller, seen.id, seen.seen, edited)
        assert status == seen.status, "the edit went over a decision that its author had not seen"
        self.world.golden_words.add(word)

    def approve(self):
        self.question = vetting.approve(self.caller, self.question.id, self.question.seen).after

    def reject(self):
        seen, word = self.question, next(self.world.words)
        self.question = vetting.reject(self.caller, seen.id, seen.seen, word).after
        self.world.decisions.append((seen.id, word))

    def grade(self):
        word, label = next(self.world.words), self.random.choice(["pass", "fail"])
        grading.save_grade(self.caller, self.scope, Entry(word, self.item_id, label, word))
        rows = self.world.exported()[self.run]
        assert word in json.dumps([row["grades"] for row in rows]), "it counts for nothing"
        self.world.rated(self.run, self.item_id, self.caller.name, word)

    def adjudicate(self):
        word, place = next(self.world.words), (self.run, RUBRIC, self.item_id)
        before = adjudication.dispute_of(self.caller, *place).ruling
        adjudication.adjudicate(self.caller, *place, "pass", word, self.dispute)
        assert before == self.dispute.ruling, "it replaced a ruling that its author had not seen"
        self.world.rated(self.run, self.item_id, "ruling", word)

    def fix(self):
        seen, word = self.card_question, next(self.world.words)
        follow_up.fix_golden(self.caller, self.run, seen, (*seen.golden.golden_answers, word), True)
        self.world.golden_words.add(word)

    def catch_up(self):
        follow_up.catch_up(self.caller, self.run)

    def start_run(self):
        self.world.start_run()

    def resume(self):
        self.world.answer_some(self.run if self.run in self.world.runs else self.world.runs[0])

    def purge(self):
        if len(self.world.runs) < 3:
            raise InputError("Keep some runs to work on.")
        run = self.world.runs.pop(self.random.randrange(len(self.world.runs)))
        others = self.world.counting()
        archive.set_archived(self.caller, "run", run, archived=True)
        archive.purge(self.caller, "run", run)
        assert self.world.counting() == others

    def import_questions(self):
        before = self.world.questions_file()
        format = self.random.choice(["jsonl", "csv", "xlsx", "ragas", "deepeval"])
        import_questions(self.caller, self.world.questions_file(format), SET)
        assert self.world.questions_file() == before

    def import_reviews(self):
        before, format = self.world.exported(), self.random.choice(["jsonl", "csv", "xlsx"])
        import_answers(self.caller, self.world.reviews_file(self.run, format), self.run)
        assert self.world.exported() == before


WEIGHTS = {
    "open_question": 3,
    "edit": 2,
    "approve": 3,
    "reject": 1,
    "import_questions": 1,
    "open_card": 6,
    "grade": 8,
    "adjudicate": 4,
    "fix": 2,
    "catch_up": 1,
    "start_run": 2,
    "resume": 2,
    "purge": 1,
    "import_reviews": 2,
}


def act_at_random(admin, seed, steps=120):
    """Returns how often each step was acknowledged."""
    world, done = World(admin, seed), Counter()
    people = [Person(world, name) for name in ("expert-1", "expert-2")]
    for step in world.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=steps):
        person = world.random.choice(people)
        print(person.caller.name, step)
        with suppress(InputError):
            getattr(person, step)()
            done[step] += 1
        world.assert_nothing_is_lost()
    for question_id, word in world.decisions:
        assert word in str(question_table.history(admin, question_id))
    assert check_workspace(admin) == []
    return done


def test_no_acknowledged_work_is_lost(admin):
    """`make soak` tries 30 seeds, with more steps."""
    done = act_at_random(admin, 0, steps=70)
    assert len(done) >= len(WEIGHTS) - 2, "too many kinds of step were always refused"
