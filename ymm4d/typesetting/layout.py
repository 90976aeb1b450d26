"""Where each letter of a text goes."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby, pairwise
from typing import NamedTuple

from ymm4d.timeline.markup import Run, pages, rows
from ymm4d.timeline.views.lettering import TextBlock
from ymm4d.typesetting.breaking import filled, is_between_words, obeys_kinsoku, pieces_of, width_of
from ymm4d.typesetting.fonts import FontLibrary
from ymm4d.typesetting.letters import Letter, font_of, letters_of, ruby_letters_of

# A Japanese letter fills a square of one em, which reaches this far above the baseline.
_SQUARE_TOP = 0.88
SQUARE_MIDDLE = _SQUARE_TOP - 0.5


class PlacedLetter(NamedTuple):
    letter: Letter
    x: float  # Of its centre, in pixels from the text's base point.
    y: float
    degrees: float  # Clockwise.
    number: int  # Among the page's letters. A ruby has that of its base's first.


class Page(NamedTuple):
    """The letters that are on the screen together, and the size of their lines."""

    letters: tuple[PlacedLetter, ...]
    width: float
    height: float


class _Line(NamedTuple):
    letters: Sequence[Letter]
    length: float
    ascent: float
    descent: float


@lru_cache(maxsize=256)
def lay_out(block: TextBlock, fonts: FontLibrary) -> tuple[Page, ...]:
    return tuple(_page(runs, block, fonts) for runs in pages(block.markup, block.style))


@lru_cache(maxsize=16_384)
def measure(block: TextBlock, fonts: FontLibrary) -> tuple[tuple[float, float], ...]:
    """The width and height of each page that `lay_out` would give, without placing letters."""
    return tuple(_size(list(_lines(runs, block, fonts)), block) for runs in pages(block.markup, block.style))


def _page(runs: list[Run], block: TextBlock, fonts: FontLibrary) -> Page:
    lines = list(_lines(runs, block, fonts))
    width, height = _size(lines, block)
    across, down = block.anchor
    placed: list[PlacedLetter] = []
    number = 0
    for line, baseline in zip(lines, _baselines(lines, block), strict=True):
        along = -line.length * (down if block.is_vertical else across)
        # Columns run from right to left, so across a column is the negative of x.
        baseline -= width * (1 - across) if block.is_vertical else height * down
        for run, group in groupby(line.letters, key=lambda letter: letter.run):
            letters = list(group)
            placed += _placed_run(run, letters, (along, baseline), number, block, fonts)
            along, number = along + sum(letter.advance for letter in letters), number + len(letters)
    return Page(tuple(placed), width, height)


def _lines(runs: list[Run], block: TextBlock, fonts: FontLibrary) -> Iterator[_Line]:
    for row in rows(runs):
        letters = [letter for run in row for letter in letters_of(run, block, fonts)]
        for start, stop in pairwise([0, *_automatic_breaks(letters, block), len(letters)]):
            yield _line(letters[start:stop], row[-1], block.trims_spaces or stop < len(letters), block, fonts)
    if runs[-1].text.endswith(("\r", "\n")):
        yield _line([], runs[-1], False, block, fonts)


def _automatic_breaks(letters: Sequence[Letter], block: TextBlock) -> list[int]:
    if not block.wrap_width or block.wrap_width < 0:
        return []
    rule = partial(is_between_words if block.keeps_words_whole else obeys_kinsoku, letters)
    return filled(pieces_of(letters, block.wrap_width, [rule]), block.wrap_width)


def _line(letters: Sequence[Letter], last: Run, trimmed: bool, block: TextBlock, fonts: FontLibrary) -> _Line:
    sized = {(each.font, each.style.size) for each in letters} or {(font_of(last.style, fonts), last.style.size)}
    ascent = max(font.ascent * size for font, size in sized)
    descent = max(font.descent * size for font, size in sized)
    if block.is_vertical:  # Letters are centred on their column.
        ascent = descent = (ascent + descent) / 2
    for letter in letters:
        if ruby := letter.run.ruby:  # It may use the gap between lines, and widens that if it must.
            ascent = max(ascent, letter.style.size + ruby.style.size - descent)
    return _Line(letters, width_of(letters) if trimmed else sum(each.advance for each in letters), ascent, descent)


def _baselines(lines: Sequence[_Line], block: TextBlock) -> list[float]:
    found = [lines[0].ascent]
    for above, line in pairwise(lines):
        found.append(found[-1] + (above.descent + line.ascent) * block.line_height)
    return found


def _size(lines: Sequence[_Line], block: TextBlock) -> tuple[float, float]:
    along, across = max(line.length for line in lines), _baselines(lines, block)[-1] + lines[-1].descent
    return (across, along) if block.is_vertical else (along, across)


def _placed_run(
    run: Run, letters: Sequence[Letter], pen: tuple[float, float], number: int, block: TextBlock, fonts: FontLibrary
) -> Iterator[PlacedLetter]:
    """The letters of one run on one line, and its ruby. `pen` is where they begin, along and across the lines."""
    along, baseline = pen
    length, size = sum(letter.advance for letter in letters), letters[0].style.size
    middle = 0 if block.is_vertical else SQUARE_MIDDLE
    cos, sin = math.cos(math.radians(run.style.rotation)), math.sin(math.radians(run.style.rotation))

    def on_screen(along: float, across: float) -> tuple[float, float]:
        return (-across, along) if block.is_vertical else (along, across)

    pivot_x, pivot_y = on_screen(along + length / 2, baseline - middle * size)

    def place(letter: Letter, start: float, across: float, number: int, shift: tuple[float, float]) -> PlacedLetter:
        x, y = on_screen(start + (letter.shape.advance * letter.style.size + letter.style.letter_spacing) / 2, across)
        x, y = x + shift[0] - pivot_x, y + shift[1] - pivot_y
        degrees = run.style.rotation + (90 if block.is_vertical and not letter.is_upright else 0)
        x, y = pivot_x + x * cos - y * sin, pivot_y + x * sin + y * cos
        return PlacedLetter(letter, x + run.style.x, y + run.style.y, degrees, number)

    start = along
    for index, letter in enumerate(letters):
        yield place(letter, start, baseline - middle * letter.style.size, number + index, (0, 0))
        start += letter.advance
    if ruby := run.ruby:
        small = ruby_letters_of(run, block, fonts)
        spare = length - sum(letter.advance for letter in small)
        gap = max(0, spare) / max(1, len(small))  # A short ruby is spread over its base.
        start, across = along + (gap or spare) / 2, baseline - middle * size - (size + ruby.style.size) / 2
        for letter in small:
            yield place(letter, start, across, number, (ruby.style.x, ruby.style.y))
            start += letter.advance + gap
