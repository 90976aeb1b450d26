"""Every action on both editors, in a small project and in large ones. The YMM4 editor is the plugin in the stand-in.

By default MCP, the CLI, the old jobs and the stand-in's large projects get a sample of the actions.
`--editors`, `--sizes` and `--interfaces` choose passes. HTTP in the small project always runs, as the reference.
"""

import argparse
import asyncio
import statistics
import sys
import tempfile
import time
from collections.abc import Collection
from pathlib import Path

from benchmarks import workloads
from benchmarks.action_timer import QUESTIONS, Cli, Timer, Timing, Timings, new_timer
from benchmarks.harness import Row, print_table, replies_row
from tests.support.calls import Caller
from tests.support.processes import mcp_client, run_cli
from ymm4d.actions.catalogue import modules_by_action
from ymm4d.config import load_config
from ymm4d.dispatch.service import Service
from ymm4d.web.job_views import newest_jobs

PROJECTS = {
    "small": lambda folder: workloads.mixed_items(folder, 50),
    "items": lambda folder: workloads.mixed_items(folder, 5000),
    "voices": lambda folder: workloads.cached_voices(1800, 67_000),
}
TITLES = {"small": "50 items", "items": "5,000 items", "voices": "170 MB of voices", "jobs": "100,000 old jobs"}
INTERFACES = ("mcp", "cli")
OLD_JOBS = 100_000
SAMPLE = (
    *("get_info/status", "get_info/items", "get_info/jobs", "control/cancel_job", "add_item/text", "apply_edit"),
    *("edit_item/property", "edit_item/shift", "validate", "preview/seek_capture", "control/save"),
)
JOB_COMMANDS = ("", "--status failed", "--status completed --offset 90000", "prune --older-than-days 335")
SLOWEST_SHOWN = 4


def median(timings: Timings, names: Collection[str]) -> float:
    return statistics.median(timings[name].wall for name in names)


def compared(measure: str, ours: float, reference: float, what: str) -> Row:
    return Row(measure, f"{ours:.0f} ms", f"{reference:.0f} ms ({what})", f"{ours / reference:.1f}x", "", True)


def overhead_row(title: str, through: Timings, http: Timings) -> Row:
    extra = statistics.median(each.wall - http[name].wall for name, each in through.items())
    reference = f"{median(http, through):.0f} ms (HTTP)"
    return Row(f"{title}, median of {len(through)} actions", f"{extra:+.0f} ms", reference, "", "", True)


def answer_row(title: str, timings: Timings, question: str) -> Row:
    during = max(timings, key=lambda name: timings[name].slowest_answer)
    answers = [answer for each in timings.values() for answer in each.answers]
    return replies_row(f"{title}: {question} meanwhile (slowest in {during})", answers)


def size_rows(title: str, large: Timings, small: Timings, question: str) -> list[Row]:
    slowest = sorted(large, key=lambda name: small[name].wall - large[name].wall)[:SLOWEST_SHOWN]
    return [
        compared(f"{title}: median of {len(large)}", median(large, large), median(small, large), "small"),
        *(compared(f"{title}: {name}", large[name].wall, small[name].wall, "small") for name in slowest),
        answer_row(title, large, question),
    ]


async def history(timer: Timer) -> Timings:
    """What only a long history could make slow. The prune takes a tenth of the old jobs."""
    daemon, timings = timer.daemon, {}
    daemon.stop()
    service, start = await Service.start(daemon.home, load_config(daemon.home.config)), time.perf_counter()
    await newest_jobs(service.app, 50)
    timings["the dashboard's list"] = Timing(1000 * (time.perf_counter() - start))
    await service.stop()
    start = time.perf_counter()
    await daemon.start()("get_info/jobs")
    timings["start-up"] = Timing(1000 * (time.perf_counter() - start))
    for command in (f"jobs {each}".strip() for each in JOB_COMMANDS):
        with timer.timing(timings, f"`ymm4d {command}`"):
            await asyncio.to_thread(run_cli, *command.split(), check=True)
    return timings


class Run:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self._options = options
        self._all = options.only or modules_by_action()
        self._some = self._all if options.full or options.only else SAMPLE
        names = ["small", *(name for name in PROJECTS if name != "small" and name in options.sizes)]
        self._sources = {
            name: workloads.write_project(folder / f"{name}.ymmp", PROJECTS[name](folder)) for name in names
        }

    async def rows(self, editor: str) -> list[Row]:
        rows, question = [], QUESTIONS[editor]
        with new_timer(editor) as timer:
            async with mcp_client() as mcp:
                await timer.run(self._sources["small"], timer.daemon, self._all)  # Loads the actions' modules.
                found: dict[str, Timings] = {}
                for size in self._sources:
                    title = f"{editor} editor, {TITLES[size]}"
                    actions = self._all if editor == "file" or size == "small" else self._some
                    found[size] = await self._timed(title, timer, size, timer.daemon, actions)
                    if size != "small":
                        rows += size_rows(title, found[size], found["small"], question)
                    for name, caller in self._other_callers(size, mcp).items():
                        through = await self._timed(f"{title}: {name}", timer, size, caller, self._some)
                        rows.append(overhead_row(f"{title}: {name}", through, found[size]))
                        rows.append(answer_row(f"{title}: {name}", through, question))
            if editor != "file" or "jobs" not in self._options.sizes:
                return rows
            fresh = found["small"] | await history(timer)
        with new_timer(editor, OLD_JOBS) as timer:
            await timer.run(self._sources["small"], timer.daemon, self._some)
            old = await timer.run(self._sources["small"], timer.daemon, self._some) | await history(timer)
        self._show(TITLES["jobs"], old)
        return rows + size_rows(TITLES["jobs"], old, fresh, question)

    def _other_callers(self, size: str, mcp: Caller) -> dict[str, Caller]:
        if size not in self._options.sizes or not (size == "small" or self._options.full):
            return {}
        callers = {"MCP": mcp, "CLI": Cli()}
        return {name: caller for name, caller in callers.items() if name.lower() in self._options.interfaces}

    async def _timed(self, title: str, timer: Timer, size: str, caller: Caller, actions: Collection[str]) -> Timings:
        start = time.perf_counter()
        timings = await timer.run(self._sources[size], caller, actions)
        print(f"{title}: {len(timings)} actions in {time.perf_counter() - start:.0f} s", file=sys.stderr)
        self._show(title, timings)
        return timings

    def _show(self, title: str, timings: Timings) -> None:
        if self._options.each:
            print(f"| {title} | ms | Daemon CPU | Slowest answer |\n|---|---|---|---|")
            for name, each in sorted(timings.items(), key=lambda pair: -pair[1].wall):
                print(f"| {name} | {each.wall:.0f} | {each.daemon_cpu:.0f} | {each.slowest_answer:.0f} |")
            print(flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--editors", nargs="+", choices=QUESTIONS, default=list(QUESTIONS))
    parser.add_argument("--sizes", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--interfaces", nargs="*", choices=INTERFACES, default=INTERFACES, help="besides HTTP")
    parser.add_argument("--only", nargs="+", metavar="ACTION", choices=modules_by_action())
    parser.add_argument("--full", action="store_true", help="every action through every interface in every project")
    parser.add_argument("--each", action="store_true", help="also print each action's figures")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        run = Run(Path(name), options)
        print_table([row for editor in options.editors for row in await run.rows(editor)])


if __name__ == "__main__":
    asyncio.run(main())
