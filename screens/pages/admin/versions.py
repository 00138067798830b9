"""A flow's versions, and rolling an environment back to one."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import Conflict
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.flow_records import FlowVersion
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.flows.catalog import versions_of
from scheduler_tui.workspace.flows.deploys import roll_back
from scheduler_tui.workspace.reports.selections import live_versions
from scheduler_tui.workspace.reversal import return_to_version
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.lines import Drawing
from screens.base.text import full_time, line, near_time
from screens.base.theme import GOOD
from screens.pages.flow_lines import version_facts
from screens.pages.frames import FactSheet, ListPage
from screens.runtime.actions_taken import Scope
from screens.widgets.facts import at_most, fact_lines, ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (
    Column("VERSION", 7),
    Column("DATE", 12),
    Column("AUTHOR", 10, grow=1, most=24),
    Column("MESSAGE", 20, grow=3),
    Column("LIVE IN", 14, grow=1),
)


class VersionsPage(ListPage[FlowVersion]):
    scope = Scope("flows")
    CHANGING = ("roll_back",)
    ON_A_ROW = ("roll_back", "source")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "roll_back", "roll back to it", tooltip="deploy this version"),
        Binding("v", "source", "view the file", tooltip="its file, as deployed"),
    ]

    def __init__(self, flow: str, environment: str) -> None:
        super().__init__("Versions", RowList(_COLUMNS, self._cells))
        self._flow = flow
        self._environment = environment
        self._live: dict[str, int] = {}

    def reload(self) -> None:
        self._live = live_versions(self.ws, self._flow)
        self.rows.show(versions_of(self.ws, self._flow))
        here = self._live.get(self._environment)
        runs = f"{self._environment} runs v{here}" if here else None
        self.entitle(self._flow, counted(len(self.rows.rows), "version"), runs)
        self.show_details()

    def details(self, item: FlowVersion) -> Drawing:
        lines = fact_lines(version_facts(item))
        return lambda width, height: [
            ruled(width, f"{item.flow} v{item.number}", full_time(item.at, self.zone)),
            *at_most(lines, height - 1, "v shows the file"),
        ]

    def on_row_list_chosen(self) -> None:
        self.action_source()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        version = self.rows.current
        if (
            action == "roll_back"
            and version
            and version.number == self._live.get(self._environment)
        ):
            return False
        return super().check_action(action, parameters)

    def action_source(self) -> None:
        if version := self.rows.current:
            title = f"{version.flow} v{version.number}"
            self.app.push_screen(FactSheet(title, [("", mask_credentials(version.source))]))

    def action_roll_back(self) -> None:
        if (version := self.rows.current) is None:
            return
        flow, where, number = self._flow, self._environment, version.number

        def change(ws: Workspace) -> int | None:
            earlier = live_versions(ws, flow).get(where)
            roll_back(ws, flow, where, number)
            return earlier

        def undo(ws: Workspace, earlier: int | None) -> None:
            if earlier is None:
                raise Conflict(
                    f"{flow} was not in {where} before; `scheduler flow remove` takes it out"
                )
            return_to_version(ws, flow, where, number, earlier)

        def go_back(_: bool) -> None:
            said = f"{where} now runs {flow} v{number}."
            words = f"putting {flow} v{number} in {where}"
            perform(self.app, change, lambda _: said, words=words, undo=undo)

        question = (
            f"Put v{number} of {flow} in {where}? Its own schedules are made to match that version."
            " Runs that have begun keep theirs."
        )
        self.app.ask(Confirm("Roll back", question, "roll back"), go_back)

    def _cells(self, version: FlowVersion) -> list[Cell]:
        live = ", ".join(name for name, number in self._live.items() if number == version.number)
        return [
            f"v{version.number}",
            near_time(version.at, self.app.now(), self.zone),
            version.author or "",
            version.message or "",
            line(f"● {live}", GOOD) if live else Text(),
        ]
