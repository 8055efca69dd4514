import streamlit as st

from evalcore.web import navigation
from evalcore.web.components.streamlit_internals import Container
from evalcore.web.i18n import escape, language, t
from evalcore.web.job_panel import show_jobs
from evalcore.web.notices import done
from evalcore.web.screens import PLACES
from evalcore.web.tasks.doing import show_own_tasks
from evalcore.web.visitor import caller
from evalcore.workflows.admin import example, overview

SHOWN = 5
URGENT = "flagged", "stale"


def show_step(step: overview.Step, key: str, *, leads: bool) -> Container:
    row, place = st.container(horizontal=True, vertical_alignment="center"), PLACES[step.screen][1]
    icon = f":material/{place.icon}:"
    if row.button(
        t(place.title), key, icon=icon, type="primary" if leads else "secondary", width=190
    ):
        navigation.go(step.screen, **step.query)
    row.markdown(t(step.text))
    return row


st.title("Evalcore")
st.caption(
    t("Are the questions sound, and is the judge right? Find out with an hour of an expert's time.")
)

has_tasks = show_own_tasks()
if has_example := example.is_loaded(caller()):
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            t(
                "This workspace holds an **example**: conversations with a made-up company's HR "
                "bot, with verdicts by the local judge. Its sample grades are **a model's**, even "
                "where a screen says “people” or “reviewers”. Try anything on it."
            ),
            width="stretch",
        )
        run_to_grade = example.run_to_grade(language())
        navigation.link("review", t("Try a blind review"), run=run_to_grade, mode="audit")
        if caller().can("admin") and st.button(t("Remove the example"), icon=":material/delete:"):
            done(t(example.remove(caller())))

show_jobs()
summary = overview.stand(caller(), language())

steps = summary.steps[:3]
if stages := summary.stages:
    now = next(each for each in stages if not each.done)
    st.subheader(
        t("Step {n} of {total}, with your own system", n=stages.index(now) + 1, total=len(stages))
    )
    looks = {True: "green-badge[:material/check: {}]", False: "gray-badge[{}]"}
    badges = [
        ("blue-badge[**{}**]" if e is now else looks[e.done and not e.skipped]).format(t(e.title))
        for e in stages
    ]
    st.markdown(" → ".join(f":{each}" for each in badges))
    with show_step(now.step, "stage", leads=not has_tasks):
        if other := now.instead:
            navigation.link(other.screen, t("Or: {text}", text=other.text), **other.query)
    # Whatever else would be suggested is a later stage, unless it is about the example.
    if stages[0].done or not has_example:
        steps = [each for each in steps if each.query.get("show") in URGENT]
if steps:
    st.subheader(t("What to do next"))
elif not (stages or has_tasks):
    st.write(t("There is nothing to review yet. An expert adds the answers."))
for place, step in enumerate(steps):
    show_step(step, f"step_{place}", leads=not (place or has_tasks or stages))
if not (summary.sets or summary.runs):
    st.stop()

left, right = st.columns(2, gap="large")
with left:
    st.subheader(t("Golden questions"))
    for each in summary.sets[:SHOWN]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{escape(each.name)}**", width="stretch")
            for status, label in (
                ("approved", t("{count:,} approved", count=each.approved)),
                ("draft", t("{count:,} to vet", count=each.drafts)),
                ("stale", t("{count:,} stale", count=each.stale)),
            ):
                navigation.count("questions", label, set=each.name, status=status)
            if each.flagged:
                label = t("{count:,} flagged", count=each.flagged)
                navigation.count("questions", label, set=each.name, status="flagged")
    counts = {"sets": len(summary.sets), "documents": summary.documents}
    st.caption(t("Sets: {sets:,}. Source documents: {documents:,}.", **counts))
with right:
    st.subheader(t("Runs"))
    for run in summary.runs[:SHOWN]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container():
                navigation.link("results", f"**{escape(run.name)}**", run=run.name)
            answers = t("{count:,} {count:answer|answers}", count=run.answers)
            navigation.count("answers", answers, run=run.name)
            navigation.count("judge", t("{count:,} judged", count=run.judged), **run.query)
            # The review queue shows what is not graded yet, and Agreement what is.
            reviewed = t("{count:,} reviewed", count=run.graded)
            navigation.count("agreement" if run.graded else "review", reviewed, **run.query)
    if not 0 < len(summary.runs) <= SHOWN:
        st.caption(t("Runs: {count:,}.", count=len(summary.runs)))
