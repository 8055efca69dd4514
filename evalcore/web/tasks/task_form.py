"""Saying what a task asks for, of whom, and by when."""

from typing import Any, get_args

import streamlit as st

from evalcore.domain import limits
from evalcore.domain.errors import ConflictError
from evalcore.domain.tasks import MOST_REVIEWERS, Assignment, Kind, Plan, Task, Terms, Work
from evalcore.web.i18n import plain, t
from evalcore.web.notices import attempt, done
from evalcore.web.pickers import id_in_url, in_url, pick_set
from evalcore.web.review.run_picker import other_rubrics, pick_run_and_rubric
from evalcore.web.visitor import caller
from evalcore.workflows.questions import vetting
from evalcore.workflows.review import audits
from evalcore.workflows.review.filtering import selection_size
from evalcore.workflows.review.labels import categories_of
from evalcore.workflows.review.readings import audited_with
from evalcore.workflows.review.team import known_reviewers
from evalcore.workflows.tasks import giving

_OF_THE_FORM = ("new", "selection", "against", "also")


def new_form() -> None:
    """What is asked for is in the address, so that other screens can lead here."""
    kinds: dict[Kind, str] = {
        "audit": t("Grade an audit"),
        "grade": t("Grade answers"),
        "vet": t("Vet questions"),
        "adjudicate": t("Settle ties"),
    }
    asked = next((each for each in get_args(Kind) if each == st.query_params["new"]), "audit")
    kind: Any = st.segmented_control(
        t("Ask people to"),
        kinds,
        format_func=kinds.__getitem__,
        required=True,
        **in_url("new", asked),
    )
    what, who = st.columns(2, gap="large")
    with what:
        work, to_draw = (_questions(), 0) if kind == "vet" else _answers(kind)
    with who:
        terms = _terms(work, Terms(Plan()), "new")
    with st.container(horizontal=True):
        given = st.button(t("Give the task"), type="primary")
        st.button(t("Cancel"), on_click=_close_form)
    if given:
        with attempt():
            st.session_state["task_given"] = giving.give(caller(), work, terms, to_draw).id
            _close_form()
            done(t("The task is given. Send them its link."))


def change_form(task: Task) -> None:
    terms = _terms(task.work, task.terms, str(task.id))
    if st.button(t("Save changes"), type="primary"):
        with attempt():
            try:
                giving.change(caller(), task.id, terms, st.session_state["terms_seen"])
            except ConflictError:
                theirs = st.session_state["terms_seen"] = giving.get_task(caller(), task.id).terms
                facts = {"names": ", ".join(theirs.plan.people) or "–", "day": theirs.due or "–"}
                st.info(
                    t("For {names}, due {day}: {text}", **facts, text=theirs.instruction or "–")
                )
                raise
            done(t("Saved."))


def _close_form() -> None:
    st.session_state.pop("questions_to_give", None)
    for name in _OF_THE_FORM:
        st.query_params.pop(name, None)


def _questions() -> Work:
    chosen = pick_set()
    set_id, picked = st.session_state.get("questions_to_give", (None, ()))
    waiting = vetting.all_waiting(caller(), chosen.id)
    if set_id == chosen.id:
        ids = tuple(id_ for id_ in waiting if id_ in picked)
        counts = {"count": len(ids), "picked": len(picked)}
        st.markdown(
            t("Of the {picked:,} that you selected, {count:,} wait to be vetted.", **counts)
        )
    else:
        ids = waiting
        st.markdown(t("Questions that wait to be vetted: {count:,}.", count=len(ids)))
    st.caption(t("A reviewer whom you name can vet and edit these questions, and no others."))
    return Work("vet", chosen.name, ids)


