"""The guard of each table, after those of the tables that it depends on.

On an enforced store, a table that has none is closed to all but its owner.
"""

from storage.postgres.boundary.approvals import ANSWERS
from storage.postgres.boundary.guard import ME, Check, Guard, holds, require

_OF_SCHEDULE = "(SELECT environment FROM schedules WHERE id = NEW.schedule_id)"
_OF_RUN = "(SELECT environment FROM runs WHERE id = NEW.run_id)"
_HOME = f"boundary_home({ME})"
_IS_ADMIN = "(SELECT boundary_may('admin', NULL))"
_IS_MEMBER = "(SELECT boundary_environments('member')) IS NOT NULL"
_CUTOFF = "(SELECT boundary_cutoff())"
_WATCHED = "schedule_id = ANY((SELECT boundary_schedules())::bigint[])"
_WATCHED_PLACE = "lies_in = ANY((SELECT boundary_watched())::text[])"
# The attempt's own policy applies within this.
_ATTEMPT = "(SELECT {} FROM attempts WHERE id = attempt_id)"

# Otherwise a run that an admin makes from these settings would be another environment's.
_SPEC_AGREES = require(
    "boundary_env_of(NEW.spec) = NEW.environment", "its settings name another environment"
)

_STORE = Check(
    "AFTER UPDATE",
    require(
        f"boundary_may('admin', NULL) OR pg_has_role({ME}, current_user, 'MEMBER')",
        "only an admin may change the store's own settings",
    ),
    when="NEW.generation <> OLD.generation + 1"
    " OR to_jsonb(NEW) - 'generation' <> to_jsonb(OLD) - 'generation'",
)

_NEXT_VERSION = require(
    "(SELECT NEW.number IN (lowest - 1, highest + 1) FROM boundary_numbers(NEW.flow))",
    "a new version takes the next number",
)
_DEPLOYED = require(
    "NEW.version > 0 AND boundary_sees_version(NEW.flow, NEW.version)", "there is no such version"
)

_STAYS = require(
    "TG_OP = 'INSERT' OR NEW.environment = OLD.environment",
    "on an enforced store a schedule stays in its environment;"
    " use `scheduler duplicate --env`, and delete this one",
)
_SCHEDULE = f"""
    {_STAYS} {_SPEC_AGREES}
    IF NEW.pool IS NOT NULL AND NEW.pool IS DISTINCT FROM OLD.pool THEN
        PERFORM boundary_take_pool(NEW.pool, NEW.environment);
    END IF;"""
# Its history stays, under its name alone.
_PRUNED_SCHEDULE = Check(
    "BEFORE DELETE",
    """
    IF EXISTS (SELECT FROM runs WHERE schedule_id = OLD.id)
        OR EXISTS (SELECT FROM rules WHERE OLD.id IN (schedule_id, runs_id))
        OR EXISTS (SELECT FROM changes WHERE schedule_id = OLD.id AND at >= boundary_cutoff()) THEN
        RETURN NULL;
    END IF;
    UPDATE changes SET schedule_id = NULL WHERE schedule_id = OLD.id;
    UPDATE events SET schedule_id = NULL WHERE schedule_id = OLD.id;""",
)

