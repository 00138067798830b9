"""The table of routes, by which screens open each other without importing each other.

A route's module is imported when it is first wanted, so that the app starts quickly.
"""

import asyncio
from importlib import import_module

from screens.runtime.base_app import Route

ROUTES: dict[Route, str] = {
    "form": "screens.form.screen:ScheduleForm",
    "schedule": "screens.pages.schedules.schedule:SchedulePage",
    "history": "screens.pages.schedules.history:HistoryPage",
    "why": "screens.pages.schedules.why:WhyDialog",
    "import": "screens.pages.schedules.import_offer:open_import",
    "import_offer": "screens.pages.schedules.import_offer:offer_import",
    "machine": "screens.pages.schedules.machine:MachinePage",
    "run": "screens.pages.runs.run:RunPage",
    "runs": "screens.pages.runs.all_runs:AllRunsPage",
    "search": "screens.pages.runs.search:SearchPage",
    "approval": "screens.form.approval:ApprovalForm",
    "inbox": "screens.pages.runs.inbox:InboxPage",
    "health": "screens.pages.schedules.health:HealthPage",
    "events": "screens.pages.admin.events:EventsPage",
    "alerts": "screens.pages.admin.rules:RulesPage",
    "flows": "screens.pages.admin.flows:FlowsPage",
    "hosts": "screens.pages.admin.hosts:HostsPage",
    "quiet": "screens.pages.schedules.quiet:QuietPage",
    "help": "screens.base.help:HelpDialog",
    "palette": "screens.palette:open_palette",
    "undo": "screens.actions.undo:undo_last",
    "backfill": "screens.actions.backfill:ask_for_backfill",
}

# In pieces, so that no key waits for all of it.
_SOON_WANTED = (
    "actions.schedules",
    "pages.runs.inbox",
    "tabs.waiting",
    "tabs.week.tab",
    "form.draft",
    "form.layout",
    "form.preview_pane",
    "form.screen",
    "palette",
)


async def import_ahead() -> None:
    """Loads what the next keys are likely to need while the person reads the first screen."""
    for name in _SOON_WANTED:
        await asyncio.sleep(0.1)
        import_module(f"screens.{name}")
