import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import plain, t
from evalcore.web.job_panel import show_jobs
from evalcore.web.notices import attempt
from evalcore.web.pickers import pick_set
from evalcore.web.runs import new_run, run_table
from evalcore.web.runs.system_form import system_form
from evalcore.web.visitor import caller
from evalcore.workflows.questions.question_sets import list_sets
from evalcore.workflows.questions.versions import list_versions
from evalcore.workflows.runs import run_list, systems

st.title(t("Run a system"))
st.caption(t("Ask your RAG system a set's approved questions, then see where it fails."))
left, right = st.columns(2, gap="large")

if not list_sets(caller()):  # The picker below then ends the page, but there may be traffic.
    with right:
        run_table.list_runs()
with left:
    which, at = st.columns(2)
    with which:
        chosen = pick_set()
    versions = {chosen.name: plain("The approved questions as they are now")} | {
        f"{chosen.name}@{version.number}": plain("Version {number}", number=version.number)
        for version in list_versions(caller(), chosen.name)
    }
    questions = at.selectbox(t("Version"), list(versions), format_func=versions.__getitem__)
    description = new_run.pick_system()
    new_run.try_one(description)
    ready = description is not None and new_run.can_ask(questions, description)
    with st.form("start", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        # A click starts the run that the form named, so a second click finds that same run.
        if not st.session_state.get("start_run"):
            st.session_state["suggested_run"] = run_list.free_name(caller(), chosen.name)
        suggested = st.session_state["suggested_run"]
        name = st.text_input(t("Name of the run"), placeholder=suggested, key="run_name")
        start = st.form_submit_button(
            t("Start the run"), key="start_run", type="primary", disabled=not ready
        )
    if start and description and ready:
        with attempt():
            systems.start_run(caller(), name.strip() or suggested, questions, description)

with right:
    if not show_jobs("run"):
        run_table.offer_resuming()
    run_table.list_runs()
    with st.container(horizontal=True, vertical_alignment="center"):
        if not caller().can("admin"):
            st.caption(t("An admin can connect your own system: Dify, RAGFlow or any HTTP API."))
        elif st.button(t("Connect Dify, RAGFlow or an HTTP API"), icon=":material/cable:"):
            st.dialog(t("Connect a system"), width="medium")(system_form)(
                began={}, seen={}, drafts={}
            )
        navigation.link("import", t("Import answers instead"), kind="answers")