# A loop or a server makes runs for others: for a hook's owner, a runner, or a flow's caller.
_ASKED_FOR = require(
    f"""NEW.actor IS NULL OR NEW.actor = NEW.owner AND (NEW.actor = {ME}
        OR EXISTS (SELECT FROM hooks WHERE schedule_id = NEW.schedule_id AND owner = NEW.actor)
        OR EXISTS (SELECT FROM requests
            WHERE run_id IS NULL AND schedule_id = NEW.schedule_id AND actor = NEW.actor))""",
    "a run cannot be asked for in the name of %",
    "NEW.actor",
)
_CALLED = require(
    "(SELECT environment = NEW.environment AND owner = NEW.owner"
    " AND actor IS NOT DISTINCT FROM NEW.actor FROM runs WHERE id = NEW.parent_run)",
    "a flow that is called has its caller's environment and owner",
)
_RUN = f"{_SPEC_AGREES} IF NEW.called_by IS NULL THEN {_ASKED_FOR} ELSE {_CALLED} END IF;"
_RUN_CHECKS = (
    Check(
        "AFTER UPDATE",
        require(
            "to_jsonb(NEW) - 'in_inbox' = to_jsonb(OLD) - 'in_inbox'", "run % has ended", "OLD.id"
        ),
        when="OLD.finished_at IS NOT NULL",
    ),
    Check(
        "AFTER UPDATE OF owner",
        require(
            "OLD.started_at IS NULL AND OLD.cause = 'schedule'"
            " AND NEW.owner = (SELECT owner FROM schedules WHERE id = NEW.schedule_id)",
            "a run keeps its owner, unless it is yet to start and follows its schedule's",
        ),
        when="NEW.owner <> OLD.owner",
    ),
    Check(
        "AFTER UPDATE OF version",
        require("false", "a run keeps the version that it began with"),
        when="OLD.version IS NOT NULL AND NEW.version IS DISTINCT FROM OLD.version",
    ),
)

# Or an admin who stopped the run would stop another environment's. The called run is written last.
_CALLS = Check(
    "AFTER INSERT OR UPDATE OF reason, given",
    require(
        "NEW.given IS NULL OR NEW.lies_in = (SELECT environment FROM runs"
        " WHERE id = (boundary_json(NEW.given)->>'run')::bigint)",
        "a step calls only a flow of its own environment",
    ),
    when="NEW.reason = 'flow'",
    at_commit=True,
)

# Dropped, not refused: a host that comes back still sends the output of an attempt that it lost.
_WHILE_OPEN = """
    IF (SELECT finished_at IS NOT NULL FROM attempts WHERE id = NEW.attempt_id) THEN
        RETURN NULL;
    END IF;"""

_OWN_TURN = require(
    "NEW.name = (SELECT 'schedule:' || schedule_id FROM runs WHERE id = NEW.run_id)",
    "a run takes only its own schedule's turn",
)
_SLOT = f"""
    IF NEW.name LIKE 'pool:%' THEN
        PERFORM boundary_take_pool(substr(NEW.name, 6), NEW.lies_in);
    ELSE
        {_OWN_TURN}
    END IF;"""

# NULL for messages about everything, which every loop sends. '' if it spans environments.
_OF_RULE = """(
    SELECT CASE WHEN COUNT(DISTINCT place) > 1 THEN ''
        WHEN NEW.schedule_id IS NOT NULL OR NEW.environment IS NOT NULL THEN MIN(place)
        WHEN COUNT(place) > 0 OR NEW.via NOT IN ('url', 'mail') THEN '' END
    FROM (
        SELECT environment FROM schedules WHERE id IN (NEW.schedule_id, NEW.runs_id)
        UNION VALUES (NEW.environment), (boundary_env_of(NEW.spec))
    ) AS named (place))"""
_WITHIN_ONE = require(
    "NEW.lies_in IS DISTINCT FROM ''",
    "on an enforced store a rule that starts work hears of one environment, and acts in that one;"
    " give --schedule or --of-env",
)
_RULE = f"""
    {_WITHIN_ONE}
    UPDATE deliveries SET due_at = NULL, error = 'given up: the rule is for another environment now'
    WHERE rule_id = OLD.id AND due_at IS NOT NULL AND lies_in <> NEW.lies_in;"""

# One that is about no environment goes to any loop, since only loops send.
_OF_MESSAGE = f"""COALESCE(
    (SELECT lies_in FROM rules WHERE id = NEW.rule_id),
    boundary_json(NEW.event)->>'environment',
    {_HOME},
    (SELECT boundary_home(login) FROM hosts WHERE boundary_home(login) IS NOT NULL
        ORDER BY seen_at DESC LIMIT 1))"""

_OF_CHANGE = f"""COALESCE(
    {_OF_SCHEDULE},
    boundary_place_of_change(NEW.subject, NEW.action,
        boundary_json(COALESCE(NEW.after, NEW.before))),
    CASE WHEN cardinality(boundary_limits({ME})) = 1 OR NEW.action = 'correct_clock'
        THEN {_HOME} END)"""

