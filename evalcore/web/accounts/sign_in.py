"""Signing in, and setting a password from a link. Either takes the place of any page."""

import streamlit as st

from evalcore.domain.messages import Message
from evalcore.runtime.caller import Caller
from evalcore.web import host, navigation
from evalcore.web.accounts import sign_in_routes
from evalcore.web.components import mount
from evalcore.web.i18n import plain, t
from evalcore.web.visitor import caller, subject, verified_email
from evalcore.workflows.accounts import accounts, identity

_PROBLEMS = {
    "wrong": Message("That name and password do not match."),
    "throttled": Message("Too many wrong passwords. Wait a few minutes and try again."),
    "short": Message(
        "A password needs at least {count} characters.", count=identity.SHORTEST_PASSWORD
    ),
}


def show(visitor: Caller) -> None:
    with st.columns(3)[1]:
        st.space("large")
        if invitation := st.query_params.get("invitation"):
            _invitation(visitor, invitation)
        else:
            _password()


def sign_out_button() -> None:
    if st.user.get("is_logged_in"):
        st.button(t("Sign out"), on_click=_end_single_sign_on)
    else:
        _form(sign_in_routes.SIGN_OUT, plain("Sign out"))


def _end_single_sign_on() -> None:
    """Deleting the cookie alone would leave this person's other open tabs signed in."""
    if (visitor := caller()).role:
        accounts.end_sessions(visitor, visitor.name)
    st.logout()


def _password() -> None:
    st.title(t("Sign in to Evalcore"))
    if st.user.get("is_logged_in"):
        email = verified_email() or "?"
        cause = identity.why_refused(host.workspace(), email, subject())
        if cause == "ended":
            st.warning(t("Your session has ended. Sign out, and then sign in again."))
        elif cause == "another_person":
            st.warning(
                t(
                    "Another company account has already signed in as {email}. If the address is "
                    "yours, ask an admin to disable your account here and enable it again.",
                    email=email,
                )
            )
        else:
            st.warning(
                t("No account here has the address {email}. Ask an admin for one.", email=email)
            )
        sign_out_button()
        return
    _problem()
    _form(
        sign_in_routes.SIGN_IN,
        plain("Sign in"),
        {"label": plain("Name"), "name": "username", "autocomplete": "username"},
        _password_field(plain("Password"), "current-password"),
    )
    if _has_single_sign_on():
        st.button(t("Sign in with your company account"), on_click=st.login, width="stretch")
    st.caption(t("Forgot your password? An admin can send you a link to set a new one."))


def _invitation(visitor: Caller, secret: str) -> None:
    invited = identity.holder_of(host.workspace(), "invitation", secret)
    if invited.role is None:
        st.warning(t("This link has expired or has been used. Ask an admin for a new one."))
        if visitor.role:
            navigation.link("home")
        else:
            _password()
        return
    st.title(t("Choose your password"))
    if visitor.role and visitor.name != invited.name:
        st.info(
            t(
                "This link is for {invited}. Saving signs you in as them in place of {name}.",
                invited=invited.name,
                name=visitor.name,
            )
        )
    _problem()
    label = plain("Password (at least {count} characters)", count=identity.SHORTEST_PASSWORD)
    _form(
        sign_in_routes.ACCEPT,
        plain("Save and sign in"),
        {"label": plain("Name"), "name": "username", "value": invited.name, "readOnly": True},
        _password_field(label, "new-password"),
        {"name": "invitation", "type": "hidden", "value": secret},
    )


def _problem() -> None:
    if problem := _PROBLEMS.get(st.query_params.get("problem", "")):
        st.error(t(problem))


def _password_field(label: str, autocomplete: str) -> dict[str, object]:
    return {"label": label, "name": "password", "type": "password", "autocomplete": autocomplete}


def _form(action: str, submit: str, *fields: dict[str, object]) -> None:
    mount("post_form", key=action, data={"action": action, "submit": submit, "fields": fields})


def _has_single_sign_on() -> bool:
    try:
        return "auth" in st.secrets
    except FileNotFoundError:
        return False
