"""The checks beside a draft, and a set's near-duplicates. None of it waits for a model."""

import functools
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from evalcore.domain.documents import DocumentIndex
from evalcore.domain.errors import InputError
from evalcore.domain.jobs import JobStatus
from evalcore.domain.messages import Message
from evalcore.domain.questions import Golden, Origin, Question
from evalcore.domain.quotes import Source
from evalcore.models import local
from evalcore.runtime import jobs
from evalcore.runtime.caller import Caller, workflow
from evalcore.runtime.job_runner import Progress
from evalcore.sources import duplicates
from evalcore.sources.checks import Flag, flags_of
from evalcore.store import documents, questions, sourcing
from evalcore.store.database import Database
from evalcore.store.questions import Decision
from evalcore.workflows.models import embeddings
from evalcore.workflows.questions import drafting

JOB = "duplicates"


@dataclass(frozen=True, slots=True)
class Checked:
    """`repeats` is the question in the set that this one may be a duplicate of."""

    flags: tuple[Flag, ...]
    repeats: Question | None


@dataclass(frozen=True, slots=True)
class Duplicates:
    """Each pair is a repeat and the question to keep. `by_wording` had no embedding yet."""

    pairs: list[tuple[Question, Question]]
    compared: int
    by_wording: int


@workflow("expert", for_vetting=True)
def check(
    caller: Caller, set_id: int | None, golden: Golden, question_id: int | None = None
) -> Checked:
    """For a saved question, or for one that is being typed, perhaps into a set not yet made."""
    with caller.db.read() as sql:
        index = documents.index(sql)
    repeated = [] if set_id is None else _repeated(caller.db, set_id, golden, question_id)
    flags = flags_of(golden, _sources(caller.db, index, golden))
    return Checked((*flags, *map(_duplicate_flag, repeated[:1])), next(iter(repeated), None))


@workflow("expert")
def flags_in_set(caller: Caller, set_id: int) -> dict[int, tuple[Flag, ...]]:
    """By question id, for the questions that have any. Rejected ones are not checked."""
    with caller.db.read() as sql:
        index = documents.index(sql)
    standing = _standing(caller.db, set_id)
    kept = {repeat.id: first for repeat, first in _duplicates(caller.db, standing).pairs}
    found = {}
    # In order of document, so that each text is read once.
    for each in sorted(standing, key=lambda question: question.golden.documents):
        flags = flags_of(each.golden, _sources(caller.db, index, each.golden))
        if each.id in kept:
            flags.append(_duplicate_flag(kept[each.id]))
        if flags:
            found[each.id] = tuple(flags)
    return found


@workflow("expert")
def duplicates_in_set(caller: Caller, set_id: int) -> Duplicates:
    return _duplicates(caller.db, _standing(caller.db, set_id))


@workflow("expert")
def compare_by_meaning(caller: Caller, set_id: int) -> JobStatus:
    """Embed the set's questions, which every later check then uses."""
    local.require()

    def work(progress: Progress) -> list[Message]:
        texts = [each.golden.question for each in _standing(caller.db, set_id)]
        progress.expect(len(texts))
        embeddings.embed(caller.db, texts, progress)
        return []

    return jobs.start(caller, JOB, Message("Compare questions by meaning"), work, key=set_id)


@workflow("expert")
def merge(
    caller: Caller, repeat: Question, kept: Question, reason: str, *, combine: bool = True
) -> None:
    """Reject a duplicate, and `combine` what it adds with the one kept. Pass both as shown."""
    with caller.db.write() as sql:
        repeat = drafting.as_seen(sql, repeat.id, repeat.seen)
        kept = drafting.as_seen(sql, kept.id, kept.seen)
        if "rejected" in (repeat.status, kept.status):
            raise InputError("One of the two is rejected already.")
        if combine and repeat.golden.answerable != kept.golden.answerable:
            raise InputError("One of the two has an answer and the other has none. Reject one.")
        if combine:
            golden = drafting.checked(duplicates.combined(kept.golden, repeat.golden))
            drafting.add_revisions(sql, [(kept, golden)], caller.name)
        questions.add_decisions(
            sql, [Decision(repeat.revision_id, "rejected", caller.name, reason)]
        )


@workflow("reviewer")
def origin_mix(caller: Caller, set_id: int) -> Counter[Origin | None]:
    """How many questions came from where, rejected ones aside."""
    with caller.db.read() as sql:
        return sourcing.origins(sql, set_id)


def _standing(db: Database, set_id: int) -> list[Question]:
    with db.read() as sql:
        found = questions.in_set(sql, set_id)
    return sorted((each for each in found if each.status != "rejected"), key=_seniority)


def _seniority(question: Question) -> tuple[bool, int]:
    """Approved and older questions sort first. Of two duplicates, only the later is flagged."""
    return question.status != "approved", question.id


def _duplicates(db: Database, standing: Sequence[Question]) -> Duplicates:
    goldens = [each.golden for each in standing]
    vectors = embeddings.saved(db, (golden.question for golden in goldens))
    seniors: dict[int, int] = {}
    for later, earlier in duplicates.duplicate_pairs(goldens, vectors):
        seniors.setdefault(later, earlier)
    return Duplicates(
        [(standing[later], standing[earlier]) for later, earlier in seniors.items()],
        compared=len(goldens),
        by_wording=sum(golden.question not in vectors for golden in goldens),
    )


def _repeated(db: Database, set_id: int, golden: Golden, own_id: int | None) -> list[Question]:
    with db.read() as sql:
        last = sourcing.last_revision(sql, set_id)
    ids, finder = _finder(db, set_id, (last, embeddings.cache_key(db)))
    vector = embeddings.saved(db, [golden.question]).get(golden.question)
    cosines = {ids[n]: cosine for n, cosine in finder.candidates(golden.question, vector).items()}
    if not cosines.keys() - {own_id}:
        return []
    with db.read() as sql:
        found = questions.with_ids(sql, [*cosines, *([own_id] if own_id else [])])
    repeated: list[Question] = []
    for each in sorted(found, key=_seniority):
        if each.id == own_id:
            return [] if each.status == "rejected" else repeated
        if each.status != "rejected" and duplicates.is_duplicate(
            golden, each.golden, cosines[each.id]
        ):
            repeated.append(each)
    return repeated


@functools.lru_cache(maxsize=2)
def _finder(db: Database, set_id: int, _cache_key: Hashable) -> tuple[list[int], duplicates.Finder]:
    with db.read() as sql:
        wordings = sourcing.wordings(sql, set_id)
    texts = list(wordings.values())
    return list(wordings), duplicates.Finder(texts, embeddings.saved(db, texts))


def _sources(db: Database, index: DocumentIndex, golden: Golden) -> dict[str, Source | None]:
    found = {name: index.find(name) for name in golden.documents}
    return {
        name: _source(db, document.current.id) if document and not document.removed else None
        for name, document in found.items()
    }


@functools.lru_cache(maxsize=4)
def _source(db: Database, version_id: int) -> Source:
    with db.read() as sql:
        return Source(documents.text_of(sql, version_id))


def _duplicate_flag(kept: Question) -> Flag:
    reason = Message("It asks much the same as “{question}”.", question=kept.golden.question[:200])
    return Flag("duplicate", reason)
