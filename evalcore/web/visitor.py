"""Who is at this browser."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from evalcore.domain.errors import InputError
from evalcore.domain.names import checked_name
from evalcore.runtime.caller import Caller, owner
from evalcore.web import host, preferences
from evalcore.web.host import COOKIE
from evalcore.workflows.accounts import identity


def caller() -> Caller:
    """Call this for each action and never keep the result: a session can be revoked at any time."""
    return identify()()


def identify() -> Callable[[], Caller]:
    """Return a function that looks up this browser's caller, later and from any thread."""
    name, email = preferences.get("name") or _first_name(), verified_email()
    issued, person = st.user.get("iat"), subject()
    session = st.context.cookies.get(COOKIE, "")

    def look_up() -> Caller:
        workspace = host.workspace()
        if identity.has_accounts(workspace):
            if email:
                return identity.by_email(
                    workspace, email, issued if isinstance(issued, int | float) else 0, person
                )
            return identity.holder_of(workspace, "session", session)
        try:
            return replace(owner(workspace), name=checked_name(name))
        except InputError:
            return owner(workspace)

    return look_up


def _first_name() -> str:
    """Until there are accounts, each browser gets a name of its own, to keep their work apart."""
    if identity.has_accounts(host.workspace()):
        return ""
    name = identity.name_new_browser(host.workspace())
    preferences.put("name", name)
    return name


def verified_email() -> str | None:
    """The address from single sign-on, unless the provider says that it is unverified."""
    verified = str(st.user.get("email_verified", True)).lower() == "true"
    email = st.user.get("email") if st.user.get("is_logged_in") and verified else None
    return email if isinstance(email, str) else None


def subject() -> str:
    """The provider and its id of this person, which nobody can choose as they can an address."""
    return f"{st.user.get('iss')} {st.user.get('sub')}"
