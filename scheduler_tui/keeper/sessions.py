"""Ending a job's session: TERM at once, and KILL for whatever is left after the grace."""

import os

from scheduler_tui.keeper import signals
from scheduler_tui.keeper.files import best_effort
from scheduler_tui.keeper.processes import all_pids, is_alive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from scheduler_tui.keeper.launch.order import Findings

    Look = Callable[[list[int]], dict[int, set[int]]]

# A session's id is free for a stranger once its last member has gone, so look often.
_LOOK_EVERY = 0.05


def groups_in(sessions: list[int]) -> dict[int, set[int]]:
    """The process groups that still run in each. `timeout` and `set -m` make such groups."""
    found: dict[int, set[int]] = {session: set() for session in sessions}
    try:
        pids = all_pids()
    except OSError:
        return {session: {session} for session in sessions}
    for pid in pids:
        with best_effort:
            session, group = os.getsid(pid), os.getpgid(pid)
            # The job of an earlier release's keeper leads a group, but no session.
            groups = found.get(session, found.get(group))
            if groups is not None and group not in groups and is_alive(pid):
                groups.add(group)
    return found


def _signal(groups: set[int], *numbers: int) -> None:
    for group in groups:
        for number in numbers:
            with best_effort:
                os.killpg(group, number)


def ask_to_end(groups: set[int]) -> None:
    _signal(groups, signals.TERM, signals.CONT)  # a suspended process cannot act on TERM


def kill(sessions: list[int], look: "Look" = groups_in) -> None:
    """Looks again afterwards, for a group that was made meanwhile."""
    killed: set[int] = set()
    while groups := set().union(*look(sessions).values()) - killed:
        _signal(groups, signals.KILL)
        killed |= groups


class EndingSessions:
    """One look at the machine's processes serves all of them."""

    def __init__(self, grace: float) -> None:
        self._grace = grace
        self._kill_at: dict[int, float] = {}
        self._unasked: set[int] = set()
        self._launched: dict[int, Findings] = {}
        self.next_look = 0.0

    def __bool__(self) -> bool:
        return bool(self._kill_at)

    def __contains__(self, session: object) -> bool:
        return session in self._kill_at

    def end(self, session: int, now: float, findings: "Findings | None") -> None:
        if findings:
            self._launched[session] = findings
        self._kill_at[session] = now + self._grace
        self._unasked.add(session)
        self.next_look = now

    def advance(self, now: float) -> None:
        if not self._kill_at or now < self.next_look:
            return
        self.next_look = now + _LOOK_EVERY
        overdue = []
        for session, groups in self._look(list(self._kill_at)).items():
            if not groups:
                del self._kill_at[session]
            elif session in self._unasked:
                ask_to_end(groups)
            elif now >= self._kill_at[session]:
                overdue.append(session)
                del self._kill_at[session]
        self._unasked.clear()
        if overdue:
            kill(overdue, self._look)
        self._launched = {id: each for id, each in self._launched.items() if id in self._kill_at}

    def _look(self, sessions: list[int]) -> dict[int, set[int]]:
        found = groups_in(sessions)
        for session in self._launched.keys() & found:
            found[session] |= self._launched[session].groups_in_scope()
        return found
