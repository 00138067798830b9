"""Format 2: a run's steps and its place in the queue become tasks, and every state has a reason.

`runs` keeps three columns that this format does not use: due_at, blocked and executing.
A daemon of format 1 reads them before the write at which it learns that it must restart.
"""

import json
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime

from storage.codecs import microseconds
from storage.database import Database
from storage.migrations.format_2_symptoms import add_symptoms
from storage.trip import Trip

_TABLES = """
CREATE TABLE tasks (
    id {id},
    run_id BIGINT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    step BIGINT NOT NULL,
    item BIGINT NOT NULL DEFAULT 0,
    schedule_id BIGINT,
    root_id BIGINT,
    planned_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    due_at BIGINT,
    waits_for TEXT,
    target TEXT,
    pool TEXT,
    own_slot SMALLINT,
    attempt BIGINT NOT NULL DEFAULT 0,
    wake_at BIGINT,
    stop_reason TEXT,
    items_made BIGINT,
    saved_bytes BIGINT,
    finished_at BIGINT,
    error TEXT,
    note TEXT,
    warnings TEXT NOT NULL DEFAULT '[]',
    given TEXT,
    saved TEXT
);
CREATE UNIQUE INDEX tasks_run ON tasks (run_id, item, step);
CREATE INDEX tasks_open_items ON tasks (run_id, item) WHERE item > 0 AND finished_at IS NULL;
CREATE INDEX tasks_asking ON tasks (run_id) WHERE reason = 'approval';
CREATE INDEX tasks_due ON tasks (due_at, run_id) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_waiting ON tasks (waits_for, planned_at, run_id, id) WHERE waits_for IS NOT NULL;

ALTER TABLE runs ADD COLUMN reason TEXT NOT NULL DEFAULT 'exit';
ALTER TABLE runs ADD COLUMN occurrence TEXT;
ALTER TABLE runs ADD COLUMN lineage TEXT NOT NULL DEFAULT '[]';
ALTER TABLE runs ADD COLUMN called_by BIGINT;
ALTER TABLE runs ADD COLUMN stopped_twice SMALLINT;
CREATE UNIQUE INDEX runs_occurrence ON runs (schedule_id, occurrence) WHERE occurrence IS NOT NULL;
ALTER TABLE runs ADD COLUMN cpu_seconds DOUBLE PRECISION;
ALTER TABLE runs ADD COLUMN peak_memory BIGINT;
ALTER TABLE runs ADD COLUMN symptom TEXT;
ALTER TABLE runs ADD COLUMN symptom_key TEXT;
CREATE INDEX runs_symptoms ON runs (symptom_key, name, schedule_id, environment, finished_at,
    in_inbox) WHERE in_inbox = 1;
DROP INDEX runs_blocked;
DROP INDEX runs_to_stop;

ALTER TABLE attempts ADD COLUMN task_id BIGINT REFERENCES tasks (id) ON DELETE CASCADE;
ALTER TABLE attempts ADD COLUMN schedule_id BIGINT;
ALTER TABLE attempts ADD COLUMN root_id BIGINT;
ALTER TABLE attempts ADD COLUMN item BIGINT NOT NULL DEFAULT 0;
ALTER TABLE slots ADD COLUMN task_id BIGINT;
ALTER TABLE changes ADD COLUMN batch BIGINT;
ALTER TABLE deployments ADD COLUMN source TEXT;
ALTER TABLE flow_versions ADD COLUMN environment TEXT;
CREATE INDEX pauses_schedule ON pauses (schedule_id) WHERE schedule_id IS NOT NULL;
ALTER TABLE schedules ADD COLUMN rewinds BIGINT NOT NULL DEFAULT 0;
ALTER TABLE schedules ADD COLUMN alerted TEXT NOT NULL DEFAULT '[]';

CREATE TABLE hooks (
    id {id},
    schedule_id BIGINT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    digest TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    environment TEXT NOT NULL,
    change_ref TEXT,
    reason TEXT
);
CREATE INDEX hooks_schedule ON hooks (schedule_id);

ALTER TABLE people ADD COLUMN schedules TEXT NOT NULL DEFAULT '[]';
CREATE TABLE requests (
    id {id},
    schedule_id BIGINT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    actor TEXT NOT NULL,
    data TEXT NOT NULL DEFAULT '{}',
    key TEXT,
    change_ref TEXT,
    reason TEXT,
    run_id BIGINT REFERENCES runs (id) ON DELETE CASCADE
);
CREATE INDEX requests_schedule ON requests (schedule_id);
CREATE INDEX requests_run ON requests (run_id, id);

CREATE TABLE run_counts (
    host TEXT NOT NULL,
    environment TEXT NOT NULL,
    state TEXT NOT NULL,
    bucket BIGINT NOT NULL,
    runs BIGINT NOT NULL,
    milliseconds BIGINT NOT NULL,
    PRIMARY KEY (host, environment, state, bucket)
);

CREATE TABLE mutes (
    id {id},
    schedule_id BIGINT UNIQUE REFERENCES schedules (id) ON DELETE CASCADE,
    ends_at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT
);
CREATE INDEX mutes_end ON mutes (ends_at);
ALTER TABLE rules ADD COLUMN environment TEXT;
ALTER TABLE rules ADD COLUMN tags TEXT NOT NULL DEFAULT '[]';
ALTER TABLE rules ADD COLUMN one_by_one SMALLINT NOT NULL DEFAULT 0;
ALTER TABLE deliveries ADD COLUMN told_at BIGINT;
CREATE INDEX deliveries_told ON deliveries (rule_id, told_at) WHERE told_at IS NOT NULL;
"""

