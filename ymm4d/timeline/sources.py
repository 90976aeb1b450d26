"""The files that a timeline's items name."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ymm4d.timeline.items import Item
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Content


def files_in_use(snapshot: Snapshot) -> dict[str, list[str]]:
    """The ids of the items that name each path, in their 立ち絵 parts and effects too."""
    users: dict[str, list[str]] = {}
    for item in snapshot.in_order:
        for path in Content(item).files():
            users.setdefault(path, []).append(item.id)
    return users


def nested_scenes(
    items: Iterable[Item], scenes: Sequence[Snapshot], items_of: Callable[[Snapshot], Iterable[Item]]
) -> Iterator[tuple[Item, Snapshot]]:
    """Each of `items` with each of the project's other `scenes` that it shows, however deep.

    `items_of` chooses the items of a scene that count.
    """

    def shown_by(holders: Iterable[Item]) -> set[int]:
        ids = {scene.pin.timeline_id for scene in scenes} - {""}
        holders = [each for each in holders if ids and Content(each).mentions_any(ids)]
        return {
            index
            for index, scene in enumerate(scenes)
            if any(Content(each).mentions_any(ids & {scene.pin.timeline_id}) for each in holders)
        }

    within = [shown_by(items_of(scene)) for scene in scenes]
    for item in items if scenes else ():
        reached = shown_by([item])
        while deeper := {each for index in reached for each in within[index]} - reached:
            reached |= deeper
        yield from ((item, scenes[index]) for index in sorted(reached))
