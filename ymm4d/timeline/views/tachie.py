"""A character's 立ち絵, and what its items and faces choose of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, Literal, NamedTuple

from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.views.animation import constant
from ymm4d.timeline.views.fields import Number
from ymm4d.timeline.views.names import Key, Kind

TachieKind = Literal["parts", "psd", "simple"]  # 動く立ち絵, PSD立ち絵 and シンプル立ち絵.

WHOLE: Final = "picture"  # The one slot of a simple 立ち絵.
# The slots of a 動く立ち絵, by the names that preset.ini gives them, in the order of YMM4's JSON.
_SLOT_KEYS: Final = {
    **{"眉": "Eyebrow", "目": "Eye", "口": "Mouth", "髪": "Hair", "顔色": "Complexion", "体": "Body"},
    **{"後1": "Back1", "後2": "Back2", "後3": "Back3", "他1": "Etc1", "他2": "Etc2", "他3": "Etc3"},
}
SLOTS: Final = tuple(_SLOT_KEYS)
_ASSEMBLIES: dict[TachieKind, str] = {"parts": "AnimationTachie", "psd": "Psd", "simple": "SimpleTachie"}
_PLUGINS = "YukkuriMovieMaker.Plugin.Tachie"
_MOUTH_SENSITIVITY = 100.0
# Speech in real projects has an RMS of about 0.2 from AquesTalk and 0.025 from VOICEVOX. Draft speech has 0.09.
_SENSITIVITY_BY_ENGINE = {"AquesTalk": 70.0, "voicevox": 250.0}
_MOUTH_SMOOTHING_FRAMES = 4
_LONGEST_SMOOTHING_FRAMES = 120


class Motion:
    """How a face moves its eyes or its mouth."""

    USUAL: Final = "Default"
    BY_VOWEL: Final = "VowelLipSyncPriority"
    OPEN: Final = "AlwaysOpen"
    SHUT: Final = "AlwaysClose"


class Blinking(NamedTuple):
    """In seconds. YMM4 takes 0 to mean a random time."""

    start: float
    interval: float


class Placement(NamedTuple):
    x: float
    y: float
    zoom: float


@dataclass(frozen=True)
class Pose:
    """What a 立ち絵 item or a face shows."""

    pictures: Mapping[str, str] = field(default_factory=dict)  # Paths, by slot. A face leaves some to its item.
    psd: str | None = None
    layers: tuple[str, ...] | None = None  # The ids of that PSD's layers. None for a face that keeps its item's.
    eyes: str = Motion.USUAL
    mouth: str = Motion.USUAL
    hides_when_silent: bool = False
    stacks_faces: bool = False  # Where the top face leaves a slot empty, lower faces are asked.

    @classmethod
    def of(cls, item: Item) -> Pose | None:
        """That of a 立ち絵 item, a face item or a voice, if it has one."""
        return cls.of_json(item.field(Key.TACHIE if item.type == Kind.TACHIE else Key.FACE))

    @classmethod
    def of_json(cls, stored: Any) -> Pose | None:
        if not isinstance(stored, dict):
            return None
        pictures = {slot: _text(stored, key) for slot, key in _SLOT_KEYS.items()}
        pictures[WHOLE] = _text(stored, "DefaultFace") or _text(stored, "Face")
        layers = stored.get("EnableLayers")
        return cls(
            {slot: path for slot, path in pictures.items() if path},
            _text(stored, "FilePath"),
            tuple(map(str, layers)) if isinstance(layers, list) and stored.get("IsEnabled", True) else None,
            _text(stored, "EyeAnimation") or Motion.USUAL,
            _text(stored, "MouthAnimation") or Motion.USUAL,
            bool(stored.get("IsHiddenWhenNoSpeech")),
            bool(stored.get("IsDifferentialComposite")),
        )

    def as_face(self) -> Json:
        """The parameters that make a face show it, as `expressions.with_face` takes them."""
        if self.psd:
            return {"IsEnabled": True, "FilePath": self.psd, "EnableLayers": list(self.layers or ())}
        return {_SLOT_KEYS.get(slot, "Face"): path for slot, path in self.pictures.items()}


@dataclass(frozen=True)
class Tachie:
    """A view of the 立ち絵 in a character's JSON."""

    json: Json

    @property
    def exists(self) -> bool:
        return bool(self.json.get("TachieType"))

    @property
    def kind(self) -> TachieKind | None:
        """None without a 立ち絵, and for another maker's plugin."""
        assembly = str(self.json.get("TachieType")).partition(",")[0].rpartition(".")[0]
        return next((kind for kind, name in _ASSEMBLIES.items() if assembly == f"{_PLUGINS}.{name}"), None)

    @property
    def source(self) -> str | None:
        """Its folder or its PSD."""
        return _text(self._settings, "Directory") or _text(self._settings, "FilePath")

    @property
    def usual(self) -> Pose:
        """What a new 立ち絵 item shows."""
        return Pose.of_json(self.json.get("TachieDefaultItemParameter")) or Pose()

    @property
    def mouth_sensitivity(self) -> float:
        return _number(self._settings, "MouthSensitivity", _MOUTH_SENSITIVITY)

    @property
    def mouth_smoothing_frames(self) -> int:
        frames = round(_number(self.json, "MouseSmooth", _MOUTH_SMOOTHING_FRAMES))
        return min(max(frames, 1), _LONGEST_SMOOTHING_FRAMES)

    @property
    def blinking(self) -> Blinking:
        return Blinking(_number(self._settings, "EyeBlinkStart", 0), _number(self._settings, "EyeBlinkInterval", 0))

    def fields_for_engine(self, engine: str | None) -> Json:
        """The fields that suit its mouth to the loudness of that engine's speech."""
        if "MouthSensitivity" not in self._settings:
            return {}
        sensitivity = _SENSITIVITY_BY_ENGINE.get(engine or "", _MOUTH_SENSITIVITY)
        return {"TachieCharacterParameter": self._settings | {"MouthSensitivity": sensitivity}}

    def followed_by(self, item: Item, former: Tachie) -> Item:
        """An item of this character after the character has changed from `former`. What was set by hand stays."""
        if item.type not in (Kind.TACHIE, Kind.VOICE, Kind.FACE) or not self.exists:
            return item
        is_figure = item.type == Kind.TACHIE
        key, default = (
            (Key.TACHIE, "TachieDefaultItemParameter") if is_figure else (Key.FACE, "TachieDefaultFaceParameter")
        )
        is_other_art = (self.kind, self.source) != (former.kind, former.source)
        follows = is_other_art or item.field(key) in (None, former.json.get(default))
        fields = {key: self.json.get(default)} if follows else {}
        if is_figure and all(item.field(name) == former.json.get(f"Tachie{name}") for name in (Key.X, Key.Y, Key.ZOOM)):
            fields |= {name: self.json.get(f"Tachie{name}") for name in (Key.X, Key.Y, Key.ZOOM)}
        return item.changed(fields)

    @property
    def _settings(self) -> Json:
        settings = self.json.get("TachieCharacterParameter")
        return settings if isinstance(settings, dict) else {}