_NAMES = """
DROP INDEX schedules_live_name;
CREATE UNIQUE INDEX schedules_live_name ON schedules (name, environment)
    WHERE finished_at IS NULL AND deleted_at IS NULL;
DROP INDEX schedules_name;
CREATE INDEX schedules_name ON schedules (name, environment, id);
"""

_TRIGGERS = """
ALTER TABLE schedules ADD COLUMN triggered_at BIGINT;
ALTER TABLE schedules ADD COLUMN heard TEXT;
ALTER TABLE schedules ADD COLUMN last_arrival BIGINT;
ALTER TABLE schedules ADD COLUMN stepping_run BIGINT;
ALTER TABLE schedules ADD COLUMN counted_from BIGINT;
ALTER TABLE schedules ADD COLUMN extra_run BIGINT;

CREATE TABLE triggers (
    schedule_id BIGINT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    environment TEXT NOT NULL DEFAULT '',
    written TEXT NOT NULL DEFAULT '',
    off SMALLINT NOT NULL,
    troubles TEXT,
    PRIMARY KEY (kind, name, schedule_id, written)
);
CREATE INDEX triggers_schedule ON triggers (schedule_id);

CREATE TABLE signals (
    id {id},
    schedule_id BIGINT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    sender TEXT NOT NULL,
    run_id BIGINT NOT NULL
);
CREATE UNIQUE INDEX signals_once ON signals (schedule_id, run_id, sender);

CREATE TABLE arrivals (
    id {id},
    schedule_id BIGINT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    path TEXT NOT NULL,
    is_named SMALLINT NOT NULL,
    touched BIGINT NOT NULL,
    found_at BIGINT NOT NULL,
    gone_at BIGINT
);
CREATE UNIQUE INDEX arrivals_once ON arrivals (schedule_id, key);
CREATE INDEX arrivals_in_order ON arrivals (schedule_id, id);
CREATE INDEX arrivals_gone ON arrivals (schedule_id, gone_at) WHERE gone_at IS NOT NULL;
"""

