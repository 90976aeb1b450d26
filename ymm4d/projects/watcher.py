"""Reacts to an editor's changes: wakes the jobs that wait for it, and keeps the ledger up to date."""

import asyncio
import logging
from contextlib import suppress

from ymm4d.errors import Ymm4dError
from ymm4d.jobs.runner import Runner
from ymm4d.projects.keeper import Keeper

# Changes come in bursts, and the ledger only has to be right by the next crash.
_SETTLE_SECONDS = 0.1

log = logging.getLogger(__name__)


async def watch(keeper: Keeper, runner: Runner, changed: asyncio.Event) -> None:
    while True:
        await changed.wait()
        changed.clear()
        try:
            with suppress(Ymm4dError):  # The editor is away, and will say when it is back.
                await _look(keeper, runner)
        except Exception:
            log.exception("Following the %s editor failed", keeper.editor.name)
        await asyncio.sleep(_SETTLE_SECONDS)


async def _look(keeper: Keeper, runner: Runner) -> None:
    state = await keeper.editor.status()
    if state is None:
        return
    runner.wake(lambda job: job.lane is not None and job.scope == state.pin.key)
    await keeper.losses(state)
    await keeper.audit(state)
    await keeper.note_saves(state)
