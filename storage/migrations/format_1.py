"""The first format's tables. Instants and durations are microseconds; JSON is text.

`{id}` stands for the database's identity column.
"""

from storage.database import Database

_TABLES = """
CREATE TABLE scheduler_store (
    uuid TEXT NOT NULL,
    version BIGINT NOT NULL,
    sealed TEXT,
    moved SMALLINT NOT NULL DEFAULT 0,
    keep_days BIGINT,
    generation BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE schedules (
    id {id},
    uuid TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    spec TEXT NOT NULL,
    name TEXT NOT NULL,
    environment TEXT NOT NULL,
    flow TEXT NOT NULL,
    pool TEXT,
    search TEXT NOT NULL,
    at_boot SMALLINT NOT NULL,
    owner TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    source TEXT,
    booked_by BIGINT,
    off SMALLINT NOT NULL,
    held TEXT,
    finished_at BIGINT,
    deleted_at BIGINT,
    skips TEXT NOT NULL,
    next_at BIGINT,
    due_at BIGINT,
    parked SMALLINT NOT NULL,
    fired_through BIGINT,
    overdue_at BIGINT,
    executed BIGINT NOT NULL,
    failure_streak BIGINT NOT NULL,
    start_failures BIGINT NOT NULL,
    last_success_at BIGINT,
    state TEXT NOT NULL
);
CREATE UNIQUE INDEX schedules_live_name ON schedules (name)
    WHERE finished_at IS NULL AND deleted_at IS NULL;
CREATE INDEX schedules_name ON schedules (name, id);
CREATE INDEX schedules_listed ON schedules (flow, name, id, kind, deleted_at)
    WHERE deleted_at IS NULL;
CREATE INDEX schedules_kind ON schedules (kind, id, flow, deleted_at, finished_at)
    WHERE deleted_at IS NULL;
CREATE INDEX schedules_deleted ON schedules (flow, name, id) WHERE deleted_at IS NOT NULL;
CREATE INDEX schedules_due ON schedules (due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX schedules_overdue ON schedules (overdue_at) WHERE overdue_at IS NOT NULL;
CREATE INDEX schedules_parked ON schedules (id) WHERE parked = 1;
CREATE INDEX schedules_at_boot ON schedules (id) WHERE at_boot = 1;
CREATE INDEX schedules_pool ON schedules (pool, environment)
    WHERE pool IS NOT NULL AND finished_at IS NULL AND deleted_at IS NULL;
CREATE INDEX schedules_source ON schedules (source) WHERE source IS NOT NULL;
CREATE INDEX schedules_booked_by ON schedules (booked_by) WHERE booked_by IS NOT NULL;

CREATE TABLE runs (
    id {id},
    schedule_id BIGINT REFERENCES schedules (id),
    name TEXT NOT NULL,
    environment TEXT NOT NULL,
    owner TEXT NOT NULL,
    spec TEXT NOT NULL,
    cause TEXT NOT NULL,
    actor TEXT,
    parent_run BIGINT,
    state TEXT NOT NULL,
    planned_at BIGINT NOT NULL,
    due_at BIGINT,
    blocked TEXT,
    target TEXT,
    started_at BIGINT,
    finished_at BIGINT,
    version BIGINT,
    step BIGINT NOT NULL,
    variables TEXT NOT NULL,
    wake_at BIGINT,
    attempt BIGINT NOT NULL,
    executing BIGINT,
    host TEXT,
    pid BIGINT,
    exit_code BIGINT,
    signal BIGINT,
    error TEXT,
    counts TEXT,
    next_state TEXT,
    stop_reason TEXT,
    missed_count BIGINT,
    missed_until BIGINT,
    in_inbox SMALLINT NOT NULL
);
CREATE INDEX runs_schedule ON runs (schedule_id, id);
CREATE INDEX runs_due ON runs (due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX runs_unfinished ON runs (state, id) WHERE finished_at IS NULL;
CREATE INDEX runs_unsuccessful ON runs (state, id)
    WHERE finished_at IS NOT NULL AND state <> 'succeeded';
CREATE INDEX runs_blocked ON runs (blocked, planned_at, id) WHERE blocked IS NOT NULL;
CREATE INDEX runs_to_stop ON runs (host) WHERE stop_reason IS NOT NULL AND executing IS NOT NULL;
CREATE INDEX runs_inbox ON runs (id) WHERE in_inbox = 1;
CREATE INDEX runs_parent ON runs (parent_run) WHERE parent_run IS NOT NULL;

CREATE TABLE attempts (
    id {id},
    run_id BIGINT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    step BIGINT NOT NULL,
    number BIGINT NOT NULL,
    retries_left BIGINT NOT NULL,
    timeout BIGINT,
    host TEXT NOT NULL,
    boot_id TEXT NOT NULL,
    keeper TEXT NOT NULL,
    claimed_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    started_at BIGINT,
    finished_at BIGINT,
    pid BIGINT,
    process_start TEXT,
    exit_code BIGINT,
    signal BIGINT,
    error TEXT,
    output_bytes BIGINT
);
CREATE INDEX attempts_run ON attempts (run_id);
CREATE INDEX attempts_open ON attempts (host) WHERE finished_at IS NULL;

CREATE TABLE output (
    attempt_id BIGINT NOT NULL REFERENCES attempts (id) ON DELETE CASCADE,
    starts BIGINT NOT NULL,
    ends BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (attempt_id, ends)
);

CREATE TABLE slots (
    name TEXT NOT NULL,
    slot BIGINT NOT NULL,
    run_id BIGINT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    PRIMARY KEY (name, slot)
);
CREATE INDEX slots_run ON slots (run_id);

CREATE TABLE pools (
    id {id},
    name TEXT NOT NULL UNIQUE,
    slots BIGINT NOT NULL
);

CREATE TABLE pauses (
    id {id},
    schedule_id BIGINT REFERENCES schedules (id),
    environment TEXT,
    starts_at BIGINT NOT NULL,
    ends_at BIGINT NOT NULL,
    catch_up SMALLINT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT
);
CREATE INDEX pauses_end ON pauses (ends_at);

CREATE TABLE changes (
    id {id},
    schedule_id BIGINT REFERENCES schedules (id),
    subject TEXT NOT NULL,
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    at BIGINT NOT NULL,
    "before" TEXT,
    "after" TEXT,
    change_ref TEXT,
    reason TEXT
);
CREATE INDEX changes_schedule ON changes (schedule_id, id);

CREATE TABLE events (
    id {id},
    kind TEXT NOT NULL,
    at BIGINT NOT NULL,
    message TEXT NOT NULL,
    schedule_id BIGINT REFERENCES schedules (id),
    subject TEXT,
    run_id BIGINT,
    streak BIGINT NOT NULL
);
CREATE INDEX events_schedule ON events (schedule_id, id);
CREATE INDEX events_kind ON events (kind, id);

CREATE TABLE rules (
    id {id},
    kinds TEXT NOT NULL,
    schedule_id BIGINT REFERENCES schedules (id),
    after_failures BIGINT,
    if_output SMALLINT NOT NULL,
    via TEXT NOT NULL,
    target TEXT NOT NULL,
    runs_id BIGINT REFERENCES schedules (id),
    spec TEXT,
    owner TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    source TEXT,
    alerted TEXT NOT NULL
);
CREATE INDEX rules_schedule ON rules (schedule_id);

CREATE TABLE deliveries (
    id {id},
    rule_id BIGINT NOT NULL REFERENCES rules (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    event TEXT NOT NULL,
    due_at BIGINT,
    tries BIGINT NOT NULL,
    sent_at BIGINT,
    error TEXT
);
CREATE INDEX deliveries_rule ON deliveries (rule_id, id);
CREATE INDEX deliveries_due ON deliveries (due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_pending ON deliveries (rule_id) WHERE due_at IS NOT NULL;

CREATE TABLE hosts (
    id {id},
    name TEXT NOT NULL UNIQUE,
    labels TEXT NOT NULL,
    boot_id TEXT NOT NULL,
    mode TEXT NOT NULL,
    pid BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    seen_at BIGINT NOT NULL,
    stopped_at BIGINT,
    spool TEXT,
    silent SMALLINT NOT NULL,
    retired_at BIGINT
);

CREATE TABLE environments (
    id {id},
    name TEXT NOT NULL UNIQUE,
    protected SMALLINT NOT NULL,
    variables TEXT NOT NULL
);
INSERT INTO environments (name, protected, variables) VALUES ('default', 0, '{}');

CREATE TABLE flow_versions (
    id {id},
    flow TEXT NOT NULL,
    number BIGINT NOT NULL,
    document TEXT NOT NULL,
    source TEXT NOT NULL,
    description TEXT NOT NULL,
    operation TEXT,
    destructive SMALLINT NOT NULL,
    message TEXT NOT NULL,
    author TEXT NOT NULL,
    at BIGINT NOT NULL,
    UNIQUE (flow, number)
);

CREATE TABLE deployments (
    id {id},
    flow TEXT NOT NULL,
    environment TEXT NOT NULL,
    version BIGINT NOT NULL,
    folder TEXT NOT NULL,
    actor TEXT NOT NULL,
    at BIGINT NOT NULL,
    live SMALLINT NOT NULL
);
CREATE UNIQUE INDEX deployments_live ON deployments (flow, environment) WHERE live = 1;

CREATE TABLE steps (
    id {id},
    run_id BIGINT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    step BIGINT NOT NULL,
    skipped SMALLINT NOT NULL,
    at BIGINT NOT NULL,
    note TEXT,
    warnings TEXT NOT NULL,
    UNIQUE (run_id, step)
);

CREATE TABLE people (
    id {id},
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    environments TEXT NOT NULL,
    active SMALLINT NOT NULL
);
"""


def migrate(database: Database) -> None:
    database.run_script(_TABLES)
