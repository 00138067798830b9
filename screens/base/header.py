"""The top line: the time, whether anything will fire, and what needs attention."""

from dataclasses import replace
from datetime import datetime

from rich.text import Text

from scheduler_tui.frozen import frozen
from scheduler_tui.model.alerts.mute import Mute
from scheduler_tui.model.pause import Pause
from scheduler_tui.model.run import RunFilter
from scheduler_tui.model.team.host import Host
from scheduler_tui.workspace.alerts.mutes import muted_now
from scheduler_tui.workspace.loops import running_loops, trouble_on
from scheduler_tui.workspace.reports.selections import select_runs, store_location
from scheduler_tui.workspace.schedules.pauses import windows
from screens.base.lines import Lines, spread
from screens.base.text import clock_words, line, mute_words, near_time, one_line
from screens.base.theme import BAD, GOOD, KEY, QUIET, WARNING


@frozen
class Situation:
    loops: tuple[Host, ...] = ()
    trouble: str | None = None
    inbox: int = 0
    asking: int = 0
    window: Pause | None = None
    mutes: tuple[Mute, ...] = ()


class Header(Lines):
    """More lines appear for trouble, a stall, a maintenance window or a mute of everything."""

    _situation = Situation()

    def reload(self) -> None:
        inbox = select_runs(self.ws, RunFilter(in_inbox=True)).count()
        window = next(iter(windows(self.ws)), None)
        mutes = tuple(muted_now(self.ws).own.values())
        asking = select_runs(self.ws, RunFilter(asking=True)).count()
        self._situation = replace(
            self._situation, asking=asking, inbox=inbox, window=window, mutes=mutes
        )
        self.tick()

    def tick(self) -> None:
        # A loop that is killed writes nothing, so it has to be looked for.
        loops = tuple(running_loops(self.ws))
        trouble = next(filter(None, (trouble_on(self.ws, host) for host in loops)), None)
        self._situation = replace(self._situation, loops=loops, trouble=trouble)

    def draw(self) -> None:
        now = self.app.now()
        clocks, state = self._clocks(now), self._state()
        notices = self._trouble() or [*self._stall(), *self._maintenance(now), *self._mute(now)]
        if (height := self.styles.height) and height.value != 1 + len(notices):
            self.styles.height = 1 + len(notices)

        def lines(width: int) -> list[Text]:
            room = width - state.cell_len - 2
            left = next((each for each in clocks if each.cell_len <= room), clocks[-1])
            return [spread(left, state, width), *notices]

        self.show_fitted(lines)

    def _clocks(self, now: datetime) -> list[Text]:
        """Longest first."""
        name = Text(f" {self.app.title}  ", KEY)
        local = Text.assemble((self.zone + " ", QUIET), clock_words(now, self.zone))
        utc = Text("" if self.zone == "UTC" else f" · {clock_words(now, 'UTC')} UTC", QUIET)
        return [
            Text.assemble(*parts) for parts in ((name, local, utc), (name, local), (" ", local))
        ]

    def _state(self) -> Text:
        inbox, now = self._situation.inbox, self.app.now()
        asking = self._situation.asking
        muted = sum(each.ends_at > now for each in self._situation.mutes if each.schedule_id)
        return Text.assemble(
            ("view only  " if self.app.read_only else "", WARNING),
            (f"muted {muted:,}  " if muted else "", WARNING),
            (f"◔ {asking:,} to approve  " if asking else "", f"bold {WARNING}"),
            self._loop(),
            (f"  ✗ inbox {inbox:,} ", BAD) if inbox else ("  inbox 0 ", QUIET),
        )

    def _loop(self) -> Text:
        loops, own = self._situation.loops, self.app.own_loop
        if self.app.store_is_away:
            return Text("✗ store unavailable", BAD)
        if self._loop_trouble():
            return Text("✗ loop in trouble", BAD)
        if not loops:
            starting = own is not None and own.starting
            return Text("◌ loop: starting", QUIET) if starting else Text("○ no loop", f"bold {BAD}")
        host, where = loops[0], f"on {one_line(loops[0].name, 20)}"
        if len(loops) > 1:
            words = f"{len(loops)} hosts"
        elif own and own.leads(host):
            words = "this app"
        else:
            words = f"{'another app' if host.mode == 'app' else host.mode} {where}"
        if drained := sum(each.drained_at is not None for each in loops):
            words += f", {drained} drained" if len(loops) > 1 else ", drained"
        return Text.assemble(("●", WARNING if drained else GOOD), " loop: ", words)

    def _loop_trouble(self) -> str | None:
        own = self.app.own_loop
        return self._situation.trouble or (own.trouble if own else None)

    def _trouble(self) -> list[Text]:
        if not (trouble := self.app.store_trouble or self._loop_trouble()):
            return []
        # A long path would push the cause off the line.
        return [
            line(" ✗ " + trouble.replace(f"store: {store_location(self.ws)}", "The store"), BAD)
        ]

    def _stall(self) -> list[Text]:
        found, own = self.app.stalls.found, self.app.own_loop
        if not found or (own and own.starting):
            return []
        stall = found[0]
        mark, style = ("✗", BAD) if stall.needs_action else ("!", WARNING)
        more = f" (1 of {len(found)})" if len(found) > 1 else ""
        return [line(f" {mark} {stall.message}{more}", style), line(f"   {stall.remedy}", style)]

    def _mute(self, now: datetime) -> list[Text]:
        return [
            line(f" ○ All alerts are {mute_words(each, now, self.zone)}", WARNING)
            for each in self._situation.mutes
            if each.schedule_id is None and each.ends_at > now
        ]

    def _maintenance(self, now: datetime) -> list[Text]:
        if not (window := self._situation.window):
            return []
        what = f"no run starts in {window.environment}" if window.environment else "no run starts"
        start = "" if window.covers(now) else f" from {near_time(window.starts_at, now, self.zone)}"
        end = near_time(window.ends_at, now, self.zone)
        reason = f" ({window.reason})" if window.reason else ""
        return [line(f" ‖ Maintenance: {what}{start} until {end}{reason}", WARNING)]
