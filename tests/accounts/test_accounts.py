import time
import tomllib
from datetime import timedelta

import pytest
from packaging.requirements import Requirement

from evalcore.bundle import ROOT
from evalcore.domain.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from evalcore.workflows.accounts import accounts, identity
from evalcore.workflows.accounts.identity import Throttle, ThrottledError, holder_of
from evalcore.workflows.admin import backups

PASSWORD = "正确的 horse battery"


def join(admin, name, role, email=None):
    """Add an account, accept its invitation, and return the session."""
    invitation = accounts.add_account(admin, name, role, email).partition("=")[2]
    return identity.accept_invitation(admin.workspace, Throttle(), invitation, PASSWORD)


@pytest.fixture
def session(admin):
    accounts.add_account(admin, admin.name, "admin")
    return join(admin, "Expert-1", "expert", "Expert@Example.com")


def change(admin, name, role, email, disabled):
    [seen] = (each for each in accounts.list_accounts(admin) if each.name == name)
    accounts.change_account(admin, seen, role, email, disabled)


def role_of(admin, kind, secret):
    return holder_of(admin.workspace, kind, secret).role


def test_there_is_always_an_active_admin(admin):
    with pytest.raises(InputError, match="active admin"):
        accounts.add_account(admin, "reviewer-1", "reviewer")
    assert not identity.has_accounts(admin.workspace)
    accounts.add_account(admin, "admin-1", "admin")
    for role, disabled in (("expert", False), ("admin", True)):
        with pytest.raises(InputError, match="active admin"):
            change(admin, "admin-1", role, None, disabled)


def test_names_and_addresses_are_unique_whatever_their_case(admin, session):
    with pytest.raises(InputError, match="already an account"):
        accounts.add_account(admin, "expert-1", "reviewer")
    with pytest.raises(InputError, match="Another account"):
        accounts.add_account(admin, "expert-2", "reviewer", "EXPERT@example.com")
    assert (
        identity.by_email(admin.workspace, "expert@EXAMPLE.com", time.time() + 1, "idp 1").name
        == "Expert-1"
    )
    assert identity.by_email(admin.workspace, "other@example.com", 0, "idp 1").role is None


def test_a_reset_link_works_once_and_ends_older_sessions_and_links(admin, session):
    older, link = (accounts.invite(admin, "expert-1").partition("=")[2] for _ in range(2))
    with pytest.raises(InputError, match="at least 10"):
        identity.accept_invitation(admin.workspace, Throttle(), link, "short")
    fresh = identity.accept_invitation(admin.workspace, Throttle(), link, "another password")
    assert (role_of(admin, "session", session), role_of(admin, "session", fresh)) == (
        None,
        "expert",
    )
    for spent in (older, link):
        with pytest.raises(ForbiddenError, match="expired"):
            identity.accept_invitation(admin.workspace, Throttle(), spent, "a third password")


def test_a_session_expires(admin, monkeypatch):
    monkeypatch.setitem(identity.LIFETIMES, "session", timedelta(seconds=-1))
    assert role_of(admin, "session", join(admin, "admin-1", "admin")) is None


def test_a_secret_serves_only_as_its_own_kind(admin, session):
    link = accounts.invite(admin, "expert-1").partition("=")[2]
    assert role_of(admin, "token", session) is None
    assert role_of(admin, "session", link) is None


def test_wrong_passwords_are_throttled_and_then_forgiven(admin, session, monkeypatch):
    throttle, clock = Throttle(), [1000.0]
    monkeypatch.setattr(identity.time, "monotonic", lambda: clock[0])
    for _ in range(5):
        with pytest.raises(ForbiddenError, match="do not match"):
            identity.sign_in(admin.workspace, throttle, "expert-1", "a wrong guess")
    with pytest.raises(ThrottledError):
        identity.sign_in(admin.workspace, throttle, "EXPERT-1", PASSWORD)
    clock[0] += 31
    for _ in range(2):
        fresh = identity.sign_in(admin.workspace, throttle, "expert-1", PASSWORD)
        assert holder_of(admin.workspace, "session", fresh).name == "Expert-1"


@pytest.mark.parametrize("name", ["nobody", "admin-1"])
def test_no_password_opens_an_account_that_has_none(admin, session, name):
    with pytest.raises(ForbiddenError, match="do not match"):
        identity.sign_in(admin.workspace, Throttle(), name, "")


def test_sessions_and_tokens_follow_their_account(admin, session):
    expert = holder_of(admin.workspace, "session", session)
    with pytest.raises(ForbiddenError):
        accounts.add_token(expert, "too much", "admin")
    token = accounts.add_token(expert, "ci")
    change(admin, expert.name, "reviewer", None, disabled=False)
    assert role_of(admin, "session", session) == role_of(admin, "token", token) == "reviewer"
    change(admin, expert.name, "expert", None, disabled=True)
    assert role_of(admin, "session", session) is role_of(admin, "token", token) is None
    with pytest.raises(ForbiddenError):
        identity.sign_in(admin.workspace, Throttle(), expert.name, PASSWORD)


