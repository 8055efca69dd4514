"""Real users' questions: import a log, and turn the most asked into drafts."""

import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.sourcing.log_groups import show_log
from evalcore.web.sourcing.log_import import import_form
from evalcore.web.visitor import caller
from evalcore.workflows.sourcing import logs

navigation.heading("logs")
if imported := logs.list_logs(caller()):
    show_log(imported)
else:
    st.write(
        t(
            "What your users really ask makes the best test. Import a chat or search log: "
            "rewordings are grouped, and the most asked come first."
        )
    )
    import_form()
