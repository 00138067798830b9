"""`approve` and `reject`."""

from typing import Annotated

import typer

from scheduler_tui.cli.arguments import RunId
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE
from scheduler_tui.cli.output.live_output import question_words
from scheduler_tui.cli.runs.run import Wait, ask_for, report_run
from scheduler_tui.model.run import Run
from scheduler_tui.workspace.runs.approvals import approve_run, asking_run, reject_run

StepName = Annotated[
    str | None, typer.Option("--step", metavar="NAME", help="Which step, if several are asking.")
]


@command(
    "approve",
    CHANGE,
    examples=["scheduler approve 812", "scheduler approve deploy --set window=tonight --wait"],
)
def approve(
    call: Call,
    run_id: RunId,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Fill in one of its fields. Repeatable."),
    ] = None,
    step: StepName = None,
    wait: Wait = False,
) -> int:
    """Answer yes to a flow's question, so that its run goes on."""
    ws, asking = call.ws, asking_run(call.ws, run_id)
    run = ask_for(ws, lambda: approve_run(ws, asking.id, values, step), wait)
    return report_run(call, run, wait, _answered(call, "Approved", run))


@command("reject", CHANGE, examples=["scheduler reject 812 --reason 'the totals are off'"])
def reject(call: Call, run_id: RunId, step: StepName = None) -> int:
    """Answer no to a flow's question. The step fails, and any cleanup runs."""
    run = reject_run(call.ws, asking_run(call.ws, run_id).id, step)
    return report_run(call, run, False, _answered(call, "Rejected", run))


def _answered(call: Call, verb: str, run: Run) -> str:
    return "\n".join([f"{verb} run {run.id} of {run.ref}.", *question_words(call, run)])
