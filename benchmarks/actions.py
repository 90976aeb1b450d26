"""Every action, on both editors, through HTTP, MCP and the CLI, in a small project and in large ones.

The YMM4 editor is the plugin in the stand-in. While an action runs, another client keeps asking for the status.
"""

import argparse
import asyncio
import json
import os
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks import workloads
from benchmarks.action_calls import LEAVING, OWN_LAYERS, Stage, arguments_of, rows_for
from benchmarks.harness import Row, print_table
from tests.contract import rows_ymm4
from tests.support.calls import Caller, as_tool_call
from tests.support.processes import Daemon, mcp_client, run_cli
from tests.support.standin import StandIn
from ymm4d.config import load_config
from ymm4d.home import Home
from ymm4d.service import Service
from ymm4d.timeline.items import Json
from ymm4d.web.job_views import newest_jobs

PROJECTS = {
    "small": lambda folder: workloads.mixed_items(folder, 50),
    "items": lambda folder: workloads.mixed_items(folder, 5000),
    "voices": lambda folder: workloads.cached_voices(1800, 67_000),
}
TITLES = {"items": "5,000 items", "voices": "170 MB of voices", "jobs": "100,000 old jobs"}
OLD_JOBS = 100_000
SHOWN = 5
STATUS_EVERY_SECONDS, STATUS_TARGET_MILLISECONDS = 0.02, 100


@dataclass(frozen=True)
class Timing:
    """In milliseconds."""

    wall: float
    daemon_cpu: float
    worst_status: float


Timings = dict[str, Timing]


class Cli(Caller):
    def __init__(self) -> None:
        pass

    async def reply(self, action: str, /, **arguments: Any) -> Json:
        tool, arguments = as_tool_call(action, **arguments)
        return json.loads((await asyncio.to_thread(run_cli, "call", tool, json.dumps(arguments))).stdout)


class WithOwnKeys(Caller):
    """The rows all use one idempotency key, and here they share a project."""

    def __init__(self, caller: Caller, prefix: str) -> None:
        self._caller, self._prefix = caller, prefix

    async def reply(self, action: str, /, **arguments: Any) -> Json:
        if "idempotency_key" in arguments:
            arguments["idempotency_key"] = self._prefix + arguments["idempotency_key"]
        return await self._caller.reply(action, **arguments)


@contextmanager
def timing(daemon: Daemon, timings: Timings, name: str) -> Iterator[None]:
    done, waits, process = threading.Event(), [0.0], psutil.Process(daemon.process.pid)

    def ask() -> None:
        while not done.wait(STATUS_EVERY_SECONDS):
            asked = time.perf_counter()
            daemon.reply_now("get_info/status")
            waits.append(time.perf_counter() - asked)

    asker = threading.Thread(target=ask)
    asker.start()
    cpu, start = sum(process.cpu_times()[:2]), time.perf_counter()
    try:
        yield
        wall, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu
    finally:
        done.set()
        asker.join()
    timings[name] = Timing(1000 * wall, 1000 * cpu, 1000 * max(waits))


async def to_the_end(caller: Caller, action: str, arguments: Json) -> Json:
    reply = await caller(action, **arguments)
    while reply.get("status") in ("queued", "running") and "job_id" in reply:
        reply = await caller("get_info/job", job_id=reply["job_id"], wait_seconds=40)
    return reply


@dataclass
class Bench:
    folder: Path
    daemon: Daemon
    editor: str
    only: list[str] | None

    async def run(self, source: Path, caller: Caller) -> Timings:
        """Each action once, in a copy of that project. Only the call itself goes through `caller`."""
        folder, timings = Path(tempfile.mkdtemp(dir=self.folder)), {}
        path, is_open = Path(shutil.copy(source, folder)), False
        for number, row in enumerate(rows_for(self.editor)):
            if self.only and row.action not in self.only:
                continue
            if not is_open:
                await to_the_end(self.daemon, "control/open", {"path": path, "force": True, "editor": self.editor})
            own, keys = folder / str(number), f"{folder.name}-{number}-"
            own.mkdir()
            stage = Stage(WithOwnKeys(self.daemon, keys), own, self.daemon.home, self.daemon, None, path)
            try:
                arguments = await arguments_of(row, stage)
                with timing(self.daemon, timings, row.action):
                    await to_the_end(WithOwnKeys(caller, keys), row.action, arguments)
            except AssertionError as error:
                print("FAILED", row.action, str(error)[:400], flush=True)
            if is_open := row.action not in LEAVING:
                await self.daemon("edit_item/delete", layers=OWN_LAYERS)
        return timings


@asynccontextmanager
async def bench(folder: Path, editor: str, only: list[str] | None, old_jobs: int = 0) -> AsyncIterator[Bench]:
    home = Home(Path(tempfile.mkdtemp(dir=folder)) / "home")
    home.create()
    os.environ.update(rows_ymm4.ENVIRONMENT, YMM4D_HOME=str(home.root), YMM4D_EDITOR=editor, YMM4D_DRAFT_VOICE="off")
    if old_jobs:
        workloads.write_old_jobs(home, old_jobs)
    with ExitStack() as stack:
        if editor == "ymm4":
            stack.enter_context(StandIn(home.root)).start(allow_advanced=True)
        yield Bench(home.root.parent, stack.enter_context(Daemon(home)).start(), editor, only)


