"""Items repeat each other almost wholly, so most cross the connection shortened.

Within one request or answer, an item that is not `whole` has only its $type and what differs from the last of that
type, whose keys it shares.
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
        if last is None or last.keys() != data.keys():
            return data, True
        differing = {name: value for name, value in data.items() if value is not last[name] and value != last[name]}
        return {"$type": kind, **differing}, False


class Restorer:
    def __init__(self) -> None:
        self._last_of_type: dict[str, Json] = {}
        self._shared = SharedValues()

    def restore(self, sent: Json) -> Json:
        fields = self._shared.share(sent["data"])
        data = fields if sent["whole"] else self._last_of_type[fields["$type"]] | fields
        self._last_of_type[data["$type"]] = data
        return data
