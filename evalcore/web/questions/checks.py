"""The warnings beside a draft, and near-duplicates side by side."""

from functools import partial

import streamlit as st

from evalcore.domain.questions import Golden, Question
from evalcore.models import local
from evalcore.sources.checks import Kind
from evalcore.sources.duplicates import combined
from evalcore.web.i18n import escape, plain, t
from evalcore.web.job_panel import show_jobs
from evalcore.web.notices import attempt
from evalcore.web.questions.as_drawn import on_press
from evalcore.web.questions.chat import lead_up
from evalcore.web.visitor import caller
from evalcore.workflows.sourcing import checks

_PAIRS_SHOWN = 10


def show_checks(
    set_id: int | None, golden: Golden, question: Question | None = None, *, key: str
) -> set[Kind]:
    """Draw and return what is amiss, if anything. A saved `question` can join its duplicate."""
    if not golden.question.strip():
        return set()
    checked = checks.check(caller(), set_id, golden, question.id if question else None)
    # A missing source gets no warning while only the question has been typed.
    answered = golden.golden_answers or golden.key_points
    hidden = ("duplicate",) if question or answered else ("duplicate", "source")
    if reasons := [t(flag.reason) for flag in checked.flags if flag.kind not in hidden]:
        st.warning("  \n".join(reasons), icon=":material/warning:")
    if not golden.answerable and (quote := golden.metadata.get("closest_quote")):
        st.caption(t("The closest that its source comes: “{quote}”", quote=str(quote)))
    if kept := checked.repeats:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f":orange[:material/content_copy:] {t('The set may already have this.')}")
            _side_by_side(golden, kept)
            # Merging would leave out an edit that is not saved yet.
            if question and question.golden == golden and caller().can("expert"):
                _merge_buttons(question, kept, key)
    return {flag.kind for flag in checked.flags}


def show_duplicates(set_id: int) -> None:
    """All of a set's near-duplicates. It compares the whole set, so draw it only when asked."""
    found = checks.duplicates_in_set(caller(), set_id)
    if found.pairs:
        st.write(t("Questions that may repeat another: {count}", count=len(found.pairs)))
    else:
        st.write(t("No near-duplicates were found."))
    if found.by_wording and not local.available():
        st.caption(t("Compared by wording only, as the local models are not installed."))
    elif found.by_wording:
        st.caption(
            t(
                "{count} of {total} were compared by wording only.",
                count=found.by_wording,
                total=found.compared,
            )
        )
        if st.button(t("Compare by meaning"), help=download_notice()):
            with attempt():
                checks.compare_by_meaning(caller(), set_id)
        show_jobs(checks.JOB)
    for repeat, kept in found.pairs[:_PAIRS_SHOWN]:
        with st.container(border=True, gap="xsmall"):
            _side_by_side(repeat.golden, kept)
            _merge_buttons(repeat, kept, "duplicates")


def download_notice() -> str:
    return t("This uses a model on this computer. The first time, about 500 MB are downloaded.")


def _side_by_side(repeat: Golden, kept: Question) -> None:
    other = t("Approved as {key}", key=kept.key)
    if kept.status != "approved":
        other = t("Waiting as {key}", key=kept.key)
    sides = (t("This one"), repeat), (other, kept.golden)
    for column, (title, golden) in zip(st.columns(2), sides, strict=True):
        answers = " / ".join(golden.golden_answers) or "; ".join(golden.key_points) or "–"
        about = f"{title} · {_one_line(lead_up(golden.history))}" if golden.history else title
        column.markdown(
            f":small[:gray[{about}]]  \n**{_one_line(golden.question)}**  \n{_one_line(answers)}"
        )


def _one_line(text: str) -> str:
    return escape(" ".join(text.split())[:300].strip())


def _merge_buttons(repeat: Question, kept: Question, key: str) -> None:
    changes = combined(kept.golden, repeat.golden).vetted_content != kept.golden.vetted_content
    reopens = changes and kept.status == "approved"
    effect = t(
        "Rejects this one, and adds its answers, key points, evidence and categories to the other."
    )
    if reopens:
        effect += " " + t("The other then needs approving again.")

    def merge(combine: bool) -> str:
        reason = plain("A duplicate of {key}", key=kept.key)
        checks.merge(caller(), repeat, kept, reason, combine=combine)
        if combine and reopens:
            return t("Merged into {key}, which needs approving again.", key=kept.key)
        return t("Kept {key}, and rejected its duplicate.", key=kept.key)

    key = f"{key}_{repeat.id}_{kept.id}"
    merging, dropping = on_press(partial(merge, True)), on_press(partial(merge, False))
    with st.container(horizontal=True):
        st.button(t("Merge"), f"merge_{key}", effect, icon=":material/merge:", **merging)
        st.button(t("Keep only the other"), f"drop_{key}", type="tertiary", **dropping)
