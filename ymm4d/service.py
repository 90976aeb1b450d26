"""Answers tool calls. Every interface (MCP, CLI, browser) ends up here."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson
from pydantic import Field

from ymm4d.actions.catalogue import Action, address, find
from ymm4d.actions.execution import ActionExecutor, parse_request, run_in_session
from ymm4d.actions.inputs import Input, decode_arguments, parse
from ymm4d.actions.job_control import describe_job, needs_attention, whole_job
from ymm4d.actions.long_replies import fit
from ymm4d.actions.replies import MAX_REPLY_CHARACTERS
from ymm4d.actions.submission import Submitter
from ymm4d.app import App, caller_environment
from ymm4d.config import Config
from ymm4d.errors import explain
from ymm4d.heap import return_free_pages
from ymm4d.home import Home
from ymm4d.jobs.job import Job, Status
from ymm4d.media.leftovers import Leftovers
from ymm4d.projects.session import DryRun
from ymm4d.protocol import KEY_VARIABLES
from ymm4d.storage.database import Database
from ymm4d.timeline.items import Json

DEFAULT_WAIT_SECONDS = 40  # Claude Desktop gives up on a call after 60.
_TRIM_INTERVAL_SECONDS = 30
_SWEEP_INTERVAL_SECONDS = 1
_SPARE_RECENT_SECONDS = 60  # A client has yet to read the files that the latest replies name.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Mapping[str, Any]
    request_id: str | None = None  # The same on a client's own retries.
    environment: Mapping[str, str] = field(default_factory=dict)  # What the client forwards of its own.
    whole: bool = False  # True lifts the size limit, which exists for a model's sake.
    waited: float = 0  # Seconds that starting the daemon and earlier tries took, which count towards wait_seconds.
    # Told of each state of the job that the call waits for.
    on_progress: Callable[[Job], None] | None = None


class _Waiting(Input):
    wait_seconds: float = Field(ge=0, le=3600)


class Service:
    def __init__(self, app: App, database: Database) -> None:
        self.app = app
        self._database = database
        self._submitter = Submitter(app)
        self._trimming: asyncio.Task[None] | None = None
        self._leftovers = Leftovers()
        self._sweeping: asyncio.Task[None] | None = None

    @classmethod
    async def start(cls, home: Home, config: Config) -> Service:
        home.create()
        database = await Database.open(home.database, home.backups)
        app = App(home, config, database)
        service = cls(app, database)
        await app.restore_editor_choice()
        app.jobs.listeners.append(service._on_job)
        await app.jobs.start(ActionExecutor(app))
        return service

    async def stop(self) -> None:
        """Unfinished jobs stay stored, and continue at the next start."""
        await self.app.jobs.stop()
        for chore in filter(None, (self._trimming, self._sweeping)):
            chore.cancel()
        await self.app.close_editors()
        await self._database.close()

    async def call(self, call: Call) -> Json:
        """Never raises: a failure is a reply too. Cancelling it does not cancel a job."""
        try:
            self._learn_environment(call.environment)
            reply = await self._answer(call)
        except Exception as error:
            failure = explain(error)
            if failure.code == "INTERNAL_ERROR":
                log.exception("A call to %s failed", call.tool)
            reply = failure.to_result()
        if not reply.get("editor"):
            reply["editor"] = self.app.editor_name
        self._trim_soon()
        self._sweep_soon()
        if call.whole or len(orjson.dumps(reply)) < MAX_REPLY_CHARACTERS:
            return reply
        return await asyncio.to_thread(fit, self.app, reply)

    async def _answer(self, call: Call) -> Json:
        name, arguments = address(call.tool, call.arguments)
        action = await find(name)
        wait_seconds: float = DEFAULT_WAIT_SECONDS if action.options.get("waits", True) else 0
        if "wait_seconds" in arguments and "wait_seconds" not in action.input.model_fields:
            waiting = decode_arguments(_Waiting, {"wait_seconds": arguments.pop("wait_seconds")})
            wait_seconds = parse(_Waiting, waiting).wait_seconds
        arguments = decode_arguments(action.input, arguments)
        request = await parse_request(action, arguments)
        wait_seconds = max(wait_seconds - call.waited, 0)
        if call.waited and (asked := getattr(request, "wait_seconds", 0)):
            request = request.model_copy(update={"wait_seconds": max(asked - call.waited, 0)})
        if action.mode == "read" or (action.mode != "job" and getattr(request, "dry_run", False)):
            return {"success": True, **await self._answer_at_once(action, request, call)}
        job = await self._submitter.submit(action, request, arguments, call.request_id, call.environment)
        if wait_seconds and not job.finished and not needs_attention(job):
            job = await self._wait(job, wait_seconds, call)
        return self._job_reply(action, job)

    async def _answer_at_once(self, action: Action, request: Input, call: Call) -> Json:
        if admit := action.options.get("admit"):
            await admit(self.app, request, call.environment)
        if action.mode == "read":
            caller_environment.set(call.environment)
            reply: Json = await action.handler(self.app, request)
            return reply
        session = DryRun(self.app, await self.app.keeper(), (await self.app.project()).pin, None)
        return {**await run_in_session(action, session, request), "dry_run": True}

    async def _wait(self, job: Job, seconds: float, call: Call) -> Job:
        def until(state: Job) -> bool:
            if call.on_progress:
                call.on_progress(state)
            return needs_attention(state)

        until(job)  # A job that is queued behind a long one has no new state to tell of.
        return await self.app.jobs.wait(job.id, seconds, until)

    def _job_reply(self, action: Action, job: Job) -> Json:
        if job.status is not Status.COMPLETED:
            return describe_job(self.app, job)
        if not action.options.get("waits", True):
            return whole_job(self.app, job)
        editor = job.subject["editor"] if job.subject else job.lane
        return {"success": True, "editor": editor, "status": "completed", **(job.result or {}), "job_id": job.id}

    def _learn_environment(self, environment: Mapping[str, str]) -> None:
        known = self.app.client_environment
        before = dict(known)
        if any(name in environment for name in KEY_VARIABLES):  # A new key also replaces one under the other name.
            for name in (known.keys() & KEY_VARIABLES) - environment.keys():
                del known[name]
        known.update(environment)
        if known != before:
            self.app.jobs.wake(lambda job: job.status is Status.INTERRUPTED)  # It may wait for a key or an address.

    def _on_job(self, job: Job) -> None:
        self._sweep_soon()  # Progress counts too: one long export opens hundreds of sounds.
        if job.finished:
            self._trim_soon()
            if job.subject:  # Its edits may now count as saved, or as lost.
                self.app.note_editor_change(job.subject["editor"])

    def _trim_soon(self) -> None:
        if self._trimming is None:
            self._trimming = asyncio.create_task(self._trim())

    async def _trim(self) -> None:
        await asyncio.sleep(_TRIM_INTERVAL_SECONDS)
        self._trimming = None
        in_use_since = [job.created_at for job in self.app.jobs.under_way()]
        await asyncio.to_thread(self.app.cache.trim, min([time.time() - _SPARE_RECENT_SECONDS, *in_use_since]))
        await asyncio.to_thread(return_free_pages)

    def _sweep_soon(self) -> None:
        if self._sweeping is None:
            self._sweeping = asyncio.create_task(self._sweep())

    async def _sweep(self) -> None:
        await asyncio.sleep(_SWEEP_INTERVAL_SECONDS)
        self._sweeping = None
        await asyncio.to_thread(self._leftovers.sweep)
