"""A timeline saved before YMM4 4.36 has no ID and is known as "", even after YMM4 has invented one and saved it."""

from ymm4d.home import Home


def invented_ids(home: Home) -> frozenset[str]:
    """The IDs that stand for "". The plugin notes each as an empty file. Blocks."""
    return frozenset(path.name for path in (home.root / "unnamed-timelines").glob("*"))
