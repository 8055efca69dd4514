"""Importing real users' conversations: the files, the choices, and what would be saved."""

from collections.abc import Sequence
from pathlib import PurePath

import streamlit as st
from streamlit.typing import UploadedFile

from evalcore.domain.files import File
from evalcore.domain.jobs import JobStatus
from evalcore.formats import traces
from evalcore.formats.columns import title_of
from evalcore.formats.tables.json_rows import dump
from evalcore.formats.tables.layout import place
from evalcore.web.i18n import escape, paragraph, plain, t
from evalcore.web.transfer.destination import Started, pick_name
from evalcore.web.transfer.saved_rows import show_rows
from evalcore.web.visitor import caller
from evalcore.workflows.runs import run_list
from evalcore.workflows.transfer import import_job, trace_import
from evalcore.workflows.transfer.trace_import import TracePreview
from evalcore.workflows.transfer.trace_reading import Options


def offer_instead(upload: UploadedFile, uploader: str) -> bool:
    """Say so if the file is from a tracing tool. True until the user insists on their own kind."""
    if st.session_state.get("import_glanced", (None,))[0] != upload.file_id:
        tool = traces.tool_of(File(upload.name, upload.getvalue()))
        st.session_state["import_glanced"] = upload.file_id, tool and tool.title
    if not (title := st.session_state["import_glanced"][1]):
        return False
    said = t(
        "This looks like an export from {tool}. Imported as real users' conversations, it keeps "
        "its contexts and ratings, has personal details masked, and makes no draft questions.",
        tool=title,
    )
    st.info(said, icon=":material/forum:")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            t("Import it as conversations"),
            type="primary",
            on_click=lambda: st.session_state.update(
                import_kind="traces", import_handed_over=(uploader, upload)
            ),
        )
        return not st.checkbox(t("Read it as it is"), key=f"import_anyway_{upload.file_id}")


def with_handed_over(uploads: list[UploadedFile], uploader: str) -> list[UploadedFile]:
    """An uploader cannot be given a file, so the one from `offer_instead` is named below it."""
    source, upload = st.session_state.get("import_handed_over", (None, None))
    if source != uploader or any(each.name == upload.name for each in uploads):
        st.session_state.pop("import_handed_over", None)
        return uploads
    st.button(
        escape(upload.name),
        icon=":material/close:",
        help=t("Remove"),
        on_click=lambda: st.session_state.pop("import_handed_over", None),
    )
    return [upload, *uploads]


def ask(uploads: Sequence[UploadedFile]) -> Started:
    files = [File(each.name, each.getvalue()) for each in uploads]
    state = st.session_state
    runs = [each.name for each in run_list.list_runs(caller()) if each.traffic]
    choices = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with choices:
        suggested = PurePath(files[0].name).name.partition(".")[0] or "traffic"
        name = pick_name(t("Into the run"), suggested, runs)
    source = tuple(each.file_id for each in uploads)
    chosen = state.setdefault("traces_chosen", {})
    if chosen.get("source") != source:
        chosen = state["traces_chosen"] = {"source": source, "mapping": {}, "score": None}
    options = Options(
        state.get("traces_mask", True),
        chosen["score"],
        state.get("traces_address") or None,
        dict(chosen["mapping"]),
    )
    if chosen.get("previewed") != (name, options):
        with st.spinner(t("Reading the file…")):
            chosen["preview"] = trace_import.preview(caller(), files, name, options)
        chosen["previewed"] = name, options
        # A choice that fails must stay on the screen, so that it can be put right.
        if not chosen["preview"].problem or chosen["preview"].fields or "offers" not in chosen:
            chosen["offers"] = chosen["preview"]
    found: TracePreview = chosen["preview"]
    offers: TracePreview = chosen["offers"]
    with choices:
        _pick_score(offers, chosen)
        if offers.takes_address or options.address:
            st.text_input(
                t("{tool}'s address, for links to the traces", tool=offers.tool),
                placeholder=offers.address or plain("Paste it from your browser"),
                key="traces_address",
                width=340,
            )
        st.checkbox(t("Mask personal details"), value=True, key="traces_mask")
    job = _confirm(found, files, name, options)
    _show(found)
    _pick_fields(offers, chosen["mapping"], expanded=bool(found.problem))
    return (job, name) if job else None


def _pick_score(offers: TracePreview, chosen: dict[str, object]) -> None:
    if not offers.scores:
        return
    st.session_state["traces_score"] = offers.score if offers.score in offers.scores else ""
    st.selectbox(
        t("The users' rating is the score"),
        [*offers.scores, ""],
        format_func=lambda name: f"{name} ({offers.scores[name]:,})" if name else plain("None"),
        key="traces_score",
        on_change=lambda: chosen.update(score=st.session_state["traces_score"]),
        help=t("Scores that the export says are an evaluator's are not offered."),
        width=240,
    )


def _confirm(
    found: TracePreview, files: list[File], name: str, options: Options
) -> JobStatus | None:
    if found.problem:
        st.error(t(found.problem), icon=":material/error:")
        return None
    label = t("Import {count:,} {count:turn|turns}", count=found.added)
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(
            label if found.added else t("Update the run"), key="import_button", type="primary"
        )
        if found.summary:
            st.caption(t(found.summary), width="content")
    if not pressed:
        return None
    given = name, options.mask, options.score, options.address, options.mapping
    return import_job.start(caller(), trace_import.import_traces, tuple(files), *given)


def _show(found: TracePreview) -> None:
    if found.warnings:
        st.warning("\n\n".join(map(t, found.warnings)), icon=":material/warning:")
    if found.first_rows:
        show_rows(found.first_rows)
    if found.notes:
        st.caption(paragraph(found.notes))
    if found.masking and found.examples:
        with st.expander(t(found.masking), icon=":material/visibility_off:", expanded=True):
            rows = [
                {plain("In the file"): before, plain("As it is saved"): after}
                for before, after in found.examples
            ]
            st.dataframe(rows, hide_index=True, height="content")
    elif found.masking:
        st.caption(t(found.masking))
    if found.losses:
        with st.expander(t("The rows that are left out")):
            rows = [
                {
                    plain("File"): loss.place.file,
                    plain("Row"): str(place(loss.place.line)),
                    plain("Trace"): loss.trace or "",
                    plain("Reason"): plain(loss.reason),
                }
                for loss in found.losses
            ]
            st.dataframe(rows, hide_index=True)


def _pick_fields(offers: TracePreview, mapping: dict[str, str], *, expanded: bool) -> None:
    if not (offers.mappable and offers.fields):
        return

    def choose(held: str) -> None:
        for path in [path for path, old in mapping.items() if old == held]:
            del mapping[path]
        if path := st.session_state[f"traces_field_{held}"]:
            mapping[path] = held

    def with_example(path: str) -> str:
        example = offers.fields.get(path, "")
        return f"{path}　{(example if isinstance(example, str) else dump(example))[:40]}"

    path_of = {held: path for path, held in mapping.items()}
    with st.expander(t("Choose where each field is"), expanded=expanded or bool(mapping)):
        cells = st.columns(3)
        for number, held in enumerate(offers.mappable):
            st.session_state[f"traces_field_{held}"] = path_of.get(held)
            cells[number % 3].selectbox(
                t(title_of(held)),
                list(dict.fromkeys([*offers.fields, *mapping])),
                index=None,
                format_func=with_example,
                placeholder=plain("Found by its name"),
                key=f"traces_field_{held}",
                on_change=choose,
                args=(held,),
            )
