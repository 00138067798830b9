"""The functions that policies and triggers call, by their signatures. All run as the owner."""

from storage.postgres.boundary.guard import ME, require

_PERSON = f"FROM people WHERE name = {ME} AND active = 1"
_LISTED = "ARRAY(SELECT json_array_elements_text({}::json))"
_HOST_IS_TAKEN = "the host name % belongs to another environment; choose another with --host"
_POOL_IS_TAKEN = "the pool % belongs to another environment; use another name"

# Anybody may call these, so none does more than its caller may.
PUBLIC = {
    # A role with no limit also holds over what lies in no environment (NULL) or in several ('').
    "boundary_environments(wanted text) RETURNS text[] STABLE": f"""
        DECLARE
            ranks text[] := ARRAY['viewer', 'member', 'admin'];
            listed text[];
        BEGIN
            SELECT {_LISTED.format("environments")} INTO listed {_PERSON}
                AND array_position(ranks, role) >= array_position(ranks, wanted);
            IF cardinality(listed) = 0 THEN
                RETURN ARRAY(SELECT name FROM environments) || ARRAY[NULL, ''];
            END IF;
            RETURN listed;
        END""",
    "boundary_may(wanted text, place text) RETURNS boolean STABLE": """
        BEGIN
            RETURN array_position(boundary_environments(wanted), place) IS NOT NULL;
        END""",
    # These four are about what a runner watches.
    "boundary_schedules() RETURNS bigint[] STABLE": f"""
        BEGIN
            RETURN (SELECT {_LISTED.format("schedules")}::bigint[] {_PERSON} AND role = 'runner');
        END""",
    "boundary_watched() RETURNS text[] STABLE": """
        DECLARE
            named bigint[] := boundary_schedules();
        BEGIN
            RETURN (SELECT array_agg(DISTINCT environment) FROM schedules WHERE id = ANY(named));
        END""",
    "boundary_watches_call(task bigint, place text) RETURNS boolean STABLE STRICT": """
        BEGIN
            RETURN (SELECT schedule_id = ANY(boundary_schedules()) FROM tasks
                WHERE id = task AND lies_in = place);
        END""",
    "boundary_flows() RETURNS text[] STABLE": """
        DECLARE
            named bigint[] := boundary_schedules();
        BEGIN
            RETURN (WITH RECURSIVE used (environment, flow) AS (
                SELECT environment, flow FROM schedules WHERE id = ANY(named)
                UNION
                SELECT environment, step->>'flow' COLLATE "C" FROM used
                JOIN deployments USING (environment, flow), LATERAL (
                    SELECT jsonb_path_query(boundary_json(document), '$.steps[*]') AS step
                    FROM flow_versions WHERE flow = used.flow AND number = version
                ) AS steps WHERE step->>'flow' IS NOT NULL
            ) SELECT array_agg(environment || '/' || flow) FROM used);
        END""",
    # A member has a host only if they have all that its loop has, since they may change its row.
    "boundary_has_host(wanted text, login text) RETURNS boolean STABLE": """
        DECLARE
            own text[] := boundary_environments(wanted);
            served text[] := boundary_limits(login);
        BEGIN
            IF array_position(own, NULL) IS NOT NULL OR served <@ own THEN
                RETURN true;
            END IF;
            RETURN wanted = 'viewer' AND boundary_environments('member') IS NULL
                AND served && (own || boundary_watched());
        END""",
    "boundary_sees_version(wanted text, version_number bigint) RETURNS boolean STABLE": """
        DECLARE
            own text[] := boundary_environments('viewer');
        BEGIN
            RETURN EXISTS (SELECT FROM flow_versions WHERE flow = wanted AND number = version_number
                AND array_position(own, environment) IS NOT NULL
            ) OR EXISTS (SELECT FROM deployments WHERE flow = wanted AND version = version_number
                AND (environment = ANY(own) OR environment || '/' || flow = ANY(boundary_flows())));
        END""",
    "boundary_numbers(wanted text, OUT lowest bigint, OUT highest bigint) STABLE": """
        BEGIN
            SELECT LEAST(MIN(number), 0), GREATEST(MAX(number), 0) INTO lowest, highest
            FROM flow_versions WHERE flow = wanted;
        END""",
    # What ended before this may be pruned. An admin may prune sooner.
    "boundary_cutoff() RETURNS bigint STABLE": """
        BEGIN
            RETURN CASE WHEN boundary_may('admin', NULL) THEN 9223372036854775807
                ELSE boundary_microseconds(clock_timestamp())
                - (SELECT keep_days * 86400000000 FROM scheduler_store) END;
        END""",
    # NULL if it cannot be read. jsonb takes no NUL and no half of a pair, which Python may write.
    "boundary_json(stored text) RETURNS jsonb IMMUTABLE STRICT": r"""
        BEGIN
            IF strpos(stored, E'\\u') > 0 THEN
                stored := regexp_replace(stored, E'\\\\u(0000|d[89a-f])', E'\\\\u0001\\1', 'gi');
            END IF;
            RETURN stored::jsonb;
        EXCEPTION WHEN data_exception THEN
            RETURN NULL;
        END""",
    # A loop takes over a name that was retired, or that a login with no limit has left behind.
    "boundary_take_host(wanted text) RETURNS void": f"""
        DECLARE
            own text[] := boundary_environments('member');
            known hosts;
            is_free boolean;
        BEGIN
            SELECT * INTO known FROM hosts WHERE name = wanted;
            IF NOT FOUND OR own IS NULL OR boundary_has_host('member', known.login) THEN
                RETURN;
            END IF;
            is_free := (known.retired_at IS NOT NULL
                OR (boundary_limits(known.login) && own) IS NOT FALSE
            ) AND NOT EXISTS (SELECT FROM attempts
                WHERE host = wanted AND finished_at IS NULL AND lies_in <> ALL(own));
            {require("is_free", _HOST_IS_TAKEN, "wanted")}
            UPDATE hosts SET login = {ME} WHERE name = wanted;
        END""",
}

