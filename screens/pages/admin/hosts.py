"""The loops that work on this store."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import is_admin
from scheduler_tui.workspace.team.hosts import HostState, HostStatus, list_hosts, set_drained
from scheduler_tui.workspace.team.retiring import retire_host
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.lines import Drawing
from screens.base.text import NOTHING, full_time, line, relative
from screens.base.theme import BAD, GOOD, QUIET, WARNING
from screens.pages.frames import ListPage
from screens.runtime.actions_taken import Scope
from screens.widgets.facts import Fact, fact_lines, folded, ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (
    Column("HOST", 14, grow=1, most=36),
    Column("STATE", 10),
    Column("LOOP", 6),
    Column("HEARD", 8),
    Column("RUNS", 4, right=True),
    Column("VERSION", 8),
    Column("LABELS", 12, grow=1),
)
_STATES: dict[HostState, tuple[str, str]] = {
    "running": ("● Running", GOOD),
    "silent": ("✗ Silent", BAD),
    "stopped": ("■ Stopped", QUIET),
    "retired": ("○ Retired", QUIET),
}
_DRAINS = {"draining": "◔ Draining", "drained": "‖ Drained"}
_EMPTY = "No loop has run on this store yet. Start one with: scheduler daemon --detach"
_SILENT = "Start its loop again to collect its runs. If it is gone for good, retire it."


class HostsPage(ListPage[HostStatus]):
    scope = Scope("hosts")
    CHANGING = ("drain", "undrain", "retire")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "drain", "drain", tooltip="have it take no new work"),
        Binding("p", "undrain", "undrain", tooltip="have it take new work again"),
        Binding("d", "retire", "retire", tooltip="retire a host that is gone"),
    ]

    def __init__(self) -> None:
        rows = RowList(_COLUMNS, self._cells, key=lambda status: status.host.id, empty=_EMPTY)
        super().__init__("Hosts", rows)
        self._is_admin = False

    def reload(self) -> None:
        hosts = list_hosts(self.ws)
        self._is_admin = is_admin(self.ws)
        self.rows.show(hosts)
        states = [each.state for each in hosts]
        silent = Text(f"✗ {states.count('silent')} silent", BAD) if "silent" in states else None
        count = sum(bool(each.drain) for each in hosts if each.state != "retired")
        drained = Text(f"‖ {count} drained", WARNING) if count else None
        running = f"{counted(states.count('running'), 'loop')} running"
        self.entitle("Hosts", running, drained, silent)
        self.show_details()

    def tick(self) -> None:
        """A host falls silent without writing anything."""
        self.reload()

    def details(self, item: HostStatus) -> Drawing:
        host = item.host
        times = (
            ("started", host.started_at),
            ("last heard", host.seen_at),
            ("drained", host.drained_at),
            ("retired" if host.retired_at else "stopped", host.retired_at or host.stopped_at),
        )
        # On the loop's line: at 24 rows, a draining host's facts fill the pane.
        serves = f", for {', '.join(item.serves)}, as {host.login}" if item.serves else ""
        facts: list[Fact] = [("loop", f"{host.mode}, process {host.pid}{serves}")]
        facts += ((label, full_time(at, self.zone, seconds=True)) for label, at in times if at)
        if item.left:
            facts.append(("runs left", ", ".join(map(str, item.left))))
        advice = item.trouble or (_SILENT if item.state == "silent" else "")
        return lambda width, height: [
            ruled(width, host.name, _state(item)),
            *fact_lines(facts),
            *folded(advice, width, WARNING),
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        status = self.rows.current
        if action in self.CHANGING:
            if not (self._is_admin and status and status.state != "retired"):
                return False
            if action == ("drain" if status.drain else "undrain"):
                return False
        return super().check_action(action, parameters)

    def action_drain(self) -> None:
        self._set_drained(True, "draining", "takes no new work; its runs go on")

    def action_undrain(self) -> None:
        self._set_drained(False, "undraining", "takes new work again")

    def _set_drained(self, drained: bool, doing: str, result: str) -> None:
        if (status := self.rows.current) is None:
            return
        name = status.host.name
        perform(
            self.app,
            lambda ws: set_drained(ws, name, drained),
            lambda _: f"{name} {result}.",
            words=f"{doing} {name}",
            undo=lambda ws, _: set_drained(ws, name, not drained),
        )

    def action_retire(self) -> None:
        if (status := self.rows.current) is None:
            return
        name = status.host.name

        def retire(_: bool) -> None:
            perform(
                self.app,
                lambda ws: retire_host(ws, name),
                lambda lost: f"{name} is retired; {counted(len(lost), 'run')} marked lost.",
                words=f"retiring {name}",
            )

        question = f"Retire {name}? This marks {counted(status.running, 'run')} there as lost."
        if status.state == "running":
            question += " Its loop is still running."
        self.app.ask(Confirm("Retire a host", question, yes="retire"), retire)

    def _cells(self, status: HostStatus) -> list[Cell]:
        host = status.host
        return [
            host.name,
            Text("! Trouble", WARNING) if status.trouble else _state(status),
            host.mode,
            relative(host.seen_at, self.app.now()),
            str(status.running or NOTHING),
            line(host.version or NOTHING),
            line(", ".join(host.labels), QUIET),
        ]


def _state(status: HostStatus) -> Text:
    if status.drain and status.state == "running":
        return Text(_DRAINS[status.drain], WARNING)
    return Text(*_STATES[status.state])
