"""Voices a timeline's lines again as one change set. Plans are revised, and all else follows the map of time."""

import asyncio
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ymm4d.editing.drafts import voiceable_characters
from ymm4d.editing.readings import is_spoken, store_readings, words_of
from ymm4d.editing.speakers import read_cast, read_dictionary
from ymm4d.editing.voicing import loses_real_sound, saying, sounding_frames, spec_for, with_own_readings
from ymm4d.messages import Message
from ymm4d.plans.model.patch import Patch
from ymm4d.plans.workflow.evaluation import Evaluation, evaluate, with_real_voices
from ymm4d.plans.workflow.recording import Documents, documents_of
from ymm4d.plans.workflow.requests import PlanRequest, WantedPlan, resolve
from ymm4d.plans.workflow.sparing import SparedLine, has_its_owners_reading
from ymm4d.plans.workflow.store import current_outlines
from ymm4d.projects.session import Proposal, Session
from ymm4d.timeline.arranging import shifted
from ymm4d.timeline.cast import Cast
from ymm4d.timeline.changes import Change, ChangeSet, applied, compose
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.readings import Readings
from ymm4d.timeline.respeaking import with_new_voices
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Key, Playback, Voice

_PROTECTED = frozenset({"changed_by_hand", "own_reading", "would_become_draft"})


@dataclass(frozen=True)
class _Purpose:
    concerns: Callable[[Item], bool]  # Which lines outside the plans are voiced again.
    drafts_of: frozenset[str] = frozenset()  # The characters whose drafts get real voices, with the readings they have.
    earlier_dictionaries: tuple[Mapping[str, str], ...] = ()  # Those by which the lines may have got their readings.
    unprotected: Collection[str] = ()  # The ids of the lines that may lose their own reading or their real sound.


async def mend_readings(
    session: Session, readings: Mapping[str, str | None], former: Mapping[str, str | None], also_voice: Collection[str]
) -> Json:
    """Stores the readings, and voices the lines that have those words. Sending them again finishes what is left.

    `former` has what the words were before this job.
    """
    purpose = await _store(session, readings, former, also_voice)
    return await _revoice(session, purpose)


async def readings_set_back(
    session: Session, snapshot: Snapshot, former: Mapping[str, str | None], given: Mapping[str, str | None]
) -> Proposal:
    """Stores the `former` readings in place of those that a job was `given`, and proposes voices that follow them."""
    purpose = await _store(session, former, given, ())
    return await _Revoicing(session, snapshot, purpose).proposal()


async def _store(
    session: Session, readings: Mapping[str, str | None], former: Mapping[str, str | None], also_voice: Collection[str]
) -> _Purpose:
    known = await read_dictionary(session.workspace, session.app)
    others = {word: reading for word, reading in known.items() if word not in readings}
    before = others | {word: reading for word, reading in former.items() if reading}
    await asyncio.to_thread(store_readings, session.app, readings)
    dictionary = Readings({**others, **dict.fromkeys(readings, "")})
    return _Purpose(
        lambda line: not dictionary.words_in(words_of(line)).isdisjoint(readings),
        earlier_dictionaries=(before, others, {}),
        unprotected=frozenset(also_voice),
    )


async def voice_drafts(session: Session) -> Json:
    """Gives real voices to the drafts that can have them now."""
    characters, notice = await voiceable_characters(session)
    purpose = _Purpose(lambda line: line.character in characters and Voice(line).is_draft, characters)
    return {**await _revoice(session, purpose), **notice}


async def _revoice(session: Session, purpose: _Purpose) -> Json:
    committed = await session.edit("voices", lambda snapshot: _Revoicing(session, snapshot, purpose).proposal())
    return {"verified": True, **committed.result}


