BEGIN TRANSACTION;
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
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
INSERT INTO "attempts" VALUES(1,1,0,1,2,7200000000,'here','an-earlier-boot','keeper-1',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,21);
INSERT INTO "attempts" VALUES(2,2,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,8);
INSERT INTO "attempts" VALUES(3,3,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'failed',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',3,NULL,'exit code 3',7);
INSERT INTO "attempts" VALUES(4,4,0,1,0,1000000,'here','an-earlier-boot','keeper-1',1803902400000000,'timed_out',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',NULL,15,'it ran past its timeout of 1s',0);
INSERT INTO "attempts" VALUES(5,5,0,1,1,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'failed',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',1,NULL,'exit code 1',0);
INSERT INTO "attempts" VALUES(6,6,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,26);
INSERT INTO "attempts" VALUES(7,7,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,9);
INSERT INTO "attempts" VALUES(8,8,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,8);
INSERT INTO "attempts" VALUES(9,9,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'failed',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',3,NULL,'exit code 3',7);
INSERT INTO "attempts" VALUES(10,11,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'lost',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',NULL,NULL,'its keeper died, so its end is not known',NULL);
INSERT INTO "attempts" VALUES(11,14,0,1,1,NULL,'here','an-earlier-boot','keeper-2',1803911400000000,'failed',1803911400000000,1803911400000000,4100,'1@an-earlier-boot',1,NULL,'exit code 1',0);
INSERT INTO "attempts" VALUES(12,16,0,1,0,NULL,'here','an-earlier-boot','keeper-2',1803911400000000,'succeeded',1803911400000000,1803911400000000,4100,'1@an-earlier-boot',0,NULL,NULL,8);
INSERT INTO "attempts" VALUES(13,17,0,1,0,NULL,'here','an-earlier-boot','keeper-2',1803913200000000,'succeeded',1803913200000000,1803913200000000,4100,'1@an-earlier-boot',0,NULL,NULL,7);
INSERT INTO "attempts" VALUES(14,19,0,1,0,NULL,'here','an-earlier-boot','keeper-2',1803913200000000,'succeeded',1803913200000000,1803913200000000,4100,'1@an-earlier-boot',0,NULL,NULL,8);
INSERT INTO "attempts" VALUES(15,20,0,1,0,NULL,'here','an-earlier-boot','keeper-2',1803913200000000,'running',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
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
INSERT INTO "changes" VALUES(1,NULL,'pool disks','resize','ops',1803902400000000,NULL,'{"slots":2}',NULL,NULL);
INSERT INTO "changes" VALUES(2,1,'backup','create','ops',1803902400000000,NULL,'{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["30 2 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(3,2,'report','create','ops',1803902400000000,NULL,'{"name":"report","command":"echo report","data":{"to":["a","b"]},"data_expires":"2028-01-01T00:00:00Z","channel":"mail","destructive":true,"zone":"UTC","cron":["0 9 * * *","30 17 L * *"],"start":"2027-04-01T00:00:00Z","until":"2028-01-01T00:00:00Z","count":100,"weekdays":true,"holidays":"IT","jitter":"10m","log":false,"cwd":"/","shell":"/bin/bash","path":"/usr/bin:/bin","lang":"C.UTF-8","env_file":"/srv/report.env","user":"reports","host":"gpu","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(4,3,'boot','create','ops',1803902400000000,NULL,'{"name":"boot","command":"echo booted","zone":"UTC","cron":["@reboot"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(5,4,'later','create','ops',1803902400000000,NULL,'{"name":"later","command":"echo later","zone":"UTC","at":"2027-03-02T08:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(6,5,'weekly','create','ops',1803902400000000,NULL,'{"name":"weekly","command":"echo weekly","zone":"UTC","cron":["0 9 * * 1,3"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops","off":true}',NULL,NULL);
INSERT INTO "changes" VALUES(7,6,'paused','create','ops',1803902400000000,NULL,'{"name":"paused","command":"echo paused","zone":"UTC","cron":["0 13 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(8,7,'gone','create','ops',1803902400000000,NULL,'{"name":"gone","command":"echo gone","zone":"UTC","cron":["0 1 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(9,8,'strict','create','ops',1803902400000000,NULL,'{"name":"strict","command":"echo strict","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","missed":"skip","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(10,9,'fails','create','ops',1803902400000000,NULL,'{"name":"fails","command":"echo broken >&2; exit 3","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(11,10,'slow','create','ops',1803902400000000,NULL,'{"name":"slow","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","timeout":"1s","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(12,11,'again','create','ops',1803902400000000,NULL,'{"name":"again","command":"false","zone":"UTC","at":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(13,12,'busy','create','ops',1803902400000000,NULL,'{"name":"busy","command":"false","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(14,13,'counter','create','ops',1803902400000000,NULL,'{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(15,14,'applied','create','ops',1803902400000000,NULL,'{"name":"applied","command":"echo applied","zone":"UTC","cron":["0 6 15 * *"],"cwd":"/","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(16,NULL,'rule 1','add_rule','ops',1803902400000000,NULL,'{"on":["clock_changed"],"mail":"ops@example.com"}',NULL,NULL);
INSERT INTO "changes" VALUES(17,15,'rotate','create','ops',1803902400000000,NULL,'{"name":"rotate","description":"rotate","command":"echo rotated","zone":"UTC","cron":["15 4 * * 0"],"missed":"skip","overlap":"allow","path":"/usr/bin:/bin","owner":"ops","off":true}',NULL,NULL);
INSERT INTO "changes" VALUES(18,NULL,'rule 2','add_rule','ops',1803902400000000,NULL,'{"on":["failed"],"schedule":"fails","url":"http://hook.invalid/***"}',NULL,NULL);
INSERT INTO "changes" VALUES(19,NULL,'rule 3','add_rule','ops',1803902400000000,NULL,'{"on":["timed_out"],"command":"echo too slow","env":"default"}',NULL,NULL);
INSERT INTO "changes" VALUES(20,NULL,'rule 4','add_rule','ops',1803902400000000,NULL,'{"on":["lost"],"after_failures":2,"run":"backup"}',NULL,NULL);
INSERT INTO "changes" VALUES(21,NULL,'environment production','create','ops',1803902400000000,NULL,'{"protected":true,"var":{}}',NULL,NULL);
INSERT INTO "changes" VALUES(22,NULL,'environment staging','create','ops',1803902400000000,NULL,'{"protected":false,"var":{"region":"eu"}}',NULL,NULL);
INSERT INTO "changes" VALUES(23,NULL,'environment production','off','ops',1803902400000000,'{"off":false}','{"off":true}','CHG-1','not live yet');
INSERT INTO "changes" VALUES(24,NULL,'flow remind','deploy','ops',1803902400000000,NULL,'{"env":"staging","version":1}',NULL,NULL);
INSERT INTO "changes" VALUES(25,NULL,'flow visit','deploy','ops',1803902400000000,NULL,'{"env":"staging","version":1}',NULL,NULL);
INSERT INTO "changes" VALUES(26,NULL,'flow digest','deploy','ops',1803902400000000,NULL,'{"env":"staging","version":1}',NULL,NULL);
INSERT INTO "changes" VALUES(27,16,'digest/staging/nightly','create','ops',1803902400000000,NULL,'{"name":"digest/staging/nightly","flow":"digest","env":"staging","zone":"UTC","cron":["0 22 * * *"],"cwd":"/","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(28,17,'visit-depot','create','ops',1803902400000000,NULL,'{"name":"visit-depot","flow":"visit","env":"staging","data":{"who":"depot"},"zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(29,18,'pinned','create','ops',1803902400000000,NULL,'{"name":"pinned","flow":"visit","pin":1,"start_step":"survey","env":"staging","data":{"who":"shop"},"zone":"UTC","at":"2027-03-08T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(30,19,'held','create','ops',1803902400000000,NULL,'{"name":"held","flow":"visit","env":"staging","data":{"who":"office"},"zone":"UTC","cron":["0 8 1 * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(31,20,'visit-depot/reminder-6-1','create','ops',1803902400000000,NULL,'{"name":"visit-depot/reminder-6-1","flow":"remind","env":"staging","data":{"who":"depot"},"channel":"reminder","zone":"UTC","at":"2027-03-02T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}','run 6','booked by visit-depot');
INSERT INTO "changes" VALUES(32,NULL,'flow visit','deploy','ops',1803902400000000,'{"env":"staging","version":1}','{"env":"staging","version":2}',NULL,NULL);
INSERT INTO "changes" VALUES(33,19,'held','hold','ops',1803902400000000,'{"name":"held","flow":"visit","env":"staging","data":{"who":"office"},"zone":"UTC","cron":["0 8 1 * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}','{"name":"held","flow":"visit","env":"staging","data":{"who":"office"},"zone":"UTC","cron":["0 8 1 * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(34,1,'backup','edit','ops',1803902400000000,'{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["30 2 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes","owner":"ops"}','{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["0 3 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes","owner":"ops"}','CHG-2','after the clocks change');
INSERT INTO "changes" VALUES(35,1,'backup','skip','ops',1803902400000000,'{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["0 3 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes","owner":"ops"}','{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["0 3 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes","owner":"ops","skips":["2027-03-02T02:00:00Z"]}',NULL,NULL);
INSERT INTO "changes" VALUES(36,6,'paused','pause','ops',1803902400000000,'{"name":"paused","command":"echo paused","zone":"UTC","cron":["0 13 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}','{"name":"paused","command":"echo paused","zone":"UTC","cron":["0 13 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops","paused_from":"2027-03-01T12:00:00Z","paused_until":"2027-03-10T23:00:00Z"}',NULL,NULL);
INSERT INTO "changes" VALUES(37,NULL,'all schedules','pause','ops',1803902400000000,NULL,'{"paused_from":"2027-03-20T21:00:00Z","paused_until":"2027-03-20T23:00:00Z","catch_up":true}','CHG-3',NULL);
INSERT INTO "changes" VALUES(38,7,'gone','delete','ops',1803902400000000,'{"name":"gone","command":"echo gone","zone":"UTC","cron":["0 1 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(39,21,'crashed','create','ops',1803902400000000,NULL,'{"name":"crashed","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
INSERT INTO "changes" VALUES(40,22,'unharvested','create','ops',1803913200000000,NULL,'{"name":"unharvested","command":"echo ended with no loop; exit 7","zone":"UTC","at":"2027-03-01T15:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL);
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    rule_id BIGINT NOT NULL REFERENCES rules (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    event TEXT NOT NULL,
    due_at BIGINT,
    tries BIGINT NOT NULL,
    sent_at BIGINT,
    error TEXT
);
INSERT INTO "deliveries" VALUES(1,2,1803902400000000,'{"kind":"failed","at":"2027-03-01T12:00:00Z","message":"fails failed: exit code 3","schedule":"fails","run":3,"streak":1,"rule":2,"host":"here","environment":"default","planned_at":"2027-03-01T12:00:00Z","exit_code":3,"output":"broken\n"}',1803902400000000,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(2,2,1803902400000000,'{"kind":"failed","at":"2027-03-01T12:00:00Z","message":"fails failed: exit code 3","schedule":"fails","run":9,"streak":2,"rule":2,"host":"here","environment":"default","planned_at":"2027-03-01T12:00:00Z","exit_code":3,"output":"broken\n"}',1803902400000000,0,NULL,NULL);
CREATE TABLE deployments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    flow TEXT NOT NULL,
    environment TEXT NOT NULL,
    version BIGINT NOT NULL,
    folder TEXT NOT NULL,
    actor TEXT NOT NULL,
    at BIGINT NOT NULL,
    live SMALLINT NOT NULL
);
INSERT INTO "deployments" VALUES(1,'remind','staging',1,'/','ops',1803902400000000,1);
INSERT INTO "deployments" VALUES(2,'visit','staging',1,'/','ops',1803902400000000,0);
INSERT INTO "deployments" VALUES(3,'digest','staging',1,'/','ops',1803902400000000,1);
INSERT INTO "deployments" VALUES(4,'visit','staging',2,'/','ops',1803902400000000,1);
CREATE TABLE environments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    protected SMALLINT NOT NULL,
    variables TEXT NOT NULL
);
INSERT INTO "environments" VALUES(1,'default',0,'{}');
INSERT INTO "environments" VALUES(2,'production',1,'{}');
INSERT INTO "environments" VALUES(3,'staging',0,'{"region":"eu"}');
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    at BIGINT NOT NULL,
    message TEXT NOT NULL,
    schedule_id BIGINT REFERENCES schedules (id),
    subject TEXT,
    run_id BIGINT,
    streak BIGINT NOT NULL
);
INSERT INTO "events" VALUES(1,'loop_started',1803902400000000,'the daemon''s loop on here started',NULL,NULL,NULL,0);
INSERT INTO "events" VALUES(2,'succeeded',1803902400000000,'backup succeeded',1,'backup',1,0);
INSERT INTO "events" VALUES(3,'succeeded',1803902400000000,'counter succeeded',13,'counter',2,0);
INSERT INTO "events" VALUES(4,'failed',1803902400000000,'fails failed: exit code 3',9,'fails',3,1);
INSERT INTO "events" VALUES(5,'timed_out',1803902400000000,'slow timed out: it ran past its timeout of 1s',10,'slow',4,1);
INSERT INTO "events" VALUES(6,'succeeded',1803902400000000,'rule 3 succeeded',NULL,'rule 3',7,0);
INSERT INTO "events" VALUES(7,'held',1803902400000000,'held is held: version 2 needs phone',19,'held',NULL,0);
INSERT INTO "events" VALUES(8,'succeeded',1803902400000000,'applied succeeded',14,'applied',8,0);
INSERT INTO "events" VALUES(9,'failed',1803902400000000,'fails failed: exit code 3',9,'fails',9,2);
INSERT INTO "events" VALUES(10,'recovered',1803902400000000,'run 11 of crashed is marked lost: its keeper died, so its end is not known',21,'crashed',11,0);
INSERT INTO "events" VALUES(11,'lost',1803902400000000,'crashed was lost: its keeper died, so its end is not known',21,'crashed',11,1);
INSERT INTO "events" VALUES(12,'loop_stopped',1803902400000000,'the daemon''s loop on here stopped',NULL,NULL,NULL,0);
INSERT INTO "events" VALUES(13,'loop_started',1803911400000000,'the daemon''s loop on here started',NULL,NULL,NULL,0);
INSERT INTO "events" VALUES(14,'missed',1803911400000000,'strict missed 2 runs, from 2027-03-01T13:00:00Z to 2027-03-01T14:00:00Z: no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',8,'strict',12,0);
INSERT INTO "events" VALUES(15,'missed',1803911400000000,'busy missed its run of 2027-03-01T13:00:00Z: no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',12,'busy',13,0);
INSERT INTO "events" VALUES(16,'missed',1803911400000000,'counter missed its run of 2027-03-01T13:00:00Z: no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',13,'counter',15,0);
INSERT INTO "events" VALUES(17,'succeeded',1803911400000000,'counter succeeded',13,'counter',16,0);
INSERT INTO "events" VALUES(18,'succeeded',1803913200000000,'strict succeeded',8,'strict',17,0);
INSERT INTO "events" VALUES(19,'succeeded',1803913200000000,'counter succeeded',13,'counter',19,0);
INSERT INTO "events" VALUES(20,'loop_stopped',1803913200000000,'the daemon''s loop on here stopped',NULL,NULL,NULL,0);
CREATE TABLE flow_versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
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
INSERT INTO "flow_versions" VALUES(1,'remind',1,'{"name": "remind", "steps": [{"run": ["echo", "See you soon, {who}"]}]}','
name = "remind"

[[steps]]
run = ["echo", "See you soon, {who}"]
','',NULL,0,'','ops',1803902400000000);
INSERT INTO "flow_versions" VALUES(2,'visit',1,'{"name": "visit", "description": "Confirm a visit, and ask how it went", "operation": "notify", "inputs": {"who": {"required": true}, "region": {"default": "nowhere"}}, "steps": [{"name": "confirm", "run": ["echo", "Confirmed for {who} in {region}"]}, {"remind": {"in": "1d", "flow": "remind", "data": {"who": "{who}"}}}, {"name": "pause", "wait_for": "2d"}, {"name": "survey", "run": ["echo", "How was it, {who}?"]}]}','
name = "visit"
description = "Confirm a visit, and ask how it went"
operation = "notify"

[inputs.who]
required = true

[inputs.region]
default = "nowhere"

[[steps]]
name = "confirm"
run = ["echo", "Confirmed for {who} in {region}"]

[[steps]]
remind = { in = "1d", flow = "remind", data = { who = "{who}" } }

[[steps]]
name = "pause"
wait_for = "2d"

[[steps]]
name = "survey"
run = ["echo", "How was it, {who}?"]
','Confirm a visit, and ask how it went','notify',0,'','ops',1803902400000000);
INSERT INTO "flow_versions" VALUES(3,'digest',1,'{"name": "digest", "steps": [{"run": "echo digest"}], "schedules": [{"name": "nightly", "daily": "22:00", "zone": "UTC"}]}','
name = "digest"

[[steps]]
run = "echo digest"

[[schedules]]
name = "nightly"
daily = "22:00"
zone = "UTC"
','',NULL,0,'','ops',1803902400000000);
INSERT INTO "flow_versions" VALUES(4,'visit',2,'{"name": "visit", "description": "Confirm a visit, and ask how it went", "operation": "notify", "inputs": {"who": {"required": true}, "region": {"default": "nowhere"}, "phone": {"required": true}}, "steps": [{"name": "confirm", "run": ["echo", "Confirmed for {who} in {region}"]}, {"remind": {"in": "1d", "flow": "remind", "data": {"who": "{who}"}}}, {"name": "pause", "wait_for": "2d"}, {"name": "survey", "run": ["echo", "How was it, {who}?"]}]}','
name = "visit"
description = "Confirm a visit, and ask how it went"
operation = "notify"

[inputs.who]
required = true

[inputs.region]
default = "nowhere"

[[steps]]
name = "confirm"
run = ["echo", "Confirmed for {who} in {region}"]

[[steps]]
remind = { in = "1d", flow = "remind", data = { who = "{who}" } }

[[steps]]
name = "pause"
wait_for = "2d"

[[steps]]
name = "survey"
run = ["echo", "How was it, {who}?"]

[inputs.phone]
required = true
','Confirm a visit, and ask how it went','notify',0,'','ops',1803902400000000);
CREATE TABLE hosts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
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
INSERT INTO "hosts" VALUES(1,'here','[]','an-earlier-boot','daemon',4100,1803911400000000,1803913200000000,1803913200000000,'000000000000000000000000',0,NULL);
CREATE TABLE output (
    attempt_id BIGINT NOT NULL REFERENCES attempts (id) ON DELETE CASCADE,
    starts BIGINT NOT NULL,
    ends BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (attempt_id, ends)
);
CREATE TABLE pauses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    schedule_id BIGINT REFERENCES schedules (id),
    environment TEXT,
    starts_at BIGINT NOT NULL,
    ends_at BIGINT NOT NULL,
    catch_up SMALLINT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT
);
INSERT INTO "pauses" VALUES(1,NULL,'production',1803902400000000,221845392000000000,0,'ops','not live yet');
INSERT INTO "pauses" VALUES(2,6,NULL,1803902400000000,1804719600000000,0,'ops',NULL);
INSERT INTO "pauses" VALUES(3,NULL,NULL,1805576400000000,1805583600000000,1,'ops',NULL);
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    environments TEXT NOT NULL,
    active SMALLINT NOT NULL
);
CREATE TABLE pools (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    slots BIGINT NOT NULL
);
INSERT INTO "pools" VALUES(1,'disks',2);
CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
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
INSERT INTO "rules" VALUES(1,'["clock_changed"]',NULL,NULL,0,'mail','ops@example.com',NULL,NULL,'ops',1803902400000000,'apply:web','[]');
INSERT INTO "rules" VALUES(2,'["failed"]',9,NULL,0,'url','http://hook.invalid/failed',NULL,NULL,'ops',1803902400000000,NULL,'[]');
INSERT INTO "rules" VALUES(3,'["timed_out"]',NULL,NULL,0,'command','echo too slow',NULL,'{"name":"rule","command":"echo too slow","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','ops',1803902400000000,NULL,'[]');
INSERT INTO "rules" VALUES(4,'["lost"]',NULL,2,0,'run','',1,NULL,'ops',1803902400000000,NULL,'[]');
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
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
INSERT INTO "runs" VALUES(1,1,'backup','default','ops','{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["30 2 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes"}','manual','ops',NULL,'succeeded',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(2,13,'counter','default','ops','{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','manual','ops',NULL,'succeeded',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,'{"processed":1}','{"n":1}',NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(3,9,'fails','default','ops','{"name":"fails","command":"echo broken >&2; exit 3","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'failed',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,3,NULL,'exit code 3',NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(4,10,'slow','default','ops','{"name":"slow","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","timeout":"1s","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'timed_out',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,NULL,15,'it ran past its timeout of 1s',NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "runs" VALUES(5,11,'again','default','ops','{"name":"again","command":"false","zone":"UTC","at":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'retrying',1803902400000000,1803988800000000,NULL,NULL,1803902400000000,NULL,NULL,0,'{}',1803988800000000,1,NULL,'here',4100,1,NULL,'exit code 1',NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(6,17,'visit-depot','staging','ops','{"name":"visit-depot","flow":"visit","env":"staging","data":{"who":"depot"},"zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'waiting',1803902400000000,1804075200000000,NULL,NULL,1803902400000000,NULL,1,2,'{"who":"depot"}',1804075200000000,0,NULL,'here',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(7,NULL,'rule 3','default','ops','{"name":"rule 3","command":"echo too slow","data":{"event":{"kind":"timed_out","at":"2027-03-01T12:00:00Z","message":"slow timed out: it ran past its timeout of 1s","schedule":"slow","run":4,"streak":1,"rule":3,"host":"here","environment":"default","planned_at":"2027-03-01T12:00:00Z","exit_code":null,"output":""}},"zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','event',NULL,4,'succeeded',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(8,14,'applied','default','ops','{"name":"applied","command":"echo applied","zone":"UTC","cron":["0 6 15 * *"],"cwd":"/"}','backfill','ops',NULL,'succeeded',1802671200000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(9,9,'fails','default','ops','{"name":"fails","command":"echo broken >&2; exit 3","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','retry','ops',3,'failed',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,3,NULL,'exit code 3',NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "runs" VALUES(10,5,'weekly','default','ops','{"name":"weekly","command":"echo weekly","zone":"UTC","cron":["0 9 * * 1,3"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','manual','ops',NULL,'cancelled',1803902400000000,NULL,NULL,NULL,NULL,1803902400000000,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,'stopped by ops',NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(11,21,'crashed','default','ops','{"name":"crashed","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'lost',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,NULL,NULL,'its keeper died, so its end is not known',NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "runs" VALUES(12,8,'strict','default','ops','{"name":"strict","command":"echo strict","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","missed":"skip","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'missed',1803906000000000,NULL,NULL,NULL,NULL,1803911400000000,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,'no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',NULL,NULL,NULL,2,1803909600000000,0);
INSERT INTO "runs" VALUES(13,12,'busy','default','ops','{"name":"busy","command":"false","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'missed',1803906000000000,NULL,NULL,NULL,NULL,1803911400000000,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,'no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',NULL,NULL,NULL,1,1803906000000000,0);
INSERT INTO "runs" VALUES(14,12,'busy','default','ops','{"name":"busy","command":"false","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'retrying',1803909600000000,1803997800000000,NULL,NULL,1803911400000000,NULL,NULL,0,'{}',1803997800000000,1,NULL,'here',4100,1,NULL,'exit code 1',NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(15,13,'counter','default','ops','{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'missed',1803906000000000,NULL,NULL,NULL,NULL,1803911400000000,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,'no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',NULL,NULL,NULL,1,1803906000000000,0);
INSERT INTO "runs" VALUES(16,13,'counter','default','ops','{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'succeeded',1803909600000000,NULL,NULL,NULL,1803911400000000,1803911400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,'{"processed":2}','{"n":2}',NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(17,8,'strict','default','ops','{"name":"strict","command":"echo strict","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","missed":"skip","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'succeeded',1803913200000000,NULL,NULL,NULL,1803913200000000,1803913200000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(18,12,'busy','default','ops','{"name":"busy","command":"false","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'skipped',1803913200000000,NULL,NULL,NULL,NULL,1803913200000000,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,'run 14 was still going',NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(19,13,'counter','default','ops','{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'succeeded',1803913200000000,NULL,NULL,NULL,1803913200000000,1803913200000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,'{"processed":3}','{"n":3}',NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(20,22,'unharvested','default','ops','{"name":"unharvested","command":"echo ended with no loop; exit 7","zone":"UTC","at":"2027-03-01T15:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'running',1803913200000000,NULL,NULL,NULL,1803913200000000,NULL,NULL,0,'{}',NULL,1,15,'here',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "runs" VALUES(21,1,'backup','default','ops','{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["0 3 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes"}','manual','ops',NULL,'queued',1803913200000000,1803913200000000,NULL,NULL,NULL,NULL,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
CREATE TABLE scheduler_store (
    uuid TEXT NOT NULL,
    version BIGINT NOT NULL,
    sealed TEXT,
    moved SMALLINT NOT NULL DEFAULT 0,
    keep_days BIGINT,
    generation BIGINT NOT NULL DEFAULT 0
);
INSERT INTO "scheduler_store" VALUES('00000000-0000-4000-8000-000000000001',1,NULL,0,NULL,0);
CREATE TABLE schedules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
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
INSERT INTO "schedules" VALUES(1,'00000000-0000-4000-8000-000000000002','repeat','{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["0 3 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes"}','backup','default','','disks','backup
nightly, off site
echo "saved $token, città"',0,'ops',1803902400000000,3,NULL,NULL,0,NULL,NULL,NULL,'{"2027-03-02T02:00:00Z":"ops"}',1803952800000000,1803952800000000,0,NULL,1806494400000000,0,0,0,1803902400000000,'{}');
INSERT INTO "schedules" VALUES(2,'00000000-0000-4000-8000-000000000003','repeat','{"name":"report","command":"echo report","data":{"to":["a","b"]},"data_expires":"2028-01-01T00:00:00Z","channel":"mail","destructive":true,"zone":"UTC","cron":["0 9 * * *","30 17 L * *"],"start":"2027-04-01T00:00:00Z","until":"2028-01-01T00:00:00Z","count":100,"weekdays":true,"holidays":"IT","jitter":"10m","log":false,"cwd":"/","shell":"/bin/bash","path":"/usr/bin:/bin","lang":"C.UTF-8","env_file":"/srv/report.env","user":"reports","host":"gpu"}','report','default','',NULL,'report
echo report',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1806570000000000,1806570585000000,0,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(3,'00000000-0000-4000-8000-000000000004','repeat','{"name":"boot","command":"echo booted","zone":"UTC","cron":["@reboot"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','boot','default','',NULL,'boot
echo booted',1,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(4,'00000000-0000-4000-8000-000000000005','once','{"name":"later","command":"echo later","zone":"UTC","at":"2027-03-02T08:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','later','default','',NULL,'later
echo later',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1803974400000000,1803974400000000,0,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(5,'00000000-0000-4000-8000-000000000006','repeat','{"name":"weekly","command":"echo weekly","zone":"UTC","cron":["0 9 * * 1,3"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','weekly','default','',NULL,'weekly
echo weekly',0,'ops',1803902400000000,1,NULL,NULL,1,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(6,'00000000-0000-4000-8000-000000000007','repeat','{"name":"paused","command":"echo paused","zone":"UTC","cron":["0 13 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','paused','default','',NULL,'paused
echo paused',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1803906000000000,1804719600000000,1,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(7,'00000000-0000-4000-8000-000000000008','repeat','{"name":"gone","command":"echo gone","zone":"UTC","cron":["0 1 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','gone','default','',NULL,'gone
echo gone',0,'ops',1803902400000000,2,NULL,NULL,0,NULL,NULL,1803902400000000,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(8,'00000000-0000-4000-8000-000000000009','repeat','{"name":"strict","command":"echo strict","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","missed":"skip","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','strict','default','',NULL,'strict
echo strict',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1803916800000000,1803916800000000,0,1803913200000000,NULL,1,0,0,1803913200000000,'{}');
INSERT INTO "schedules" VALUES(9,'00000000-0000-4000-8000-00000000000a','once','{"name":"fails","command":"echo broken >&2; exit 3","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','fails','default','',NULL,'fails
echo broken >&2; exit 3',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,1803902400000000,NULL,'{}',NULL,NULL,0,1803902400000000,NULL,1,2,0,NULL,'{}');
INSERT INTO "schedules" VALUES(10,'00000000-0000-4000-8000-00000000000b','once','{"name":"slow","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","timeout":"1s","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','slow','default','',NULL,'slow
sleep 60',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,1803902400000000,NULL,'{}',NULL,NULL,0,1803902400000000,NULL,1,1,0,NULL,'{}');
INSERT INTO "schedules" VALUES(11,'00000000-0000-4000-8000-00000000000c','once','{"name":"again","command":"false","zone":"UTC","at":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','again','default','',NULL,'again
false',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,1803902400000000,NULL,'{}',NULL,NULL,0,1803902400000000,NULL,1,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(12,'00000000-0000-4000-8000-00000000000d','repeat','{"name":"busy","command":"false","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','busy','default','',NULL,'busy
false',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1803916800000000,1803916800000000,0,1803913200000000,NULL,1,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(13,'00000000-0000-4000-8000-00000000000e','repeat','{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','counter','default','',NULL,'counter
n=$((${data_state_n:-0} + 1)); echo "count $n"; printf ''{"state": {"n": %d}, "counts": {"processed": %d}}'' $n $n > "$scheduler_output"',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1803916800000000,1803916800000000,0,1803913200000000,NULL,2,0,0,1803913200000000,'{"n":3}');
INSERT INTO "schedules" VALUES(14,'00000000-0000-4000-8000-00000000000f','repeat','{"name":"applied","command":"echo applied","zone":"UTC","cron":["0 6 15 * *"],"cwd":"/"}','applied','default','',NULL,'applied
echo applied',0,'ops',1803902400000000,1,'apply:web',NULL,0,NULL,NULL,NULL,'{}',1805090400000000,1805090400000000,0,NULL,NULL,0,0,0,1802671200000000,'{}');
INSERT INTO "schedules" VALUES(15,'00000000-0000-4000-8000-000000000010','repeat','{"name":"rotate","description":"rotate","command":"echo rotated","zone":"UTC","cron":["15 4 * * 0"],"missed":"skip","overlap":"allow","path":"/usr/bin:/bin"}','rotate','default','',NULL,'rotate
rotate
echo rotated',0,'ops',1803902400000000,1,'crontab:c039a67744c067f0',NULL,1,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(16,'00000000-0000-4000-8000-000000000012','repeat','{"name":"digest/staging/nightly","flow":"digest","env":"staging","zone":"UTC","cron":["0 22 * * *"],"cwd":"/"}','digest/staging/nightly','staging','digest',NULL,'digest/staging/nightly
digest',0,'ops',1803902400000000,1,'flow:digest/staging',NULL,0,NULL,NULL,NULL,'{}',1803938400000000,1803938400000000,0,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(17,'00000000-0000-4000-8000-000000000013','once','{"name":"visit-depot","flow":"visit","env":"staging","data":{"who":"depot"},"zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','visit-depot','staging','visit',NULL,'visit-depot
visit',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,1803902400000000,NULL,'{}',NULL,NULL,0,1803902400000000,NULL,1,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(18,'00000000-0000-4000-8000-000000000014','once','{"name":"pinned","flow":"visit","pin":1,"start_step":"survey","env":"staging","data":{"who":"shop"},"zone":"UTC","at":"2027-03-08T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','pinned','staging','visit',NULL,'pinned
visit',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1804507200000000,1804507200000000,0,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(19,'00000000-0000-4000-8000-000000000015','repeat','{"name":"held","flow":"visit","env":"staging","data":{"who":"office"},"zone":"UTC","cron":["0 8 1 * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','held','staging','visit',NULL,'held
visit',0,'ops',1803902400000000,2,NULL,NULL,0,'version 2 needs phone',NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(20,'00000000-0000-4000-8000-000000000016','reminder','{"name":"visit-depot/reminder-6-1","flow":"remind","env":"staging","data":{"who":"depot"},"channel":"reminder","zone":"UTC","at":"2027-03-02T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','visit-depot/reminder-6-1','staging','remind',NULL,'visit-depot/reminder-6-1
remind',0,'ops',1803902400000000,1,NULL,6,0,NULL,NULL,NULL,'{}',1803988800000000,1803988800000000,0,NULL,NULL,0,0,0,NULL,'{}');
INSERT INTO "schedules" VALUES(21,'00000000-0000-4000-8000-000000000017','once','{"name":"crashed","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','crashed','default','',NULL,'crashed
sleep 60',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,1803902400000000,NULL,'{}',NULL,NULL,0,1803902400000000,NULL,1,1,0,NULL,'{}');
INSERT INTO "schedules" VALUES(22,'00000000-0000-4000-8000-000000000018','once','{"name":"unharvested","command":"echo ended with no loop; exit 7","zone":"UTC","at":"2027-03-01T15:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','unharvested','default','',NULL,'unharvested
echo ended with no loop; exit 7',0,'ops',1803913200000000,1,NULL,NULL,0,NULL,1803913200000000,NULL,'{}',NULL,NULL,0,1803913200000000,NULL,1,0,0,NULL,'{}');
CREATE TABLE slots (
    name TEXT NOT NULL,
    slot BIGINT NOT NULL,
    run_id BIGINT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    PRIMARY KEY (name, slot)
);
INSERT INTO "slots" VALUES('schedule:11',0,5);
INSERT INTO "slots" VALUES('schedule:12',0,14);
INSERT INTO "slots" VALUES('schedule:22',0,20);
INSERT INTO "slots" VALUES('schedule:1',0,21);
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id BIGINT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    step BIGINT NOT NULL,
    skipped SMALLINT NOT NULL,
    at BIGINT NOT NULL,
    note TEXT,
    warnings TEXT NOT NULL,
    UNIQUE (run_id, step)
);
INSERT INTO "steps" VALUES(1,6,0,0,1803902400000000,NULL,'[]');
INSERT INTO "steps" VALUES(2,6,1,0,1803902400000000,'booked remind in staging for 2027-03-02T12:00:00Z, as schedule 20','[]');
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
CREATE INDEX runs_schedule ON runs (schedule_id, id);
CREATE INDEX runs_due ON runs (due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX runs_unfinished ON runs (state, id) WHERE finished_at IS NULL;
CREATE INDEX runs_unsuccessful ON runs (state, id)
    WHERE finished_at IS NOT NULL AND state <> 'succeeded';
CREATE INDEX runs_blocked ON runs (blocked, planned_at, id) WHERE blocked IS NOT NULL;
CREATE INDEX runs_to_stop ON runs (host) WHERE stop_reason IS NOT NULL AND executing IS NOT NULL;
CREATE INDEX runs_inbox ON runs (id) WHERE in_inbox = 1;
CREATE INDEX runs_parent ON runs (parent_run) WHERE parent_run IS NOT NULL;
CREATE INDEX attempts_run ON attempts (run_id);
CREATE INDEX attempts_open ON attempts (host) WHERE finished_at IS NULL;
CREATE INDEX slots_run ON slots (run_id);
CREATE INDEX pauses_end ON pauses (ends_at);
CREATE INDEX changes_schedule ON changes (schedule_id, id);
CREATE INDEX events_schedule ON events (schedule_id, id);
CREATE INDEX events_kind ON events (kind, id);
CREATE INDEX rules_schedule ON rules (schedule_id);
CREATE INDEX deliveries_rule ON deliveries (rule_id, id);
CREATE INDEX deliveries_due ON deliveries (due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_pending ON deliveries (rule_id) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX deployments_live ON deployments (flow, environment) WHERE live = 1;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('environments',3);
INSERT INTO "sqlite_sequence" VALUES('pools',1);
INSERT INTO "sqlite_sequence" VALUES('changes',40);
INSERT INTO "sqlite_sequence" VALUES('schedules',22);
INSERT INTO "sqlite_sequence" VALUES('rules',4);
INSERT INTO "sqlite_sequence" VALUES('pauses',3);
INSERT INTO "sqlite_sequence" VALUES('flow_versions',4);
INSERT INTO "sqlite_sequence" VALUES('deployments',4);
INSERT INTO "sqlite_sequence" VALUES('runs',21);
INSERT INTO "sqlite_sequence" VALUES('hosts',1);
INSERT INTO "sqlite_sequence" VALUES('events',20);
INSERT INTO "sqlite_sequence" VALUES('attempts',15);
INSERT INTO "sqlite_sequence" VALUES('deliveries',2);
INSERT INTO "sqlite_sequence" VALUES('steps',2);
COMMIT;
