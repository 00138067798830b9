"""The guard of each table, after those of the tables that it depends on.

On an enforced store, a table that has none is closed to all but its owner.
"""

from storage.postgres.boundary import checks, places
from storage.postgres.boundary.approvals import ANSWERS
from storage.postgres.boundary.guard import ME, Guard, holds, require

_IS_ADMIN = "(SELECT boundary_may('admin', NULL))"
_IS_MEMBER = "(SELECT boundary_environments('member')) IS NOT NULL"
_CUTOFF = "(SELECT boundary_cutoff())"
_WATCHED = "schedule_id = ANY((SELECT boundary_schedules())::bigint[])"
_WATCHED_PLACE = "lies_in = ANY((SELECT boundary_watched())::text[])"
# The attempt's own policy applies within this.
_ATTEMPT = "(SELECT {} FROM attempts WHERE id = attempt_id)"
_SCHEDULES = {"schedule_id": "schedules"}

GUARDS = {
    "scheduler_store": Guard(
        place=None, readable="true", writable=_IS_MEMBER, add=None, checks=(checks.STORE,)
    ),
    "people": Guard(place=None, readable="true", writable=_IS_ADMIN),
    "environments": Guard(
        place="name",
        writable=holds("admin", "name") + f" OR {_IS_ADMIN}",
        readable=holds("viewer", "name") + " OR (SELECT boundary_may('viewer', NULL))",
        watched="name = ANY((SELECT boundary_watched())::text[])",
    ),
    "hosts": Guard(
        place=None,
        readable="boundary_has_host('viewer', login)",
        writable="boundary_has_host('member', login)",
        fixed=("name",),
        on_save=f"IF TG_OP = 'INSERT' OR NEW.login IS DISTINCT FROM OLD.login"
        f" THEN NEW.login := {ME}; END IF;",
        again=("login",),
    ),
    # One that is sized and not yet used lies nowhere.
    "pools": Guard(
        found_by=f"COALESCE(NEW.lies_in, CASE WHEN cardinality(boundary_limits({ME})) = 1"
        f" THEN {places.HOME} END)",
        shared=True,
        writable=f"{holds('member', 'lies_in')} OR lies_in IS NULL AND {_IS_MEMBER}",
        watched=_WATCHED_PLACE,
        fixed=("name",),
        again=("slots", "lies_in"),
    ),
    # A version is also for each environment in which it has been deployed.
    "flow_versions": Guard(
        place="environment",
        readable=holds("viewer", "environment") + " OR boundary_sees_version(flow, number)",
        change=None,
        remove="number < 0",
        on_save=checks.NEXT_VERSION,
    ),
    "deployments": Guard(
        place="environment",
        watched="environment || '/' || flow = ANY((SELECT boundary_flows())::text[])",
        change="live = 1",
        fixed=("flow", "version", "folder", "at"),
        signed="actor",
        on_save=checks.DEPLOYED + checks.DATED,
    ),
    "schedules": Guard(
        place="environment",
        watched="id = ANY((SELECT boundary_schedules())::bigint[])",
        remove=f"kind <> 'repeat' AND finished_at < {_CUTOFF}",
        fixed=("uuid", "kind"),
        on_save=checks.SCHEDULE,
        again=("spec", "environment", "pool"),
        checks=(checks.PRUNED_SCHEDULE,),
    ),
    "runs": Guard(
        place="environment",
        watched=f"{_WATCHED} OR boundary_watches_call(called_by, environment)",
        remove=f"finished_at < {_CUTOFF}"
        " OR state = 'succeeded' AND boundary_json(spec)->'log' = 'false'",
        refers=_SCHEDULES,
        fixed=("name", "spec", "cause", "actor", "parent_run", "called_by", "occurrence"),
        signed="made_by",
        reserves_ids=True,
        on_save=checks.RUN,
        checks=checks.RUN_CHECKS,
    ),
    "tasks": Guard(
        found_by=places.OF_RUN,
        watched=_WATCHED,
        change="finished_at IS NULL",
        refers={**_SCHEDULES, "root_id": "runs"},
        fixed=("run_id", "step", "item"),
        reserves_ids=True,
        checks=(*ANSWERS, checks.CALLS),
    ),
    "attempts": Guard(
        found_by=places.OF_RUN,
        watched=_WATCHED,
        change="finished_at IS NULL",
        remove="finished_at IS NULL",
        refers={**_SCHEDULES, "task_id": "tasks", "root_id": "runs"},
        fixed=("run_id", "host"),
        reserves_ids=True,
    ),
    # It may be most of the store, so it gets no column that would have to be filled.
    "output": Guard(
        place=None,
        readable=_ATTEMPT.format("true"),
        writable=_ATTEMPT.format(holds("member", "lies_in")),
        change=None,
        remove=_ATTEMPT.format("finished_at IS NULL"),
        on_save=checks.WHILE_OPEN,
    ),
    "slots": Guard(
        found_by=places.OF_RUN,
        watched=_WATCHED_PLACE,
        change=None,
        remove="true",
        refers={"task_id": "tasks"},
        on_save=checks.SLOT,
    ),
    "run_counts": Guard(place="environment"),
    "pauses": Guard(
        found_by=f"COALESCE({places.OF_SCHEDULE}, NEW.environment)",
        shared=True,
        watched=f"{_WATCHED} OR schedule_id IS NULL AND {_WATCHED_PLACE}",
        remove="true",
        fixed=("schedule_id", "environment"),
        signed="actor",
        on_save=require(
            "NEW.environment IS NULL OR NEW.environment = NEW.lies_in",
            "a pause covers one environment",
        ),
    ),
    "mutes": Guard(
        found_by=places.OF_SCHEDULE,
        shared=True,
        watched=_WATCHED,
        change=None,
        remove="true",
        signed="actor",
    ),
    "hooks": Guard(
        place="environment", change=None, remove="true", refers=_SCHEDULES, signed="owner"
    ),
    # A runner's grants let it fill only a few columns, and a loop reads those as typed input.
    "requests": Guard(
        found_by=places.OF_SCHEDULE,
        writable=f"{holds('member', 'lies_in')} OR {_WATCHED} AND actor = {ME}",
        watched=f"{_WATCHED} AND actor = {ME}",
        change=f"run_id IS NULL AND {_IS_MEMBER}",
        remove=f"run_id IS NULL AND {_IS_MEMBER}",
        refers={"run_id": "runs"},
        fixed=("schedule_id", "actor"),
        on_save=f"IF TG_OP = 'INSERT' THEN NEW.actor := {ME}; END IF;",
        again=("run_id",),
    ),
    "triggers": Guard(
        found_by=places.OF_SCHEDULE, watched=_WATCHED, remove="true", fixed=("schedule_id",)
    ),
    # An admin's change can end a run, and it sees the links that cross environments.
    "signals": Guard(
        found_by=places.OF_SCHEDULE,
        remove="true",
        fixed=("schedule_id", "run_id"),
        on_save=f"IF {places.OF_RUN} <> NEW.lies_in THEN RETURN NULL; END IF;",
    ),
    "arrivals": Guard(
        found_by=places.OF_SCHEDULE, watched=_WATCHED, remove="true", fixed=("schedule_id",)
    ),
    "rules": Guard(
        found_by=places.OF_RULE,
        shared=True,
        remove="true",
        signed="owner",
        on_save=checks.RULE,
        again=(
            *("kinds", "schedule_id", "environment", "tags", "via", "target", "runs_id", "spec"),
            *("owner", "lies_in"),
        ),
    ),
    "deliveries": Guard(found_by=places.OF_MESSAGE, remove="true", fixed=("rule_id",)),
    "events": Guard(
        found_by=f"COALESCE({places.OF_RUN}, {places.OF_SCHEDULE}, {places.HOME})",
        watched=_WATCHED,
        change=None,
        remove=f"at < {_CUTOFF}",
        refers=_SCHEDULES,
        signed="made_by",
        on_save=checks.DATED,
    ),
    "changes": Guard(
        found_by=places.OF_CHANGE,
        readable=f"{holds('viewer', 'lies_in')} OR lies_in IS NULL AND actor = {ME}",
        writable=f"{holds('member', 'lies_in')} OR lies_in IS NULL AND {_IS_MEMBER}",
        watched=_WATCHED,
        change=None,
        signed="actor",
        on_save=checks.DATED,
        checks=(checks.DECLARED,),
    ),
}
