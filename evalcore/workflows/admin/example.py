"""The example that a new workspace opens on. It goes in through the ordinary importers.

Each language has two runs, with grades by a model. The earlier run has them on a random sample, and
its audit is extended so that a visitor has some items to grade blind. The later one has them on
every answer, which is what it takes to settle whether to trust the judge on a run so small.
"""

import functools
import os
from pathlib import Path

from evalcore.bundle import ROOT
from evalcore.domain import limits
from evalcore.domain.collections import Run
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.domain.text import Language
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import archive
from evalcore.store.archive import KINDS
from evalcore.store.example import last_id, put_last_id, was_ever_loaded
from evalcore.workflows.admin import archive as archiving
from evalcore.workflows.documents.documents import import_documents
from evalcore.workflows.review.audits import draw_audit
from evalcore.workflows.transfer.answer_import import import_answers
from evalcore.workflows.transfer.question_import import import_questions

_FOLDER = ROOT / "data" / "example"
_SETS: dict[Language, str] = {"zh": "示例员工手册", "en": "Example handbook"}
_LEFT_TO_GRADE = 10
_SEED = 1


@workflow("admin")
def load_if_new(caller: Caller) -> None:
    """Load the example into a workspace that has never held anything."""
    with caller.db.write() as sql:
        used = any(archive.listed(sql, k, archived=a) for k in KINDS for a in (False, True))
        if used or was_ever_loaded(sql):
            return
        import_documents(caller, [_file(path) for path in sorted(_FOLDER.glob("*/documents/*"))])
        for language, set_name in _SETS.items():
            import_questions(caller, _file(_FOLDER / language / "questions.jsonl"), set_name)
            (earlier, sampled), (later, graded) = _runs(language).items()
            import_answers(caller, _file(sampled), earlier, set_name, random_sample=True)
            draw_audit(caller, earlier, _LEFT_TO_GRADE, seed=_SEED)
            import_answers(caller, _file(graded), later, set_name)
            draw_audit(caller, later, limits.ROWS, seed=_SEED)
        put_last_id(sql, sql.next_id())


@workflow("reviewer")
def is_loaded(caller: Caller) -> bool:
    with caller.db.read() as sql:
        return bool(last_id(sql))


@workflow("reviewer")
def is_sample_run(caller: Caller, run: Run) -> bool:
    with caller.db.read() as sql:
        return run.id <= last_id(sql)


@workflow("admin")
def remove(caller: Caller) -> Message:
    """Purge the example or, if anyone has worked on it, archive it so that their work is kept."""
    with caller.db.write() as sql:
        last = last_id(sql)
        worked_on = archive.has_work_after(sql, last)
        replaced = archive.documents_changed_after(sql, last)
        for kind in KINDS:
            for name, row_id in archive.listed(sql, kind, archived=False).items():
                if row_id <= last and row_id not in replaced:
                    archiving.set_archived(caller, kind, name, archived=True)
                    if not worked_on and not (kind == "set" and archive.runs_on(sql, row_id)):
                        archiving.purge(caller, kind, name)
        put_last_id(sql, 0)
    if worked_on:
        return Message("The example is removed. Your work on it is kept in the archive.")
    return Message("The example is removed.")


@functools.cache
def names_not_in(language: Language) -> frozenset[str]:
    """The example's sets and runs in other languages, which should not be anyone's default."""
    others = [each for each in _SETS if each != language]
    runs = (name for each in others for name in _runs(each))
    return frozenset((*runs, *map(_SETS.__getitem__, others)))


def run_to_grade(language: Language) -> str:
    """The run whose audit has items left for a visitor."""
    return next(iter(_runs(language)))


def _runs(language: Language) -> dict[str, Path]:
    """The files by the name of their run, the earlier first."""
    return {_text(path.stem): path for path in sorted((_FOLDER / language).glob("runs/*.jsonl"))}


def _file(path: Path) -> File:
    return File(_text(path.name), path.read_bytes())


def _text(file_name: str) -> str:
    """The example's files are named in UTF-8, whatever the locale says."""
    return os.fsencode(file_name).decode()
