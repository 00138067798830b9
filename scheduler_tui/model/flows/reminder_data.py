"""What a reminder's run makes of the data that it was booked with."""

from datetime import datetime

from scheduler_tui.errors import BadInput
from scheduler_tui.model.data import Data
from scheduler_tui.model.flows.flow import Flow
from scheduler_tui.model.flows.inputs import defaults_of, missing_inputs, typed_data

RESERVED_FIELDS = ("sent_by", "due_at", "late", "channel", "is_test", "from", "to")


def without_reserved(data: Data) -> tuple[Data, list[str]]:
    """The data, and a warning for each key that was dropped."""
    kept = {name: value for name, value in data.items() if name not in RESERVED_FIELDS}
    return kept, [f"{name} is a reserved name, and is dropped" for name in data if name not in kept]


def reminder_fields(flow: Flow, data: Data, zone: str, now: datetime) -> tuple[Data, list[str]]:
    """The data as the flow declares it, with warnings. A reminder is never refused for its data."""
    data, warnings = without_reserved(data)
    declared = flow.reminder.fields if flow.reminder else flow.inputs
    fields = defaults_of(declared, zone, now) if flow.reminder else {}
    for name, value in data.items():
        try:
            fields |= typed_data(declared, {name: value}, zone, now)
        except BadInput as error:
            fields[name] = value
            warnings.append(str(error))
    for each in missing_inputs(declared, data) if flow.reminder else ():
        fields[each.name] = ""
        warnings.append(f"the required field {each.name} is missing, and is left empty")
    return fields, warnings
