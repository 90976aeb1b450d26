"""Answers tool calls. Every interface (MCP, CLI, browser) ends up here."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson
from pydantic import BaseModel, Field

from ymm4d.actions.catalogue import Action, address, find, parse_request
from ymm4d.calls.inputs import Input, ProjectPath, decode_arguments, parse
from ymm4d.calls.long_replies import fit
from ymm4d.calls.replies import MAX_REPLY_CHARACTERS
from ymm4d.config import Config
from ymm4d.dispatch.execution import ActionExecutor, run_in_session
from ymm4d.dispatch.submission import Submission, Submitter
from ymm4d.errors import explain
from ymm4d.home import Home
from ymm4d.jobs.job import Job, Status, needs_attention
from ymm4d.media.leftovers import Leftovers
from ymm4d.projects.app import App, Target, caller_environment
from ymm4d.projects.describing import describe_job, whole_job
from ymm4d.projects.lanes import editor_of, project_path_of
from ymm4d.projects.session import DryRun
from ymm4d.protocol import CHOOSING_ACTIONS, KEY_VARIABLES, OWN_PROJECT_FIELD
from ymm4d.storage.database import Database
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Pin
from ymm4d.tuning import return_free_pages

DEFAULT_WAIT_SECONDS = 40  # Claude Desktop gives up on a call after 60.
_TRIM_INTERVAL_SECONDS = 30
_SWEEP_INTERVAL_SECONDS = 0.25  # Mixing short voices leaves about a hundred filter graphs a second.
_SPARE_RECENT_SECONDS = 60  # A client has yet to read the files that the latest replies name.


log = logging.getLogger(__name__)


class OwnProject(BaseModel, frozen=True):
    """What a client's calls mean when they name no project. The daemon sets it, and the client sends it back."""

    path: str | None = None
    since: float = 0  # A Save As after this time takes the client along.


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
    own_project: OwnProject | None = None  # None: a client that always means the current project.


class _Waiting(Input):
    wait_seconds: float = Field(ge=0, le=3600)


class _Naming(Input):
    project: ProjectPath | None = None


