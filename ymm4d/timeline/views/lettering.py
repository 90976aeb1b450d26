"""How the letters of a text item or subtitle are set."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.markup import Colour, TextStyle
from ymm4d.timeline.views.fields import FlagField, Number, NumberField, TextField, View
from ymm4d.timeline.views.look import Look, anchor_of, rgba

_MAX_SCALE = 100


class Decoration(NamedTuple):
    """A style that some letters were given in YMM4's editor. Offsets count UTF-16 units of the item's text."""

    start: int
    end: int
    scale: float = 1
    colour: Colour | None = None
    bold: bool = False
    italic: bool = False
    font: str | None = None

    def applied(self, style: TextStyle) -> TextStyle:
        return replace(
            style,
            size=style.size * self.scale,
            colour=self.colour or style.colour,
            bold=self.bold or style.bold,
            italic=self.italic or style.italic,
            font=self.font or style.font,
        )


class TextBlock(NamedTuple):
    """All that decides where the letters of a text go, and how they look."""

    markup: str
    style: TextStyle = TextStyle()
    decorations: tuple[Decoration, ...] = ()
    line_height: float = 1  # Times the font's own.
    wrap_width: float | None = None
    keeps_words_whole: bool = False
    anchor: tuple[float, float] = (0.5, 0.5)  # As shares of the width and height.
    is_vertical: bool = False
    trims_spaces: bool = False


class Pacing(NamedTuple):
    """How letters come and go one by one. An order is FromFirst, FromLast or Random."""

    showing_order: str
    hiding_order: str
    seconds_to_hide_each: float


class TextSettings(View):
    """The text settings of a `Look`."""

    is_divided = FlagField("IsDevidedPerCharacter")  # Effects then act on each letter.

    _font = TextField("Font", "メイリオ")
    _size = NumberField("FontSize", 45)
    _line_height = NumberField("LineHeight2", 100)
    _spacing = NumberField("LetterSpacing2", 0)
    _max_width = NumberField("MaxWidth", 1920)
    _word_wrap = TextField("WordWrap", "NoWrap")
    _base_point = TextField("BasePoint", "CenterCenter")
    _edge = TextField("Style", "Normal")
    _bold = FlagField("Bold")
    _italic = FlagField("Italic")
    _underline = FlagField("Underline")
    _strikethrough = FlagField("Strikethrough")
    _trims_spaces = FlagField("IsTrimEndSpace")
    _showing_milliseconds = NumberField("DisplayInterval", 0)
    _hiding_milliseconds = NumberField("HideInterval", 0)
    _showing_order = TextField("DisplayDirection", "FromFirst")
    _hiding_order = TextField("HideDirection", "FromFirst")

    @classmethod
    def of(cls, look: Look) -> TextSettings:
        return cls(look.item, look._fields)

    @property
    def moves(self) -> bool:
        """Whether the block differs from frame to frame."""
        return any(each.steady is None for each in (self._size, self._line_height, self._spacing, self._max_width))

    @property
    def pacing(self) -> Pacing:
        return Pacing(self._showing_order, self._hiding_order, max(0, self._hiding_milliseconds.at()) / 1000)

    @property
    def first_block(self) -> TextBlock:
        """The text as it is set at the start. A character's settings have one too."""
        return self._block(lambda number: number.first)

    def block(self, frame: int, fps: int) -> TextBlock:
        """The text as it is set that many frames after the item's start."""
        return self._block(lambda number: number.at(frame, fps))

    def _block(self, value: Callable[[Number], float]) -> TextBlock:
        interval = value(self._showing_milliseconds)
        style = TextStyle(
            size=max(0, value(self._size)),
            letter_spacing=value(self._spacing),
            font=self._font,
            colour=rgba(self._fields.get("FontColor"), TextStyle.colour),
            edge=self._edge,
            edge_colour=rgba(self._fields.get("StyleColor"), TextStyle.edge_colour),
            bold=self._bold,
            italic=self._italic,
            strikethrough=self._strikethrough,
            underline=self._underline,
            letters_per_second=1000 / interval if interval > 0 else 0,
        )
        runs = self.item.data.get("Decorations")  # A subtitle's are its voice's, whoever's the other settings are.
        return TextBlock(
            markup=self.item.text or "",
            style=style,
            decorations=tuple(filter(None, map(_decoration, runs))) if isinstance(runs, list) else (),
            line_height=max(0, value(self._line_height)) / 100,
            wrap_width=None if self._word_wrap == "NoWrap" else value(self._max_width),
            keeps_words_whole=self._word_wrap == "WholeWord",
            anchor=anchor_of(self._base_point),
            is_vertical=self._base_point.startswith("V"),
            trims_spaces=self._trims_spaces,
        )


def with_decorations(item: Item, decorations: Sequence[Decoration]) -> Item:
    """The item with those decorations, saved as YMM4 does: runs cover the text, and a line break is its own run."""
    runs: list[Json] = []
    start = 0
    for part in re.findall(r"\r\n|[\s\S]", item.text or "") if decorations else ():
        own = next((each for each in decorations if each.start <= start < each.end), None)
        is_break, length = part in "\r\n", utf16_length(part)
        style = _run_style(None if is_break else own, is_break)
        if runs and not is_break and style.items() <= runs[-1].items():
            runs[-1]["Length"] += length
        else:
            runs.append({"Start": start, "Length": length, **style})
        start += length
    return item.changed({"Decorations": runs})


def decorated_words(item: Item) -> list[str]:
    """The stretches of its text that have a style of their own."""
    runs = item.data.get("Decorations")
    units = (item.text or "").encode("utf-16-le", "surrogatepass")  # What a run counts.
    decorations = filter(None, map(_decoration, runs)) if isinstance(runs, list) else ()
    return [units[2 * each.start : 2 * each.end].decode("utf-16-le", "replace") for each in decorations]


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _run_style(decoration: Decoration | None, is_break: bool) -> Json:
    _, _, scale, colour, bold, italic, font = decoration or Decoration(0, 0)
    return {
        "IsBold": bold,
        "IsItalic": italic,
        "Scale": float(scale),
        "Font": font,
        "Foreground": colour and "#" + bytes((colour[3], *colour[:3])).hex().upper(),
        "IsLineBreak": is_break,
        "HasDecoration": decoration is not None,
    }


def _decoration(run: object) -> Decoration | None:
    """None for a run that changes nothing, or cannot be read."""
    if not isinstance(run, dict):
        return None
    start, length, scale, font = (run.get(key) for key in ("Start", "Length", "Scale", "Font"))
    if not (isinstance(start, int) and isinstance(length, int)):
        return None
    decoration = Decoration(
        start,
        start + length,
        scale=min(scale, _MAX_SCALE) if isinstance(scale, int | float) and scale > 0 else 1,
        colour=rgba(run["Foreground"], TextStyle.colour) if run.get("Foreground") else None,
        bold=bool(run.get("IsBold")),
        italic=bool(run.get("IsItalic")),
        font=font if isinstance(font, str) else None,
    )
    return None if decoration == Decoration(start, start + length) else decoration
