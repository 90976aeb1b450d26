"""File QA against ffmpeg's filters, its memory against duration, and validate against the number of items."""

import asyncio
import itertools
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.draft import ffmpeg
from benchmarks.harness import Row, print_table, side_by_side, timed
from tests.support.calls import Caller
from tests.support.timelines import caption, open_timeline, voice
from ymm4d.config import Config
from ymm4d.dispatch.service import Service
from ymm4d.home import Home

SECONDS = 20
FILTERS = ("-vf", "blackdetect=d=0,freezedetect", "-af")
MEASURE = "import sys; from ymm4d.media.measure import measure_file; measure_file(sys.argv[1])"


def footage(path: Path, size: str, seconds: int) -> Path:
    sources = ("-f", "lavfi", "-i", f"testsrc2=size={size}:rate=30", "-f", "lavfi", "-i", "anoisesrc=c=pink:a=0.3")
    ffmpeg(*sources, "-t", seconds, "-ac", 2, "-preset", "veryfast", "-colorspace", "bt709", path)
    return path


def peak_mebibytes(path: Path) -> float:
    peak = 0
    with psutil.Popen([sys.executable, "-c", MEASURE, path]) as child:
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.005)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, MEASURE)
    return peak / 2**20


def speed_rows(runner: asyncio.Runner, call: Caller, folder: Path) -> list[Row]:
    exported, copy = folder / "exported.mp4", folder / "copy.mp4"
    runner.run(call("control/new", path=folder / "a.ymmp", width=1920, height=1080))
    runner.run(call("add_item/video", path=footage(folder / "footage.mp4", "1920x1080", SECONDS)))
    runner.run(call.result("control/export", path=exported))

    def ours(path: Path, cached: bool) -> float:
        start = time.perf_counter()
        result = runner.run(call("get_info/export_qa", path=path, wait_seconds=600))
        assert (result["cached"], result["frameCount"], result["passed"]) == (cached, SECONDS * 30, True), result
        return time.perf_counter() - start

    def theirs(*filters: str) -> float:
        return timed(lambda: ffmpeg("-i", exported, *filters, "-f", "null", "-"))

    seconds = side_by_side(
        {
            "first": lambda: ours(shutil.copyfile(exported, copy), False),
            "exported": lambda: ours(exported, True),
            "filters": lambda: theirs(*FILTERS, "silencedetect=n=-50dB,ebur128"),
            "decode": theirs,
        }
    )
    filters = f"{seconds['filters']:.2f} s (ffmpeg's four filters, without true peak)"
    first, again = seconds["filters"] / seconds["first"], seconds["filters"] / seconds["exported"]
    limit = f"; bare decoding is {seconds['filters'] / seconds['decode']:.2f}x"
    measure = f"First export_qa, {SECONDS} s of 1080p"
    return [
        Row(measure, f"{seconds['first']:.2f} s", filters, f"{first:.2f}x{limit}", "1.2x as fast", first >= 1.2),
        Row(
            "export_qa of our own export",
            f"{seconds['exported'] * 1000:.0f} ms",
            filters,
            f"{again:.0f}x",
            "20x as fast",
            again >= 20,
        ),
    ]


def memory_row(folder: Path) -> Row:
    short, long = footage(folder / "short.mp4", "320x180", 30), folder / "long.mp4"
    ffmpeg("-stream_loop", 19, "-i", short, "-c", "copy", long)
    small, large = peak_mebibytes(short), peak_mebibytes(long)
    figures = f"{large:.0f} MiB", f"{small:.0f} MiB (30 s)", f"{large / small:.2f}x"
    return Row("Peak memory measuring 10 min of 320x180", *figures, "within 1.1x", large / small <= 1.1)


def validate_row(runner: asyncio.Runner, call: Caller, folder: Path) -> Row:
    episodes = itertools.count(10_000)  # No text comes twice, so nothing is known from an earlier call.

    def seconds_for(count: int) -> float:
        """Every subtitle is late, so that half of the items have an issue."""
        lines = [(number * 60, 1 + number % 2, f"第{next(episodes)}話です") for number in range(count // 2)]
        items = [voice(frame, 55, layer, text, JimakuVisibility="Hidden") for frame, layer, text in lines]
        items += [caption(frame + 5, 55, 5, text) for frame, _, text in lines]
        runner.run(open_timeline(call, folder, items))
        return timed(lambda: runner.run(call("validate", subtitle_layers=[5])))

    seconds = side_by_side({"small": lambda: seconds_for(500), "large": lambda: seconds_for(5000)}, rounds=3)
    ratio = seconds["large"] / seconds["small"]
    figures = f"{seconds['large'] * 1000:.0f} ms", f"{seconds['small'] * 1000:.0f} ms (500 items)", f"{ratio:.1f}x"
    return Row("validate, 5,000 items", *figures, "about linear: within 15x", ratio <= 15)


def main() -> None:
    with tempfile.TemporaryDirectory() as name, asyncio.Runner() as runner:
        folder = Path(name)
        service = runner.run(Service.start(Home(folder / "home"), Config(editor="file")))
        try:
            call = Caller(service)
            rows = [*speed_rows(runner, call, folder), memory_row(folder), validate_row(runner, call, folder)]
        finally:
            runner.run(service.stop())
    print_table(rows)


if __name__ == "__main__":
    main()
