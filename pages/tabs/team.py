import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.review.audit_form import audit_form
from evalcore.web.review.run_picker import pick_run_and_rubric
from evalcore.web.review.team_views import reviewers_table
from evalcore.web.visitor import caller
from evalcore.workflows.review.adjudication import list_conflicts
from evalcore.workflows.review.team import team_progress

with st.container(horizontal=True, vertical_alignment="bottom"):
    navigation.heading("team")
    picked = pick_run_and_rubric()
run, rubric = picked.run.name, picked.rubric.name
progress = team_progress(caller(), run, rubric, picked.judge)

with st.container(border=True):
    st.subheader(t("The audit"), anchor=False)
    if progress.audited:
        counts = {"done": progress.finished, "size": progress.audited}
        text = t("{done:,} of {size:,} {size:item|items} have all their grades.", **counts)
        st.progress(min(1.0, progress.finished / progress.audited), text)
        with st.container(horizontal=True):
            navigation.link("review", t("Grade the audit"), **picked.query, mode="audit")
            navigation.link("tasks", t("Give to someone"), new="audit", run=run, rubric=rubric)
            navigation.link("agreement", t("See the agreement"), **picked.query)
        if seeds := [str(each.seed) for each in progress.rounds if each.seed is not None]:
            st.caption(t("Drawn with seed {seeds}.", seeds=", ".join(seeds)))
    else:
        st.write(
            t(
                "An audit is a random sample that people grade without seeing the verdict. "
                "It tells you whether to trust the judge, and the run's true pass rate."
            )
        )
    if not progress.audited or progress.audited < progress.items:
        audit_form(picked, extending=bool(progress.audited))

st.subheader(t("Reviewers"), anchor=False)
if progress.reviewers:
    reviewers_table(progress.reviewers)
else:
    st.caption(t("Nobody has graded this run yet."))
if tied := list_conflicts(caller(), run, rubric).tied:
    label = t("Reviewers are tied on {count:,}. Settle them.", count=len(tied))
    navigation.link("adjudicate", label, run=run, rubric=rubric)
