"""Runs the demo as an MCP client."""

import asyncio
import itertools
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mcp
import psutil

from ymm4d.cli import console
from ymm4d.cli.calling import UNFINISHED, checked
from ymm4d.client.connection import Client
from ymm4d.demo import art, figures, music, story
from ymm4d.errors import Ymm4dError
from ymm4d.home import Home
from ymm4d.messages import Message, own_language

Json = dict[str, Any]

_KILL_AT_PERCENT = 60


def make_video(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    project, video, media = _unused_names(folder)
    _say(1, Message("demo.drawing"))
    media.mkdir()
    art.draw_all(media)
    figures.draw_figures(media)
    music.compose_all(media)
    with _own_home() as home:
        daemon = Client(home)
        try:
            asyncio.run(_direct(daemon, project, video, media))
        finally:
            daemon.stop()
    print()
    console.say(Message("demo.video", path=video))
    console.say(Message("demo.project", path=project))
    console.say(Message("demo.is_a_draft"))
    return video


@contextmanager
def _own_home() -> Iterator[Home]:
    """A temporary home. It outlasts a failure, whose message may ask for its logs."""
    home, has_failed = Home(Path(tempfile.mkdtemp(prefix="ymm4d-demo-"))), False
    try:
        yield home
    except Exception:
        has_failed = True
        console.say(Message("demo.home_kept", home=home.root))
        raise
    finally:
        if not has_failed:
            shutil.rmtree(home.root, ignore_errors=True)


def _unused_names(folder: Path) -> tuple[Path, Path, Path]:
    """An earlier demo may have been edited since, so it is never replaced."""
    stems = itertools.chain(["demo"], (f"demo-{number}" for number in itertools.count(2)))
    choices = ((folder / f"{stem}.ymmp", folder / f"{stem}.mp4", folder / f"{stem}-media") for stem in stems)
    return next(paths for paths in choices if not any(path.exists() for path in paths))


async def _direct(daemon: Client, project: Path, video: Path, media: Path) -> None:
    _say(2, Message("demo.starting"))
    environment = {**os.environ, "YMM4D_HOME": str(daemon.home.root), "YMM4D_EDITOR": "file"}
    shim = mcp.StdioServerParameters(command=sys.executable, args=["-P", "-m", "ymm4d", "mcp"], env=environment)
    async with mcp.Client(shim, mode="legacy") as client:
        try:
            return await _Director(client, daemon).make(project, video, media)
        except Ymm4dError as error:
            failure = error  # Raised outside, or the SDK would wrap it in exception groups.
    raise failure


class _Director:
    def __init__(self, client: mcp.Client, daemon: Client) -> None:
        self._client = client
        self._daemon = daemon
        self._killed = False

    async def make(self, project: Path, video: Path, media: Path) -> None:
        await self._perform("control/new", path=str(project), width=art.WIDTH, height=art.HEIGHT)

        _say(3, Message("demo.editing"))
        for character in story.characters(media):
            await self._perform("set_character", **character)
        applied = await self._perform("apply_edit", plan=story.plan(media), idempotency_key="demo")
        _note(Message("demo.placed", count=applied["added"]))
        await self._perform("control/save")

        _say(4, Message("demo.exporting", percent=_KILL_AT_PERCENT))
        exported = await self._perform("control/export", self._kill_on_the_way, path=str(video), loudness_lufs=-16)
        if self._killed:
            segments = exported["segments"]
            _note(Message("demo.taken_over", reused=segments["reused"], total=segments["total"]))
        width, height, seconds = exported["width"], exported["height"], exported["duration_seconds"]
        _note(Message("demo.verified", width=width, height=height, seconds=seconds))
        for omission in exported["not_rendered"]:
            _note(Message("demo.left_out", what=omission["what"]))

    def _kill_on_the_way(self, percent: float) -> None:
        if not self._killed and _KILL_AT_PERCENT <= percent < 95 and (running := self._daemon.status()):
            self._killed = True
            psutil.Process(running["pid"]).kill()

    async def _perform(self, action: str, watch: Callable[[float], None] | None = None, **arguments: Any) -> Json:
        with console.ProgressBar() as bar:

            async def on_progress(progress: float, total: float | None, message: str | None) -> None:
                doing = (message or "").partition(": ")[2] if own_language() == "en" else ""  # MCP's is English.
                bar({"status": "running", "phase": "running", "progress": progress, "message": doing})
                if watch:
                    watch(progress)

            request = {"action": action, **arguments}
            while True:
                result = await self._client.call_tool("ymm4_interact", request, progress_callback=on_progress)
                reply = json.loads(result.content[0].model_dump()["text"])
                if "status" not in reply:
                    return checked(reply)
                if reply["status"] not in UNFINISHED:
                    return await asyncio.to_thread(self._result_for_person, reply["job_id"])
                request = {"action": "get_info/job", "job_id": reply["job_id"], "wait_seconds": 40}

    def _result_for_person(self, job_id: str) -> Json:
        """Reads a finished job again from the daemon, since MCP words everything for a model."""
        job = self._daemon.call("ymm4_interact", {"action": "get_info/job", "job_id": job_id}, whole=True)
        result: Json = checked(job)["result"]
        return result


def _say(step: int, message: Message) -> None:
    print(f"{step}/4 {console.printable(message)}", flush=True)


def _note(message: Message) -> None:
    print(f"    {console.printable(message)}", flush=True)
