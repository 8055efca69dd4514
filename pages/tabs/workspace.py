import shlex

import streamlit as st

from evalcore.domain import limits
from evalcore.web import navigation
from evalcore.web.display import when
from evalcore.web.i18n import plain, t
from evalcore.web.notices import attempt, done
from evalcore.web.visitor import caller, identify
from evalcore.workflows.admin import archive, backups, daily_backups

navigation.heading("workspace")


def show_backups() -> None:
    daily = daily_backups.standing(caller())
    if daily.failure:
        st.error(
            t(
                "The daily backup failed at {time}. It is tried again every hour. {cause}",
                time=when(daily.failure.at),
                cause=daily.failure.cause,
            ),
            icon=":material/error:",
        )
    if daily.last:
        size = daily.last.size / limits.MEGABYTE
        last = t("Last good backup: {time} ({size:,.0f} MB).", time=when(daily.last.at), size=size)
        (st.info if daily.failure else st.success)(last, icon=":material/history:")
    else:
        st.info(t("This folder has no daily backup yet."), icon=":material/history:")
    st.write(
        t(
            "A backup is one file with all the work saved here, and no keys. The server makes and "
            "checks one a day, and keeps the last {days} days. A folder on another disk is safest.",
            days=daily_backups.DAYS_KEPT,
        )
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.text_input(t("Folder on the server"), str(daily.folder))
        pressed = st.button(t("Back up to this folder"))
        visitor = identify()
        st.download_button(
            t("Download a backup"),
            lambda: backups.back_up(visitor()).content,
            "evalcore-backup.duckdb",
            icon=":material/download:",
            on_click="ignore",
        )
    if pressed:
        with attempt():
            with st.spinner(t("Backing up…")):
                daily_backups.back_up_to(caller(), chosen)
            done(t("Backed up. Daily backups go to this folder."))
    st.caption(t("To go back to a backup, stop the server and run this with its file:"))
    folder, file = caller().workspace.folder, daily.last.path if daily.last else "FILE"
    words = ["evalcore", "--workspace", str(folder), "restore", str(file)]
    st.code(shlex.join(words), language=None, wrap_lines=True)


if caller().can("admin"):
    show_backups()

st.subheader(t("Archive"))
st.write(t("Archiving hides something until you restore it. Nothing is lost."))
kinds: dict[archive.Kind, str] = {"run": t("Runs"), "set": t("Sets"), "document": t("Documents")}
kind = st.segmented_control(
    t("Archive"),
    list(kinds),
    default="run",
    required=True,
    format_func=kinds.__getitem__,
    label_visibility="collapsed",
)


def move(archived: bool, label: str, button: str) -> str | None:
    """Offer the names in use or in the archive, and a button that moves one to the other."""
    names = archive.names(caller(), kind, archived=archived)
    placeholder = plain("Choose one") if names else plain("There are none")
    name = st.selectbox(label, names, None, placeholder=placeholder, key=f"{kind}_{archived}")
    if st.button(button, disabled=name is None) and name:
        with attempt():
            effects = archive.set_archived(caller(), kind, name, archived=not archived)
            restored, moved = t("Restored “{name}”.", name=name), t("Archived “{name}”.", name=name)
            done(" ".join([restored if archived else moved, *map(t, effects)]))
    return name


left, right = st.columns(2, gap="large", border=True)
with left:
    move(False, t("In use"), t("Move to the archive"))
with right:
    chosen = move(True, t("In the archive"), t("Restore from the archive"))
    if chosen and caller().can("admin"):
        with st.popover(t("Purge for good"), icon=":material/delete_forever:"):
            st.warning(
                t(
                    "This deletes “{name}” and all the work saved with it. It cannot be undone.",
                    name=chosen,
                )
            )
            for loss in archive.lost_elsewhere(caller(), kind, chosen):
                st.error(t(loss), icon=":material/warning:")
            if st.button(t("Yes, purge it"), type="primary"):
                with attempt():
                    archive.purge(caller(), kind, chosen)
                    done(t("Purged “{name}”.", name=chosen))
