"""The two ways to the import: the first start's offer, and the palette."""

from contextlib import suppress

from scheduler_tui.importers.crontab.places import OwnCrontab
from scheduler_tui.importers.crontab.review import review_crontab
from scheduler_tui.importers.review import Review
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.workspace import Workspace
from screens.base.dialogs import Confirm
from screens.pages.schedules.import_review import ImportPage
from screens.runtime.base_app import BaseApp


def open_import(app: BaseApp) -> None:
    app.in_background(
        _review,
        lambda review: _show(app, review),
        app.complain,
    )


def offer_import(app: BaseApp) -> None:
    """Asks once, and says nothing to somebody who has no crontab or has moved on."""
    asked = app.ws.settings_path.with_name("crontab-offered")
    if asked.exists():
        return

    def ask(review: Review) -> None:
        if len(review.candidates) <= review.commented or len(app.screen_stack) > 1:
            return
        with suppress(OSError):
            asked.touch()
        question = (
            f"Your crontab has {counted(len(review.candidates) - review.commented, 'job')}."
            " Look at them here? Nothing changes until you confirm.\n\n"
            "Later: Ctrl+P, “Import my crontab”."
        )
        app.ask(Confirm("Coming from cron?", question, "review"), lambda _: _show(app, review))

    app.in_background(_review, ask, lambda error: None)


def _review(ws: Workspace) -> Review:
    return review_crontab(ws, OwnCrontab(), commented=True)


def _show(app: BaseApp, review: Review) -> None:
    if review.candidates or review.bad:
        app.push_screen(ImportPage(review))
    elif review.taken_over:
        app.notify("All the jobs of your crontab have been taken over.")
    else:
        app.notify("Your crontab has no jobs.")
