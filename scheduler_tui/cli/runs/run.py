"""`run`, `resume`, `retry` and `backfill`."""

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import Ref, RunId
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.live_output import Watcher, cleanup_words, run_words
from scheduler_tui.errors import Conflict, NotAllowed, SchedulerError
from scheduler_tui.formats.records import run_record
from scheduler_tui.formats.run_details import full_run_record
from scheduler_tui.model.fields.spec_input import with_values
from scheduler_tui.model.run import Run
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.timing.text.typed_times import parse_end, parse_time
from scheduler_tui.workspace.lookup import find_schedule, run_in_state, run_or_latest
from scheduler_tui.workspace.loops import loop_is_running
from scheduler_tui.workspace.reports.listings import Lister
from scheduler_tui.workspace.reports.selections import kept_run
from scheduler_tui.workspace.runs import actions
from scheduler_tui.workspace.runs.keys import run_once
from scheduler_tui.workspace.runs.output import OutputReader
from scheduler_tui.workspace.runs.queue import target_of, watch_run
from scheduler_tui.workspace.runs.requests import await_answer, expected_run, request_run
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace

# Seconds that a runner waits to hear its run's id.
_ANSWER_WITHIN = 10.0

Wait = Annotated[
    bool,
    typer.Option("--wait", "-w", help="Show its output, and exit 1 unless it succeeds."),
]


@command(
    "run",
    CHANGE,
    examples=[
        "scheduler run backup --wait",
        "scheduler run report --set region=eu",
        "scheduler run deploy --key build-812 --wait",
    ],
)
def run_command(
    call: Call,
    ref: Ref,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Add to this run's data. Repeatable."),
    ] = None,
    key: Annotated[
        str | None,
        typer.Option("--key", metavar="KEY", help="Start at most one run for this key."),
    ] = None,
    wait: Wait = False,
) -> int:
    """Run a schedule now, even if it is off. Its own times do not move.

    The overlap policy and the pool apply. With --wait it needs no loop, except in a
    protected environment of a shared store, or for a runner.
    """
    if call.ws.is_runner:
        return _request(call, ref, values, key, wait)
    values = _with_answers(call, ref, values)
    is_new = True

    def start() -> Run:
        nonlocal is_new
        run, is_new = run_once(call.ws, ref, values, key)
        return run

    run = ask_for(call.ws, start, wait)
    if not is_new:
        _tell_of_key(run)
    code = report_run(call, run, wait)
    if is_new and run.state == "skipped" and run.spec.policy.overlap == "skip":
        text.warn(
            "it was skipped for overlap; with `--overlap queue` on the schedule it would wait."
        )
    return code


@command("resume", CHANGE, examples=["scheduler resume 812"])
def resume(call: Call, run_id: RunId, wait: Wait = False) -> int:
    """Let a run go on now, from a flow's wait or the delay before its next attempt."""
    try:
        waiting = run_in_state(call.ws, run_id, ("waiting", "retrying"))
    except Conflict as error:
        # Elsewhere `resume` is the opposite of `pause`.
        listed = Lister(call.ws).listed(find_schedule(call.ws, run_id))
        if listed.status not in ("paused", "off"):
            raise
        hint = f"it is {listed.status}, which `scheduler on` ends"
        raise Conflict(f"{error.message}; {hint}") from None
    run = ask_for(call.ws, lambda: actions.resume_run(call.ws, waiting.id), wait)
    return report_run(call, run, wait, f"Run {run.id} of {run.ref} goes on now.")


@command(
    "retry", CHANGE, examples=["scheduler retry 812 --wait", "scheduler retry 812 --from load"]
)
def retry(
    call: Call,
    run_id: RunId,
    step: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="STEP", help="Repeat from this step on, even if it succeeded."
        ),
    ] = None,
    wait: Wait = False,
) -> int:
    """Run a failed or cancelled run again, with its own planned time and data.

    It uses the schedule's settings as they are now. A flow repeats only what failed, and what
    follows it. A schedule's name means its latest run.
    """
    old = run_or_latest(call.ws, run_id)
    return report_run(
        call, ask_for(call.ws, lambda: actions.retry_run(call.ws, old.id, step), wait), wait
    )


