"""All about one run, over its output."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scheduler_tui.model.run import FAILURES, Run
from scheduler_tui.workspace.lookup import find_run
from scheduler_tui.workspace.reports.selections import attempts_of, kept_run
from scheduler_tui.workspace.runs.actions import retry_run
from scheduler_tui.workspace.runs.approvals import questions_of
from scheduler_tui.workspace.runs.comparison import run_beside
from screens.actions.approvals import approve, reject
from screens.actions.runs import resume_runs, stop_runs
from screens.base.changes import perform
from screens.base.dialogs import Confirm
from screens.base.lines import Pane, spread
from screens.base.navigation import open_run, open_schedule
from screens.base.page import Page
from screens.base.text import dotted, line, outcome
from screens.pages.flow_lines import step_facts, step_title
from screens.pages.frames import STYLES, FactSheet
from screens.pages.runs.diff import DiffPage
from screens.pages.runs.relatives import RelativesDialog, open_child
from screens.pages.runs.run_facts import attempt_fact, record_facts
from screens.pages.runs.run_output import RunOutput
from screens.pages.runs.run_summary import RunSummary, summary_of
from screens.pages.runs.step import open_step
from screens.pages.runs.step_list import StepList
from screens.runtime.actions_taken import Scope
from screens.widgets.facts import Fact, at_most, fact_lines, ruled
from screens.widgets.output.search import OutputSearch

_ATTEMPTS_SHOWN = 3
# The header, the heading, two rules, the keys, and a little output.
_LINES_BESIDE_STEPS = 8


class RunPage(Page[None]):
    scope = Scope("runs")
    CSS_PATH = STYLES
    AUTO_FOCUS = "OutputView"
    CHANGING = ("approve", "reject", "stop", "resume", "retry", "retry_from")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "match(False)", "next", tooltip="the next match"),
        Binding("N", "match(True)", "previous", tooltip="the match before"),
        Binding("a", "approve", "approve", tooltip="answer its question with yes"),
        Binding("X", "reject", "reject", tooltip="answer its question with no"),
        Binding("enter", "step", "step", priority=True, tooltip="the step's own output or items"),
        Binding("tab", "other_part", "steps/output", tooltip="move in the steps or the output"),
        Binding("x", "stop", "stop", tooltip="stop this run"),
        Binding("r", "resume", "resume now", tooltip="cut its wait short"),
        Binding("R", "retry", "retry", tooltip="run it again"),
        Binding("F", "retry_from", "retry from", tooltip="run it again from this step"),
        Binding("d", "diff", "diff", tooltip="compare with the last success"),
        Binding(
            "left_square_bracket",
            "beside(False)",
            "runs",
            key_display="[ ]",
            tooltip="the previous and the next run",
        ),
        Binding("right_square_bracket", "beside(True)", show=False),
        Binding("slash", "search", "search", tooltip="search the output"),
        Binding("p", "parent", "parent", tooltip="the run that led to it"),
        Binding("c", "children", "children", tooltip="the runs that it started or booked"),
        Binding("s", "schedule", "schedule", tooltip="open its schedule"),
        Binding("v", "record", "view all", tooltip="its whole record"),
        Binding("f", "fill", "full screen", tooltip="only the output, or not"),
    ]

    def __init__(self, run_id: int, search: str = "") -> None:
        super().__init__(f"Run {run_id}")
        self._run_id = run_id
        self._summary: RunSummary | None = None
        self.steps = StepList()
        self._steps_rule = Pane()
        self._steps_rule.display = False
        self._facts = Pane()
        self._rule = Pane()
        self.output = RunOutput(self.ws, run_id)
        self.output.open_at(search)
        self._search = OutputSearch(self.output)

    def body(self) -> ComposeResult:
        yield from (
            self._facts,
            self._steps_rule,
            self.steps,
            self._rule,
            self.output,
            self._search,
        )

    def on_resize(self) -> None:
        self.tick()

    def reload(self) -> None:
        run = kept_run(self.ws, self._run_id)
        self._summary = summary = summary_of(self.ws, run) if run else None
        if summary and summary.flow:
            if not (self.steps.views or self.output.search):
                self.call_after_refresh(self.steps.take_focus)
            self.steps.follow(summary.run, summary.flow, summary.steps)
            self.steps.questions = list(questions_of(self.ws, summary.run))
        self.output.follow(
            sum(each.attempts for each in self.steps.views),
            is_printing=bool(run and run.state == "running"),
            placeholder=summary.when_silent if summary else "This run's record is no longer kept.",
        )
        self.tick()
        self.refresh_bindings()

    def tick(self) -> None:
        if (summary := self._summary) is None:
            return
        run = summary.run
        title = Text.assemble(" ", dotted(line(run.ref, "bold", 40), f"run {run.id}"))
        result = outcome(run, self.app.now())
        self.heading.show_fitted(lambda width: [spread(title, result, width - 1)])
        facts = self._main_facts(summary, max(20, self.app.size.width - 12))
        height = max(2, self.app.size.height * 3 // 5)
        if self.steps.views:
            height = max(3, self.app.size.height // 4)
        elif len(summary.attempts) > 1:
            latest = summary.attempts[-_ATTEMPTS_SHOWN:]
            facts += (attempt_fact(each, self.app.now(), self.zone) for each in latest)
        lines = at_most(fact_lines(facts), height, "v shows all")
        self._facts.styles.height = len(lines)
        self._facts.show(*lines)
        self.steps.display = self._steps_rule.display = self._shows_steps
        if self._shows_steps:
            room = self.app.size.height - len(lines) - _LINES_BESIDE_STEPS
            self.steps.styles.height = min(len(self.steps.views), max(2, room))
            self.steps.redraw()
            self._steps_rule.draw(lambda width, height: [self.steps.rule(width)])

    def on_row_list_highlighted(self) -> None:
        self.tick()
        self.refresh_bindings()

    def on_row_list_chosen(self) -> None:
        self.action_step()

    def on_output_view_moved(self) -> None:
        note = self.output.note()
        self._rule.draw(lambda width, height: [ruled(width, "Output", note)])
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        run = self._run
        possible = {
            "match": self.output.search,
            "stop": run and not run.ended,
            "resume": run and not run.ended and (run.wake_at or self.steps.has_a_wait),
            **dict.fromkeys(("approve", "reject"), self.steps.questions),
            "step": self.steps.has_focus,
            "other_part": self._shows_steps,
            "retry_from": run and run.ended and not run.called_by and self._shows_steps,
            "retry": run and run.state in (*FAILURES, "cancelled"),
            "parent": run and run.parent_run,
            "children": self._summary and self._summary.children,
            **dict.fromkeys(("schedule", "beside"), run and run.schedule_id),
            "diff": run and run.schedule_id and run.started_at,
            "record": run,
        }
        return bool(possible.get(action, True)) and super().check_action(action, parameters)

    def action_search(self) -> None:
        self._search.open()

    def action_match(self, backwards: bool) -> None:
        self.output.next_match(backwards=backwards)

    def action_diff(self) -> None:
        if self._run:
            self.app.push_screen(DiffPage(self._run))

    def action_beside(self, later: bool) -> None:
        """A search goes along, so that one line can be followed from run to run."""
        if other := run_beside(self.ws, find_run(self.ws, self._run_id), later=later):
            self.app.switch_screen(RunPage(other.id, self.output.search))
        else:
            self.app.notify(f"This is its {'latest run' if later else 'first run that is kept'}.")

    def action_fill(self) -> None:
        self._facts.display = not self._facts.display
        self.set_focus(self.output)
        self.tick()

    def action_other_part(self) -> None:
        self.set_focus(self.output if self.steps.has_focus else self.steps)

    def action_step(self) -> None:
        if self._run and self.steps.view:
            open_step(self.app, self._run, self.steps.view)

    def action_approve(self) -> None:
        approve(self.app, self.steps.question)

    def action_reject(self) -> None:
        reject(self.app, self.steps.question)

    def action_retry_from(self) -> None:
        if view := self.steps.view:
            words = f"Run {step_title(view.step)} again, with all that follows it?"
            self.app.ask(
                Confirm("Retry", words, "retry"), lambda _: self.action_retry(view.step.ref)
            )

    def action_stop(self) -> None:
        stop_runs(self.app, [find_run(self.ws, self._run_id)])

    def action_resume(self) -> None:
        resume_runs(self.app, [find_run(self.ws, self._run_id)])

    def action_retry(self, from_step: str | None = None) -> None:
        perform(
            self.app,
            lambda ws: retry_run(ws, self._run_id, from_step),
            self._go_to_retry,
            words=f"resubmitting run {self._run_id}",
        )

    def action_parent(self) -> None:
        if self._run and self._run.parent_run:
            open_run(self.app, self._run.parent_run)

    def action_children(self) -> None:
        if self._summary and len(self._summary.children) == 1:
            open_child(self.app, self._summary.children[0])
        else:
            self.app.ask(RelativesDialog(self._run_id), lambda child: open_child(self.app, child))

    def action_schedule(self) -> None:
        if self._run and self._run.schedule_id:
            open_schedule(self.app, self._run.schedule_id)

    def action_record(self) -> None:
        if summary := self._summary:
            run, now, zone = summary.run, self.app.now(), self.zone
            # A step's items have a page of their own.
            attempts = [each for each in attempts_of(self.ws, run) if not each.item]
            facts = [*self._main_facts(summary), *step_facts(summary.steps, now, zone)]
            facts += record_facts(run, attempts, now, zone)
            self.app.push_screen(FactSheet(f"Run {run.id}", facts))

    @property
    def _shows_steps(self) -> bool:
        return bool(self.steps.views and self._facts.display)

    @property
    def _run(self) -> Run | None:
        return self._summary.run if self._summary else None

    def _main_facts(self, summary: RunSummary, room: int | None = None) -> list[Fact]:
        question = self.steps.question.text if self.steps.questions else None
        return summary.facts(question, self.app.now(), self.zone, room)

    def _go_to_retry(self, run: Run) -> str:
        self.finish(None)
        open_run(self.app, run.id)
        return f"Run {self._run_id} is retried as run {run.id}."
