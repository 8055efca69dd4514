"""Choosing the run, the rubric and the judge that a screen under Review is about."""

from dataclasses import dataclass

from evalcore.domain.collections import Run
from evalcore.domain.rubrics import Rubric
from evalcore.web.i18n import t
from evalcore.web.pickers import pick, pick_rubric, pick_run
from evalcore.web.visitor import caller
from evalcore.workflows.labels import judges_on, rubrics_for


@dataclass(frozen=True, slots=True)
class Subject:
    run: Run
    rubric: Rubric
    judge: str | None

    @property
    def query(self) -> dict[str, str]:
        """For a link to another screen about the same."""
        named = {"run": self.run.name, "rubric": self.rubric.name}
        return named | ({"judge": self.judge} if self.judge else {})


def pick_subject(*, with_judge: bool = True) -> Subject:
    """The judge is a choice only where there are several."""
    run = pick_run()
    rubric = pick_rubric(rubrics_for(caller(), run.name))
    versions = judges_on(caller(), run.name, rubric.name) if with_judge else []
    # A judge's bare name, as a link or a command has it, means its last version.
    names: list[str] = []
    for version in versions:
        names.append(version.reference if version.name in names else version.name)
    judge = pick("judge", t("Judge"), names) if len(names) > 1 else next(iter(names), None)
    return Subject(run, rubric, judge)
