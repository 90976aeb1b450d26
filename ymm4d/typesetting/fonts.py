"""Choosing a font by name, and the glyphs of each letter in it."""

import os
import time
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
import uharfbuzz as hb
from noto_cjk_sans_jp_regular import FONT_PATH

from ymm4d.home import Home
from ymm4d.typesetting.catalogue import Typeface, font_folders, font_paths, indexed_typefaces, name_key, typefaces_in
from ymm4d.typesetting.substitutes import families_like, known_extents, weight_in

_LOOK_AGAIN_SECONDS = 5  # A font that is installed meanwhile is found without a restart.
_REGULAR, _BOLD = 400, 700
_EMS_PER_WEIGHT = 0.024 / (_BOLD - _REGULAR)  # Outwards. With this, the bundled font is about as dark as its real bold.
_MAX_THICKENING = 0.032  # More would close the gaps in kanji.
_TAB_SPACES = 4
_EMOJI = regex.compile(r"\p{Emoji_Presentation}(?!\ufe0e)|.\ufe0f|.\p{Emoji_Modifier}")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cs}\p{Zl}\p{Zp}]")


class Glyph(NamedTuple):
    id: int
    x: float  # Ems right of the pen.
    y: float  # Ems below it.


class Shape(NamedTuple):
    """One letter as a font draws it. Lengths are in ems."""

    face: Typeface
    glyphs: tuple[Glyph, ...]  # A space has none.
    advance: float
    thickening: float  # Outwards, for a weight that the family lacks.
    is_slanted: bool  # For an italic that the family lacks.

    @property
    def is_missing(self) -> bool:
        """Whether no font has it, so that it comes out as a box."""
        return any(glyph.id == 0 for glyph in self.glyphs)


class Font:
    """A font as a text asks for it. Letters that it lacks come from other fonts."""

    def __init__(self, library: "FontLibrary", name: str, bold: bool, italic: bool) -> None:
        named = library.named(name)
        self.is_substitute = named is None and bool(name)
        family = named or next(filter(None, map(library.named, families_like(name))), library.bundled)
        weight = named.weight if named else weight_in(name)
        self._library, self._weight = library, max(weight, _BOLD) if bold else weight
        self._italic = italic or family.is_italic
        self.face = library.relative(family, self._weight, self._italic)
        self.ascent, self.descent = (None if named else known_extents(name)) or _extents(self.face)
        self.shape = lru_cache(maxsize=16_384)(self._shape)
        self.kerning = lru_cache(maxsize=16_384)(self._kerning)

    def _shape(self, letter: str, upright: bool = False) -> Shape:
        """`upright` is for vertical text: the pen is then at the middle of the letter's top."""
        if letter == "\t":
            space = self.shape(" ", upright)
            return space._replace(advance=space.advance * _TAB_SPACES)
        needed = _INVISIBLE.sub("", unicodedata.normalize("NFC", letter))
        if not needed:
            return Shape(self.face, (), 0, 0, False)
        face = next((each for each in self._candidates(letter, needed) if _has(opened(each), needed)), None)
        if face is None:  # One box stands for the letter, however many code points it has.
            face, letter = self._library.bundled, "\uffff"
        glyphs, advance = _shaped(face, letter, upright)
        lacking = self._weight - face.weight
        thickening = min(lacking * _EMS_PER_WEIGHT, _MAX_THICKENING) if lacking > 100 else 0
        return Shape(face, () if needed.isspace() else glyphs, advance, thickening, self._italic and not face.is_italic)

    def _kerning(self, first: str, second: str) -> float:
        """Ems to add between two letters. Full-width letters keep their pitch."""
        one, other = self.shape(first), self.shape(second)
        if one.face != other.face or not (is_narrow(first) and is_narrow(second) and one.glyphs and other.glyphs):
            return 0
        return _shaped(one.face, first + second, False)[1] - one.advance - other.advance

    def _candidates(self, letter: str, needed: str) -> Iterator[Typeface]:
        library = self._library
        if _EMOJI.match(letter):
            yield from library.in_colour
        yield self.face
        yield library.relative(library.bundled, self._weight, self._italic)
        if other := library.any_with(needed):
            yield library.relative(other, self._weight, self._italic)
            yield other


