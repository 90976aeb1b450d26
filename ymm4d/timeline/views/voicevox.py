"""How YMM4 stores a VOICEVOX voice: on a character, and on a line with the query that it was spoken from."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.times import format_timespan, seconds_in
from ymm4d.timeline.views.character import CharacterProfile
from ymm4d.timeline.views.voice import Voice, VoiceParameters

_ENGINE = "voicevox"
_PRONOUNCE_TYPE = "YukkuriMovieMaker.Voice.VOICEVOXVoicePronounce, YukkuriMovieMaker"
_NEUTRAL: Json = {
    "$type": "YukkuriMovieMaker.Voice.VOICEVOXVoiceParameter, YukkuriMovieMaker",
    "StyleID": 0,
    "MorphingStyleID": -1,
    "MorphingRate": 50.0,
    "Speed": 100,
    "Pitch": 100.0,
    "Intonation": 100.0,
    "PrePhonemeLength": 0.1,
    "PostPhonemeLength": 0.1,
}
_ENGINE_FRAMES_PER_SECOND = 93.75  # The engine rounds the length of every phoneme to these.
_QUESTION_SECONDS = 0.15  # It holds the last vowel of a question for so much longer.
_SILENT = "Silent"
_CLOSED_LIPS = ("m", "my", "b", "by", "p", "py")


class MouthShape(NamedTuple):
    seconds: float  # From the start of the speech, at normal playback speed. It lasts until the next.
    shape: str  # A, I, U, E, O or Silent.


def character_fields(speaker_uuid: str, style: int, speed: int) -> Json:
    return {
        "Voice": {"API": _ENGINE, "Arg": speaker_uuid},
        "VoiceParameter": {**_NEUTRAL, "StyleID": style, "Speed": speed},
    }


def speaker_of(character: CharacterProfile) -> str | None:
    """The UUID of a character's VOICEVOX speaker, if it names one. Some projects put the engine's before it."""
    if str(character.engine).lower() != _ENGINE or not isinstance(character.voice_name, str):
        return None
    return character.voice_name.rpartition(":")[2] or None


def completed(own: VoiceParameters, character: CharacterProfile) -> VoiceParameters:
    """A voice's parameters. One that was made before its character had a VOICEVOX style keeps only its speed."""
    if own.style_id is not None or speaker_of(character) is None:
        return own
    return character.parameters if own.speed is None else character.parameters.with_speed(own.speed)


def audio_query(phrases: list[Json], reading: str, parameters: VoiceParameters) -> Json:
    """What the engine is asked to speak."""
    tuning = _NEUTRAL | parameters.json
    pauses = {"pauseLengthScale": tuning["PauseLengthScale"] / 100} if "PauseLengthScale" in tuning else {}
    return {
        "accent_phrases": phrases,
        "speedScale": parameters.speed_or_normal / 100,
        "pitchScale": (tuning["Pitch"] - 100) / 100,
        "intonationScale": tuning["Intonation"] / 100,
        "volumeScale": 1.0,
        "prePhonemeLength": tuning["PrePhonemeLength"],
        "postPhonemeLength": tuning["PostPhonemeLength"],
        **pauses,
        "outputSamplingRate": 24000,
        "outputStereo": False,
        "kana": reading,
    }


def with_sound(voice: Item, audio_cache: str, query: Json) -> Item:
    """The voice holding its sound, and its query and mouth shapes where the project's generation has them."""
    shapes = _shapes_of_query(query, Voice(voice).seconds)
    fields = {
        "VoiceCache": audio_cache,
        "Pronounce": {"$type": _PRONOUNCE_TYPE, "AudioQuery": query},
        "LipSyncFrames": [{"Time": format_timespan(each.seconds), "Shape": each.shape} for each in shapes],
    }
    return voice.changed({name: value for name, value in fields.items() if voice.has(name)})


def morae_of(voice: Item) -> list[Json] | None:
    """The accent phrases that a voice was spoken from, with each mora's length and pitch as a person may have tuned."""
    query = (voice.data.get("Pronounce") or {}).get("AudioQuery") or {}
    return query.get("accent_phrases") or None


def mouth_shapes(voice: Item) -> list[MouthShape]:
    """The vowels of a voice of any engine in time, as it stores them or else from its query. Empty if unknown."""
    try:
        if frames := voice.data.get("LipSyncFrames"):
            return [MouthShape(float(seconds_in(each, "Time")), each["Shape"]) for each in frames]
        return _shapes_of_query(voice.data["Pronounce"]["AudioQuery"], Voice(voice).seconds)
    except (AttributeError, LookupError, TypeError, ValueError):
        return []


def _shapes_of_query(query: Json, seconds: Fraction) -> list[MouthShape]:
    """Fitted to the sound's real length, since engines with the same API differ in what they add."""
    speed = query["speedScale"] or 1
    parts = [(shape, round(length / speed * _ENGINE_FRAMES_PER_SECOND)) for shape, length in _phonemes(query)]
    if not any(frames for shape, frames in parts if shape != _SILENT):
        return []
    shapes: list[MouthShape] = []
    total, passed = sum(frames for _, frames in parts), 0
    for shape, frames in parts:
        if frames and (not shapes or shapes[-1].shape != shape):
            shapes.append(MouthShape(float(seconds * passed / total), shape))
        passed += frames
    return shapes


def _phonemes(query: Json) -> Iterator[tuple[str, float]]:
    """The shape and seconds of each. A consonant takes its vowel's shape, unless it closes the lips."""
    yield _SILENT, query["prePhonemeLength"]
    for phrase in query["accent_phrases"]:
        for mora in phrase["moras"]:
            shape = mora["vowel"].upper() if mora["vowel"].upper() in tuple("AIUEO") else _SILENT
            yield _SILENT if mora.get("consonant") in _CLOSED_LIPS else shape, mora.get("consonant_length") or 0
            yield shape, mora["vowel_length"]
            if mora is phrase["moras"][-1] and phrase.get("is_interrogative") and mora["pitch"] > 0:
                yield shape, _QUESTION_SECONDS
        if pause := phrase.get("pause_mora"):
            yield _SILENT, pause["vowel_length"] * query.get("pauseLengthScale", 1)
    yield _SILENT, query["postPhonemeLength"]
