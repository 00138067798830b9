"""What a run's page reads about it, and the facts that it puts at the top."""

from collections.abc import Sequence
from datetime import datetime
from textwrap import wrap

from scheduler_tui.frozen import frozen
from scheduler_tui.model.flows.flow import Flow
from scheduler_tui.model.run import Run
from scheduler_tui.model.task import Attempt
from scheduler_tui.workspace.flows.progress import StepView, flow_followed, steps_of, warnings_of
from scheduler_tui.workspace.reports.causes import of_run
from scheduler_tui.workspace.reports.selections import attempts_of, remote_attempt
from scheduler_tui.workspace.reports.timeline import Child, children_of
from scheduler_tui.workspace.workspace import Workspace
from screens.base.text import RUN_MARKS, block, line, one_line
from screens.base.theme import WARNING
from screens.pages.runs.relatives import child_words
from screens.pages.runs.run_facts import run_facts
from screens.widgets.facts import Fact


@frozen
class RunSummary:
    run: Run
    flow: Flow | None
    steps: Sequence[StepView]
    warnings: Sequence[str]
    # Only a command's. Those of a flow belong to its steps.
    attempts: Sequence[Attempt]
    children: Sequence[Child]
    cause: str | None
    remote: Attempt | None

    @property
    def when_silent(self) -> str:
        if not self.run.ended:
            return "Nothing printed yet."
        return "It printed nothing." if self.run.started_at else "It did not start."

    def facts(
        self, question: str | None, now: datetime, zone: str, room: int | None = None
    ) -> list[Fact]:
        """Without `room`, a width, the question or the cause is given whole."""
        run, told = self.run, []
        if question:
            told = _folded("asks", question, f"bold {WARNING}", room)
        elif self.cause and self.cause != f"exit code {run.exit_code}":
            told = _folded("why", self.cause, RUN_MARKS[run.state][1], room)
        if (remote := self.remote) and not (self.steps and remote.finished_at):
            style = WARNING if remote.waits else ""
            told += _folded("where", remote.whereabouts or "", style, room)
        facts = run_facts(run, now, zone)
        # Over a flow's steps there is room for only the first few.
        facts = told + facts if self.steps else facts + told
        facts += (("warning", line(words, WARNING)) for words in self.warnings)
        if run.parent_run:
            facts.append(("parent", f"run {run.parent_run}"))
        if self.children:
            facts.append(("children", ", ".join(map(child_words, self.children))))
        return facts


def summary_of(ws: Workspace, run: Run) -> RunSummary:
    flow = flow_followed(ws, run)
    return RunSummary(
        run=run,
        flow=flow,
        steps=steps_of(ws, run) if flow else (),
        warnings=warnings_of(ws, run) if flow else (),
        attempts=() if flow else attempts_of(ws, run),
        children=children_of(ws, run.id),
        cause=of_run(ws, run)[1] if run.state == "queued" else run.error,
        remote=remote_attempt(ws, run),
    )


def _folded(label: str, words: str, style: str, room: int | None) -> list[Fact]:
    if room is None:
        return [(label, block(words, style))]
    rows = wrap(one_line(words), room, max_lines=3, placeholder="…")
    return list(zip((label, "", ""), (line(row, style) for row in rows), strict=False))
