"""The keys that act on schedules, for any page or tab that shows some."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, ClassVar

from textual.binding import Binding, BindingType

from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.lookup import find_schedule, run_or_latest
from screens.actions.mutes import switch_mute
from screens.base import navigation
from screens.base.live import Live
from screens.widgets.row_list import RowList

if TYPE_CHECKING:
    from screens.actions.schedules import ScheduleActions

_KEYS = [
    Binding("e", "edit", "edit"),
    Binding("r", "run_now", "run now"),
    Binding("s", "skip", "skip", tooltip="skip the next run"),
    Binding("o", "switch", "on/off", tooltip="turn on or off"),
    Binding("l", "output", "output", tooltip="latest run's output"),
    Binding("w", "why", "why", tooltip="why it ran, or did not"),
    Binding("d", "delete", "delete"),
    Binding("h", "history", "history", tooltip="its history"),
    Binding("c", "duplicate", "duplicate"),
    Binding("p", "pause", "pause", tooltip="pause until a time"),
    Binding("m", "mute", "mute", tooltip="mute or unmute its alerts"),
    Binding("x", "stop", "stop", tooltip="stop its run"),
    Binding("t", "tag", "add or remove tags", show=False),
    Binding("B", "backfill", "backfill past times", show=False),
    Binding("S", "unskip", "take back a skip", show=False),
    Binding("L", "switch_log", "keep successes, or not", show=False),
]
_ACTIONS = {key.action for key in _KEYS}
_READING = {"output", "why", "history"}
_NEED_TIMES = {"skip", "unskip", "backfill"}
_NOT_FOR_DELETED = _ACTIONS - _READING - {"duplicate", "stop"}


class ScheduleKeys(Live):
    BINDINGS: ClassVar[list[BindingType]] = [*_KEYS]
    CHANGING: ClassVar[Collection[str]] = _ACTIONS - _READING

    def targets(self) -> list[Schedule]:
        """What the keys act on when no row is marked. It must not read the store."""
        return []

    def target(self) -> Schedule:
        """For the keys that can take only one."""
        return self.targets()[0]

    def marked_list(self) -> RowList[Any] | None:
        """Where the targets may have been marked."""
        return None

    def _ids(self) -> list[int]:
        """Marked rows are not read until they are changed, as there may be thousands."""
        marked = self.marked_list()
        return [each.id for each in (marked and marked.marks.values()) or self.targets()]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in _ACTIONS and not self.targets():
            return False
        if action in _NOT_FOR_DELETED and all(each.deleted_at for each in self.targets()):
            return False
        if action == "backfill" and self.target().kind != "repeat":
            return False
        has_marks = (marked := self.marked_list()) and marked.marks
        if action in _NEED_TIMES and not has_marks and self.target().spec.when.kind == "trigger":
            return False
        return super().check_action(action, parameters)

    def action_edit(self) -> None:
        ids = self._ids()
        if len(ids) > 1:
            self._schedule_actions().editor().choose_setting()
        else:
            navigation.open_form(self.app, "edit", find_schedule(self.ws, ids[0]))

    def action_tag(self) -> None:
        self._schedule_actions().editor().tag()

    def action_backfill(self) -> None:
        self.app.route("backfill")(self.app, find_schedule(self.ws, self.target().id))

    def action_duplicate(self) -> None:
        navigation.open_form(self.app, "duplicate", find_schedule(self.ws, self.target().id))

    def action_output(self) -> None:
        navigation.open_run(self.app, run_or_latest(self.ws, self.target().uuid).id)

    def action_why(self) -> None:
        navigation.open_why(self.app, self.target().id)

    def action_history(self) -> None:
        navigation.open_history(self.app, self.target().id)

    def action_run_now(self) -> None:
        self._schedule_actions().run_now()

    def action_skip(self) -> None:
        self._schedule_actions().skip()

    def action_unskip(self) -> None:
        self._schedule_actions().skip(undo=True)

    def action_switch(self) -> None:
        self._schedule_actions().switch()

    def action_pause(self) -> None:
        self._schedule_actions().pause()

    def action_mute(self) -> None:
        switch_mute(self.app, self._ids(), self.marked_list())

    def action_delete(self) -> None:
        self._schedule_actions().delete()

    def action_stop(self) -> None:
        self._schedule_actions().stop()

    def action_switch_log(self) -> None:
        self._schedule_actions().switch_log()

    def _schedule_actions(self) -> "ScheduleActions":
        # Not at the top: it brings in the planner, which the first screen does not wait for.
        from screens.actions.schedules import ScheduleActions

        return ScheduleActions(self.app, self._ids(), self.marked_list())
