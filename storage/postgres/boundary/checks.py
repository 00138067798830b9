"""What the guards' triggers check as a row is written."""

from storage.postgres.boundary.guard import ME, Check, require

# Otherwise a run that an admin makes from these settings would be another environment's.
_SPEC_AGREES = require(
    "boundary_env_of(NEW.spec) = NEW.environment", "its settings name another environment"
)

STORE = Check(
    "AFTER UPDATE",
    require(
        f"boundary_may('admin', NULL) OR pg_has_role({ME}, current_user, 'MEMBER')",
        "only an admin may change the store's own settings",
    ),
    when="NEW.generation <> OLD.generation + 1"
    " OR to_jsonb(NEW) - 'generation' <> to_jsonb(OLD) - 'generation'",
)

NEXT_VERSION = require(
    "(SELECT NEW.number IN (lowest - 1, highest + 1) FROM boundary_numbers(NEW.flow))",
    "a new version takes the next number",
)
DEPLOYED = require(
    "NEW.version > 0 AND boundary_sees_version(NEW.flow, NEW.version)", "there is no such version"
)

_STAYS = require(
    "TG_OP = 'INSERT' OR NEW.environment = OLD.environment",
    "on an enforced store a schedule stays in its environment;"
    " use `scheduler duplicate --env`, and delete this one",
)
SCHEDULE = f"""
    {_STAYS} {_SPEC_AGREES}
    IF NEW.pool IS NOT NULL AND NEW.pool IS DISTINCT FROM OLD.pool THEN
        PERFORM boundary_take_pool(NEW.pool, NEW.environment);
    END IF;"""
# Its history stays, under its name alone.
PRUNED_SCHEDULE = Check(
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
RUN = f"{_SPEC_AGREES} IF NEW.called_by IS NULL THEN {_ASKED_FOR} ELSE {_CALLED} END IF;"
RUN_CHECKS = (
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
CALLS = Check(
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
WHILE_OPEN = """
    IF (SELECT finished_at IS NOT NULL FROM attempts WHERE id = NEW.attempt_id) THEN
        RETURN NULL;
    END IF;"""

_OWN_TURN = require(
    "NEW.name = (SELECT 'schedule:' || schedule_id FROM runs WHERE id = NEW.run_id)",
    "a run takes only its own schedule's turn",
)
SLOT = f"""
    IF NEW.name LIKE 'pool:%' THEN
        PERFORM boundary_take_pool(substr(NEW.name, 6), NEW.lies_in);
    ELSE
        {_OWN_TURN}
    END IF;"""
_WITHIN_ONE = require(
    "NEW.lies_in IS DISTINCT FROM ''",
    "on an enforced store a rule that starts work hears of one environment, and acts in that one;"
    " give --schedule or --of-env",
)
RULE = f"""
    {_WITHIN_ONE}
    UPDATE deliveries SET due_at = NULL, error = 'given up: the rule is for another environment now'
    WHERE rule_id = OLD.id AND due_at IS NOT NULL AND lies_in <> NEW.lies_in;"""

# `apply` acts on these lines, whoever wrote them.
DECLARED = Check(
    "AFTER INSERT",
    require(
        "boundary_may('member', boundary_place_of_change(NEW.subject, NEW.action, NULL))",
        "only a member of its environment can say which files declare %",
        "NEW.subject",
    ),
    when="NEW.action = 'declared_in'",
)

DATED = "NEW.at := boundary_now(NEW.at);"
