"""Huey on SQLite: WAL, synchronous=FULL, 4 threads, 10 ms poll, results stored."""

import asyncio
import time
from typing import Any

from huey import SqliteHuey

from benchmarks.job_servers.front import serve
from ymm4d.home import Home

huey = SqliteHuey(filename=str(Home.locate().database), fsync=True, journal_mode="wal")


@huey.task()
def probe() -> float:
    return time.time()


async def submit(envelope: dict[str, Any]) -> str:
    return str((await asyncio.to_thread(probe)).id)


if __name__ == "__main__":
    huey.create_consumer(workers=4, initial_delay=0.01, max_delay=0.01, periodic=False).start()
    serve(submit, huey.result_count)
