"""What a person can do with schedules. Several change together, or not at all."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar

from scheduler_tui.errors import BadInput
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.flows.inputs import Input
from scheduler_tui.model.run import Run, RunFilter
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.text.phrases import counted, listed
from scheduler_tui.workspace.lookup import find_schedules
from scheduler_tui.workspace.loops import loop_is_running
from scheduler_tui.workspace.reports.selections import pauses_after, schedules_by_id, select_runs
from scheduler_tui.workspace.runs.actions import run_now
from scheduler_tui.workspace.schedules import enable
from scheduler_tui.workspace.schedules.edits import edit_schedule
from scheduler_tui.workspace.schedules.pauses import pause_schedule
from scheduler_tui.workspace.workspace import Workspace
from screens.actions.edit_several import EditSeveral
from screens.actions.runs import stop_runs
from screens.base.changes import perform
from screens.base.dialogs import Confirm, Prompt, time_prompt
from screens.base.text import near_time, one_line
from screens.runtime.base_app import BaseApp
from screens.widgets.row_list import RowList

Result = TypeVar("Result")

_UNDO = " u undoes it."
_NAMED = 6


class ScheduleActions:
    def __init__(self, app: BaseApp, ids: Sequence[int], marked: RowList[Any] | None) -> None:
        self._app = app
        self._ids = ids
        # The first few, which are all that messages name.
        self._schedules = find_schedules(app.ws, ids[:_NAMED])
        self._marked = marked
        self._names = self._schedules[0].ref if len(ids) == 1 else counted(len(ids), "schedule")

    def editor(self) -> EditSeveral:
        return EditSeveral(self._app, self._ids, self._names, self._marked)

    def run_now(self) -> None:
        def said(runs: list[Run]) -> str:
            if skipped := [run for run in runs if run.ended]:
                tally = f" Skipped: {len(skipped)} of {len(runs)}." if len(runs) > 1 else ""
                return f"{skipped[0].ref} did not start: {skipped[0].error}.{tally}"
            if not loop_is_running(self._app.ws):
                return f"Queued {self._names}, but no loop is running to start it."
            return f"{'Queued' if any(run.held_back for run in runs) else 'Started'} {self._names}."

        def start(values: dict[str, str]) -> None:
            self._each(lambda ws, id: run_now(ws, id, values), said, f"starting {self._names}")

        if len(self._schedules) == 1 and self._schedules[0].flow:
            from scheduler_tui.workspace.flows.compatibility import lacking_inputs

            self._ask_for(lacking_inputs(self._app.ws, self._schedules[0].spec), {}, start)
        else:
            start({})

    def skip(self, undo: bool = False) -> None:
        def said(times: list[datetime]) -> str:
            at = self._time(times[0] + self._schedules[0].delay)
            which = f"The run of {self._names} at {at}"
            if len(times) > 1:
                which = f"A run of each of {self._names}"
            return f"{which} is back on." if undo else f"{which} is skipped.{_UNDO}"

        self._each(lambda ws, id: enable.skip_occurrence(ws, id, undo=undo), said)

    def switch(self) -> None:
        """On only if none of them is on, so that the key never starts more than was meant."""

        def change(ws: Workspace) -> str:
            schedules = self._as_they_are(ws)
            paused = {pause.schedule_id for pause in pauses_after(ws, ws.now())}
            on = all(each.off or each.stopped or each.id in paused for each in schedules)
            if not on and all(each.finished_at for each in schedules):
                return "What is finished cannot be turned on or off; r runs it again."
            for each in schedules:
                (enable.turn_on if on else enable.turn_off)(ws, each.id)
            return f"Turned {self._names} {'on' if on else 'off'}."

        perform(self._app, change, str, marked=self._marked)

    def pause(self) -> None:
        def until(end: datetime) -> None:
            self._each(
                lambda ws, id: pause_schedule(ws, id, end),
                lambda _: f"Paused {self._names} until {self._time(end)}. o ends the pause.",
            )

        self._app.ask(time_prompt(self._app, "Pause", f"Pause {self._names} until when?"), until)

    def delete(self) -> None:
        names = [one_line(each.ref, 60) for each in self._schedules]
        shown = listed(
            [*names[:-1], f"{len(self._ids) - _NAMED + 1:,} more"] if self._ids[_NAMED:] else names
        )
        question = f"Delete {shown}?\nRuns and history are kept, and a running job goes on."
        self._app.ask(
            Confirm("Delete", question, "delete"),
            lambda _: self._each(
                enable.delete_schedule, lambda _: f"Deleted {self._names}.{_UNDO}"
            ),
        )

    def stop(self) -> None:
        ids = set(self._ids)
        where = RunFilter(schedule_id=self._ids[0] if len(ids) == 1 else None, unfinished=True)
        going = select_runs(self._app.ws, where).each()
        stop_runs(self._app, [run for run in going if run.schedule_id in ids])

    def switch_log(self) -> None:
        def change(ws: Workspace) -> str:
            log = not any(each.spec.policy.log for each in self._as_they_are(ws))
            for id in self._ids:
                edit_schedule(ws, id, {"log": log}, Origin.here())
            if log:
                return f"Every run of {self._names} is kept."
            return f"Only the failures and the latest success of {self._names} are kept."

        perform(self._app, change, str, marked=self._marked)

    def _as_they_are(self, ws: Workspace) -> list[Schedule]:
        """A key before this one may have changed them since this one was pressed."""
        return schedules_by_id(ws, self._ids)

    def _ask_for(
        self,
        inputs: Sequence["Input"],
        values: dict[str, str],
        then: Callable[[dict[str, str]], None],
    ) -> None:
        if not inputs:
            then(values)
            return
        wanted, zone = inputs[0], self._schedules[0].spec.when.zone

        def checked(typed: str) -> str:
            if not typed.strip():
                raise BadInput("It is required.")
            wanted.read(typed, zone, self._app.now())
            return typed

        question = f"{self._names} needs {wanted.name}, for this run only.\n{wanted.description}"
        self._app.ask(
            Prompt("Run now", question.strip(), checked, placeholder=wanted.type),
            lambda typed: self._ask_for(inputs[1:], values | {wanted.name: typed}, then),
        )

    def _each(
        self,
        change: Callable[[Workspace, int], Result],
        said: Callable[[list[Result]], str],
        words: str | None = None,
    ) -> None:
        def change_all(ws: Workspace) -> list[Result]:
            return [change(ws, id) for id in self._ids]

        perform(self._app, change_all, said, words=words, marked=self._marked)

    def _time(self, instant: datetime) -> str:
        return near_time(instant, self._app.now(), self._app.zone)
