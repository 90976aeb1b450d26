"""Where subtitles break."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from ymm4d.timeline.animation import first_value
from ymm4d.timeline.appearance import SAFE_AREA, without_tags
from ymm4d.timeline.items import Json

_MIN_COLUMNS = 8  # Narrower text is a caption in huge letters, whose breaks are the author's business.
_NEVER_STARTS_A_LINE = frozenset("、。，．,.！？!?ー～〜…」』）)】っッゃゅょャュョ")


def subtitle_columns(style: Json, picture_width: int) -> float:
    """How many full-width characters fit on a line, for a character or an item that shows text."""

    def value(name: str, default: float) -> float:
        held = style.get(name, default)
        return first_value(held) if isinstance(held, dict) else float(held)

    room = picture_width * SAFE_AREA * 100 / (value("Zoom", 100) or 100)
    if style.get("WordWrap", "NoWrap") != "NoWrap":
        room = min(room, value("MaxWidth", room))
    return room / max(1, value("FontSize", 45) + value("LetterSpacing2", 0))


@lru_cache(maxsize=16_384)
def wrapped(text: str, columns: float) -> str:
    """Breaks lines that are too wide between phrases, into lines of similar width. The author's breaks stay."""
    if columns < _MIN_COLUMNS or len(text) <= columns:
        return text
    return re.sub(r"[^\r\n]+", lambda line: _wrapped_line(line[0], columns), text)


def _wrapped_line(line: str, columns: float) -> str:
    width = _width(without_tags(line))
    if width <= columns:
        return line
    pieces = [(piece, _width(without_tags(piece))) for piece in _pieces(line, columns)]
    lines = _filled(pieces, columns)
    # The narrowest measure that needs no more lines leaves no lone word on the last one.
    for measure in range(int(width / len(lines)), int(columns) + 1):
        if len(even := _filled(pieces, measure)) <= len(lines):
            return "\n".join(even)
    return "\n".join(lines)


def _pieces(line: str, columns: float) -> list[str]:
    pieces: list[str] = []
    for phrase in _phrase_parser()(line):
        for word in re.findall(r"\S+\s*|\s+", phrase):
            for piece in [word] if _width(word) <= columns else word:
                inside_tag = bool(pieces) and pieces[-1].rfind("<") > pieces[-1].rfind(">") and ">" in line
                if (
                    inside_tag
                    or (pieces and piece[0] in _NEVER_STARTS_A_LINE)
                    or (pieces and _joins(pieces[-1], piece))
                ):
                    pieces[-1] += piece
                else:
                    pieces.append(piece)
    return pieces


def _joins(before: str, piece: str) -> bool:
    """Whether a break here would fall inside one glyph, such as an emoji sequence."""
    return before[-1] == "\u200d" or unicodedata.category(piece[0]) in ("Mn", "Cf", "Sk")


def _filled(pieces: Sequence[tuple[str, float]], measure: float) -> list[str]:
    lines, used = [""], 0.0
    for piece, width in pieces:
        if used and used + width > measure:
            lines.append("")
            used = 0
        lines[-1] += piece
        used += width
    return lines


def _width(text: str) -> float:
    return sum(1 if unicodedata.east_asian_width(each) in "WFA" else 0.55 for each in text)


@cache
def _phrase_parser() -> Callable[[str], list[str]]:
    import budoux

    parse: Callable[[str], list[str]] = budoux.load_default_japanese_parser().parse
    return parse
