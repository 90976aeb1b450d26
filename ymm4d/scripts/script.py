"""What a script file holds."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from ymm4d.errors import Ymm4dError
from ymm4d.timeline.values import MAX_TEXT

MAX_LINES = 5000

IsName = Callable[[str], bool]


@dataclass(frozen=True)
class ScriptLine:
    number: int  # Where it starts in the file, from 1.
    speaker: str | None  # None for a caption.
    text: str
    reading: str | None = None
    layer: int | None = None
    seconds: tuple[Fraction, Fraction] | None = None


@dataclass
class Script:
    is_name: IsName
    narrator: str | None  # Speaks the lines that name no one.
    lines: list[ScriptLine] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # Titles, and names with nothing to say.
    ignored_columns: list[str] = field(default_factory=list)

    def add(self, line: ScriptLine) -> None:
        if not line.text:
            self.skipped.append(line.number)
            return
        if len(line.text) > MAX_TEXT:
            raise refusal(line.number, f"is longer than {MAX_TEXT} characters. Split it, or close its quote.")
        if len(self.lines) == MAX_LINES:
            raise refusal(line.number, f"is past the limit of {MAX_LINES} lines. Split the script.")
        self.lines.append(line)

    def speaker(self, number: int, name: str, text: str, example: str) -> str:
        if speaker := tidy(name) or self.narrator:
            return speaker
        raise refusal(
            number,
            f"({excerpt(text)}) names no speaker. Write it as {example}, start it with # if it is a comment, or give "
            "`character` to speak such lines.",
        )


def refusal(number: int, problem: str) -> Ymm4dError:
    return Ymm4dError("SCRIPT_INVALID", f"Line {number} {problem}", line=number)


def excerpt(text: str) -> str:
    return " ".join(text.split())[:40]


def tidy(text: str) -> str:
    """Without outer blanks and invisible marks, and with the voiced kana of macOS in one piece."""
    composed = re.sub(".[\u3099\u309a]", lambda kana: unicodedata.normalize("NFC", kana[0]), text)
    return "\n".join(line.strip() for line in re.sub("[\ufeff\u200b]", "", composed).strip().split("\n"))


def spoken(text: str) -> str:
    """A serif, in which \\n is a line break unless it is part of a Windows path."""
    return tidy(text if ":\\" in text else text.replace("\\n", "\n"))
