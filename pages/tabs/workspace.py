import shlex

import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import plain, t
from evalcore.web.notices import attempt, done
from evalcore.web.visitor import caller, identify
from evalcore.workflows.admin import archive, backups

navigation.heading("workspace")

if caller().can("admin"):
    st.write(t("A backup is one file with all the work saved here. It holds no keys."))
    visitor = identify()
    st.download_button(
        t("Download a backup"),
        lambda: backups.back_up(visitor()).content,
        "evalcore-backup.duckdb",
        icon=":material/download:",
        on_click="ignore",
    )
    st.caption(
        t("To go back to one, stop the server and run this, with the backup in place of FILE:")
    )
    folder = str(caller().workspace.folder)
    st.code(shlex.join(["evalcore", "--workspace", folder, "restore", "FILE"]), language=None)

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
