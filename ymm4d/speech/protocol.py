"""What the file editor needs from a speech engine."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Literal, Protocol

from ymm4d.messages import Message
from ymm4d.speech.reading import Notation
from ymm4d.timeline.items import Json
from ymm4d.timeline.views import VoiceParameters

# Where a voice's length comes from: its character's own engine, a stand-in voice, or a count of its letters.
LengthSource = Literal["synthesised", "draft", "estimated"]


@dataclass(frozen=True)
class Line:
    """One line that needs a voice."""

    character: str
    shown: str  # As written, without control tags.
    spoken: str  # Plain Japanese to derive the reading from.
    reading: str | None  # To be said instead, in `notation`.
    notation: Notation
    parameters: VoiceParameters
    morae: list[Json] | None = None  # VOICEVOX's accent phrases for `reading`, to be spoken as they are.


@dataclass(frozen=True)
class Speech:
    """What an engine made of a line."""

    reading: str
    seconds: Fraction
    length_source: LengthSource
    sound: bytes | None = None  # A WAV file that belongs in the project. A stand-in voice does not.
    query: Json | None = None  # VOICEVOX's description of that sound.
    why_draft: Message | None = None  # Why the character's own engine did not speak, if it was asked.


class SpeechEngine(Protocol):
    """Speaks lines. Every method blocks, and may be called from any thread."""

    def speak(self, line: Line) -> Speech:
        """A line that it cannot say is a `Ymm4dError`, and one cut short by `close` an `Interruption`."""

    def close(self) -> None:
        """Stops speaking, without waiting for a long line to be finished."""


@dataclass(frozen=True)
class Utterance:
    """A voice that has a reading, as a stand-in is asked to say it."""

    character: str
    text: str  # As written, without control tags.
    reading: str
    notation: Notation  # Of `reading`.
    speed: float  # Percent.
    seconds: Fraction = Fraction(0)  # The length to fit the speech to, if it is known.


class DraftEngine(SpeechEngine, Protocol):
    """Stands in for any character's engine. Its sound stays in the cache."""

    available: bool  # Whether it has sound. If not, `speak` estimates and `sound` may not be called.
    length_source: LengthSource

    def sound(self, utterance: Utterance) -> Path:
        """A WAV file of the line in the cache, made again if the cache lost it."""
