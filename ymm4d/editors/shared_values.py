"""Most Animations recur in every item. Sharing them saves most of the memory, and long collector pauses."""

from contextlib import suppress
from typing import Any

import orjson

from ymm4d.timeline.items import Json

_MOST_VALUES = 20_000  # Every step of a drag in YMM4 leaves one behind.


class SharedValues:
    def __init__(self) -> None:
        self._by_text: dict[str, Any] = {}

    def share(self, data: Json) -> Json:
        """Replaces each nested value of a newly parsed item with its first twin."""
        if len(self._by_text) > _MOST_VALUES:
            self._by_text.clear()
        for name, value in data.items():
            if isinstance(value, dict | list):
                with suppress(TypeError):  # Not valid, which is for the caller's checks to say.
                    data[name] = self._by_text.setdefault(orjson.dumps(value).decode(), value)
        return data
