"""People, and the environments that they work in."""

from dataclasses import dataclass, field
from typing import Literal, get_args

Role = Literal["viewer", "member", "admin"]


@dataclass(frozen=True, kw_only=True)
class Environment:
    """It is off while an endless pause covers it."""

    id: int = 0
    name: str
    protected: bool = False
    variables: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Person:
    id: int = 0
    name: str
    role: Role
    # Where the role holds; none means everywhere.
    environments: tuple[str, ...] = ()
    active: bool = True

    def may(self, role: Role, environment: str | None) -> bool:
        """An `environment` of None asks about all of them at once."""
        ranks = get_args(Role)
        here = not self.environments or environment in self.environments
        return self.active and here and ranks.index(self.role) >= ranks.index(role)