@dataclass
class _Revoicing:
    session: Session
    snapshot: Snapshot  # As the change sets so far leave it.
    purpose: _Purpose
    change_sets: list[ChangeSet] = field(default_factory=list)
    documents: Documents = field(default_factory=dict)
    planned: set[str] = field(default_factory=set)  # The ids of the lines whose sound a plan decides.
    sources: dict[str, str] = field(default_factory=dict)  # The `length_source` of each new voice, by item id.
    left: dict[str, str] = field(default_factory=dict)  # Why a line was not voiced, by item id.
    warnings: list[Json] = field(default_factory=list)

    async def proposal(self) -> Proposal:
        before = self.snapshot
        for key, outline in (await current_outlines(self.session.app.documents, before)).items():
            if not before.by_id.keys().isdisjoint(outline["item_ids"].values()):
                await self._revise(key)
        await self._voice_other_lines()
        changes = await asyncio.to_thread(compose, self.change_sets)
        lines = [
            _row(before.by_id.get(item.id, item), item, source)
            for item in self.snapshot.in_order
            if (source := self.sources.get(item.id))
        ]
        not_voiced = [{"item_id": name, "reason": reason} for name, reason in self.left.items()]
        result = {
            "voices_made": len(lines),
            "moved": sum(change.item.id not in self.sources for change in changes),
            "total_frames": max((item.end for item in self.snapshot.items), default=0),
            "lines": lines,
            **{name: rows for name, rows in (("not_voiced", not_voiced), ("warnings", self.warnings)) if rows},
        }
        if kept := sum(reason in _PROTECTED for reason in self.left.values()):
            result["note"] = str(Message("speech.lines_kept", count=kept))
        return Proposal(changes, result, documents=self.documents)

    async def _revise(self, key: str) -> None:
        """Revises a plan to itself, which voices the lines whose sound is out of date. What comes after it follows."""
        session, request = self.session, PlanRequest(idempotency_key=key, patch=Patch(), on_conflict="keep")
        wanted = await resolve(session, self.snapshot, request)
        own = {record.item_id for record in wanted.stored.records.values()} if wanted.stored else set()
        end = max((item.end for item in self.snapshot.items if item.id in own), default=0)
        later = [item for item in self.snapshot.items if item.frame >= end and not item.is_locked]
        alone = await asyncio.to_thread(applied, self.snapshot, [Change(item, None) for item in later])
        # What a line would lose shows only once it is spoken. Those that would are then left out.
        risked = set() if self.purpose.drafts_of else own
        evaluation = await self._voiced(alone, wanted, request, risked)
        if losing := await self._losing(evaluation):
            evaluation = await self._voiced(alone, wanted, request, risked - losing)
        self._note_lines(evaluation)
        if not _voices_anew(evaluation):
            return
        steps = [step for step in evaluation.revision.steps if step.change]
        voices = evaluation.materials.voices
        self.documents |= await asyncio.to_thread(documents_of, session, evaluation, steps, at_once=True)
        self.sources |= {step.item.id: voices[step.id].source for step in steps if step.id in voices}
        self.warnings += [issue.as_json() for issue in evaluation.all_issues()]
        growth = max(step.item.end for step in evaluation.revision.steps) - end
        await self._apply([*(step.change for step in steps if step.change), *shifted(later, end, growth).changes])

    async def _voiced(
        self, snapshot: Snapshot, wanted: WantedPlan, request: PlanRequest, risked: set[str]
    ) -> Evaluation:
        evaluation = await evaluate(
            self.session, snapshot, wanted, request, voices_drafts=self.purpose.drafts_of, risked=risked
        )
        if _voices_anew(evaluation):
            evaluation.refuse_if_wrong(only_if_certain=True)
            evaluation = await with_real_voices(self.session, evaluation)
            if evaluation.failure:
                raise evaluation.failure[1]
            evaluation.refuse_if_wrong()
        return evaluation

    async def _losing(self, evaluation: Evaluation) -> set[str]:
        """Notes in `left` the plan's lines that the new readings would cost something, and gives their ids."""
        if self.purpose.drafts_of:
            return set()
        binding, voices = evaluation.binding, evaluation.materials.voices
        lines = {binding.items[each.slot]: each for each in evaluation.unvoiced if each.slot in binding.items}
        new_voices = {line: voices[each.id].item for line, each in lines.items()}
        doubted = [line for line, each in lines.items() if has_its_owners_reading(each, binding)]
        await self._protect(new_voices, doubted, evaluation.materials.cast)
        return {line.id for line in lines if line.id in self.left}

    def _note_lines(self, evaluation: Evaluation) -> None:
        """A line that a person reworded is no longer the plan's to voice. One whose reading they mended is kept."""
        for step in evaluation.revision.steps:
            if (line := evaluation.materials.lines.get(step.id)) is None:
                continue
            if Key.LINE not in step.by_hand:
                self.planned.add(step.item.id)
                if isinstance(line, SparedLine) and not self.purpose.drafts_of and self.purpose.concerns(step.item):
                    self.left.setdefault(step.item.id, line.reason)
            elif (
                Voice(step.item).line == line.shown
                and self.purpose.concerns(step.item)
                and not (self.purpose.drafts_of or step.item.id in self.purpose.unprotected)
            ):
                self.left[step.item.id] = "changed_by_hand"

    async def _voice_other_lines(self) -> None:
        session, snapshot, fps = self.session, self.snapshot, self.snapshot.video.fps
        cast = await read_cast(session.workspace, session.app)
        lines = await asyncio.to_thread(self._other_lines, cast.characters)
        keeps_readings = bool(self.purpose.drafts_of)
        specs = [
            spec_for(line, cast, (keeps_readings and Voice(line).reading) or None, words_of(line)) for line in lines
        ]
        new = {
            line: made
            for line, made in zip(lines, await session.voices(specs), strict=True)
            if (made.length_source == "synthesised" if keeps_readings else _says_otherwise(made.item, line))
        }
        if not keeps_readings:
            await self._protect({line: made.item for line, made in new.items()}, list(new), cast)
        voices = {}
        for line, made in new.items():
            if line.id not in self.left:
                voices[line.id], self.sources[line.id] = _as_tight_as(line, made.item, fps), made.length_source
        await self._apply(await asyncio.to_thread(with_new_voices, snapshot, voices, cast.characters))

    async def _protect(self, new_voices: Mapping[Item, Item], doubted: Sequence[Item], cast: Cast) -> None:
        """Notes in `left` the lines that would lose their real sound, and the `doubted` with readings of their own."""
        for line, made in new_voices.items():
            if self._would_become_draft(line.id, made):
                self.left[line.id] = "would_become_draft"
        lines = [line for line in doubted if line.id not in self.left and line.id not in self.purpose.unprotected]
        casts = [Cast(cast.characters, {}, readings) for readings in self.purpose.earlier_dictionaries]
        self.left |= {line.id: "own_reading" for line in await with_own_readings(self.session, lines, casts)}

    def _would_become_draft(self, item_id: str, made: Item) -> bool:
        if self.session.workspace.makes_final_voices or item_id in self.purpose.unprotected:
            return False
        return (line := self.snapshot.by_id.get(item_id)) is not None and loses_real_sound(line, made)

    def _other_lines(self, characters: Collection[str]) -> list[Item]:
        """The lines outside the plans that are to be voiced. Those that cannot be are noted in `left`."""
        spoken = list(filter(is_spoken, self.snapshot.in_order))
        # Each piece of a line that was cut apart would say all of it.
        cut = {(line.character, line.text) for line in spoken if Playback(line).offset}
        lines = []
        for line in spoken:
            if line.id in self.planned or line.id in self.left or not self.purpose.concerns(line):
                continue
            if line.is_locked:
                self.left[line.id] = "locked"
            elif (line.character, line.text) in cut:
                self.left[line.id] = "cut_apart"
            elif line.character not in characters:
                self.left[line.id] = "unknown_character"
            else:
                lines.append(line)
        return lines

    async def _apply(self, changes: ChangeSet) -> None:
        self.change_sets.append(changes)
        self.snapshot = await asyncio.to_thread(applied, self.snapshot, changes)


def _voices_anew(evaluation: Evaluation) -> bool:
    return any(line.slot in evaluation.binding.items for line in evaluation.unvoiced)


def _row(before: Item, after: Item, length_source: str) -> Json:
    was, reading = Voice(before).reading, Voice(after).reading
    readings = {} if was == reading else {"was": was, "reading": reading}
    return {"item_id": after.id, **readings, "length_source": length_source}


def _says_otherwise(made: Item, line: Item) -> bool:
    """Whether the new voice has another reading. Without a dictionary of kanji it may have none, and mends nothing."""
    return Voice(made).reading not in ("", Voice(line).reading)


def _as_tight_as(line: Item, made: Item, fps: int) -> tuple[Item, int]:
    """The line with its new sound, and the frames that it takes. A pause that a person shortened stays short."""
    voice, frames = saying(line, made, fps)
    sounding = sounding_frames(voice, fps)
    former_pause = max(0.0, line.length - sounding_frames(line, fps))
    is_tight = former_pause < frames - sounding - 1
    return voice, max(1, math.ceil(sounding + former_pause)) if is_tight else frames
