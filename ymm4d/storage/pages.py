"""Reads a page of rows as one JSON value.

`sqlite3` gives up the GIL for every value that it fetches. Beside a busy worker thread, taking it back some hundred
times makes a short list take a tenth of a second.
"""

from collections.abc import Callable
from typing import Any

import orjson
from sqlalchemy import Boolean, ColumnElement, Float, Select, func, select

from ymm4d.storage.database import Database
from ymm4d.storage.schema import Packed, unpack


async def read_at_once(database: Database, query: Select[*tuple[Any, ...]]) -> list[dict[str, Any]]:
    """In no particular order."""
    columns = query.subquery().c
    written, readers = zip(*map(_through_json, columns), strict=True)
    [row] = await database.read(select(func.json_group_array(func.json_array(*written)).label("rows")))
    return [
        {name: read(value) for name, read, value in zip(columns.keys(), readers, values, strict=True)}
        for values in orjson.loads(row["rows"])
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