_HOSTS = """
ALTER TABLE hosts ADD COLUMN login TEXT;
ALTER TABLE hosts ADD COLUMN unix_user BIGINT;
ALTER TABLE hosts ADD COLUMN version TEXT;
ALTER TABLE hosts ADD COLUMN drained_at BIGINT;
CREATE INDEX runs_staying ON runs (target) WHERE target IS NOT NULL AND finished_at IS NULL;
ALTER TABLE attempts ADD COLUMN lease BIGINT;
ALTER TABLE attempts ADD COLUMN renewed_at BIGINT;
ALTER TABLE attempts ADD COLUMN via TEXT;
ALTER TABLE attempts ADD COLUMN place TEXT;
ALTER TABLE attempts ADD COLUMN waits TEXT;
ALTER TABLE tasks ADD COLUMN reruns BIGINT;
"""

# The only place where a reason is told from the words of an error.
_REASONS = """
UPDATE runs SET reason = CASE
    WHEN finished_at IS NULL THEN CASE
        WHEN executing IS NOT NULL THEN 'started'
        WHEN blocked = 'pause' THEN 'pause'
        WHEN blocked LIKE 'pool:%' THEN 'pool'
        WHEN blocked IS NOT NULL THEN 'overlap'
        WHEN state IN ('waiting', 'retrying') THEN 'timer'
        ELSE 'due' END
    WHEN state = 'missed' AND error LIKE 'no loop%' THEN 'no_loop'
    WHEN state = 'missed' THEN 'too_late'
    WHEN state = 'skipped' AND error LIKE 'skipped by%' THEN 'skipped_by'
    WHEN state = 'skipped' AND error LIKE 'rule %' THEN 'not_allowed'
    WHEN state = 'skipped' THEN 'overlap'
    WHEN state = 'cancelled' THEN 'stopped'
    WHEN state = 'timed_out' THEN 'timeout'
    WHEN state = 'lost' THEN 'unknown_end'
    WHEN error LIKE 'its data expired%' THEN 'too_late'
    WHEN started_at IS NULL OR error LIKE 'could not start%' THEN 'could_not_start'
    WHEN version IS NOT NULL AND error LIKE 'step %: could not start: %' THEN 'could_not_start'
    WHEN version IS NOT NULL AND COALESCE((
        SELECT state FROM attempts WHERE run_id = runs.id AND attempts.step = runs.step
        ORDER BY id DESC LIMIT 1
    ), '') <> 'failed' THEN 'step_error'
    ELSE 'exit' END
WHERE state <> 'succeeded';
"""

_ENDED_TASKS = """
INSERT INTO tasks
    (run_id, step, schedule_id, planned_at, state, reason, attempt, finished_at, note, warnings)
SELECT run_id, steps.step, schedule_id, planned_at,
    CASE WHEN skipped = 1 THEN 'skipped' ELSE 'succeeded' END,
    CASE WHEN skipped = 1 THEN 'condition' ELSE 'done' END,
    (SELECT COUNT(*) FROM attempts WHERE run_id = runs.id AND attempts.step = steps.step),
    at, note, warnings
FROM steps JOIN runs ON runs.id = run_id ORDER BY steps.id;
UPDATE tasks SET reason = 'exit' WHERE attempt > 0 AND state = 'succeeded';

INSERT INTO tasks
    (run_id, step, schedule_id, planned_at, state, reason, attempt, finished_at, error)
SELECT id, step, schedule_id, planned_at, state, reason, attempt, finished_at, error FROM runs
WHERE finished_at IS NOT NULL AND started_at IS NOT NULL
    AND (version IS NULL OR state <> 'succeeded')
ORDER BY id ON CONFLICT DO NOTHING;
"""

# Which step saved which variable is not known, so a run counts as having begun with them all.
_BEGINNINGS = """
INSERT INTO tasks (run_id, step, schedule_id, planned_at, state, reason, finished_at, saved)
SELECT id, -1, schedule_id, planned_at, 'succeeded', 'done', COALESCE(started_at, planned_at),
    variables
FROM runs WHERE version IS NOT NULL
ORDER BY id ON CONFLICT (run_id, item, step) DO UPDATE SET saved = excluded.saved;

INSERT INTO tasks (run_id, step, schedule_id, planned_at, state, reason, finished_at, note)
WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 999)
SELECT id, n, schedule_id, planned_at, 'skipped', 'before_start', COALESCE(started_at, planned_at),
    CASE WHEN cause = 'retry' THEN 'before the step at which run ' || parent_run || ' ended'
    ELSE 'before the start step' END
FROM (
    SELECT * FROM runs WHERE version IS NOT NULL AND step > 0
        AND (SELECT COUNT(*) FROM steps WHERE run_id = runs.id AND steps.step = 0) = 0
) AS late CROSS JOIN numbers WHERE n < step ON CONFLICT DO NOTHING;
"""

