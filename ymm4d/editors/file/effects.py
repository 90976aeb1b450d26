"""The effects that can be added without YMM4: those that the project uses, and some built-in ones."""

from collections.abc import Iterable
from typing import Any

from ymm4d.editors.file.generation import Generation, still
from ymm4d.timeline.items import Json

_IN_OUT = {
    "IsInEffect": True,
    "IsOutEffect": False,
    "EffectTimeSeconds": 0.3,
    "EasingType": "Expo",
    "EasingMode": "Out",
}
_REPEAT = {"Span": still(1), "EasingType": "Sine", "EasingMode": "InOut", "IsCentering": True}

# Names and parameters as in projects saved by YMM4 4.51. Parameters that are left out take YMM4's defaults.
_BUILT_IN: dict[str, Json] = {
    "GaussianBlur": {"Blur": still(10), "IsHardBorderMode": False},
    "Outline": {"StrokeThickness": still(3), "Blur": still(0), "Opacity": still(100)},
    "Crop": {**dict.fromkeys(("Top", "Bottom", "Left", "Right"), still(0)), "IsCentering": True},
    "RoundCorner": {"Radius": still(10), "Blur": still(1)},
    "Zoom": {**dict.fromkeys(("Zoom", "ZoomX", "ZoomY"), still(100)), "IsNearestNeighbor": False},
    "Opacity": {"Opacity": still(100), "IsAbsolute": False},
    "DrawPosition": dict.fromkeys("XYZ", still(0)),
    "Sepia": {"Strength": still(100), "SepiaIntensity": still(0.5)},
    "Monocolorization": {"Strength": still(100), "Color": "#FFFFFFFF", "KeepBrightness": True},
    "Invert": {},
    "InOutFade": {"Value": 0.0, **_IN_OUT},
    "InOutMoveFromOutsideFrame": {"Value": "Left", **_IN_OUT},
    "InOutGetUp": {"Base": "Bottom", "Is3D": False, **_IN_OUT},
    "Jump": {
        **{"JumpHeight": still(100), "Stretch": still(25), "Period": still(0.5)},
        **{"Distortion": still(25), "Interval": still(0.3)},
    },
    "RandomMove": {"X": still(100), "Y": still(100), "Z": still(0), "Span": still(0.13)},
    "RepeatMove": {"X": still(0), "Y": still(-100), "Z": still(0), **_REPEAT},
    "RepeatRotate": {"X": still(0), "Y": still(0), "Z": still(30), "Is3D": False, **_REPEAT},
    "RepeatZoom": {"Zoom": still(90), "ZoomX": still(100), "ZoomY": still(100), **_REPEAT},
}
_TYPE_NAMES = {bool: "Boolean", int: "Int32", float: "Double", str: "String"}
_UNDECLARED = dict.fromkeys(("minimum", "maximum", "display_name", "description", "unit"))


class EffectCatalogue:
    def __init__(self, owners: Iterable[Json], generation: Generation) -> None:
        """`owners` are the project's items and characters."""
        self._generation = generation
        self._effects: dict[str, tuple[str, Json]] = {}
        for name, parameters in _BUILT_IN.items():
            full_name = f"YukkuriMovieMaker.Project.Effects.{name}Effect"
            self._effects[full_name] = ("video", {"$type": f"{full_name}, YukkuriMovieMaker", **parameters})
        for owner in owners:
            for key, effects in owner.items():
                for effect in effects if key.endswith("Effects") and isinstance(effects, list) else ():
                    if isinstance(effect, dict) and isinstance(effect.get("$type"), str):
                        kind = "audio" if key == "AudioEffects" else "video"
                        self._effects.setdefault(effect["$type"].partition(",")[0], (kind, effect))

    def types(self) -> list[Json]:
        return [
            {"name": full_name.rpartition(".")[2], "full_name": full_name, "kind": kind}
            for full_name, (kind, _) in sorted(self._effects.items())
        ]

    def describe(self, full_name: str) -> Json | None:
        if full_name not in self._effects:
            return None
        example = {key: value for key, value in self._effects[full_name][1].items() if key not in ("Label", "Remark")}
        default = self._generation.shaped({**example, "IsEnabled": True})
        rows = [_parameter(name, value) for name, value in default.items() if name != "$type"]
        return {"default": default, "parameters": rows}


def _parameter(name: str, value: Any) -> Json:
    kind = _TYPE_NAMES.get(type(value), "Object")
    if isinstance(value, dict) and "AnimationType" in value:
        kind, value = "Animation", value["Values"][0]["Value"] if "Values" in value else value["From"]
    return {"name": name, "type": kind, "writable": True, "default_value": value, **_UNDECLARED}
