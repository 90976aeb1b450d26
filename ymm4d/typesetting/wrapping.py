"""Where subtitles and captions break."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from ymm4d.timeline.appearance import SAFE_AREA
from ymm4d.timeline.items import Json, digest
from ymm4d.timeline.markup import TextStyle, pages, rows
from ymm4d.timeline.views import Look
from ymm4d.timeline.views.lettering import TextBlock, TextSettings
from ymm4d.typesetting.breaking import Rule, filled, is_between_words, obeys_kinsoku, pieces_of, starts_a_word, width_of
from ymm4d.typesetting.emphasis import Emphasis, decorations_for
from ymm4d.typesetting.fonts import FontLibrary, installed_fonts
from ymm4d.typesetting.letters import Letter, letters_of
from ymm4d.typesetting.phrasing import phrases

_MIN_LETTERS = 8  # Narrower text is a caption in huge letters, whose breaks are the author's business.


class Room(NamedTuple):
    """The length that a line may have, in pixels, and the text's style before any tag."""

    width: float
    style: TextStyle = TextStyle()
    is_given: bool = False  # Someone chose this width for the text, so even huge letters keep within it.

    @classmethod
    def of(cls, settings: Json, picture_width: int) -> "Room":
        """From the JSON of a character, or of an item that shows text."""
        look = Look.of_character(settings)
        block = TextSettings.of(look).first_block
        width = picture_width * SAFE_AREA * 100 / (look.zoom.first or 100)
        own = block.style
        # Only what changes widths, so that a new colour wraps nothing again.
        style = TextStyle(own.size, own.letter_spacing, own.font, bold=own.bold, italic=own.italic)
        return cls(min(width, block.wrap_width or math.inf), style)


def wrapped(text: str, room: Room, emphasis: tuple[Emphasis, ...] = ()) -> str:
    """Breaks lines that are too wide between phrases, into lines of similar width. The author's breaks stay.

    Letters are measured in this PC's fonts, at the size that tags and `emphasis` give them.
    """
    return _wrapped(text, room, emphasis, installed_fonts())


@lru_cache(maxsize=16_384)
def wrap_mark(text: str, room: Room, emphasis: tuple[Emphasis, ...] = ()) -> str:
    """A digest of what `wrapped` is given. While it stays the same, breaks made with other fonts can be kept."""
    style = room.style
    lengths = [float(each) for each in (room.width, style.size, style.letter_spacing)]
    words = [[each.text, float(each.scale), each.bold] for each in emphasis]
    return digest([text, lengths, style.font, style.bold, style.italic, words])[:10]


@lru_cache(maxsize=16_384)
def _wrapped(text: str, room: Room, emphasis: tuple[Emphasis, ...], fonts: FontLibrary) -> str:
    if room.width < (1 if room.is_given else _MIN_LETTERS) * max(1, room.style.size + room.style.letter_spacing):
        return text
    block = TextBlock(text, room.style, decorations_for(text, emphasis))
    breaks = []
    for row in (row for page in pages(text, room.style) for row in rows(page)):
        letters = [letter for run in row for letter in letters_of(run, block, fonts)]
        breaks += [letters[start - 1].end for start in _even_breaks(letters, room)]
    return "\n".join(text[start:end] for start, end in pairwise([0, *breaks, len(text)]))


def _even_breaks(letters: Sequence[Letter], room: Room) -> list[int]:
    """The letters of one row that begin a new line."""
    width = width_of(letters)
    if width <= room.width:
        return []
    within_phrases = (partial(rule, letters) for rule in (starts_a_word, is_between_words, obeys_kinsoku))
    rules: list[Rule] = [_between_phrases(letters), *within_phrases]
    pieces = pieces_of(letters, room.width, rules)
    breaks = filled(pieces, room.width)
    # The narrowest measure that needs no more lines leaves no lone word on the last one.
    step = max(room.width / 200, room.style.size + room.style.letter_spacing)
    for steps in range(int(width / (len(breaks) + 1) / step), int(room.width / step) + 1):
        if len(even := filled(pieces, steps * step)) <= len(breaks):
            return even
    return breaks


def _between_phrases(letters: Sequence[Letter]) -> Rule:
    ends = set(accumulate(map(len, phrases("".join(letter.text[0] for letter in letters)))))
    return lambda at: at in ends and is_between_words(letters, at)
