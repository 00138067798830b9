"""What cron, anacron, at and systemd run on this machine. Only an import changes anything."""

from datetime import datetime, timedelta
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from scheduler_tui.errors import SchedulerError
from scheduler_tui.importers.handover import take_over, take_over_refusal
from scheduler_tui.importers.machine.job import Job
from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.importers.machine.reviews import review_job
from scheduler_tui.importers.machine.scan import Scan, scan_machine
from scheduler_tui.importers.review import Candidate, Review, import_jobs
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import perform, perform_in_background
from screens.base.dialogs import Confirm
from screens.base.lines import Drawing
from screens.base.text import block, full_time, line, relative
from screens.base.theme import QUIET, WARNING
from screens.pages.frames import FactSheet, ListPage
from screens.widgets.facts import Fact, fact_lines, folded, ruled
from screens.widgets.row_line import Cell
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

_COLUMNS = (
    Column("KIND", 9),
    Column("NAME", 18, grow=2, most=34),
    Column("USER", 8, drop=1),
    Column("WHEN", 20, grow=2, most=40),
    Column("NEXT", 8),
    Column("", 1),
    Column("PROBLEM", 30, grow=4, drop=2),
)
_EMPTY = "Cron, anacron, at and systemd have no jobs here."
_NOTES_SHOWN = 4
_LEAST_REST = timedelta(seconds=30)