# `apply` acts on these lines, whoever wrote them.
_DECLARED = Check(
    "AFTER INSERT",
    require(
        "boundary_may('member', boundary_place_of_change(NEW.subject, NEW.action, NULL))",
        "only a member of its environment can say which files declare %",
        "NEW.subject",
    ),
    when="NEW.action = 'declared_in'",
)

_DATED = "NEW.at := boundary_now(NEW.at);"
_SCHEDULES = {"schedule_id": "schedules"}

GUARDS = {
    "scheduler_store": Guard(
        place=None, readable="true", writable=_IS_MEMBER, add=None, checks=(_STORE,)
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
        f" THEN {_HOME} END)",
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
        on_save=_NEXT_VERSION,
    ),
    "deployments": Guard(
        place="environment",
        watched="environment || '/' || flow = ANY((SELECT boundary_flows())::text[])",
        change="live = 1",
        fixed=("flow", "version", "folder", "at"),
        signed="actor",
        on_save=_DEPLOYED + _DATED,
    ),
    "schedules": Guard(
        place="environment",
        watched="id = ANY((SELECT boundary_schedules())::bigint[])",
        remove=f"kind <> 'repeat' AND finished_at < {_CUTOFF}",
        fixed=("uuid", "kind"),
        on_save=_SCHEDULE,
        again=("spec", "environment", "pool"),
        checks=(_PRUNED_SCHEDULE,),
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
        on_save=_RUN,
        checks=_RUN_CHECKS,
    ),
    "tasks": Guard(
        found_by=_OF_RUN,
        watched=_WATCHED,
        change="finished_at IS NULL",
        refers={**_SCHEDULES, "root_id": "runs"},
        fixed=("run_id", "step", "item"),
        reserves_ids=True,
        checks=(*ANSWERS, _CALLS),
    ),
    "attempts": Guard(
        found_by=_OF_RUN,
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
        on_save=_WHILE_OPEN,
    ),
    "slots": Guard(
        found_by=_OF_RUN,
        watched=_WATCHED_PLACE,
        change=None,
        remove="true",
        refers={"task_id": "tasks"},
        on_save=_SLOT,
    ),
    "run_counts": Guard(place="environment"),
    "pauses": Guard(
        found_by=f"COALESCE({_OF_SCHEDULE}, NEW.environment)",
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
        found_by=_OF_SCHEDULE,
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
        found_by=_OF_SCHEDULE,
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
        found_by=_OF_SCHEDULE, watched=_WATCHED, remove="true", fixed=("schedule_id",)
    ),
    # An admin's change can end a run, and it sees the links that cross environments.
    "signals": Guard(
        found_by=_OF_SCHEDULE,
        remove="true",
        fixed=("schedule_id", "run_id"),
        on_save=f"IF {_OF_RUN} <> NEW.lies_in THEN RETURN NULL; END IF;",
    ),
    "arrivals": Guard(
        found_by=_OF_SCHEDULE, watched=_WATCHED, remove="true", fixed=("schedule_id",)
    ),
    "rules": Guard(
        found_by=_OF_RULE,
        shared=True,
        remove="true",
        signed="owner",
        on_save=_RULE,
        again=(
            *("kinds", "schedule_id", "environment", "tags", "via", "target", "runs_id", "spec"),
            *("owner", "lies_in"),
        ),
    ),
    "deliveries": Guard(found_by=_OF_MESSAGE, remove="true", fixed=("rule_id",)),
    "events": Guard(
        found_by=f"COALESCE({_OF_RUN}, {_OF_SCHEDULE}, {_HOME})",
        watched=_WATCHED,
        change=None,
        remove=f"at < {_CUTOFF}",
        refers=_SCHEDULES,
        signed="made_by",
        on_save=_DATED,
    ),
    "changes": Guard(
        found_by=_OF_CHANGE,
        readable=f"{holds('viewer', 'lies_in')} OR lies_in IS NULL AND actor = {ME}",
        writable=f"{holds('member', 'lies_in')} OR lies_in IS NULL AND {_IS_MEMBER}",
        watched=_WATCHED,
        change=None,
        signed="actor",
        on_save=_DATED,
        checks=(_DECLARED,),
    ),
}