@command(
    "backfill", CHANGE, examples=["scheduler backfill report --from 2027-02-01 --to 2027-02-28"]
)
def backfill(
    call: Call,
    ref: Ref,
    start: Annotated[str, typer.Option("--from", metavar="TIME", help="The first time to cover.")],
    end: Annotated[
        str,
        typer.Option(
            "--to", metavar="TIME", help="Stop before this; a bare date includes its day."
        ),
    ],
) -> None:
    """Run a repeat's past occurrences, oldest first, each with its own planned time.

    Times are read in the schedule's zone.
    """
    ws, now = call.ws, call.ws.now()
    schedule = find_schedule(ws, ref)
    zone = schedule.spec.when.zone
    first = parse_time(start, zone, now, "from", prefer_past=True)
    made = actions.backfill(
        ws, schedule.id, first, parse_end(end, zone, now, "to", prefer_past=True)
    )
    span = f"{call.time(made[0].planned_at)} to {call.time(made[-1].planned_at)}"
    words = f"Queued {counted(len(made), 'run')} of {schedule.ref}, planned from {span}."
    call.report([run_record(run) for run in reversed(made)], words)
    call.warn_if_no_loop()


def ask_for(ws: Workspace, action: Callable[[], Run], wait: bool) -> Run:
    """If the run could not be waited for, the action is refused as a whole."""
    with ws.transaction():
        run = action()
        if wait:
            from scheduler_tui.engine.daemon.wait import require_can_wait

            require_can_wait(ws, host_name(), run)
    return run


def report_run(call: Call, run: Run, wait: bool, words: str | None = None) -> int:
    """Tells of a run that was just asked for, and gives the command's exit code."""
    if not wait:
        call.report(run_record(run), words or run_words(call, run))
        if not run.ended:
            call.warn_if_no_loop()
        return 0
    run = _wait(call, run)
    outcome = run_words(call, run)
    call.report(
        full_run_record(call.ws, run), lambda: text.note(outcome, text.state_style(run.state))
    )
    return 0 if run.state == "succeeded" else 1


def _request(call: Call, ref: str, values: list[str] | None, key: str | None, wait: bool) -> int:
    ws = call.ws
    asked = request_run(ws, ref, values, key)
    if isinstance(asked, Run):
        _tell_of_key(asked)
        return report_run(call, asked, wait)
    run = await_answer(ws, asked, _ANSWER_WITHIN if loop_is_running(ws) else 0)
    if run is None:
        text.warn("no loop has taken the request yet; the next one that can will start the run.")
        run = await_answer(ws, asked, math.inf if wait else 0)
    if run:
        return report_run(call, run, wait)
    run = expected_run(ws, asked)
    call.report(run_record(run) | {"id": None}, f"Asked for a run of {run.ref}.")
    return 0


def _tell_of_key(run: Run) -> None:
    text.note(f"Run {run.id} has this key already, so no other was started.", "dim")


def _with_answers(call: Call, ref: str, values: list[str] | None) -> list[str]:
    """On a terminal, asks for the inputs that a held schedule lacks."""
    values = list(values or ())
    spec = find_schedule(call.ws, ref).spec
    if spec.flow and sys.stdin.isatty() and sys.stderr.isatty():
        from scheduler_tui.workspace.flows.compatibility import lacking_inputs

        for each in lacking_inputs(call.ws, replace(spec, data=with_values(spec.data, values))):
            question = text.one_line(f"{each.name} ({each.description or each.type}): ")
            print(question, end="", file=sys.stderr, flush=True)
            values.append(f"{each.name}={sys.stdin.readline().strip()}")
    return values


def _wait(call: Call, run: Run) -> Run:
    from scheduler_tui.engine.daemon.tick import wait_for_run

    host = host_name()
    watcher = Watcher(call, None if call.json else OutputReader(call.ws, run.id))
    if (target := target_of(call.ws, run)) not in (None, host):
        text.note(f"It starts when a loop on {target} takes it.", "dim")
    try:
        if call.ws.is_runner:
            run = watch_run(call.ws, run, watcher.follow)
        else:
            run = wait_for_run(call.ws, host, run.id, watcher.follow, warn=text.warn)
        watcher.pass_on()
        watcher.end_line()
    except KeyboardInterrupt:
        if cleanup := cleanup_words(call, kept_run(call.ws, run.id) or run):
            text.note(f"\nRun {run.id} has been stopped. {cleanup}")
        else:
            whose = "a member's " if call.ws.is_runner else ""
            text.note(f"\nRun {run.id} goes on; {whose}`scheduler stop {run.id}` ends it.")
        if run.spec.flow:
            call.warn_if_no_loop()
        raise
    except (Conflict, NotAllowed) as refusal:
        # Things changed during the wait. A refusal's exit code would say that nothing was done.
        raise SchedulerError(f"run {run.id} is left to the next loop: {refusal.message}") from None
    return run