class FontLibrary:
    """The bundled font, and those that were installed at one moment."""

    def __init__(self, installed: Sequence[Typeface]) -> None:
        [self.bundled] = typefaces_in(str(FONT_PATH))
        # The plainest first, so that a family's name means its regular face.
        self._faces = sorted([self.bundled, *installed], key=lambda face: _unlikeness(face, _REGULAR, False, 100))
        self._named = {alias: face for face in reversed(self._faces) for alias in face.aliases}
        self.in_colour = [face for face in self._faces if face.is_colour and "emoji" in face.family.lower()]
        self.font = lru_cache(maxsize=256)(self._font)
        self.relative = lru_cache(maxsize=256)(self._relative)
        self.any_with = lru_cache(maxsize=4096)(self._any_with)

    def named(self, name: str) -> Typeface | None:
        return self._named.get(name_key(name))

    def _font(self, name: str, bold: bool, italic: bool) -> Font:
        return Font(self, name, bold, italic)

    def _relative(self, face: Typeface, weight: int, italic: bool) -> Typeface:
        """The member of a face's family that is closest to that weight and slope."""
        family = (each for each in self._faces if each.family == face.family)
        return min(face, *family, key=lambda each: _unlikeness(each, weight, italic, face.width))

    def _any_with(self, characters: str) -> Typeface | None:
        # These are not kept open, since Windows cannot uninstall a font that is. macOS's LastResort has only boxes.
        faces = (face for face in self._faces if "LastResort" not in face.family and Path(face.path).is_file())
        return next((face for face in faces if _has(face.open(), characters)), None)


def installed_fonts() -> FontLibrary:
    """The same object for as long as the same fonts are installed. YMM4D_FONTS replaces the usual folders."""
    return _fonts_in(os.environ.get("YMM4D_FONTS"), int(time.monotonic() / _LOOK_AGAIN_SECONDS))


def is_narrow(letter: str) -> bool:
    """Whether it is set as Latin letters are: kerned, and on its side in vertical text."""
    kind = unicodedata.east_asian_width(letter[0])
    is_accented = kind == "A" and letter[0] < "\u0250" and letter[0].isalpha()
    return (kind in ("Na", "N", "H") or is_accented) and not _EMOJI.match(letter, concurrent=False)  # See `graphemes`.


@cache
def opened(face: Typeface) -> hb.Font:
    """Shared between threads, so it must not be changed."""
    return face.open()


@lru_cache(maxsize=1)
def _fonts_in(listed: str | None, _period: int) -> FontLibrary:
    folders = font_folders() if listed is None else [Path(each) for each in listed.split(os.pathsep) if each]
    return _library_of(tuple(font_paths(folders)))


@lru_cache(maxsize=1)
def _library_of(paths: tuple[str, ...]) -> FontLibrary:
    return FontLibrary(indexed_typefaces(paths, Home.locate().cache / "fonts.json"))


def _unlikeness(face: Typeface, weight: int, italic: bool, width: int) -> tuple[int, bool, int]:
    return abs(face.width - width), face.is_italic != italic, abs(face.weight - weight)


def _has(font: hb.Font, characters: str) -> bool:
    return all(font.get_nominal_glyph(ord(character)) for character in characters)


def _extents(face: Typeface) -> tuple[float, float]:
    font = opened(face)
    extents, em = font.get_font_extents("ltr"), font.face.upem
    return (extents.ascender + extents.line_gap) / em, abs(extents.descender) / em


def _shaped(face: Typeface, text: str, upright: bool) -> tuple[tuple[Glyph, ...], float]:
    """The glyphs of `text`, and how far they move the pen."""
    font, buffer = opened(face), hb.Buffer()
    buffer.add_codepoints([ord(character) for character in text])
    buffer.direction, buffer.language = "ttb" if upright else "ltr", "ja"
    buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
    buffer.guess_segment_properties()
    hb.shape(font, buffer, {"liga": False, "clig": False})
    glyphs, x, y, em = [], 0, 0, font.face.upem
    for info, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        glyphs.append(Glyph(info.codepoint, (x + position.x_offset) / em, -(y + position.y_offset) / em))
        x, y = x + position.x_advance, y + position.y_advance
    return tuple(glyphs), (-y if upright else x) / em
