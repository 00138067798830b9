"""Answers to a flow's question, wherever it is shown."""

from scheduler_tui.model.fields.values import read_text
from scheduler_tui.workspace.runs.approvals import Question, approve_run, reject_run
from screens.base.changes import perform
from screens.base.dialogs import Prompt
from screens.runtime.base_app import BaseApp


def approve(app: BaseApp, question: Question) -> None:
    """At once, unless it has fields to fill in."""
    run, step = question.run, question.step
    if refused := question.refusal(app.ws.actor):
        app.notify(f"{refused[:1].upper()}{refused[1:]}.", severity="error")
    elif step.fields:
        app.open("approval", question)
    else:
        perform(
            app,
            lambda ws: approve_run(ws, run.id, step=step.ref),
            lambda _: f"Approved run {run.id} of {run.ref}.",
            words=f"approving run {run.id}",
        )


def reject(app: BaseApp, question: Question) -> None:
    run, step = question.run, question.step

    def with_reason(why: tuple[str]) -> None:
        perform(
            app,
            lambda ws: reject_run(ws.noting(ws.change_ref, why[0] or ws.reason), run.id, step.ref),
            lambda _: f"Rejected run {run.id} of {run.ref}.",
            words=f"rejecting run {run.id}",
        )

    # In a tuple, because a blank reason is an answer too.
    prompt = Prompt(
        f"Reject run {run.id} of {run.ref}",
        question.text,
        lambda typed: (read_text(typed, "reason").strip(),),
        placeholder="why, if you like",
    )
    app.ask(prompt, with_reason)
