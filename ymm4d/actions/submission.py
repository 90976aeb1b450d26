"""Turns a call into a stored job, or finds the job that already answers it."""

import asyncio
from collections.abc import Mapping

from ymm4d.actions.catalogue import Action
from ymm4d.actions.inputs import Input
from ymm4d.app import App
from ymm4d.errors import Ymm4dError
from ymm4d.jobs.job import Job, Status
from ymm4d.timeline.items import Json, digest
from ymm4d.timeline.snapshot import Pin


class Submitter:
    def __init__(self, app: App) -> None:
        self._app = app
        self._matching = asyncio.Lock()  # Two equal calls at once must not both find no earlier job.

    async def submit(
        self, action: Action, request: Input, arguments: Json, request_id: str | None, environment: Mapping[str, str]
    ) -> Job:
        if implied := action.options.get("implied"):
            added = implied(request, environment)
            request, arguments = request.model_copy(update=added), {**arguments, **added}
        key = vars(request).get("idempotency_key") if action.options.get("keyed", True) else None
        try:
            if key or action.options.get("joins"):
                # A caller that goes away must not free the lock while its job is still being stored.
                return await asyncio.shield(self._match(action, request, arguments, request_id, environment, key))
            job = await self._draft(action, request, arguments, None, None)
            return await self._admit(action, request, job, request_id, environment)
        except Ymm4dError:
            # A retry can be refused for the very thing that its first try did.
            if earlier := await self._app.jobs.for_request(request_id):
                return earlier
            raise

    async def _match(
        self,
        action: Action,
        request: Input,
        arguments: Json,
        request_id: str | None,
        environment: Mapping[str, str],
        key: str | None,
    ) -> Job:
        fingerprint = digest([action.name, request.model_dump_json()])
        async with self._matching:
            earlier = await self._app.jobs.for_request(request_id) or await self._with_key(key, fingerprint)
            if earlier is None:
                job = await self._draft(action, request, arguments, key, fingerprint)
                earlier = self._joinable(job) if action.options.get("joins") else None
                if earlier is None:
                    return await self._admit(action, request, job, request_id, environment)
            await self._app.jobs.store.join(earlier, request_id)
            return earlier

    async def _admit(
        self, action: Action, request: Input, job: Job, request_id: str | None, environment: Mapping[str, str]
    ) -> Job:
        if admit := action.options.get("admit"):
            await admit(self._app, request, environment)
        return await self._app.jobs.submit(job, request_id)

    async def _draft(
        self, action: Action, request: Input, arguments: Json, key: str | None, fingerprint: str | None
    ) -> Job:
        options = action.options
        pinned = options["pinned"](request) if "pinned" in options else action.mode != "job"
        pin = await self._pin() if pinned else None
        switches = options.get("switches", False)
        urgent = options.get("urgent", False)
        lane = pin.editor if pin and not (urgent and action.mode == "job") else None
        return Job(
            kind=action.job_kind,
            request={"action": action.name, "arguments": arguments},
            lane=(vars(request).get("editor") or self._app.editor_name) if switches else lane,
            scope=pin.key if pin else None,
            subject=vars(pin) if pin else None,
            urgent=switches or urgent,
            idempotency_key=key,
            fingerprint=fingerprint,
            timeout_seconds=vars(request).get("timeout_seconds"),
        )

    async def _pin(self) -> Pin:
        for job in self._app.jobs.unfinished.values():
            if job.lane and job.scope is None:  # The caller means the project that this job is about to open.
                raise Ymm4dError(
                    "EDIT_BUSY",
                    f"{job.id} ({job.kind}) is about to change the open project. Wait for it, then try again.",
                    retryable=True,
                    blocking_job_id=job.id,
                )
        return (await self._app.project()).pin

    async def _with_key(self, key: str | None, fingerprint: str) -> Job | None:
        stored = await self._app.jobs.store.newest_with_key(key) if key else None
        if stored is None:
            return None
        earlier = await self._app.jobs.get(stored.id)
        # One that has not landed may yet turn out to have.
        edits = [edit for edit in await self._app.ledger.of_job(earlier.id) if edit.changes]
        if earlier.status in (Status.FAILED, Status.CANCELLED) and not edits:
            return None
        if earlier.fingerprint != fingerprint:
            raise Ymm4dError(
                "IDEMPOTENCY_KEY_CONFLICT",
                f"That idempotency_key belongs to {earlier.id}, whose request was different. Use a new key.",
            )
        # An edit's scope follows save_as, which a finished job's does not.
        if edits and earlier.subject and not await self._is_open_or_none_is(edits[0].scope):
            raise Ymm4dError(
                "IDEMPOTENCY_KEY_CONFLICT",
                f"That idempotency_key belongs to {earlier.id}, which edited another project or timeline "
                f"({earlier.subject['path']}). Use a new key.",
            )
        return earlier

    async def _is_open_or_none_is(self, scope: str) -> bool:
        try:
            pin = (await self._app.project()).pin
        except Ymm4dError:
            return True
        return pin.is_project_of(scope)

    def _joinable(self, job: Job) -> Job | None:
        """Only the project's newest job: behind a later edit, the same request means something else."""
        candidates = (each for each in reversed(self._app.jobs.unfinished.values()) if each.scope == job.scope)
        if job.scope is None:
            candidates = (each for each in candidates if each.fingerprint == job.fingerprint)
        newest = next(candidates, None)
        return newest if newest and newest.fingerprint == job.fingerprint and not newest.cancel_requested else None
