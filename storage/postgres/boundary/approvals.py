"""Only somebody whom the flow allows can answer its question, and only in their own name."""

from storage.postgres.boundary.guard import ME, Check, require

_APPROVER = "NOT asking ? 'approvers' OR asking->'approvers' ? who"
_ONLY_AN_ANSWER = "a question ends only by an answer in your own name, a stop or its timeout"

# The starters that the task lists were written by a member. Those in `runs.made_by` were not.
_BODY = f"""
DECLARE
    who text := {ME};
    asked jsonb := boundary_json(OLD.given);
    told jsonb := boundary_json(NEW.given);
    asking jsonb;
    is_starter boolean;
BEGIN
    {require("NEW.given IS NULL OR told IS NOT NULL", "a task's data cannot be read")}
    IF OLD.reason IS DISTINCT FROM 'approval' THEN
        {require("told->'answer' IS NOT DISTINCT FROM asked->'answer'", "no question is open")}
        RETURN NEW;
    END IF;
    IF told = asked AND (
        NEW.reason = 'approval' AND NEW.state = 'waiting' AND NEW.finished_at IS NULL
        OR NEW.reason <> 'rejected' AND NEW.finished_at IS NOT NULL
            AND NEW.state IN ('failed', 'timed_out', 'lost', 'cancelled')
    ) THEN
        RETURN NEW;
    END IF;
    SELECT boundary_json(document)->'steps'->NEW.step::int INTO asking FROM runs JOIN flow_versions
        ON flow = boundary_json(spec)->>'flow' AND number = version WHERE runs.id = NEW.run_id;
    WITH RECURSIVE behind AS (
        SELECT id, parent_run, called_by, cause, owner, made_by FROM runs WHERE id = NEW.run_id
        UNION
        SELECT runs.id, runs.parent_run, runs.called_by, runs.cause, runs.owner, runs.made_by
        FROM behind JOIN runs ON runs.id = behind.parent_run
        WHERE behind.called_by IS NOT NULL OR behind.cause = 'retry'
    ) SELECT bool_or(who IN (owner, made_by)) OR asked->'starters' ? who
    INTO is_starter FROM behind;
    IF told = asked AND NEW.state = 'failed' AND NEW.finished_at IS NOT NULL THEN
        {require(f"is_starter OR {_APPROVER}", "the flow does not let % answer", "who")}
        RETURN NEW;
    END IF;
    {require("told->'answer'->>'by' = who AND told - 'answer' = asked", _ONLY_AN_ANSWER)}
    {require(f"asking ? 'approve' AND ({_APPROVER})", "the flow does not let % answer", "who")}
    IF asking->'starter_may_approve' = 'false' THEN
        {require("is_starter IS NOT TRUE", "% started this run, so another must approve it", "who")}
    END IF;
END;
"""

ANSWERS = (
    Check("AFTER INSERT", _BODY, when="NEW.given IS NOT NULL"),
    Check(
        "AFTER UPDATE OF state, reason, given, finished_at",
        _BODY,
        when="OLD.reason = 'approval' OR NEW.given IS DISTINCT FROM OLD.given",
    ),
)
