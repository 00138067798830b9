"""Turning the boundary on and off, and what falls outside it."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal

from scheduler_tui.errors import BadInput, Conflict, NotAllowed
from scheduler_tui.frozen import frozen
from scheduler_tui.model.flows.stored import flow_of
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.slot import pool_key
from scheduler_tui.model.team.boundary import Boundary, crossing, loop_refusal, served_by
from scheduler_tui.model.team.host import TICK_GAP, Host
from scheduler_tui.model.team.people import Team
from scheduler_tui.timing.text.phrases import counted, listed
from scheduler_tui.workspace.access import is_enforced, is_team, require_role, whole_team
from scheduler_tui.workspace.flows.versions import find_version
from scheduler_tui.workspace.lookup import schedule_of
from scheduler_tui.workspace.records import record_change
from scheduler_tui.workspace.upkeep.keep_days import days_kept
from scheduler_tui.workspace.workspace import Workspace


@frozen
class Finding:
    kind: Literal["loop", "environment", "schedule", "rule", "flow", "pool", "person", "table"]
    subject: str
    # What is wrong, and what to do.
    message: str


def require_may_enforce(ws: Workspace) -> Boundary:
    boundary = ws.store.boundary
    if boundary is None:
        raise Conflict(
            "SQLite cannot hold people to their environments, since each of them writes the file;"
            " move to PostgreSQL with `scheduler store copy`"
        )
    if not is_team(ws):
        raise Conflict("this store has no team; make it one with `scheduler team init`")
    require_role(ws, "admin")
    if owner := boundary.owner_to_ask():
        raise NotAllowed(f"only the tables' owner can do this; log in as {owner}")
    return boundary


def enforce(ws: Workspace) -> None:
    """On a store that is enforced already, it puts back whatever was changed by hand."""
    with ws.transaction():
        boundary = require_may_enforce(ws)
        pools = {pool: users[0] for pool, users in boundary.pool_users().items()}
        _require_no_run_across(ws, pools)
        ws.store.retention.set_days(days_kept(ws))
        _record(ws, True)
        boundary.enforce(pools)


def lift(ws: Workspace) -> None:
    with ws.transaction():
        boundary = require_may_enforce(ws)
        _record(ws, False)
        boundary.lift()


def what_stops(ws: Workspace) -> list[Finding]:
    """All that does not work on an enforced store, as far as this person can see."""
    team = whole_team(ws)
    live = ws.store.schedules.each(ScheduleFilter(finished=False))
    schedules = [each for each in live if not each.off]
    return [
        *refused_loops(ws),
        *_unserved(ws, team, schedules),
        *_links(ws, schedules),
        *_rules(ws),
        *_reminders(ws),
        *_pools(ws),
    ]


def what_is_not_held(ws: Workspace) -> list[Finding]:
    """The ways round the boundary that the store can tell of."""
    found, boundary = [*unheld_people(ws), *_shared_users(ws)], ws.store.boundary
    for table in boundary.unguarded() if boundary and is_enforced(ws) else ():
        words = f"the guard of the table {table} was changed by hand; `scheduler team enforce`"
        words += " puts ours back, but drop any policy that it did not make"
        found.append(Finding("table", table, words))
    for rule in ws.store.rules.hearing(None):
        if rule.environment is None and not crossing(rule, ws.store.schedules.get):
            words = (
                f"rule {rule.id} is for every environment, so every member can read its address;"
                " if that is a secret, add one rule for each, with --env"
            )
            found.append(Finding("rule", str(rule.id), words))
    return found


def unheld_people(ws: Workspace) -> Iterator[Finding]:
    team = whole_team(ws)
    for name, way in _ways_round(ws).items():
        if name in team and not team[name].may("admin", None):
            words = f"the database cannot hold {name}, who {way}; have a superuser take that away"
            yield Finding("person", name, words)


def refused_loops(ws: Workspace) -> Iterator[Finding]:
    team, ways, now = whole_team(ws), _ways_round(ws), ws.now()
    for host in _hosts(ws):
        is_used = not host.stopped_at or (host.mode == "tick" and now - host.seen_at < TICK_GAP)
        login = host.login or ""
        why = loop_refusal(team, login) or (login in ways and f"{login} {ways[login]}")
        if is_used and why:
            words = (
                f"the loop on {host.name} is refused, because {why};"
                " run it as a member who is limited to one environment"
            )
            yield Finding("loop", host.name, words)


def _record(ws: Workspace, enforced: bool) -> None:
    if enforced != is_enforced(ws):
        before, after = ({"enforced": each} for each in (not enforced, enforced))
        record_change(ws, "enforce", "the store", before, after)


def _ways_round(ws: Workspace) -> dict[str, str]:
    return ws.store.boundary.ways_round() if ws.store.boundary else {}


def _hosts(ws: Workspace) -> list[Host]:
    return [host for host in ws.store.hosts.all() if host.login and not host.retired_at]


def _served(team: Team, host: Host) -> tuple[str, ...]:
    return served_by(team, host.login or "")


def _unserved(ws: Workspace, team: Team, schedules: list[Schedule]) -> Iterator[Finding]:
    hosts = _hosts(ws)
    for name in sorted({each.environment for each in schedules}):
        own = [each for each in schedules if each.environment == name]
        serving = [host for host in hosts if name in _served(team, host)]
        if not serving:
            words = (
                f"no host serves {name}, which has {counted(len(own), 'schedule')} on;"
                f" start a loop as a member who is limited to {name}"
            )
            yield Finding("environment", name, words)
            continue
        others = _targets(hosts) - _targets(serving)
        for each in own:
            if each.spec.job.host in others:
                words = (
                    f"{each.full_name} asks for the host {each.spec.job.host},"
                    f" which does not serve {name}; change its --host"
                )
                yield Finding("schedule", str(each.full_name), words)


def _targets(hosts: list[Host]) -> set[str]:
    return {target for host in hosts for target in (host.name, *host.labels)}


def _links(ws: Workspace, schedules: list[Schedule]) -> Iterator[Finding]:
    for each in schedules:
        senders = ws.store.triggers.senders(each.id) if each.spec.when.after_success else {}
        for sender in senders.values():
            if sender.environment != each.environment:
                words = (
                    f"{each.full_name} does not hear of {sender}, in another environment;"
                    " have that one's job call a hook"
                )
                yield Finding("schedule", str(each.full_name), words)


def _rules(ws: Workspace) -> Iterator[Finding]:
    for rule in ws.store.rules.all():
        if crossing(rule, ws.store.schedules.get):
            words = (
                f"rule {rule.id} is stopped, because it starts work in one environment for the"
                " events of another; give it a --schedule or --of-env where it acts"
            )
            yield Finding("rule", str(rule.id), words)


def _reminders(ws: Workspace) -> Iterator[Finding]:
    for each in ws.store.deployments.live():
        try:
            steps = flow_of(find_version(ws, each.flow, each.version)).steps
        except BadInput:
            continue
        booked = {
            step.action.get("env", each.environment) for step in steps if step.kind == "remind"
        }
        if others := sorted(booked - {each.environment}):
            words = (
                f"flow {each.flow} in {each.environment} fails where it books a reminder in"
                f" {listed(others)}; take `env` out of that step"
            )
            yield Finding("flow", each.flow, words)


def _pools(ws: Workspace) -> Iterator[Finding]:
    users = ws.store.boundary.pool_users() if ws.store.boundary else {}
    for pool, (keeper, *others) in users.items():
        if others:
            words = (
                f"the pool {pool} is for {keeper} alone, so its runs in {listed(others)} fail;"
                " give those another pool"
            )
            yield Finding("pool", pool, words)


def _shared_users(ws: Workspace) -> Iterator[Finding]:
    team = whole_team(ws)
    running = [host for host in _hosts(ws) if not host.stopped_at and _served(team, host)]
    for one, other in combinations(running, 2):
        is_same_user = (one.boot_id, one.unix_user) == (other.boot_id, other.unix_user)
        if is_same_user and _served(team, one) != _served(team, other):
            words = (
                f"the loops on {one.name} and {other.name} run as one Unix user on one machine, so"
                " a job of either can read the other's password; give each a user of its own"
            )
            yield Finding("loop", one.name, words)


def _require_no_run_across(ws: Workspace, pools: dict[str, str]) -> None:
    """No loop could see both such a run and all that it holds, and so none could end it."""
    across = [
        run
        for run in ws.store.runs.each(RunFilter(unfinished=True))
        if (schedule := schedule_of(ws, run)) and schedule.environment != run.environment
    ]
    for pool, keeper in pools.items():
        holders = [each.run_id for each in ws.store.slots.taken(pool_key(pool)).values()]
        across += [run for run in ws.store.runs.several(holders) if run.environment != keeper]
    if across:
        raise Conflict(
            f"run {across[0].id} is in {across[0].environment}, but its schedule or its pool is"
            " another environment's; let it end, or stop it"
        )
