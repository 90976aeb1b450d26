"""The editors and their open projects, and which of them a call means."""

from __future__ import annotations

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, cast
from weakref import WeakValueDictionary

from ymm4d.config import Config
from ymm4d.editors.kinds import FILE, KINDS, YMM4
from ymm4d.editors.port import Editor, EditorContext, ProjectState, Workspace
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.home import Home
from ymm4d.jobs.job import Job
from ymm4d.jobs.runner import Runner
from ymm4d.messages import Message
from ymm4d.projects.backups import Backups
from ymm4d.projects.belongings import Belongings
from ymm4d.projects.lanes import project_path_of
from ymm4d.projects.last_seen import file_identity
from ymm4d.projects.ledger import Ledger
from ymm4d.projects.originals import renamed_in_folder
from ymm4d.projects.overwritten import close_overwritten
from ymm4d.projects.recognition import Recogniser, pins_of
from ymm4d.projects.records import PathRecords
from ymm4d.projects.tracker import ProjectTracker
from ymm4d.projects.watcher import Watcher
from ymm4d.storage.cache import Cache
from ymm4d.storage.documents import Documents
from ymm4d.timeline.snapshot import Pin, canonical_path

if TYPE_CHECKING:
    from ymm4d.editors.file.editor import FileEditor

_CHOSEN_EDITOR = ("", "daemon", "editor")
MOST_IDLE_PROJECTS = 12  # Saved ones without jobs. Each holds memory, and makes the daemon start later.


