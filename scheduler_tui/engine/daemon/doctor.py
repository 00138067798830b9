"""Checks all that running unattended depends on. It changes nothing."""

import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from scheduler_tui.engine.service.install import installed_service, service_faults
from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.frozen import frozen
from scheduler_tui.model import limits
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.team.host import SILENT_AFTER, TICK_GAP
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import counted, some_of
from scheduler_tui.timing.zone_data import zone_rules, zone_sources
from scheduler_tui.timing.zones import machine_zone
from scheduler_tui.workspace.access import is_enforced, is_team
from scheduler_tui.workspace.alerts.mutes import list_mutes, muted_words
from scheduler_tui.workspace.alerts.rules import list_rules, unheard_failures
from scheduler_tui.workspace.alerts.senders import find_sendmail
from scheduler_tui.workspace.flows.remote_jobs import remote_jobs
from scheduler_tui.workspace.loops import dropped_on, jobs_run_elsewhere, running_loops, trouble_on
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.reports.stalls.search import find_stalls
from scheduler_tui.workspace.schedules.advice import job_advice
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.team.boundary import what_is_not_held, what_stops
from scheduler_tui.workspace.team.sharing import sharing_warnings
from scheduler_tui.workspace.workspace import Workspace

Verdict = Literal["ok", "warning", "failed"]
Findings = Iterator[tuple[Verdict, str]]

_TOO_LITTLE_ROOM = 50 * limits.MIB
_LITTLE_ROOM = 500 * limits.MIB
_MOST_FINDINGS = 10


@frozen
class Check:
    name: str
    status: Verdict
    message: str


def examine(ws: Workspace) -> list[Check]:
    """A check that cannot be made has failed, and the others are still made."""
    checks: list[Check] = []
    for name, look in _CHECKS.items():
        try:
            found = sorted(look(ws), key=lambda finding: finding[0] != "failed")
        except (SchedulerError, OSError) as error:
            found = [("failed", f"it could not be checked: {error}")]
        if more := found[_MOST_FINDINGS:]:
            found[_MOST_FINDINGS:] = [(more[0][0], f"and {len(more):,} more")]
        checks += [Check(name, *finding) for finding in found]
    return checks


def _loop(ws: Workspace) -> Findings:
    now, loops = ws.now(), running_loops(ws)
    for host in loops:
        who = f"the {host.mode} on {host.name}"
        if trouble := trouble_on(ws, host):
            yield "failed", f"{who} cannot work: {trouble}"
        elif now - host.seen_at > SILENT_AFTER:
            yield "failed", f"{who} has done nothing for {brief_duration(now - host.seen_at)}"
        elif host.mode == "app":
            yield "warning", f"{who} runs the loop, which ends when the app is closed"
        else:
            yield "ok", f"{who} is running, as process {host.pid}"
        if dropped := dropped_on(ws, host):
            lines = counted(dropped, "line")
            yield "warning", f"{who} has dropped {lines}; see that its standard error is read"
    if loops:
        return
    ticks = [now - host.seen_at for host in ws.store.hosts.all() if host.mode == "tick"]
    if ticks and min(ticks) < TICK_GAP:
        yield "warning", f"only `tick` runs, last {brief_duration(min(ticks))} ago"
    else:
        yield "failed", "no loop is running, so nothing starts; run `scheduler service install`"


def _hosts(ws: Workspace) -> Findings:
    """Says nothing of a lone host that takes work."""
    for host in ws.store.hosts.all():
        if host.drained_at and not host.retired_at:
            age = brief_duration(ws.now() - host.drained_at)
            undo = f"`scheduler host undrain {host.name}` gives it work again"
            yield "warning", f"{host.name} has been drained for {age}; {undo}"
    loops, names_by_version = running_loops(ws), defaultdict(list)
    for host in loops:
        names_by_version[host.version or "an earlier version"].append(host.name)
    if len(names_by_version) > 1:
        mix = "; ".join(f"{each} on {', '.join(names)}" for each, names in names_by_version.items())
        yield "warning", f"the hosts run different versions ({mix}); upgrade the older ones"
    elif len(loops) > 1:
        yield "ok", f"all {len(loops)} running hosts have {next(iter(names_by_version))}"


