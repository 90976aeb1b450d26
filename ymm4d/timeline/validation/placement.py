"""Where items lie, and whether their files are there."""

from collections.abc import Iterator

from ymm4d.timeline.changes import overlaps
from ymm4d.timeline.issues import error, warning
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.spans import Coverage
from ymm4d.timeline.times import MAX_FRAME
from ymm4d.timeline.validation.fixes import LISTED_ITEMS, about, delete, edit_call, set_values
from ymm4d.timeline.validation.subject import MissingFile, Subject, is_well_placed


def invalid_items(subject: Subject) -> Iterator[Json]:
    for item in subject.snapshot.in_order:
        if is_well_placed(item):
            continue
        frame = min(max(item.frame, 0), MAX_FRAME - 1)
        length, layer = min(max(item.length, 1), MAX_FRAME - frame), min(max(item.layer, 0), MAX_FRAME)
        if not subject.has_room(item, layer, frame, frame + length):
            layer = max(subject.layers) + 1
        fix = set_values(item, {"Frame": frame, "Layer": layer, "Length": length})
        message = f"{item.type} has frame {item.frame}, layer {item.layer} and length {item.length}, which cannot be."
        yield error("INVALID_ITEM", message, **about([item], item.frame, item.end, fix))


def overlapping_items(subject: Subject) -> Iterator[Json]:
    for layer, items in subject.layers.items():
        for first, second in overlaps(items):
            fix = edit_call("resolve_overlaps", layers=[layer])
            details = about([first, second], second.frame, min(first.end, second.end), fix)
            yield error("OVERLAP", f"Two items overlap on layer {layer}.", layer=layer, **details)


def gaps(subject: Subject) -> Iterator[Json]:
    speech = Coverage((voice.frame, voice.end) for voice in subject.voices)
    for layer, items in subject.layers.items():
        before = items[0]
        for item in items[1:]:
            if before.end < item.frame:
                taking_turns = before.type == item.type == "VoiceItem" and speech.touches(before.end, item.frame)
                if not taking_turns:
                    # Moving the later items up instead would put them out of step with other layers.
                    fix = set_values(before, {"Length": item.frame - before.frame})
                    message = f"Layer {layer} is empty for {item.frame - before.end} frame(s). Mend it unless meant."
                    yield warning("GAP", message, layer=layer, **about([before, item], before.end, item.frame, fix))
            if item.end > before.end:
                before = item


def items_past(subject: Subject, duration: int) -> Iterator[Json]:
    for item in subject.snapshot.in_order:
        if item.end > duration and is_well_placed(item):
            fix = set_values(item, {"Length": duration - item.frame}) if item.frame < duration else delete(item)
            message = f"{item.type} ends at frame {item.end}, after the duration of {duration}."
            yield error("EXCEEDS_DURATION", message, **about([item], max(duration, item.frame), item.end, fix))


def missing_media(subject: Subject) -> Iterator[Json]:
    shown = {item.id for item in subject.shown}
    for path, missing in subject.missing_files.items():
        indirect = []
        for item in map(subject.snapshot.by_id.__getitem__, missing.item_ids):
            if item.source_path == path:
                yield _missing(item, path, missing, item.id in shown)
            else:
                indirect.append(item)
        if indirect:  # Only a warning, since such a part or effect may be switched off.
            message = (
                f"{len(indirect)} item(s) name a 立ち絵 part, effect file or voice that is not there. Put it back."
            )
            details = about(indirect[:LISTED_ITEMS], indirect[0].frame, indirect[-1].end, None)
            yield warning("MEDIA_MISSING", message, path=path, **details)


def _missing(item: Item, path: str, missing: MissingFile, shown: bool) -> Json:
    if missing.found_at:
        fix, message = set_values(item, {"FilePath": missing.found_at}), "The file is not there, but near the project."
    elif missing.foreign:
        fix, message = None, "The file is on another system, so drafts lack it. Copy it beside the project."
    else:
        fix, message = delete(item), "The file is not there. Put it back or set FilePath; the fix deletes the item."
    severity = error if shown and not missing.foreign else warning
    return severity("MEDIA_MISSING", message, path=path, **about([item], item.frame, item.end, fix))