class Projects:
    def __init__(
        self,
        home: Home,
        config: Config,
        cache: Cache,
        client_environment: Mapping[str, str],
        documents: Documents,
        ledger: Ledger,
        jobs: Runner,
    ) -> None:
        self.editor_name: str = config.editor  # The editor in use.
        self.listeners: list[Callable[[], None]] = []  # Each is called whenever a project or timeline changes.
        self.records = PathRecords(documents)
        self.backups = Backups(home, config)
        self.belongings = Belongings(documents, ledger, jobs, self.backups, self.records)
        self.recogniser = Recogniser(home, config, documents, self.records, self.belongings, self._is_open)
        self._context = EditorContext(home, config, cache, client_environment, self.note_change, self._is_open_in_ymm4)
        self._documents, self._ledger, self._jobs = documents, ledger, jobs
        self._watcher = Watcher(jobs)
        self._last_read: ProjectTracker | None = None
        self._editors: dict[str, Editor] = {}
        self._trackers: WeakValueDictionary[Workspace, ProjectTracker] = WeakValueDictionary()
        self._holding: list[ProjectTracker | None] = []
        self._starting_editor = asyncio.Lock()
        self._loading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._chosen_at = 0.0

    async def start(self) -> None:
        choice = await self._documents.get(*_CHOSEN_EDITOR)
        # A default that was changed since is the newer wish.
        if choice and choice["default"] == self._context.config.editor:
            self.editor_name = choice["editor"]

    async def stop(self) -> None:
        await self._watcher.stop()
        for tracker in list(self._trackers.values()):
            await tracker.finish_recognising()
        for editor in self._editors.values():
            await editor.close()

    async def editor(self, name: str | None = None) -> Editor:
        """The editor in use, or the one named."""
        name = name or self.editor_name
        if name not in self._editors:
            await asyncio.shield(self._start_editor(name))
        return self._editors[name]

    async def tracker(self, editor_name: str | None = None, path: Path | str | None = None) -> ProjectTracker:
        """The tracker of the workspace that holds that project or would open it, by default the current one."""
        return self.tracker_of((await self.editor(editor_name)).workspace_for(Path(path) if path else None))

    def tracker_of(self, workspace: Workspace) -> ProjectTracker:
        if (tracker := self._trackers.get(workspace)) is None:
            tracker = self._new_tracker(workspace)
            self._trackers[workspace] = tracker
        # Trackers live as long as someone uses them or their workspace holds a project.
        self._holding = [self._trackers.get(each) for editor in self._editors.values() for each in editor.workspaces()]
        return tracker

    def loading(self, path: Path) -> asyncio.Lock:
        """The lock that is held while a workspace takes up that path, so that no file is open twice."""
        return self._loading[canonical_path(path)]

    async def editor_for(self, path: Path) -> Editor:
        """A project stays with the editor that last had it, unless a person has since opened it in YMM4."""
        if await (await self.editor(FILE.name)).workspace_for(path).is_outdated():
            await asyncio.shield(self._follow_saves_as())  # One of them may have replaced the file.
        name = (await self.records.get(path)).editor or self.editor_name
        if KINDS[name].holds_several and not KINDS[self.editor_name].holds_several:
            held = await (await self.editor(name)).workspace_for(path).status()
            if held is None or (not held.unsaved and await self._is_open_in_ymm4(path, or_may_be=True)):
                name = self.editor_name
        return await self.editor(name)

    async def latest_path(self, path: Path, since: float) -> Path:
        """Where the project that was at `path` at that time is now, after any Save As or move."""
        await asyncio.shield(self._follow_saves_as())
        return await self.records.latest_path(path, since)

    async def find_open(self, path: Path) -> ProjectTracker | None:
        """The tracker of that project if it is open, under this or a name that it has lost."""
        editor = await self.editor_for(path)
        await self.follow_moves(editor, path)
        tracker = self.tracker_of(editor.workspace_for(path))
        state = await tracker.state()
        return tracker if state and state.pin.is_at(path) else None

    async def follow_moves(self, editor: Editor, path: Path) -> None:
        """Lets an open project whose file was moved to that path, or away from it, go on with its unsaved edits."""
        if not editor.holds_several:
            return
        holder = editor.workspace_for(path)
        if (state := await holder.status()) and state.unsaved and await holder.is_outdated():
            file, _ = await self.belongings.sightings.file_seen(pins_of(state))
            if file and (renamed := await asyncio.to_thread(renamed_in_folder, path, file)):
                await self._take_up_moved(editor, renamed)
        await self._take_up_moved(editor, path)

    async def _take_up_moved(self, editor: Editor, path: Path) -> None:
        if editor.workspace_for(path) in editor.workspaces():
            return
        async with self.loading(path):
            file = await asyncio.to_thread(file_identity, path)
            for tracker in map(self.tracker_of, editor.workspaces() if file else ()):
                state = await tracker.state()
                if state and file == (await self.belongings.sightings.file_seen(pins_of(state)))[0]:
                    is_moved = file != await asyncio.to_thread(file_identity, Path(state.pin.path or ""))
                    if is_moved and editor.workspace_for(path) not in editor.workspaces():
                        async with tracker.committing:
                            await tracker.workspace.move_to(path)
                        await tracker.state()

    async def open_for_work(self, path: Path) -> ProjectTracker:
        """The file editor opens a project for whoever names it. YMM4 would have to close another, so it refuses."""
        if tracker := await self.find_open(path):
            return tracker
        editor = await self.editor_for(path)
        if not editor.holds_several:
            raise not_open(path, await editor.workspace_for(path).status())
        await asyncio.to_thread(require_file, path)
        async with self.loading(path):
            workspace = editor.workspace_for(path)
            if await workspace.status() is None:
                await asyncio.shield(workspace.open_project(path))
        tracker = self.tracker_of(workspace)
        await self.close_idle(editor, but=tracker)
        return tracker

    async def read_saved(self, path: Path) -> ProjectTracker:
        """A project as it is on disk, for reading only. No editor opens it."""
        await asyncio.to_thread(require_file, path)
        workspace = await cast("FileEditor", await self.editor(FILE.name)).read(path)
        if self._last_read is None or self._last_read.workspace is not workspace:
            self._last_read = self._new_tracker(workspace, is_open=False)
        return self._last_read

    async def refreshed(self, tracker: ProjectTracker) -> ProjectTracker:
        """With no unsaved edits and no jobs, the file is the project, so one that has changed is read again."""
        workspace = tracker.workspace
        if await workspace.is_outdated() and (state := await workspace.status()) and state.pin.path:
            path = Path(state.pin.path)
            async with self.loading(path), tracker.committing:
                if await workspace.status() == state and await self._is_idle(tracker):
                    await tracker.note_saves(state)
                    await asyncio.shield(workspace.open_project(path))
        return tracker

    async def choose(self, tracker: ProjectTracker, asked_at: float) -> None:
        """Makes a project the current one, and its editor the one in use, unless another was asked for later."""
        name = tracker.workspace.name
        if asked_at >= self._chosen_at:
            self._chosen_at = asked_at
            await (await self.editor(name)).make_current(tracker.workspace)
            if name != self.editor_name:
                choice = {"version": 1, "editor": name, "default": self._context.config.editor}
                await self._documents.put(*_CHOSEN_EDITOR, choice)
                self.editor_name = name
            self.note_change(tracker.workspace)

    async def close_idle(self, editor: Editor, but: ProjectTracker) -> None:
        """Closes the saved projects that were used longest ago. A call that names one opens it again."""
        others = set(editor.workspaces()) - {but.workspace, editor.workspace_for(None)}
        idle = [tracker for tracker in map(self.tracker_of, others) if await self._is_idle(tracker)]
        for tracker in sorted(idle, key=lambda each: -each.used_at)[MOST_IDLE_PROJECTS:]:
            async with tracker.committing:
                if (state := await tracker.workspace.status()) and await self._is_idle(tracker):
                    await tracker.note_saves(state)
                    await tracker.workspace.close_project()

    async def open_projects(self, editor: Editor) -> list[ProjectState]:
        """The open projects of that editor and of the file editor, which always answers."""
        editors = dict.fromkeys([editor, await self.editor(FILE.name)])
        states = [await workspace.status() for editor in editors for workspace in editor.workspaces()]
        return [state for state in states if state]

    def jobs_of(self, pin: Pin, *, but_renders: bool = False) -> list[Job]:
        """The unfinished jobs that are pinned to any timeline of that project, in its editor."""
        return [
            job
            for job in self._jobs.unfinished.values()
            if job.subject
            and (job.subject["editor"], project_path_of(job)) == (pin.editor, pin.path)
            and (job.lane == pin.editor or not but_renders)
        ]

    def note_change(self, workspace: Workspace) -> None:
        self._watcher.note_change(self.tracker_of(workspace))
        for notify in self.listeners:
            notify()

    def note_job_ended(self, pin: Pin) -> None:
        """Has that project looked at again, since the job's edits may now count as saved, or as lost."""
        if editor := self._editors.get(pin.editor):
            self.note_change(editor.workspace_for(Path(pin.path) if pin.path else None))

    def _new_tracker(self, workspace: Workspace, *, is_open: bool = True) -> ProjectTracker:
        unfinished = self._jobs.unfinished
        return ProjectTracker(
            workspace, self._ledger, unfinished, self.recogniser, self.records, self._follow_saves_as, is_open=is_open
        )

    async def _follow_saves_as(self) -> None:
        """Follows each Save As that the plugin has left a note of, whether or not YMM4 still runs."""
        if await asyncio.to_thread(lambda: any(self._context.home.saved_as.glob("*.json"))):
            await (await self.tracker(YMM4.name)).catch_up(self._make_way)

    async def _make_way(self, path: Path) -> None:
        tracker = await self.tracker(FILE.name, path)
        await close_overwritten(tracker, path, self.backups, self.records, self._context.home.backups)

    def _is_open(self, path: Path) -> bool:
        held = (tracker.path for tracker in self._holding if tracker and tracker.path)
        return os.path.normcase(path) in map(os.path.normcase, held)

    async def _is_idle(self, tracker: ProjectTracker) -> bool:
        state = await tracker.workspace.status()
        return state is not None and state.unsaved is False and not self.jobs_of(state.pin, but_renders=True)

    async def _is_open_in_ymm4(self, path: Path, or_may_be: bool = False) -> bool:
        if not self._context.home.plugin_connection.exists():
            return False
        try:
            state = await (await self.editor(YMM4.name)).workspace_for(path).status()
        except Interruption as away:
            if away.code == "YMM4_NOT_RUNNING":
                return False
            if or_may_be:
                return True
            # A failure, since nothing that YMM4 does would wake a job of the file editor.
            raise away.as_failure(Message("projects.ymm4_cannot_tell", path=path, cause=away.wording)) from None
        return state is not None and state.pin.is_at(path)

    async def _start_editor(self, name: str) -> None:
        async with self._starting_editor:
            if name not in self._editors:
                editor = await asyncio.to_thread(KINDS[name].build, self._context)
                await editor.start()
                self._editors[name] = editor
                for workspace in editor.workspaces():
                    self._watcher.note_change(self.tracker_of(workspace))


def require_file(path: Path) -> None:
    if not path.is_file():
        raise Ymm4dError(Message("FILE_NOT_FOUND.project", path=path))


def not_open(path: Path, found: ProjectState | None) -> Ymm4dError:
    """The refusal of a call for a project other than the one that was found open."""
    if found is None:
        wording = Message("PROJECT_NOT_OPEN.none", path=path)
    else:
        wording = Message(
            "PROJECT_NOT_OPEN.another" if found.pin.path else "PROJECT_NOT_OPEN.untitled",
            path=path,
            other=found.pin.path,
        )
    return Ymm4dError(wording, projectPath=str(path), open_project=found and found.pin.path)
