"""The workflow of set_character: whose character a name is, what changes, and where that is kept."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from ymm4d.calls.inputs import Input
from ymm4d.characters.colours import COLOURS, colours_suiting
from ymm4d.characters.dressing import Outfit, TachieChoice, outfit_for
from ymm4d.characters.staging import outline_of
from ymm4d.editing.faces import named_expressions
from ymm4d.editing.speakers import read_cast
from ymm4d.editors.file.moved_art import has_moved, relocated
from ymm4d.editors.file.remembered import Remembered, read_remembered, remember
from ymm4d.editors.port import Character, KeepsCharacters
from ymm4d.errors import Ymm4dError
from ymm4d.files import write_atomically
from ymm4d.messages import Message
from ymm4d.projects.session import DryRun, Proposal, Session
from ymm4d.render.tachie.side_file import SideFile
from ymm4d.speech.speakers import VoiceChoice, choose_voice
from ymm4d.timeline.changes import Change
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.stage import Side
from ymm4d.timeline.views import CharacterProfile, Kind
from ymm4d.timeline.views.character import colour_fields, likeness_of, newcomer_fields
from ymm4d.timeline.views.tachie import Tachie, with_faces_mapped

_BEFORE = "before"
_FIRST_LAYER = 7


def _on_one_line(name: str) -> str:
    if not name.strip() or len(name.splitlines()) > 1:
        raise ValueError(Message("characters.name_is_one_line"))
    return name.strip()


CharacterName = Annotated[str, Field(min_length=1, max_length=80), AfterValidator(_on_one_line)]


class Traits(Input):
    tachie: TachieChoice | None = Field(default=None, description="{path, place, usual, expressions}.")
    voice: VoiceChoice | None = Field(default=None, description="{speaker, style}. By default a ゆっくり voice.")
    like: str | None = Field(default=None, description="A character whose voice and subtitles it takes.")
    color: str | None = Field(default=None, pattern="^#[0-9A-Fa-f]{6}$", description="Of its subtitles' outline.")


class CharacterChoice(Traits):
    name: CharacterName = Field(description="A new name, or that of a character to change.")


@dataclass(frozen=True)
class _Makeover:
    record: Remembered
    fields: Json  # Those that this call changes.
    is_placed_anew: bool
    outfit: Outfit | None
    notes: list[Message]


async def set_characters(session: Session, choices: Sequence[CharacterChoice]) -> list[Json]:
    """Sets each in turn. All are checked first, so that a slip in one changes none."""
    trial = DryRun(session.app, session.tracker, session.pin, None)
    checked: list[Json] = []
    for index, choice in enumerate(choices):
        # What depends on those before it, such as its layer or a likeness, is known only once they are made.
        awaits_model = any(choice.like == earlier.name for earlier in choices[:index])
        reply = await set_character(trial, choice.model_copy(update={"like": None}) if awaits_model else choice)
        checked.append({key: reply[key] for key in ("name", "expressions", "notes") if key in reply})
    if session.dry_run:
        return checked
    return [await set_character(session, choice, f" {index}") for index, choice in enumerate(choices)]


async def set_character(session: Session, request: CharacterChoice, step_suffix: str = "") -> Json:
    """`step_suffix` keeps the journal's steps apart in a job that sets several."""
    app, name, workspace = session.app, request.name, session.workspace
    known = {each.name: each for each in await workspace.characters()}
    records = await asyncio.to_thread(read_remembered, app.home)
    record, present = records.get(name, Remembered()), known.get(name)
    if present and present.source != "config" and not present.is_ours:
        return await _name_faces(session, request, present, record)
    if not isinstance(workspace, KeepsCharacters):
        raise Ymm4dError(Message("COMMAND_UNAVAILABLE.new_character_in_ymm4", name=name))
    if present and present.source == "config" and not await asyncio.to_thread(app.home.cast.exists):
        raise Ymm4dError(Message("CHARACTER_PROTECTED.may_be_the_users", name=name))
    cast = await read_cast(workspace, app)
    # A new name that is another's alias, such as 霊夢, stands in for that character.
    model = cast.resolve(request.like) if request.like else None if present and present.is_ours else cast.find(name)

    makeover = await asyncio.to_thread(_makeover, session, request, known, records, model)
    if session.dry_run:
        return await _reply(session, name, makeover)
    # A second run of this job finds the character changed already, and must still know what its items had.
    if (step := _BEFORE + step_suffix) not in session.job.steps:
        await session.job.record(
            step,
            {"character": CharacterProfile.of(present).json if present else {}, "moves": makeover.is_placed_anew},
        )
    before = session.job.steps[step]
    await asyncio.to_thread(_keep, session, name, makeover)
    await workspace.update_character(name, makeover.fields.keys(), placed_anew=before["moves"])
    followed = await _let_items_follow(session, name, Tachie(before["character"]), "edit" + step_suffix)
    if (request.voice or request.like) and _has_lines(await session.snapshot(), name):
        makeover.notes.append(Message("characters.lines_keep_their_voice"))
    return await _reply(session, name, makeover) | ({"items_updated": followed} if followed else {})


def _has_lines(snapshot: Snapshot, name: str) -> bool:
    return any(item.type == Kind.VOICE and item.character == name for item in snapshot.items)


