"""One person is one reviewer, whatever the case and width in which their name is typed."""

from evalcore.domain.names import is_same_person
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import accounts, grades


@workflow("reviewer")
def reviewer_name(caller: Caller) -> str:
    """The caller's name as their grades already spell it, unless that is another account's."""
    with caller.db.read() as sql:
        known = grades.names_on_record(sql)
        taken = {account.name for account in accounts.listed(sql)}
    if caller.name in known:
        return caller.name
    alike = (name for name in known if name not in taken and is_same_person(name, caller.name))
    return next(alike, caller.name)
