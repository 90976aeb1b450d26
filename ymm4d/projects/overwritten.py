"""Keeps the unsaved edits of a project whose file a person has replaced with YMM4's Save As."""

import asyncio
import logging
import shutil
from pathlib import Path

from ymm4d.editors.port import WritesCopies
from ymm4d.errors import Ymm4dError
from ymm4d.files import backup_path
from ymm4d.projects.backups import Backups
from ymm4d.projects.records import PathRecords
from ymm4d.projects.tracker import ProjectTracker
from ymm4d.timeline.items import Json

log = logging.getLogger(__name__)


async def close_overwritten(
    tracker: ProjectTracker, path: Path, backups: Backups, records: PathRecords, folder: Path
) -> None:
    """Backs up and closes the project that the tracker holds at `path`, if it has unsaved edits.

    Calls for that path go to YMM4 from now on, and would never reach them. `folder` takes a passing copy.
    """
    workspace = tracker.workspace
    async with tracker.committing:
        state = await workspace.status()
        if not (state and state.unsaved and isinstance(workspace, WritesCopies) and await workspace.is_outdated()):
            return
        try:
            copy = await asyncio.to_thread(backup_path, Path("discarded.ymmp"), folder)
            await workspace.write_copy(copy)
            kept = await asyncio.to_thread(backups.keep_written, path, lambda to: shutil.copyfile(copy, to))
            await asyncio.to_thread(copy.unlink)
        except (Ymm4dError, OSError) as error:
            log.warning("The unsaved edits of %s stay open, since they could not be backed up: %s", path, error)
            return
        await records.update(path, dropped=str(kept))
        await tracker.note_saves(state)
        await workspace.close_project()
        await tracker.give_up(state.epoch, state.counter)


async def overwritten_edits(records: PathRecords, path: Path | str | None) -> Json:
    """Names that backup for a reply, if there is one."""
    backup = path and (await records.get(path)).dropped
    return {"dropped": [{"projectPath": str(path), "backup_path": backup}]} if backup else {}