def _makeover(
    session: Session,
    request: CharacterChoice,
    known: Mapping[str, Character],
    records: Mapping[str, Remembered],
    model: str | None,
) -> _Makeover:
    app, name, present = session.app, request.name, known.get(request.name)
    record, notes = records.get(name, Remembered()), []
    own = CharacterProfile.of(present).json if present and present.is_ours else {}
    fields: Json = {}
    if model:
        fields |= likeness_of(CharacterProfile.of(known[model]).json, with_subtitles=known[model].source != "config")
    if request.color:
        fields |= colour_fields(request.color)
    if request.voice:
        voice = choose_voice(request.voice, app.home, app.config)
        fields |= voice.fields
        notes += [voice.note] if voice.note else []
    outfit = outfit_for(name, request.tachie, Tachie(own), app.home) if request.tachie else None
    is_placed_anew = False
    if outfit and request.tachie:
        fields |= outfit.fields
        worn, art = Tachie(own).source, outfit.material.source
        is_placed_anew = bool(request.tachie.place) or not (art == worn or has_moved(worn, art))
        side = request.tachie.place or record.side or _emptier_side(records)
        record = replace(_with_faces(record, outfit), side=side, outline=outline_of(Tachie(fields), outfit.usual))
        notes += outfit.notes(record.faces)
    # A character that was made on another PC is known only from its project.
    basis = record.fields or own
    if not basis:
        basis = _newcomer(known, colours_suiting(Tachie(fields), outfit.usual) if outfit else COLOURS)
    after = basis | own | fields
    # The project may have kept older art than the home has, and their settings must not be mixed.
    if (outfit or request.voice or model) and Tachie(after).source == Tachie(basis | fields).source:
        fields |= Tachie(after).fields_for_engine(CharacterProfile(after).engine)
    return _Makeover(replace(record, fields=basis | fields), fields, is_placed_anew, outfit, notes)


def _newcomer(known: Mapping[str, Character], colours: Sequence[str]) -> Json:
    """A layer, a ゆっくり voice and the first of `colours` that differ from those of the others."""
    layers = {each.layer for each in known.values() if each.source != "config"}
    layer = next(layer for layer in range(_FIRST_LAYER, _FIRST_LAYER + len(layers) + 1) if layer not in layers)
    ours = [CharacterProfile.of(each).json for each in known.values() if each.is_ours]
    colour = min(map(colour_fields, colours), key=lambda fields: sum(other | fields == other for other in ours))
    return newcomer_fields(layer, len(ours)) | colour


def _emptier_side(records: Mapping[str, Remembered]) -> Side:
    taken = [record.side for record in records.values()]
    return "left" if taken.count("left") < taken.count("right") else "right"


def _with_faces(record: Remembered, outfit: Outfit) -> Remembered:
    """Names that were given to the faces of other art are dropped."""
    faces = {**record.faces_of(outfit.material.source), **outfit.faces}
    kept = {name: face for name, face in faces.items() if face}
    dropped = tuple(sorted({*record.dropped, *faces} - kept.keys()))
    return replace(record, art=outfit.material.source, faces=kept, dropped=dropped)


def _keep(session: Session, name: str, makeover: _Makeover) -> None:
    if (outfit := makeover.outfit) and outfit.side_file:
        write_atomically(SideFile.path_beside(Path(outfit.material.source)), outfit.side_file.content())
    remember(session.app.home, name, makeover.record)


async def _let_items_follow(session: Session, name: str, former: Tachie, step: str) -> int:
    """Gives the character's items its new 立ち絵. Returns how many changed."""
    tachie = next(
        Tachie(CharacterProfile.of(each).json) for each in await session.workspace.characters() if each.name == name
    )
    old_place = former.source if await asyncio.to_thread(has_moved, former.source, tachie.source) else None
    former = Tachie(relocated(former.json, old_place, tachie.source))

    def followed(item: Item) -> Item:
        return tachie.followed_by(
            with_faces_mapped(item, lambda face: relocated(face, old_place, tachie.source)), former
        )

    async def propose(snapshot: Snapshot) -> Proposal:
        items = (item for item in snapshot.items if item.character == name and not item.is_locked)
        return Proposal([Change(item, followed(item)) for item in items])

    return len((await session.edit(step, propose)).changes)


async def _name_faces(session: Session, request: CharacterChoice, character: Character, record: Remembered) -> Json:
    """All that can be done for a character of the user's own. The names are kept in the home."""
    choice, worn, home = request.tachie, Tachie(CharacterProfile.of(character).json), session.app.home
    refusal = Ymm4dError(Message("CHARACTER_PROTECTED.the_users_own", name=character.name))
    if not (choice and choice.only_names_faces and worn.kind) or request.voice or request.like or request.color:
        raise refusal
    if choice.path and str(choice.path) != worn.source:
        raise refusal
    outfit = await asyncio.to_thread(outfit_for, character.name, choice.model_copy(update={"path": None}), worn, home)
    record = _with_faces(record, outfit)
    makeover = _Makeover(record, {}, False, outfit, await asyncio.to_thread(outfit.notes, record.faces))
    if not session.dry_run:
        await asyncio.to_thread(_keep, session, character.name, makeover)
    return await _reply(session, character.name, makeover)


async def _reply(session: Session, name: str, makeover: _Makeover) -> Json:
    record, outfit = makeover.record, makeover.outfit
    reply: Json = {"name": name}
    if record.fields:
        reply |= {
            "layer": CharacterProfile(record.fields).layer,
            "voice_plugin": CharacterProfile(record.fields).engine,
        }
    if outfit:
        known = await named_expressions(session.app, session.workspace, await session.snapshot())
        names = await asyncio.to_thread(known.names, name)
        reply["tachie"] = {"kind": outfit.material.kind, **({"place": record.side} if record.side else {})}
        reply["expressions"] = list(dict.fromkeys([*record.faces, *names]))
    return reply | ({"notes": list(map(str, makeover.notes))} if makeover.notes else {})
