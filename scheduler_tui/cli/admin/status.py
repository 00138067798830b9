"""`status`."""

from collections.abc import Iterator

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT
from scheduler_tui.cli.output.columns import mute_words, time_from_now
from scheduler_tui.cli.output.tables import print_details
from scheduler_tui.formats.records import instant, loop_record, mute_record, window_record
from scheduler_tui.model.alerts.stall import Stall
from scheduler_tui.model.run import UNFINISHED, RunFilter
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.timing.durations import brief_duration
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import is_enforced, is_team, sees_all
from scheduler_tui.workspace.alerts.mutes import list_mutes
from scheduler_tui.workspace.loops import running_loops, trouble_on
from scheduler_tui.workspace.reports.forecast import soonest
from scheduler_tui.workspace.reports.selections import (
    select_runs,
    select_schedules,
    store_info,
    store_location,
)
from scheduler_tui.workspace.reports.stalls.search import find_stalls
from scheduler_tui.workspace.schedules.pauses import windows
from scheduler_tui.workspace.team.hosts import list_hosts

_MUTES_SHOWN = 3
_NO_LOOP = "none is running, so nothing starts.\n`scheduler daemon --detach` starts one."


@command("status", REPORT, examples=["scheduler status", "scheduler status --json"])
def status(call: Call) -> int:
    """Say whether a loop is running, what runs next, and what needs attention.

    Whatever has been due for 90 seconds without starting is listed, with its cause and remedy.
    It exits with 1 if no loop is running; `doctor` also fails for a stall that needs action.
    """
    ws = call.ws
    loops = [(host, trouble_on(ws, host)) for host in running_loops(ws)]
    runs = {state: select_runs(ws, RunFilter(states=(state,))).count() for state in UNFINISHED}
    inbox = select_runs(ws, RunFilter(in_inbox=True)).count()
    schedules = select_schedules(ws, ScheduleFilter(finished=False)).count()
    pauses, sealed = windows(ws), store_info(ws).sealed
    stalls, mutes = find_stalls(ws), list_mutes(ws)
    drained = [each for each in list_hosts(ws) if each.drain and each.state != "retired"]
    coming = None if sealed else soonest(ws)

    def details() -> Iterator[tuple[str, object]]:
        yield "Loop", None if loops else _NO_LOOP
        for host, trouble in loops:
            since = call.time(host.started_at)
            yield "Loop", f"{host.mode} on {host.name}, process {host.pid}, since {since}"
            yield "Trouble", trouble
        for each_host in drained:
            name, since = each_host.host.name, call.time(each_host.host.drained_at)
            left = f", with {counted(len(each_host.left), 'run')} left" if each_host.left else ""
            yield "Drained", f"{name}, since {since}{left}; see `scheduler host undrain`"
        yield "Sealed", sealed
        for stall in stalls.found:
            waited = brief_duration(ws.now() - stall.since)
            yield "Stalled" if stall.needs_action else "Delayed", f"{stall.message} ({waited})"
            yield "  Remedy", stall.remedy
        yield "Schedules", f"{schedules:,}"
        yield "Next run", coming and f"{coming[1].ref}, {time_from_now(call, coming[0])}"
        yield "Runs", ", ".join(f"{count:,} {state}" for state, count in runs.items() if count)
        yield "Inbox", f"{counted(inbox, 'failed run')}; see `scheduler inbox`" if inbox else None
        for window in pauses:
            span = f"{call.time(window.starts_at)} to {call.time(window.ends_at)}"
            yield "Maintenance", f"window {window.id}: {window.environment or 'everything'}, {span}"
        for each in mutes[:_MUTES_SHOWN]:
            yield "Muted", f"{each.subject}, {mute_words(call, each.mute)}"
        if more := len(mutes[_MUTES_SHOWN:]):
            yield "Muted", f"{more:,} more; see `scheduler notify mute --list`"
        yield "Store", store_location(ws)
        yield "Team", _team_words(call) if is_team(ws) else None

    record = {
        "running": bool(loops),
        "loops": [loop_record(host, trouble) for host, trouble in loops],
        "drained": [each.host.name for each in drained],
        "schedules": schedules,
        "next_run": instant(coming and coming[0]),
        "next_schedule": coming and coming[1].name,
        "next_ref": coming and coming[1].ref,
        "runs": runs,
        "inbox": inbox,
        "windows": [window_record(window) for window in pauses],
        "store": store_location(ws),
        "sealed": sealed,
        "enforced": store_info(ws).enforced,
        "lag_seconds": stalls.lag.total_seconds(),
        "stalls": [_stall_record(stall) for stall in stalls.found],
        "mutes": [mute_record(each) for each in mutes],
    }
    call.report(record, lambda: print_details(details()))
    return 0 if loops else 1


def _team_words(call: Call) -> str:
    if not is_enforced(call.ws):
        return "not enforced"
    return "enforced" if sees_all(call.ws) else "enforced; you see only your environments"


def _stall_record(stall: Stall) -> dict[str, object]:
    return {
        "cause": stall.cause,
        "message": stall.message,
        "remedy": stall.remedy,
        "since": instant(stall.since),
        "needs_action": stall.needs_action,
    }
