"""A voice item: what it says, and what its synthesis left in it."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Final

from ymm4d.timeline.items import VOICE_FIELDS, Item, Json
from ymm4d.timeline.times import format_timespan, seconds_in
from ymm4d.timeline.views.conversion import is_absolute
from ymm4d.timeline.views.fields import TextField, View
from ymm4d.timeline.views.playback import Playback


class SubtitleMode:
    """Whose style a voice's built-in subtitle has, if it is shown."""

    CHARACTERS: Final = "UseCharacterSetting"
    OWN: Final = "Custom"
    HIDDEN: Final = "Hidden"


@dataclass(frozen=True)
class VoiceParameters:
    """An engine's settings for a voice or a character. Each engine has its own, so most only pass through."""

    json: Json

    @classmethod
    def held_by(cls, owner: Json) -> VoiceParameters:
        """Those in the JSON of a voice or a character. Empty if it has none."""
        return cls(owner.get("VoiceParameter") or {})

    def __bool__(self) -> bool:
        return bool(self.json)

    @property
    def speed(self) -> Any:
        """The engine's speed of speech in percent, as it is stored. None if there is none."""
        return self.json.get("Speed")

    @property
    def speed_or_normal(self) -> float:
        return float(self.speed) if isinstance(self.speed, int | float) and self.speed > 0 else 100.0

    @property
    def style_id(self) -> Any:
        return self.json.get("StyleID")

    def values(self, *, speed_only: bool = False) -> Json:
        """The settings, without the name of their type."""
        return {key: value for key, value in self.json.items() if (key == "Speed" if speed_only else key != "$type")}

    def with_speed(self, percent: float) -> VoiceParameters:
        return VoiceParameters({**self.json, "Speed": percent})

    def departs_from(self, usual: VoiceParameters) -> bool:
        """Whether a voice with these was tuned away from its character's."""
        # A character from the config has only a speed, so whatever else the voice holds may be a person's.
        own = self.values()
        compared = own.keys() if usual.json.keys() == {"$type", "Speed"} else own.keys() & usual.json.keys()
        return any(own[name] != usual.json.get(name) for name in compared)


class Voice(View):
    """Of another kind of item, everything here is empty."""

    line = TextField("Serif")  # As the subtitle shows it, with YMM4's control tags.
    reading = TextField("Hatsuon")  # In the engine's own notation.
    audio_cache = TextField("VoiceCache")  # The audio that YMM4 saved, or the editor's reference to it.
    subtitle_mode = TextField("JimakuVisibility", SubtitleMode.CHARACTERS)

    @staticmethod
    def sketch(character: str, line: str, length: int) -> Item:
        """An item that stands for a voice in a layout, and never reaches an editor."""
        return Item({"$type": "VoiceItem", "CharacterName": character, "Serif": line, "Length": length})

    @property
    def has_audio(self) -> bool:
        """Whether the project holds what YMM4 synthesised."""
        return bool(self._fields.get("VoiceCache"))

    @property
    def is_draft(self) -> bool:
        """Whether it has speech of which nothing shows that its own engine made it."""
        return bool(self.reading or self.seconds) and not (
            self.has_audio or self._fields.get("Pronounce") or self.custom_file
        )

    @property
    def custom_file(self) -> str | None:
        """The recording of a custom voice, which holds its file's path where others hold their reading."""
        return self.reading if names_a_recording(self.reading) else None

    @property
    def seconds(self) -> Fraction:
        """How long the whole speech lasts at normal speed. 0 for a voice that says nothing."""
        return seconds_in(self._fields, "VoiceLength")

    @property
    def parameters(self) -> VoiceParameters:
        return VoiceParameters.held_by(self._fields)

    def frames_for(self, seconds: Fraction | float, fps: int) -> float:
        """How many frames so much of its speech takes at its playback speed."""
        return float(seconds) * 100 / (abs(Playback(self.item).speed.first) or 100) * fps

    def pause_seconds(self, character: Json, default: float) -> float:
        """The silence that YMM4 adds after it: its own setting, or else its character's."""
        pause: float = (character | self._fields).get("AdditionalTime", default)
        return pause

    def synthesis(self) -> Json:
        """All the fields that a synthesis decides, its length apart, to be written to another voice."""
        return self.item.fields(VOICE_FIELDS)

    def with_line(self, line: str) -> Item:
        """The voice with another subtitle and the same sound."""
        return self.item.changed({"Serif": line})

    def with_seconds(self, seconds: Fraction | float) -> Item:
        return self.item.changed({"VoiceLength": format_timespan(seconds)})

    def with_subtitle_mode(self, mode: str) -> Item:
        return self.item.changed({"JimakuVisibility": mode})

    def with_synthesis_of(self, made: Item) -> Item:
        """The voice saying what `made` does, from its start. It keeps its own parameters, unless they lack a style."""
        gains_style = self.parameters.style_id is None and Voice(made).parameters.style_id is not None
        own = {"VoiceParameter": self.parameters.json} if self.parameters and not gains_style else {}
        if made.text == self.item.text:  # Emphasis belongs to the subtitle, which has not changed.
            own |= self.item.fields(["Decorations"])
        return self.item.changed({**Voice(made).synthesis(), **own, "ContentOffset": "00:00:00"})


def names_a_recording(reading: str) -> bool:
    """Whether a voice's reading is the path of a file, of whatever format."""
    return "." in reading and bool(Path(reading).suffix) and is_absolute(reading)
