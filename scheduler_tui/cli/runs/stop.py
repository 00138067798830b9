"""`stop`."""

from scheduler_tui.cli.arguments import RunId
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.live_output import cleanup_words, run_words
from scheduler_tui.errors import Conflict, NotAllowed
from scheduler_tui.formats.records import run_record
from scheduler_tui.model.run import UNFINISHED, Run
from scheduler_tui.workspace.lookup import run_in_state
from scheduler_tui.workspace.loops import is_unattended, loop_is_running
from scheduler_tui.workspace.runs.actions import stop_run
from scheduler_tui.workspace.spool import host_name


@command("stop", CHANGE, CONFIRM, examples=["scheduler stop 812", "scheduler stop backup"])
def stop(call: Call, run_id: RunId) -> None:
    """Stop a run. Its processes get TERM, and KILL 10 seconds later.

    A flow's cleanup steps still run. A second stop ends them too.
    """
    ws = call.ws
    run = run_in_state(ws, run_id, UNFINISHED)
    if not run.ended:
        what = "the cleanup of run" if cleanup_words(call, run) else "run"
        call.confirm(f"Stop {what} {run.id} of {run.ref}?")
    run = stop_run(ws, run.id)
    cleanup = cleanup_words(call, run)
    # Nobody else would stop its process here, or run its cleanup.
    has_no_loop = cleanup and run.host == host_name() and not loop_is_running(ws)
    if run.host and (has_no_loop or is_unattended(ws, run)):
        if cleanup:
            text.note(cleanup)
        run = _see_through(call, run, run.host)
        cleanup = None
    stopping = f"Run {run.id} of {run.ref} is being stopped. {cleanup or ''}".rstrip()
    call.report(run_record(run), run_words(call, run) if run.ended else stopping)
    if not run.ended:
        call.warn_if_no_loop()


def _see_through(call: Call, run: Run, host: str) -> Run:
    from scheduler_tui.engine.daemon.tick import wait_for_run

    try:
        # A cleanup may wait for days, or for an answer.
        return wait_for_run(call.ws, host, run.id, lambda run: run.state == "waiting")
    except KeyboardInterrupt:
        if cleanup := cleanup_words(call, run):
            text.note(f"\n{cleanup}")
        raise
    except (Conflict, NotAllowed) as refusal:
        text.warn(f"it is left to the next loop, because {refusal.message}")
        return run
