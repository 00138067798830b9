"""Asks which of a repeat's past times to run, and says how many that is before it starts any."""

from datetime import datetime

from scheduler_tui.errors import BadInput
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.timing.durations import parse_duration
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.timing.text.typed_times import parse_end, parse_time
from scheduler_tui.workspace.runs.actions import backfill, backfill_times
from screens.base.changes import perform
from screens.base.dialogs import Confirm, Prompt
from screens.base.text import full_time
from screens.runtime.base_app import BaseApp


def ask_for_backfill(app: BaseApp, schedule: Schedule) -> None:
    name, zone, now = schedule.ref, schedule.spec.when.zone, app.now()

    def read_start(typed: str) -> datetime:
        try:
            start = now - parse_duration(typed, "from")
        except BadInput:
            start = parse_time(typed, zone, now, "from", prefer_past=True)
        if start >= now:
            raise BadInput("Give a time that has passed.")
        return start

    def ask_for_end(start: datetime) -> None:
        def read_end(typed: str) -> tuple[datetime, str]:
            end = parse_end(typed, zone, now, "to", prefer_past=True) if typed.strip() else now
            if end <= start:
                raise BadInput(f"Give a time after {full_time(start, zone)}.")
            times = backfill_times(schedule, start, end, now)
            span = " to ".join(full_time(at, zone) for at in dict.fromkeys((times[0], times[-1])))
            return end, f"{counted(len(times), 'run')}: {span}"

        def confirm(answer: tuple[datetime, str]) -> None:
            question = f"{answer[1]}.\nThey run one after another, and cannot be undone."
            app.ask(
                Confirm(f"Backfill {name}?", question, "run them"), lambda _: run(start, answer[0])
            )

        question = f"From {full_time(start, zone)} until when?\nA date includes its day."
        app.ask(
            Prompt("Backfill", question, read_end, placeholder="now", echo=lambda a: a[1]), confirm
        )

    def run(start: datetime, end: datetime) -> None:
        perform(
            app,
            lambda ws: backfill(ws, schedule.id, start, end),
            lambda runs: f"Queued {counted(len(runs), 'run')} of {name}.",
            words=f"backfilling {name}",
        )

    prompt = Prompt(
        "Backfill",
        f"Run {name} again for each of its past times. From when?",
        read_start,
        placeholder="3d, yesterday, monday, 1 March",
        echo=lambda at: f"{full_time(at, zone)} {zone}",
    )
    app.ask(prompt, ask_for_end)
