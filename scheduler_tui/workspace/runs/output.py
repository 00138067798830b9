"""Reads what jobs printed."""

from collections.abc import Iterator
from copy import copy
from typing import TYPE_CHECKING

from scheduler_tui.errors import BadInput
from scheduler_tui.keeper.output import Chunk, read_output, read_tail
from scheduler_tui.model.limits import MIB
from scheduler_tui.model.task import Attempt, telling_attempt
from scheduler_tui.timing.text.phrases import quoted
from scheduler_tui.workspace.workspace import Workspace

# Every command loads this module, so the code for flows is imported only where it is used.
if TYPE_CHECKING:
    from scheduler_tui.model.flows.flow import Flow


class OutputReader:
    """Gives a run's output piece by piece, across its attempts, and then whatever is new."""

    def __init__(
        self, ws: Workspace, run_id: int, step: str | None = None, item: int | None = None
    ) -> None:
        """`step` is the name or number of the only step to read, and `item` one of its items."""
        self._ws = ws
        self._run_id = run_id
        self._step = step
        self._item = item
        self._flow: Flow | None = None
        self._offsets: dict[int, int] = {}
        self._finished: set[int] = set()
        # The attempt that the last bytes came from.
        self._current: int | None = None
        self._at_line_start = True

    def copy_for(self, ws: Workspace) -> "OutputReader":
        """One that goes on from the same place, on another thread's connection."""
        other = copy(self)
        other._ws, other._offsets, other._finished = ws, {**self._offsets}, {*self._finished}
        return other

    def read(self) -> Iterator[bytes]:
        """Notes on whose output follows, and on what was not kept, come as lines of their own."""
        for attempt in self._attempts():
            if attempt.id not in self._offsets:
                self._offsets[attempt.id] = 0
                # Among many steps or items, only those that print are worth a line.
                if self._is_chain:
                    yield from self._heading(attempt)
            while (chunk := _chunk(self._ws, attempt, self._offsets[attempt.id])).data:
                yield from self._heading(attempt)
                if dropped := chunk.start - self._offsets[attempt.id]:
                    yield self._note(f"{dropped:,} bytes of output were not kept: over the limit")
                self._offsets[attempt.id] = chunk.end
                self._at_line_start = chunk.data.endswith(b"\n")
                yield chunk.data
            if attempt.output_bytes is not None:
                self._finished.add(attempt.id)
            if (missing := (attempt.output_bytes or 0) - self._offsets[attempt.id]) > 0:
                yield from self._heading(attempt)
                if missing == attempt.output_bytes:
                    why = "the disk was full, or this is a copy without them"
                    yield self._note(f"all {missing:,} bytes of output are missing: {why}")
                else:
                    yield self._note(f"the last {missing:,} bytes of output could not be kept")

    @property
    def _is_chain(self) -> bool:
        return self._flow is None or self._flow.is_chain

    def _attempts(self) -> list[Attempt]:
        """Those that may have more. Of thousands of items, those that are done are read once."""
        if self._flow is None and (run := self._ws.store.runs.get(self._run_id)):
            from scheduler_tui.workspace.flows.progress import flow_followed

            self._flow = flow_followed(self._ws, run)
            if self._step and not run.spec.flow:
                raise BadInput(f"run {run.id} has no steps; leave it out", field="step")
        if self._step and self._flow is None:
            return []
        index = (
            self._flow.step_named(self._step, "step").index if self._flow and self._step else None
        )
        table = self._ws.store.attempts
        left = set(table.ids_of([self._run_id])) - self._finished
        attempts = table.of_run(self._run_id, min(left)) if left else []
        for each in attempts:
            is_wanted = index in (None, each.step) and self._item in (None, each.item)
            if not is_wanted or (each.output_bytes == 0 and not self._is_chain):
                self._finished.add(each.id)
        return [each for each in attempts if each.id not in self._finished]

    def _heading(self, attempt: Attempt) -> Iterator[bytes]:
        earlier, self._current = self._current, attempt.id
        is_plain = (self._is_chain or self._step) and (self._item or not attempt.item)
        if earlier == attempt.id or (earlier is None and is_plain):
            return
        words = []
        if self._flow and not self._step:
            words.append(f"step {self._flow.steps[attempt.step].name or attempt.step + 1}")
        if attempt.item and not self._item:
            from scheduler_tui.model.flows.placeholders import as_text

            task = self._ws.store.tasks.get(attempt.task_id)
            value = quoted(as_text(task.given["item"])) if task and task.given else ""
            words.append(f"item {attempt.item} {value}".strip())
        if attempt.number > 1 or not words:
            words.append(f"attempt {attempt.number}")
        yield self._note(", ".join(words))

    def _note(self, words: str) -> bytes:
        line_end = "" if self._at_line_start else "\n"
        self._at_line_start = True
        return f"{line_end}--- {words} ---\n".encode()


def output_tail(ws: Workspace, run_id: int, size: int = 4096) -> str:
    """The end of what was printed by the attempt that failed the run, or else by its latest."""
    attempts = ws.store.attempts.of_run(run_id)
    run = ws.store.runs.get(run_id) if len(attempts) > 1 else None
    attempt = telling_attempt(run, attempts) if run else next(iter(attempts), None)
    return attempt_tail(ws, attempt, size) if attempt else ""


def attempt_tail(ws: Workspace, attempt: Attempt, size: int) -> str:
    tail = read_tail(ws.spool.output_path(attempt.id), size)
    if not tail:
        offset = max(0, ws.store.output.end(attempt.id) - size)
        while (chunk := _stored(ws, attempt, offset)).data:
            tail = tail + chunk.data if chunk.start == offset else chunk.data
            offset = chunk.end
    return tail[-size:].decode(errors="replace")


def _chunk(ws: Workspace, attempt: Attempt, offset: int) -> Chunk:
    """The file is ahead of the store's copy, but only its own host has it."""
    chunk = read_output(ws.spool.output_path(attempt.id), offset)
    return chunk if chunk.data else _stored(ws, attempt, offset)


def _stored(ws: Workspace, attempt: Attempt, offset: int) -> Chunk:
    start, data = ws.store.output.read(attempt.id, offset, MIB)
    return Chunk(data, start, start + len(data))
