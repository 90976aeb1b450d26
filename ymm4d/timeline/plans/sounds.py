"""Which lines need a new voice, and what a line's voice is after a revision."""

from dataclasses import dataclass, field, replace

from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.plans.binding import unbroken
from ymm4d.timeline.plans.materials import Line, Voice
from ymm4d.timeline.plans.merging import Policy
from ymm4d.timeline.plans.records import REMEMBERED, SOUND_FIELDS, Record, Sound, sound_marks
from ymm4d.timeline.times import parse_timespan


@dataclass(frozen=True)
class SoundChoice:
    sound: Sound | None  # None: a voice must be made.
    fields: Json = field(default_factory=dict)  # To write on the voice that is there.
    by_hand: list[str] = field(default_factory=list)  # What a person changed of the line.
    conflict: bool = False
    replaces_draft: bool = False


def choose_sound(line: Line, record: Record | None, current: Item | None, policy: Policy) -> SoundChoice:
    if record is None or current is None:
        return SoundChoice(None)
    held = next((sound for sound in reversed(record.sounds) if sound.is_held_by(current)), None)
    if held is None:
        return _over_a_persons_line(line, record.sounds[-1], current, policy)
    is_draft = held.source != "synthesised"
    if held.key != line.sound_key or (is_draft and policy.voices_drafts):
        if record.origin and held == record.sounds[0] and _is_tuned(current, line) and not policy.plan_wins:
            unwritten = replace(held, key=line.sound_key, shown=line.shown, marks=None)
            return SoundChoice(unwritten, by_hand=["VoiceParameter"], conflict=unwritten != record.sounds[-1])
        return SoundChoice(None, replaces_draft=is_draft)
    if held.shown == line.shown:
        return SoundChoice(held)
    fields: Json = {"Serif": line.shown, "Decorations": []}
    return SoundChoice(replace(held, shown=line.shown, marks={**(held.marks or {}), "Serif": line.shown}), fields)


def _is_tuned(voice: Item, line: Line) -> bool:
    """Whether it has a style or pitch of its own, which a new voice would lack."""
    own = voice.data.get("VoiceParameter") or {}
    usual = {name: value for name, value in line.usual_parameters.items() if name not in ("$type", "Speed")}
    return voice.character == line.character and any(own.get(name, value) != value for name, value in usual.items())


def _over_a_persons_line(line: Line, last: Sound, current: Item, policy: Policy) -> SoundChoice:
    if policy.on_conflict == "reset":
        return SoundChoice(None)
    if (last.key, last.shown) == (line.sound_key, line.shown):
        return SoundChoice(last, by_hand=["Serif"])
    same_words = (current.character, unbroken(current.text)) == (line.character, unbroken(line.shown))
    if policy.on_conflict == "overwrite" or (same_words and last.shown != line.shown):
        return SoundChoice(None)
    unwritten = replace(last, key=line.sound_key, shown=line.shown, marks=None)
    return SoundChoice(unwritten, by_hand=["Serif"], conflict=True)


def with_voice(choice: SoundChoice, line: Line, voice: Voice, playback_rate: float, fps: int) -> SoundChoice:
    """The choice with its new voice, which the item plays at that rate."""
    made = voice.item
    seconds = float(parse_timespan(made.data.get("VoiceLength") or "0:0:0"))
    made_rate = made.data.get("PlaybackRate")
    slower = seconds * fps * (100 / abs(playback_rate or 100) - 100 / abs(made_rate or 100))
    marks = sound_marks(made, voice.source)
    sound = Sound(line.sound_key, line.shown, marks, max(1, made.length + round(slower)), voice.source)
    return replace(choice, sound=sound, fields={name: made.data[name] for name in SOUND_FIELDS if name in made.data})


def remembered(earlier: list[Sound], sound: Sound) -> list[Sound]:
    return [*(each for each in earlier[-REMEMBERED:] if each != sound), sound]
