"""People, and the environments that they work in."""

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Literal, get_args

from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.run import Run
from scheduler_tui.model.schedule import Schedule

# Each may do all that those before it may.
Role = Literal["runner", "viewer", "member", "admin"]


@frozen(kw_only=True)
class Environment:
    """It is off while an endless pause covers it."""

    id: int = 0
    name: str
    protected: bool = False
    variables: dict[str, str] = field(default_factory=dict)


@frozen(kw_only=True)
class Person:
    id: int = 0
    name: str
    role: Role
    # Where the role holds; none means everywhere.
    environments: tuple[str, ...] = ()
    active: bool = True
    # The ids of those that a runner may start and watch. No store gives an id out twice.
    schedules: tuple[int, ...] = ()

    def is_runner_of(self, schedule_id: int | None) -> bool:
        return self.active and self.role == "runner" and schedule_id in self.schedules

    def may(self, role: Role, environment: str | None) -> bool:
        """An `environment` of None asks about all of them at once."""
        ranks = get_args(Role)
        here = not self.environments or environment in self.environments
        return self.active and here and ranks.index(self.role) >= ranks.index(role)


# People by name. With none the store is private, and its user may do anything.
Team = Mapping[str, Person]


def refusal(team: Team, name: str, role: Role, environment: str | None) -> str | None:
    """Why this person may not act in that role there, if they may not."""
    person = team.get(name)
    if not team or (person and person.may(role, environment)):
        return None
    if person is None:
        return f"{name} is not in this store's team"
    if not person.active:
        return f"{name} is disabled"
    where = f"in {environment}" if environment else "in every environment"
    return f"{name} is not {'an' if role == 'admin' else 'a'} {role} {where}"


def run_refusal(team: Team, run: Run, schedule_id: int | None) -> str | None:
    """Why its owner may not have it start. A called flow goes by its caller's `schedule_id`."""
    owner = team.get(run.owner)
    if owner and run.actor == owner.name and owner.is_runner_of(schedule_id):
        return None
    return refusal(team, run.owner, "member", run.environment)


def environments_of(rule: Rule, schedule: Callable[[int], Schedule | None]) -> list[str | None]:
    """Those that it hears of and acts in. None is all of them."""
    schedules = [schedule(id) for id in (rule.schedule_id, rule.runs_id) if id]
    named = [each.environment for each in schedules if each]
    heard = [] if rule.schedule_id else [rule.environment]
    return [*named, *([rule.spec.env] if rule.spec else []), *heard]


def rule_refusal(team: Team, rule: Rule, schedule: Callable[[int], Schedule | None]) -> str | None:
    """Why the rule is stopped: it works only while its owner could add it."""
    for environment in environments_of(rule, schedule) if team else ():
        if reason := refusal(team, rule.owner, "member", environment):
            return f"its owner is not allowed: {reason}"
    return None
