"""How a project's timelines are known."""

from collections.abc import Sequence

from ymm4d.editors.port import TimelineInfo
from ymm4d.errors import invalid_argument
from ymm4d.home import Home


def invented_ids(home: Home) -> frozenset[str]:
    """The IDs that stand for "". The plugin notes each as an empty file. Blocks.

    A timeline saved before YMM4 4.36 has no ID and is known as "", even after YMM4 has invented one and saved it.
    """
    return frozenset(path.name for path in (home.root / "unnamed-timelines").glob("*"))


def timeline_named(timelines: Sequence[TimelineInfo], wanted: str) -> TimelineInfo:
    """By id, or else by name."""
    matches = [each for each in timelines if each.id == wanted] or [each for each in timelines if each.name == wanted]
    if len(matches) != 1:
        known = ", ".join(f"{each.id} ({each.name})" for each in timelines)
        raise invalid_argument(f"{len(matches)} timelines match {wanted[:80]}. Use one of these ids: {known}.")
    return matches[0]
