"""Changes of scene in real footage beside PySceneDetect, in accuracy, and memory against duration.

Usage: python -m benchmarks.analysis FOLDER...

Each folder has videos and a truth.json. That gives for each file's name its `cuts`, as the indexes of the shots' first
frames, and inclusive windows of frames for its `dissolves` and for what to `ignore`. A file with "jumpcuts" in its name
is one take with parts left out.
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import av
import numpy as np
import psutil
from scenedetect import AdaptiveDetector, ContentDetector, detect

from benchmarks.draft import ffmpeg
from benchmarks.harness import Row, print_table
from tests.support.calls import Caller
from tests.support.footage import RECORDER, write_footage
from tests.support.processes import Daemon
from ymm4d.config import Config
from ymm4d.dispatch.service import Service
from ymm4d.home import Home
from ymm4d.media.probe import probe

CUT_SLACK, DISSOLVE_SLACK = 1, 6  # Frames.

Change = tuple[str, float]  # A kind of event, and the time of its middle.


@dataclass
class Film:
    path: Path
    cuts: list[int]
    dissolves: list[list[int]]
    ignore: list[list[int]]

    @property
    def kind(self) -> str:
        if "jumpcuts" in self.path.name:
            return "jump cuts"
        return "edited" if self.cuts or self.dissolves else "take"

    @cached_property
    def times(self) -> list[float]:
        """Of each frame."""
        info = probe(self.path)
        with av.open(self.path) as file:
            packets = [each for each in file.demux(video=0) if each.size]
            if not info.has_display_times or any(each.pts is None for each in packets):
                return [float(index / info.video.fps) for index in range(len(packets))]
            return sorted(float(each.pts * each.time_base - info.origin) for each in packets)

    def score(self, changes: list[Change]) -> Counter[str]:
        """Counts the cuts and dissolves that were found, and the false changes."""
        score: Counter[str] = Counter()
        windows = {(cut - CUT_SLACK, cut + CUT_SLACK): "cut" for cut in self.cuts}
        windows |= {(start - DISSOLVE_SLACK, end + DISSOLVE_SLACK): "dissolve" for start, end in self.dissolves}
        for kind, seconds in changes:
            frame = int(np.abs(np.array(self.times) - seconds).argmin())
            fitting = (each for each in windows if each[0] <= frame <= each[1] and kind in (windows[each], "any"))
            if window := next(fitting, None):
                score[windows.pop(window)] += 1
            elif not any(start <= frame <= end for start, end in self.ignore):
                score["false"] += 1
        return score


def films_in(folder: Path) -> list[Film]:
    truth = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    labelled = {name: each for name, each in truth.items() if isinstance(each, dict)}
    return [Film(folder / name, each["cuts"], each["dissolves"], each["ignore"]) for name, each in labelled.items()]


def our_changes(runner: asyncio.Runner, call: Caller, path: Path) -> list[Change]:
    job = runner.run(call("analysis", source="file", video_path=path, engine="local", wait_seconds=600))
    found = runner.run(call("get_info/events", job_id=job["job_id"], types=["scene_change"]))
    return [(each["kind"], (each["time_sec"] + each["end_sec"]) / 2) for each in found["events"]]


def their_changes(detector: type, path: Path) -> list[Change]:
    """They do not tell a cut from a dissolve, and need not."""
    return [("any", start.seconds) for start, _ in detect(str(path), detector())[1:]]


def accuracy_rows(ours: Callable[[Path], list[Change]], folder: Path) -> list[Row]:
    films = films_in(folder)
    finders = (ours, partial(their_changes, ContentDetector), partial(their_changes, AdaptiveDetector))
    scores: list[dict[str, list[Counter[str]]]] = [defaultdict(list) for _ in finders]
    known: Counter[str] = Counter()
    for film in films:
        known.update({film.kind: len(film.cuts), "dissolves": len(film.dissolves)})
        for find, by_kind in zip(finders, scores, strict=True):
            by_kind[film.kind].append(film.score(find(film.path)))

    def total(kind: str, what: str) -> list[int]:
        return [sum(each[what] for each in by_kind[kind]) for by_kind in scores]

    def row(measure: str, figures: list, target: str = "", met: bool = True) -> Row:
        own, content, adaptive = figures
        theirs = f"{content} (content), {adaptive} (adaptive)"
        return Row(f"{folder.name}: {measure}", str(own), theirs, "", target, met)

    cuts, dissolves = total("edited", "cut"), total("edited", "dissolve")
    in_takes = [[each["false"] for each in by_kind["take"]] for by_kind in scores]
    jumps = zip(total("jump cuts", "cut"), total("jump cuts", "false"), strict=True)
    f1 = [round(2 * right / max(right + false + known["jump cuts"], 1), 2) for right, false in jumps]
    return [
        row(f"cuts found in edited clips, of {known['edited']}", cuts, "all", cuts[0] == known["edited"]),
        row(
            f"dissolves found, of {known['dissolves']}", dissolves, "8 in 9", 9 * dissolves[0] >= 8 * known["dissolves"]
        ),
        row("false changes in edited clips", total("edited", "false")),
        row("false changes in each take", in_takes, "at most 2", max(in_takes[0], default=0) <= 2),
        row(f"F1 on {known['jump cuts']} jump cuts", f1, "0.8", f1[0] >= 0.8),
    ]


def peak_mebibytes(home: Home, path: Path) -> float:
    """Of a daemon, over one whole analysis."""
    home.create()
    with Daemon(home) as daemon, ThreadPoolExecutor(1) as thread:
        process, peak = psutil.Process(daemon.start(YMM4D_EDITOR="file").process.pid), 0
        asked = {"source": "file", "video_path": path, "engine": "local", "wait_seconds": 600}
        reply = thread.submit(daemon.reply_now, "analysis", **asked)
        while not reply.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        assert reply.result()["status"] == "completed", reply.result()
    return peak / 2**20


def memory_row(folder: Path) -> Row:
    picture = write_footage(folder / "loop.mp4", 3000, fps=10, shot_seconds=(3, 8), options=RECORDER).path
    sound = ("-f", "lavfi", "-i", "anoisesrc=c=pink:a=0.3:r=16000")
    ffmpeg("-i", picture, *sound, "-shortest", "-c:v", "copy", folder / "minute.mp4")
    peaks = []
    for minutes in (4, 40):
        path = folder / f"{minutes} minutes.mp4"
        ffmpeg("-stream_loop", -1, "-i", folder / "minute.mp4", "-t", minutes * 60, "-c", "copy", path)
        peaks.append(peak_mebibytes(Home(folder / f"home{minutes}"), path))
    short, long = peaks
    figures = f"{long:.0f} MiB", f"{short:.0f} MiB (4 min)", f"{long / short:.2f}x"
    return Row("Peak memory of the daemon, 40 min of 160x90 with sound", *figures, "within 1.1x", long / short <= 1.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=lambda name: Path(name).resolve())
    folders = parser.parse_args().folders
    with tempfile.TemporaryDirectory() as name, asyncio.Runner() as runner:
        folder = Path(name)
        service = runner.run(Service.start(Home(folder / "home"), Config(editor="file")))
        try:
            ours = partial(our_changes, runner, Caller(service))
            rows = [row for each in folders for row in accuracy_rows(ours, each)]
            rows.append(memory_row(folder))
        finally:
            runner.run(service.stop())
    print_table(rows)


if __name__ == "__main__":
    main()