PRIVATE = {
    # NULL for a stranger, and for a role with no limit.
    "boundary_limits(person text) RETURNS text[] STABLE": f"""
        BEGIN
            RETURN (SELECT {_LISTED.format("environments")} FROM people
                WHERE name = person AND environments <> '[]');
        END""",
    # For what a loop tells of itself. Those who have one of its environments have them all.
    "boundary_home(person text) RETURNS text STABLE": """
        BEGIN
            RETURN (boundary_limits(person))[1];
        END""",
    "boundary_microseconds(instant timestamptz) RETURNS bigint IMMUTABLE": """
        BEGIN
            RETURN EXTRACT(EPOCH FROM instant) * 1000000;
        END""",
    # The time that was given, if it falls within this transaction. A loop works a moment ahead.
    "boundary_now(given bigint) RETURNS bigint": """
        DECLARE
            present bigint := boundary_microseconds(clock_timestamp());
            began bigint := boundary_microseconds(transaction_timestamp());
        BEGIN
            RETURN CASE WHEN given BETWEEN began - 1000000 AND present + 1000000
                THEN given ELSE present END;
        END""",
    "boundary_env_of(spec text) RETURNS text IMMUTABLE STRICT": """
        BEGIN
            RETURN (jsonb_build_object('env', 'default') || boundary_json(spec))->>'env';
        END""",
    # A pool belongs to the first environment that uses it. A member of both may move an idle one.
    "boundary_take_pool(wanted text, place text) RETURNS void": f"""
        BEGIN
            IF (SELECT lies_in FROM pools WHERE name = wanted) = place THEN
                RETURN;
            END IF;
            INSERT INTO pools (name, slots, lies_in) VALUES (wanted, 1, place)
            ON CONFLICT (name) DO UPDATE SET lies_in = place
            WHERE (pools.lies_in = place) IS NOT FALSE OR (boundary_may('member', pools.lies_in)
                AND NOT EXISTS (SELECT FROM slots WHERE name = 'pool:' || wanted)
                AND NOT EXISTS (SELECT FROM schedules WHERE pool = wanted AND environment <> place
                    AND finished_at IS NULL AND deleted_at IS NULL));
            {require("FOUND", _POOL_IS_TAKEN, "wanted")}
        END""",
    # A change to something else than a schedule names it in its subject, or among its fields.
    "boundary_place_of_change(subject text, action text, facts jsonb) RETURNS text STABLE": """
        DECLARE
            kind text := split_part(subject, ' ', 1);
            named text := substr(subject, length(kind) + 2);
            numbered bigint := substring(named FROM '^[0-9]{1,18}$');
        BEGIN
            RETURN CASE
                WHEN jsonb_typeof(facts->'run') = 'number'
                    THEN (SELECT environment FROM runs WHERE id = (facts->'run')::bigint)
                WHEN action LIKE '%host'
                    THEN (SELECT boundary_home(login) FROM hosts WHERE name = subject)
                WHEN facts ? 'role' THEN NULL
                WHEN kind = 'flow' THEN facts->>'env'
                WHEN kind = 'environment' THEN named
                WHEN kind = 'pool' THEN (SELECT lies_in FROM pools WHERE name = named)
                WHEN kind = 'rule' THEN (SELECT NULLIF(lies_in, '') FROM rules WHERE id = numbered)
                WHEN kind = 'schedule' THEN (SELECT environment FROM schedules WHERE id = numbered)
            END;
        END""",
}
