"""How an item is drawn: its place on the screen, its lettering, its face and the group that moves it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.views.conversion import colour
from ymm4d.timeline.views.fields import FlagField, NumberField, TextField, View
from ymm4d.timeline.views.names import Key, Kind
from ymm4d.timeline.views.voice import SubtitleMode, Voice

Rgba = tuple[int, int, int, int]


class Look(View):
    """The settings that an item is drawn with. Use `Look.of` for an item that may be a voice."""

    x = NumberField("X", 0)  # Pixels right of the centre.
    y = NumberField("Y", 0)  # Pixels below the centre.
    z = NumberField("Z", 0)
    zoom = NumberField("Zoom", 100)
    rotation = NumberField("Rotation", 0)
    opacity = NumberField("Opacity", 100)
    fade_in = NumberField("FadeIn", 0)  # Seconds.
    fade_out = NumberField("FadeOut", 0)
    is_mirrored = FlagField("IsInverted")
    is_always_on_top = FlagField("IsAlwaysOnTop")
    is_clipped = FlagField("IsClippingWithObjectAbove")
    is_ordered_by_depth = FlagField("IsZOrderEnabled")
    blend = TextField("Blend", "Normal")

    font_size = NumberField("FontSize", 45)
    line_height = NumberField("LineHeight2", 100)  # Percent.
    letter_spacing = NumberField("LetterSpacing2", 0)
    max_width = NumberField("MaxWidth", 1920)  # It counts only if the text `wraps`.
    base_point = TextField("BasePoint", "CenterCenter")
    outline_style = TextField("Style", "Normal")
    is_bold = FlagField("Bold")
    is_italic = FlagField("Italic")
    is_underlined = FlagField("Underline")
    is_struck_through = FlagField("Strikethrough")
    display_interval = NumberField("DisplayInterval", 0)  # Between letters that appear one by one.
    hide_interval = NumberField("HideInterval", 0)

    _word_wrap = TextField("WordWrap", "NoWrap")

    @classmethod
    def of(cls, item: Item, characters: Mapping[str, Json]) -> Look | None:
        """For a voice, the look of its built-in subtitle, or None if it shows none."""
        if item.type != Kind.VOICE:
            return cls(item)
        style = subtitle_style(item, characters)
        return None if style is None else cls(item, style)

    @classmethod
    def of_character(cls, character: Json) -> Look:
        """The look of the subtitles that follow that character."""
        return cls(Item({}), character)

    def changed(self, fields: Mapping[str, Any]) -> Look:
        """The look as it would be with these settings, by their `Key`."""
        return Look(self.item, {**self._fields, **fields})

    @property
    def has_effects(self) -> bool:
        return bool(self.enabled_effects("VideoEffects"))

    def enabled_effects(self, key: str) -> list[Json]:
        """The JSON of those that are switched on in one of its lists. `video_effects.effects_of` reads it."""
        effects = self._fields.get(key)
        listed = effects if isinstance(effects, list) else ()
        return [each for each in listed if isinstance(each, dict) and each.get("IsEnabled", True)]

    @property
    def wraps(self) -> bool:
        return self._word_wrap != "NoWrap"

    @property
    def is_vertical(self) -> bool:
        return self.base_point.startswith("V")

    @property
    def anchor(self) -> tuple[float, float]:
        return anchor_of(self.base_point)

    @property
    def font_colour(self) -> Rgba:
        return rgba(self._fields.get("FontColor"), (255, 255, 255, 255))

    @property
    def outline_colour(self) -> Rgba:
        return rgba(self._fields.get("StyleColor"), (0, 0, 0, 255))

    @property
    def has_border(self) -> bool:
        return "Border" in self.outline_style


class Text(View):
    """The words of a text item, or of a voice's subtitle."""

    @property
    def is_decorated(self) -> bool:
        """Whether some of its letters were given a style of their own in YMM4's editor."""
        runs = self._fields.get("Decorations")
        return isinstance(runs, list) and any(isinstance(run, dict) and run.get("HasDecoration") for run in runs)

    @property
    def can_wrap(self) -> bool:
        """Older versions of YMM4 have no such setting."""
        return "WordWrap" in self._fields and "MaxWidth" in self._fields

    @staticmethod
    def wrapping_at(pixels: int) -> Json:
        """The settings that make YMM4 wrap a text at that width."""
        return {"WordWrap": "Character", "MaxWidth": pixels}

    @staticmethod
    def outlined(*, dark: bool) -> Json:
        """The settings that give a text a black or a white outline."""
        return {"Style": "Border", "StyleColor": "#FF000000" if dark else "#FFFFFFFF"}

    @staticmethod
    def solid(look: Look) -> Json:
        """The settings that make a text opaque, in the colour that it has."""
        return {"Opacity": 100, "FontColor": "#FF" + bytes(look.font_colour[:3]).hex().upper()}

    def with_text(self, text: str) -> Item:
        """Decorations go with the old text, whose characters they count."""
        stale: Json = {"Decorations": []} if text != self.item.text and self._fields.get("Decorations") else {}
        return self.item.changed({Key.LINE if self.item.type == Kind.VOICE else Key.TEXT: text, **stale})


