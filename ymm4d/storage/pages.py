"""Reads a page of rows as one JSON value.

`sqlite3` gives up the GIL for every value that it fetches. Beside a busy worker thread, taking it back some hundred
times makes a short list take a tenth of a second.
"""

from collections.abc import Callable
from typing import Any

import orjson
from sqlalchemy import Boolean, ColumnElement, Float, Select, bindparam, func, select

from ymm4d.storage.database import Database
from ymm4d.storage.schema import Packed, unpack

_LARGEST_INTEGER = 2**63 - 1


class Pages:
    def __init__(self, query: Select[*tuple[Any, ...]]) -> None:
        columns = query.limit(bindparam("limit")).offset(bindparam("offset")).subquery().c
        written, readers = zip(*map(_through_json, columns), strict=True)
        total = query.with_only_columns(func.count(), maintain_column_froms=True).order_by(None)
        self._statement = select(total.scalar_subquery(), func.json_group_array(func.json_array(*written)))
        self._readers = dict(zip(columns.keys(), readers, strict=True))

    async def read(
        self, database: Database, limit: int, offset: int, **parameters: object
    ) -> tuple[int, list[dict[str, Any]]]:
        """The count of all the query's rows, and those of the page in no particular order."""
        offset = min(offset, _LARGEST_INTEGER)
        total, rows = await database.read_row(self._statement, {"limit": limit, "offset": offset, **parameters})
        return total, [
            {name: read(value) for (name, read), value in zip(self._readers.items(), values, strict=True)}
            for values in orjson.loads(rows)
        ]


def _through_json(column: ColumnElement[Any]) -> tuple[ColumnElement[Any], Callable[[Any], Any]]:
    """The column as JSON can hold it, and the way back."""
    match column.type:
        case Packed():
            return func.hex(column), lambda text: unpack(bytes.fromhex(text)) if text else None
        case Float():  # SQLite's JSON would round it to 15 digits.
            return func.quote(column), lambda text: None if text == "NULL" else float(text)
        case Boolean():
            return column, bool
    return column, lambda value: value
