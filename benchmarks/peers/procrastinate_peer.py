"""procrastinate: `URL install|add|serve PLACES`. Jobs to add come on stdin."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import groupby

import procrastinate

url, action, places = sys.argv[1], sys.argv[2], int(sys.argv[3])
# Its default of 4 connections would have the jobs' endings hold up the next fetch.
connector = procrastinate.PsycopgConnector(conninfo=url, min_size=10, max_size=10)
app = procrastinate.App(connector=connector)


@app.task(name="shell")
async def shell(command: str) -> None:
    await asyncio.to_thread(subprocess.run, ["/bin/sh", "-c", command], check=True)


async def main() -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(places))
    async with app.open_async():
        if action == "install":
            await app.schema_manager.apply_schema_async()
        elif action == "add":
            jobs = [line.rstrip("\n").split("\t") for line in sys.stdin]
            for at, batch in groupby(jobs, key=lambda job: float(job[0])):
                later = shell.configure(schedule_at=datetime.fromtimestamp(at, UTC))
                await later.batch_defer_async(*({"command": command} for _, command in batch))
        else:
            print("ready", flush=True)
            # Only polling finds a job whose time has come, by default every 5 s.
            await app.run_worker_async(concurrency=places, fetch_job_polling_interval=0.02)


asyncio.run(main())
