"""`quiet`."""

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import LISTING, Flag
from scheduler_tui.cli.imports.options import MACHINE, outside_jobs
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.formats.records import Record, instant
from scheduler_tui.model.fields.values import read_label
from scheduler_tui.timing.durations import brief_duration, format_duration
from scheduler_tui.timing.text.phrases import WEEKDAYS, counted
from scheduler_tui.timing.wall_clock import wall_time
from scheduler_tui.workspace.access import find_environment
from scheduler_tui.workspace.reports.quiet.windows import QuietWindow, quiet_windows, read_length

_FLAGS = (
    Flag("for", "DURATION", "How long a window you need (default 2h)."),
    Flag("env", "NAME", "Count only this environment's runs."),
    MACHINE,
)
_NAMED = 20


@command("quiet", _FLAGS, LISTING, examples=["scheduler quiet --for 2h"])
def quiet(call: Call) -> None:
    """Find the quietest time of each coming day, for a maintenance window.

    A window disturbs the runs that would start in it or still be going. They count by how long
    they usually take, or as a minute if they have never succeeded.
    """
    ws, given = call.ws, call.given(_FLAGS)
    length = read_length(given.get("for", "2h"))
    env = find_environment(ws, read_label(given["env"], "env")).name if "env" in given else None
    found = quiet_windows(ws, length, call.zone, env, outside_jobs(call))

    def start(window: QuietWindow) -> str:
        weekday = WEEKDAYS[wall_time(window.starts_at, call.zone).weekday()][:3]
        return f"{weekday} {call.time(window.starts_at)}"

    columns: list[Column[QuietWindow]] = [
        Column(call.zone, start),
        Column("Runs in it", lambda window: f"{window.starting:,}"),
        Column("Still going", lambda window: f"{window.going:,}" if window.going else None),
        Column("Work", lambda window: brief_duration(window.work) if window.work else "none"),
        Column("Disturbs", lambda window: window.chiefly, least=12),
    ]
    call.listing(found, _record, columns, empty="No window fits in the coming week.")
    if found and call.for_people:
        best = found[0]
        if unmeasured := sum(each.usual is None for each in best.disturbed):
            never = counted(unmeasured, "schedule")
            text.note(f"For {never} with no success yet, a run counts as a minute.", "dim")
        where = f" --env {env}" if env else ""
        span = f"--from '{call.time(best.starts_at)}' --for {format_duration(length)}"
        text.note(f"To take the first:\n  scheduler pause --all{where} {span}", "dim")


def _record(window: QuietWindow) -> Record:
    return {
        "from": instant(window.starts_at),
        "until": instant(window.ends_at),
        "runs": window.starting,
        "still_going": window.going,
        "work_seconds": window.work.total_seconds(),
        "schedule_count": len({each.name for each in window.disturbed}),
        "unmeasured": sum(each.usual is None for each in window.disturbed),
        "schedules": list(dict.fromkeys(each.name for each in window.disturbed[:_NAMED])),
    }