class Service:
    def __init__(self, app: App, database: Database) -> None:
        self.app = app
        self._database = database
        self._submitter = Submitter()
        self._trimming: asyncio.Task[None] | None = None
        self._leftovers = Leftovers()
        self._sweeping: asyncio.Task[None] | None = None

    @classmethod
    async def start(cls, home: Home, config: Config) -> Service:
        home.create()
        database = await Database.open(home.database, home.backups)
        app = App(home, config, database)
        service = cls(app, database)
        await app.projects.start()
        app.jobs.listeners.append(service._on_job)
        await app.jobs.start(ActionExecutor(app))
        return service

    async def stop(self) -> None:
        """Unfinished jobs stay stored, and continue at the next start."""
        await self.app.jobs.stop()
        for chore in filter(None, (self._trimming, self._sweeping)):
            chore.cancel()
        await self.app.projects.stop()
        await self._database.close()

    async def call(self, call: Call) -> Json:
        """Never raises: a failure is a reply too. Cancelling it does not cancel a job."""
        target, began = Target(), time.time()
        try:
            self._learn_environment(call.environment)
            reply = await self._answer(call, target, began)
            if call.own_project and call.own_project.path is None and OWN_PROJECT_FIELD not in reply:
                reply = reply | await self._first_project(target, began)
        except Exception as error:
            failure = explain(error)
            if failure.code == "INTERNAL_ERROR":
                log.exception("A call to %s failed", call.tool)
            reply = failure.to_result()
        self._say_which_project(reply, target)
        self._trim_soon()
        self._sweep_soon()
        if call.whole or len(orjson.dumps(reply)) < MAX_REPLY_CHARACTERS:
            return reply
        return await asyncio.to_thread(fit, self.app.cache, reply)

    async def _first_project(self, target: Target, began: float) -> Json:
        """The first open project that a client works on becomes its own."""
        if target.pin is None or target.pin.path is None or target.is_only_read:
            return {}
        await self.app.projects.records.update(target.pin.path, editor=target.pin.editor)
        return {OWN_PROJECT_FIELD: {"path": target.pin.path, "since": began}}

    def _say_which_project(self, reply: Json, target: Target) -> None:
        pin = target.pin
        if not reply.get("editor"):
            reply["editor"] = pin.editor if pin else self.app.projects.editor_name
        if pin:
            reply.setdefault("projectPath", pin.path)
        if target.is_only_read:
            reply["isOpen"] = False

    async def _answer(self, call: Call, target: Target, began: float) -> Json:
        name, arguments = address(call.tool, call.arguments)
        action, app = await find(name), self.app.about(target)
        await self._aim(target, action, arguments, call.own_project)
        asked_to_wait = "wait_seconds" in arguments
        wait_seconds: float = DEFAULT_WAIT_SECONDS if action.options.get("waits", True) else 0
        if asked_to_wait and "wait_seconds" not in action.input.model_fields:
            waiting = decode_arguments(_Waiting, {"wait_seconds": arguments.pop("wait_seconds")})
            wait_seconds = parse(_Waiting, waiting).wait_seconds
        arguments = decode_arguments(action.input, arguments)
        request = await parse_request(action, arguments)
        if named := getattr(request, "named_project", None):  # A marker plan can name its project itself.
            target.path, target.named = named, True
        wait_seconds = max(wait_seconds - call.waited, 0)
        if call.waited and (asked := getattr(request, "wait_seconds", 0)):
            request = request.model_copy(update={"wait_seconds": max(asked - call.waited, 0)})
        dry_run = getattr(request, "dry_run", False)
        if action.mode == "read" or (action.mode != "job" and dry_run):
            return {"success": True, **await self._answer_at_once(app, action, request, call)}
        submission = Submission(app, action, request, arguments, call.request_id, call.environment)
        job, replayed = await self._submitter.submit(submission)
        job = await self._wait(job, wait_seconds, call, even_if_long=asked_to_wait)
        reply = self._job_reply(action, job) | ({"replayed": True} if replayed else {})
        is_alive = job.status not in (Status.FAILED, Status.CANCELLED)
        if call.own_project and name in CHOOSING_ACTIONS and is_alive and not dry_run and reply["projectPath"]:
            reply[OWN_PROJECT_FIELD] = {"path": reply["projectPath"], "since": began}
        return reply

    async def _aim(self, target: Target, action: Action, arguments: Json, own: OwnProject | None) -> None:
        """Points `target` at the project that the call means, and takes `project` out of the arguments."""
        given = arguments.get("project") if "project" in action.input.model_fields else arguments.pop("project", None)
        if named := parse(_Naming, {"project": given}).project:
            target.path, target.named = named, True
            if action.name in ("control/open", "control/new"):
                arguments.setdefault("path", str(named))
        elif own and own.path:
            target.path = await self.app.projects.latest_path(Path(own.path), own.since)

    async def _answer_at_once(self, app: App, action: Action, request: Input, call: Call) -> Json:
        if admit := action.options.get("admit"):
            await admit(app, request, call.environment)
        if action.mode == "read":
            caller_environment.set(call.environment)
            reply: Json = await action.handler(app, request)
            return reply
        session = DryRun(app, await app.tracker(for_work=True), (await app.project()).pin, None)
        return {**await run_in_session(action, session, request), "dry_run": True}

    async def _wait(self, job: Job, seconds: float, call: Call, *, even_if_long: bool) -> Job:
        """Unless it asked to wait, a caller hears at once that its job is behind an export."""

        def until(state: Job) -> bool:
            if call.on_progress:
                call.on_progress(state)
            return needs_attention(state) or (not even_if_long and self.app.jobs.queue.waits_long(state))

        # A job that is queued behind a long one has no new state to tell of, so the present one is looked at too.
        return job if not seconds or job.finished or until(job) else await self.app.jobs.wait(job.id, seconds, until)

    def _job_reply(self, action: Action, job: Job) -> Json:
        waits = action.options.get("waits", True)
        about = {"editor": editor_of(job), **({"projectPath": path} if (path := project_path_of(job)) else {})}
        if waits and job.status is Status.FAILED:
            return {**(job.error or {}), "success": False, **about, "status": "failed", "job_id": job.id}
        if job.status is not Status.COMPLETED:
            return describe_job(self.app, job)
        if not waits:
            return whole_job(self.app, job)
        return {"success": True, **about, "status": "completed", **(job.result or {}), "job_id": job.id}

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
            if job.subject:
                self.app.projects.note_job_ended(Pin(**job.subject))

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