async def history(at: Bench) -> Timings:
    """What only a long history makes slow."""
    daemon, timings = at.daemon, {}
    daemon.stop()
    service, start = await Service.start(daemon.home, load_config(daemon.home.config)), time.perf_counter()
    await newest_jobs(service.app, 50)
    timings["The dashboard's list"] = Timing(1000 * (time.perf_counter() - start), 0, 0)
    await service.stop()
    start = time.perf_counter()
    await daemon.start()("get_info/jobs")
    timings["Start-up"] = Timing(1000 * (time.perf_counter() - start), 0, 0)
    for command in ("jobs", "jobs --status failed", "jobs --status completed --offset 90000", "jobs prune"):
        with timing(daemon, timings, f"`ymm4d {command}`"):
            await asyncio.to_thread(run_cli, *command.split(), check=True)
    return timings


def overhead_row(title: str, through: Timings, http: Timings) -> Row:
    extra = statistics.median(through[name].wall - each.wall for name, each in http.items())
    usual = statistics.median(each.wall for each in http.values())
    return Row(f"{title}, median of {len(http)} actions", f"{extra:+.1f} ms", f"{usual:.1f} ms (HTTP)", "", "", True)


def project_rows(title: str, large: Timings, small: Timings) -> Iterator[Row]:
    def row(name: str, ours: float, reference: float) -> Row:
        return Row(
            f"{title}: {name}", f"{ours:.0f} ms", f"{reference:.0f} ms (small)", f"{ours / reference:.1f}x", "", True
        )

    yield row(f"median of {len(large)}", *(statistics.median(t[name].wall for name in large) for t in (large, small)))
    for name in sorted(large, key=lambda name: small[name].wall - large[name].wall)[:SHOWN]:
        yield row(name, large[name].wall, small[name].wall)
    during = max(large, key=lambda name: large[name].worst_status)
    worst, target = large[during].worst_status, STATUS_TARGET_MILLISECONDS
    yield Row(f"{title}: slowest status, during {during}", f"{worst:.0f} ms", "", "", f"< {target} ms", worst < target)


def print_all(title: str, timings: Mapping[str, Timing]) -> None:
    print(f"\n| {title} | ms | Daemon CPU | Slowest status |\n|---|---|---|---|")
    for name, each in sorted(timings.items(), key=lambda pair: -pair[1].daemon_cpu):
        print(f"| {name} | {each.wall:.0f} | {each.daemon_cpu:.0f} | {each.worst_status:.0f} |", flush=True)


async def measure(folder: Path, options: argparse.Namespace) -> AsyncIterator[Row]:
    names = ["small", *(name for name in options.sizes if name in PROJECTS)]
    sources = {name: workloads.write_project(folder / f"{name}.ymmp", PROJECTS[name](folder)) for name in names}

    async def run(at: Bench, name: str, caller: Caller) -> Timings:
        timings = await at.run(sources[name], caller)
        if options.every:
            print_all(f"{at.editor}, {name}, {type(caller).__name__}", timings)
        return timings

    for editor in options.editors:
        async with bench(folder, editor, options.only) as at, mcp_client() as mcp:
            await at.run(sources["small"], at.daemon)  # Loads every action's module.
            small = await run(at, "small", at.daemon)
            callers = {"mcp": mcp, "cli": Cli(), "http": at.daemon}
            for name in options.overheads:
                yield overhead_row(f"{editor} editor: {name.upper()}", await run(at, "small", callers[name]), small)
            for name in names[1:]:
                for each in project_rows(f"{editor} editor, {TITLES[name]}", await run(at, name, at.daemon), small):
                    yield each
            fresh = await history(at) if editor == "file" and "jobs" in options.sizes else None
        if fresh:
            async with bench(folder, editor, options.only, OLD_JOBS) as at:
                await at.run(sources["small"], at.daemon)
                old = await run(at, "small", at.daemon) | await history(at)
                if options.every:
                    print_all("history", {name: old[name] for name in fresh})
                for each in project_rows(TITLES["jobs"], old, small | fresh):
                    yield each


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--editors", nargs="+", choices=("file", "ymm4"), default=("file", "ymm4"))
    parser.add_argument("--sizes", nargs="*", choices=TITLES, default=tuple(TITLES))
    parser.add_argument("--overheads", nargs="*", choices=("mcp", "cli"), default=("mcp", "cli"))
    parser.add_argument("--only", nargs="+", metavar="ACTION")
    parser.add_argument("--every", action="store_true", help="also print each action's figures")
    with tempfile.TemporaryDirectory() as name:
        print_table([row async for row in measure(Path(name), parser.parse_args())])


if __name__ == "__main__":
    asyncio.run(main())
