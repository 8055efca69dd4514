"""The example that a new workspace opens on. It goes in through the ordinary importers."""

from pathlib import Path

from evalcore.bundle import ROOT
from evalcore.domain.files import File
from evalcore.store import sets, settings
from evalcore.workflows.answer_import import import_answers
from evalcore.workflows.caller import Caller, workflow
from evalcore.workflows.question_import import import_questions

_FOLDER = ROOT / "data" / "example"
_SETS = {"zh": "示例员工手册", "en": "Example handbook"}


@workflow("admin")
def load_if_new(caller: Caller) -> None:
    with caller.db.write() as sql:
        if settings.get(sql, "example") is not None or sets.listed(sql):
            return
        for language, set_name in _SETS.items():
            folder = _FOLDER / language
            if not folder.exists():
                return
            import_questions(caller, _file(folder / "questions.jsonl"), set_name)
            for path in sorted(folder.glob("runs/*.jsonl")):
                import_answers(caller, _file(path), path.stem, set_name)
        settings.put(sql, "example", {})


def _file(path: Path) -> File:
    return File(path.name, path.read_bytes())
