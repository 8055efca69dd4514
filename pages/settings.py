import streamlit as st

from evalcore.web import navigation
from evalcore.web.accounts import people, tokens
from evalcore.web.i18n import t
from evalcore.web.visitor import caller
from evalcore.workflows.accounts import identity

navigation.heading("accounts")
visitor = caller()
sections = {}
if visitor.can("admin"):
    sections[t("People")] = people.show_accounts
if identity.has_accounts(visitor.workspace):
    sections[t("My password")] = people.show_own_account
if visitor.can("expert"):
    sections[t("API tokens")] = tokens.show_tokens
for tab, show in zip(st.tabs(list(sections)), sections.values(), strict=True):
    with tab:
        show()
