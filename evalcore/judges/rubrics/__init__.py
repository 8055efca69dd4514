"""The built-in rubrics. Each is one TOML file in this folder, named after it."""

import tomllib
from pathlib import Path

from evalcore.domain.rubrics import Rubric, Wording


def _load() -> dict[str, Rubric]:
    files = {
        path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
        for path in Path(__file__).parent.glob("*.toml")
    }
    return {
        name: Rubric(
            name=name,
            scale=data["scale"],
            labels=tuple(data["labels"]),
            passes=tuple(data["passes"]),
            sees=tuple(data["sees"]),
            needs=tuple(data["needs"]),
            wording={"en": Wording(**data["en"]), "zh": Wording(**data["zh"])},
        )
        for name, data in sorted(files.items(), key=lambda file: file[1]["position"])
    }


BUILT_IN = _load()