def _due(ws: Workspace) -> Findings:
    found = find_stalls(ws).found
    for stall in found:
        yield "failed" if stall.needs_action else "warning", f"{stall.message}; {stall.remedy}"
    if not found:
        yield "ok", "nothing that is due is being kept from starting"


def _service(ws: Workspace) -> Findings:
    path = installed_service(ws)
    if path is None and jobs_run_elsewhere(ws):
        yield "ok", "none is needed for this login; run `scheduler doctor` as each loop's user"
    elif path is None:
        yield "warning", "none starts the daemon after a reboot; run `scheduler service install`"
    elif faults := service_faults(path):
        yield from (("failed", f"{path.name}: {fault}") for fault in faults)
    else:
        yield "ok", f"{path} is installed and running"


def _zones(ws: Workspace) -> Findings:
    zones = {each.spec.when.zone: each.ref for each in _live(ws)}
    try:
        own = machine_zone()
    except BadInput as error:
        yield "warning", error.message
        own = "UTC"
    missing = []
    for zone in sorted({own, *zones}):
        try:
            zone_rules(zone)
        except BadInput:
            missing.append(zone)
    for zone in missing:
        user = zones.get(zone, "this machine")
        yield "failed", f"there is no data for {zone}, which {user} uses; update tzdata"
    if not missing:
        newest, *others = (source.words for source in zone_sources())
        rather = f" (not {others[0]})" if others else ""
        yield "ok", f"the data is {newest}{rather}, for every zone in use; this machine is on {own}"


def _permissions(ws: Workspace) -> Findings:
    store = Path(ws.store.location)
    paths = [path for path in (store, ws.spool.path) if path.is_absolute() and path.exists()]
    shared = is_team(ws)
    faults: list[tuple[Verdict, str]] = []
    for path in paths:
        mode = stat.S_IMODE(path.stat().st_mode) & (0o007 if shared else 0o077)
        fix = f"run `chmod {'o' if shared else 'go'}= {path}`"
        if mode & 0o022:
            faults.append(("failed", f"others can write {path}, and so run commands as you; {fix}"))
        elif mode & 0o044:
            faults.append(("warning", f"others can read {path}; {fix}"))
        if not os.access(path, os.W_OK):
            faults.append(("warning" if shared else "failed", f"you cannot write {path}"))
    faults += [("warning", words) for words in sharing_warnings(ws)]
    if store in paths and (store.parent.stat().st_mode & (stat.S_ISVTX | 0o002)) == 0o002:
        faults.append(("failed", f"others can replace the store; run `chmod o-w {store.parent}`"))
    yield from faults or [("ok", f"the files are private to {'the team' if shared else 'you'}")]


def _disk(ws: Workspace) -> Findings:
    folder = next(path for path in (ws.spool.path, *ws.spool.path.parents) if path.exists())
    free, files = shutil.disk_usage(folder).free, os.statvfs(folder)
    words = f"{free // limits.MIB:,} MiB free at {folder}"
    if files.f_files and files.f_favail < 100:
        yield "failed", f"no more files can be made at {folder}; remove some"
    elif free < _LITTLE_ROOM:
        verdict: Verdict = "failed" if free < _TOO_LITTLE_ROOM else "warning"
        yield verdict, f"only {words}; free some, or see `scheduler prune -h`"
    else:
        yield "ok", words


def _store(ws: Workspace) -> Findings:
    info, damage = ws.store.info(), ws.store.damage()
    if damage:
        yield "failed", f"{ws.store.location} is damaged ({damage[0]}); restore a backup"
    elif info.sealed:
        yield "failed", info.sealed
    else:
        yield "ok", f"{ws.store.location} is sound, in format {info.version}"


