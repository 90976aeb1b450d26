"""What the JSON of a project must look like for ymm4d to work on it."""

from collections.abc import Mapping
from typing import Any

import orjson

from ymm4d.timeline.snapshot import VideoInfo
from ymm4d.timeline.times import MAX_FRAME, parse_timespan

_Kinds = Mapping[str, tuple[str, tuple[type, ...]]]

_WHOLE = ("a whole number", (int,))
_NUMBER = ("a number", (int, float))
_TEXT = ("text", (str, type(None)))
_LIST = ("a list", (list, type(None)))
_OBJECT = ("an object", (dict, type(None)))

_SHARED: _Kinds = {
    "Layer": _WHOLE,
    "VoiceParameter": _OBJECT,
    **dict.fromkeys(("PlaybackRate", "AdditionalTime", "VoiceFadeIn", "VoiceFadeOut"), _NUMBER),
    **dict.fromkeys(("FadeIn", "FadeOut", "JimakuFadeIn", "JimakuFadeOut"), _NUMBER),
    **dict.fromkeys(("VideoEffects", "AudioEffects", "JimakuVideoEffects"), _LIST),
}
_ITEM: _Kinds = {
    **_SHARED,
    "$type": ("text", (str,)),
    "KeyFrames": _OBJECT,
    **dict.fromkeys(("Frame", "Length"), _WHOLE),
    **dict.fromkeys(("Remark", "CharacterName", "FilePath", "Serif", "Text", "Hatsuon", "VoiceCache"), _TEXT),
    **dict.fromkeys(("ContentOffset", "VoiceLength"), _TEXT),
}
_CHARACTER: _Kinds = {**_SHARED, "Name": _TEXT, "Voice": _OBJECT}
_TIMELINE: _Kinds = {"ID": _TEXT, "Name": _TEXT, "Length": _WHOLE, "CurrentFrame": _WHOLE, "LayerSettings": _OBJECT}
_VIDEO_LIMITS = {"FPS": 1000, "Width": 16384, "Height": 16384, "Hz": 768_000}


class WrongShape(ValueError):
    """Says which value is wrong, and how."""


def check_item(data: Any, where: str) -> None:
    _check_object(data, _ITEM, where)
    for key in ("Frame", "Layer", "Length"):
        if abs(data.get(key, 0)) > MAX_FRAME:
            raise WrongShape(f"{key} of {where} is beyond {MAX_FRAME}")
    for key in ("ContentOffset", "VoiceLength"):
        if data.get(key) not in (None, "00:00:00"):
            try:
                parse_timespan(data[key])
            except ValueError:
                raise WrongShape(f"{key} of {where} is not a time such as 00:00:01.5") from None


def check_characters(entries: Any) -> None:
    if not isinstance(entries, list):
        raise WrongShape("Characters is not a list")
    for number, entry in enumerate(entries, 1):
        _check_object(entry, _CHARACTER, f"character {number}")


def check_timeline(data: Any, where: str) -> VideoInfo:
    """`data` is the timeline without its items."""
    _check_object(data, _TIMELINE, where)
    layers = (data.get("LayerSettings") or {}).get("Items") or []
    if not isinstance(layers, list):
        raise WrongShape(f"LayerSettings of {where} holds no list")
    for layer in layers:
        _check_object(layer, {"Layer": _WHOLE, "Volume": _NUMBER}, f"an entry in LayerSettings of {where}")
    if not isinstance(data.get("VideoInfo"), dict):
        raise WrongShape(f"{where} has no VideoInfo")
    video = {"Hz": 48000, **data["VideoInfo"]}
    for key, limit in _VIDEO_LIMITS.items():
        if type(video.get(key)) is not int or not 1 <= video[key] <= limit:
            raise WrongShape(f"VideoInfo.{key} of {where} is not a whole number from 1 to {limit}")
    return VideoInfo(video["FPS"], video["Width"], video["Height"], video["Hz"])


def _check_object(data: Any, kinds: _Kinds, where: str) -> None:
    if not isinstance(data, dict):
        raise WrongShape(f"{where} is not an object")
    for key, (name, types) in kinds.items():
        if key in data and type(data[key]) not in types:
            raise WrongShape(f"{key} of {where} is not {name}")
    try:
        orjson.dumps(data)
    except TypeError as error:
        raise WrongShape(f"{where} holds a value that YMM4 never writes ({error})") from None
