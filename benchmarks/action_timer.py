"""Times actions on a real daemon, while another client keeps asking it something."""

import asyncio
import json
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.action_calls import CONFIG, LEAVING, OWN_LAYERS, Stage, arguments_of, rows_for
from benchmarks.other_client import OtherClient, other_client
from benchmarks.workloads import write_old_jobs
from tests.contract import rows_ymm4
from tests.support.calls import Caller, as_tool_call
from tests.support.processes import Daemon, run_cli
from tests.support.standin import StandIn
from ymm4d.home import Home
from ymm4d.timeline.items import Json

# With YMM4, the status comes from its window, and so waits while that opens or saves.
QUESTIONS = {"file": "get_info/status", "ymm4": "get_info/jobs"}


@dataclass(frozen=True)
class Timing:
    """In milliseconds."""

    wall: float
    daemon_cpu: float = 0
    answers: tuple[float, ...] = ()  # The other client's waits meanwhile.

    @property
    def slowest_answer(self) -> float:
        return max(self.answers, default=0)


Timings = dict[str, Timing]


class Cli(Caller):
    def __init__(self) -> None:
        pass

    async def reply(self, action: str, /, **arguments: Any) -> Json:
        tool, arguments = as_tool_call(action, **arguments)
        return json.loads((await asyncio.to_thread(run_cli, "call", tool, json.dumps(arguments))).stdout)


class _WithOwnKeys(Caller):
    """The rows all use one idempotency key, and here they share a project."""

    def __init__(self, caller: Caller, prefix: str) -> None:
        self._caller, self._prefix = caller, prefix

    async def reply(self, action: str, /, **arguments: Any) -> Json:
        if "idempotency_key" in arguments:
            arguments["idempotency_key"] = self._prefix + arguments["idempotency_key"]
        reply = await self._caller.reply(action, **arguments)
        while reply.get("status") in ("queued", "running") and "job_id" in reply:
            job = await self._caller.reply("get_info/job", job_id=reply["job_id"], wait_seconds=40)
            reply = {**(job.get("result") or {}), **job}
        return reply


@dataclass
class Timer:
    daemon: Daemon
    editor: str
    asker: OtherClient
    stand_in: StandIn | None

    @contextmanager
    def timing(self, timings: Timings, name: str) -> Iterator[None]:
        process = psutil.Process(self.daemon.process.pid)
        self.asker.begin()
        cpu, start = sum(process.cpu_times()[:2]), time.perf_counter()
        try:
            yield
            wall, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu
        finally:
            waits = self.asker.end()
        timings[name] = Timing(1000 * wall, 1000 * cpu, tuple(1000 * each for each in waits))

    async def run(self, source: Path, caller: Caller, actions: Collection[str]) -> Timings:
        """Each action once, to its end, in a copy of that project. What it needs first is made over HTTP."""
        folder, timings = Path(tempfile.mkdtemp(dir=self.daemon.home.root.parent)), {}
        path, is_open = Path(shutil.copy(source, folder)), False
        for number, row in enumerate(row for row in rows_for(self.editor) if row.action in actions):
            own, keys = folder / str(number), f"{folder.name}-{number}-"
            own.mkdir()
            stage = Stage(_WithOwnKeys(self.daemon, keys), own, self.daemon.home, self.daemon, self.stand_in, path)
            if not is_open:  # Through `caller`, since an MCP session stays with the project that it last chose.
                await _WithOwnKeys(caller, keys)("control/open", path=path, force=True, editor=self.editor)
            await stage.call("edit_item/delete", layers=OWN_LAYERS)
            arguments = await arguments_of(row, stage)
            with self.timing(timings, row.action):
                await _WithOwnKeys(caller, keys)(row.action, **arguments)
            is_open = row.action not in LEAVING
        return timings


@contextmanager
def new_timer(editor: str, old_jobs: int = 0) -> Iterator[Timer]:
    """In a new home, which child processes inherit."""
    with ExitStack() as stack:
        home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "home")
        home.create()
        home.config.write_text(CONFIG, encoding="utf-8")
        os.environ.update(rows_ymm4.ENVIRONMENT, YMM4D_HOME=str(home.root), YMM4D_EDITOR=editor)
        if old_jobs:
            write_old_jobs(home, old_jobs)
        stand_in = stack.enter_context(StandIn(home.root)).start(allow_advanced=True) if editor == "ymm4" else None
        asker = stack.enter_context(other_client(home, QUESTIONS[editor]))
        yield Timer(stack.enter_context(Daemon(home)).start(), editor, asker, stand_in)
