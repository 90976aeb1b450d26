"""Turns what a user says of a 立ち絵 into a character's fields and named faces. Everything here blocks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ymm4d.calls.inputs import AbsolutePath, Input
from ymm4d.characters.materials import Material, Wish, material_of, open_material
from ymm4d.characters.psd_layers import PsdMaterial
from ymm4d.editors.file.moved_art import has_moved, relocated
from ymm4d.errors import Ymm4dError
from ymm4d.home import Home
from ymm4d.messages import Message
from ymm4d.render.tachie.movement import blinking_for
from ymm4d.render.tachie.presets import presets_of
from ymm4d.render.tachie.side_file import Animation, Blink, SideFile
from ymm4d.spelling import folded
from ymm4d.timeline.items import Json
from ymm4d.timeline.stage import Side
from ymm4d.timeline.views.expressions import MAX_NAME
from ymm4d.timeline.views.tachie import Pose, Tachie, tachie_fields

_Face = str | dict[str, str | list[str]]
_Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
_Series = list[Annotated[list[str], Field(min_length=2, max_length=20)]]


class TachieChoice(Input):
    path: AbsolutePath | None = Field(
        default=None,
        description="A 動く立ち絵 folder, a PSD, a picture or a folder of pictures. Needed the first time.",
    )
    place: Side | None = Field(default=None, description="Where it stands. By default, the emptier side.")
    usual: _Face | None = Field(default=None, description="The everyday face, given like an expression.")
    expressions: dict[_Name, _Face | None] = Field(
        default={},
        max_length=200,
        description='Names for faces: {"笑顔": {"目": "03.png"}}, with parts and choices from get_info/tachie, or a '
        "face that it lists. Earlier names stay; null drops one.",
    )
    lip_sync: _Series | None = Field(
        default=None, max_length=50, description='PSD: mouths, each from open to shut: [["口/あ", "口/ん"]].'
    )
    blink: _Series | None = Field(default=None, max_length=50, description="PSD: eyes, each from open to shut.")

    @property
    def only_names_faces(self) -> bool:
        return not (self.place or self.usual or self.lip_sync or self.blink)


@dataclass(frozen=True)
class Outfit:
    """A 立ち絵 as chosen."""

    material: Material
    usual: Pose
    fields: Json  # For the character's JSON.
    faces: dict[str, Json | None]  # Face parameters by name. None drops a name.
    side_file: SideFile | None  # To be written beside the PSD.

    def notes(self, faces: Mapping[str, Json]) -> list[Message]:
        """What would disappoint about it, and about the character's named faces."""
        notes = self.material.notes(self.usual)
        mute = [label for label, face in faces.items() if not self.material.speaks(Pose.of_json(face) or Pose())]
        if mute and self.material.speaks(self.usual):
            notes.append(Message("characters.faces_do_not_speak", names=mute))
        return notes


def outfit_for(name: str, choice: TachieChoice, worn: Tachie, home: Home) -> Outfit:
    """`worn` is the character's present 立ち絵, of which all stays that `choice` does not mention."""
    if choice.path:
        material = open_material(choice.path, home)
    elif worn.kind and worn.source:
        material = material_of(worn.kind, worn.source)
    else:
        raise Ymm4dError(Message("INVALID_ARGUMENT.tachie_path_needed", name=name))
    if has_moved(worn.source, material.source):
        worn = Tachie(relocated(worn.json, worn.source, material.source))
    usual = material.usual()
    names_a_picture = material.kind == "simple" and choice.path and choice.path.is_file()
    is_same_art = (worn.kind, worn.source) == (material.kind, material.source) and not names_a_picture
    if is_same_art and (worn.usual.pictures or worn.usual.layers):
        usual = replace(worn.usual, mouth=usual.mouth)
    usual = _posed(material, usual, choice.usual or {})
    side_file = _side_file(name, choice, material, usual)
    if side_file and isinstance(material, PsdMaterial):
        usual = material.moving(usual, insist=True)
    poses = {label: _posed(material, usual, wish) for label, wish in choice.expressions.items() if wish is not None}
    faces = {label: poses[label].as_face() if label in poses else None for label in choice.expressions}
    fields = tachie_fields(material.kind, material.source, usual, blinking_for(name))
    return Outfit(material, usual, fields, faces, side_file)


def _posed(material: Material, usual: Pose, wish: Wish) -> Pose:
    pose = usual
    if isinstance(wish, str):
        presets = presets_of(material.kind, material.source)
        spellings = (folded(wish), folded(Path(wish).stem))
        preset = next((presets[name] for each in spellings for name in presets if folded(name) == each), None)
        if preset is None:
            raise Ymm4dError(Message("TACHIE_PART_UNKNOWN.face", name=wish[:80]), available=list(presets))
        return replace(usual, pictures={**usual.pictures, **preset.pictures}, layers=preset.layers)
    for part, chosen in wish.items():
        pose = material.with_choice(pose, part, list(filter(None, [chosen] if isinstance(chosen, str) else chosen)))
    return material.moving(pose) if isinstance(material, PsdMaterial) else pose


def _side_file(name: str, choice: TachieChoice, material: Material, usual: Pose) -> SideFile | None:
    """Gives a PSD the animations that were asked for. They are not written yet."""
    if not (choice.lip_sync or choice.blink):
        return None
    if not isinstance(material, PsdMaterial):
        raise Ymm4dError(Message("INVALID_ARGUMENT.animations_are_for_psd"))
    layer_at = partial(material.layer_at, pose=usual)
    start, interval = blinking_for(name)
    mouths = [Animation(layers=tuple(map(layer_at, steps))) for steps in choice.lip_sync or ()]
    eyes = [Blink(layers=tuple(map(layer_at, steps)), offset=start, interval=interval) for steps in choice.blink or ()]
    side = material.side
    changes = {"mouth_animations": mouths or side.mouth_animations, "eye_animations": eyes or side.eye_animations}
    if not side.is_ours and SideFile.path_beside(Path(material.source)).exists():
        raise Ymm4dError(Message("FILE_EXISTS.psd_side_file", path=material.source))
    material.side = side.model_copy(update={**changes, "is_ours": True})
    return material.side
