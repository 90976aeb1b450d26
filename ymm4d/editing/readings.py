"""How a timeline's lines are read, and changing the dictionary that decides it. Every function blocks."""

import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from typing import NotRequired, TypedDict, get_args

import orjson
from cachetools import LRUCache, cached

from ymm4d.config import added_readings
from ymm4d.files import write_atomically
from ymm4d.projects.app import App
from ymm4d.speech.doubts import Doubt, doubtful_words
from ymm4d.speech.open_jtalk import OpenJTalk
from ymm4d.timeline.items import Item
from ymm4d.timeline.markup import without_tags
from ymm4d.timeline.readings import Readings
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Kind, Voice

FORMER_READINGS = "former_readings"  # The step of a job that has what its words were before it set them.

_KEPT_LINES = 20_000
_storing = threading.Lock()  # Jobs of different projects run side by side.


class ReadLine(TypedDict):
    item_id: str
    text: str
    reading: str
    doubtful: NotRequired[list[str]]


class DoubtfulWord(TypedDict):
    word: str
    why: Doubt
    lines: int


def words_of(voice: Item) -> str:
    """What a line says, without control tags or the line breaks that wrapping may have put inside a word."""
    return "".join(without_tags(Voice(voice).line).splitlines())


def is_spoken(item: Item) -> bool:
    """Whether it is a line that an engine speaks, and neither a recording nor a subtitle that is meant to be silent."""
    voice = Voice(item)
    return item.type == Kind.VOICE and bool(voice.reading or voice.seconds) and not voice.custom_file


def review_readings(
    app: App, snapshot: Snapshot, readings: Mapping[str, str]
) -> tuple[list[DoubtfulWord], list[ReadLine]]:
    """The doubtful words that the dictionary lacks, and all lines. Both have the most doubtful first."""
    voices, dictionary = list(filter(is_spoken, snapshot.in_order)), Readings(readings)
    texts = [dictionary.without_words(words_of(voice)) for voice in voices]
    with closing(OpenJTalk(app.cache, idle_seconds=None)) as analyser:
        doubts = [_doubts_in(text, analyser) for text in texts]
    reasons = {word: doubt for found in doubts for word, doubt in found.items()}
    counts = Counter(word for found in doubts for word in found)
    ranked = sorted(counts, key=lambda word: (get_args(Doubt).index(reasons[word]), -counts[word]))
    rank = {word: index for index, word in enumerate(ranked)}

    def urgency(line: ReadLine) -> int:
        return min(map(rank.__getitem__, line.get("doubtful", ())), default=len(rank)) if line["reading"] else -1

    lines = [ReadLine(item_id=voice.id, text=words_of(voice), reading=Voice(voice).reading) for voice in voices]
    for line, found in zip(lines, doubts, strict=True):
        if found:
            line["doubtful"] = list(found)
    words = [DoubtfulWord(word=word, why=reasons[word], lines=counts[word]) for word in ranked]
    return words, sorted(lines, key=urgency)


# Each page of a review, and each review after a mended word, asks about the same lines again.
@cached(LRUCache(_KEPT_LINES), key=lambda text, analyser: (text, analyser.available), lock=threading.Lock())
def _doubts_in(text: str, analyser: OpenJTalk) -> Mapping[str, Doubt]:
    return doubtful_words(text, analyser.words(text))


def store_readings(app: App, readings: Mapping[str, str | None]) -> None:
    """Changes the dictionary in the home and in the running daemon. None takes a word out."""
    with _storing:
        stored = {**added_readings(app.home.readings), **readings}
        write_atomically(app.home.readings, orjson.dumps(stored, option=orjson.OPT_INDENT_2))
        for word, reading in readings.items():
            if reading is None:
                app.config.readings.pop(word, None)
            else:
                app.config.readings[word] = reading
