import streamlit as st

from evalcore.domain.messages import Message
from evalcore.web.i18n import escape, language, paragraph, t
from evalcore.web.notices import attempt, done
from evalcore.web.pickers import note_sample_grades, pick, pick_run
from evalcore.web.reports import comparison as views
from evalcore.web.reports import decision
from evalcore.web.reports.choices import await_scores, pick_base, pick_lens, pick_view
from evalcore.web.reports.trend import trend
from evalcore.web.tables import rubric_titles
from evalcore.web.visitor import caller, identify
from evalcore.workflows.reports import comparison_wording, wording
from evalcore.workflows.reports.coverage import sources
from evalcore.workflows.reports.decision import decide, rubrics_of
from evalcore.workflows.reports.html_report import html_report
from evalcore.workflows.reports.report import compare_runs
from evalcore.workflows.reports.trend import pin_baseline, pinned_baseline

bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    st.title(t("Compare runs"))
    new = pick_run()
pinned = pinned_baseline(caller(), new.set_id)
base = pick_base(bar, new, pinned)
with bar:
    lens = pick_lens(new, base)
    pin = st.button(
        t("Pinned") if base == pinned else t("Pin the baseline"),
        help=t("Other runs of this set are compared with the pinned one first."),
        icon=":material/keep:",
        disabled=base == pinned or not caller().can("expert"),
    )
# A click reruns the page, which reads the pin afresh, so the one that was on screen is kept aside.
seen = st.session_state.get("pin_shown", "")
st.session_state["pin_shown"] = pinned.name if pinned else ""
if pin:
    with attempt():
        pin_baseline(caller(), new.set_id, base.name, seen)
        done(t("“{name}” is the baseline now.", name=base.name))

await_scores([base, new], lens.k)
comparison = compare_runs(
    caller(), base.name, new.name, [lens.k], None, lens.judge, where_rated=True
)
titles, rubrics = rubric_titles(), rubrics_of(comparison)
with bar:
    rubric = pick("rubric", t("Rubric"), rubrics, titles.__getitem__) if len(rubrics) > 1 else None
    look_up, written_in = identify(), language()
    st.download_button(
        t("Download"),
        lambda: html_report(look_up(), new.name, written_in, [lens.k], None, lens.judge, base.name),
        "evalcore-comparison.html",
        "text/html",
        help=t("One HTML file, for people with no access to the app. It shows the worst answers."),
        on_click="ignore",
        icon=":material/download:",
    )
decided = decide(comparison, titles, rubric)
decision.headline(decided)
decision.next_step(comparison, decided, lens.judge)
note_sample_grades(base, new)
for name, coverage in comparison.coverage.items():
    if judges := sources(coverage, titles):
        st.caption(f"**{escape(name)}** · {paragraph(judges)}")
if cautions := comparison_wording.differences(comparison, titles):
    st.warning(paragraph(cautions), icon=":material/warning:")

match pick_view(
    {
        "metrics": Message("Every metric"),
        "categories": wording.DIMENSIONS["category"],
        "flips": Message("Answers that changed"),
        "trend": Message("Trend"),
    }
):
    case "metrics":
        views.differences(comparison, lens)
    case "categories":
        views.categories(comparison, lens)
    case "flips":
        views.flips(comparison)
    case _:
        trend(base, new, lens)
