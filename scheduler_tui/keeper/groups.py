"""Ending process groups: TERM at once, and KILL for whatever is left after the grace."""

import os

from scheduler_tui.keeper import signals

# A group's id is free for a stranger once its last member has gone, so look often.
_LOOK_EVERY = 0.05


def _signal(group: int, number: int) -> bool:
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


class EndingGroups:
    def __init__(self, grace: float) -> None:
        self._grace = grace
        self._kill_at: dict[int, float] = {}

    def __bool__(self) -> bool:
        return bool(self._kill_at)

    def end(self, group: int, now: float) -> None:
        _signal(group, signals.TERM)
        _signal(group, signals.CONT)  # a suspended process cannot act on TERM
        self._kill_at[group] = now + self._grace

    def advance(self, now: float) -> None:
        for group, kill_at in list(self._kill_at.items()):
            if now >= kill_at:
                _signal(group, signals.KILL)
            if now >= kill_at or not _signal(group, 0):
                del self._kill_at[group]

    def next_look(self, now: float) -> float:
        return min(now + _LOOK_EVERY, *self._kill_at.values())
