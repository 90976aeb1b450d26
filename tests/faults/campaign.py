"""Seeded faults during apply_edit and export, against a real daemon and the plugin in the stand-in.

    uv run python -m tests.faults.campaign [--rounds 200] [--first 0] [--seed 0]

A round depends only on the seed and its number, so `--first N --rounds 1` repeats one.

The daemon reaches the stand-in through a proxy. At a synthesis, a commit, a frame, an audio read or a message, a round
kills the stand-in, the daemon or both, or drops, delays or breaks the message. Or a person uses Save As, edits during
the export, or undoes a scene just before a crash. What comes back is the last save, a partial auto-backup, or first
another project or a copy.

A round is judged by the stand-in and the decoded export, not by what the daemon reports:

- Each line is on the timeline once, in order, audible and at its own length.
- The wrong project has no change and no undo step, and the file that a Save As left behind has the same bytes.
- Every line that was put back is listed in a result. A changed timeline is told, and replaces no video.
- Every frame shows the final timeline, and every voice is heard in its place.
- No voice that was journalled before the fault is synthesised again.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tests.faults.rig import FPS, HEIGHT, WIDTH, proxied_rig, script
from tests.support.processes import wait_for
from tests.support.standin import write_project
from ymm4d.export.picture import SEGMENT_SECONDS
from ymm4d.home import Home

KILLS = ("kill YMM4", "kill both", "kill the daemon")
MISHAPS = ("drop", "delay", "deliver late")
SAVE_AS, EDIT, UNDO = "Save As", "edit during the export", "undo, then kill YMM4"
RETURNS = ("last save", "backup", "backup under another name", "another project first", "a copy first")
_HOST_POINTS = ("voice", "record", "frame", "audio")
_RENDERING = ("frame", "audio", "frames request", "frames reply", "audio request", "audio reply")
_TITLE_LAYER = 5
_SHORTEST_LINE_FRAMES = 15
_EARLIER_VIDEO = b"an earlier video"


@dataclass(frozen=True)
class Scenario:
    number: int
    scene_sizes: list[int]
    revises: bool
    commits_kept: int  # So many commits come before the save or backup, and the fault comes after that.
    saves: bool
    point: str  # Inside the stand-in, or "<operation> request" or "<operation> reply".
    after: int
    share: float  # Of a held reply, the part that gets through.
    fault: str
    returns: str
    races: bool  # What was held arrives while the job goes on, not after it has ended.
    unseen: bool  # The daemon is down during a Save As, or has no time to notice an undo.
    looks_back: bool  # After a Save As, the person opens the old file for a while.
    overwrites: bool  # An earlier video is at the export's path.

    @classmethod
    def draw(cls, seed, number):
        rng = random.Random(f"{seed}/{number}")
        sizes, revises = [rng.randint(1, 3) for _ in range(rng.randint(2, 4))], rng.random() < 0.25
        fault = rng.choice([*KILLS, *KILLS[:2], *MISHAPS, SAVE_AS, SAVE_AS, EDIT, UNDO, UNDO])
        revises = revises and fault != UNDO
        commits = 1 if revises else len(sizes)
        kept = rng.choice([int(fault == UNDO), rng.randint(1, commits)])
        # Each point with the number of times that it is sure to be passed.
        points = {"frames request": 1, "frames reply": 1, "audio request": 1, "audio reply": 1}
        if kept < commits:
            points |= dict.fromkeys(["commit request", "commit reply"], commits - kept)
        if not kept:
            points["voices reply"] = 1
        if fault in KILLS:
            points |= dict.fromkeys(["frame", "audio"], _SHORTEST_LINE_FRAMES * sum(sizes))
            points |= {"record": commits - kept} if kept < commits else {}
            points |= {} if kept else {"voice": 1 if revises else sum(sizes)}
        elif fault == SAVE_AS:  # Not at "record", which holds the window.
            points |= dict.fromkeys(["frame", "audio"], _SHORTEST_LINE_FRAMES * sum(sizes))
            points |= {} if kept else {"voice": 1 if revises else sum(sizes)}
        elif fault in (EDIT, UNDO):
            points["frame"] = _SHORTEST_LINE_FRAMES * sum(sizes)
            allowed = ("frame", "frames request", "commit request") if fault == UNDO else _RENDERING
            points = {name: count for name, count in points.items() if name in allowed}
        else:
            points |= dict.fromkeys(["sync request", "sync reply", "status request", "status reply"], 2)
        weights = [4 if name.startswith(("commit", "record", "voice")) or name == "frame" else 1 for name in points]
        [point] = rng.choices(list(points), weights)
        after, share = rng.randrange(points[point]), rng.choice([0, 0.95 * rng.random()])
        if point == "frame":  # Late, so that segments are stored by then.
            after = points[point] - 1 - after // 3
        saves, returns, races = rng.random() < 0.3, rng.choice(RETURNS), rng.random() < 0.5
        unseen, looks_back, overwrites = rng.random() < 0.5, rng.random() < 0.5, fault == EDIT and rng.random() < 0.6
        person = (unseen, looks_back, overwrites)
        return cls(number, sizes, revises, kept, saves, point, after, share, fault, returns, races, *person)

    @property
    def kills_ymm4(self):
        return self.fault in (*KILLS[:2], UNDO)


class Round:
    def __init__(self, rig, folder, scenario):
        self.rig, self.host, self.proxy, self.scenario = rig, rig.stand_in, rig.proxy, scenario
        self.folder = folder / f"{scenario.number}"
        self.folder.mkdir()
        self.project, self.output = self.folder / "動画.ymmp", self.folder / "動画.mp4"
        self.seconds_to_go_on = None
        self.landed = self.came_back = self.undone = frozenset()  # Voices, each as (tag, words).
        self.left_file = None  # The old file's bytes at a Save As.

    def play(self):
        rig, scenario = self.rig, self.scenario
        request, lines, due = self._prepare()
        gate = self._start_jobs(request)
        stored = due[: self._steps_done(self.apply, "voice ")]
        self._strike(gate)
        if gate and scenario.races:
            gate.open()
        results = [rig.result(self.apply), *self._finish_export()]
        if gate:
            gate.open()
            assert gate.finished.wait(60)

        self._check_what_was_put_back(results)
        self._check_change_is_told(results[-1])
        stays_undone = {text for _, text in self.undone - self._voices()}
        lines = [text for text in lines if text not in stays_undone]
        rig.check_lines(lines)
        rig.check_export(self.output)
        assert len(self.host.items()) == len(lines) + 1
        spoken = rig.times_spoken()
        again = [text for text in lines if spoken[text] != 1 and (text in stored or text not in due)]
        assert not again, f"stored voices were synthesised again: {again}"
        assert rig.call("get_info/status")["lost_edits"] is None
        if self.left_file:
            assert self.project.read_bytes() == self.left_file, "the file that was being kept has changed"
            assert rig.call("get_info/plan", idempotency_key="k")["projectPath"] == self.host.state()["path"]
        self.host.save()

    def _finish_export(self):
        """The reply of control/recover if that was needed, and then the export's result."""
        rig, replies = self.rig, []
        job = rig.until(self.export, lambda job: _has_ended(job) or job["error_code"] == "EDITS_LOST")
        if job["error_code"] == "EDITS_LOST":
            assert self.scenario.kills_ymm4, "edits were reported lost, though YMM4 never closed"
            replies.append({"recovery": rig.call("control/recover")})
            assert replies[0]["recovery"]["conflicts"] == []
        if self.scenario.overwrites:
            assert (job["error_code"], self.output.read_bytes()) == ("EXPORT_TIMELINE_CHANGED", _EARLIER_VIDEO), job
            rig.call("control/resume_job", job_id=self.export)
        return [*replies, rig.result(self.export)]

    def _voices(self):
        return frozenset((voice["Remark"].removeprefix("ymm4d:"), voice["Serif"]) for voice in self.rig.voices())

    def _check_what_was_put_back(self, results):
        listed = {row["item_id"] for each in results for row in each.get("recovery", {}).get("put_back", ())}
        if self.scenario.kills_ymm4:
            put_back = {tag for tag, _ in (self.landed - self.came_back) & self._voices()}
            assert put_back <= listed, f"put back without a word: {put_back - listed}"
        else:
            assert not listed, "edits were put back, though YMM4 never closed"

    def _check_change_is_told(self, exported):
        scenario = self.scenario
        if scenario.fault == EDIT:
            assert exported["timeline_changed"] != scenario.overwrites
        elif not scenario.kills_ymm4:
            assert not exported["timeline_changed"]
        elif scenario.point in _RENDERING and "新しい題" not in self.rig.texts():
            assert exported["timeline_changed"]

    def _steps_done(self, job_id, kind):
        return sum(step["name"].startswith(kind) for step in self.rig.job(job_id, steps=True)["steps"])

    def _prepare(self):
        """Gives the request, the lines that it must leave, and those that it has to synthesise."""
        host = self.host
        host.open(write_project(self.project, fps=FPS, width=WIDTH, height=HEIGHT))
        host.add_text("題", _TITLE_LAYER, 0, 25)
        plan, lines = script(f"第{self.scenario.number}回", self.scenario.scene_sizes)
        request, due = {"plan": plan}, lines
        if self.scenario.revises:
            self.rig.call("apply_edit", idempotency_key="k", **request)
            due = [f"{lines[0]}をいいなおします"]
            request, lines = {"patch": {"set": {"l0-0": {"text": due[0]}}}}, due + lines[1:]
        host.save()
        return request, lines, due

    def _start_jobs(self, request):
        """Runs up to the scenario's point. Gives the proxy's gate if that is where it is held."""
        scenario, host, proxy = self.scenario, self.host, self.proxy
        kept = scenario.commits_kept
        # A plan asks for the characters before it does anything. So does the daemon itself, after a save.
        pause = proxy.hold_reply("commit", kept - 1) if kept else proxy.hold_every_request("characters")
        operation, _, side = scenario.point.partition(" ")
        self.apply = self.rig.submit("apply_edit", idempotency_key="k", **request)
        pause.wait_until_reached()
        self.landed = self._voices() if kept else frozenset()
        if scenario.overwrites:
            self.output.write_bytes(_EARLIER_VIDEO)
        self.export = self.rig.submit("control/export", path=self.output, overwrite=scenario.overwrites)
        if scenario.saves:
            host.save()
        self.backup = host.auto_backup()
        # A crash takes this back, which makes the first segment stale if it was rendered before.
        host.change(_TITLE_LAYER, 0, Text="新しい題")

        if scenario.point in _HOST_POINTS:
            host.hold(scenario.point, scenario.after)
            pause.open()
            host.wait_until_reached(scenario.point)
            if scenario.point == "frame" and scenario.after > (SEGMENT_SECONDS + 1) * FPS:
                wait_for(lambda: self._steps_done(self.export, "segment "), 60)  # The encoder lags far behind.
            return None
        if side == "request":
            gate = proxy.hold_request(operation, scenario.after)
        else:
            gate = proxy.hold_reply(operation, scenario.after, scenario.share)
        pause.open()
        return gate.wait_until_reached()

    def _strike(self, gate):
        scenario, daemon = self.scenario, self.rig.daemon
        if scenario.fault == "drop":
            gate.drop()
        elif scenario.fault == "delay":
            time.sleep(0.3)
            gate.open()
        elif scenario.fault == "deliver late":
            gate.disconnect()
        elif scenario.fault == "kill the daemon":
            daemon.kill()
            if not gate:
                self.host.release(scenario.point)
            daemon.start()
        elif scenario.fault == EDIT:
            self.host.change(_TITLE_LAYER, 0, Text="書き出し中の題")
            self._let_go(gate)
        elif scenario.fault == SAVE_AS:
            self._save_as(gate)
        else:
            if scenario.fault == UNDO:
                self._undo_a_scene()
            if scenario.fault == "kill both":
                daemon.kill()
            self.host.kill()
            if gate:
                gate.disconnect()
            if not daemon.alive:
                daemon.start()
            self._bring_back()

    def _let_go(self, gate):
        gate.open() if gate else self.host.release(self.scenario.point)

    def _save_as(self, gate):
        rig, host, scenario, renamed = self.rig, self.host, self.scenario, self.folder / "動画_v2.ymmp"
        if scenario.unseen:
            rig.daemon.kill()
        self.left_file = self.project.read_bytes()
        host.save(renamed)
        if scenario.looks_back:
            host.open(self.project)
        before = host.items()
        self._let_go(gate)
        if scenario.unseen:
            rig.daemon.start()
        if scenario.looks_back:
            waiting = self._first_waiting()
            rig.until(waiting, lambda job: f"Open {renamed}" in (job["error"] or ""))
            assert rig.call("get_info/status")["lost_edits"] is None
            assert (host.items(), host.undo_steps()) == (before, 0), "the old project was edited"
            host.open(renamed)

    def _undo_a_scene(self):
        self.landed = self._voices()
        while self._voices() == self.landed:
            self.host.undo()
        self.undone = self.landed - self._voices()
        if not self.scenario.unseen:
            time.sleep(0.4)

    def _first_waiting(self):
        settled = self.rig.until(self.apply, lambda job: job["status"] == "completed" or job.get("reason"))
        return self.export if settled["status"] == "completed" else self.apply

    def _bring_back(self):
        rig, host, returns = self.rig, self.host, self.scenario.returns
        waiting = self._first_waiting()
        rig.waits(waiting, "YMM4_NOT_RUNNING")
        if returns == "backup":
            shutil.copyfile(self.backup, self.project)
        self.came_back = _saved_voices(self.backup if returns == "backup under another name" else self.project)
        if returns in ("last save", "backup"):
            host.start(self.project)
        else:
            other = self.folder / "別.ymmp"
            if returns == "another project first":
                write_project(other, fps=FPS, width=WIDTH, height=HEIGHT)
            else:
                shutil.copyfile(self.backup, other)
            self._check_left_alone(other, waiting)
            if returns == "backup under another name":
                rig.call("control/resume_job", job_id=waiting, here=True)
                return
            host.open(self.project)
        returned = time.monotonic()
        rig.until(waiting, lambda job: not job.get("reason"))
        self.seconds_to_go_on = time.monotonic() - returned

    def _check_left_alone(self, other, waiting):
        rig, host = self.rig, self.host
        before = host.start(other).items()
        assert rig.call("get_info/status")["lost_edits"] is None
        # A job is woken only by its own project, so make it look.
        rig.call("control/resume_job", job_id=waiting)
        assert str(self.project) in rig.waits(waiting, "PROJECT_NOT_OPEN")["error"]
        assert (host.items(), host.undo_steps()) == (before, 0), "the wrong project was edited"
        assert not self.output.exists()


