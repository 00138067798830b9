"""Copies jobs' output into a store that other hosts read, as it comes."""

import time
from collections.abc import Collection

from scheduler_tui.keeper.output import read_output, remove_output
from scheduler_tui.model.limits import MIB
from scheduler_tui.model.store_tables import Piece
from scheduler_tui.workspace.workspace import Workspace

_EVERY = 0.5
# The loop starts nothing while it sends a step's output.
_STEP_BYTES = 4 * MIB
_PIECE_BYTES = MIB // 4


class Copier:
    """A cache of how far each copy has got: after a failure, make a new one."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._offsets: dict[int, int] = {}
        self._next_round = 0.0

    def begin(self, attempt_id: int) -> None:
        self._offsets[attempt_id] = 0

    def copy(self, ended: Collection[int], going: Collection[int]) -> set[int]:
        """Stores what is new: all of it for the attempts that ended, a share for the others.

        Returns the ended ones that have to stay open until the rest of their output is stored.
        """
        pieces: dict[int, list[Piece]] = {}
        unfinished, room = set(), _STEP_BYTES
        for attempt_id in ended:
            room -= self._read(attempt_id, room, pieces)
            if room <= 0:
                unfinished.add(attempt_id)
        if going and room > 0 and time.monotonic() >= self._next_round:
            self._next_round = time.monotonic() + _EVERY
            for attempt_id in going:
                self._read(attempt_id, room // len(going), pieces)
        self._ws.store.output.keep(pieces, self._ws.settings.output_mib * MIB)
        return unfinished

    def finish(self, attempt_id: int) -> None:
        """The files go, because the run may be pruned from a host that could not reach them."""
        self._offsets.pop(attempt_id, None)
        remove_output(self._ws.spool.output_path(attempt_id))

    def _read(self, attempt_id: int, most: int, pieces: dict[int, list[Piece]]) -> int:
        path, size = self._ws.spool.output_path(attempt_id), 0
        if attempt_id not in self._offsets:
            if not read_output(path, 0, 1).data:
                return 0
            self._offsets[attempt_id] = self._ws.store.output.end(attempt_id)
        while size < most:
            chunk = read_output(path, self._offsets[attempt_id], min(_PIECE_BYTES, most - size))
            if not chunk.data:
                break
            pieces.setdefault(attempt_id, []).append((chunk.start, chunk.data))
            self._offsets[attempt_id], size = chunk.end, size + len(chunk.data)
        return size
