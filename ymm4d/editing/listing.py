"""Finding items, and describing them for replies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ymm4d.calls.inputs import PagedInput
from ymm4d.calls.replies import page
from ymm4d.editing.speakers import read_cast
from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.projects.app import App
from ymm4d.spelling import folded, nearest
from ymm4d.timeline.arranging import on_layers
from ymm4d.timeline.audibility import Mixer
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Kind
from ymm4d.timeline.views.properties import shown_properties

_TYPE_ALIASES = {"face": "tachieface"}


@dataclass(frozen=True)
class ItemFilter:
    """What an item must be like to be listed. None allows any."""

    start_frame: int = 0
    end_frame: int | None = None
    layer: int | None = None
    layers: list[int] | None = None
    type: str | None = None
    character: str | None = None
    text: str | None = None


def page_of_items(snapshot: Snapshot, listed: Sequence[Item], request: PagedInput) -> Json:
    return page("items", listed, request, partial(_described, Mixer(snapshot)))


def _described(mixer: Mixer, item: Item) -> Json:
    flags = {"locked": item.is_locked, "hidden": mixer.is_hidden(item)}
    return {**item.summary(), **{name: True for name, on in flags.items() if on}}


def describe_in_full(snapshot: Snapshot, item: Item) -> Json:
    """An item with all its properties."""
    return {**_described(Mixer(snapshot), item), "properties": shown_properties(item)}


def matching_items(snapshot: Snapshot, wanted: ItemFilter) -> list[Item]:
    """The items that pass the filter, in time order."""
    if wanted.end_frame is not None and wanted.end_frame <= wanted.start_frame:
        raise Ymm4dError(Message("INVALID_ARGUMENT.empty_frame_range"))
    wanted_type = None if wanted.type is None else _type_named(snapshot, wanted.type)
    text = folded(wanted.text or "")  # A wrapped subtitle has line breaks that its author never typed.
    return [
        item
        for item in on_layers(snapshot.in_order, wanted.layers)
        if (item.end > wanted.start_frame or not wanted.start_frame)
        and (wanted.end_frame is None or item.frame < wanted.end_frame)
        and wanted.layer in (None, item.layer)
        and wanted_type in (None, item.type)
        and wanted.character in (None, item.character)
        and (not text or text in folded(item.text or ""))
    ]


def _type_named(snapshot: Snapshot, name: str) -> str:
    known = sorted({*Kind.ALL, *(item.type for item in snapshot.items)})
    short = name.lower().removesuffix("item")
    for each in known:
        if each.lower().removesuffix("item") == _TYPE_ALIASES.get(short, short):
            return each
    hint = nearest(f"{short.capitalize()}Item", known)
    raise Ymm4dError(Message("INVALID_ARGUMENT.no_such_item_type", name=name[:80], hint=hint), available=known)


async def character_meant(app: App, snapshot: Snapshot, name: str | None) -> str | None:
    """The name itself if an item has it, or else the character whose alias it is."""
    if name is None or any(item.character == name for item in snapshot.items):
        return name
    return (await read_cast(await app.workspace(), app)).resolve(name)
