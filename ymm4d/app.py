"""The daemon's parts, as handlers see them."""

from __future__ import annotations

import asyncio
import importlib
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from pathlib import Path

from ymm4d.config import Config
from ymm4d.editors.port import Editor, EditorContext, ProjectState
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.home import Home
from ymm4d.jobs.runner import Runner
from ymm4d.jobs.store import JobStore
from ymm4d.projects.keeper import Keeper
from ymm4d.projects.ledger import Ledger
from ymm4d.projects.watcher import watch
from ymm4d.storage.cache import Cache
from ymm4d.storage.database import Database
from ymm4d.storage.documents import Documents
from ymm4d.timeline.snapshot import Snapshot

# Loaded on first use, so that an editor costs nothing to those who use the other.
_EDITORS = {"file": ("ymm4d.editors.file.editor", "FileEditor"), "ymm4": ("ymm4d.editors.ymm4.editor", "Ymm4Editor")}
_CHOSEN_EDITOR = ("", "daemon", "editor")

# What the client whose call is being answered forwards of its own environment. Not for jobs, which outlive it.
caller_environment: ContextVar[Mapping[str, str]] = ContextVar("caller_environment")


class App:
    def __init__(self, home: Home, config: Config, database: Database) -> None:
        self.home = home
        self.config = config
        self.cache = Cache(home.cache, config.cache.max_megabytes * 2**20)
        self.documents = Documents(database)
        self.ledger = Ledger(database)
        self.jobs = Runner(JobStore(database), config.jobs.max_backlog, config.jobs.max_parallel)
        # The latest of each variable that a client forwarded. It holds the Gemini key, so it is never stored.
        self.client_environment: dict[str, str] = {}
        # Each is called whenever an editor's project or timeline changes.
        self.editor_listeners: list[Callable[[], None]] = []
        self.editor_name: str = config.editor
        self._keepers: dict[str, Keeper] = {}
        self._changed = {name: asyncio.Event() for name in _EDITORS}
        self._watchers: list[asyncio.Task[None]] = []
        self._starting_editor = asyncio.Lock()

    async def restore_editor_choice(self) -> None:
        choice = await self.documents.get(*_CHOSEN_EDITOR)
        # A default that was changed since is the newer wish.
        if choice and choice["default"] == self.config.editor:
            self.editor_name = choice["editor"]

    async def choose_editor(self, name: str) -> None:
        if name != self.editor_name:
            await self.documents.put(*_CHOSEN_EDITOR, {"version": 1, "editor": name, "default": self.config.editor})
            self.editor_name = name
            self.note_editor_change(name)

    async def keeper(self, name: str | None = None) -> Keeper:
        name = name or self.editor_name
        if name not in self._keepers:
            await asyncio.shield(self._start_editor(name))
        return self._keepers[name]

    async def editor(self, name: str | None = None) -> Editor:
        """The editor in use, or the one named."""
        return (await self.keeper(name)).editor

    async def project(self) -> ProjectState:
        state = await (await self.editor()).status()
        if state is None:
            raise Ymm4dError(
                "NO_TIMELINE", f"No project is open in the {self.editor_name} editor. Use control/open or control/new."
            )
        return state

    async def snapshot(self) -> Snapshot:
        """The open timeline, for plain reads. Jobs use their `Session`."""
        return await (await self.keeper()).snapshot()

    def note_editor_change(self, name: str) -> None:
        self._changed[name].set()
        for notify in self.editor_listeners:
            notify()

    async def close_editors(self) -> None:
        for watcher in self._watchers:
            watcher.cancel()
        await asyncio.gather(*self._watchers, return_exceptions=True)
        for keeper in self._keepers.values():
            await keeper.editor.close()

    async def _is_open_in_ymm4(self, path: Path) -> bool:
        if not self.home.plugin_connection.exists():
            return False
        try:
            state = await (await self.editor("ymm4")).status()
        except Interruption as away:
            if away.code == "YMM4_NOT_RUNNING":
                return False
            # A failure, since nothing that YMM4 does would wake a job of the file editor.
            message = f"YMM4 cannot tell whether it has {path} open, so nothing was written. {away.message}"
            raise away.as_failure(message) from None
        return state is not None and state.pin.is_at(path)

    async def _start_editor(self, name: str) -> None:
        async with self._starting_editor:
            if name in self._keepers:
                return
            module, class_name = _EDITORS[name]
            context = EditorContext(
                self.home,
                self.config,
                self.cache,
                self.client_environment,
                lambda: self.note_editor_change(name),
                self._is_open_in_ymm4,
            )
            editor: Editor = getattr(await asyncio.to_thread(importlib.import_module, module), class_name)(context)
            await editor.start()
            self._keepers[name] = keeper = Keeper(editor, self.ledger, self.jobs.unfinished)
            self._watchers.append(asyncio.create_task(watch(keeper, self.jobs, self._changed[name])))
            self._changed[name].set()
