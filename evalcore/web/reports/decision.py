"""The answer to "is it better?", with the one button that takes it further."""

import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import paragraph, t
from evalcore.web.notices import attempt
from evalcore.web.visitor import caller
from evalcore.workflows.reports.comparison import Comparison
from evalcore.workflows.reports.decision import Decision
from evalcore.workflows.review.paired_audits import draw_paired_audit

SIGNS = {"better": ":green[▲] ", "worse": ":red[▼] ", "unknown": ""}


def headline(decision: Decision) -> None:
    st.subheader(SIGNS[decision.answer] + t(decision.sentence), anchor=False)
    if decision.others:
        st.write(paragraph(decision.others))


def next_step(comparison: Comparison, decision: Decision, judge: str | None = None) -> None:
    """Drawing leads straight to the grading, or to a task that asks others for it."""
    if decision.next_step is None:
        return
    runs, audit = (comparison.new, comparison.base), comparison.audits.get(decision.rubric)
    query = {"run": runs[0], "against": runs[1], "mode": "paired", "rubric": decision.rubric}
    to_give = {"new": "audit", "run": runs[0], "against": runs[1], "rubric": decision.rubric}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(t(decision.next_step), width="content")
        if decision.is_open and st.button(t("Grade them"), type="primary"):
            navigation.go("review", **query)
        if decision.is_open:
            navigation.link("tasks", t("Give to someone"), **to_give)
        if decision.draw is None or not caller().can("expert"):
            return
        # The key names what was on screen, so a click is lost if someone else has drawn since.
        seen = audit.drawn if audit else 0
        label = t("Draw {n:,} {n:question|questions}", n=decision.draw)
        is_advised = not decision.by_people or bool(audit and audit.more)
        key = f"draw/{runs}/{decision.rubric}/{seen}"
        clicked = st.button(label, key=key, type="primary" if is_advised else "secondary")
        for_others = st.button(t("Give to someone"), key=f"give/{key}")
    if clicked or for_others:
        with attempt():
            draw_paired_audit(caller(), *runs, decision.draw, decision.rubric, None, judge, seen)
            if for_others:
                navigation.go("tasks", **to_give)
            navigation.go("review", **query)