def _has_ended(job):
    return job["status"] in ("completed", "failed")


def _saved_voices(project):
    items = json.loads(project.read_text(encoding="utf-8-sig"))["Timelines"][0]["Items"]
    return frozenset((each["Remark"].removeprefix("ymm4d:"), each["Serif"]) for each in items if "Serif" in each)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("YMM4_", "YMM4D_"))]:
        del os.environ[name]
    scenarios = [Scenario.draw(options.seed, options.first + number) for number in range(options.rounds)]
    due, failed, waits = list(scenarios), Counter(), []
    while due:  # One daemon and one stand-in serve until a round fails.
        folder = Path(tempfile.mkdtemp(prefix="ymm4d-campaign-"))
        with proxied_rig(Home(folder / "home")) as rig:
            try:
                while due:
                    played = Round(rig, folder, due.pop(0))
                    played.play()
                    waits += [played.seconds_to_go_on] if played.seconds_to_go_on else []
            except AssertionError:
                failed[played.scenario.fault] += 1
                print(f"FAILED {played.scenario}\nIts files are in {folder}\n{traceback.format_exc()}", flush=True)
                continue
        shutil.rmtree(folder)

    print("| Fault | Rounds | Failed |\n|---|---|---|")
    for fault, count in sorted(Counter(each.fault for each in scenarios).items()):
        print(f"| {fault} | {count} | {failed[fault]} |")
    if waits:
        print(
            f"\nJobs went on {statistics.median(waits):.2f} s after their project's return (median of {len(waits)}), "
            f"and {max(waits):.2f} s at most. Target: 1 s."
        )
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
