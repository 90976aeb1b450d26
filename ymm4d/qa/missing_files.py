"""Which of a timeline's files are not there. It blocks."""

import os.path
from pathlib import Path, PureWindowsPath

from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.validation.subject import MissingFile

_FOLDERS_KEPT = 4


def missing_files(snapshot: Snapshot) -> dict[str, MissingFile]:
    paths = {item.source_path for item in snapshot.items if item.source_path}
    return {
        path: MissingFile(
            foreign=PureWindowsPath(path).is_absolute() and not Path(path).is_absolute(),
            found_at=_near_project(path, snapshot.pin.path),
        )
        for path in paths
        if not (Path(path).is_absolute() and _is_file(path))
    }


def _near_project(path: str, project: str | None) -> str | None:
    """A project that was moved usually took its media along, in the same subfolders."""
    if project is None:
        return None
    parts = PureWindowsPath(path).parts[1:] or (path,)  # It splits at both kinds of slash.
    candidates = (str(Path(project).parent.joinpath(*parts[-count:])) for count in range(_FOLDERS_KEPT + 1, 0, -1))
    return next(filter(_is_file, candidates), None)


def _is_file(path: str) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  Path.is_file raises for a name that is too long or forbidden.
