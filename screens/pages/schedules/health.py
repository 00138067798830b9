"""The schedules whose latest runs show trouble coming, each with its evidence."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import SchedulerError
from scheduler_tui.model.reports.health import Finding, Problem
from scheduler_tui.model.run import Run
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.health import HEALTHY, check_health, runs_showing
from screens.base.lines import Drawing
from screens.base.navigation import open_run, open_schedule
from screens.base.text import dotted, line, near_time, outcome
from screens.base.theme import BAD, QUIET, WARNING
from screens.pages.frames import ListPage
from screens.widgets.facts import at_most, folded, ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (
    Column("NAME", 20, grow=1, most=48, lends=True),
    Column("PROBLEM", 15),
    Column("EVIDENCE", 30, grow=2),
)
_ADVICE: dict[Problem, str] = {
    "never_succeeded": "Its output may say what it lacks.",
    "near_timeout": "Raise the timeout before it is cut short.",
    "overlapping": "Run it less often, or make it quicker.",
    "flaky": "Retries may get it past brief faults.",
    "slowing": "It may have more to do each time.",
}


class HealthPage(ListPage[Finding]):
    ON_A_ROW = ("run",)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("l", "run", "output", tooltip="the latest run that shows it"),
        Binding("r", "check", "check again"),
    ]

    def __init__(self) -> None:
        rows = RowList(
            _COLUMNS,
            _cells,
            key=lambda each: (each.schedule_id, each.problem),
            empty="Checking…",
            filter_hint="name or problem",
        )
        super().__init__("Health", rows)
        self._found: list[Finding] | None = None

    def on_mount(self) -> None:
        self.action_check()

    def action_check(self) -> None:
        """Not at each reload: it reads every schedule's runs."""
        self.entitle("Health", "checking…")
        self.app.in_background(check_health, self._checked, self._refused)

    def reload(self) -> None:
        if self._found is None:
            return
        words = self.rows.filter.casefold().split()
        self.rows.show(
            [
                each
                for each in self._found
                if all(word in f"{each.ref} {each.problem}".casefold() for word in words)
            ]
        )
        self.entitle("Health", counted(len(self.rows.rows), "finding"))
        self.show_details()

    def details(self, item: Finding) -> Drawing:
        runs = [self._run_line(run) for run in runs_showing(self.ws, item)]
        words = f"{item.evidence[0].upper()}{item.evidence[1:]}. {_ADVICE[item.problem]}"
        return lambda width, height: at_most(
            [ruled(width, item.ref, _problem(item)), *folded(words, width), *runs],
            height,
            "Enter opens the schedule",
        )

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        open_schedule(self.app, event.item.schedule_id)

    def action_run(self) -> None:
        if (finding := self.rows.current) and finding.runs:
            open_run(self.app, finding.runs[-1])

    def _checked(self, found: list[Finding]) -> None:
        self._found, self.rows.empty = found, HEALTHY
        self.app.reload()

    def _refused(self, error: SchedulerError) -> None:
        self.entitle("Health", "not checked")
        self.app.complain(error)

    def _run_line(self, run: Run) -> Text:
        now = self.app.now()
        when = near_time(run.planned_at, now, self.zone)
        note = f"attempt {run.attempt}" if run.attempt > 1 else run.error_beyond_exit_code
        lead = line(f" run {run.id:<6} {when:>12}  ", QUIET)
        return Text.assemble(lead, dotted(outcome(run, now), note))


def _problem(finding: Finding) -> Text:
    style = BAD if finding.problem == "never_succeeded" else WARNING
    return Text(finding.problem.replace("_", " ").capitalize(), style)


def _cells(finding: Finding) -> list[Cell]:
    return [finding.ref, _problem(finding), finding.evidence]