def _schedules(ws: Workspace) -> Findings:
    lister, total, sound = Lister(ws), 0, True
    for schedule in _live(ws):
        total += 1
        status, reason = lister.status(schedule)
        faults = [f"it is {status}: {reason}"] if status in ("held", "stopped") else []
        for fault in [*faults, *([] if schedule.spec.fault else job_advice(ws, schedule.spec))]:
            sound = False
            yield "warning" if schedule.off else "failed", f"{schedule.ref}: {fault}"
    if sound and jobs_run_elsewhere(ws):
        yield "ok", f"{counted(total, 'schedule')}; only a loop's user can check their files"
    elif sound:
        yield "ok", f"{counted(total, 'schedule')}, with no program, folder or env file missing"


def _via(ws: Workspace) -> Findings:
    """Says nothing if no job runs elsewhere, or if only another user or host could tell."""
    own = ws.store.hosts.named(host_name())
    names = (None, host_name(), *(own.labels if own else ()))
    ours = (each for each in _live(ws) if not each.off and each.spec.job.host in names)
    jobs = [(each.ref, job) for each in ours for job in remote_jobs(ws, each.spec)]
    if not jobs or jobs_run_elsewhere(ws):
        return
    from scheduler_tui.engine.monitoring.far_sides import try_far_sides

    answers = try_far_sides(jobs)
    troubled = [each for each in answers if each.trouble]
    for via, refs, trouble in troubled:
        yield "failed", f"{via}, for {some_of(refs, 3)}: {trouble}"
    if not troubled:
        places = list(dict.fromkeys(each.via for each in answers))
        yield "ok", f"{some_of(places, 3)} would take jobs"


def _alerts(ws: Workspace) -> Findings:
    rules, faults = list_rules(ws), []
    for each in rules:
        rule = each.rule
        if each.stopped:
            faults.append(f"rule {rule.id} is stopped, because {each.stopped}")
        elif rule.via == "mail" and find_sendmail() is None:
            faults.append(f"rule {rule.id} sends mail, but there is no sendmail program")
        elif each.error:
            faults.append(f"rule {rule.id} cannot reach {rule.shown_target}: {each.error}")
        for words in filter(None, (each.loss, *unheard_failures(ws, rule))):
            yield "warning", f"rule {rule.id}: {words}"
        if rule.spec:
            faults += [f"rule {rule.id}: {words}" for words in job_advice(ws, rule.spec)]
    yield from (("failed", fault) for fault in faults)
    if mutes := list_mutes(ws):
        yield "warning", f"muted: {muted_words(mutes)}; see `scheduler notify mute --list`"
    if not rules:
        yield "warning", "no rule tells anybody of a failure; see `scheduler notify add -h`"
    elif not faults:
        yield "ok", f"{counted(len(rules), 'rule')}, with no message failing"


def _team(ws: Workspace) -> Findings:
    if not is_team(ws):
        return
    if ws.store.boundary is None:
        if not all(each.may("member", None) for each in ws.store.people.all() if each.active):
            words = "on SQLite only this program holds people to their roles and environments"
            yield "warning", f"{words}; for a boundary, move to PostgreSQL"
        return
    enforced, stopping, gaps = is_enforced(ws), what_stops(ws), what_is_not_held(ws)
    if enforced:
        yield from (("failed", each.message) for each in stopping)
    else:
        words = "it is not enforced, so any member can read and change every environment"
        yield "warning", f"{words}; see `scheduler team enforce --dry-run`"
        yield from (("warning", f"once it is enforced, {each.message}") for each in stopping)
    for gap in gaps:
        # Containers on one machine look like one user, and an address may be no secret.
        yield "failed" if enforced and gap.kind in ("person", "table") else "warning", gap.message
    if enforced and not (stopping or gaps):
        yield "ok", "the database holds each person and each loop to their environments"


def _live(ws: Workspace) -> Iterator[Schedule]:
    return ws.store.schedules.each(ScheduleFilter(finished=False))


_CHECKS: dict[str, Callable[[Workspace], Findings]] = {
    "loop": _loop,
    "hosts": _hosts,
    "due": _due,
    "service": _service,
    "zones": _zones,
    "permissions": _permissions,
    "disk": _disk,
    "store": _store,
    "schedules": _schedules,
    "via": _via,
    "alerts": _alerts,
    "team": _team,
}
