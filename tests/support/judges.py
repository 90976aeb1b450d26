"""The system's own ffmpeg and ffprobe, as judges that share no code path with PyAV's build."""

import json
import shutil
import subprocess

import numpy as np
import pytest


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([program, "-v", "error", *map(str, arguments)], capture_output=True, check=True)
    assert not done.stderr, done.stderr.decode(errors="replace")
    return done.stdout


def streams(path):
    """By type, with `nb_read_frames` counted by decoding."""
    found = json.loads(run("ffprobe", "-count_frames", "-show_streams", "-of", "json", path))["streams"]
    return {stream["codec_type"]: stream for stream in found}


def frame_times(path):
    lines = run("ffprobe", "-select_streams", "v", "-show_entries", "packet=pts_time", "-of", "csv=p=0", path).split()
    return sorted(float(line.strip(b",")) for line in lines)


def pictures(path, size):
    """Every frame once, as a (frames, height, width, 3) RGB array."""
    scale = "scale={}:{}:flags=area+accurate_rnd+full_chroma_int".format(*size)
    raw = run(
        "ffmpeg", "-i", path, "-fps_mode", "passthrough", "-vf", scale, "-pix_fmt", "rgb24", "-f", "rawvideo", "-"
    )
    return np.frombuffer(raw, np.uint8).reshape(-1, size[1], size[0], 3)


def samples(path):
    return np.frombuffer(run("ffmpeg", "-i", path, "-vn", "-f", "f32le", "-"), np.float32).reshape(-1, 2)


def decoded_hashes(path):
    """One line per decoded frame of picture or sound, with its time."""
    return run("ffmpeg", "-i", path, "-f", "framecrc", "-").splitlines()


def loudness(path):
    """Integrated, in LUFS."""
    meter = "ebur128=metadata=1,ametadata=print:key=lavfi.r128.I:file=-"
    return float(run("ffmpeg", "-i", path, "-vn", "-af", meter, "-f", "null", "-").split(b"=")[-1])