def with_faces_mapped(item: Item, mapped: Callable[[Json], Json]) -> Item:
    """A 立ち絵 item, a face item or a voice, with `mapped` applied to the parameters that choose its pictures."""
    return item.changed({key: mapped(face) for key in (Key.TACHIE, Key.FACE) if (face := item.field(key))})


def tachie_fields(kind: TachieKind, source: str, usual: Pose, blinking: Blinking) -> Json:
    """The fields that give a character that 立ち絵. Its default face leaves everything to the item."""
    assembly = f"{_PLUGINS}.{_ASSEMBLIES[kind]}"
    prefix, plugin = ("PsdTachie", "PsdTachiePlugin") if kind == "psd" else ("", f"{_ASSEMBLIES[kind]}Plugin")
    shown, motion = {"IsHiddenWhenNoSpeech": False}, {"EyeAnimation": usual.eyes, "MouthAnimation": usual.mouth}
    own: Json
    item: Json
    face: Json
    if kind == "parts":
        timing = {"EyeBlinkStart": blinking.start, "EyeBlinkInterval": blinking.interval}
        own = {"Directory": source, **timing, "MouthSensitivity": _MOUTH_SENSITIVITY}
        item = {**shown, **{key: usual.pictures.get(slot) for slot, key in _SLOT_KEYS.items()}}
        face = {**motion, **dict.fromkeys(_SLOT_KEYS.values())}
    elif kind == "psd":
        own = {"FilePath": source, "MouthSensitivity": _MOUTH_SENSITIVITY}
        item = {"FilePath": source, "EnableLayers": list(usual.layers or ()), **shown}
        face = {"IsEnabled": False, "FilePath": None, "EnableLayers": [], **motion}
    else:
        own, item, face = {"Directory": source}, {**shown, "DefaultFace": usual.pictures[WHOLE]}, {"Face": None}
    return {
        "TachieType": f"{assembly}.{plugin}, {assembly}, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null",
        "TachieCharacterParameter": {"$type": f"{assembly}.{prefix}CharacterParameter, {assembly}", **own},
        "TachieDefaultItemParameter": {"$type": f"{assembly}.{prefix}ItemParameter, {assembly}", **item},
        "TachieDefaultFaceParameter": {"$type": f"{assembly}.{prefix}FaceParameter, {assembly}", **face},
    }


def placement_fields(placement: Placement) -> Json:
    """The fields of a character that say where its new 立ち絵 items stand."""
    return dict(zip(("TachieX", "TachieY", "TachieZoom"), map(constant, placement), strict=True))


def _text(owner: Json, key: str) -> str | None:
    text = owner.get(key)
    return text if text and isinstance(text, str) else None


def _number(owner: Json, key: str, default: float) -> float:
    return Number(Item({}), key, owner.get(key), default).at()
