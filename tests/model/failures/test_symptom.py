"""The telling line of what programs print, and which lines are one cause."""

import pytest

from scheduler_tui.model.failures.symptom import symptom_of
from scheduler_tui.model.fields.masks import MASK

REFUSED = 'connection to server at "db-1" (10.0.4.12), port 5432 failed: Connection refused'
FRAMES = "\tat java.base/java.io.FileInputStream.open(FileInputStream.java:216)\n" * 60
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 9, in <module>\n    go()\n'

# In each, » marks the line that tells.
OUTPUTS = [
    f"{TRACEBACK}»KeyError: 'customer_id'\n",
    f"{TRACEBACK}»shop.billing.CardDeclined: card 4242\n",
    f"{TRACEBACK}»OSError: [Errno 5] Input/output error\n\nThe above exception was the direct"
    f" cause of the following exception:\n\n{TRACEBACK}RuntimeError: export failed\n",
    f"»ls: cannot access '/nope': No such file or directory\n{TRACEBACK}"
    "subprocess.CalledProcessError: Command '['ls', '/nope']' returned non-zero exit status 2.\n",
    f"{TRACEBACK}»sqlalchemy.exc.OperationalError: (psycopg2.OperationalError) {REFUSED}\n"
    "\tIs the server running on that host and accepting TCP/IP connections?\n\n"
    "(Background on this error at: https://sqlalche.me/e/20/e3q8)\n",
    f'Exception in thread "main" java.lang.RuntimeException: import failed\n{FRAMES}'
    f"»Caused by: java.io.FileNotFoundException: /in/x.csv (No such file or directory)\n{FRAMES}"
    "\t... 12 more\n",
    '»psql:/srv/q.sql:3: ERROR: relation "orders" does not exist\nLINE 1: select * from orders\n'
    "                      ^\n",
    "  % Total    % Received % Xferd  Average Speed   Time    Time     Time  Current\n"
    "\r  0     0    0     0    0     0      0      0 --:--:-- --:--:-- --:--:--     0\n"
    "»curl: (22) The requested URL returned error: 503\n",
    "»ssh: connect to host vault port 22: Connection timed out\r\n"
    "rsync: connection unexpectedly closed (0 bytes received so far) [sender]\n"
    "rsync error: unexplained error (code 255) at io.c(231) [sender=3.2.7]\n",
    '»rsync: [sender] link_stat "/srv/a" failed: No such file or directory (2)\n\n'
    "sent 18 bytes  received 12 bytes  60.00 bytes/sec\ntotal size is 0  speedup is 0.00\n"
    "rsync error: some files/attrs were not transferred (see previous errors) (code 23)\n",
    "»git@example.org: Permission denied (publickey).\r\n"
    "fatal: Could not read from remote repository.\n\n"
    "Please make sure you have the correct access rights\nand the repository exists.\n",
    "+ echo hi\n»bash: line 1: echo: write error: No space left on device\n+ rc=1\n"
    "+ echo failed\nfailed\n+ exit 1\n+ echo done\ndone\n",
    "»cp: cannot stat 'a.csv': No such file or directory\nmake: *** [Makefile:3: all] Error 1\n"
    "make: Leaving directory '/srv'\n",
    "»tar: /nope: Cannot stat: No such file or directory\n"
    "tar: Exiting with failure status due to previous errors\n",
    "      throw er; // Unhandled 'error' event\n      ^\n\n»Error: connect ECONNREFUSED ::1:6379\n"
    "    at TCPConnectWrap.afterConnect (node:net:1611:16)\n"
    "Emitted 'error' event on Socket instance at:\n  errno: -111,\n}\n\nNode.js v20.20.2\n",
    "»panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.main()\n"
    "\t/srv/main.go:5 +0x2e\nexit status 2\n",
    "»sh: 1: jq: not found\nWARNING: could not remove the lock\n0 errors in 3 files\n",
    "syncing\n»Host key verification failed.\r\nrsync error: unexplained error (code 255)\n",
    "Starting the backup\n»Backup failed\n",
    "»/var is 93% full\ndisk check failed\nDone in 3s\n",
    "error: busy, trying again\n" + "copied a file\n" * 20 + "»only 3 of 40 rows match\n",
]


def symptom(output, error="exit code 1", exit_code=1, name="job", work="true"):
    return symptom_of(error, exit_code, output, name, work)


