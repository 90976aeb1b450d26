"""Putting back finished edits that were lost with the editor."""

import asyncio
from functools import partial
from pathlib import Path

from ymm4d.editors.file.variants import write_with_timeline
from ymm4d.projects.app import App
from ymm4d.projects.session import Session
from ymm4d.projects.tracker import Losses
from ymm4d.timeline.items import Json


async def recover_lost_edits(session: Session, *, discard: bool) -> Json:
    """Puts them back or gives them up, and says which. Jobs that wait for that then go on.

    Whatever is not put back is backed up first.
    """
    app, tracker = session.app, session.tracker
    found = await tracker.losses(await session.state())
    job_ids = tracker.finished_losers(found)
    # Journalled first: after a crash half-way, a second try finds only what is still missing.
    reply = await session.job.step("found", partial(_report, app, job_ids, found, discard))
    if discard:
        await app.ledger.give_up_jobs(job_ids)
        tracker.forget_losses()
    else:
        for losses in found:
            await _put_back_there(session, losses)
    app.jobs.wake(lambda job: job.scope == session.pin.key)
    return reply


async def _report(app: App, job_ids: list[str], found: list[Losses], discard: bool) -> Json:
    reports = [] if discard else [losses.report() for losses in found]
    listed = {name: [row for each in reports for row in each[name]] for name in ("put_back", "conflicts")}
    dropped = [await asyncio.to_thread(_back_up, app, each) for each in found if discard or each.replay.conflicts]
    return {"job_ids": job_ids, **listed, **({"dropped": dropped} if dropped else {})}


def _back_up(app: App, losses: Losses) -> Json:
    """Writes a project in which that timeline has all its lost edits, and names it. Blocks."""
    timeline = losses.replay.all_on(losses.snapshot)
    project = Path(timeline.pin.path or "untitled.ymmp")
    saved = project if timeline.pin.path else None
    backup = app.projects.backups.keep_written(
        project, lambda copy: write_with_timeline(saved, timeline, copy, app.cache)
    )
    return {"projectPath": timeline.pin.path, "timeline_id": timeline.pin.timeline_id, "backup_path": str(backup)}


async def _put_back_there(session: Session, losses: Losses) -> None:
    """An editor commits to its selected timeline only."""
    timeline_id = losses.snapshot.pin.timeline_id
    if timeline_id == session.pin.timeline_id:
        await session.tracker.put_back(losses)
        return
    await session.workspace.select_timeline(timeline_id, losses.snapshot.epoch)
    try:
        await session.tracker.put_back(losses)
    finally:
        await session.workspace.select_timeline(session.pin.timeline_id, losses.snapshot.epoch)
