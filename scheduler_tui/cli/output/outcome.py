"""What a command says once it has changed a schedule."""

from collections.abc import Sequence

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.columns import difference_words, time_from_now, when_words
from scheduler_tui.formats.records import schedule_record
from scheduler_tui.model.change import snapshot
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.workspace.reports.listings import Listed, Lister
from scheduler_tui.workspace.reports.triggers import links_of, waiting_words
from scheduler_tui.workspace.runs.unfinished import notes_on_runs
from scheduler_tui.workspace.schedules.advice import advice_for, name_advice


def report_saved(call: Call, done: str, schedule: Schedule, before: Schedule | None = None) -> None:
    """`done` is the verb, such as "Added"."""
    listed = Lister(call.ws).listed(schedule)

    def words() -> None:
        if before and before.revision == schedule.revision:
            text.say(f"Nothing to change in {schedule.ref}.")
            return
        when = when_words(call, listed)
        retimed = not schedule.deleted_at and not (
            before and before.spec.when == schedule.spec.when
        )
        rule = f": {when[:1].lower()}{when[1:]}" if retimed else ""
        text.say(text.one_line(f"{done} {schedule.ref}{rule}."))
        if before:
            for line in difference_words(call, snapshot(before), snapshot(schedule)):
                text.say(f"  {text.shortened(text.one_line(line), 400)}")
        text.say(outlook(call, listed))

    if call.json:
        # Not at the top: a plain `add` does not load the code for hooks.
        from scheduler_tui.formats.schedule_details import full_schedule_record

        call.report(full_schedule_record(call.ws, listed), words)
    else:
        words()
    for note in notes_on_runs(call.ws, before, schedule) if before else ():
        text.warn(note)
    if not schedule.deleted_at:
        is_new = not before or before.deleted_at or before.full_name != schedule.full_name
        for advice in name_advice(call.ws, schedule) if is_new else ():
            text.warn(advice)
        for advice in advice_for(call.ws, schedule.spec, schedule):
            text.warn(advice)
    if schedule.armed and not schedule.spec.when.manual:
        call.warn_if_no_loop()


def report_each(call: Call, listed: Sequence[Listed], sentences: Sequence[str]) -> None:
    call.report([schedule_record(each) for each in listed], "\n".join(sentences))


def outlook(call: Call, listed: Listed) -> str:
    """A sentence on what the schedule will do next."""
    if listed.next_run:
        return f"Next run: {time_from_now(call, listed.next_run)}."
    if listed.status == "active" and (schedule := listed.schedule).spec.when.kind == "trigger":
        return f"It {waiting_words(schedule, links_of(call.ws, schedule))}."
    if listed.status == "active":
        at_boot = listed.schedule.spec.when.at_boot
        return "It runs at the next boot." if at_boot else "No run is coming."
    return f"It is {status_words(listed)}."


def status_words(listed: Listed) -> str:
    reason = listed.status_reason
    if reason and reason.startswith(listed.status):
        return reason
    return f"{listed.status}: {reason}" if reason else listed.status
