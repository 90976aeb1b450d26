"""What the daemon holds, measured from outside, and the bounds that it must keep."""

import statistics
import time
from contextlib import suppress

import psutil

CACHE_MEGABYTES = 2
# FFmpeg starts a thread per core for each resampler, and the daemon frees them four times a second.
_MOST_THREADS = 100 * psutil.cpu_count()
BOUNDS = {"memory MB": 600, "helpers' memory MB": 600, "handles": 150, "threads": _MOST_THREADS, "WAL MB": 16}
# Within one process, from the second quarter of its life to the last.
GROWTH_BOUNDS = {"memory MB": 40, "handles": 10, "threads": 10}
LONG_LIFE_SECONDS = 300
_TRIMMED_AFTER_SECONDS = 60  # Of a daemon's life.
_SPARED_SECONDS = 180  # The last minute's files, the time between two trims, and a slow job.
_MEGABYTE = 2**20


class Gauges:
    def __init__(self, home):
        self.home = home
        self.lives = {}  # The samples of each process.
        self._cpu_seconds = {}

    def sample(self, pid):
        process, cached = psutil.Process(pid), _files(self.home.cache)
        helpers = 0
        for child in process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                helpers += child.memory_info().rss
        self._cpu_seconds[pid] = sum(process.cpu_times()[:4])
        sample = {
            "age s": time.time() - process.create_time(),
            "memory MB": process.memory_info().rss / _MEGABYTE,
            "helpers' memory MB": helpers / _MEGABYTE,
            "handles": process.num_handles() if psutil.WINDOWS else process.num_fds(),
            "threads": process.num_threads(),
            "WAL MB": _megabytes(_files(self.home.root, "*.db-wal")),
            "cache MB": _megabytes(cached),
            "oldest cached s": time.time() - min((each.st_mtime for each in cached), default=time.time()),
            "file editor MB": _megabytes(_files(self.home.file_editor)),
            "logs MB": _megabytes(_files(self.home.logs)),
            "database MB": _megabytes(_files(self.home.root, "*.db")),
            "backups MB": _megabytes(_files(self.home.backups)),
        }
        self.lives.setdefault(pid, []).append(sample)
        return sample

    @property
    def samples(self):
        return [sample for life in self.lives.values() for sample in life]

    @property
    def cpu_seconds(self):
        return sum(self._cpu_seconds.values())

    def peak(self, name):
        return max(sample[name] for sample in self.samples)

    def growth(self, name):
        """The most in any long life. None if there was none."""
        growths = []
        for life in self.lives.values():
            if life[-1]["age s"] >= LONG_LIFE_SECONDS:
                values, quarter = [sample[name] for sample in life], len(life) // 4
                growths.append(statistics.median(values[-quarter:]) - statistics.median(values[quarter : 2 * quarter]))
        return max(growths, default=None)

    def problems(self):
        for name, bound in BOUNDS.items():
            if self.peak(name) > bound:
                yield f"{name} reached {self.peak(name):.0f}, over {bound}"
        for name, bound in GROWTH_BOUNDS.items():
            if (self.growth(name) or 0) > bound:
                yield f"{name} grew by {self.growth(name):.0f} in one process, over {bound}"
        for sample in self.samples:
            due = sample["age s"] > _TRIMMED_AFTER_SECONDS and sample["oldest cached s"] > _SPARED_SECONDS
            # Between two trims the cache passes its limit by what is new.
            if due and sample["cache MB"] > 3 * CACHE_MEGABYTES:
                yield f"the cache kept old files beyond its limit: {sample}"
                break

    def table(self):
        rows = ["| Gauge | Median | Peak | Bound | Growth in one process | Bound |", "|---|---|---|---|---|---|"]
        for name in self.samples[0]:
            median, growth = statistics.median(sample[name] for sample in self.samples), self.growth(name)
            grown = "" if growth is None or name.endswith(" s") else f"{growth:+.1f}"
            cells = name, f"{median:.1f}", f"{self.peak(name):.1f}", BOUNDS.get(name, ""), grown
            rows.append(f"| {' | '.join(map(str, cells))} | {GROWTH_BOUNDS.get(name, '')} |")
        return "\n".join(rows)


def _files(folder, pattern="**/*"):
    found = []
    for path in folder.glob(pattern):
        with suppress(FileNotFoundError):
            if path.is_file():
                found.append(path.stat())
    return found


def _megabytes(files):
    return sum(each.st_size for each in files) / _MEGABYTE
