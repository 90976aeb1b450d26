"""The speed of a whole local analysis of 1080p footage, beside PySceneDetect and beside bare decoding.

Usage: python -m benchmarks.cuts RECORDING... [--seconds 30]

A recording of another size is scaled and encoded first. Ours also measures the sound and draws a contact sheet.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from uuid import uuid4

from scenedetect import ContentDetector, detect

from benchmarks.draft import ffmpeg
from benchmarks.harness import Row, print_table, side_by_side, timed
from tests.support.processes import Daemon, run_cli
from ymm4d.home import Home
from ymm4d.media.probe import probe

ROUNDS, TARGET = 5, 2
# As a recorder writes it: 6 Mbit/s, and a keyframe every two seconds wherever the cuts are.
FULL_HD = ("-vf", "scale=1920:1080:flags=fast_bilinear", "-preset", "veryfast", "-b:v", "6M")
KEYFRAMES = ("-force_key_frames", "expr:gte(t,2*n_forced)", "-sc_threshold", 0)


def request(path: Path) -> dict:
    return {"source": "file", "video_path": str(path), "engine": "local", "wait_seconds": 600}


def our_call(daemon: Daemon, path: Path) -> None:
    assert daemon.reply_now("analysis", **request(path))["status"] == "completed"


def our_command(path: Path) -> None:
    assert json.loads(run_cli("call", "ymm4_analyze_video", json.dumps(request(path))).stdout)["status"] == "completed"


def their_command(path: Path) -> None:
    subprocess.run([sys.executable, "-m", "scenedetect", "-q", "-i", path, "detect-content"], check=True)


def least_decoding(path: Path) -> None:
    """Only the frames that others are predicted from, unsmoothed. ffmpeg's default threads would leave cores idle."""
    threads = 4 * (os.cpu_count() or 1)
    ffmpeg(
        "-threads", threads, "-skip_frame", "noref", "-skip_loop_filter", "all", "-i", path, "-an", "-f", "null", "-"
    )


def on_a_copy(work: Callable[[Path], object], clip: Path) -> float:
    """Wall seconds. No cache knows the copy."""
    copy = shutil.copyfile(clip, clip.with_stem(uuid4().hex))
    seconds = timed(partial(work, copy))
    copy.unlink()
    return seconds


def rows_of(daemon: Daemon, recording: Path, seconds: int, folder: Path) -> list[Row]:
    clip, video = folder / f"{uuid4().hex}.mp4", probe(recording).video
    is_full_hd = (video.width, video.height) == (1920, 1080)
    ffmpeg("-i", recording, "-t", seconds, *(("-c", "copy") if is_full_hd else (*FULL_HD, *KEYFRAMES)), clip)
    contenders = {
        "our call": partial(our_call, daemon),
        "their call": lambda path: detect(str(path), ContentDetector()),
        "our command": our_command,
        "their command": their_command,
        "decoding": least_decoding,
    }
    wall = side_by_side({name: partial(on_a_copy, work, clip) for name, work in contenders.items()}, ROUNDS)
    title = f"{recording.name}, {float(video.fps):.0f} fps{'' if is_full_hd else ', scaled'}"

    def row(ours: str, theirs: str, target: str) -> Row:
        ratio = wall[theirs] / wall[ours]
        figures = f"{wall[ours]:.2f} s", f"{wall[theirs]:.2f} s ({theirs})", f"{ratio:.2f}x"
        return Row(f"{title}: {ours}", *figures, target, ratio >= TARGET)

    wanted = f"{TARGET}x as fast"
    return [
        row("our call", "their call", wanted),
        row("our command", "their command", wanted),
        row("our call", "decoding", ""),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--seconds", type=int, default=30)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        home = Home(folder / "home")
        home.create()
        os.environ["YMM4D_HOME"] = str(home.root)
        with Daemon(home) as daemon:
            daemon.start(YMM4D_EDITOR="file")
            rows = [row for each in arguments.recordings for row in rows_of(daemon, each, arguments.seconds, folder)]
    print_table(rows)


if __name__ == "__main__":
    main()
