"""What the home remembers about each path at which it has seen a project."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ymm4d.storage.documents import Documents

_KIND = "project"
_SUCCESSORS_KEPT = 100


@dataclass(frozen=True)
class PathRecord:
    version: int = 1
    editor: str | None = None  # The one that calls for this project go to.
    sidecar: str | None = None  # A digest of the file beside it, as it was last read or written.
    last_save: str | None = None  # The epoch and counter of the last save that was dealt with.
    dropped: str | None = None  # The backup of unsaved edits that a person's Save As replaced, until the next save.
    # When and where work on it went on after each Save As or move, oldest first.
    successors: Sequence[tuple[float, str]] = ()


class PathRecords:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._loaded: dict[str, PathRecord] = {}

    async def get(self, path: Path | str) -> PathRecord:
        key = os.path.normcase(path)
        if key not in self._loaded:
            stored = await self._documents.get("", _KIND, key)
            self._loaded.setdefault(key, PathRecord(**stored or {}))
        return self._loaded[key]

    async def update(self, path: Path | str, **fields: Any) -> None:
        old, key = await self.get(path), os.path.normcase(path)
        if (new := replace(old, **fields)) != old:
            self._loaded[key] = new
            await self._documents.put("", _KIND, key, asdict(new))

    async def note_successor(self, old: Path, new: Path, at: float) -> None:
        earlier = (await self.get(old)).successors[-_SUCCESSORS_KEPT:]
        await self.update(old, successors=[*earlier, (at, str(new))])

    async def latest_path(self, path: Path, since: float) -> Path:
        """Where the project that was at `path` at that time is now."""
        while later := [(at, new) for at, new in (await self.get(path)).successors if at > since]:
            since, path = later[0][0], Path(later[0][1])
        return path
