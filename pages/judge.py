import streamlit as st

from evalcore.web import navigation
from evalcore.web.judging import batch_form
from evalcore.web.pickers import pick_run

navigation.heading("judge")
choices, outlook = st.columns(2, gap="large")
with choices:
    run = pick_run()
    batch = batch_form.choose(run)
with outlook:
    batch_form.show_outdated(run)
    batch_form.show_start(batch)
    batch_form.show_judged(run)
