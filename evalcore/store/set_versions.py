"""Frozen versions of a set."""

from evalcore.domain.collections import QuestionSet, SetVersion
from evalcore.domain.digests import digest
from evalcore.domain.errors import InputError, NotFoundError
from evalcore.domain.questions import Question
from evalcore.store import questions
from evalcore.store.sql import Sql


def listed(sql: Sql, set_id: int) -> list[SetVersion]:
    """Newest first."""
    rows = sql.rows(
        """SELECT id, set_id, number, hash, len(revision_ids), author, created
        FROM set_versions WHERE set_id = $set ORDER BY number DESC""",
        set=set_id,
    )
    return [SetVersion(*row) for row in rows]


def numbered(sql: Sql, of: QuestionSet, number: int) -> SetVersion:
    for version in listed(sql, of.id):
        if version.number == number:
            return version
    raise NotFoundError("The set “{name}” has no version {number}.", name=of.name, number=number)


def freeze(sql: Sql, of: QuestionSet, author: str) -> SetVersion:
    """A version of the approved questions: the last one, if nothing has changed since."""
    approved = questions.in_set(sql, of.id, "approved")
    if not approved:
        raise InputError("The set “{name}” has no approved questions yet.", name=of.name)
    content = digest([(each.key, each.golden) for each in sorted(approved, key=lambda q: q.key)])
    versions = listed(sql, of.id)
    if not versions or versions[0].hash != content:
        sql.add(
            "set_versions",
            set_id=of.id,
            number=len(versions) + 1,
            hash=content,
            revision_ids=[each.revision_id for each in approved],
            author=author,
        )
    return listed(sql, of.id)[0]


def questions_in(sql: Sql, version_id: int) -> list[Question]:
    revision_ids = sql.value("SELECT revision_ids FROM set_versions WHERE id = $id", id=version_id)
    return questions.at_revisions(sql, revision_ids)
