"""A project file with another screen and other items on one timeline, and all else as it was."""

from contextlib import suppress
from pathlib import Path

from ymm4d.editors.file.document import Document, EditedTimeline, StoredTimeline, as_utf8, read_project
from ymm4d.editors.file.new_items import empty_project_file
from ymm4d.editors.file.voice_store import VoiceStore, is_reference
from ymm4d.errors import Ymm4dError
from ymm4d.storage.cache import Cache
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot


def write_with_timeline(saved: Path | None, timeline: Snapshot, copy: Path, cache: Cache) -> None:
    """Writes the `saved` project to `copy` with that timeline. If it is unreadable, an empty one. Blocks."""
    path = saved or copy
    if saved:
        with suppress(Ymm4dError, OSError):
            copy.write_bytes(read_project(saved))
            copy.write_bytes(variant_of(copy, path, timeline, "", cache))
            return
    copy.write_bytes(empty_project_file(path, timeline.video))
    copy.write_bytes(variant_of(copy, path, timeline, "", cache))


def variant_of(scratch: Path, path: Path, timeline: Snapshot, new_id: str, cache: Cache) -> bytes:
    """The content for `path`, from a copy of the project, which this overwrites. Blocks.

    `timeline` stands in for the one that has its id, which becomes `new_id`.
    """
    text, _ = as_utf8(read_project(scratch), scratch)
    scratch.write_bytes(text)  # The voices are read from it by their places in this text.
    document = Document(text, scratch)
    voices = VoiceStore(scratch, document.voice_spans, cache)
    ids = [each.id for each in document.timelines]
    index = ids.index(timeline.pin.timeline_id) if timeline.pin.timeline_id in ids else document.selected_index

    def with_sound(item: Item) -> Json:
        """YMM4 speaks a line again on opening if its sound is gone."""
        is_gone = is_reference(voice := item.data.get("VoiceCache")) and voices.text(str(voice)) is None
        return item.data | {"VoiceCache": None} if is_gone else item.data

    def edited(stored: StoredTimeline) -> EditedTimeline:
        if stored is not document.timelines[index]:
            return EditedTimeline({}, [(entry, entry.value) for entry in stored.items.entries])
        fields: Json = {
            "ID": new_id or stored.fields.get("ID"),
            "VideoInfo": stored.fields["VideoInfo"] | {"Width": timeline.video.width, "Height": timeline.video.height},
            "Length": timeline.end,
            "MaxLayer": max((item.layer for item in timeline.items), default=0),
            "CurrentFrame": 0,
        }
        known = {key: value for key, value in fields.items() if key in stored.fields}
        return EditedTimeline(known, [(None, with_sound(item)) for item in timeline.in_order])

    fields = {"FilePath": str(path), "SelectedTimelineIndex": index}
    known = {key: value for key, value in fields.items() if key in document.fields}
    pieces = document.write(known, list(map(edited, document.timelines)))
    return b"".join(voices.put_back(piece.encode("utf-8")) for piece in pieces)
