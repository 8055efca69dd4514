"""Choosing a set, a run or a rubric. The choice is in the URL, and is kept between screens."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import streamlit as st

from evalcore.domain.collections import QuestionSet, Run
from evalcore.domain.messages import Message
from evalcore.domain.rubrics import Rubric
from evalcore.web import navigation
from evalcore.web.i18n import language, plain, t
from evalcore.web.visitor import caller
from evalcore.workflows.admin import example
from evalcore.workflows.judging import rubric_list
from evalcore.workflows.questions import question_sets
from evalcore.workflows.runs import run_list

# Only these follow a person between screens. Any other choice starts afresh with each visit.
_REMEMBERED = ("set", "run", "rubric")


def in_url(parameter: str, value: object) -> dict[str, Any]:
    """The arguments that put a widget on `value`, and write each change of it to the URL."""
    key = f"pick_{parameter}"
    st.session_state[key] = value

    def write() -> None:
        if chosen := st.session_state[key]:
            st.query_params[parameter] = str(chosen)
        else:
            st.query_params.pop(parameter, None)

    return {"key": key, "on_change": write}


def id_in_url(parameter: str) -> int | None:
    written = st.query_params.get(parameter, "")
    return int(written) if written.isascii() and written.isdecimal() and len(written) < 19 else None


def search_box(label: str, **options: Any) -> str:
    typed = st.text_input(
        label, type="search", placeholder=label, label_visibility="collapsed", **options
    )
    return (typed or "").strip()


def filter_box(
    parameter: str, label: Message, titles: Mapping[str, str], **options: Any
) -> str | None:
    """A select box that is empty until it narrows a table. It offers whatever the URL asks for."""
    asked = st.query_params.get(parameter) or None
    offered = {**titles, asked: asked} if asked and asked not in titles else titles
    chosen: str | None = st.selectbox(
        t(label),
        list(offered),
        index=None,
        format_func=lambda value: offered.get(value, value),
        placeholder=plain(label),
        label_visibility="collapsed",
        **in_url(parameter, asked),
        **options,
    )
    return chosen


def pick(
    parameter: str,
    label: str,
    options: Sequence[str],
    title_of: Callable[[str], str] = str,
    first: str | None = None,
) -> str:
    """A select box that starts on the URL's value, else on a remembered one, else on `first`."""
    last, asked = st.session_state.setdefault("picked", {}), st.query_params.get(parameter)
    shown = st.session_state.get(f"pick_{parameter}")
    first = first or min(options, key=example.names_not_in(language()).__contains__)
    start = next((each for each in (asked, last.get(parameter)) if each in options), first)
    chosen: str = st.selectbox(label, options, format_func=title_of, **in_url(parameter, start))
    # A value that this box showed a moment ago has only dropped out, and is no broken link.
    if asked and asked not in (chosen, shown):
        st.toast(t("“{name}” was not found, so this is “{shown}”.", name=asked, shown=chosen))
    if asked != chosen:
        st.query_params[parameter] = chosen
    if parameter in _REMEMBERED:
        last[parameter] = chosen
    return chosen


def pick_set() -> QuestionSet:
    """If there is no set, this ends the page with links to make one."""
    sets = {each.name: each for each in question_sets.list_sets(caller())}
    if not sets:
        nothing_yet(
            t("There are no questions yet. Write some, or import a file."), "draft", "import"
        )
    return sets[pick("set", t("Set"), list(sets))]


def pick_run() -> Run:
    """If there is no run, this ends the page with links to make one."""
    runs = {each.name: each for each in run_list.list_runs(caller())}
    if not runs:
        text = t("There are no answers yet. Import your system's answers, or run it from here.")
        nothing_yet(text, "import", "runs")
    return runs[pick("run", t("Run"), list(runs))]


def pick_rubric(names: Sequence[str] | None = None) -> Rubric:
    rubrics = rubric_list.list_rubrics(caller())
    options = list(names or (name for name, each in rubrics.items() if not each.archived))
    return rubrics[
        pick("rubric", t("Rubric"), options, lambda n: rubrics[n].words(language()).title)
    ]


def nothing_yet(text: str, *screens: str) -> NoReturn:
    """End an empty page with what to do next, and the links for it. `text` is Markdown."""
    st.info(text, icon=":material/lightbulb:")
    with st.container(horizontal=True):
        for screen in screens:
            navigation.link(screen)
    st.stop()


def note_sample_grades(*runs: Run) -> None:
    """Figures call every grader a person, which is not true of the example's."""
    if any(example.is_sample_run(caller(), run) for run in runs):
        text = t("The grades that came with this example are a model's, standing in for people's.")
        st.caption(f":material/smart_toy: {text}")
