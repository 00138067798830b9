"""On an enforced store, the database itself holds each person and loop to their environments."""

from collections.abc import Callable, Mapping
from typing import Protocol

from scheduler_tui.model.alerts.rule import MESSAGE_WAYS, Rule
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.team.people import Person, Team, environments_of
from scheduler_tui.timing.text.phrases import listed


class Boundary(Protocol):
    """Only a server has one. `StoreInfo.enforced` says whether it is on."""

    def owner_to_ask(self) -> str | None:
        """The tables' owner, unless this login may act as that."""

    def enforce(self, pools: Mapping[str, str]) -> None:
        """Afresh, if it is on already. `pools` gives the environment that each is to belong to."""

    def lift(self) -> None: ...
    def ways_round(self, name: str | None = None) -> dict[str, str]:
        """For each active person whom it cannot hold, or only this one, words for why not."""

    def unguarded(self) -> list[str]:
        """The tables on which somebody has turned off, or added to, what `enforce` put there."""

    def pool_users(self) -> dict[str, list[str]]:
        """The environments that use each pool, protected ones first."""

    def take_host(self, name: str) -> None:
        """While it is on: makes a name this login's, or refuses if it is another environment's."""


def loop_refusal(team: Team, login: str) -> str | None:
    """Why an enforced store refuses its loop. Whoever can add a job there gets that login."""
    person = team.get(login)
    if person is None or not person.active or person.role != "member":
        is_admin = person is not None and person.active and person.role == "admin"
        return f"{login} is {'an admin' if is_admin else 'not an active member'}"
    if not person.environments:
        return f"{login} is not limited to an environment"
    for other in team.values() if len(person.environments) > 1 else ():
        if lacking := _gained(other, person):
            return f"a job of {other.name} would get into {listed(lacking)} as {login}"
    return None


def served_by(team: Team, login: str) -> tuple[str, ...]:
    """The environments whose work its loop takes on an enforced store."""
    return () if loop_refusal(team, login) else team[login].environments


def _gained(person: Person, loop: Person) -> list[str]:
    lacking = [each for each in loop.environments if not person.may("member", each)]
    return lacking if len(lacking) < len(loop.environments) else []


def crossing(rule: Rule, schedule: Callable[[int], Schedule | None]) -> str | None:
    """Why the rule is stopped on an enforced store, where no loop is in both of its places."""
    places = set(environments_of(rule, schedule))
    if len(places) < 2 or rule.via in MESSAGE_WAYS:
        return None
    return "it starts work in one environment for the events of another, and the store is enforced"
