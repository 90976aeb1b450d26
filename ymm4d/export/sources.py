"""The files that a timeline reads: an export needs them all, and replaces none. Blocks."""

from pathlib import Path

from ymm4d.errors import Ymm4dError, invalid_argument
from ymm4d.export.stage import Stage
from ymm4d.timeline.appearance import visible_items

_LISTED_ITEMS = 20


def check_not_a_source(stage: Stage, path: Path) -> None:
    if stage.fingerprints.uses(path):
        raise invalid_argument(f"{path} is used in this project, so it cannot be replaced. Choose another name.")


def check_sources_readable(stage: Stage, frames: range) -> None:
    """Renderers leave such an item out, and the video would verify all the same."""
    for_frames = (
        item for item in visible_items(stage.snapshot) if item.frame < frames.stop and item.end > frames.start
    )
    # A path of another system is no fault of the project: a draft lists it in `not_rendered`.
    paths = {item.id: path for item in for_frames if (path := item.source_path) and Path(path).is_absolute()}
    lost = {path for path in set(paths.values()) if not _is_readable(Path(path))}
    if item_ids := [item_id for item_id, path in paths.items() if path in lost]:
        raise Ymm4dError(
            "MEDIA_MISSING",
            f"{len(lost)} file(s) are missing or cannot be opened, such as {paths[item_ids[0]]}, so nothing was "
            "written. Connect their drive, set FilePath or hide the items, then use control/resume_job.",
            item_ids=item_ids[:_LISTED_ITEMS],
        )


def _is_readable(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return bool(file.read(1))
    except OSError:
        return False
