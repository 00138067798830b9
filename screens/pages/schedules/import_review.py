"""A crontab's jobs as the schedules that they would become."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from scheduler_tui.errors import SchedulerError
from scheduler_tui.importers.crontab.dialects import DIALECTS
from scheduler_tui.importers.crontab.places import OwnCrontab
from scheduler_tui.importers.crontab.review import review_crontab
from scheduler_tui.importers.handover import runs_unattended, take_over, take_over_refusal
from scheduler_tui.importers.place import BadLine
from scheduler_tui.importers.review import Candidate, Review, import_jobs
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.timing.text.words import describe
from scheduler_tui.workspace.access import is_shared
from scheduler_tui.workspace.reports.forecast import preview
from scheduler_tui.workspace.schedules.advice import advice_for
from screens.actions.quit import start_daemon
from screens.base.changes import perform, perform_in_background
from screens.base.dialogs import Confirm
from screens.base.page import Page
from screens.base.text import block, full_time, line, one_line
from screens.base.theme import BAD, QUIET, WARNING
from screens.form.spans import as_text, wrapped
from screens.widgets.row_list import RowList
from screens.widgets.rows import Column

Row = Candidate | BadLine

_COLUMNS = (
    Column("", 3),
    Column("LINE", 4, right=True),
    Column("NAME", 16, grow=2, most=48),
    Column("WHEN", 20, grow=2),
    Column("NOTE", 15),
)


class ImportPage(Page[None]):
    CSS_PATH = "import_review.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pick", "pick", priority=True, tooltip="pick or leave a job"),
        Binding("a", "pick_all", "all", tooltip="pick all, or none"),
        Binding("enter", "import", "import", priority=True, tooltip="import, turned off"),
        Binding("t", "take_over", "take over", tooltip="import, and stop cron's"),
        Binding("d", "next_dialect", "dialect", tooltip="read it as another cron does"),
        Binding("J", "read_on(1)", "scroll details", show=False),
        Binding("K", "read_on(-1)", show=False),
    ]
    CHANGING = ("import", "take_over")

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review = review
        self._picked = {each.line for each in review.candidates if not _is_commented(each)}
        self._rows: RowList[Row] = RowList(_COLUMNS, self._cells, key=_number)
        self._details = Static()
        self._about = VerticalScroll(self._details, id="about", can_focus=False)

    def body(self) -> ComposeResult:
        yield self._rows
        yield self._about

    def reload(self) -> None:
        review = self._review
        picked = f"{len(self._picked)} of {counted(len(review.candidates), 'job')} picked"
        bad = f"; {counted(len(review.bad), 'line')} cannot be read" if review.bad else ""
        title, dialect = " Import your crontab  ", f"  {review.dialect}"
        self.heading.show(Text.assemble((title, "bold"), picked, (bad, BAD), (dialect, QUIET)))
        rows: list[Row] = [*review.candidates, *review.bad]
        self._rows.show(sorted(rows, key=_number))
        self._describe()

    def on_row_list_highlighted(self) -> None:
        self._about.scroll_home(animate=False)
        with self.app.reading():
            self._describe()

    def on_resize(self) -> None:
        self.on_row_list_highlighted()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        # While the crontab is being rewritten, leaving would hide how that ended.
        return not self.unsaved and super().check_action(action, parameters)

    def action_pick(self) -> None:
        if isinstance(row := self._rows.current, Candidate):
            self._picked ^= {row.line}
        self._rows.action_move(1)
        self.reload()

    def action_pick_all(self) -> None:
        everything = {candidate.line for candidate in self._review.candidates}
        self._picked = set() if self._picked == everything else everything
        self.reload()

    def action_next_dialect(self) -> None:
        names, old = [*DIALECTS], self._review
        name = names[(names.index(str(old.dialect)) + 1) % len(names)]
        left = {candidate.line for candidate in old.candidates} - self._picked

        def show(review: Review) -> None:
            self._review = review
            self._picked = {candidate.line for candidate in review.candidates} - left
            self.reload()

        self.app.in_background(
            lambda ws: review_crontab(ws, OwnCrontab(), dialect=name, commented=True),
            show,
            self.app.complain,
        )

    def action_read_on(self, direction: int) -> None:
        self._about.scroll_relative(y=3 * direction, animate=False)

    def action_import(self) -> None:
        new = [candidate for candidate in self._chosen() if candidate.existing is None]
        if not new:
            raise SchedulerError("These have been imported already; t takes them over.")
        jobs = counted(len(new), "job")

        def imported(_: object) -> str:
            self.finish(None)
            return f"Imported {jobs}, turned off. Import again to take over from cron."

        question = f"Import {jobs}, turned off? Your crontab stays as it is, and cron goes on."
        self.app.ask(
            self._confirm("Import", question),
            lambda _: perform(self.app, lambda ws: import_jobs(ws, new), imported),
        )

    def action_take_over(self) -> None:
        self._chosen()
        if self.app.own_loop and not (is_shared(self.ws) or runs_unattended(self.ws)):
            self._offer_daemon()
        elif refusal := take_over_refusal(self.ws, self._review):
            raise SchedulerError(f"Not taken over: {refusal.message}.")
        else:
            self._ask_to_take_over()

    def _ask_to_take_over(self) -> None:
        chosen = self._chosen()
        question = (
            f"Run {counted(sum(not each.parked for each in chosen), 'job')} from here, and comment"
            " their lines out of your crontab? It is backed up first;"
            " `scheduler export --hand-back` undoes this."
        )
        self.app.ask(self._confirm("Take over", question), lambda _: self._take_over(chosen))

    def _offer_daemon(self) -> None:
        question = (
            "No daemon is running, so nothing would run these jobs once you quit. Start one?\n\n"
            "It lasts until the machine restarts. To have it back after that, also run"
            " `scheduler service install`."
        )

        def start(_: bool) -> None:
            self.app.notify("Starting a daemon…")
            perform_in_background(
                self.app, start_daemon, started, self._set_busy, words="starting a daemon"
            )

        def started(_: int) -> None:
            self.app.clear_notifications()
            self._ask_to_take_over()

        self.app.ask(Confirm("Take over", question, "start a daemon"), start)

    def _take_over(self, chosen: list[Candidate]) -> None:
        def taken(_: object) -> None:
            self.finish(None)
            jobs = counted(sum(not each.parked for each in chosen), "job")
            self.app.notify(f"Took over {jobs}, from the next minute on.")

        self.app.notify("Taking over. Near the turn of a minute this waits for cron.", timeout=20)
        perform_in_background(
            self.app,
            lambda ws: take_over(ws, self._review, chosen),
            taken,
            self._set_busy,
            words="taking over from cron",
        )

    def _set_busy(self, busy: bool) -> None:
        self.unsaved = busy

    def _chosen(self) -> list[Candidate]:
        if not self._picked:
            raise SchedulerError("No job is picked; Space picks one.")
        return [each for each in self._review.candidates if each.line in self._picked]

    def _confirm(self, title: str, question: str) -> Confirm:
        bad = self._review.bad
        left = [f"Left out: {counted(len(bad), 'line')} that cannot be read."] if bad else []
        notes = [*left, *self._review.warnings[:3], *self._review.differences]
        words = block("\n\n".join([question, " ".join(notes)]).strip())
        return Confirm(title, words, title.lower())

    def _cells(self, row: Row) -> list[str | Text]:
        if isinstance(row, BadLine):
            return [line(" ✗", BAD), str(row.number), "", "", line("cannot be read", BAD)]
        words = "! stays off" if row.parked else "! differs"
        note = line(words, WARNING) if row.differences else Text()
        return [
            "[x]" if row.line in self._picked else "[ ]",
            str(row.line),
            row.spec.name,
            describe(row.spec.when),
            line("imported before", QUIET) if row.existing else note,
        ]

    def _describe(self) -> None:
        row = self._rows.current
        if not isinstance(row, Candidate):
            self._details.update(block(f"✗ {row.cause}" if row else "", BAD))
            return
        spec = row.spec
        coming = next(preview(self.ws, spec), None)
        facts = {
            "Runs": mask_credentials(spec.command or ""),
            "Input": spec.job.stdin,
            "When": f"{describe(spec.when)}, {spec.when.zone}",
            "Next": coming and f"{full_time(coming.at, self.zone)} {self.zone}",
            "With": ", ".join([spec.job.shell, f"PATH={spec.job.path}", *spec.job.var]),
        }
        lines = [
            Text.assemble((f"{label:6}", QUIET), one_line(value))
            for label, value in facts.items()
            if value
        ]
        # Less the padding and the scroll bar.
        width = self.app.size.width - 3
        for warning in (*row.differences, *advice_for(self.ws, spec)):
            lines += map(as_text, wrapped(warning, "warning", width, "! ", most=12))
        self._details.update(Text("\n").join(lines))


def _is_commented(candidate: Candidate) -> bool:
    return candidate.source.startswith("commented:")


def _number(row: Row) -> int:
    return row.line if isinstance(row, Candidate) else row.number