class MachinePage(ListPage[Job]):
    CHANGING = ON_A_ROW = ("import",)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("i", "import(False)", "import", tooltip="import this job, turned off"),
        Binding("t", "import(True)", "take over", tooltip="run it here, and no longer there"),
        Binding("p", "problems", "problems", tooltip="only jobs with problems, or all"),
        Binding("r", "rescan", "scan again", show=False),
        Binding("U", "unreadable", "unreadable", tooltip="what could not be read"),
    ]

    def __init__(self, name: str = "") -> None:
        """The cursor starts on the job of that name."""
        hint = "text in the kind, name, user, file or command"
        rows = RowList(_COLUMNS, self._cells, key=_key, empty="Scanning…", filter_hint=hint)
        super().__init__("This machine", rows)
        self._scan: Scan | None = None
        self._wanted = name
        self._only_problems = False
        # When the soonest of the next runs that it shows will have passed.
        self._stale_at: datetime | None = None
        self._shown: tuple[object, ...] = ()

    def on_mount(self) -> None:
        self.action_rescan()

    def reload(self) -> None:
        """The store has no part in it, so only a new scan or a new question changes the rows."""
        scan, words = self._scan, self.rows.filter.casefold().split()
        if scan is None or self._shown == (asked := (id(scan), words, self._only_problems)):
            return
        self._shown, troubled = asked, [job for job in scan.jobs if job.problems]
        jobs = troubled if self._only_problems else scan.jobs
        self.rows.empty = "No job has a problem." if scan.jobs else _EMPTY
        self.rows.show([job for job in jobs if all(each in _text(job) for each in words)])
        unread = f"{len(scan.unreadable):,} unreadable" + " without root" * scan.needs_root
        self.entitle(
            "This machine",
            counted(len(scan.jobs), "job"),
            Text(f"! {len(troubled):,} with problems", WARNING) if troubled else None,
            Text(unread, QUIET) if scan.unreadable else None,
        )
        self.show_details()

    def tick(self) -> None:
        if self._stale_at and self.app.now() > self._stale_at:
            self.action_rescan()

    def details(self, item: Job) -> Drawing:
        return lambda width, height: [
            ruled(width, item.name, line(item.where, QUIET)),
            *(row for each in item.problems for row in folded(f"! {each}", width, WARNING)),
            *fact_lines(self._facts(item)),
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "unreadable":
            return bool(self._scan and self._scan.unreadable)
        # The demo's store is thrown away, and a job that it had taken over with it.
        if self.unsaved or (self.app.is_demo and action == "import" and parameters[0]):
            return False
        return super().check_action(action, parameters)

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        job: Job = event.item
        facts = [("kind", job.kind), ("file", job.where), *self._facts(job)]
        facts += (("problem", each) for each in job.problems)
        self.app.push_screen(FactSheet(job.name, facts))

    def action_rescan(self) -> None:
        def show(scan: Scan) -> None:
            self._scan, self._shown = scan, ()
            soonest = min((job.next_run for job in scan.jobs if job.next_run), default=None)
            self._stale_at = soonest and max(soonest, self.app.now() + _LEAST_REST)
            self.reload()
            if job := next((each for each in scan.jobs if each.name == self._wanted), None):
                self.rows.select(_key(job))
            self._wanted = ""

        def failed(error: SchedulerError) -> None:
            self.rows.empty = error.message
            self.rows.show([])

        self._stale_at = None
        self.app.in_background(lambda ws: scan_machine(Machine(), ws.now()), show, failed)

    def action_problems(self) -> None:
        self._only_problems = not self._only_problems
        self.reload()

    def action_unreadable(self) -> None:
        unreadable = self._scan.unreadable if self._scan else []
        self.app.push_screen(FactSheet("Could not be read", [("", each) for each in unreadable]))

    def action_import(self, taking: bool) -> None:
        if (scan := self._scan) and (job := self.rows.current):
            self.app.in_background(
                lambda ws: _reviewed(ws, scan, job, taking),
                lambda found: self._ask(*found, taking),
                self.app.complain,
            )

    def _ask(self, review: Review, chosen: list[Candidate], taking: bool) -> None:
        what = counted(len(chosen), "script") if chosen[1:] else chosen[0].spec.name
        runner = review.place.runner

        def taken(_: object) -> None:
            self.app.notify(f"Took over {what}, from the next minute on.")
            self.action_rescan()

        def confirmed(_: bool) -> None:
            if taking:
                change = partial(take_over, review=review, candidates=chosen)
                perform_in_background(self.app, change, taken, self._set_busy, words="taking over")
            else:
                done = f"Imported {what}, turned off. t takes it over."
                perform(self.app, lambda ws: import_jobs(ws, chosen), lambda _: done)

        if taking:
            title, question = "Take over", f"Run {what} from here, and no longer from {runner}?"
            question += " `scheduler export --hand-back --all` undoes this."
        else:
            title, question = "Import", f"Import {what}, turned off? It goes on under {runner}."
        notes = [*(each for one in chosen for each in one.differences), *review.differences]
        words = "\n\n".join([question, " ".join([*dict.fromkeys(notes)][:_NOTES_SHOWN])])
        self.app.ask(Confirm(title, block(words.strip()), title.lower()), confirmed)

    def _set_busy(self, busy: bool) -> None:
        self.unsaved = busy

    def _facts(self, job: Job) -> list[Fact]:
        coming = job.next_run and f"{full_time(job.next_run, self.zone)} {self.zone}"
        facts = {"runs": mask_credentials(job.command), "as": job.user, "when": job.when}
        facts |= {"next": coming or "", "note": job.note or ""}
        return [(label, value) for label, value in facts.items() if value]

    def _cells(self, job: Job) -> list[Cell]:
        style = "" if job.will_run else QUIET
        coming = relative(job.next_run, self.app.now()) if job.next_run else job.outlook
        return [
            *(line(each, style) for each in (job.kind, job.name, job.user, job.when, coming)),
            Text("!" if job.problems else "", WARNING),
            line(job.problems[0], WARNING) if job.problems else line(job.note or "", QUIET),
        ]


def _reviewed(ws: Workspace, scan: Scan, job: Job, taking: bool) -> tuple[Review, list[Candidate]]:
    review, chosen = review_job(ws, scan, job)
    if not taking and all(each.existing for each in chosen):
        raise SchedulerError(f"It has been imported as {chosen[0].spec.name}; t takes it over.")
    if taking and all(each.parked for each in chosen):
        raise SchedulerError("There is nothing to take over; i imports it, turned off.")
    if taking and (refusal := take_over_refusal(ws, review)):
        raise SchedulerError(f"Not taken over: {refusal.message}.")
    return review, chosen


def _key(job: Job) -> tuple[str, ...]:
    return job.where, job.name, job.user


def _text(job: Job) -> str:
    return " ".join((job.kind, job.name, job.user, job.file, job.command)).casefold()
