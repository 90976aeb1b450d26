"""Follows a 立ち絵's files to another place, as on another PC."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

_Value = TypeVar("_Value")
_COPY_SUFFIX = re.compile(r"-[0-9a-f]{8}$")  # Of a renamed copy in a home. It depends on where the original is.


def has_moved(former: str | None, present: str | None) -> bool:
    """Whether `present` is the folder or PSD that was at `former`: it has that name, and that one is gone. Blocks."""
    if not (former and present) or former == present:
        return False
    return _name(former) == _name(present) and not Path(former).exists()


def relocated(value: _Value, former: str | None, present: str | None) -> _Value:
    """JSON with each path at or under `former` put under `present`."""

    def followed(each: Any) -> Any:
        if isinstance(each, dict):
            return {key: followed(inner) for key, inner in each.items()}
        if former and present and isinstance(each, str) and PureWindowsPath(each).is_relative_to(former):
            return str(Path(present, *PureWindowsPath(each).relative_to(former).parts))
        return each

    moved: _Value = followed(value)
    return moved


def faces_for(faces: dict[str, _Value], former: str | None, present: str | None) -> dict[str, _Value]:
    """Faces that were chosen from the art at `former`, for that at `present`. None of them suits other art. Blocks."""
    if former == present:
        return faces
    return relocated(faces, former, present) if has_moved(former, present) else {}


def _name(path: str) -> str:
    return _COPY_SUFFIX.sub("", PureWindowsPath(path).name)
