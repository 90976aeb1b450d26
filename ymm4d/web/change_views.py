"""An edit as a person reads it: each setting that differs, however deep it lies, with its value before and after."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice, takewhile, zip_longest
from operator import eq
from pathlib import PureWindowsPath
from typing import Any

from ymm4d.timeline.changes import Change
from ymm4d.timeline.items import REGENERATED_FIELDS, Item, Json
from ymm4d.timeline.views import Key
from ymm4d.timeline.views.animation import follows_keyframes, is_animation, key_frames, kind_of, numbers
from ymm4d.timeline.views.lettering import decorated_words
from ymm4d.timeline.views.property_paths import name_of

_MOST_SETTINGS = 40
_CONTEXT_CHARACTERS = 30
_MOST_CHARACTERS = 2000
_NOT_SHOWN = REGENERATED_FIELDS | {Key.REMARK, Key.KEYFRAMES}


def item_label(item: Item) -> str:
    text = item.text or item.character or ""
    return " ".join((PureWindowsPath(text).name if text == item.source_path else text)[:200].split())


def change_row(change: Change) -> Json:
    """`fields` has a path of names and two values for each setting. A value that moves is `{points, movement}`."""
    row = {**change.summary(), "label": item_label(change.item)}
    if change.before and change.after:
        row["fields"] = list(islice(_Comparison(change.before, change.after).settings(), _MOST_SETTINGS))
    return row


@dataclass(frozen=True)
class _Comparison:
    old: Item
    new: Item

    def settings(self) -> Iterator[Json]:
        old, new = self.old.without(_NOT_SHOWN), self.new.without(_NOT_SHOWN)
        old_words, new_words = (" / ".join(decorated_words(each)) for each in (self.old, self.new))
        if old_words != new_words:  # They tell a person more than the runs of letters that YMM4 stores.
            old[Key.DECORATIONS], new[Key.DECORATIONS] = old_words, new_words
        for name in sorted({**new, **old}, key=lambda name: name not in Key.PLACE):
            yield from self._differences([name_of(self.new, (name,))], old.get(name), new.get(name))
        yield from self._differences([Key.REMARK], self.old.remark, self.new.remark)
        yield from self._differences([Key.KEYFRAMES], len(key_frames(self.old)), len(key_frames(self.new)))

    def _differences(self, path: list[str], old: Any, new: Any) -> Iterator[Json]:
        if is_animation(old) or is_animation(new):
            old, new = _course(old, self.old), _course(new, self.new)
        elif old == new:
            return
        elif isinstance(old, dict) or isinstance(new, dict):
            yield from self._of_objects(path, old, new)
            return
        elif isinstance(old, list) or isinstance(new, list):
            yield from self._of_lists(path, _as_list(old), _as_list(new))
            return
        elif isinstance(old, str) and isinstance(new, str):
            old, new = _excerpts(old, new)
        if old != new:
            yield {"path": path, "before": old, "after": new}

    def _of_objects(self, path: list[str], old: Any, new: Any) -> Iterator[Json]:
        if _kind(old) != _kind(new):
            yield {"path": path, "before": _kind(old), "after": _kind(new), "kinds": True}
            return
        old, new = (each if isinstance(each, dict) else {} for each in (old, new))
        for name in {**new, **old}:
            if name != Key.TYPE:
                yield from self._differences([*path, name], old.get(name), new.get(name))

    def _of_lists(self, path: list[str], old: Sequence[Any], new: Sequence[Any]) -> Iterator[Json]:
        """Effects are paired by their kind, so that removing one does not seem to change all that follow it."""
        matcher = SequenceMatcher(None, list(map(_kind, old)), list(map(_kind, new)), autojunk=False)
        for verb, start, end, new_start, new_end in matcher.get_opcodes():
            pairs = zip_longest(old[start:end], new[new_start:new_end])
            for number, (before, after) in enumerate(pairs, new_start + 1):
                kind = _kind(before) or _kind(after)
                step = [] if kind and verb != "equal" else [kind or str(number)]
                yield from self._differences([*path, *step], before, after)


def _as_list(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list) else []


def _kind(value: Any) -> str | None:
    """The short name of an object's type, such as OutlineEffect."""
    full_name = value.get(Key.TYPE) if isinstance(value, dict) else None
    return str(full_name).partition(",")[0].rpartition(".")[2] if full_name else None


def _course(value: Any, item: Item) -> Any:
    """An animation as its one number, or else as [frame within the item, number] points."""
    if not is_animation(value):
        return value
    values = numbers(value)
    if len(set(values)) == 1:
        return values[0]
    frames = [0, *(key_frames(item) if follows_keyframes(value) else ()), item.length]
    return {"points": list(zip(frames, values, strict=False)), "movement": kind_of(value)}


def _same_start(old: str, new: str) -> int:
    """How many characters both begin with."""
    return sum(takewhile(bool, map(eq, old, new)))


def _excerpts(old: str, new: str) -> tuple[str, str]:
    """Both texts from shortly before their first difference to shortly after their last."""
    same_start = _same_start(old, new)
    same_end = _same_start(old[same_start:][::-1], new[same_start:][::-1])
    start, cut = (max(same - _CONTEXT_CHARACTERS, 0) for same in (same_start, same_end))

    def excerpt(text: str) -> str:
        end = min(len(text) - cut, start + _MOST_CHARACTERS)
        return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))

    return excerpt(old), excerpt(new)
