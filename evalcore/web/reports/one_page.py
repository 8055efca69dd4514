"""The five answers that Results opens with."""

from collections.abc import Sequence

import streamlit as st

from evalcore.domain.messages import Message
from evalcore.web import navigation
from evalcore.web.components.streamlit_internals import Container
from evalcore.web.i18n import paragraph, t
from evalcore.web.reports import decision
from evalcore.web.screens import PLACES
from evalcore.web.visitor import caller
from evalcore.workflows.reports.next_steps import Step
from evalcore.workflows.reports.one_page import HEADINGS, OnePage


def show_headline(place: Container, good: Sequence[Message]) -> None:
    if good:
        with place.container(), _section("good"):
            st.markdown(f"**{t(good[0])}** {paragraph(good[1:])}")


def show(page: OnePage, judge: str | None) -> None:
    """All but the headline."""
    with _section("better"), st.container(horizontal=True, vertical_alignment="center"):
        sign = decision.SIGNS[page.decision.answer] if page.decision else ""
        st.markdown(sign + paragraph(page.better), width="stretch")
        if page.comparison:
            navigation.link("compare", run=page.comparison.new, base=page.comparison.base)
    with _section("trust"), st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("  \n".join(map(t, page.trust)), width="stretch")
        if page.report.judges:
            navigation.link("agreement", run=page.report.run)
    with _section("causes"):
        for each in page.causes:
            name, about = st.columns([2, 9], gap="xsmall")
            with name:
                navigation.link("answers", f"**{t(each.title)}**", **each.query)
            said = paragraph(filter(None, (each.extent, each.advice)))
            about.markdown(f"{said}  \n:small[:gray[{t(each.example)}]]")
        if not page.causes:
            st.markdown(t("No answer is known to have failed."))
    with _section("next"):
        if page.comparison and page.decision:
            decision.next_step(page.comparison, page.decision, judge)
        has_button = bool(page.decision and page.decision.next_step)
        if page.step:
            _step(page.step, leads=not has_button)
        elif not has_button:
            st.markdown(t(page.next_steps[0]))


def _section(name: str) -> Container:
    title, body = st.columns([1, 7], gap="xsmall")
    title.caption(f"**{t(HEADINGS[name])}**")
    return body.container(gap="xsmall")


def _step(step: Step, *, leads: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(t(step.text), width="content")
        may_open = caller().can(PLACES[step.screen][1].role)
        if may_open and st.button(t(step.button), type="primary" if leads else "secondary"):
            navigation.go(step.screen, **step.query)