_UNFINISHED = """
SELECT id, schedule_id, planned_at, reason, due_at, blocked, target, attempt,
    wake_at, error, stop_reason, state, step, version, executing, spec
FROM runs WHERE finished_at IS NULL ORDER BY id
"""
_AS_THEY_ARE = (
    *("run_id", "schedule_id", "planned_at", "reason"),
    *("due_at", "waits_for", "target", "attempt", "wake_at", "error", "stop_reason"),
)

_ATTEMPTS = """
UPDATE attempts SET (task_id, schedule_id) = (
    SELECT id, schedule_id FROM tasks
    WHERE tasks.run_id = attempts.run_id AND tasks.item = 0 AND tasks.step = attempts.step
);
CREATE UNIQUE INDEX attempts_task ON attempts (task_id, number);
CREATE UNIQUE INDEX attempts_one_open ON attempts (task_id) WHERE finished_at IS NULL;
DROP TABLE steps;
"""


def migrate(database: Database) -> None:
    """Every id stays, since journals and output files are named by them."""
    database.run_script(_TABLES + _NAMES + _TRIGGERS + _REASONS + _ENDED_TASKS + _BEGINNINGS)
    _add_open_tasks(database)
    database.run_script(_ATTEMPTS + _HOSTS)
    _move_alerts(database)
    add_symptoms(database)
    _wake_old_loops(database)


def _add_open_tasks(database: Database) -> None:
    """Each takes its run's place in the queue, so a sleeping flow wakes when it would have."""
    tasks = []
    for *same, state, step, version, executing, spec in database.query(_UNFINISHED):
        flow, pool = _flow_and_pool(spec)
        between_steps = state == "running" and executing is None
        own = {
            "state": "queued" if between_steps else state,
            "step": -1 if flow and version is None else step,
            "pool": pool,
        }
        tasks.append(dict(zip(_AS_THEY_ARE, same, strict=True)) | own)
    trip = Trip()
    for statement in database.inserts("tasks", tasks):
        trip.write(statement)
    database.send(trip)


def _flow_and_pool(spec: str) -> tuple[str | None, str | None]:
    try:
        fields = json.loads(spec)
        return fields.get("flow"), fields.get("pool")
    except (ValueError, AttributeError):
        # The loop will fail that run, and say why.
        return None, None


def _move_alerts(database: Database) -> None:
    """From the rule to its schedules, whose lock a pass has."""
    rules_of = defaultdict(list)
    for rule_id, alerted in database.query("SELECT id, alerted FROM rules ORDER BY id"):
        # A damaged list costs one repeated alert at most.
        with suppress(ValueError, TypeError):
            for schedule_id in json.loads(alerted):
                rules_of[int(schedule_id)].append(rule_id)
    for id, rule_ids in rules_of.items():
        database.query("UPDATE schedules SET alerted = ? WHERE id = ?", (json.dumps(rule_ids), id))
    database.drop_column("rules", "alerted")


def _wake_old_loops(database: Database) -> None:
    """One run seems due to a daemon of format 1, which so comes to write at once.

    No other does: a `tick` of that format waits for all that was due when it began.
    """
    database.query("UPDATE runs SET due_at = NULL WHERE due_at IS NOT NULL")
    database.change_schema("DROP INDEX runs_due")
    database.query(
        "UPDATE runs SET due_at = ?, target = NULL WHERE id = (SELECT MAX(id) FROM runs)",
        (microseconds(datetime.now(UTC)),),
    )
