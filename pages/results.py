import streamlit as st

from evalcore.domain.messages import Message
from evalcore.web import navigation
from evalcore.web.i18n import language, paragraph, t
from evalcore.web.pickers import note_sample_grades, nothing_yet, pick_run
from evalcore.web.reports import results
from evalcore.web.reports.choices import await_scores, pick_base, pick_lens, pick_view
from evalcore.web.reports.one_page import show, show_headline
from evalcore.web.tables import rubric_titles
from evalcore.web.visitor import caller, identify
from evalcore.workflows.reports import wording
from evalcore.workflows.reports.answer_table import contents_of
from evalcore.workflows.reports.coverage import sources
from evalcore.workflows.reports.html_report import html_report
from evalcore.workflows.reports.one_page import headline, one_page
from evalcore.workflows.reports.report import report_run
from evalcore.workflows.reports.trend import usual_baseline

if st.query_params.get("view") == "worst":  # That list is now the table of answers.
    kept = {name: value for name, value in st.query_params.items() if name != "view"}
    navigation.go("answers", **{"of": "#"} | kept)

bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    st.title(t("Results"))
    run = pick_run()
base = pick_base(bar, run, usual) if (usual := usual_baseline(caller(), run.name)) else None
with bar:
    lens = pick_lens(run)
# On a large run, the headline is known long before the rest.
switch, top = st.container(), st.empty()
if st.query_params.get("view", "overview") == "overview":
    show_headline(top, headline(caller(), run.name, language(), lens.judge))
await_scores([run, base] if base else [run], lens.k)
report = report_run(caller(), run.name, [lens.k], judge=lens.judge)
if not report.answers:
    nothing_yet(t("This run has no answers yet."), "runs")
look_up, written_in, baseline = identify(), language(), base.name if base else None
bar.download_button(
    t("Download the report"),
    lambda: html_report(look_up(), run.name, written_in, [lens.k], None, lens.judge, baseline),
    "evalcore-report.html",
    "text/html",
    help=t("One HTML file, for people with no access to the app. It shows the worst answers."),
    on_click="ignore",
    icon=":material/download:",
)

views = {
    "overview": Message("Overview"),
    "groups": Message("By category, difficulty and document"),
}
if report.metrics and contents_of(caller(), run.name).has_times:
    views["weeks"] = wording.DIMENSIONS["week"]
if report.key_points:
    views["points"] = wording.LABELS["points"]
if report.rating_correlation or report.rating_agreement:
    views["ratings"] = wording.LABELS["ratings"]
with switch:
    view = pick_view(views)
warnings = wording.warnings(report, rubric_titles())
if view == "overview":
    summary = one_page(caller(), run.name, baseline, written_in, lens.k, lens.judge)
    show_headline(top, summary.good)
    show(summary, lens.judge)
    warnings = list(dict.fromkeys(warnings + summary.cautions))
else:
    st.caption(paragraph(sources(report.coverage, rubric_titles())))
    note_sample_grades(run)
if warnings:
    st.warning("  \n".join(map(t, warnings)), icon=":material/warning:")
match view:
    case "overview":
        st.subheader(t(wording.LABELS["detail"]), anchor=False)
        results.overview(report, lens)
    case "groups":
        results.breakdown(report, lens)
    case "weeks":
        results.weeks(report, lens)
    case "points" if report.key_points:
        results.missed_points(report, report.key_points)
    case "ratings":
        results.ratings(report)
