"""Choosing what to judge and by whom, seeing what it will take, and what has been judged."""

from dataclasses import replace

import streamlit as st

from evalcore.domain import limits
from evalcore.domain.collections import Run
from evalcore.models import local
from evalcore.runtime import concurrency
from evalcore.web import navigation
from evalcore.web.i18n import language, plain, t
from evalcore.web.job_panel import show_jobs
from evalcore.web.models.endpoint_picker import pick_endpoint
from evalcore.web.notices import attempt, done
from evalcore.web.pickers import id_in_url
from evalcore.web.visitor import caller
from evalcore.workflows.judging import batch_messages, batches, judges, rubric_list
from evalcore.workflows.judging.batch_messages import Judged
from evalcore.workflows.judging.batches import Batch
from evalcore.workflows.models import endpoints
from evalcore.workflows.review import follow_up
from evalcore.workflows.runs import run_list


def choose(run: Run) -> Batch | None:
    """None until the choices make a batch."""
    saved = endpoints.list_endpoints(caller())
    kinds = {"llm": t("An LLM"), "local": t("The local judge")}
    kind = st.radio(
        t("Who judges"),
        list(kinds),
        index=int(local.available() and (not saved or st.query_params.get("kind") == "local")),
        format_func=kinds.__getitem__,
        captions=[
            t("Rates any rubric, through an endpoint that your team has set up."),
            t("Needs no key, and runs on this computer. It downloads its small models once."),
        ],
    )
    by_llm = kind == "llm"
    endpoint = pick_endpoint(key="judge_endpoint") if by_llm else None
    if by_llm and endpoint is None:
        return None

    rubrics = rubric_list.rubrics_for(caller(), run.name)
    offered = [name for name, each in rubrics.items() if by_llm or each.traits.local_method]
    asked = st.query_params.get("rubric")
    names = st.pills(
        t("Rubrics"),
        offered,
        selection_mode="multi",
        wrap=True,
        default=[asked] if asked in offered else offered[:1],
        format_func=lambda name: t("{text}", text=rubrics[name].words(language()).title),
    )
    known = rubric_list.list_rubrics(caller()).values()
    if left_out := [each for each in known if not each.archived and each.name not in rubrics]:
        titles = ", ".join(each.words(language()).title for each in left_out)
        text = t(
            "Not offered, as this run has no golden answers or no contexts for them: {names}.",
            names=titles,
        )
        st.caption(text)
    sample, selection = _part_to_judge(run)
    against = _second_run(run) if any(rubrics[name].scale == "pair" for name in names) else None

    with st.expander(t("More settings")):
        default = saved[endpoint].model if endpoint else "local"
        name = st.text_input(t("The judge's name in reports"), placeholder=default).strip()
        limit, per_minute = judges.CONCURRENCY, None
        if endpoint:
            left, right = st.columns(2)
            limit = left.number_input(t("Calls at a time"), 1, concurrency.MOST, limit)
            usual = saved[endpoint].per_minute
            per_minute = right.number_input(
                t("Most calls a minute"),
                min_value=1,
                value=None,
                placeholder=f"{usual:g}" if usual else plain("No limit"),
            )
    batch = Batch(run.name, endpoint, tuple(names), name or None, against, limit, per_minute)
    return replace(batch, sample=sample, selection=selection)


def _part_to_judge(run: Run) -> tuple[int | None, int | None]:
    """The size of a random sample, or the id of a selection, or neither for the whole run."""
    selection = id_in_url("selection")
    if st.session_state.setdefault(f"run_of_selection_{selection}", run.id) != run.id:
        selection = None
    size = batches.sample_size(caller(), run.name)
    parts = {"picked": t("The answers that you selected")} if selection else {}
    parts |= {"all": t("Every answer"), "sample": t("A random sample")}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        part = st.segmented_control(
            t("Which answers"),
            parts,
            default="picked" if selection else "sample" if run.traffic or size else "all",
            format_func=parts.__getitem__,
            required=True,
        )
        if part != "sample":
            return None, selection if part == "picked" else None
        hint = t("400 answers give the pass rate to within 5 points, however large the run is.")
        return st.number_input(
            t("How many"), 2, limits.ROWS, max(size or 400, 2), 100, help=hint, width=150
        ), None


def show_outdated(run: Run) -> None:
    if count := follow_up.outdated_count(caller(), run.name):
        text = t(
            "Questions whose wording or golden answer has changed since this run: {count:,}. "
            "It is still rated on the old ones. If you switch, their answers need new verdicts "
            "and grades.",
            count=count,
        )
        st.info(text, icon=":material/update:")
        st.markdown(t(follow_up.catch_up_loss(caller(), run.name)))
        if st.button(t("Rate it on the present questions")):
            done(t(follow_up.catch_up(caller(), run.name)))


def show_start(batch: Batch | None) -> None:
    if batch:
        with st.container(border=True), attempt():
            batch = replace(batch, new_prompt=st.session_state.get("new_prompt", False))
            preview = batches.preview(caller(), batch)
            st.markdown("  \n".join(map(t, preview.messages)))
            if preview.has_old_prompt:
                st.caption(
                    t(
                        "This model keeps the built-in prompt that it has used here so far. The "
                        "new one asks for sentences by number, so its replies are shorter."
                    )
                )
                st.checkbox(t("Use the new prompt"), key="new_prompt")
            for warning in preview.warnings:
                st.warning(t(warning), icon=":material/warning:")
            if st.button(t("Start judging"), type="primary", disabled=not preview.pending):
                batches.start(caller(), batch)
                st.rerun()
    show_jobs("judge")


def show_judged(run: Run) -> None:
    judged = batch_messages.judged_so_far(caller(), run.name)
    if judged:
        st.markdown(f"**{t('Judged so far')}**")
    for in_reports, *others in judged.values():
        _version(run, in_reports, in_reports=True)
        for each in others:
            _version(run, each, in_reports=False)


def _version(run: Run, judged: Judged, *, in_reports: bool) -> None:
    version = judged.version
    with st.container(border=True, gap="xsmall"):
        for summary, *details in judged.outcomes:
            st.markdown(t(summary))
            if details:
                st.caption("  \n".join(map(t, details)))
        with st.container(horizontal=True, vertical_alignment="center"):
            if not judged.has_scores:
                st.badge(t("Scored nothing"), icon=":material/error:", color="red")
            elif in_reports:
                st.badge(t("Used in reports"), icon=":material/analytics:")
            else:
                st.button(
                    t("Use in reports"),
                    key=f"report_{version.id}",
                    on_click=batches.use_in_reports,
                    args=(caller(), run.name, version.id),
                )
            navigation.link("review", run=run.name, rubric=version.rubric, judge=version.reference)


def _second_run(run: Run) -> str | None:
    others = [each.name for each in run_list.list_runs(caller()) if each.id != run.id]
    asked = st.query_params.get("against", "")
    return st.selectbox(
        t("Compare with"),
        others,
        index=others.index(asked) if asked in others else None,
        placeholder=plain("Choose a run, unless this one's rows hold two answers"),
    )
