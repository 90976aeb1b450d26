"""Most Animations recur in every item. Sharing them saves most of the memory, and long collector pauses."""

from contextlib import suppress
from typing import Any

import orjson

from ymm4d.timeline.items import Json


class SharedValues:
    def __init__(self) -> None:
        self._by_text: dict[str, Any] = {}

    def share(self, data: Json) -> Json:
        """Replaces each nested value of a newly parsed item with its first twin."""
        for name, value in data.items():
            if isinstance(value, dict | list):
                with suppress(TypeError):  # Not valid, which is for the caller's checks to say.
                    data[name] = self._by_text.setdefault(orjson.dumps(value).decode(), value)
        return data
