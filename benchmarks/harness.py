"""What the benchmarks share: side-by-side rounds, and the table that they print."""

import os
import platform
import random
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Child processes start with cached bytecode, as on a user's machine.


def timed(work: Callable[[], object]) -> float:
    """Wall seconds."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(contenders: Mapping[str, Callable[[], float]], rounds: int = 5) -> dict[str, float]:
    """Each contender's median over rounds in shuffled order, so that drift in the machine favours none."""
    shuffler = random.Random(0)
    figures: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name in shuffler.sample(list(contenders), len(contenders)):
            figures[name].append(contenders[name]())
    return {name: statistics.median(values) for name, values in figures.items()}


def percentile(values: Sequence[float], percent: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * percent / 100))]


@dataclass(frozen=True)
class Row:
    measure: str
    ours: str
    reference: str
    ratio: str
    target: str
    met: bool


def print_table(rows: Sequence[Row]) -> None:
    print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}\n")
    print("| Measure | ymm4d | Reference | Ratio | Target | Met |\n|---|---|---|---|---|---|")
    for row in rows:
        verdict = ("yes" if row.met else "no") if row.target else ""
        cells = (row.measure, row.ours, row.reference, row.ratio, row.target, verdict)
        print(f"| {' | '.join(cells)} |")
