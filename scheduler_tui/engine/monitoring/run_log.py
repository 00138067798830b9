"""What a daemon's log says of jobs: each start and end, and if asked what they print."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from scheduler_tui.engine.passes import Passed
from scheduler_tui.keeper.output import kept_end, read_output
from scheduler_tui.model.task import Attempt
from scheduler_tui.planner.flows.lookup import readable_flow
from scheduler_tui.planner.outcomes import Started
from scheduler_tui.planner.plan import Plan
from scheduler_tui.workspace.workspace import Workspace

# Of one job at one look, so that a flood delays no other job's start by much.
_MOST_BYTES = 256 << 10
_LONGEST_LINE = 16 << 10
_ENDS = {"timed_out": "timed out", "lost": "was lost", "cancelled": "was cancelled"}


class Say(Protocol):
    def __call__(self, words: str, /, **fields: Any) -> None: ...


@dataclass
class _Job:
    name: str
    fields: dict[str, Any]
    offset: int = 0
    unfinished_line: bytes = b""

    @property
    def words(self) -> str:
        more = {key: self.fields.get(key) for key in ("step", "item")}
        more["attempt"] = self.fields["attempt"] if self.fields["attempt"] > 1 else None
        details = ", ".join(f"{key} {value}" for key, value in more.items() if value)
        return f"run {self.fields['run']} of {self.name}" + (f" ({details})" if details else "")


class RunLog:
    def __init__(self, ws: Workspace, say: Say, *, with_output: bool) -> None:
        self.with_output = with_output
        self._ws = ws
        self._say = say
        self._jobs: dict[int, _Job] = {}

    def copy_output(self, attempts: Iterable[Attempt], ended: set[int]) -> None:
        """Before the ends are recorded, which may remove the files."""
        for attempt in attempts:
            self._copy(attempt.id, self._job(attempt), is_last=attempt.id in ended)

    def tell_of(self, passed: Passed) -> None:
        plan = passed.plan
        for result in passed.recorded:
            if isinstance(result, Started):
                continue
            id = result.attempt.id
            ended = plan.writes.attempts.rows.get(id) if plan else self._ws.store.attempts.get(id)
            if ended:
                self._tell_of_end(self._job(ended, plan), ended)
            self._jobs.pop(id, None)
        for attempt, _ in passed.started:
            job = self._job(attempt, plan)
            self._say(f"{job.words} started", event="started", **job.fields)

    def _tell_of_end(self, job: _Job, attempt: Attempt) -> None:
        began, ended = attempt.started_at, attempt.finished_at
        is_known = attempt.state != "lost"
        seconds = (
            round((ended - began).total_seconds(), 3) if began and ended and is_known else None
        )
        words = f"{job.words} {_ENDS.get(attempt.state, attempt.state)}"
        words += "" if seconds is None else f" after {seconds:.1f}s"
        self._say(
            f"{words}: {attempt.error}" if attempt.error else words,
            event="ended",
            **job.fields,
            state=attempt.state,
            exit_code=attempt.exit_code,
            seconds=seconds,
            error=attempt.error,
        )

    def _job(self, attempt: Attempt, plan: Plan | None = None) -> _Job:
        """With a plan it reads nothing from the store."""
        if attempt.id not in self._jobs:
            run = plan.run(attempt.run_id) if plan else self._ws.store.runs.get(attempt.run_id)
            name = run.name if run else ""
            fields = {"schedule": name, "run": attempt.run_id, "attempt": attempt.number}
            if plan and run and run.version and (flow := readable_flow(plan, run)):
                fields |= {"step": flow.steps[attempt.step].label, "item": attempt.item or None}
            if run and run.qualifier:
                fields["environment"] = run.environment
            self._jobs[attempt.id] = _Job(run.ref if run else "", fields)
        return self._jobs[attempt.id]

    def _copy(self, attempt_id: int, job: _Job, *, is_last: bool) -> None:
        path = self._ws.spool.output_path(attempt_id)
        # At a job's end there is no later look, and its last lines matter most.
        start = max(job.offset, kept_end(path) - _MOST_BYTES) if is_last else job.offset
        end = start + _MOST_BYTES
        while start < end and (chunk := read_output(path, start, end - start)).data:
            *lines, job.unfinished_line = (job.unfinished_line + chunk.data).split(b"\n")
            if chunk.start > job.offset:
                self._say(f"{job.words} printed more than fits in this log", **job.fields)
                del lines[:1]
            self._print(job, lines)
            start = job.offset = chunk.end
        if job.unfinished_line and (is_last or len(job.unfinished_line) > _LONGEST_LINE):
            self._print(job, [job.unfinished_line])
            job.unfinished_line = b""

    def _print(self, job: _Job, lines: list[bytes]) -> None:
        for line in lines:
            text = line.decode(errors="replace").removesuffix("\r")
            self._say(f"{job.name} | {text}", event="output", **job.fields, message=text)