def _answers(kind: Kind) -> tuple[Work, int]:
    """The work, and how many items to draw first if it is an audit that does not exist yet."""
    with st.container(horizontal=True):
        picked = pick_run_and_rubric(with_judge=False)
    run, rubric, others = picked.run.name, picked.rubric.name, other_rubrics(picked)
    if kind == "adjudicate":
        return Work(kind, run=run, rubrics=(rubric,)), 0
    if kind == "audit" and (against := st.query_params.get("against")):
        st.markdown(t("The paired audit against “{name}”.", name=against))
        return Work(kind, run=run, against=against, rubrics=(rubric,)), 0
    if kind == "audit" and audits.has_audit(caller(), run, rubric):
        st.markdown(t("The audit that has been drawn for this run."))
        return Work(kind, run=run, rubrics=(rubric, *audited_with(caller(), run, rubric))), 0
    also = st.multiselect(
        t("Also grade"),
        list(others),
        [name for name in others if name in st.query_params.get_all("also")],
        format_func=others.__getitem__,
        placeholder=t("No other rubric"),
    )
    if kind == "audit":
        hint = t("100 items usually give the pass rate to within 7 to 10 points.")
        size = st.number_input(t("Items to draw"), 1, limits.ROWS, 100, 10, help=hint)
        return Work(kind, run=run, rubrics=(rubric, *also)), size
    saved = id_in_url("selection")
    if count := saved and selection_size(caller(), run, saved):
        st.markdown(t("The {count:,} {count:answer|answers} that you selected.", count=count))
    else:
        st.markdown(t("Every answer of the run. To give only some, select them under Answers."))
    return Work(kind, run=run, rubrics=(rubric, *also), selection=saved if count else None), 0


def _terms(work: Work, start: Terms, key: str) -> Terms:
    named = start.plan.people
    with st.container(horizontal=True):
        people = st.multiselect(
            t("Who"),
            list(dict.fromkeys([*named, *known_reviewers(caller())])),
            named,
            accept_new_options=True,
            placeholder=t("Choose or type names"),
            help=t("They share the work. With no name, anyone may grade."),
            key=f"people_{key}",
        )
        due = st.date_input(t("Due"), start.due, format="YYYY-MM-DD", key=f"due_{key}", width=140)
    instruction = st.text_area(
        t("Instruction"),
        start.instruction,
        height=68,
        max_chars=limits.INSTRUCTION_CHARACTERS,
        placeholder=plain("What should they look out for?"),
        key=f"instruction_{key}",
    )
    plan = Plan(assignments=tuple(map(Assignment, people)))
    if work.run and work.kind != "adjudicate" and not work.against:
        with st.expander(t("Several reviewers for an item, or categories for each")):
            plan = _plan(start.plan, people, categories_of(caller(), work.run), key)
    return Terms(plan, instruction, due)


def _plan(start: Plan, people: list[str], categories: list[str], key: str) -> Plan:
    with st.container(horizontal=True):
        reviewers = st.number_input(
            t("Reviewers per item"), 1, MOST_REVIEWERS, start.reviewers, key=f"reviewers_{key}"
        )
        overlap = st.number_input(
            t("On this share of items (%)"),
            0,
            100,
            round(100 * start.overlap),
            step=10,
            disabled=reviewers == 1,
            help=t("The rest get one reviewer. 20% is enough to see how far people agree."),
            key=f"overlap_{key}",
        )
    olds = (start.of(name) or Assignment(name) for name in people)
    plan = Plan(
        reviewers, overlap / 100, tuple(_assignment(each, categories, key) for each in olds)
    )
    if any(0 < len(plan.owners([each])) < reviewers for each in categories or [""]):
        st.warning(t("Some items have fewer people assigned than you want, and get fewer grades."))
    return plan


def _assignment(old: Assignment, categories: list[str], key: str) -> Assignment:
    name = old.reviewer
    with st.container(horizontal=True):
        chosen = st.multiselect(
            t("{name}: categories", name=name),
            list(dict.fromkeys([*categories, *old.categories])),
            old.categories,
            placeholder=t("All that are nobody else's"),
            key=f"categories_{key}_{name}",
        )
        goal = st.number_input(
            t("Goal"), 1, limits.ROWS, old.goal, step=10, key=f"goal_{key}_{name}", width=150
        )
    return Assignment(name, tuple(chosen), goal)
