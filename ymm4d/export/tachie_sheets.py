"""Labelled sheets of a 立ち絵's faces and parts, so that a model can name them by looking."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageChops

from ymm4d.characters.materials import Material, material_of, open_material
from ymm4d.characters.pictures import unknown_part
from ymm4d.editing.faces import named_expressions
from ymm4d.editing.speakers import read_cast
from ymm4d.errors import Ymm4dError
from ymm4d.export import stills
from ymm4d.export.listening import PREVIEW_KIND
from ymm4d.home import Home
from ymm4d.messages import Message
from ymm4d.projects.app import App
from ymm4d.render.tachie.figure import AS_NAMED, figure_of
from ymm4d.render.tachie.presets import presets_of
from ymm4d.storage.cache import Cache
from ymm4d.timeline.items import Json
from ymm4d.timeline.views.tachie import Blinking, Pose, Tachie, tachie_fields

_FACES = "faces"
_MAIN_PARTS = ("目", "口", "眉")
_MOST_CELLS = 48
_CELL_SIDE = 260
_BACKGROUND = "#B8C4CE"  # Both white and black show on it.

_Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Subject:
    material: Material
    tachie: Tachie
    usual: Pose
    faces: Mapping[str, Pose]


def subject_at(path: Path, home: Home) -> Subject:
    """It blocks."""
    material = open_material(path, home)
    usual = material.usual()
    tachie = Tachie(tachie_fields(material.kind, material.source, usual, Blinking(0, 0)))
    return Subject(material, tachie, usual, presets_of(material.kind, material.source))


async def subject_named(app: App, name: str) -> Subject:
    workspace = await app.workspace()
    cast = await read_cast(workspace, app)
    name = cast.resolve_with_tachie(name)
    tachie, known = Tachie(cast.characters[name]), await named_expressions(app, workspace, await app.snapshot())
    if not (tachie.kind and tachie.source):
        raise Ymm4dError(Message("TACHIE_INVALID.other_plugin", name=name))
    material = await asyncio.to_thread(material_of, tachie.kind, tachie.source)
    usual = tachie.usual if tachie.usual.pictures or tachie.usual.layers else await asyncio.to_thread(material.usual)
    return Subject(material, tachie, usual, await asyncio.to_thread(known.poses, name))


def describe_several(paths: Sequence[Path], part: str | None, offset: int, home: Home, cache: Cache) -> Json:
    """The reply for several 立ち絵, whose sheets are in one list. It blocks."""
    described, images = [], []
    for path in paths:
        reply = describe(subject_at(path, home), part, offset, cache, stills.REPLY_PICTURE_BYTES // len(paths))
        for image in reply.pop("images"):
            images.append(image | {"label": f"{path.name}: {image['label']}"})
        described.append({"path": str(path), **reply})
    return {"tachie": described, "images": images}


def describe(
    subject: Subject, part: str | None, offset: int, cache: Cache, picture_bytes: int = stills.REPLY_PICTURE_BYTES
) -> Json:
    """The reply of get_info/tachie. It blocks."""
    material, usual = subject.material, subject.usual
    choices = material.choices()
    if part not in (None, _FACES, *choices):
        raise unknown_part(part or "", [_FACES, *choices])
    main = [next((name for name in choices if name.endswith(word)), None) for word in _MAIN_PARTS]
    shown = [part] if part else [_FACES, *(name for name in main if name and len(choices[name]) > 1)]
    images = []
    for name in shown:
        if name == _FACES:
            cells = {str(Message("characters.usual_face")): usual, **subject.faces}
        else:
            cells = {choice: material.with_choice(usual, name, [choice]) for choice in choices[name]}
        if page := dict(list(cells.items())[offset : offset + _MOST_CELLS]):
            content = stills.jpeg_within(_sheet(subject, page), picture_bytes // len(shown))
            label = Message("characters.sheet", part=name, first=offset + 1, last=offset + len(page), total=len(cells))
            images.append({"path": str(cache.store(PREVIEW_KIND, content, ".jpg")), "label": str(label)})
    if part:
        return {"images": images}
    notes = {"notes": list(map(str, found))} if (found := material.notes(usual)) else {}
    return {"kind": material.kind, "parts": choices, "expressions": list(subject.faces), **notes, "images": images}


def _sheet(subject: Subject, cells: Mapping[str, Pose]) -> Image.Image:
    def figures() -> Iterator[Image.Image]:
        """They are drawn twice, since a sheet's worth of large figures would fill the memory."""
        for pose in cells.values():
            still = figure_of("", subject.tachie, subject.usual, [pose]).at(AS_NAMED)
            yield (still.draw() if still else None) or Image.new("RGBA", (1, 1))

    # Whole pictures may differ in size, so each is shown whole.
    box = None if subject.material.kind == "simple" else _where_they_differ(figures())

    def pictures_at(size: tuple[int, int]) -> Iterator[Image.Image]:
        for figure in figures():
            shown = figure.crop(box or figure.getbbox())
            scale = min(size[0] / shown.width, size[1] / shown.height)
            shown = shown.resize((max(1, round(shown.width * scale)), max(1, round(shown.height * scale))))
            cell = Image.new("RGB", size, _BACKGROUND)
            cell.paste(shown, ((size[0] - shown.width) // 2, (size[1] - shown.height) // 2), shown)
            yield cell

    return stills.sheet_of((_CELL_SIDE, _CELL_SIDE), [(name, "") for name in cells], pictures_at)


def _where_they_differ(figures: Iterator[Image.Image]) -> _Box | None:
    """A square around all that differs, with enough of the face to judge it by. None to show all of each."""
    first = next(figures)
    changed = Image.new("RGBA", first.size)
    for figure in figures:
        if figure.size != first.size:
            return None
        changed = ImageChops.lighter(changed, ImageChops.difference(first, figure))
    box, ink = changed.getbbox(alpha_only=False), first.getbbox()
    if not (box and ink):
        return None
    left, top, right, bottom = box
    half = round(max(0.6 * max(right - left, bottom - top), 0.25 * min(ink[2] - ink[0], ink[3] - ink[1])))
    x, y = (left + right) // 2, (top + bottom) // 2
    return x - half, y - half, x + half, y + half
