"""huey on SQLite with 8 workers: `STORE default|tuned serve|add`. Jobs to add come on stdin."""

import subprocess
import sys
import time

from huey import SqliteHuey

path, tuning, action = sys.argv[1:]
huey = SqliteHuey(filename=path)


@huey.task()
def shell(command: str) -> None:
    subprocess.run(["/bin/sh", "-c", command], check=False)


if action == "serve":
    polling = {"initial_delay": 0.01, "max_delay": 0.01, "backoff": 1} if tuning == "tuned" else {}
    consumer = huey.create_consumer(workers=8, **polling)
    print("ready", flush=True)
    consumer.run()
else:
    for line in sys.stdin:
        when, _, command = line.rstrip("\n").partition("\t")
        if when == "now":
            shell(command)
        else:
            shell.schedule((command,), delay=float(when) - time.time())
    print(time.time())
