"""Progress and results of background jobs, whichever tab or command started them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import streamlit as st

from evalcore.domain.jobs import JobStatus
from evalcore.runtime import jobs
from evalcore.web.i18n import t
from evalcore.web.notices import attempt
from evalcore.web.visitor import caller
from evalcore.workflows.transfer import import_job

_ENDED = "jobs_ended_before_page"


def begin_page() -> None:
    st.session_state[_ENDED] = {job.id for job in jobs.recent(caller()) if job.state != "running"}


def recent_jobs(kind: str | None = None) -> list[JobStatus]:
    """Newest first. One that ended while the page was being drawn still counts as running.

    The page may have read only a part of that job's results, and must not show them as the whole.
    """
    ended = st.session_state[_ENDED]
    recent = jobs.recent(caller(), kind)
    return [job if job.id in ended else replace(job, state="running") for job in recent]


def show_jobs(kind: str | None = None, *, successes: bool = True) -> bool:
    """Show the running jobs of a kind, else how this visitor's last one ended. True while any runs.

    Call it after the button that starts one. When a job ends, the whole page is drawn again.
    Turn `successes` off where the page shows that there is work left, so a tick would be untrue.
    """
    recent = recent_jobs(kind)
    if running := [job.id for job in recent if job.state == "running"]:
        _watch(running, count())
    last = next((job for job in recent if job.author == caller().name), None)
    if kind and last and not running and (successes or last.state != "done" or last.failed):
        _outcome(last)
    return bool(running)


@st.fragment(run_every=0.7)
def _watch(job_ids: list[str], looks: Iterator[int]) -> None:
    # The first look is a part of the page, and to start again there would drop a click below it.
    visitor, is_first = caller(), next(looks) == 0
    for job in (jobs.status(visitor, job_id) for job_id in job_ids):
        if job.state != "running" and not is_first:
            st.rerun()
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            figures = f" · {job.done:,} / {job.total:,}" if job.total else ""
            st.progress(
                min(job.done / job.total, 1.0) if job.total else 0.0, t(job.title) + figures
            )
            if job.stopping:
                st.markdown(f":material/hourglass_top: {t('Stopping…')}", width="content")
            elif visitor.can("expert"):
                st.button(t("Stop"), key=f"stop_{job.id}", on_click=_stop, args=(job.id,))


def _stop(job_id: str) -> None:
    with attempt():
        jobs.cancel(caller(), job_id)


def _outcome(job: JobStatus) -> None:
    lines = list(map(t, job.messages))
    if job.failed:
        lines.insert(0, t("{failed:,} of {done:,} failed.", failed=job.failed, done=job.done))
    # The title names the job, because the screen may show another run or set by now.
    if job.state == "cancelled":
        show, icon, heading = st.info, "pause", t("Stopped: {title}", title=job.title)
        if job.kind != import_job.KIND:
            lines.append(t("Stopped. What was done is saved; start again to do the rest."))
    elif job.state != "done" or job.failed == job.done > 0:
        show, icon, heading = st.error, "error", t("Failed: {title}", title=job.title)
    elif job.failed:
        show, icon, heading = st.warning, "warning", t("Partly done: {title}", title=job.title)
    else:
        show, icon, heading = st.success, "check", t("Done: {title}", title=job.title)
    if job.failed and job.state != "cancelled":
        lines.append(t("Put the cause right, then start it again. What succeeded is kept."))
    show("\n\n".join([f"**{heading}**", *lines]), icon=f":material/{icon}:")
