"""A real daemon and the stand-in, and checks of what they made that rely on neither's word."""

import time
from collections import Counter
from contextlib import contextmanager
from itertools import pairwise

import av
import numpy as np

from tests.support.plans import MARISA, REIMU, line, plan
from tests.support.processes import Daemon
from tests.support.proxy import Proxy
from tests.support.standin import StandIn

FPS, WIDTH, HEIGHT = 10, 128, 96
GAP = 2
_COLOUR_TOLERANCE = 12


def script(mark, sizes):
    """A plan with scenes of so many lines, and those lines. `mark` makes them unlike any other plan's."""
    scenes = [
        [
            line(f"l{scene}-{number}", f"{mark}の{scene}の{number}" + "ね" * (number % 3), (REIMU, MARISA)[number % 2])
            for number in range(size)
        ]
        for scene, size in enumerate(sizes)
    ]
    return plan(*scenes, gap=GAP), [each["text"] for scene in scenes for each in scene]


@contextmanager
def proxied_rig(home):
    home.create()
    with StandIn(home.root) as stand_in, Proxy(stand_in) as proxy, Daemon(home) as daemon:
        home.config.write_text(f'editor = "ymm4"\n[ymm4]\napi_base = "{proxy.url}"\n', encoding="utf-8")
        yield Rig(daemon.start(), stand_in.start(), proxy)


class Rig:
    def __init__(self, daemon, stand_in, proxy):
        self.daemon, self.stand_in, self.proxy = daemon, stand_in, proxy

    def crash_and_reopen(self, project):
        self.stand_in.kill()
        self.stand_in.start(project)

    def call(self, action, /, **arguments):
        reply = self.daemon.reply_now(action, **arguments)
        assert reply["success"], reply
        return reply

    def submit(self, action, /, **arguments):
        reply = self.daemon.reply_now(action, wait_seconds=0, **arguments)
        assert reply.get("job_id"), reply
        return reply["job_id"]

    def job(self, job_id, **options):
        return self.daemon.reply_now("get_info/job", job_id=job_id, **options)

    def until(self, job_id, condition, seconds=60):
        """The job, once `condition` holds of it."""
        deadline = time.monotonic() + seconds
        while not condition(job := self.job(job_id)):
            assert job["status"] in ("queued", "running", "interrupted") and time.monotonic() < deadline, job
            time.sleep(0.02)
        return job

    def waits(self, job_id, reason):
        return self.until(job_id, lambda job: reason in (job.get("reason"), job["error_code"]))

    def result(self, job_id):
        return self.until(job_id, lambda job: job["status"] == "completed")["result"]

    def failure(self, job_id):
        return self.until(job_id, lambda job: job["status"] == "failed")

    def add_text(self, text, layer=4):
        return self.call("add_item/text", text=text, layer=layer, length=10)

    def texts(self):
        return [item.get("Text") or item.get("Serif") for item in self.stand_in.items()]

    def voices(self):
        return [item for item in self.stand_in.items() if "Serif" in item]

    def times_spoken(self):
        return Counter(made["serif"] for made in self.stand_in.syntheses())

    def check_lines(self, lines):
        """Each line is there once, in order, audible, at its own length, with no hole before it."""
        heard, voices = self.stand_in.heard(), self.voices()
        assert [serif for serif, _ in heard] == lines, heard
        for (serif, seconds), voice in zip(heard, voices, strict=True):
            assert seconds and abs(voice["Length"] - (seconds + 0.3) * FPS) <= 0.5001, (serif, seconds, voice["Length"])
        holes = [after["Frame"] - before["Frame"] - before["Length"] for before, after in pairwise(voices)]
        assert all(0 <= hole <= GAP for hole in holes), holes

    def check_export(self, path):
        """Every frame of the file shows the timeline as it is now, and every voice is heard in its place."""
        with av.open(path) as file:
            pictures = np.stack([frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]).astype(int)
        assert len(pictures) == self.stand_in.state()["length"]
        errors = np.abs(
            pictures[:, HEIGHT // 16 :: HEIGHT // 8, WIDTH // 4] - self.stand_in.bands(range(len(pictures)))
        )
        stale = np.flatnonzero(errors.max(axis=(1, 2)) > _COLOUR_TOLERANCE)
        assert not stale.size, f"frames {stale} differ from the timeline, by up to {errors.max()}"
        with av.open(path) as file:
            rate = file.streams.audio[0].rate
            sound = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
        for voice in self.voices():
            first, last = (sound[frame * rate // FPS :][: rate // 20] for frame in _inner_frames(voice))
            assert np.abs(first).max() > 0.05 > np.abs(last).max(), f"{voice['Serif']} is not heard in its place"


def _inner_frames(voice):
    """One in which it speaks, and one in the silence that ends it."""
    return voice["Frame"] + 1, voice["Frame"] + voice["Length"] - 1
