"""Items repeat each other almost wholly, so most are sent and journalled shortened.

Within one request, answer or change set, an item that is not `whole` has only its $type and what differs from the
last of that type, whose keys it shares.
"""

from ymm4d.editors.shared_values import SharedValues
from ymm4d.timeline.items import Json


class Shortener:
    def __init__(self) -> None:
        self._last_of_type: dict[object, Json] = {}

    def shorten(self, data: Json) -> tuple[Json, bool]:
        """The fields to send, and whether they are the whole item."""
        kind = data.get("$type")
        last, self._last_of_type[kind] = self._last_of_type.get(kind), data
        if last is None or kind is None or list(last) != list(data):
            return data, True
        # Not `!=`, which takes 1 for 1.0. Items share their bulky values, so identity finds nearly all.
        differing = {name: value for name, value in data.items() if value is not last[name]}
        return {"$type": kind, **differing}, False


class Restorer:
    def __init__(self, shared: SharedValues) -> None:
        self._last_of_type: dict[object, Json] = {}
        self._shared = shared

    def restore(self, fields: Json, whole: bool) -> Json:
        kind, fields = fields.get("$type"), self._shared.share(fields)
        data = self._last_of_type[kind] = fields if whole else self._last_of_type[kind] | fields
        return data
