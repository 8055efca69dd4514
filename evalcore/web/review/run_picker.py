"""Choosing the run, the rubric and the judge that a screen under Review is about."""

from dataclasses import dataclass

import streamlit as st

from evalcore.domain.collections import Run
from evalcore.domain.rubrics import Rubric
from evalcore.domain.tasks import Work
from evalcore.web.i18n import language, t
from evalcore.web.pickers import pick, pick_rubric, pick_run
from evalcore.web.visitor import caller
from evalcore.workflows.judging.rubric_list import list_rubrics, rubrics_for
from evalcore.workflows.review.labels import judges_on, rubrics_used
from evalcore.workflows.runs.run_list import list_runs


@dataclass(frozen=True, slots=True)
class PickedRun:
    run: Run
    rubric: Rubric
    judge: str | None

    @property
    def query(self) -> dict[str, str]:
        """The parameters that open another screen on the same run, rubric and judge."""
        named = {"run": self.run.name, "rubric": self.rubric.name}
        return named | ({"judge": self.judge} if self.judge else {})


def pick_run_and_rubric(*, with_judge: bool = True) -> PickedRun:
    """A judge is offered only when the run has several."""
    run = pick_run()
    if len(several := st.query_params.get_all("rubric")) > 1:
        st.query_params.update(rubric=several[0], also=several[1:])
    used = rubrics_used(caller(), run.name)
    fitting = list(rubrics_for(caller(), run.name))
    # A change of run keeps the rubric, unless the new run has no ratings on it or no use for it.
    moved = st.session_state.get("last_picked_run", run.id) != run.id
    remembered = st.session_state.get("picked", {}).get("rubric")
    suited = used or fitting
    asked = st.query_params.get("rubric")
    if suited and (
        asked not in suited if moved else not asked and remembered not in (*used, *fitting)
    ):
        st.query_params["rubric"] = suited[0]
    st.session_state["last_picked_run"] = run.id
    offered = (name for name, each in list_rubrics(caller()).items() if not each.archived)
    rubric = pick_rubric(list(dict.fromkeys([*used, *fitting, *offered])))
    versions = judges_on(caller(), run.name, rubric.name) if with_judge else []
    # A judge's bare name, as a link or a command has it, means its last version.
    names: list[str] = []
    for version in versions:
        names.append(version.reference if version.name in names else version.name)
    judge = pick("judge", t("Judge"), names) if len(names) > 1 else next(iter(names), None)
    return PickedRun(run, rubric, judge)


def picked_for(work: Work) -> PickedRun:
    """What a task is about, with the judge that the run's figures come from."""
    run = next(each for each in list_runs(caller()) if each.name == work.run)
    judges = judges_on(caller(), run.name, work.rubrics[0])
    judge = judges[0].reference if judges else None
    return PickedRun(run, list_rubrics(caller())[work.rubrics[0]], judge)


def other_rubrics(picked: PickedRun) -> dict[str, str]:
    """The titles of those that can be graded in the same reading. Pairs are read on their own."""
    return {
        name: each.words(language()).title
        for name, each in list_rubrics(caller()).items()
        if name != picked.rubric.name
        and not each.archived
        and "pair" not in (each.scale, picked.rubric.scale)
    }
