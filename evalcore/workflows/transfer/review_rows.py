"""A run's answers as rows, with all that judges and people have said of them."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from statistics import multimode

from evalcore.domain.rows import AnswerRow, FinalLabel, Pairing, Ratings, RetiredRatings
from evalcore.store import recorded, runs
from evalcore.store.recorded import RecordedItem
from evalcore.store.runs import SavedAnswer
from evalcore.store.sql import Sql


class ReviewRows:
    """Everything is read at once, and each answer is let go as its row is taken, to save memory."""

    def __init__(self, sql: Sql, run_id: int, only: Container[int] | None = None) -> None:
        self._items = recorded.items(sql, run_id)
        self._retired = recorded.retired_content(sql, run_id)
        self._verdicts = recorded.verdicts(sql, run_id)
        self._grades = recorded.grades(sql, run_id)
        self._adjudications = recorded.adjudications(sql, run_id)
        saved = reversed(runs.answers_in(sql, run_id))
        self._answers = [each for each in saved if only is None or each.id in only]
        self.count = len(self._answers)

    def __iter__(self) -> Iterator[AnswerRow]:
        while self._answers:
            yield self._row(self._answers.pop())

    def _row(self, saved: SavedAnswer) -> AnswerRow:
        golden, answer, second = saved.case.golden, saved.case.answer, saved.case.second_answer
        if golden.metadata:
            answer = replace(answer, metadata=golden.metadata | answer.metadata)
        items = self._items.pop(saved.id, ())
        by_rival: dict[int | None, list[RecordedItem]] = defaultdict(list)
        for item in items:
            if not item.retired:
                by_rival[item.other_answer_id].append(item)
        own = by_rival.pop(None, [])
        pairs = list(by_rival.values())
        if pairs:
            # A row's own fields have room for one pair, which is the newest.
            newest = max(pairs, key=lambda pair: pair[-1].id)
            rubrics = {item.rubric for pair in pairs for item in pair}
            if own_pair := [item for item in own if item.rubric in rubrics]:
                pairs.insert(0, own_pair)
            own = [item for item in own if item.rubric not in rubrics] + newest
            second = newest[0].rival_text
        ratings = self._ratings(saved, own)
        return AnswerRow(
            golden,
            answer,
            saved.question_key,
            saved.key,
            second,
            ratings.verdicts,
            ratings.grades,
            ratings.adjudications,
            final=tuple(_final_labels(ratings)),
            pairings=tuple([self._pairing(saved, pair) for pair in pairs]),
            retired=tuple(self._history(saved, items)) if self._retired else (),
        )

    def _pairing(self, saved: SavedAnswer, items: Sequence[RecordedItem]) -> Pairing:
        ratings, first = self._ratings(saved, items), items[0]
        second = first.rival_text if first.against else saved.case.second_answer
        return Pairing(first.against, second, ratings, tuple(_final_labels(ratings)))

    def _history(
        self, saved: SavedAnswer, items: Sequence[RecordedItem]
    ) -> Iterator[RetiredRatings]:
        for item in items:
            if item.retired and (ratings := self._ratings(saved, [item])) != Ratings():
                then = self._retired[item.id]
                yield RetiredRatings(then.golden, *then.texts, item.against, ratings)

    def _ratings(self, saved: SavedAnswer, items: Sequence[RecordedItem]) -> Ratings:
        ids = {item.id for item in items}
        return Ratings(
            tuple([each for id_, each in self._verdicts.get(saved.id, ()) if id_ in ids]),
            tuple([each for id_, each in self._grades.get(saved.id, ()) if id_ in ids]),
            tuple([each for id_, each in self._adjudications.get(saved.id, ()) if id_ in ids]),
        )


def _final_labels(ratings: Ratings) -> Iterator[FinalLabel]:
    """An adjudication, else the reviewers' majority, else the last verdict. A tie has none."""
    settled = {each.rubric: each.label for each in ratings.adjudications}
    judged = {each.rubric: each.verdict.label for each in ratings.verdicts if each.verdict.label}
    votes: dict[str, dict[str, str]] = {}
    for grade in ratings.grades:
        votes.setdefault(grade.rubric, {})[grade.reviewer] = grade.label
    for rubric in sorted({*settled, *judged, *votes}):
        if rubric in settled:
            yield FinalLabel(rubric, settled[rubric], "people")
        elif rubric in votes:
            labels = list(votes[rubric].values())
            winners = labels if len(labels) == 1 else multimode(labels)
            if len(winners) == 1:
                yield FinalLabel(rubric, winners[0], "people")
        else:
            yield FinalLabel(rubric, judged[rubric], "judge")
