"""APScheduler on SQLite with 8 workers: `STORE default|tuned store|serve`. Jobs come on stdin."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.cron import CronTrigger

path, tuning, action = sys.argv[1:]
if tuning == "tuned":
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
scheduler = BackgroundScheduler(
    jobstores={"default": SQLAlchemyJobStore(url=f"sqlite:///{path}")},
    executors={"default": ThreadPoolExecutor(8)},
    # By default it drops whatever a burst makes a second late.
    job_defaults={"misfire_grace_time": None},
    timezone="UTC",
)
scheduler.start(paused=action == "store")
print("ready", flush=True)
for line in sys.stdin:
    when, _, command = line.rstrip("\n").partition("\t")
    if not command:
        print("stored", flush=True)
        continue
    job = {"func": subprocess.run, "args": [["/bin/sh", "-c", command]]}
    if action == "store":
        scheduler.add_job(trigger=CronTrigger.from_crontab(when, "UTC"), **job)
    else:
        scheduler.add_job(trigger="date", run_date=datetime.fromtimestamp(float(when), UTC), **job)
scheduler.shutdown()
