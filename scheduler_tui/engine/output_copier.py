"""Copies jobs' output into a store that other hosts read, as it comes."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from scheduler_tui.keeper.output import Chunk, read_output, remove_output
from scheduler_tui.model.limits import MIB
from scheduler_tui.workspace.workspace import Workspace

_EVERY = 0.5
# Every other writer waits while a step's output is stored.
_STEP_BYTES = 4 * MIB
_PIECE_BYTES = MIB // 4


@dataclass(frozen=True)
class Gathered:
    chunks: dict[int, list[Chunk]]
    # Attempts that have ended, but have to stay open until the rest of their output is stored.
    unfinished: set[int]


class Copier:
    """A cache of how far each copy has got: after a failed transaction, make a new one."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._offsets: dict[int, int] = {}
        self._next_round = 0.0

    def gather(self, ended: Collection[int], going: Collection[int]) -> Gathered:
        """Reads what is new: all of it for the attempts that ended, a share for the others."""
        gathered = Gathered({}, set())
        room = _STEP_BYTES
        for attempt_id in ended:
            room -= self._read(attempt_id, room, gathered)
            if room <= 0:
                gathered.unfinished.add(attempt_id)
        if going and room > 0 and time.monotonic() >= self._next_round:
            self._next_round = time.monotonic() + _EVERY
            for attempt_id in going:
                self._read(attempt_id, room // len(going), gathered)
        return gathered

    def store(self, gathered: Gathered) -> None:
        """Inside a transaction. Like the files, the copy keeps the head and the tail."""
        output, limit = self._ws.store.output, self._ws.settings.output_mib * MIB
        for attempt_id, chunks in gathered.chunks.items():
            for chunk in chunks:
                output.append(attempt_id, chunk.start, chunk.data)
            end = self._offsets[attempt_id] = chunks[-1].end
            if end > limit:
                output.drop(attempt_id, limit // 2, end - limit // 2)

    def finish(self, attempt_id: int) -> None:
        """The files go, because the run may be pruned from a host that could not reach them."""
        self._offsets.pop(attempt_id, None)
        self._ws.after_commit(partial(remove_output, self._ws.spool.output_path(attempt_id)))

    def _read(self, attempt_id: int, most: int, gathered: Gathered) -> int:
        path = self._ws.spool.output_path(attempt_id)
        if attempt_id not in self._offsets:
            if not read_output(path, 0, 1).data:
                return 0
            self._offsets[attempt_id] = self._ws.store.output.end(attempt_id)
        offset, size = self._offsets[attempt_id], 0
        while size < most:
            chunk = read_output(path, offset, min(_PIECE_BYTES, most - size))
            if not chunk.data:
                break
            gathered.chunks.setdefault(attempt_id, []).append(chunk)
            offset, size = chunk.end, size + len(chunk.data)
        return size
