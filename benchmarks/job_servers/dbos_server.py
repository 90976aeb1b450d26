"""DBOS on SQLite: WAL and synchronous=FULL."""

import asyncio
import sqlite3
import time
from contextlib import closing
from typing import Any

from dbos import DBOS, SetWorkflowID

from benchmarks.job_servers.front import serve
from benchmarks.job_servers.probe import note_start
from ymm4d.home import Home

DATABASE = Home.locate().database


@DBOS.workflow()
def probe(marker: str | None) -> float:
    if marker:
        note_start(marker)
        time.sleep(600)
    return time.time()


def start(envelope: dict[str, Any]) -> str:
    with SetWorkflowID(envelope["request_id"]):
        return DBOS.start_workflow(probe, envelope["arguments"].get("marker")).workflow_id


def ask(sql: str) -> Any:
    with closing(sqlite3.connect(DATABASE)) as connection:
        return connection.execute(sql).fetchone()[0]


if __name__ == "__main__":
    ask("PRAGMA journal_mode=WAL")  # Kept in the file. FULL is SQLite's default.
    DBOS(config={"name": "probe", "system_database_url": f"sqlite:///{DATABASE}", "log_level": "ERROR"})
    DBOS.launch()
    serve(
        lambda envelope: asyncio.to_thread(start, envelope),
        lambda: ask("SELECT count(*) FROM workflow_status WHERE status = 'SUCCESS'"),
    )
