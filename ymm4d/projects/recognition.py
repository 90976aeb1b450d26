"""Makes a project's plans, markers and jobs follow it to a new path, and never go to one that takes its name."""

import asyncio
import logging
import os
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ymm4d.config import Config
from ymm4d.editors.port import ProjectState, SavedAs, Workspace
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.files import sidecar_path
from ymm4d.home import Home
from ymm4d.messages import Message
from ymm4d.projects import originals, sidecar
from ymm4d.projects.belongings import Belongings, neighbours_sidecar, shares_sidecar
from ymm4d.projects.carried import write_carried
from ymm4d.projects.last_seen import FileIdentity, Sighting, at, file_identity
from ymm4d.projects.records import PathRecords
from ymm4d.projects.saved_plans import PLAN_KINDS, plans_beside, take_in_plans, write_plans
from ymm4d.storage.database import StorageFailed
from ymm4d.storage.documents import Documents
from ymm4d.timeline.items import digest
from ymm4d.timeline.likeness import Marks
from ymm4d.timeline.snapshot import Pin

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Arrival:
    """A file that has just been loaded."""

    path: Path
    pins: Sequence[Pin]
    file: FileIdentity
    marks: Marks


def pins_of(state: ProjectState) -> list[Pin]:
    return [replace(state.pin, timeline_id=timeline.id) for timeline in state.timelines]


def save_name(state: ProjectState) -> str:
    return f"{state.epoch} {state.saved_counter}"


