"""Finding the caller from a password, a secret or a verified email. None of it needs a role."""

import hashlib
import secrets
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from evalcore.domain.accounts import Account, Credential, CredentialKind
from evalcore.domain.errors import ForbiddenError, InputError
from evalcore.domain.roles import ROLES, Role
from evalcore.domain.text import normalise
from evalcore.runtime.caller import Caller, owner
from evalcore.runtime.workspace import Workspace
from evalcore.store import accounts, settings
from evalcore.store.sql import Sql

LIFETIMES: dict[CredentialKind, timedelta] = {
    "session": timedelta(days=30),
    "invitation": timedelta(days=7),
}
SHORTEST_PASSWORD = 10
_FREE_TRIES = 5
_LONGEST_WAIT = 900

_hasher = PasswordHasher()
# Hashing a password takes 64 MB, so only one is hashed at a time.
_hashing = threading.Lock()


class ThrottledError(ForbiddenError):
    """Too many wrong passwords for one name."""


@dataclass
class Throttle:
    """After five wrong passwords a name waits 30 seconds, and twice as long after each more."""

    _tries: dict[str, tuple[int, float]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def count(self, name: str) -> None:
        """Counted before the check, so that guesses sent all at once are throttled too."""
        with self._lock:
            now = time.monotonic()
            self._tries = {k: v for k, v in self._tries.items() if now - v[1] < 4 * _LONGEST_WAIT}
            tries, last = self._tries.get(name, (0, now))
            if tries >= _FREE_TRIES and now - last < min(30 << tries - _FREE_TRIES, _LONGEST_WAIT):
                raise ThrottledError("Too many wrong passwords. Wait a few minutes and try again.")
            self._tries[name] = tries + 1, now

    def forgive(self, name: str) -> None:
        with self._lock:
            self._tries.pop(name, None)


def has_accounts(workspace: Workspace) -> bool:
    with workspace.db.read() as sql:
        return bool(accounts.listed(sql))


def name_new_browser(workspace: Workspace) -> str:
    """The system user's name for the first browser, and that name with a number for later ones."""
    with workspace.db.write("quick") as sql:
        number = settings.get(sql, "browsers", 0) + 1
        settings.put(sql, "browsers", number)
    name = owner(workspace).name
    return name if number == 1 else f"{name} ({number})"


def sign_in(workspace: Workspace, throttle: Throttle, name: str, password: str) -> str:
    """Check the password, and return the secret of a new session."""
    throttle.count(_hashed(normalise(name)))
    with workspace.db.read() as sql:
        account = account_named(sql, name)
        known = accounts.password_hash(sql, account.name) if account else None
    if not password_matches(known, password) or account is None or account.disabled:
        raise ForbiddenError("That name and password do not match.")
    throttle.forgive(_hashed(normalise(name)))
    with workspace.db.write("quick") as sql:
        return issue(sql, "session", account.name)


def sign_out(workspace: Workspace, session: str) -> None:
    with workspace.db.write("quick") as sql:
        if credential := _credential(sql, "session", session):
            accounts.revoke(sql, credential.id)


def accept_invitation(
    workspace: Workspace, throttle: Throttle, invitation: str, password: str
) -> str:
    """Set the invited person's password, end their other sessions, and start a new one."""
    expired = ForbiddenError("This link has expired or has been used. Ask an admin for a new one.")
    if not holder_of(workspace, "invitation", invitation).role:
        raise expired
    hashed = hash_password(password)
    with workspace.db.write("quick") as sql:
        credential = _credential(sql, "invitation", invitation)
        if credential is None:
            raise expired
        replace_password(sql, credential.owner, hashed)
        throttle.forgive(_hashed(normalise(credential.owner)))
        return issue(sql, "session", credential.owner)


def holder_of(workspace: Workspace, kind: CredentialKind, secret: str) -> Caller:
    """Whose secret this is. It is never cached, so revoking it or changing a role acts at once."""
    with workspace.db.read() as sql:
        credential = _credential(sql, kind, secret)
        account = account_named(sql, credential.owner) if credential else None
    if credential is None or (account and account.disabled):
        return Caller(workspace, "", None)
    # A token made before there were accounts keeps its own role. Any other has at most its owner's.
    roles = [role for role in (credential.role, account and account.role) if role]
    return Caller(workspace, credential.owner, min(roles, key=ROLES.index, default=None))


def by_email(workspace: Workspace, email: str, issued: float, subject: str) -> Caller:
    """For an address that the team's identity provider vouched for at that Unix time.

    Some providers let people set their own address. An account therefore stays with the `subject`,
    the provider's issuer and its id of the person, that first signed in to it.
    """

    def found(sql: Sql) -> tuple[Account | None, str | None]:
        account, bound = _with_email(sql, email)
        return account if account and issued > account.signed_out else None, bound

    with workspace.db.read() as sql:
        account, bound = found(sql)
    if account and bound is None:
        with workspace.db.write("quick") as sql:
            account, bound = found(sql)
            if account and bound is None:
                bind(sql, account.name, bound := subject)
    if account and bound == subject:
        return Caller(workspace, account.name, account.role)
    return Caller(workspace, "", None)


def why_refused(
    workspace: Workspace, email: str, subject: str
) -> Literal["no_account", "another_person", "ended"]:
    """Why `by_email` found nobody."""
    with workspace.db.read() as sql:
        account, bound = _with_email(sql, email)
    if account is None:
        return "no_account"
    return "ended" if bound in (None, subject) else "another_person"


def bind(sql: Sql, name: str, subject: str | None) -> None:
    """With None, the next person to sign in with the account's address gets it."""
    settings.put(sql, f"subject/{name}", subject)


def _with_email(sql: Sql, email: str) -> tuple[Account | None, str | None]:
    enabled = (each for each in accounts.listed(sql) if not each.disabled)
    account = next((each for each in enabled if each.email == email.lower()), None)
    return account, settings.get(sql, f"subject/{account.name}") if account else None


def end_sessions(sql: Sql, name: str) -> None:
    """Single sign-on keeps its sessions in a cookie, so those are ended by their age."""
    accounts.revoke_all(sql, "session", name)
    accounts.change(sql, name, signed_out=time.time())


def account_named(sql: Sql, name: str) -> Account | None:
    return next((a for a in accounts.listed(sql) if normalise(a.name) == normalise(name)), None)


def issue(
    sql: Sql, kind: CredentialKind, holder: str, role: Role | None = None, label: str = ""
) -> str:
    secret = f"ec_{secrets.token_urlsafe(32)}"
    now = datetime.now(UTC).replace(tzinfo=None)
    expires = now + LIFETIMES[kind] if kind in LIFETIMES else None
    accounts.add_credential(
        sql, kind, _hashed(secret), owner=holder, role=role, label=label, expires=expires
    )
    return secret


def hash_password(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise InputError("A password needs at least {count} characters.", count=SHORTEST_PASSWORD)
    with _hashing:
        return _hasher.hash(password)


def password_matches(hashed: str | None, password: str) -> bool:
    with _hashing:
        if hashed is None:
            # As slow as a real check, so that the time taken does not tell which names exist.
            _hasher.hash(password)
            return False
        try:
            return _hasher.verify(hashed, password)
        except VerificationError:
            return False


def replace_password(sql: Sql, name: str, hashed: str) -> None:
    accounts.change(sql, name, password_hash=hashed)
    end_sessions(sql, name)
    accounts.revoke_all(sql, "invitation", name)


def _credential(sql: Sql, kind: CredentialKind, secret: str) -> Credential | None:
    return next(iter(accounts.credentials(sql, kind, _hashed(secret))), None)


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
