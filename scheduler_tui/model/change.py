"""Who altered something, when and why, with its fields before and after."""

from datetime import datetime

from scheduler_tui.frozen import frozen
from scheduler_tui.model.fields.spec_fields import Fields, to_fields
from scheduler_tui.model.names import ref_of
from scheduler_tui.model.schedule import Schedule

# The actions that answer a question of one of the schedule's runs, and leave it as it was.
ANSWERS = ("approve", "reject")


@frozen(kw_only=True)
class Change:
    id: int = 0
    schedule_id: int | None = None
    # The schedule's name at the time, or what else was changed: a flow, an environment, a person.
    subject: str
    # As a schedule's.
    qualifier: str | None = None
    action: str
    actor: str
    at: datetime
    before: Fields | None = None
    after: Fields | None = None
    change_ref: str | None = None
    reason: str | None = None
    # Shared by the changes that one undo takes back together. None of them has a lower id.
    batch: int | None = None

    @property
    def ref(self) -> str:
        return ref_of(self.qualifier, self.subject)

    @property
    def alters_schedule(self) -> bool:
        return self.schedule_id is not None and self.action not in ANSWERS


@frozen(kw_only=True)
class ChangeFilter:
    """Listings are newest first."""

    schedule_id: int | None = None
    # With a schedule's own changes, also the answers to its runs.
    with_answers: bool = False
    actor: str | None = None
    batch: int | None = None
    since: datetime | None = None
    # Found in the subject, action, actor, reference or reason.
    search: str | None = None
    # Only the deletion of each schedule that has not been brought back.
    still_deleted: bool = False


def snapshot(schedule: Schedule) -> Fields:
    """What history keeps of a schedule: its fields, and what else people decide."""
    fields = to_fields(schedule.spec) | {"owner": schedule.owner}
    if schedule.off:
        fields["off"] = True
    if schedule.skips:
        fields["skips"] = sorted(schedule.skips)
    return fields