class Recogniser:
    def __init__(
        self,
        home: Home,
        config: Config,
        documents: Documents,
        records: PathRecords,
        belongings: Belongings,
        is_open: Callable[[Path], bool],
    ) -> None:
        self._home, self._config = home, config
        self._documents, self._records, self._belongings = documents, records, belongings
        self._sightings = belongings.sightings
        self._is_open = is_open  # Whether an editor still works under that very path.
        self._turn = asyncio.Lock()  # A copy must not be taken from a project that is itself half-way.

    async def recognise(self, workspace: Workspace, state: ProjectState) -> None:
        """Brings in what belongs to a project that has just been loaded."""
        path, pins = Path(state.pin.path or ""), pins_of(state)
        file = await asyncio.to_thread(file_identity, path) if state.pin.path else None
        if file is None:
            return
        is_as_seen = (await self._sightings.file_seen(pins))[0] == file
        marks = {} if is_as_seen else await _marks_of(workspace, state)
        async with self._turn:
            try:
                await self._settle_in(_Arrival(path, pins, file, Marks.union(marks.values())), is_as_seen)
                await self._sightings.note_marks(marks)
                await self._belongings.remember_sidecar(pins)
            except OSError as error:  # As in a folder that may only be read. The next load tries again.
                log.warning("The markers of %s could not follow it: %s", path, error)

    async def start_as_copy(self, original: Path, path: Path, pins: Sequence[Pin]) -> None:
        """Gives a copy that ymm4d has just made what its original has, before anything else is taken for that."""
        pins = at(path, pins)
        async with self._turn:
            if own := (await self._sightings.of(pins)).get(os.path.normcase(path)):
                await self._set_aside(own, pins)
            await self._belongings.copy_documents(original, pins)
            await self._belongings.set_sidecar(path, await asyncio.to_thread(sidecar.read_content, original))
            await self._note_as_it_is(pins)

    async def follow_save_as(
        self, old_path: str | None, pins: Sequence[Pin], saved_at: float, selected: str | None = None
    ) -> None:
        """Brings along all that belongs to a project that was saved under a new name."""
        path, old = Path(pins[0].path or ""), Path(old_path) if old_path else None
        if old and os.path.normcase(old) == os.path.normcase(path):
            return
        async with self._turn:
            try:
                await self._bring_sidecar_along(old, path, pins)
            finally:
                await self._belongings.copy_documents(old, pins)
                await self._note_as_it_is(pins)
                await self._records.update(path, editor=pins[0].editor)
                if old:
                    await self._records.note_successor(old, path, saved_at)
                # A job that saves is pinned to `selected`. It moves last, so that a crash repeats the rest.
                await self._belongings.move_work(old, sorted(pins, key=lambda pin: pin.timeline_id == selected))

    async def follow_person(self, saved_as: SavedAs, workspace: Workspace) -> None:
        """As `follow_save_as`. It also writes the plans beside the new file, which may be closed by now."""
        pins = [Pin(workspace.name, saved_as.new_path, each) for each in saved_as.timeline_ids]
        try:
            await self.follow_save_as(saved_as.old_path, pins, saved_as.time)
            await self._write_plans(pins)
            if (state := await workspace.status()) and state.pin.is_at(Path(saved_as.new_path)):
                await self._write_carried(workspace, pins_of(state))
        except StorageFailed:
            raise
        except (Ymm4dError, OSError) as error:
            log.warning("The file beside %s could not be written: %s", saved_as.new_path, error)

    async def note_save(self, workspace: Workspace, state: ProjectState) -> None:
        """Remembers what is in a project that has been saved, and writes its plans beside it."""
        path, pins, marks = Path(state.pin.path or ""), pins_of(state), await _marks_of(workspace, state)
        async with self._turn:
            await self._sightings.note_marks(marks)
            _, plans = await self._sightings.file_seen(pins)
            await self._sightings.note_file(pins, await asyncio.to_thread(file_identity, path), plans)
            await self._records.update(path, last_save=save_name(state))
        await self._write_plans(pins)
        await self._write_carried(workspace, pins)

    async def _settle_in(self, arrival: _Arrival, is_as_seen: bool) -> None:
        path, pins, file = arrival.path, arrival.pins, arrival.file
        if not is_as_seen:
            await self._take_over_unnamed_timeline(arrival)
        others = await self._sightings.of(pins)
        own = others.pop(os.path.normcase(path), None)
        former = await asyncio.to_thread(originals.former_names, path, file, others.values())
        moved = [each for each in former if each.file_now != file]
        if (
            own
            and not is_as_seen
            and (moved or await originals.has_made_way(self._sightings, own, pins, arrival.marks))
        ):
            await self._set_aside(own, pins)
            own = None
        source = own
        if former and (own is None or former[-1].last_used > own.last_used):
            source = former[-1]
            await self._belongings.copy_documents(source.path, pins)
        elif own is None:
            source = await self._inherit(arrival, list(others.values()))
        if own is None:
            await self._find_sidecar(arrival, source, is_moved=source in moved)
        fits_plans = source is not None and source.file == file  # Plans beside it may have come ahead of the file.
        await self._sightings.note_file(pins, file, await self._take_in_plans(arrival, source, fits_plans))
        for each in former:
            await self._leave(each, arrival, is_moved=each in moved)

    async def _take_over_unnamed_timeline(self, arrival: _Arrival) -> None:
        """A project from before YMM4 4.36 gains a timeline id when a newer YMM4 saves it."""
        first = arrival.pins[0]
        unnamed = [replace(first, timeline_id="")]
        if first.timeline_id and (seen := await self._sightings.marks(unnamed)) and arrival.marks.may_come_from(seen):
            await self._documents.copy_scope(unnamed[0].project_key, first.project_key, keep_existing=True)
            await self._belongings.delete_documents(unnamed)

    async def _set_aside(self, own: Sighting, pins: Sequence[Pin]) -> None:
        """Keeps what belongs to the project that had this path, under a made-up one, until its file turns up."""
        aside = at(own.path.with_stem(f"{own.path.stem} (replaced {secrets.token_hex(3)})"), pins)
        await self._belongings.copy_documents(own.path, aside)
        await self._sightings.note_file(aside, own.file, own.plans)
        await self._belongings.move_work_of_all_editors(own.path, aside)
        await self._belongings.delete_documents(pins)

    async def _inherit(self, arrival: _Arrival, others: Sequence[Sighting]) -> Sighting | None:
        """Gives a copy what its original has. From then on each goes its own way."""
        pins = arrival.pins
        original = await originals.original_of(self._sightings, pins, arrival.file, arrival.marks, others)
        if original:
            await self._belongings.copy_documents(original.path, pins)
            if not arrival.marks.tags & await self._sightings.planned_tags(pins):
                await self._belongings.delete_documents(pins, PLAN_KINDS)
        return original

    async def _find_sidecar(self, arrival: _Arrival, source: Sighting | None, *, is_moved: bool) -> None:
        """For a project that is new at its path, where another's marker file may have stayed behind."""
        path, pins = arrival.path, arrival.pins
        if await self._belongings.has_own_sidecar(path):
            return
        if source is None:
            content = await asyncio.to_thread(neighbours_sidecar, path, [pin.timeline_id for pin in pins])
            await self._belongings.set_sidecar(path, content)
            return
        is_still_there = source.file_now is not None and not is_moved
        left_behind = None
        if is_still_there or source.file_now is None:  # Otherwise it is beside the project that took that name.
            left_behind = await asyncio.to_thread(sidecar.read_content, source.path)
        remembered = None if is_still_there else await self._sightings.sidecar(pins)
        await self._belongings.set_sidecar(path, left_behind or remembered)
        if left_behind and is_moved and not await asyncio.to_thread(shares_sidecar, source.path, path):
            await asyncio.to_thread(sidecar_path(source.path).unlink)

    async def _take_in_plans(self, arrival: _Arrival, source: Sighting | None, fits_plans: bool) -> str | None:
        """Plans that this home did not write came with the file, and fit it best. Returns the digest of those read."""
        known = source.plans if source else None
        try:
            plans = await asyncio.to_thread(plans_beside, arrival.path)
            if plans and not fits_plans and (found := await asyncio.to_thread(digest, plans)) != known:
                await take_in_plans(self._documents, arrival.path, plans, arrival.pins)
                return found
        except StorageFailed:
            raise
        except Ymm4dError as error:  # The project opens all the same. Marker calls and saves report it.
            log.warning("The plans beside %s cannot be read: %s", arrival.path, error)
        return known

    async def _leave(self, former: Sighting, arrival: _Arrival, *, is_moved: bool) -> None:
        if self._is_open(former.path):
            return
        await self._belongings.move_work_of_all_editors(former.path, arrival.pins)
        if is_moved:
            await self._records.note_successor(former.path, arrival.path, time.time())
            await self._belongings.delete_documents(at(former.path, arrival.pins))

    async def _bring_sidecar_along(self, old: Path | None, path: Path, pins: Sequence[Pin]) -> None:
        if old is not None and await asyncio.to_thread(shares_sidecar, old, path):
            return
        content = await asyncio.to_thread(sidecar.read_content, old) if old else None
        if old and not await asyncio.to_thread(old.exists):  # It was moved while it was open.
            old_file, _ = await self._sightings.file_seen(at(old, pins))
            if old_file and old_file == (await self._sightings.file_seen(pins))[0]:  # To here, markers and all.
                return
            content = content or await self._sightings.sidecar(at(old, pins))
        await self._belongings.set_sidecar(path, content)

    async def _note_as_it_is(self, pins: Sequence[Pin]) -> None:
        """For a file that was just written. The plans beside it are no newer than those in the home."""
        path = Path(pins[0].path or "")
        file, plans = await asyncio.to_thread(lambda: (file_identity(path), _digest_of_plans_beside(path)))
        await self._sightings.note_file(pins, file, plans)
        await self._belongings.remember_sidecar(pins)

    async def _write_plans(self, pins: Sequence[Pin]) -> None:
        async with self._turn:
            if await write_plans(self._documents, Path(pins[0].path or ""), pins):
                await self._note_as_it_is(pins)

    async def _write_carried(self, workspace: Workspace, pins: Sequence[Pin]) -> None:
        async with self._turn:
            path = Path(pins[0].path or "")
            if await write_carried(self._home, self._config, self._documents, workspace, pins, path):
                await self._belongings.remember_sidecar(pins)


async def _marks_of(workspace: Workspace, state: ProjectState) -> dict[Pin, Marks]:
    marks = {}
    for pin in pins_of(state):
        snapshot = await workspace.snapshot(pin.timeline_id)
        if snapshot.epoch != state.epoch:
            raise Interruption(Message("YMM4_BUSY.changing_projects"))
        marks[pin] = await asyncio.to_thread(Marks.of, snapshot.items)
    return marks


def _digest_of_plans_beside(path: Path) -> str | None:
    try:
        plans = plans_beside(path)
    except (Ymm4dError, OSError):
        return None
    return digest(plans) if plans else None
