"""The runs so far, with what each was made with, and resuming those that are unfinished."""

from typing import Any

import streamlit as st
from markupsafe import Markup

from evalcore.domain.collections import Run, RunProgress
from evalcore.web.i18n import plain, t
from evalcore.web.notices import attempt
from evalcore.web.runs.new_run import METHODS
from evalcore.web.tables import link, noted, table
from evalcore.web.visitor import caller
from evalcore.workflows.reports.excerpts import shortened
from evalcore.workflows.runs import run_list, systems

_MOST_OFFERED = 3


def offer_resuming() -> None:
    """Runs whose only gaps have failed twice are folded away, as asking again seldom helps."""
    unfinished = [
        (run, progress)
        for run, progress in run_list.list_progress(caller())
        if (progress.unasked or progress.retryable) and systems.can_resume(caller(), run.config)
    ]
    hopeful = [(run, at) for run, at in unfinished if at.unasked or at.retryable > at.failed_again]
    offered = hopeful[:_MOST_OFFERED]
    for run, progress in offered:
        left = progress.unasked + progress.retryable
        _resume(t("Resume “{name}”: {left:,} to ask", name=run.name, left=left), run, progress)
    if others := [each for each in unfinished if each not in offered]:
        with st.expander(t("Other runs with unanswered questions"), type="compact"):
            for run, progress in others:
                _resume(t("Ask “{name}” again", name=run.name), run, progress)
                if progress.failed_again:
                    st.caption(
                        t(
                            "{count:,} failed again when retried. The last error: {error}",
                            count=progress.failed_again,
                            error=progress.last_error,
                        )
                    )


def _resume(label: str, run: Run, progress: RunProgress) -> None:
    if st.button(label, key=f"resume_{run.id}", icon=":material/resume:"):
        with attempt():
            version = f"{progress.set_name}@{progress.version}"
            systems.start_run(caller(), run.name, version, run.config)
            st.rerun()


def list_runs() -> None:
    rows = [
        [
            noted(link(run.name, "results", run=run.name), f"{run.created:%Y-%m-%d}"),
            noted(_asked(run, done), _system(run.config)),
            _progress(done),
            Markup('<span style="white-space: nowrap">{}{}</span>').format(
                link(plain("Judge answers"), "judge", run=run.name),
                link(plain("Compare runs"), "compare", run=run.name),
            ),
        ]
        for run, done in run_list.list_progress(caller())
    ]
    if rows:
        table([plain("Run"), plain("Set and system"), plain("Answered"), ""], rows)
    else:
        st.caption(t("Your runs will be listed here."))


def _asked(run: Run, progress: RunProgress) -> str:
    if run.traffic:
        return plain("Real users' conversations")
    return progress.set_name + (f"@{progress.version}" if progress.version else "")


def _progress(progress: RunProgress) -> str:
    total = progress.answers + progress.unasked
    failed = plain("{count:,} failed", count=progress.errors) if progress.errors else ""
    return noted(f"{progress.answers - progress.errors:,} / {total:,}", failed)


def _system(config: dict[str, Any]) -> str:
    if not config:
        return plain("Imported")
    if config.get("kind") == "baseline" and config.get("method") in METHODS:
        parts = [
            plain(METHODS[config["method"]]),
            plain(
                "chunks of {size}, overlap {overlap}, top {k}",
                size=config.get("chunk_size"),
                overlap=config.get("overlap"),
                k=config.get("top_k"),
            ),
            config.get("rerank") and plain("Rerank"),
            config.get("model"),
        ]
    else:
        parts = [config.get(name) for name in ("kind", "name", "function", "model", "url")]
    return shortened(" · ".join(str(part) for part in parts if part))
