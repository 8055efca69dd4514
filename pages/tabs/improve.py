import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.improvement import learning_steps, ranking_table, refit_steps
from evalcore.web.improvement.judge_picker import pick_kind
from evalcore.web.pickers import pick_rubric, pick_run

navigation.heading("improve")
left, middle, right = st.columns(3)
with left:
    run = pick_run()
with middle:
    rubric = pick_rubric()
with right:
    steps = refit_steps if pick_kind(run, rubric) == "local" else learning_steps
learn, rank = st.tabs([t("Learn from reviewers"), t("Ranking of judges")], on_change="rerun")
with learn:
    steps.show(run, rubric)
if rank.open:
    with rank:
        ranking_table.show(run, rubric)
