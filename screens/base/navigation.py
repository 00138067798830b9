"""Opens screens. Each is imported when it is first wanted, so that the app starts quickly."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.reports.selections import select_schedules

if TYPE_CHECKING:
    from screens.app import SchedulerApp


# In pieces, so that no key waits for all of it.
_SOON_WANTED = (
    "tabs.week.tab",
    "base.dialogs",
    "form.draft",
    "form.layout",
    "form.pane",
    "form.screen",
)


async def import_ahead() -> None:
    """While the person reads the first screen."""
    for name in _SOON_WANTED:
        await asyncio.sleep(0.1)
        import_module(f"screens.{name}")


def open_form(
    app: "SchedulerApp",
    mode: Literal["new", "edit", "duplicate"],
    schedule: Schedule | None = None,
    spec: Spec | None = None,
    kind: Literal["once", "repeat"] | None = None,
    saved: Callable[[Schedule], object] | None = None,
) -> None:
    """Without `saved`, the cursor of the main screen goes to what was saved."""
    from screens.form.screen import ScheduleForm

    app.ask(ScheduleForm(mode, schedule, spec, kind), saved or app.home.reveal)


def open_schedule(app: "SchedulerApp", schedule_id: int) -> None:
    from screens.pages.schedules.schedule import SchedulePage

    app.push_screen(SchedulePage(schedule_id))


def open_run(app: "SchedulerApp", run_id: int) -> None:
    from screens.pages.runs.run import RunPage

    app.push_screen(RunPage(run_id))


def open_history(app: "SchedulerApp", schedule_id: int | None = None) -> None:
    from screens.pages.schedules.history import HistoryPage

    app.push_screen(HistoryPage(schedule_id))


def open_inbox(app: "SchedulerApp") -> None:
    from screens.pages.runs.inbox import InboxPage

    app.push_screen(InboxPage())


def open_events(app: "SchedulerApp") -> None:
    from screens.pages.admin.events import EventsPage

    app.push_screen(EventsPage())


def open_rules(app: "SchedulerApp") -> None:
    from screens.pages.admin.rules import RulesPage

    app.push_screen(RulesPage())


def open_flows(app: "SchedulerApp") -> None:
    from screens.pages.admin.flows import FlowsPage

    app.push_screen(FlowsPage())


def open_hosts(app: "SchedulerApp") -> None:
    from screens.pages.admin.hosts import HostsPage

    app.push_screen(HostsPage())


def open_why(app: "SchedulerApp", schedule_id: int, at: datetime | None = None) -> None:
    from screens.pages.schedules.why import WhyDialog

    app.push_screen(WhyDialog(schedule_id, at))


def open_import(app: "SchedulerApp") -> None:
    from screens.pages.schedules import import_offer

    import_offer.open_import(app)


def offer_import(app: "SchedulerApp") -> None:
    """Only into a store that nobody has used. The demo never looks at the real crontab."""
    with app.reading():
        anything = ScheduleFilter(deleted=None, newest_first=True)
        if not (app.is_demo or app.read_only or select_schedules(app.ws, anything).first(1)):
            from screens.pages.schedules import import_offer

            import_offer.offer_import(app)
