"""What the jobs of the demo's bad night printed. `{at}` is the time, and `{n}` differs by run."""

_REFUSED = (
    'connection to server at "db-primary.internal" (10.0.4.12), port 5432 failed:'
    " Connection refused\n"
    "\tIs the server running on that host and accepting TCP/IP connections?\n"
)

WELL = "{at} INFO starting\n{at} INFO done, {n} records\n"
EXPORT = (
    "{at} INFO exporting the orders after number {n}\n"
    "Traceback (most recent call last):\n"
    '  File "/srv/shop/export.py", line 88, in <module>\n'
    "    main()\n"
    '  File "/srv/shop/export.py", line 61, in main\n'
    "    with psycopg.connect(settings.DATABASE_URL) as db:\n"
    f"psycopg.OperationalError: connection failed: {_REFUSED}"
)
DUMP = (
    "+ target=/var/backups/postgres/{n}.dump\n"
    "+ pg_dump --format custom --file /var/backups/postgres/{n}.dump\n"
    f"pg_dump: error: {_REFUSED}"
    "+ rm -f /var/backups/postgres/{n}.dump\n"
    "+ exit 1\n"
)
VIEWS = f"psql -f refresh.sql\npsql: error: {_REFUSED}make: *** [Makefile:14: refresh] Error 2\n"
MIRROR = (
    "receiving incremental file list\n"
    'rsync: [receiver] write failed on "/srv/media/originals/{n}.tiff":'
    " No space left on device (28)\n"
    "rsync error: error in file IO (code 11) at receiver.c(380) [receiver=3.2.7]\n"
    "done\n"
)
INDEX = (
    "{at} INFO  [main] merging segment _{n}\n"
    'Exception in thread "main" java.lang.IllegalStateException: the index writer is closed\n'
    "\tat shop.search.Indexer.commit(Indexer.java:212)\n"
    "\tat shop.search.Main.main(Main.java:40)\n"
    "Caused by: java.io.IOException: No space left on device\n"
    "\tat java.base/sun.nio.ch.FileDispatcherImpl.write0(Native Method)\n"
    "\t... 2 more\n"
)
RATES = "fetching page {n}\ncurl: (22) The requested URL returned error: 503\n"
OFFSITE = (
    "Host key verification failed.\r\n"
    "rsync: connection unexpectedly closed (0 bytes received so far) [sender]\n"
    "rsync error: unexplained error (code 255) at io.c(231) [sender=3.2.7]\n"
)
LEDGER = "/srv/billing/reconcile.sh: line 12: jq: command not found\n"
DEADLOCK = (
    "{at} \x1b[1;31mERROR\x1b[0m deadlock detected while updating order {n}\n"
    "{at} \x1b[32mINFO\x1b[0m cleaning up\n"
)
