"""`file-editor/` in the home, which has a folder for each open project. Everything here blocks.

A folder outlives its project while an export still renders a state of it.
"""

import logging
import secrets
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import TypedDict
from weakref import WeakValueDictionary

import orjson

from ymm4d.editors.file.document import Document
from ymm4d.editors.file.project import LOG, ORIGINAL, Project
from ymm4d.editors.port import Character, EditorContext
from ymm4d.editors.timelines import invented_ids
from ymm4d.errors import Ymm4dError
from ymm4d.faults import fault_point
from ymm4d.files import aside_path, write_atomically
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import canonical_path

_CURRENT, _CLOSED, _FROZEN = "current", "closed", "frozen-"
_UNREADABLE = (OSError, LookupError, ValueError, Ymm4dError)

log = logging.getLogger(__name__)


class _FrozenNote(TypedDict):
    """What is stored of a state that an export renders."""

    log_size: int
    characters: list[Json]  # The fields of each `Character`.


class ProjectFolders:
    def __init__(self, context: EditorContext) -> None:
        self._home, self._cache = context.home, context.cache
        self._root = context.home.file_editor
        self._removing = threading.Lock()
        # By path and digest. A file that was read and is then opened keeps its epoch, and so its item ids.
        self._epochs_read: dict[tuple[str, str], str] = {}
        self._documents: WeakValueDictionary[tuple[str, frozenset[str]], Document] = WeakValueDictionary()

    def restore(self) -> list[Project]:
        """The projects that were open. Of two at one path, which a kill can leave, the one last written to."""
        folders = [each for each in self._root.glob("*") if each.is_dir()]
        whole = [each for each in folders if (each / LOG).exists() and (each / ORIGINAL).exists()]
        projects: dict[str, Project] = {}
        for folder in sorted(whole, key=lambda each: (each / LOG).stat().st_mtime_ns):
            if not (folder / _CLOSED).exists() and (project := self._restored(folder)):
                if older := projects.get(canonical_path(project.path)):
                    self._keep_for_recovery(older.folder)
                    self.close(older)
                projects[canonical_path(project.path)] = project
        for folder in folders:
            if folder not in whole:
                self._keep_for_recovery(folder)
                shutil.rmtree(folder, ignore_errors=True)
            self._remove_if_unused(folder)
        return list(projects.values())

    def read(self, path: Path) -> Project:
        """A project that is not open, for reading only."""

        def epoch_for(digest: str) -> str:
            return self._epochs_read.setdefault((canonical_path(path), digest), secrets.token_hex(8))

        return Project.open(path, None, self._cache, self._document_for, epoch_for)

    def open(self, path: Path, replacing: Project | None) -> Project:
        def epoch_for(digest: str) -> str:
            return self._epochs_read.pop((canonical_path(path), digest), secrets.token_hex(8))

        folder = self._root / secrets.token_hex(8)
        try:
            project = Project.open(path, folder, self._cache, self._document_for, epoch_for)
            fault_point("file.open.copied")
            if replacing:
                if self.current() == replacing.folder.name:
                    self.make_current(project)
                self.close(replacing)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return project

    def rebuild(self, project: Project) -> Project:
        """Stores anew, from memory, a project whose folder someone has deleted. Only its undo steps are lost."""
        self._root.mkdir(parents=True, exist_ok=True)
        copy = aside_path(self._root / project.path.name, project.folder.name)
        try:
            project.write_to(copy)
            rebuilt = self.open(copy, project)
        finally:
            copy.unlink(missing_ok=True)
        rebuilt.stand_for(project)
        return rebuilt

    def close(self, project: Project) -> None:
        with suppress(FileNotFoundError):
            write_atomically(project.folder / _CLOSED, b"")
        self._remove_if_unused(project.folder)

    def current(self) -> str:
        """The name of the current project's folder, or nothing if that is not known."""
        try:
            return (self._root / _CURRENT).read_text(encoding="utf-8").strip()
        except (OSError, ValueError):
            return ""

    def make_current(self, project: Project) -> None:
        write_atomically(self._root / _CURRENT, project.folder.name.encode("utf-8"))

    def freeze(self, name: str, project: Project, characters: dict[str, Character]) -> None:
        """Keeps the present state under that name. The log only grows, so its size stands for the whole state."""
        self.thaw(name)
        note = _FrozenNote(log_size=project.log_size, characters=[vars(each) for each in characters.values()])
        write_atomically(project.folder / f"{_FROZEN}{name}", orjson.dumps(note))

    def restore_frozen(self, name: str) -> tuple[Project, dict[str, Character]] | None:
        for path in self._root.glob(f"*/{_FROZEN}{name}"):
            try:
                note: _FrozenNote = orjson.loads(path.read_bytes())
                project = Project.restore_frozen(path.parent, note["log_size"], self._cache, invented_ids(self._home))
                return project, {each["name"]: Character(**each) for each in note["characters"]}
            except _UNREADABLE:
                log.exception("%s cannot be restored", path)
        return None

    def thaw(self, name: str) -> None:
        for path in list(self._root.glob(f"*/{_FROZEN}{name}")):
            path.unlink()
            self._remove_if_unused(path.parent)

    def _document_for(self, text: bytes, path: Path, digest: str) -> Document:
        """A document never changes, so one that is still in memory serves any file of that content, such as a copy."""
        ids = invented_ids(self._home)
        document = self._documents[digest, ids] = self._documents.get((digest, ids)) or Document(text, path, ids)
        return document

    def _restored(self, folder: Path) -> Project | None:
        try:
            return Project.restore(folder, self._cache, invented_ids(self._home))
        except _UNREADABLE:
            log.exception("The project in %s cannot be restored. The next start tries again.", folder)
            self._keep_for_recovery(folder)
            return None

    def _keep_for_recovery(self, folder: Path) -> None:
        """Copies a folder whose log has more than the record of the opening to the backups."""
        with suppress(OSError):
            if (folder / LOG).read_bytes().count(b"\n") > 1:
                shutil.copytree(folder, self._home.backups / f"file-editor-{folder.name}", dirs_exist_ok=True)

    def _remove_if_unused(self, folder: Path) -> None:
        with self._removing:
            if (folder / _CLOSED).exists() and not any(folder.glob(f"{_FROZEN}*")):
                # On Windows a renderer may still hold a file. Without its log, the rest goes at the next start.
                with suppress(OSError):
                    (folder / LOG).unlink(missing_ok=True)
                    shutil.rmtree(folder)
