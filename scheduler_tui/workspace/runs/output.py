"""Reads what jobs printed."""

from collections.abc import Iterator

from scheduler_tui.keeper.output import Chunk, read_output, read_tail
from scheduler_tui.model.limits import MIB
from scheduler_tui.model.task import Attempt
from scheduler_tui.workspace.workspace import Workspace


class OutputReader:
    """Gives a run's output piece by piece, across its attempts, and then whatever is new."""

    def __init__(self, ws: Workspace, run_id: int) -> None:
        self._ws = ws
        self._run_id = run_id
        self._offsets: dict[int, int] = {}
        self._at_line_start = True

    def read(self) -> Iterator[bytes]:
        """Notes on later attempts and on what was not kept come as lines of their own."""
        for attempt in self._ws.store.attempts.of_run(self._run_id):
            if attempt.id not in self._offsets:
                if self._offsets:
                    step = f"step {attempt.step + 1}" if attempt.step else None
                    again = f"attempt {attempt.number}" if attempt.number > 1 or not step else None
                    yield self._note(", ".join(filter(None, (step, again))))
                self._offsets[attempt.id] = 0
            while (chunk := _chunk(self._ws, attempt, self._offsets[attempt.id])).data:
                if dropped := chunk.start - self._offsets[attempt.id]:
                    yield self._note(f"{dropped:,} bytes of output were not kept: over the limit")
                self._offsets[attempt.id] = chunk.end
                self._at_line_start = chunk.data.endswith(b"\n")
                yield chunk.data
            if (missing := (attempt.output_bytes or 0) - self._offsets[attempt.id]) > 0:
                self._offsets[attempt.id] += missing
                if missing == attempt.output_bytes:
                    why = "the disk was full, or this is a copy without them"
                    yield self._note(f"all {missing:,} bytes of output are missing: {why}")
                else:
                    yield self._note(f"the last {missing:,} bytes of output could not be kept")

    def _note(self, words: str) -> bytes:
        line_end = "" if self._at_line_start else "\n"
        self._at_line_start = True
        return f"{line_end}--- {words} ---\n".encode()


def output_tail(ws: Workspace, run_id: int, size: int = 4096) -> str:
    """The end of what the run's latest attempt printed."""
    attempts = ws.store.attempts.of_run(run_id)
    return attempt_tail(ws, attempts[-1], size) if attempts else ""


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
