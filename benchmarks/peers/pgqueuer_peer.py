"""pgqueuer on asyncpg and uvloop: `URL install|add|serve PLACES`. Jobs to add come on stdin."""

import asyncio
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import asyncpg
import uvloop
from pgqueuer import PgQueuer
from pgqueuer.db import AsyncpgDriver
from pgqueuer.models import Job
from pgqueuer.queries import Queries

url, action, places = sys.argv[1], sys.argv[2], int(sys.argv[3])


async def shell(job: Job) -> None:
    await asyncio.to_thread(subprocess.run, ["/bin/sh", "-c", job.payload], check=True)


async def main() -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(places))
    driver = AsyncpgDriver(await asyncpg.connect(url))
    if action == "install":
        await Queries(driver).install()
    elif action == "add":
        jobs, now = [line.rstrip("\n").split("\t") for line in sys.stdin], time.time()
        await Queries(driver).enqueue(
            ["shell"] * len(jobs),
            [command.encode() for _, command in jobs],
            [0] * len(jobs),
            [timedelta(seconds=float(at) - now) for at, _ in jobs],
        )
    else:
        queuer = PgQueuer(driver)
        queuer.entrypoint("shell")(shell)
        print("ready", flush=True)
        # The largest batch that it allows with this many places.
        await queuer.run(batch_size=places // 2, max_concurrent_tasks=places)


uvloop.run(main())
