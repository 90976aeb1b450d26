"""Voices' audio in the cache, from which they are rebuilt after YMM4 has lost them. All functions block."""

from collections.abc import Iterable

from ymm4d.editors.file.voice_store import cached_voice, is_reference
from ymm4d.editors.port import VOICE_CACHE_KIND, voice_reference
from ymm4d.storage.cache import Cache
from ymm4d.timeline.changes import ChangeSet


def references_moved(changes: ChangeSet) -> set[str]:
    """The audio that these changes bring onto the timeline or take off it."""
    moved: set[str] = set()
    for change in changes:
        before, after = (item and item.data.get("VoiceCache") for item in (change.before, change.after))
        if before != after:
            moved.update(str(each) for each in (before, after) if is_reference(each))
    return moved


def not_stored(cache: Cache, references: Iterable[str]) -> list[str]:
    """Or stored in part, by a write that a kill or a full disk cut short."""
    return [each for each in references if not cached_voice(cache, each)]


def store(cache: Cache, texts: Iterable[str | None]) -> set[str]:
    """In place and without fsync, which would cost more than an instant voice does: every reader checks the hash.

    Returns their references.
    """
    folder, by_reference = cache.folder_of(VOICE_CACHE_KIND), {voice_reference(text): text for text in texts if text}
    for reference in not_stored(cache, by_reference):
        (folder / reference).write_bytes(by_reference[reference].encode("ascii"))
    return set(by_reference)


def load(cache: Cache, references: Iterable[str]) -> dict[str, str | None]:
    """None for audio that is gone or damaged, which YMM4 then synthesises again."""
    return {reference: cached_voice(cache, reference) for reference in references}
