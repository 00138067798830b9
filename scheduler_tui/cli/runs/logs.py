"""`logs`."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import schedule_names
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import REPORT
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.live_output import Watcher, run_words
from scheduler_tui.errors import BadInput
from scheduler_tui.formats.run_details import full_run_record
from scheduler_tui.model.fields.values import read_number
from scheduler_tui.model.flows.flow import MOST_ITEMS
from scheduler_tui.model.run import Run
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import may_change
from scheduler_tui.workspace.flows.progress import called_run, flow_followed, items_of, steps_of
from scheduler_tui.workspace.lookup import find_run, run_or_latest
from scheduler_tui.workspace.loops import is_unattended
from scheduler_tui.workspace.runs.output import OutputReader
from scheduler_tui.workspace.runs.queue import watch_run


@command(
    "logs",
    REPORT,
    examples=[
        "scheduler logs backup --follow",
        "scheduler logs 812 > out.txt",
        "scheduler logs backup --diff",
        "scheduler logs 812 --step load",
    ],
)
def logs(
    call: Call,
    ref: Annotated[
        str,
        typer.Argument(
            metavar="RUN|REF",
            help="A run's id, or a schedule's name for its latest run.",
            autocompletion=schedule_names,
        ),
    ],
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep printing until the run ends.")
    ] = False,
    step: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this step of a flow.")
    ] = None,
    item: Annotated[
        str | None, typer.Option(metavar="N", help="With --step: only this item, from 1.")
    ] = None,
    diff: Annotated[
        bool, typer.Option("--diff", help="Compare output and settings with the last success.")
    ] = False,
    ignore_times: Annotated[
        bool, typer.Option("--ignore-times", help="With --diff: pass over dates and times.")
    ] = False,
) -> None:
    """Print what a run wrote to its standard output and error.

    A pipe or a file gets the bytes as they were. On a terminal, control sequences are removed.
    """
    if ignore_times and not diff:
        raise BadInput("--ignore-times goes with --diff")
    if item is not None and not step:
        raise BadInput("--item goes with --step")
    if step and diff:
        raise BadInput("--diff compares whole runs; leave --step out")
    run, reader = _reader(call, run_or_latest(call.ws, ref), step, item)
    watcher = None if call.json or diff else Watcher(call, reader)
    if follow and not run.ended:
        run = _follow(call, run, watcher.follow if watcher else lambda run: None)
    if diff:
        from scheduler_tui.cli.runs.diff import print_diff

        print_diff(call, run, ignore_times=ignore_times)
        return
    if watcher is None:
        output = b"".join(reader.read()).decode(errors="replace")
        call.report(full_run_record(call.ws, run) | {"output": output}, "")
        return
    watcher.pass_on()
    watcher.end_line()
    if sys.stdout.isatty() or not watcher.printed:
        silence = "" if watcher.printed else " There is no output."
        text.note(run_words(call, run) + silence, "dim")


def _reader(call: Call, run: Run, step: str | None, item: str | None) -> tuple[Run, OutputReader]:
    """A step that calls a flow prints nothing itself, so it stands for the run that it called."""
    ws, number = call.ws, None if item is None else read_number(item, "item")
    if step and (flow := flow_followed(ws, run)):
        view = steps_of(ws, run)[flow.step_named(step, "step").index]
        if number is not None and not 0 < number <= view.items.total():
            has = counted(view.items.total(), "item")
            raise BadInput(f"step {view.step.label} has {has}", field="item")
        called = view.called_run
        if view.step.kind == "flow" and view.items:
            if number is None:
                raise BadInput("is needed, as each item is a run of its own", field="item")
            items = items_of(ws, view, MOST_ITEMS)
            called = next((called_run(each) for each in items if each.item == number), None)
        if called:
            return find_run(ws, called), OutputReader(ws, called)
    return run, OutputReader(ws, run.id, step, number)


def _follow(call: Call, run: Run, on_poll: Callable[[Run], None]) -> Run:
    if run.host and is_unattended(call.ws, run) and may_change(call.ws):
        from scheduler_tui.engine.daemon.tick import wait_for_run

        # Nobody else would record its end.
        return wait_for_run(call.ws, run.host, run.id, on_poll)
    call.warn_if_no_loop()
    return watch_run(call.ws, run, on_poll)
