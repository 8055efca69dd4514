"""Drawing an audit, or adding to one."""

from typing import Literal

import streamlit as st

from evalcore.domain import limits
from evalcore.domain.reviews import Strata
from evalcore.web.i18n import plain, t
from evalcore.web.notices import attempt, done
from evalcore.web.review.run_picker import PickedRun, other_rubrics
from evalcore.web.visitor import caller
from evalcore.workflows.review.audits import MOST_SEED, draw_audits
from evalcore.workflows.review.readings import audited_with


def audit_form(picked: PickedRun, *, extending: bool) -> None:
    kinds: dict[Strata | Literal[""], str] = {"": plain("Nothing"), "category": plain("Category")}
    if picked.judge:
        kinds["verdict"] = plain("Verdict")
    with st.form("audit", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.number_input(
            t("Items to draw"),
            1,
            limits.ROWS,
            50 if extending else 100,
            step=10,
            help=t("100 items usually give the pass rate to within 7 to 10 points."),
        )
        kind = st.selectbox(
            t("Balance by"),
            list(kinds),
            format_func=kinds.__getitem__,
            help=t("Each category or verdict then gets its exact share of the sample."),
        )
        seed = st.number_input(
            t("Seed (optional)"),
            0,
            MOST_SEED,
            None,
            help=t("The same seed draws the same items from the same run."),
        )
        run, rubric, others = picked.run.name, picked.rubric.name, other_rubrics(picked)
        together = *audited_with(caller(), run, rubric), *st.query_params.get_all("also")
        also = st.multiselect(
            t("Also grade"),
            list(others),
            [name for name in others if name in together],
            format_func=others.__getitem__,
            placeholder=t("No other rubric"),
            help=t("Reviewers read each answer once, and grade it on all of these."),
            disabled=not others,
            width=440,
        )
        label = t("Add to the audit") if extending else t("Draw the audit")
        submitted = st.form_submit_button(label, type="secondary" if extending else "primary")
    if submitted:
        with attempt():
            rubrics = [rubric, *also]
            drawn = draw_audits(caller(), run, size, rubrics, kind or None, seed, picked.judge)
            if also:
                done(t("Drew {count:,} {count:answer|answers}.", count=drawn))
            done(t("Drew {count:,} {count:item|items}.", count=drawn))