def test_only_an_admin_revokes_what_is_another_persons(admin, session):
    expert = holder_of(admin.workspace, "session", session)
    token = accounts.add_token(admin, "production")
    (listed,) = accounts.list_tokens(admin)
    with pytest.raises(NotFoundError):
        accounts.revoke_token(expert, listed.id)
    with pytest.raises(ForbiddenError):
        accounts.end_sessions(expert, admin.name)
    accounts.revoke_token(admin, listed.id)
    accounts.end_sessions(admin, expert.name)
    assert role_of(admin, "token", token) is role_of(admin, "session", session) is None


def test_changing_a_password_takes_the_old_one(admin, session):
    expert = holder_of(admin.workspace, "session", session)
    with pytest.raises(ForbiddenError, match="current password"):
        accounts.change_password(expert, "a wrong guess", "another password")
    accounts.change_password(expert, PASSWORD, "another password")
    assert role_of(admin, "session", session) is None
    assert identity.sign_in(admin.workspace, Throttle(), expert.name, "another password")


def test_no_secret_is_saved(admin, session):
    token = accounts.add_token(admin, "ci")
    with admin.db.read() as sql:
        saved = str(sql.rows("FROM accounts") + sql.rows("FROM credentials"))
    assert "$argon2id$" in saved
    for secret in (PASSWORD, session, token):
        assert secret not in saved
        assert secret.encode() not in backups.back_up(admin).content


def test_enabling_an_account_again_revives_nothing(admin, session):
    expert, before = holder_of(admin.workspace, "session", session), time.time()
    token, link = accounts.add_token(expert, "ci"), accounts.invite(admin, expert.name)
    assert (
        identity.by_email(admin.workspace, "expert@example.com", before, "idp 1").role == "expert"
    )
    change(admin, expert.name, "expert", "expert@example.com", disabled=True)
    with pytest.raises(InputError, match="Enable the account first"):
        accounts.invite(admin, expert.name)
    change(admin, expert.name, "expert", "expert@example.com", disabled=False)

    secrets = {"session": session, "token": token, "invitation": link.partition("=")[2]}
    assert [role_of(admin, kind, secret) for kind, secret in secrets.items()] == [None] * 3
    assert identity.by_email(admin.workspace, "expert@example.com", before, "idp 1").role is None
    fresh = identity.sign_in(admin.workspace, Throttle(), expert.name, PASSWORD)
    assert role_of(admin, "session", fresh) == "expert"


def test_a_reset_clears_the_delay(admin, session):
    throttle = Throttle()
    for _ in range(6):
        with pytest.raises(ForbiddenError):
            identity.sign_in(admin.workspace, throttle, "expert-1", "a wrong guess")
    link = accounts.invite(admin, "expert-1").partition("=")[2]
    identity.accept_invitation(admin.workspace, throttle, link, "another password")
    assert identity.sign_in(admin.workspace, throttle, "expert-1", "another password")


@pytest.mark.parametrize(("role", "disabled"), [("admin", True), ("expert", False)])
def test_the_only_admin_who_can_sign_in_cannot_step_down(admin, role, disabled):
    join(admin, admin.name, "admin")
    link = accounts.add_account(admin, "admin-2", "admin", "never-used@example.com")
    with pytest.raises(InputError, match="lock everyone out"):
        change(admin, admin.name, role, None, disabled)
    identity.accept_invitation(admin.workspace, Throttle(), link.partition("=")[2], PASSWORD)
    change(admin, admin.name, role, None, disabled)


def test_a_form_from_before_an_account_was_disabled_does_not_enable_it(admin, session):
    _, seen = accounts.list_accounts(admin)
    accounts.change_account(admin, seen, "expert", seen.email, disabled=True)
    with pytest.raises(ConflictError):
        accounts.change_account(admin, seen, "reviewer", seen.email, disabled=False)
    assert accounts.list_accounts(admin)[1].disabled


@pytest.mark.usefixtures("session")
def test_single_sign_on_binds_an_account_to_its_first_subject(admin):
    def role(subject):
        return identity.by_email(
            admin.workspace, "expert@example.com", time.time() + 1, subject
        ).role

    assert [role(each) for each in ("idp 1", "idp 2", "idp 1")] == ["expert", None, "expert"]
    change(admin, "Expert-1", "reviewer", "expert@example.com", disabled=False)
    assert role("idp 2") is None
    for disabled in (True, False):
        change(admin, "Expert-1", "expert", "expert@example.com", disabled=disabled)
    assert [role("idp 2"), role("idp 1")] == ["expert", None]


def test_no_release_of_authlib_that_needs_httpx_is_allowed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (authlib,) = (r for r in map(Requirement, project["dependencies"]) if r.name == "authlib")
    assert list(authlib.specifier.filter(["1.7.2", "1.8.0"])) == ["1.8.0"]
