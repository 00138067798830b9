"""The `remind` step."""

from scheduler_tui.model.data import Data
from scheduler_tui.model.flows.flow import Flow, Step
from scheduler_tui.model.flows.placeholders import as_text, fill, fill_within
from scheduler_tui.model.flows.reminder_data import reminder_fields, without_reserved
from scheduler_tui.model.run import Run
from scheduler_tui.timing.text.instants import format_instant, format_second
from scheduler_tui.timing.text.typed_times import check_booking
from scheduler_tui.workspace.flows.catalog import flow_of, version_for
from scheduler_tui.workspace.schedules.reminders import book_reminder, reminder_spec
from scheduler_tui.workspace.workspace import Workspace


def remind(
    ws: Workspace, run: Run, flow: Flow, step: Step, variables: Data
) -> tuple[Data, str, list[str]]:
    """Books the reminder, or in a test only tells of it. Gives its result, a note and warnings."""
    now = ws.now()
    typed: Data = {"flow": flow.name}
    typed |= {key: fill(text, variables, key) for key, text in step.action.items() if key != "data"}
    data, warnings = without_reserved(fill_within(step.action.get("data", {}), variables, "data"))
    spec = reminder_spec(ws, run, typed | {"data": data})
    at = spec.when.at or now
    check_booking(at, now, ws.settings.max_ahead, "remind")
    words = f"{spec.flow} in {spec.env} for {format_second(at)}"
    if run.cause == "test":
        note = f"would book {words}, with {as_text(data)[:2000]}"
        return {"id": None, "name": spec.name, "at": format_instant(at)}, note, warnings
    # The flow's deploy was authorized for every environment that it books into.
    booked = book_reminder(ws, run, typed | {"data": data}, approved=True)
    warnings += reminder_fields(flow_of(version_for(ws, spec)), data, spec.when.zone, now)[1]
    result = {"id": booked.id, "name": booked.name, "at": format_instant(at)}
    return result, f"booked {words}, as schedule {booked.id}", warnings
