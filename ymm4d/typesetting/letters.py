"""A text's letters, each with its style and width, before they are given places."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from ymm4d.timeline.markup import Run, TextStyle
from ymm4d.timeline.views.lettering import TextBlock, utf16_length
from ymm4d.typesetting.fonts import Font, FontLibrary, Shape, is_narrow

_GRAPHEME = regex.compile(r"\X")


class Letter(NamedTuple):
    """What a reader takes for one character, however many code points it has."""

    text: str
    style: TextStyle
    font: Font
    shape: Shape
    advance: float  # Pixels along the line, with spacing and kerning.
    is_upright: bool  # It stands in vertical text, where narrow letters lie on their side.
    run: Run
    end: int  # Where it ends in the markup.

    @property
    def may_end_a_line(self) -> bool:
        """The base of a ruby cannot be divided."""
        return self.run.ruby is None or self.end == self.run.end


def graphemes(text: str) -> list[str]:
    # By default `regex` lets go of the GIL and takes it straight back, so often that a waiting reply never gets it.
    return _GRAPHEME.findall(text, concurrent=False)


def letters_of(run: Run, block: TextBlock, fonts: FontLibrary) -> Iterator[Letter]:
    """The letters of one of the block's runs, without its line break."""
    texts = graphemes(run.text.rstrip("\r\n"))
    end = run.end - len(run.text)
    offset = utf16_length(block.markup[:end]) if block.decorations else 0
    style, font = run.style, font_of(run.style, fonts)
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        if block.decorations:
            own = next((each for each in block.decorations if each.start <= offset < each.end), None)
            style = own.applied(run.style) if own else run.style
            font, offset = font_of(style, fonts), offset + utf16_length(text)
        is_upright = block.is_vertical and not is_narrow(text)
        shape, end = font.shape(text, is_upright), end + len(text)
        ems = shape.advance + (font.kerning(text, following) if following.isascii() and following else 0)
        advance = max(0, ems * style.size + style.letter_spacing) if shape.advance else 0
        yield Letter(text, style, font, shape, advance, is_upright, run, end)


def ruby_letters_of(run: Run, block: TextBlock, fonts: FontLibrary) -> list[Letter]:
    if run.ruby is None:
        return []
    small = Run(run.ruby.text, run.ruby.style, len(run.ruby.text))
    return list(letters_of(small, block._replace(decorations=()), fonts))


def font_of(style: TextStyle, fonts: FontLibrary) -> Font:
    return fonts.font(style.font, style.bold, style.italic)
