BEGIN TRANSACTION;
CREATE TABLE arrivals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    schedule_id BIGINT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    path TEXT NOT NULL,
    is_named SMALLINT NOT NULL,
    touched BIGINT NOT NULL,
    found_at BIGINT NOT NULL,
    gone_at BIGINT
);
INSERT INTO "arrivals" VALUES(1,28,'a','/srv/drop/a.csv',1,1,1803902400000000,NULL);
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
, task_id BIGINT REFERENCES tasks (id) ON DELETE CASCADE, schedule_id BIGINT, root_id BIGINT, item BIGINT NOT NULL DEFAULT 0, lease BIGINT, renewed_at BIGINT, via TEXT, place TEXT, waits TEXT);
INSERT INTO "attempts" VALUES(1,1,0,1,2,7200000000,'here','an-earlier-boot','keeper-1',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,18,1,1,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(2,2,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,8,2,13,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(3,3,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'failed',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',3,NULL,'exit code 3',7,3,9,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(4,4,0,1,0,1000000,'here','an-earlier-boot','keeper-1',1803902400000000,'timed_out',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',NULL,15,'it ran past its timeout of 1s',0,4,10,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(5,5,0,1,1,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'failed',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',1,NULL,'exit code 1',0,5,11,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(6,6,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,26,7,17,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(7,7,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,9,10,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(8,8,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,8,11,14,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(9,9,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'failed',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',3,NULL,'exit code 3',7,12,9,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(10,11,0,1,0,NULL,'here','an-earlier-boot','keeper-1',1803902400000000,'lost',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',NULL,NULL,'its keeper died, so its end is not known',NULL,14,21,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(11,12,0,1,0,NULL,'here','an-earlier-boot','keeper-2',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',3,NULL,NULL,9,15,25,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(12,13,0,1,0,NULL,'here','an-earlier-boot','keeper-2',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,11,18,31,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(13,13,1,1,0,NULL,'here','an-earlier-boot','keeper-2',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,10,20,31,NULL,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(14,13,1,1,0,NULL,'here','an-earlier-boot','keeper-2',1803902400000000,'failed',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',1,NULL,'exit code 1',10,21,31,NULL,2,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(15,13,1,1,0,NULL,'here','an-earlier-boot','keeper-2',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,12,22,31,NULL,3,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(16,14,0,1,0,NULL,'here','an-earlier-boot','keeper-2',1803902400000000,'succeeded',1803902400000000,1803902400000000,4100,'1@an-earlier-boot',0,NULL,NULL,21,17,28,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(17,17,0,1,1,NULL,'here','an-earlier-boot','keeper-3',1803911400000000,'failed',1803911400000000,1803911400000000,4100,'1@an-earlier-boot',1,NULL,'exit code 1',0,24,12,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(18,19,0,1,0,NULL,'here','an-earlier-boot','keeper-3',1803911400000000,'succeeded',1803911400000000,1803911400000000,4100,'1@an-earlier-boot',0,NULL,NULL,8,25,13,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(19,20,0,1,0,NULL,'here','an-earlier-boot','keeper-3',1803913200000000,'succeeded',1803913200000000,1803913200000000,4100,'1@an-earlier-boot',0,NULL,NULL,7,26,8,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(20,22,0,1,0,NULL,'here','an-earlier-boot','keeper-3',1803913200000000,'succeeded',1803913200000000,1803913200000000,4100,'1@an-earlier-boot',0,NULL,NULL,8,28,13,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "attempts" VALUES(21,23,0,1,0,NULL,'here','an-earlier-boot','keeper-3',1803913200000000,'running',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,29,32,NULL,0,NULL,NULL,NULL,NULL,NULL);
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
, batch BIGINT);
INSERT INTO "changes" VALUES(1,NULL,'pool disks','resize','ops',1803902400000000,NULL,'{"slots":2}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(2,1,'backup','create','ops',1803902400000000,NULL,'{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["30 2 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(3,2,'report','create','ops',1803902400000000,NULL,'{"name":"report","command":"echo report","data":{"to":["a","b"]},"data_expires":"2028-01-01T00:00:00Z","channel":"mail","destructive":true,"zone":"UTC","cron":["0 9 * * *","30 17 L * *"],"start":"2027-04-01T00:00:00Z","until":"2028-01-01T00:00:00Z","count":100,"weekdays":true,"holidays":"IT","jitter":"10m","log":false,"cwd":"/","shell":"/bin/bash","path":"/usr/bin:/bin","lang":"C.UTF-8","env_file":"/srv/report.env","user":"reports","host":"gpu","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(4,3,'boot','create','ops',1803902400000000,NULL,'{"name":"boot","command":"echo booted","zone":"UTC","cron":["@reboot"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(5,4,'later','create','ops',1803902400000000,NULL,'{"name":"later","command":"echo later","zone":"UTC","at":"2027-03-02T08:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(6,5,'weekly','create','ops',1803902400000000,NULL,'{"name":"weekly","command":"echo weekly","zone":"UTC","cron":["0 9 * * 1,3"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops","off":true}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(7,6,'paused','create','ops',1803902400000000,NULL,'{"name":"paused","command":"echo paused","zone":"UTC","cron":["0 13 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(8,7,'gone','create','ops',1803902400000000,NULL,'{"name":"gone","command":"echo gone","zone":"UTC","cron":["0 1 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(9,8,'strict','create','ops',1803902400000000,NULL,'{"name":"strict","command":"echo strict","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","missed":"skip","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(10,9,'fails','create','ops',1803902400000000,NULL,'{"name":"fails","command":"echo broken >&2; exit 3","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(11,10,'slow','create','ops',1803902400000000,NULL,'{"name":"slow","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","timeout":"1s","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(12,11,'again','create','ops',1803902400000000,NULL,'{"name":"again","command":"false","zone":"UTC","at":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(13,12,'busy','create','ops',1803902400000000,NULL,'{"name":"busy","command":"false","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(14,13,'counter','create','ops',1803902400000000,NULL,'{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(15,14,'applied','create','ops',1803902400000000,NULL,'{"name":"applied","command":"echo applied","zone":"UTC","cron":["0 6 15 * *"],"cwd":"/","owner":"ops"}',NULL,NULL,15);
INSERT INTO "changes" VALUES(16,NULL,'rule 1','add_rule','ops',1803902400000000,NULL,'{"on":["clock_changed"],"mail":"ops@example.com"}',NULL,NULL,15);
INSERT INTO "changes" VALUES(17,15,'rotate','create','ops',1803902400000000,NULL,'{"name":"rotate","description":"rotate","command":"echo rotated","zone":"UTC","cron":["15 4 * * 0"],"missed":"skip","overlap":"allow","path":"/usr/bin:/bin","owner":"ops","off":true}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(18,NULL,'rule 2','add_rule','ops',1803902400000000,NULL,'{"on":["failed"],"schedule":"fails","url":"http://hook.invalid/***"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(19,NULL,'rule 3','add_rule','ops',1803902400000000,NULL,'{"on":["timed_out"],"command":"echo too slow","env":"default"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(20,NULL,'rule 4','add_rule','ops',1803902400000000,NULL,'{"on":["lost"],"after_failures":2,"run":"backup"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(21,NULL,'environment production','create','ops',1803902400000000,NULL,'{"protected":true,"var":{}}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(22,NULL,'environment staging','create','ops',1803902400000000,NULL,'{"protected":false,"var":{"region":"eu"}}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(23,NULL,'environment production','off','ops',1803902400000000,'{"off":false}','{"off":true}','CHG-1','not live yet',NULL);
INSERT INTO "changes" VALUES(24,NULL,'flow remind','deploy','ops',1803902400000000,NULL,'{"env":"staging","version":1}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(25,NULL,'flow visit','deploy','ops',1803902400000000,NULL,'{"env":"staging","version":1}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(26,NULL,'flow digest','deploy','ops',1803902400000000,NULL,'{"env":"staging","version":1}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(27,16,'digest/staging/nightly','create','ops',1803902400000000,NULL,'{"name":"digest/staging/nightly","flow":"digest","env":"staging","zone":"UTC","cron":["0 22 * * *"],"cwd":"/","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(28,17,'visit-depot','create','ops',1803902400000000,NULL,'{"name":"visit-depot","flow":"visit","env":"staging","data":{"who":"depot"},"zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(29,18,'pinned','create','ops',1803902400000000,NULL,'{"name":"pinned","flow":"visit","pin":1,"start_step":"survey","env":"staging","data":{"who":"shop"},"zone":"UTC","at":"2027-03-08T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(30,19,'held','create','ops',1803902400000000,NULL,'{"name":"held","flow":"visit","env":"staging","data":{"who":"office"},"zone":"UTC","cron":["0 8 1 * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(31,20,'visit-depot/reminder-6-1','create','ops',1803902400000000,NULL,'{"name":"visit-depot/reminder-6-1","flow":"remind","env":"staging","data":{"who":"depot"},"channel":"reminder","zone":"UTC","at":"2027-03-02T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}','run 6','booked by visit-depot',NULL);
INSERT INTO "changes" VALUES(32,NULL,'flow visit','deploy','ops',1803902400000000,'{"env":"staging","version":1}','{"env":"staging","version":2}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(33,19,'held','hold','ops',1803902400000000,'{"name":"held","flow":"visit","env":"staging","data":{"who":"office"},"zone":"UTC","cron":["0 8 1 * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}','{"name":"held","flow":"visit","env":"staging","data":{"who":"office"},"zone":"UTC","cron":["0 8 1 * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(34,1,'backup','edit','ops',1803902400000000,'{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["30 2 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes","owner":"ops"}','{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["0 3 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes","owner":"ops"}','CHG-2','after the clocks change',NULL);
INSERT INTO "changes" VALUES(35,1,'backup','skip','ops',1803902400000000,'{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["0 3 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes","owner":"ops"}','{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["0 3 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes","owner":"ops","skips":["2027-03-02T02:00:00Z"]}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(36,6,'paused','pause','ops',1803902400000000,'{"name":"paused","command":"echo paused","zone":"UTC","cron":["0 13 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}','{"name":"paused","command":"echo paused","zone":"UTC","cron":["0 13 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops","paused_from":"2027-03-01T12:00:00Z","paused_until":"2027-03-10T23:00:00Z"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(37,NULL,'all schedules','pause','ops',1803902400000000,NULL,'{"paused_from":"2027-03-20T21:00:00Z","paused_until":"2027-03-20T23:00:00Z","catch_up":true}','CHG-3',NULL,NULL);
INSERT INTO "changes" VALUES(38,7,'gone','delete','ops',1803902400000000,'{"name":"gone","command":"echo gone","zone":"UTC","cron":["0 1 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL,NULL);
INSERT INTO "changes" VALUES(39,21,'crashed','create','ops',1803902400000000,NULL,'{"name":"crashed","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(40,NULL,'flow notify','deploy','ops',1803902400000000,NULL,'{"env":"default","version":1}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(41,NULL,'flow etl','deploy','ops',1803902400000000,NULL,'{"env":"default","version":1}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(42,22,'timer','create','ops',1803902400000000,NULL,'{"name":"timer","command":"echo timer","zone":"UTC","calendar":["Mon..Fri *-06-* 09:00"],"after_boot":"5m","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","systemd_env":["/etc/default/timer"],"nice":10,"io":"idle","memory_max":"500M","cpu_max":"50%","owner":"ops","off":true}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(43,23,'rested','create','ops',1803902400000000,NULL,'{"name":"rested","command":"echo rested","tags":["db","nightly"],"zone":"UTC","every":"30d","anchor":"2027-03-01T12:00:00Z","from_end":true,"rerunnable":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(44,24,'remote','create','ops',1803902400000000,NULL,'{"name":"remote","command":"uptime","zone":"UTC","manual":true,"path":"/usr/bin:/bin","lang":"C.UTF-8","via":"ssh://ops@web1.invalid","via_option":{"jump":"gate.invalid"},"owner":"ops","off":true}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(45,25,'extract','create','ops',1803902400000000,NULL,'{"name":"extract","command":"echo \"with $KEY\"; exit 3","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","env_command":"echo KEY=sesame","secret":["KEY"],"not_secret":["A_TOKEN"],"ok_exit":[3],"owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(46,26,'clean','create','ops',1803902400000000,NULL,'{"name":"clean","command":"echo cleaned","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(47,27,'load','create','ops',1803902400000000,NULL,'{"name":"load","command":"echo loaded","zone":"UTC","after_success":["extract","clean"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(48,28,'ingest','create','ops',1803902400000000,NULL,'{"name":"ingest","command":"echo \"took $DATA_file\"","zone":"UTC","on_file":"/srv/drop/*.csv","settle":"30s","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(49,29,'twin','create','ops',1803902400000000,NULL,'{"name":"twin","command":"echo in default","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(50,30,'twin','create','ops',1803902400000000,NULL,'{"name":"twin","command":"echo in staging","env":"staging","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(51,31,'graph','create','ops',1803902400000000,NULL,'{"name":"graph","flow":"etl","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(52,23,'rested','edit','ops',1803902400000000,'{"name":"rested","command":"echo rested","tags":["db","nightly"],"zone":"UTC","every":"30d","anchor":"2027-03-01T12:00:00Z","from_end":true,"rerunnable":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}','{"name":"rested","command":"echo rested","tags":["db","nightly"],"zone":"UTC","every":"30d","anchor":"2027-03-01T12:00:00Z","from_end":true,"retries":1,"rerunnable":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,52);
INSERT INTO "changes" VALUES(53,22,'timer','edit','ops',1803902400000000,'{"name":"timer","command":"echo timer","zone":"UTC","calendar":["Mon..Fri *-06-* 09:00"],"after_boot":"5m","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","systemd_env":["/etc/default/timer"],"nice":10,"io":"idle","memory_max":"500M","cpu_max":"50%","owner":"ops","off":true}','{"name":"timer","command":"echo timer","zone":"UTC","calendar":["Mon..Fri *-06-* 09:00"],"after_boot":"5m","retries":1,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","systemd_env":["/etc/default/timer"],"nice":10,"io":"idle","memory_max":"500M","cpu_max":"50%","owner":"ops","off":true}',NULL,NULL,52);
INSERT INTO "changes" VALUES(54,26,'clean','add_hook','ops',1803902400000000,'{"name":"clean","command":"echo cleaned","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}','{"name":"clean","command":"echo cleaned","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops","hook":1}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(55,NULL,'rule 5','add_rule','ops',1803902400000000,NULL,'{"on":["slow"],"mail":"ops@example.com","env":"staging","tag":["db"],"one_by_one":true}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(56,23,'rested','mute','ops',1803902400000000,'{"name":"rested","command":"echo rested","tags":["db","nightly"],"zone":"UTC","every":"30d","anchor":"2027-03-01T12:00:00Z","from_end":true,"retries":1,"rerunnable":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}','{"name":"rested","command":"echo rested","tags":["db","nightly"],"zone":"UTC","every":"30d","anchor":"2027-03-01T12:00:00Z","from_end":true,"retries":1,"rerunnable":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops","muted_until":"2027-04-01T22:00:00Z"}',NULL,'known to be slow',56);
INSERT INTO "changes" VALUES(57,NULL,'spare','drain_host','ops',1803902400000000,'{"drained":false}','{"drained":true}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(58,32,'unharvested','create','ops',1803913200000000,NULL,'{"name":"unharvested","command":"echo ended with no loop; exit 7","zone":"UTC","at":"2027-03-01T15:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","owner":"ops"}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(59,NULL,'ops','init_team','ops',1803913200000000,NULL,'{"role":"admin","environments":[],"active":true}',NULL,NULL,NULL);
INSERT INTO "changes" VALUES(60,NULL,'61002','add_user','ops',1803913200000000,NULL,'{"role":"runner","environments":[],"active":true,"may_run":["default/twin"]}',NULL,NULL,NULL);
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    rule_id BIGINT NOT NULL REFERENCES rules (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    event TEXT NOT NULL,
    due_at BIGINT,
    tries BIGINT NOT NULL,
    sent_at BIGINT,
    error TEXT
, told_at BIGINT);
INSERT INTO "deliveries" VALUES(1,2,1803902400000000,'{"kind":"failed","at":"2027-03-01T12:00:00Z","message":"fails failed: exit code 3","schedule":"fails","ref":"fails","run":3,"streak":1,"rule":2,"host":"here","environment":"default","planned_at":"2027-03-01T12:00:00Z","exit_code":3,"output":"broken\n"}',1803902400000000,0,NULL,NULL,NULL);
INSERT INTO "deliveries" VALUES(2,2,1803902400000000,'{"kind":"failed","at":"2027-03-01T12:00:00Z","message":"fails failed: exit code 3","schedule":"fails","ref":"fails","run":9,"streak":2,"rule":2,"host":"here","environment":"default","planned_at":"2027-03-01T12:00:00Z","exit_code":3,"output":"broken\n"}',1803902400000000,0,NULL,NULL,NULL);
CREATE TABLE deployments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    flow TEXT NOT NULL,
    environment TEXT NOT NULL,
    version BIGINT NOT NULL,
    folder TEXT NOT NULL,
    actor TEXT NOT NULL,
    at BIGINT NOT NULL,
    live SMALLINT NOT NULL
, source TEXT);
INSERT INTO "deployments" VALUES(1,'remind','staging',1,'/','ops',1803902400000000,1,NULL);
INSERT INTO "deployments" VALUES(2,'visit','staging',1,'/','ops',1803902400000000,0,NULL);
INSERT INTO "deployments" VALUES(3,'digest','staging',1,'/','ops',1803902400000000,1,NULL);
INSERT INTO "deployments" VALUES(4,'visit','staging',2,'/','ops',1803902400000000,1,NULL);
INSERT INTO "deployments" VALUES(5,'notify','default',1,'/','ops',1803902400000000,1,NULL);
INSERT INTO "deployments" VALUES(6,'etl','default',1,'/','ops',1803902400000000,1,NULL);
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
INSERT INTO "events" VALUES(8,'cancelled',1803902400000000,'weekly was cancelled: stopped by ops',5,'weekly',10,0);
INSERT INTO "events" VALUES(9,'succeeded',1803902400000000,'applied succeeded',14,'applied',8,0);
INSERT INTO "events" VALUES(10,'failed',1803902400000000,'fails failed: exit code 3',9,'fails',9,2);
INSERT INTO "events" VALUES(11,'recovered',1803902400000000,'run 11 of crashed is marked lost: its keeper died, so its end is not known',21,'crashed',11,0);
INSERT INTO "events" VALUES(12,'lost',1803902400000000,'crashed was lost: its keeper died, so its end is not known',21,'crashed',11,1);
INSERT INTO "events" VALUES(13,'succeeded',1803902400000000,'ingest succeeded',28,'ingest',14,0);
INSERT INTO "events" VALUES(14,'approval',1803902400000000,'graph waits for approval: Load tonight''s figures? Answer with `scheduler approve 13` or `scheduler reject 13`',31,'graph',13,0);
INSERT INTO "events" VALUES(15,'succeeded',1803902400000000,'extract succeeded',25,'extract',12,0);
INSERT INTO "events" VALUES(16,'loop_stopped',1803902400000000,'the daemon''s loop on here stopped',NULL,NULL,NULL,0);
INSERT INTO "events" VALUES(17,'loop_started',1803911400000000,'the daemon''s loop on here started',NULL,NULL,NULL,0);
INSERT INTO "events" VALUES(18,'missed',1803911400000000,'strict missed 2 runs, from 2027-03-01T13:00:00Z to 2027-03-01T14:00:00Z: no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',8,'strict',15,0);
INSERT INTO "events" VALUES(19,'missed',1803911400000000,'busy missed its run of 2027-03-01T13:00:00Z: no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',12,'busy',16,0);
INSERT INTO "events" VALUES(20,'missed',1803911400000000,'counter missed its run of 2027-03-01T13:00:00Z: no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',13,'counter',18,0);
INSERT INTO "events" VALUES(21,'succeeded',1803911400000000,'counter succeeded',13,'counter',19,0);
INSERT INTO "events" VALUES(22,'succeeded',1803913200000000,'strict succeeded',8,'strict',20,0);
INSERT INTO "events" VALUES(23,'succeeded',1803913200000000,'counter succeeded',13,'counter',22,0);
INSERT INTO "events" VALUES(24,'loop_stopped',1803913200000000,'the daemon''s loop on here stopped',NULL,NULL,NULL,0);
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
    at BIGINT NOT NULL, environment TEXT,
    UNIQUE (flow, number)
);
INSERT INTO "flow_versions" VALUES(1,'remind',1,'{"name": "remind", "steps": [{"run": ["echo", "See you soon, {who}"]}]}','
name = "remind"

[[steps]]
run = ["echo", "See you soon, {who}"]
','',NULL,0,'','ops',1803902400000000,'staging');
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
','Confirm a visit, and ask how it went','notify',0,'','ops',1803902400000000,'staging');
INSERT INTO "flow_versions" VALUES(3,'digest',1,'{"name": "digest", "steps": [{"run": "echo digest"}], "schedules": [{"name": "nightly", "daily": "22:00", "zone": "UTC"}]}','
name = "digest"

[[steps]]
run = "echo digest"

[[schedules]]
name = "nightly"
daily = "22:00"
zone = "UTC"
','',NULL,0,'','ops',1803902400000000,'staging');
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
','Confirm a visit, and ask how it went','notify',0,'','ops',1803902400000000,'staging');
INSERT INTO "flow_versions" VALUES(5,'notify',1,'{"name": "notify", "steps": [{"name": "post", "run": "echo posted"}]}','
name = "notify"
steps = [{ name = "post", run = "echo posted" }]
','',NULL,0,'','ops',1803902400000000,'default');
INSERT INTO "flow_versions" VALUES(6,'etl',1,'{"name": "etl", "steps": [{"name": "orders", "run": "echo 120 orders"}, {"name": "regions", "needs": [], "for_each": ["eu", "us", "asia"], "continue_on_error": true, "run": "echo \"pulled $DATA_item\"; test \"$DATA_item\" != us"}, {"name": "sign-off", "needs": ["orders", "regions"], "approve": "Load tonight''s figures?", "fields": {"tables": {"type": "list", "required": true}}}, {"name": "load", "run": ["echo", "loading {tables}"]}, {"name": "tell", "flow": "notify"}, {"name": "tidy", "when": "always", "run": "echo tidied"}]}','
name = "etl"

[[steps]]
name = "orders"
run = "echo 120 orders"

[[steps]]
name = "regions"
needs = []
for_each = ["eu", "us", "asia"]
continue_on_error = true
run = ''echo "pulled $DATA_item"; test "$DATA_item" != us''

[[steps]]
name = "sign-off"
needs = ["orders", "regions"]
approve = "Load tonight''s figures?"
fields = { tables = { type = "list", required = true } }

[[steps]]
name = "load"
run = ["echo", "loading {tables}"]

[[steps]]
name = "tell"
flow = "notify"

[[steps]]
name = "tidy"
when = "always"
run = "echo tidied"
','',NULL,0,'','ops',1803902400000000,'default');
CREATE TABLE hooks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    schedule_id BIGINT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    digest TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    environment TEXT NOT NULL,
    change_ref TEXT,
    reason TEXT
);
INSERT INTO "hooks" VALUES(1,26,'a661ffb05c66494773288a4ed96c8a90f1f0a2b8a6696035bf4fef7daeae8462','ops',1803902400000000,'default',NULL,NULL);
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
, login TEXT, unix_user BIGINT, version TEXT, drained_at BIGINT);
INSERT INTO "hosts" VALUES(1,'spare','[]','an-earlier-boot','tick',4100,1803902400000000,1803902400000000,1803902400000000,'000000000000000000000000',0,NULL,'ops',0,'0.2.0',1803902400000000);
INSERT INTO "hosts" VALUES(2,'here','[]','an-earlier-boot','daemon',4100,1803911400000000,1803913200000000,1803913200000000,'000000000000000000000000',0,NULL,'ops',0,'0.2.0',NULL);
CREATE TABLE mutes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    schedule_id BIGINT UNIQUE REFERENCES schedules (id) ON DELETE CASCADE,
    ends_at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT
);
INSERT INTO "mutes" VALUES(1,23,1806616800000000,'ops','known to be slow');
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
, schedules TEXT NOT NULL DEFAULT '[]');
INSERT INTO "people" VALUES(1,'ops','admin','[]',1,'[]');
INSERT INTO "people" VALUES(2,'61002','runner','[]',1,'[29]');
CREATE TABLE pools (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    slots BIGINT NOT NULL
);
INSERT INTO "pools" VALUES(1,'disks',2);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    schedule_id BIGINT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    actor TEXT NOT NULL,
    data TEXT NOT NULL DEFAULT '{}',
    key TEXT,
    change_ref TEXT,
    reason TEXT,
    run_id BIGINT REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "requests" VALUES(1,29,'61002','{}',NULL,NULL,NULL,NULL);
CREATE TABLE "rules" (
   "id" INTEGER PRIMARY KEY AUTOINCREMENT,
   "kinds" TEXT NOT NULL,
   "schedule_id" INTEGER REFERENCES "schedules"("id"),
   "after_failures" INTEGER,
   "if_output" INTEGER NOT NULL,
   "via" TEXT NOT NULL,
   "target" TEXT NOT NULL,
   "runs_id" INTEGER REFERENCES "schedules"("id"),
   "spec" TEXT,
   "owner" TEXT NOT NULL,
   "created_at" INTEGER NOT NULL,
   "source" TEXT,
   "environment" TEXT,
   "tags" TEXT NOT NULL DEFAULT '[]',
   "one_by_one" INTEGER NOT NULL DEFAULT '0'
);
INSERT INTO "rules" VALUES(1,'["clock_changed"]',NULL,NULL,0,'mail','ops@example.com',NULL,NULL,'ops',1803902400000000,'apply:web',NULL,'[]',0);
INSERT INTO "rules" VALUES(2,'["failed"]',9,NULL,0,'url','http://hook.invalid/failed',NULL,NULL,'ops',1803902400000000,NULL,NULL,'[]',0);
INSERT INTO "rules" VALUES(3,'["timed_out"]',NULL,NULL,0,'command','echo too slow',NULL,'{"name":"rule","command":"echo too slow","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','ops',1803902400000000,NULL,NULL,'[]',0);
INSERT INTO "rules" VALUES(4,'["lost"]',NULL,2,0,'run','',1,NULL,'ops',1803902400000000,NULL,NULL,'[]',0);
INSERT INTO "rules" VALUES(5,'["slow"]',NULL,NULL,0,'mail','ops@example.com',NULL,NULL,'ops',1803902400000000,NULL,'staging','["db"]',1);
CREATE TABLE run_counts (
    host TEXT NOT NULL,
    environment TEXT NOT NULL,
    state TEXT NOT NULL,
    bucket BIGINT NOT NULL,
    runs BIGINT NOT NULL,
    milliseconds BIGINT NOT NULL,
    PRIMARY KEY (host, environment, state, bucket)
);
INSERT INTO "run_counts" VALUES('here','default','succeeded',0,9,0);
INSERT INTO "run_counts" VALUES('here','default','failed',0,2,0);
INSERT INTO "run_counts" VALUES('here','default','timed_out',0,1,0);
INSERT INTO "run_counts" VALUES('','default','cancelled',-1,1,0);
INSERT INTO "run_counts" VALUES('here','default','lost',0,1,0);
INSERT INTO "run_counts" VALUES('here','default','missed',-1,3,0);
INSERT INTO "run_counts" VALUES('here','default','skipped',-1,1,0);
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
, reason TEXT NOT NULL DEFAULT 'exit', occurrence TEXT, lineage TEXT NOT NULL DEFAULT '[]', called_by BIGINT, stopped_twice SMALLINT, cpu_seconds DOUBLE PRECISION, peak_memory BIGINT, symptom TEXT, symptom_key TEXT);
INSERT INTO "runs" VALUES(1,1,'backup','default','ops','{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["30 2 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes"}','manual','ops',NULL,'succeeded',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'exit',NULL,'[]',NULL,NULL,0.001,0,NULL,NULL);
INSERT INTO "runs" VALUES(2,13,'counter','default','ops','{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','manual','ops',NULL,'succeeded',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,'{"processed":1}','{"n":1}',NULL,NULL,NULL,0,'exit',NULL,'[]',NULL,NULL,0.001,0,NULL,NULL);
INSERT INTO "runs" VALUES(3,9,'fails','default','ops','{"name":"fails","command":"echo broken >&2; exit 3","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'failed',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,3,NULL,'exit code 3',NULL,NULL,NULL,NULL,NULL,0,'exit','0/1803902400.000000','[]',NULL,NULL,0.001,0,'broken','f2b4bfbc4a');
INSERT INTO "runs" VALUES(4,10,'slow','default','ops','{"name":"slow","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","timeout":"1s","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'timed_out',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,NULL,15,'it ran past its timeout of 1s',NULL,NULL,NULL,NULL,NULL,1,'timeout','0/1803902400.000000','[]',NULL,NULL,0.003,0,'it ran past its timeout of 1s','598c7f21c5');
INSERT INTO "runs" VALUES(5,11,'again','default','ops','{"name":"again","command":"false","zone":"UTC","at":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'retrying',1803902400000000,NULL,NULL,NULL,1803902400000000,NULL,NULL,0,'{}',1803988800000000,1,NULL,'here',4100,1,NULL,'exit code 1',NULL,NULL,NULL,NULL,NULL,0,'timer','0/1803902400.000000','[]',NULL,NULL,0.001,0,NULL,NULL);
INSERT INTO "runs" VALUES(6,17,'visit-depot','staging','ops','{"name":"visit-depot","flow":"visit","env":"staging","data":{"who":"depot"},"zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'waiting',1803902400000000,NULL,NULL,NULL,1803902400000000,NULL,1,2,'{"who":"depot"}',1804075200000000,0,NULL,'here',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'timer','0/1803902400.000000','[]',NULL,NULL,0.002,0,NULL,NULL);
INSERT INTO "runs" VALUES(7,NULL,'rule 3','default','ops','{"name":"rule 3","command":"echo too slow","data":{"event":{"kind":"timed_out","at":"2027-03-01T12:00:00Z","message":"slow timed out: it ran past its timeout of 1s","schedule":"slow","ref":"slow","run":4,"streak":1,"rule":3,"host":"here","environment":"default","planned_at":"2027-03-01T12:00:00Z","exit_code":null,"output":""}},"zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','event',NULL,4,'succeeded',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'exit',NULL,'[]',NULL,NULL,0.001,0,NULL,NULL);
INSERT INTO "runs" VALUES(8,14,'applied','default','ops','{"name":"applied","command":"echo applied","zone":"UTC","cron":["0 6 15 * *"],"cwd":"/"}','backfill','ops',NULL,'succeeded',1802671200000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'exit',NULL,'[]',NULL,NULL,0.001,0,NULL,NULL);
INSERT INTO "runs" VALUES(9,9,'fails','default','ops','{"name":"fails","command":"echo broken >&2; exit 3","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','retry','ops',3,'failed',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,3,NULL,'exit code 3',NULL,NULL,NULL,NULL,NULL,1,'exit',NULL,'[]',NULL,NULL,0.001,0,'broken','f2b4bfbc4a');
INSERT INTO "runs" VALUES(10,5,'weekly','default','ops','{"name":"weekly","command":"echo weekly","zone":"UTC","cron":["0 9 * * 1,3"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','manual','ops',NULL,'cancelled',1803902400000000,NULL,NULL,NULL,NULL,1803902400000000,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,'stopped by ops',NULL,NULL,NULL,NULL,NULL,0,'stopped',NULL,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(11,21,'crashed','default','ops','{"name":"crashed","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'lost',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,NULL,NULL,'its keeper died, so its end is not known',NULL,NULL,NULL,NULL,NULL,1,'unknown_end','0/1803902400.000000','[]',NULL,NULL,NULL,NULL,'its keeper died, so its end is not known','e95d64230c');
INSERT INTO "runs" VALUES(12,25,'extract','default','ops','{"name":"extract","command":"echo \"with $KEY\"; exit 3","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","env_command":"echo KEY=sesame","secret":["KEY"],"not_secret":["A_TOKEN"],"ok_exit":[3]}','manual','ops',NULL,'succeeded',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,3,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'exit','key/build-1','[]',NULL,NULL,0.002,0,NULL,NULL);
INSERT INTO "runs" VALUES(13,31,'graph','default','ops','{"name":"graph","flow":"etl","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','manual','ops',NULL,'waiting',1803902400000000,NULL,NULL,NULL,1803902400000000,NULL,1,2,'{}',NULL,0,NULL,'here',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'approval',NULL,'[]',NULL,NULL,0.004,0,NULL,NULL);
INSERT INTO "runs" VALUES(14,28,'ingest','default','ops','{"name":"ingest","command":"echo \"took $DATA_file\"","data":{"file":"/srv/drop/a.csv"},"zone":"UTC","on_file":"/srv/drop/*.csv","settle":"30s","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'succeeded',1803902400000000,NULL,NULL,NULL,1803902400000000,1803902400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'exit','file/1','[]',NULL,NULL,0.001,0,NULL,NULL);
INSERT INTO "runs" VALUES(15,8,'strict','default','ops','{"name":"strict","command":"echo strict","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","missed":"skip","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'missed',1803906000000000,NULL,NULL,NULL,NULL,1803911400000000,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,'no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',NULL,NULL,NULL,2,1803909600000000,0,'no_loop','0/1803906000.000000','[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(16,12,'busy','default','ops','{"name":"busy","command":"false","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'missed',1803906000000000,NULL,NULL,NULL,NULL,1803911400000000,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,'no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',NULL,NULL,NULL,1,1803906000000000,0,'no_loop','0/1803906000.000000','[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(17,12,'busy','default','ops','{"name":"busy","command":"false","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'retrying',1803909600000000,NULL,NULL,NULL,1803911400000000,NULL,NULL,0,'{}',1803997800000000,1,NULL,'here',4100,1,NULL,'exit code 1',NULL,NULL,NULL,NULL,NULL,0,'timer','0/1803909600.000000','[]',NULL,NULL,0.001,0,NULL,NULL);
INSERT INTO "runs" VALUES(18,13,'counter','default','ops','{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'missed',1803906000000000,NULL,NULL,NULL,NULL,1803911400000000,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,'no loop ran from 2027-03-01T12:00:00Z to 2027-03-01T14:30:00Z',NULL,NULL,NULL,1,1803906000000000,0,'no_loop','0/1803906000.000000','[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(19,13,'counter','default','ops','{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'succeeded',1803909600000000,NULL,NULL,NULL,1803911400000000,1803911400000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,'{"processed":2}','{"n":2}',NULL,NULL,NULL,0,'exit','0/1803909600.000000','[]',NULL,NULL,0.002,0,NULL,NULL);
INSERT INTO "runs" VALUES(20,8,'strict','default','ops','{"name":"strict","command":"echo strict","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","missed":"skip","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'succeeded',1803913200000000,NULL,NULL,NULL,1803913200000000,1803913200000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'exit','0/1803913200.000000','[]',NULL,NULL,0.001,0,NULL,NULL);
INSERT INTO "runs" VALUES(21,12,'busy','default','ops','{"name":"busy","command":"false","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'skipped',1803913200000000,NULL,NULL,NULL,NULL,1803913200000000,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,'run 17 was still going',NULL,NULL,NULL,NULL,NULL,0,'overlap','0/1803913200.000000','[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(22,13,'counter','default','ops','{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'succeeded',1803913200000000,NULL,NULL,NULL,1803913200000000,1803913200000000,NULL,0,'{}',NULL,1,NULL,'here',4100,0,NULL,NULL,'{"processed":3}','{"n":3}',NULL,NULL,NULL,0,'exit','0/1803913200.000000','[]',NULL,NULL,0.001,0,NULL,NULL);
INSERT INTO "runs" VALUES(23,32,'unharvested','default','ops','{"name":"unharvested","command":"echo ended with no loop; exit 7","zone":"UTC","at":"2027-03-01T15:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','schedule',NULL,NULL,'running',1803913200000000,NULL,NULL,NULL,1803913200000000,NULL,NULL,0,'{}',NULL,1,NULL,'here',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'started','0/1803913200.000000','[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(24,1,'backup','default','ops','{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["0 3 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes"}','manual','ops',NULL,'queued',1803913200000000,NULL,NULL,NULL,NULL,NULL,NULL,0,'{}',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'due',NULL,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE scheduler_store (
    uuid TEXT NOT NULL,
    version BIGINT NOT NULL,
    sealed TEXT,
    moved SMALLINT NOT NULL DEFAULT 0,
    keep_days BIGINT,
    generation BIGINT NOT NULL DEFAULT 0
);
INSERT INTO "scheduler_store" VALUES('00000000-0000-4000-8000-000000000001',2,NULL,0,30,0);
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
, rewinds BIGINT NOT NULL DEFAULT 0, alerted TEXT NOT NULL DEFAULT '[]', triggered_at BIGINT, heard TEXT, last_arrival BIGINT, stepping_run BIGINT, counted_from BIGINT, extra_run BIGINT);
INSERT INTO "schedules" VALUES(1,'00000000-0000-4000-8000-000000000002','repeat','{"name":"backup","description":"Nightly, off site","command":"echo \"saved $TOKEN, citt\u00e0\"","zone":"Europe/Rome","cron":["0 3 * * *"],"missed":"all","max_late":"6h","overlap":"queue","pool":"disks","timeout":"2h","retries":2,"retry_delay":"5m","expect":"30d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","var":{"TOKEN":"secret"},"stdin":"yes"}','backup','default','','disks','backup
nightly, off site
echo "saved $token, città"',0,'ops',1803902400000000,3,NULL,NULL,0,NULL,NULL,NULL,'{"2027-03-02T02:00:00Z":"ops"}',1803952800000000,1803952800000000,0,NULL,1806494400000000,0,0,0,1803902400000000,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(2,'00000000-0000-4000-8000-000000000003','repeat','{"name":"report","command":"echo report","data":{"to":["a","b"]},"data_expires":"2028-01-01T00:00:00Z","channel":"mail","destructive":true,"zone":"UTC","cron":["0 9 * * *","30 17 L * *"],"start":"2027-04-01T00:00:00Z","until":"2028-01-01T00:00:00Z","count":100,"weekdays":true,"holidays":"IT","jitter":"10m","log":false,"cwd":"/","shell":"/bin/bash","path":"/usr/bin:/bin","lang":"C.UTF-8","env_file":"/srv/report.env","user":"reports","host":"gpu"}','report','default','',NULL,'report
echo report',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1806570000000000,1806570585000000,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(3,'00000000-0000-4000-8000-000000000004','repeat','{"name":"boot","command":"echo booted","zone":"UTC","cron":["@reboot"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','boot','default','',NULL,'boot
echo booted',1,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(4,'00000000-0000-4000-8000-000000000005','once','{"name":"later","command":"echo later","zone":"UTC","at":"2027-03-02T08:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','later','default','',NULL,'later
echo later',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1803974400000000,1803974400000000,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(5,'00000000-0000-4000-8000-000000000006','repeat','{"name":"weekly","command":"echo weekly","zone":"UTC","cron":["0 9 * * 1,3"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','weekly','default','',NULL,'weekly
echo weekly',0,'ops',1803902400000000,1,NULL,NULL,1,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(6,'00000000-0000-4000-8000-000000000007','repeat','{"name":"paused","command":"echo paused","zone":"UTC","cron":["0 13 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','paused','default','',NULL,'paused
echo paused',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1803906000000000,1804719600000000,1,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(7,'00000000-0000-4000-8000-000000000008','repeat','{"name":"gone","command":"echo gone","zone":"UTC","cron":["0 1 * * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','gone','default','',NULL,'gone
echo gone',0,'ops',1803902400000000,2,NULL,NULL,0,NULL,NULL,1803902400000000,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(8,'00000000-0000-4000-8000-000000000009','repeat','{"name":"strict","command":"echo strict","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","missed":"skip","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','strict','default','',NULL,'strict
echo strict',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1803916800000000,1803916800000000,0,1803913200000000,NULL,1,0,0,1803913200000000,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(9,'00000000-0000-4000-8000-00000000000a','once','{"name":"fails","command":"echo broken >&2; exit 3","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','fails','default','',NULL,'fails
echo broken >&2; exit 3',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,1803902400000000,NULL,'{}',NULL,NULL,0,1803902400000000,NULL,1,2,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(10,'00000000-0000-4000-8000-00000000000b','once','{"name":"slow","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","timeout":"1s","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','slow','default','',NULL,'slow
sleep 60',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,1803902400000000,NULL,'{}',NULL,NULL,0,1803902400000000,NULL,1,1,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(11,'00000000-0000-4000-8000-00000000000c','once','{"name":"again","command":"false","zone":"UTC","at":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','again','default','',NULL,'again
false',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,1803902400000000,NULL,'{}',NULL,NULL,0,1803902400000000,NULL,1,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(12,'00000000-0000-4000-8000-00000000000d','repeat','{"name":"busy","command":"false","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","retries":1,"retry_delay":"1d","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','busy','default','',NULL,'busy
false',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1803916800000000,1803916800000000,0,1803913200000000,NULL,1,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(13,'00000000-0000-4000-8000-00000000000e','repeat','{"name":"counter","command":"n=$((${DATA_state_n:-0} + 1)); echo \"count $n\"; printf ''{\"state\": {\"n\": %d}, \"counts\": {\"processed\": %d}}'' $n $n > \"$SCHEDULER_OUTPUT\"","zone":"UTC","every":"1h","anchor":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','counter','default','',NULL,'counter
n=$((${data_state_n:-0} + 1)); echo "count $n"; printf ''{"state": {"n": %d}, "counts": {"processed": %d}}'' $n $n > "$scheduler_output"',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1803916800000000,1803916800000000,0,1803913200000000,NULL,2,0,0,1803913200000000,'{"n":3}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(14,'00000000-0000-4000-8000-00000000000f','repeat','{"name":"applied","command":"echo applied","zone":"UTC","cron":["0 6 15 * *"],"cwd":"/"}','applied','default','',NULL,'applied
echo applied',0,'ops',1803902400000000,1,'apply:web',NULL,0,NULL,NULL,NULL,'{}',1805090400000000,1805090400000000,0,NULL,NULL,0,0,0,1802671200000000,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(15,'00000000-0000-4000-8000-000000000010','repeat','{"name":"rotate","description":"rotate","command":"echo rotated","zone":"UTC","cron":["15 4 * * 0"],"missed":"skip","overlap":"allow","path":"/usr/bin:/bin"}','rotate','default','',NULL,'rotate
rotate
echo rotated',0,'ops',1803902400000000,1,'crontab:c039a67744c067f0',NULL,1,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(16,'00000000-0000-4000-8000-000000000012','repeat','{"name":"digest/staging/nightly","flow":"digest","env":"staging","zone":"UTC","cron":["0 22 * * *"],"cwd":"/"}','digest/staging/nightly','staging','digest',NULL,'digest/staging/nightly
digest',0,'ops',1803902400000000,1,'flow:digest/staging',NULL,0,NULL,NULL,NULL,'{}',1803938400000000,1803938400000000,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(17,'00000000-0000-4000-8000-000000000013','once','{"name":"visit-depot","flow":"visit","env":"staging","data":{"who":"depot"},"zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','visit-depot','staging','visit',NULL,'visit-depot
visit',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,1803902400000000,NULL,'{}',NULL,NULL,0,1803902400000000,NULL,1,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(18,'00000000-0000-4000-8000-000000000014','once','{"name":"pinned","flow":"visit","pin":1,"start_step":"survey","env":"staging","data":{"who":"shop"},"zone":"UTC","at":"2027-03-08T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','pinned','staging','visit',NULL,'pinned
visit',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',1804507200000000,1804507200000000,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(19,'00000000-0000-4000-8000-000000000015','repeat','{"name":"held","flow":"visit","env":"staging","data":{"who":"office"},"zone":"UTC","cron":["0 8 1 * *"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','held','staging','visit',NULL,'held
visit',0,'ops',1803902400000000,2,NULL,NULL,0,'version 2 needs phone',NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(20,'00000000-0000-4000-8000-000000000016','reminder','{"name":"visit-depot/reminder-6-1","flow":"remind","env":"staging","data":{"who":"depot"},"channel":"reminder","zone":"UTC","at":"2027-03-02T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','visit-depot/reminder-6-1','staging','remind',NULL,'visit-depot/reminder-6-1
remind',0,'ops',1803902400000000,1,NULL,6,0,NULL,NULL,NULL,'{}',1803988800000000,1803988800000000,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(21,'00000000-0000-4000-8000-000000000017','once','{"name":"crashed","command":"sleep 60","zone":"UTC","at":"2027-03-01T12:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','crashed','default','',NULL,'crashed
sleep 60',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,1803902400000000,NULL,'{}',NULL,NULL,0,1803902400000000,NULL,1,1,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(22,'00000000-0000-4000-8000-000000000018','repeat','{"name":"timer","command":"echo timer","zone":"UTC","calendar":["Mon..Fri *-06-* 09:00"],"after_boot":"5m","retries":1,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","systemd_env":["/etc/default/timer"],"nice":10,"io":"idle","memory_max":"500M","cpu_max":"50%"}','timer','default','',NULL,'timer
echo timer',1,'ops',1803902400000000,2,NULL,NULL,1,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(23,'00000000-0000-4000-8000-000000000019','repeat','{"name":"rested","command":"echo rested","tags":["db","nightly"],"zone":"UTC","every":"30d","anchor":"2027-03-01T12:00:00Z","from_end":true,"retries":1,"rerunnable":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','rested','default','',NULL,'rested
echo rested
db
nightly',0,'ops',1803902400000000,2,NULL,NULL,0,NULL,NULL,NULL,'{}',1806494400000000,1806494400000000,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(24,'00000000-0000-4000-8000-00000000001a','repeat','{"name":"remote","command":"uptime","zone":"UTC","manual":true,"path":"/usr/bin:/bin","lang":"C.UTF-8","via":"ssh://ops@web1.invalid","via_option":{"jump":"gate.invalid"}}','remote','default','',NULL,'remote
uptime',0,'ops',1803902400000000,1,NULL,NULL,1,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(25,'00000000-0000-4000-8000-00000000001b','repeat','{"name":"extract","command":"echo \"with $KEY\"; exit 3","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8","env_command":"echo KEY=sesame","secret":["KEY"],"not_secret":["A_TOKEN"],"ok_exit":[3]}','extract','default','',NULL,'extract
echo "with $key"; exit 3',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,1803902400000000,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(26,'00000000-0000-4000-8000-00000000001c','repeat','{"name":"clean","command":"echo cleaned","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','clean','default','',NULL,'clean
echo cleaned',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(27,'00000000-0000-4000-8000-00000000001d','repeat','{"name":"load","command":"echo loaded","zone":"UTC","after_success":["extract","clean"],"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','load','default','',NULL,'load
echo loaded',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,'{"extract":12}',NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(28,'00000000-0000-4000-8000-00000000001e','repeat','{"name":"ingest","command":"echo \"took $DATA_file\"","zone":"UTC","on_file":"/srv/drop/*.csv","settle":"30s","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','ingest','default','',NULL,'ingest
echo "took $data_file"',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,1803902400000000,'{}',0,'[]',NULL,NULL,1,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(29,'00000000-0000-4000-8000-00000000001f','repeat','{"name":"twin","command":"echo in default","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','twin','default','',NULL,'twin
echo in default',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(30,'00000000-0000-4000-8000-000000000020','repeat','{"name":"twin","command":"echo in staging","env":"staging","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','twin','staging','',NULL,'twin
echo in staging',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(31,'00000000-0000-4000-8000-000000000021','repeat','{"name":"graph","flow":"etl","zone":"UTC","manual":true,"cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','graph','default','etl',NULL,'graph
etl',0,'ops',1803902400000000,1,NULL,NULL,0,NULL,NULL,NULL,'{}',NULL,NULL,0,NULL,NULL,0,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "schedules" VALUES(32,'00000000-0000-4000-8000-000000000022','once','{"name":"unharvested","command":"echo ended with no loop; exit 7","zone":"UTC","at":"2027-03-01T15:00:00Z","cwd":"/","path":"/usr/bin:/bin","lang":"C.UTF-8"}','unharvested','default','',NULL,'unharvested
echo ended with no loop; exit 7',0,'ops',1803913200000000,1,NULL,NULL,0,NULL,1803913200000000,NULL,'{}',NULL,NULL,0,1803913200000000,NULL,1,0,0,NULL,'{}',0,'[]',NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE signals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    schedule_id BIGINT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    sender TEXT NOT NULL,
    run_id BIGINT NOT NULL
);
CREATE TABLE slots (
    name TEXT NOT NULL,
    slot BIGINT NOT NULL,
    run_id BIGINT NOT NULL REFERENCES runs (id) ON DELETE CASCADE, task_id BIGINT,
    PRIMARY KEY (name, slot)
);
INSERT INTO "slots" VALUES('schedule:11',0,5,NULL);
INSERT INTO "slots" VALUES('schedule:12',0,17,NULL);
INSERT INTO "slots" VALUES('schedule:32',0,23,NULL);
INSERT INTO "slots" VALUES('schedule:1',0,24,NULL);
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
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
, reruns BIGINT);
INSERT INTO "tasks" VALUES(1,1,0,0,1,NULL,1803902400000000,'succeeded','exit',NULL,NULL,NULL,'disks',NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(2,2,0,0,13,NULL,1803902400000000,'succeeded','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(3,3,0,0,9,NULL,1803902400000000,'failed','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(4,4,0,0,10,NULL,1803902400000000,'timed_out','timeout',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(5,5,0,0,11,NULL,1803902400000000,'retrying','timer',1803988800000000,NULL,NULL,NULL,NULL,1,1803988800000000,NULL,NULL,NULL,NULL,'exit code 1',NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(6,6,-1,0,17,NULL,1803902400000000,'succeeded','done',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,'{"who":"depot"}',NULL);
INSERT INTO "tasks" VALUES(7,6,0,0,17,NULL,1803902400000000,'succeeded','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(8,6,1,0,17,NULL,1803902400000000,'succeeded','done',NULL,NULL,'here',NULL,NULL,0,NULL,NULL,NULL,NULL,1803902400000000,NULL,'booked remind in staging for 2027-03-02T12:00:00Z, as schedule 20','[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(9,6,2,0,17,NULL,1803902400000000,'waiting','timer',1804075200000000,NULL,NULL,NULL,NULL,0,1804075200000000,NULL,NULL,NULL,NULL,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(10,7,0,0,NULL,NULL,1803902400000000,'succeeded','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(11,8,0,0,14,NULL,1802671200000000,'succeeded','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(12,9,0,0,9,NULL,1803902400000000,'failed','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(13,10,0,0,5,NULL,1803902400000000,'cancelled','stopped',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(14,11,0,0,21,NULL,1803902400000000,'lost','unknown_end',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(15,12,0,0,25,NULL,1803902400000000,'succeeded','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(16,13,-1,0,31,NULL,1803902400000000,'succeeded','done',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,'{}',NULL);
INSERT INTO "tasks" VALUES(17,14,0,0,28,NULL,1803902400000000,'succeeded','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(18,13,0,0,31,NULL,1803902400000000,'succeeded','exit',NULL,NULL,'here',NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(19,13,1,0,31,NULL,1803902400000000,'failed','exit',NULL,NULL,'here',NULL,NULL,0,NULL,NULL,3,0,1803902400000000,'step regions: 1 of 3 items failed; item 2, ''us'': exit code 1','3 items','[]','{"items":["eu","us","asia"]}',NULL,NULL);
INSERT INTO "tasks" VALUES(20,13,1,1,31,NULL,1803902400000000,'succeeded','exit',NULL,NULL,'here',NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]','{"item":"eu"}',NULL,NULL);
INSERT INTO "tasks" VALUES(21,13,1,2,31,NULL,1803902400000000,'failed','exit',NULL,NULL,'here',NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,'exit code 1',NULL,'[]','{"item":"us"}',NULL,NULL);
INSERT INTO "tasks" VALUES(22,13,1,3,31,NULL,1803902400000000,'succeeded','exit',NULL,NULL,'here',NULL,NULL,1,NULL,NULL,NULL,NULL,1803902400000000,NULL,NULL,'[]','{"item":"asia"}',NULL,NULL);
INSERT INTO "tasks" VALUES(23,13,2,0,31,NULL,1803902400000000,'waiting','approval',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'Load tonight''s figures?','[]','{"question":"Load tonight''s figures?","starters":["ops"]}',NULL,NULL);
INSERT INTO "tasks" VALUES(24,17,0,0,12,NULL,1803909600000000,'retrying','timer',1803997800000000,NULL,NULL,NULL,NULL,1,1803997800000000,NULL,NULL,NULL,NULL,'exit code 1',NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(25,19,0,0,13,NULL,1803909600000000,'succeeded','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803911400000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(26,20,0,0,8,NULL,1803913200000000,'succeeded','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803913200000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(27,21,0,0,12,NULL,1803913200000000,'skipped','overlap',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,1803913200000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(28,22,0,0,13,NULL,1803913200000000,'succeeded','exit',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,1803913200000000,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(29,23,0,0,32,NULL,1803913200000000,'running','started',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'[]',NULL,NULL,NULL);
INSERT INTO "tasks" VALUES(30,24,0,0,1,NULL,1803913200000000,'queued','due',1803913200000000,NULL,NULL,'disks',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'[]',NULL,NULL,NULL);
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
INSERT INTO "triggers" VALUES(27,'after','extract','default','extract',0,NULL);
INSERT INTO "triggers" VALUES(27,'after','clean','default','clean',0,NULL);
INSERT INTO "triggers" VALUES(28,'file','','','',0,NULL);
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
CREATE INDEX runs_unfinished ON runs (state, id) WHERE finished_at IS NULL;
CREATE INDEX runs_unsuccessful ON runs (state, id)
    WHERE finished_at IS NOT NULL AND state <> 'succeeded';
CREATE INDEX runs_inbox ON runs (id) WHERE in_inbox = 1;
CREATE INDEX runs_parent ON runs (parent_run) WHERE parent_run IS NOT NULL;
CREATE INDEX attempts_run ON attempts (run_id);
CREATE INDEX attempts_open ON attempts (host) WHERE finished_at IS NULL;
CREATE INDEX slots_run ON slots (run_id);
CREATE INDEX pauses_end ON pauses (ends_at);
CREATE INDEX changes_schedule ON changes (schedule_id, id);
CREATE INDEX events_schedule ON events (schedule_id, id);
CREATE INDEX events_kind ON events (kind, id);
CREATE INDEX deliveries_rule ON deliveries (rule_id, id);
CREATE INDEX deliveries_due ON deliveries (due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_pending ON deliveries (rule_id) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX deployments_live ON deployments (flow, environment) WHERE live = 1;
CREATE UNIQUE INDEX tasks_run ON tasks (run_id, item, step);
CREATE INDEX tasks_open_items ON tasks (run_id, item) WHERE item > 0 AND finished_at IS NULL;
CREATE INDEX tasks_asking ON tasks (run_id) WHERE reason = 'approval';
CREATE INDEX tasks_due ON tasks (due_at, run_id) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_waiting ON tasks (waits_for, planned_at, run_id, id) WHERE waits_for IS NOT NULL;
CREATE UNIQUE INDEX runs_occurrence ON runs (schedule_id, occurrence) WHERE occurrence IS NOT NULL;
CREATE INDEX runs_symptoms ON runs (symptom_key, name, schedule_id, environment, finished_at,
    in_inbox) WHERE in_inbox = 1;
CREATE INDEX pauses_schedule ON pauses (schedule_id) WHERE schedule_id IS NOT NULL;
CREATE INDEX hooks_schedule ON hooks (schedule_id);
CREATE INDEX requests_schedule ON requests (schedule_id);
CREATE INDEX requests_run ON requests (run_id, id);
CREATE INDEX mutes_end ON mutes (ends_at);
CREATE INDEX deliveries_told ON deliveries (rule_id, told_at) WHERE told_at IS NOT NULL;
CREATE UNIQUE INDEX schedules_live_name ON schedules (name, environment)
    WHERE finished_at IS NULL AND deleted_at IS NULL;
CREATE INDEX schedules_name ON schedules (name, environment, id);
CREATE INDEX triggers_schedule ON triggers (schedule_id);
CREATE UNIQUE INDEX signals_once ON signals (schedule_id, run_id, sender);
CREATE UNIQUE INDEX arrivals_once ON arrivals (schedule_id, key);
CREATE INDEX arrivals_in_order ON arrivals (schedule_id, id);
CREATE INDEX arrivals_gone ON arrivals (schedule_id, gone_at) WHERE gone_at IS NOT NULL;
CREATE UNIQUE INDEX attempts_task ON attempts (task_id, number);
CREATE UNIQUE INDEX attempts_one_open ON attempts (task_id) WHERE finished_at IS NULL;
CREATE INDEX runs_staying ON runs (target) WHERE target IS NOT NULL AND finished_at IS NULL;
CREATE INDEX rules_schedule ON rules (schedule_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('environments',3);
INSERT INTO "sqlite_sequence" VALUES('tasks',30);
INSERT INTO "sqlite_sequence" VALUES('rules',5);
INSERT INTO "sqlite_sequence" VALUES('pools',1);
INSERT INTO "sqlite_sequence" VALUES('changes',60);
INSERT INTO "sqlite_sequence" VALUES('hosts',2);
INSERT INTO "sqlite_sequence" VALUES('schedules',32);
INSERT INTO "sqlite_sequence" VALUES('pauses',3);
INSERT INTO "sqlite_sequence" VALUES('flow_versions',6);
INSERT INTO "sqlite_sequence" VALUES('deployments',6);
INSERT INTO "sqlite_sequence" VALUES('runs',24);
INSERT INTO "sqlite_sequence" VALUES('events',24);
INSERT INTO "sqlite_sequence" VALUES('attempts',21);
INSERT INTO "sqlite_sequence" VALUES('signals',1);
INSERT INTO "sqlite_sequence" VALUES('deliveries',2);
INSERT INTO "sqlite_sequence" VALUES('hooks',1);
INSERT INTO "sqlite_sequence" VALUES('mutes',1);
INSERT INTO "sqlite_sequence" VALUES('arrivals',1);
INSERT INTO "sqlite_sequence" VALUES('people',2);
INSERT INTO "sqlite_sequence" VALUES('requests',1);
COMMIT;
