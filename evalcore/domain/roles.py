"""What a person may do. Each role includes those before it."""

from typing import Literal, get_args

Role = Literal["reviewer", "expert", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)


def covers(role: Role, needed: Role) -> bool:
    return ROLES.index(role) >= ROLES.index(needed)
