"""Muting alerts, and ending mutes."""

from collections.abc import Callable, Sequence
from datetime import datetime

from scheduler_tui.model.alerts.mute import Mute
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.alerts import mutes
from scheduler_tui.workspace.alerts.mutes import ListedMute, muted_now, muted_words
from scheduler_tui.workspace.lookup import find_schedule
from scheduler_tui.workspace.workspace import Workspace
from screens.base.changes import Marked, perform
from screens.base.dialogs import time_prompt
from screens.base.text import near_time, one_line
from screens.runtime.base_app import BaseApp


def ask_until(
    app: BaseApp, which: str, mute: Callable[[datetime], None], title: str = "Mute"
) -> None:
    question = f"Send no messages {which} until when? Enter alone is four hours."
    app.ask(time_prompt(app, title, question, blank="4h"), mute)


def switch_mute(app: BaseApp, ids: Sequence[int], marked: Marked | None) -> None:
    """Asks until when; or ends their mutes, if each has one."""
    own, first = muted_now(app.ws).own, find_schedule(app.ws, ids[0])
    names = one_line(first.ref, 60) if len(ids) == 1 else counted(len(ids), "schedule")

    def mute(end: datetime) -> None:
        said = f"Muted {names} until {near_time(end, app.now(), app.zone)}. m ends the mute."
        perform(app, lambda ws: mutes.mute_schedules(ws, ids, end), lambda _: said, marked=marked)

    if own.keys() >= set(ids):
        perform(app, lambda ws: mutes.unmute_schedules(ws, ids), _ended, marked=marked)
    else:
        ask_until(app, f"about {names}", mute)


def mute_everything(app: BaseApp) -> None:
    def mute(end: datetime) -> None:
        def change(ws: Workspace) -> Mute | None:
            earlier = muted_now(ws).own.get(None)
            mutes.mute_everything(ws, end)
            return earlier

        def take_back(ws: Workspace, earlier: Mute | None) -> None:
            if earlier and earlier.ends_at > ws.now():
                mutes.mute_everything(ws, earlier.ends_at)
            else:
                mutes.unmute_everything(ws)

        said = f"Everything is muted until {near_time(end, app.now(), app.zone)}."
        perform(app, change, lambda _: said, words="muting everything", undo=take_back)

    ask_until(app, "at all", mute, "Mute everything")


def end_mute(app: BaseApp, listed: ListedMute) -> None:
    ids, end = [listed.schedule.id] if listed.schedule else [], listed.mute.ends_at
    perform(
        app,
        lambda ws: mutes.unmute_schedules(ws, ids) if ids else mutes.unmute_everything(ws),
        _ended,
        words=f"ending the mute of {listed.subject}",
        undo=lambda ws, _: (
            mutes.mute_schedules(ws, ids, end) if ids else mutes.mute_everything(ws, end)
        ),
    )


def _ended(ended: list[ListedMute]) -> str:
    return f"Ended the mute of {muted_words(ended)}." if ended else "That mute is over already."