@pytest.mark.parametrize("output", OUTPUTS, ids=range(len(OUTPUTS)))
def test_the_line_that_says_why_is_chosen(output):
    wanted = output.partition("»")[2].splitlines()[0]
    assert symptom(output.replace("»", "")).line == wanted


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ("\x1b[1;31merror:\x1b[0m bad token\x1b[K\n", "error: bad token"),
        ("10%\r55%\rfatal: disk gone\r\n", "fatal: disk gone"),
        ("2027-03-26 02:10:07,114 ERROR no such bucket\n", "ERROR no such bucket"),
        ("[Fri Mar 26 02:10:07 UTC 2027] upload refused\n", "upload refused"),
        ('{"ts":1,"level":"error","msg":"sync","error":"EOF"}\n', "error: sync: EOF"),
        ('time=1 level=error msg="no lease"\nlevel=info msg="0 left"\n', "error: no lease"),
        ("'main' panicked at a.rs:2:\nno rates\n", "'main' panicked at a.rs:2: no rates"),
        ("cannot reach pg://ops:hunter2@db/shop\0\n", "cannot reach pg://***@db/shop"),
        ('{"msg":"bad \\ud800\\u0000"}', "bad ?"),
        ("+ false\n\n", "exit code 1, with no message"),
    ],
)
def test_the_line_is_cleaned(output, line):
    assert symptom(output).line == line.replace("***", MASK)


CAUSES = [
    [
        f"psql: error: {REFUSED}",
        f"pg_dump: error: {REFUSED.replace('12', '7')}",
        f"psycopg.OperationalError: connection failed: {REFUSED}",
        f"02:10:07 ERROR [main] sqlalchemy.exc.OperationalError: (pg.OperationalError) {REFUSED}",
    ],
    [f"psql: error: {REFUSED.replace('5432', '6432')}"],
    [f"psql: error: {REFUSED.replace('Connection refused', 'No route to host')}"],
    ["curl: (22) The requested URL returned error: 503"],
    ["curl: (22) The requested URL returned error: 404"],
    [f"curl: (28) Operation timed out after {n} milliseconds with {n} bytes" for n in (7, 30001)],
    [f"HTTPError: 502 Server Error: for url: https://a.example/{p}" for p in ("x?y=1", "v2/z")],
    ["HTTPError: 502 Server Error: for url: https://b.example/x"],
    ["HTTPError: 500 Server Error: for url: https://b.example/x"],
    ["gzip: stdout: No space left on device", "OSError: [Errno 28] No space left on device: 'a'"],
    [f"cp: cannot stat '{p}': No such file or directory" for p in ("/in/a-1.csv", "out/b.json")],
    ["cp: cannot stat '/in/a-1.csv': Permission denied"],
    ["/srv/a.sh: line 3: jq: command not found", "bash: jq: command not found"],
    ["/srv/a.sh: line 3: aws: command not found"],
    ["sh: 1: /opt/bin/export: not found"],
    ["sh: 1: /opt/bin/import: not found"],
    ["KeyError: 'customer'"],
    ["KeyError: 'order'"],
    ["ORA-01017: invalid login"],
    ["ORA-28000: invalid login"],
    [
        "request 123e4567-e89b-12d3-a456-426614174000 was denied at Fri, 26 Mar 2027 02:10:07",
        "request ffffffff-aaaa-4bbb-8ccc-dddddddddddd was denied at Thu, 1 Apr 2027 23:59:00",
        "request req9XkT2pQz was denied at 2027-03-26T02:10:07Z",
    ],
    ["error: 10.0.0.1 port 40001 left after 3 kB", "error: 10.0.0.22 port 51000 left after 1.5GiB"],
    ["/var is 93% full", "/srv is 100% full"],
]


def test_one_cause_is_one_group_and_two_are_two():
    first_of = {}
    for lines in CAUSES:
        keys = {symptom(line).key for line in lines}
        assert len(keys) == 1, lines
        assert first_of.setdefault(keys.pop(), lines[0]) == lines[0]


def test_a_jobs_own_name_makes_no_difference():
    keys = {symptom(f"error: {name} holds no lease", name=name).key for name in ("acme", "globex")}
    assert len(keys) == 1


def test_silent_failures_are_alike_only_in_the_same_work_and_code():
    keys = [symptom("", work=work).key for work in ("sync --shard 1", "sync --shard 2", "tidy")]
    assert keys[0] == keys[1] != keys[2] != symptom("", "exit code 2", 2, work="tidy").key


def test_timeouts_are_told_apart_by_an_error_that_they_printed():
    error = "it ran past its timeout of 1h"
    printed = (f"psql: error: {REFUSED}", f"pg_dump: error: {REFUSED}", "cannot get the lock", "")
    one, same, other, silent = (symptom(f"{each}\n", error, None) for each in printed)
    assert one.line == f"{error}: psql: error: {REFUSED}"
    assert one.key == same.key
    assert len({one.key, other.key, silent.key}) == 3
    assert symptom("cannot get the lock\n", "its host went away", None).line == "its host went away"


def test_a_timeout_is_told_by_its_error_whatever_progress_was_printed():
    one, other = (
        symptom(output, f"it ran past its timeout of {limit}", None)
        for output, limit in (("row 1\n", "1h"), ("copying\n", "1m30s"))
    )
    assert (one.line, one.key) == ("it ran past its timeout of 1h", other.key)
