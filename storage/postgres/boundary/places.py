"""SQL for the environment that a new row lies in, where it has no column that says."""

from storage.postgres.boundary.guard import ME

OF_SCHEDULE = "(SELECT environment FROM schedules WHERE id = NEW.schedule_id)"
OF_RUN = "(SELECT environment FROM runs WHERE id = NEW.run_id)"
HOME = f"boundary_home({ME})"

# NULL for messages about everything, which every loop sends. '' if it spans environments.
OF_RULE = """(
    SELECT CASE WHEN COUNT(DISTINCT place) > 1 THEN ''
        WHEN NEW.schedule_id IS NOT NULL OR NEW.environment IS NOT NULL THEN MIN(place)
        WHEN COUNT(place) > 0 OR NEW.via NOT IN ('url', 'mail') THEN '' END
    FROM (
        SELECT environment FROM schedules WHERE id IN (NEW.schedule_id, NEW.runs_id)
        UNION VALUES (NEW.environment), (boundary_env_of(NEW.spec))
    ) AS named (place))"""

# One that is about no environment goes to any loop, since only loops send.
OF_MESSAGE = f"""COALESCE(
    (SELECT lies_in FROM rules WHERE id = NEW.rule_id),
    boundary_json(NEW.event)->>'environment',
    {HOME},
    (SELECT boundary_home(login) FROM hosts WHERE boundary_home(login) IS NOT NULL
        ORDER BY seen_at DESC LIMIT 1))"""

OF_CHANGE = f"""COALESCE(
    {OF_SCHEDULE},
    boundary_place_of_change(NEW.subject, NEW.action,
        boundary_json(COALESCE(NEW.after, NEW.before))),
    CASE WHEN cardinality(boundary_limits({ME})) = 1 OR NEW.action = 'correct_clock'
        THEN {HOME} END)"""
