"""One table of a run's answers: search it, filter it, and act on what is left."""

import streamlit as st

from evalcore.web.i18n import t
from evalcore.web.notices import attempt
from evalcore.web.pickers import in_url
from evalcore.web.reports import answer_filters
from evalcore.web.reports.answer_actions import show_actions
from evalcore.web.reports.answer_grid import PAGE, show_grid
from evalcore.web.reports.choices import await_scores
from evalcore.web.review.run_picker import pick_run_and_rubric
from evalcore.web.visitor import caller
from evalcore.workflows.reports import answer_table

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title(t("Answers"))
    picked = pick_run_and_rubric()
contents = answer_table.contents_of(caller(), picked.run.name)
filters = answer_filters.pick_filters(picked, contents)
st.session_state["answers_address"] = {key: st.query_params.get_all(key) for key in st.query_params}
if filters.short_on:
    await_scores([picked.run], filters.k)
found = answer_table.Found([])
with attempt():
    found = answer_table.find_answers(caller(), filters)

actions, grid = (
    st.container(horizontal=True, vertical_alignment="center"),
    st.container(key="answers_grid"),
)
with st.container(horizontal=True, vertical_alignment="center"):
    revealed = filters.reveals_ratings or st.toggle(
        t("Show verdicts and grades"), **in_url("reveal", "reveal" in st.query_params)
    )
    hint = t("Once you have seen an answer's verdict, your grade of it does not count as blind.")
    pages = -(-len(found.answer_ids) // PAGE)
    sorting = t("A column's heading sorts only this page.") if pages > 1 else ""
    st.caption(f"{hint} {sorting}", width="stretch")
    page = st.pagination(pages, key=f"answers_page_of_{pages}") if pages > 1 else 1

ticked = []
with grid:
    if shown := found.answer_ids[(page - 1) * PAGE : page * PAGE]:
        lines = answer_table.lines_of(caller(), filters.ratings, shown, with_ratings=revealed)
        ticked = show_grid(picked, contents, found, lines)
    else:
        st.info(t("No answer matches. Clear the search or a filter."))
with actions:
    counts = {"count": len(found.answer_ids), "total": contents.answers}
    if ticked:
        st.markdown(t("**{count:,} selected**", count=len(ticked)))
    else:
        st.markdown(t("**{count:,}** of {total:,} {total:answer|answers}", **counts))
    answer_filters.show_chips(filters)
    st.space("stretch")
    show_actions(picked, ticked or found.answer_ids, show_graded=revealed or bool(ticked))
