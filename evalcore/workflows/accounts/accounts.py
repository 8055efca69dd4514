"""Accounts, passwords, sessions and API tokens, as their owners and admins manage them."""

from evalcore.domain.accounts import Account, Credential
from evalcore.domain.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from evalcore.domain.names import checked_name
from evalcore.domain.roles import Role
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import accounts
from evalcore.store.sql import Sql
from evalcore.workflows.accounts import identity


@workflow("admin")
def list_accounts(caller: Caller) -> list[Account]:
    with caller.db.read() as sql:
        return accounts.listed(sql)


@workflow("admin", route="accounts/add")
def add_account(caller: Caller, name: str, role: Role, email: str | None = None) -> str:
    """Add an account, and return the path of the link with which its owner sets a password."""
    name = checked_name(name)
    with caller.db.write() as sql:
        if identity.account_named(sql, name):
            raise InputError("There is already an account named “{name}”.", name=name)
        accounts.add(sql, name, role, _free_email(sql, name, email))
        _keep_an_admin(sql)
        return invite(caller, name)


@workflow("admin", route="accounts/invite")
def invite(caller: Caller, name: str) -> str:
    """The path of a link that sets or resets a password, once. Earlier links stop working."""
    with caller.db.write() as sql:
        account = _existing(sql, name)
        if account.disabled:
            raise InputError(
                "“{name}” cannot sign in. Enable the account first.", name=account.name
            )
        accounts.revoke_all(sql, "invitation", account.name)
        return f"/?invitation={identity.issue(sql, 'invitation', account.name)}"


@workflow("admin")
def change_account(
    caller: Caller, seen: Account, role: Role, email: str | None, disabled: bool
) -> None:
    """Change the account as it was `seen`. None is ever deleted, because its work bears its name.

    Disabling ends its sessions, links and tokens for good, so enabling it again revives none.
    """
    with caller.db.write() as sql:
        now = _existing(sql, seen.name)
        if (now.role, now.email, now.disabled) != (seen.role, seen.email, seen.disabled):
            raise ConflictError("Someone has just changed this account. Look at it again.")
        email = _free_email(sql, now.name, email)
        accounts.change(sql, now.name, role=role, email=email, disabled=disabled)
        _keep_an_admin(sql)
        gives_up = disabled or role != "admin" or (email != now.email and not now.has_password)
        if (
            now.name == caller.name
            and gives_up
            and not any(
                each.role == "admin" and each.has_password and not each.disabled
                for each in accounts.listed(sql)
            )
        ):
            raise InputError(
                "No other admin has set a password, so this could lock everyone out. Ask another "
                "admin to make this change."
            )
        if disabled != now.disabled or email != now.email:
            identity.bind(sql, now.name, None)
        if disabled != now.disabled:
            identity.end_sessions(sql, now.name)
            accounts.revoke_all(sql, "invitation", now.name)
            accounts.revoke_all(sql, "token", now.name)


@workflow("reviewer")
def change_password(caller: Caller, current: str, new: str) -> None:
    """Ends all the caller's sessions, this one too."""
    with caller.db.read() as sql:
        known = accounts.password_hash(sql, caller.name)
    if not identity.password_matches(known, current):
        raise ForbiddenError("That is not your current password.")
    hashed = identity.hash_password(new)
    with caller.db.write() as sql:
        identity.replace_password(sql, caller.name, hashed)


@workflow("reviewer")
def end_sessions(caller: Caller, name: str) -> None:
    """Sign a person out everywhere: oneself or, for an admin, anyone."""
    if name != caller.name:
        caller.require("admin")
    with caller.db.write() as sql:
        identity.end_sessions(sql, _existing(sql, name).name)


@workflow("expert", route="tokens/add")
def add_token(caller: Caller, label: str, role: Role = "expert") -> str:
    """A new API token that acts in the caller's name. It cannot be shown again."""
    caller.require(role)
    with caller.db.write() as sql:
        return identity.issue(sql, "token", caller.name, role, checked_name(label))


@workflow("expert", route="tokens/list")
def list_tokens(caller: Caller) -> list[Credential]:
    """The caller's API tokens or, for an admin, everyone's."""
    with caller.db.read() as sql:
        tokens = accounts.credentials(sql, "token")
    return [each for each in tokens if caller.can("admin") or each.owner == caller.name]


@workflow("expert", route="tokens/revoke")
def revoke_token(caller: Caller, token_id: int) -> None:
    """Stop a token from working, at once."""
    with caller.db.write() as sql:
        if token_id not in {each.id for each in list_tokens(caller)}:
            raise NotFoundError("There is no token with the id {id}.", id=token_id)
        accounts.revoke(sql, token_id)


def _existing(sql: Sql, name: str) -> Account:
    if account := identity.account_named(sql, name):
        return account
    raise NotFoundError("There is no account named “{name}”.", name=name)


def _free_email(sql: Sql, name: str, email: str | None) -> str | None:
    email = (email or "").strip().lower() or None
    if email and any(each.email == email and each.name != name for each in accounts.listed(sql)):
        raise InputError("Another account has the address {email}.", email=email)
    return email


def _keep_an_admin(sql: Sql) -> None:
    if not any(each.role == "admin" and not each.disabled for each in accounts.listed(sql)):
        raise InputError("At least one account must be an active admin, so the first must be one.")
