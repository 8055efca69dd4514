"""Where an import goes, and the button that starts it."""

from collections.abc import Callable
from pathlib import PurePath

import streamlit as st

from evalcore.domain.files import File
from evalcore.domain.jobs import JobStatus
from evalcore.web.i18n import plain, t
from evalcore.web.transfer.preview import MappedUpload
from evalcore.web.visitor import caller
from evalcore.workflows.questions import question_sets
from evalcore.workflows.runs import run_list
from evalcore.workflows.transfer import import_job, import_preview
from evalcore.workflows.transfer.answer_import import import_answers
from evalcore.workflows.transfer.answer_plan import Destination
from evalcore.workflows.transfer.import_preview import Effects, Preview
from evalcore.workflows.transfer.question_import import import_questions

_BUTTON = "import_button"
# The job and the name of its set or run, once the button is pressed.
Started = tuple[JobStatus, str] | None


def for_questions(file: File, reading: MappedUpload, preview: Preview) -> tuple[Effects, Started]:
    sets, suggested = _sets_by_matches(preview), PurePath(file.name).stem
    # A file that has only ids can only add to a set that has them.
    if preview.by_id:
        suggested = next(iter(sets), suggested)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name = pick_name(t("Into the set"), suggested, sets)
        approve = st.checkbox(t("They are already vetted: approve them"))
        effects = _effects(reading, import_preview.question_effects, file, name, approve)
        label = t("Import {count:,} {count:question|questions}", count=effects.count)
        if _confirmed(label, reading, effects):
            choices, layout = reading.choices, reading.choices.layout
            options = name, approve, choices.mapping, layout.header_row, layout.sheets
            return effects, (import_job.start(caller(), import_questions, file, *options), name)
    _warn(effects)
    return effects, None


def for_answers(file: File, reading: MappedUpload, preview: Preview) -> tuple[Effects, Started]:
    runs = [each.name for each in run_list.list_runs(caller())]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name = pick_name(t("Into the run"), PurePath(file.name).stem, runs)
        set_name = None
        if name not in runs:
            set_name = st.selectbox(
                t("Its questions are in the set"),
                _sets_by_matches(preview),
                index=0 if preview.matches else None,
                placeholder=plain("A set named after the run"),
                accept_new_options=True,
                width=280,
            )
        sample = preview.graded and st.checkbox(
            t("The graded rows are a random sample"),
            help=t(
                "Tick this only if the rows to grade were drawn at random from the whole file. "
                "They then count as an audit, and can correct the judge's pass rate."
            ),
        )
        replace_key = f"import_replace_{reading.source[0]}_{name}"
        replace = st.session_state.get(replace_key, False)
        into = Destination(name, set_name, sample, replace)
        effects = _effects(reading, import_preview.answer_effects, file, into)
        if effects.changed or replace:
            st.checkbox(t("Replace the earlier answers"), key=replace_key)
        label = t("Import {count:,} {count:answer|answers}", count=effects.count)
        if _confirmed(label, reading, effects):
            choices, layout = reading.choices, reading.choices.layout
            options = (
                name,
                set_name,
                sample,
                choices.mapping,
                replace,
                layout.header_row,
                layout.sheets,
            )
            return effects, (import_job.start(caller(), import_answers, file, *options), name)
    _warn(effects)
    return effects, None


def _sets_by_matches(preview: Preview) -> list[str]:
    sets = question_sets.list_sets(caller())
    return [each.name for each in sorted(sets, key=lambda one: -preview.matches.get(one.id, 0))]


def _effects(
    reading: MappedUpload, work_out: Callable[..., Effects], file: File, *options: object
) -> Effects:
    """They are worked out again at the click, as a colleague may have changed the set or run."""
    options = reading.choices, *options
    if options != reading.options or reading.effects is None or st.session_state.get(_BUTTON):
        with st.spinner(t("Reading the file…")):
            reading.options, reading.effects = options, work_out(caller(), file, *options)
    return reading.effects


def _confirmed(label: str, reading: MappedUpload, effects: Effects) -> bool:
    """A click does not count if there are warnings that were not on the screen at the time."""
    seen, reading.warned = reading.warned, effects.warnings
    label = t("Import") if effects.problem else label
    pressed = st.button(label, key=_BUTTON, type="primary", disabled=bool(effects.problem))
    if effects.summary:
        st.caption(t(effects.summary), width="content")
    return pressed and not effects.problem and effects.warnings in ((), seen)


def _warn(effects: Effects) -> None:
    if effects.problem:
        st.error(t(effects.problem), icon=":material/error:")
    if effects.warnings:
        st.warning("\n\n".join(map(t, effects.warnings)), icon=":material/warning:")


def pick_name(label: str, suggested: str, known: list[str]) -> str:
    options = list(dict.fromkeys([suggested, *known]))
    chosen: str = st.selectbox(
        label,
        options,
        accept_new_options=True,
        help=t("Choose one, or type a new name."),
        width=280,
    )
    return chosen.strip()
