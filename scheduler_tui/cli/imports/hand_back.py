"""`export --hand-back`."""

from scheduler_tui.cli.call import Call
from scheduler_tui.cli.imports.reviews import wait_for_cron
from scheduler_tui.cli.output import text
from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.formats.files.input_files import STANDARD_INPUT
from scheduler_tui.formats.records import schedule_record
from scheduler_tui.importers.crontab.places import OwnCrontab
from scheduler_tui.importers.handover import HandedBack, hand_back
from scheduler_tui.importers.machine.machine import Machine
from scheduler_tui.importers.machine.reviews import all_places, place_named
from scheduler_tui.importers.place import Place
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.reports.listings import Lister


def hand_back_to(call: Call, file: str | None, root: str | None, *, everywhere: bool) -> None:
    """With neither a file nor `everywhere`, to the user's own crontab."""
    if file == STANDARD_INPUT:
        raise BadInput("name the file that was taken over", field="system")
    places: list[Place] = [OwnCrontab()]
    if file or everywhere:
        places = [place_named(Machine(root), file)] if file else all_places(Machine(root))
    done, failures, just_off = [], [], set[int]()
    for place in places:
        try:
            handed = hand_back(call.ws, place, wait_for_cron, just_off)
            just_off.update(each.id for each in handed.schedules)
            done.append((place, handed))
        except SchedulerError as error:
            if not everywhere:
                raise
            failures.append(f"{place.label} was not handed back: {error}")
    where = "on this machine" if everywhere else f"in {places[0].label}"
    words = _words([(place, handed) for place, handed in done if handed.backup])
    lister, schedules = Lister(call.ws), (each for _, handed in done for each in handed.schedules)
    records = [schedule_record(lister.listed(each)) for each in schedules]
    call.report(records, words or f"Nothing {where} is left to hand back.")
    for place, handed in done:
        for note in handed.notes:
            text.warn(f"{place.label}: {note}" if everywhere else note)
    if failures:
        raise SchedulerError("\n".join(failures))


def _words(done: list[tuple[Place, HandedBack]]) -> str:
    if not done:
        return ""
    names = [f"{schedule.ref}\n" for _, handed in done for schedule in handed.schedules]
    (place, handed), jobs = done[0], counted(len(names), "job")
    if done[1:] and handed.backup:
        return (
            f"{''.join(names)}Handed back {jobs} from the next minute; here they are"
            f" turned off. What was changed is backed up in {handed.backup.parent}"
        )
    is_cron = place.runner == "cron"
    runner, kept = ("Cron", "The crontab as it was") if is_cron else (place.runner, "What it had")
    return (
        f"{''.join(names)}{runner} runs {jobs} again from the next minute;"
        f" here they are turned off. {kept} is in {handed.backup}"
    )
