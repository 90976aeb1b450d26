"""Who speaks: names and aliases, how words are read, and where subtitles break."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache

from ymm4d.errors import Ymm4dError
from ymm4d.spelling import closest, folded, suggestion
from ymm4d.timeline.appearance import without_tags
from ymm4d.timeline.items import Json

_USABLE_WIDTH = 0.94  # Of the picture.
_MIN_COLUMNS = 8  # Narrower text is a caption in huge letters, whose breaks are the author's business.
_NEVER_STARTS_A_LINE = frozenset("、。，．,.！？!?ー～〜…」』）)】っッゃゅょャュョ")


class Cast:
    def __init__(
        self, characters: Mapping[str, Json], aliases: Mapping[str, Sequence[str]], readings: Mapping[str, str]
    ) -> None:
        """`characters` is as in a .ymmp, by name; `aliases` lists each name's other names."""
        self.characters = characters
        self._meanings: dict[str, set[str]] = {}
        for name in characters:
            for spelling in (name, *aliases.get(name, ())):
                self._meanings.setdefault(folded(spelling), set()).add(name)
        self._readings = readings
        self._words = re.compile("|".join(map(re.escape, sorted(filter(None, readings), key=len, reverse=True))))

    def find(self, name: str) -> str | None:
        """The registered name, which wins over an alias. None if no one or more than one is meant."""
        if name in self.characters:
            return name
        meant = self._meanings.get(folded(name), ())
        return next(iter(meant)) if len(meant) == 1 else None

    def resolve(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise self.unknown_error([name])
        return found

    def unknown(self, names: Iterable[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if self.find(name) is None]

    def unknown_error(self, names: Sequence[str]) -> Ymm4dError:
        first, available = names[0][:80], list(self.characters)
        close = (
            sorted(self._meanings.get(folded(first), ()))
            or [name for name in available if folded(first) and folded(first) in folded(name)][:3]
            or closest(first, available)
        )
        others = f" (and {len(names) - 1} more, in `unknown`)" if len(names) > 1 else ""
        return Ymm4dError(
            "CHARACTER_UNKNOWN",
            f"No single character is called {first}{others}, so nothing was edited.{suggestion(close)} Use a name from "
            "get_info/characters, or add an alias to config.toml.",
            unknown=list(names),
            available=available,
        )

    def layer(self, name: str) -> int:
        layer: int = self.characters[name].get("Layer", 0)
        return layer

    def spoken(self, text: str) -> str:
        """`text` with the reading dictionary applied, longest word first."""
        return self._words.sub(lambda match: self._readings[match[0]], text) if self._words.pattern else text


def subtitle_columns(style: Json, picture_width: int) -> float:
    """How many full-width characters fit on a line, for a character or an item that shows text."""

    def value(name: str, default: float) -> float:
        held = style.get(name, default)
        if isinstance(held, dict):
            held = held["Values"][0]["Value"] if held.get("Values") else held.get("From", default)
        return float(held)

    room = picture_width * _USABLE_WIDTH * 100 / (value("Zoom", 100) or 100)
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
