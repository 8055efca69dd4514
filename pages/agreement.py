import streamlit as st

from evalcore.domain.reviews import Basis
from evalcore.web import navigation
from evalcore.web.agreement import report_card
from evalcore.web.agreement.true_rate import true_rate
from evalcore.web.i18n import t
from evalcore.web.pickers import in_url, note_sample_grades
from evalcore.web.review.run_picker import pick_run_and_rubric
from evalcore.web.visitor import caller
from evalcore.workflows.agreement import sentences
from evalcore.workflows.agreement.report_card import measure_agreement

bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    st.title(t("Agreement"))
    picked = pick_run_and_rubric()

names: dict[Basis, str] = {"blind": t("Blind"), "assisted": t("With a verdict in view")}
asked = next((basis for basis in names if basis == st.query_params.get("basis")), None)
report = measure_agreement(caller(), picked.run.name, picked.rubric.name, picked.judge, asked)
if asked or all(each.accuracy.n for each in report.by_basis.values()):
    start = in_url("basis", report.basis)
    bar.segmented_control(t("Grades"), names, format_func=names.__getitem__, required=True, **start)

st.subheader(t(sentences.headline(report)), anchor=False)
note_sample_grades(picked.run)
if not report.n and not report.humans.accuracy.n:
    st.caption(t("Judge the run, and grade some of its answers. The figures then appear here."))
    with st.container(horizontal=True):
        navigation.link("review", **picked.query)
        navigation.link("judge", run=report.run, rubric=report.rubric)
    if report.pass_rate:
        true_rate(report.pass_rate)
    st.stop()

judged_by = [t("Judged by {judges}.", judges=report.judge)] if report.judge else []
st.caption(" ".join([*judged_by, *map(t, sentences.caveats(report))]))
if report.unresolved or report.conclusion.tied:
    navigation.link("adjudicate", t("Settle the ties"), run=report.run, rubric=report.rubric)
if report.judge:
    report_card.conclusion(report, picked)
report_card.side_by_side(report)
if report.points:
    report_card.ticks(report.points[report.basis])

left, right = st.columns(2, gap="large")
if report.n:
    with left:
        report_card.confusion(report, picked)
if picked.rubric.passes:
    with right if report.n else left:
        st.subheader(t("The true pass rate, on this rubric alone"), anchor=False)
        if report.pass_rate:
            true_rate(report.pass_rate)
        else:
            st.write(t("Grade a random sample blind, and it corrects the judge's pass rate."))
            navigation.link("review", t("Start an audit"), **picked.query, mode="audit")
if report.n:
    report_card.weak_spots(report, picked)
with st.expander(t("Details: every statistic, and your bar")):
    report_card.details(report)