class Face(View):
    """The face of a 立ち絵 that a face item or a voice shows."""

    @property
    def parameters(self) -> Json:
        """By the names that the 立ち絵's plugin gives them."""
        return {key: value for key, value in (self._fields.get(Key.FACE) or {}).items() if key != "$type"}

    @property
    def picture(self) -> str | None:
        """Its path, if the whole face is one picture."""
        parameters = self.parameters
        return parameters.get("Face") or parameters.get("FacePath")


class Group(View):
    """A group control, which moves the items on the layers after its own."""

    _reach = NumberField("GroupRange", 1)
    _is_group_only = FlagField("IsGroupOnly")

    @property
    def is_composite(self) -> bool:
        """Whether its members are merged into one picture first. The key has had two names."""
        return bool(self._fields.get("IsComposite", self._fields.get("IsCompressFrame")))

    @property
    def turns_about_screen_centre(self) -> bool:
        return self._fields.get("CompositeCenter") in ("ScreenCenter", None)

    def controls(self, other: Item) -> bool:
        in_range = 0 < other.layer - self.item.layer <= self._reach.at()
        number = self._fields.get("Group")
        return in_range and (not self._is_group_only or (bool(number) and number == other.data.get("Group")))


class FrameBuffer(View):
    """An item that shows all that was drawn before it."""

    erases_original = FlagField("ClearBackground")
    keeps_transparency = FlagField("IsAlphaEnabled")


class EffectArea(View):
    """An item whose effects act on what lies behind it, inside its shape."""

    blur = NumberField("Blur", 0)
    is_inverted = FlagField("InvertMask")


def subtitle_style(voice: Item, characters: Mapping[str, Json]) -> Json | None:
    """A voice's built-in subtitle in the fields of a TextItem, or None if it shows none."""
    mode = Voice(voice).subtitle_mode
    style = None if mode == SubtitleMode.OWN else characters.get(voice.character or "")
    is_off_by_character = mode == SubtitleMode.CHARACTERS and style and not style.get("IsJimakuVisible", True)
    if mode == SubtitleMode.HIDDEN or is_off_by_character:
        return None
    # YMM4 saves a voice item's X and Y exchanged, and a character's as they are.
    style = style or {**voice.data, "X": voice.data.get("Y"), "Y": voice.data.get("X")}
    return {**style, **{key: style.get(f"Jimaku{key}") for key in ("FadeIn", "FadeOut", "VideoEffects")}}


def anchor_of(base_point: str) -> tuple[float, float]:
    """Where a text's position lies in its block, as shares of the width and height."""
    across = 0 if "Left" in base_point else 1 if "Right" in base_point else 0.5
    return across, 0 if "Top" in base_point else 1 if "Bottom" in base_point else 0.5


def rgba(text: object, default: Rgba) -> Rgba:
    """The colour that #AARRGGBB or #RRGGBB stands for, or `default` if `text` is neither."""
    return _parsed_colour(str(text)) or default


@lru_cache(maxsize=1024)
def _parsed_colour(text: str) -> Rgba | None:
    try:
        alpha, red, green, blue = bytes.fromhex(colour(text)[1:])
    except ValueError:
        return None
    return red, green, blue, alpha
