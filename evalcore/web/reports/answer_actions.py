"""What can be done with a selection of answers."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from evalcore.formats.writing import OWN_FORMATS
from evalcore.web import navigation
from evalcore.web.display import message_lines
from evalcore.web.i18n import plain, t
from evalcore.web.notices import attempt, done
from evalcore.web.review.run_picker import PickedRun
from evalcore.web.transfer.downloads import FORMATS
from evalcore.web.visitor import caller, identify
from evalcore.workflows.questions.question_sets import list_sets
from evalcore.workflows.review.filtering import save_selection
from evalcore.workflows.review.keeping import send_answers_to_set
from evalcore.workflows.transfer import exports


def show_actions(picked: PickedRun, answer_ids: Sequence[int], *, show_graded: bool) -> None:
    """Each button acts on the answers that were selected when it was drawn."""
    review = partial(_review, show_graded=show_graded)
    actions: list[tuple[str, str, Callable[..., None]]] = [
        (t("Review these"), "rate_review", review)
    ]
    if caller().can("expert"):
        actions += [
            (t("Give to someone"), "assignment_ind", _give),
            (t("Judge these"), "gavel", _judge),
            (t("Add to a set"), "playlist_add", st.dialog(t("Add to a set"))(_send)),
            (t("Export"), "download", st.dialog(t("Export"))(_export)),
        ]
    for label, icon, act in actions:
        pressed = partial(st.session_state.update, answers_pressed=partial(act, picked, answer_ids))
        st.button(label, icon=f":material/{icon}:", disabled=not answer_ids, on_click=pressed)
    if act_now := st.session_state.pop("answers_pressed", None):
        act_now()


def _review(picked: PickedRun, answer_ids: Sequence[int], *, show_graded: bool) -> None:
    saved = save_selection(caller(), picked.run.name, answer_ids)
    navigation.go(
        "review", **picked.query, selection=saved, show="all" if show_graded else "second"
    )


def _give(picked: PickedRun, answer_ids: Sequence[int]) -> None:
    saved = save_selection(caller(), picked.run.name, answer_ids)
    navigation.go(
        "tasks", new="grade", run=picked.run.name, rubric=picked.rubric.name, selection=saved
    )


def _judge(picked: PickedRun, answer_ids: Sequence[int]) -> None:
    saved = save_selection(caller(), picked.run.name, answer_ids)
    navigation.go("judge", run=picked.run.name, rubric=picked.rubric.name, selection=saved)


def _send(picked: PickedRun, answer_ids: Sequence[int]) -> None:
    st.caption(
        t(
            "Their questions go in as drafts, for an expert to answer and approve. A question "
            "that the set has already is left out."
        )
    )
    name = st.selectbox(
        t("Set"),
        [each.name for each in list_sets(caller()) if each.id != picked.run.set_id],
        index=None,
        accept_new_options=True,
        placeholder=plain("Choose one, or type a new name"),
    )
    if st.button(t("Add these ({count:,})", count=len(answer_ids)), type="primary"):
        with attempt():
            said = send_answers_to_set(caller(), picked.run.name, answer_ids, name or "")
            done(message_lines(said))


def _export(picked: PickedRun, answer_ids: Sequence[int]) -> None:
    titles = {name: t(FORMATS[name]) for name in OWN_FORMATS}
    chosen = st.radio(t("Format"), list(titles), format_func=titles.__getitem__)
    visitor, run = identify(), picked.run.name
    st.download_button(
        t("Download {count:,} {count:answer|answers}", count=len(answer_ids)),
        lambda: exports.export_answers(visitor(), run, answer_ids, chosen).content,
        exports.outline_reviews(caller(), run, chosen).file.name,
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    st.caption(t("The file has their verdicts and grades, so yours of them will not be blind."))
