"""What each exported file shows of its project, so that one that is outdated can be told."""

import asyncio
import os
from pathlib import Path

from ymm4d.errors import Ymm4dError
from ymm4d.export.stage import Stage, characters_of, fingerprints_of
from ymm4d.files import file_stamp
from ymm4d.projects.session import Session
from ymm4d.storage.database import Write
from ymm4d.storage.documents import Documents, document_write
from ymm4d.timeline.items import Json, digest
from ymm4d.timeline.snapshot import Pin, Snapshot
from ymm4d.timeline.speech import spoken_lines

_ORIGIN_KIND = "exports"


async def exported_from(documents: Documents, pin: Pin, path: Path) -> Json | None:
    """`{start_frame, end_frame, speech, ...}` if that file is, unchanged, an export of this project."""
    key = _origin_key(path, await asyncio.to_thread(file_stamp, path))
    origin: Json | None = await documents.get(pin.project_key, _ORIGIN_KIND, key)
    return origin


async def check_not_outdated(session: Session, snapshot: Snapshot, path: Path) -> None:
    """Of a file that is no export of this project, nothing is known."""
    if origin := await exported_from(session.app.documents, session.pin, path):
        fingerprints = await fingerprints_of(session, snapshot, await characters_of(session))
        end = max(origin["end_frame"], snapshot.end) if origin["to_the_end"] else origin["end_frame"]
        if origin["content"] != await asyncio.to_thread(fingerprints.content, range(origin["start_frame"], end)):
            message = f"The timeline or its media changed after {path} was exported. Export it again."
            raise Ymm4dError("VIDEO_OUTDATED", message)


def speech_hash(snapshot: Snapshot, frames: range) -> str:
    return digest([line[1:] for line in spoken_lines(snapshot, frames)])


def origin_write(stage: Stage, frames: range, path: Path, stamp: list[int] | None) -> Write:
    """The record of a file that is about to be at `path`. Blocks."""
    origin = {
        "version": 1,
        "start_frame": frames.start,
        "end_frame": frames.stop,
        "to_the_end": frames.stop >= stage.snapshot.end,
        "speech": speech_hash(stage.snapshot, frames),
        "content": stage.fingerprints.content(frames),
    }
    return document_write(stage.session.pin.project_key, _ORIGIN_KIND, _origin_key(path, stamp), origin)


def _origin_key(path: Path, stamp: list[int] | None) -> str:
    """With the stamp, so that the old file's record still holds if the new one never takes its name."""
    return f"{os.path.normcase(path)}|{stamp}"
