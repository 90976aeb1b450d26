"""SQLite with one writer and group commit."""

from __future__ import annotations

import asyncio
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import aiosqlite
from sqlalchemy import URL, ClauseElement, Dialect, Executable, RowMapping, Select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine
from sqlalchemy.sql.compiler import SQLCompiler

from ymm4d.errors import Ymm4dError
from ymm4d.storage.migrate import migrate

Parameters = Mapping[str, Any]
# A statement with the rows to run it for. Statements built once, at module level, are batched across writers.
Write = tuple[Executable, Sequence[Parameters]]
_Pending = tuple[Sequence[Write], asyncio.Future[None]]

_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    "busy_timeout=5000",
    "journal_size_limit=16777216",
)


class AlreadyStored(Exception):
    """A write broke a constraint, and nothing of it was kept."""


class StorageFailed(Ymm4dError):
    """The database could not be read or written."""


class Database:
    def __init__(self, path: Path, engine: AsyncEngine, writer: AsyncConnection, reader: AsyncConnection) -> None:
        self._path = path
        self._engine = engine
        self._writer = writer
        self._reader = reader
        self._reading = asyncio.Lock()
        self._pending: list[_Pending] = []
        self._pending_new: list[_Pending] = []
        self._flushing: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, path: Path, backups: Path) -> Database:
        await asyncio.to_thread(migrate, path, backups)
        # The driver's own transactions lose updates, so it autocommits and the writer says BEGIN IMMEDIATE.
        engine = create_async_engine(URL.create("sqlite+aiosqlite", database=str(path)), isolation_level="AUTOCOMMIT")
        writer, reader = await engine.connect(), await engine.connect()
        for pragma in _PRAGMAS:
            await writer.exec_driver_sql(f"PRAGMA {pragma}")
        return cls(path, engine, writer, reader)

    async def close(self) -> None:
        if self._flushing:
            await self._flushing
        async with self._reading:
            await self._reader.close()
        await self._writer.close()
        await self._engine.dispose()

    def write(self, *writes: Write, new_rows: bool = False) -> asyncio.Future[None]:
        """Queues one transaction, durable once the future is done. Cancelling the future does not stop it.

        Transactions apply in order, except that those of `new_rows`, which no other can concern yet, go together.
        """
        done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        (self._pending_new if new_rows else self._pending).append((writes, done))
        if not self._flushing:
            self._flushing = asyncio.create_task(self._flush())
        return done

    async def read(self, query: Executable, parameters: Parameters | None = None) -> Sequence[RowMapping]:
        # A cancelled query would invalidate the shared connection.
        return await asyncio.shield(self._read(query, parameters))

    async def _read(self, query: Executable, parameters: Parameters | None) -> Sequence[RowMapping]:
        async with self._reading:
            try:
                return (await self._reader.execute(query, parameters)).mappings().all()
            except DBAPIError as error:
                raise self._explain(error) from error

    async def read_row(self, query: Select[*tuple[Any, ...]], parameters: Parameters) -> Sequence[Any]:
        """The driver's own values, for a statement that is built once. It waits for the GIL far less than `read`."""
        sql, values_of = _compiled(query, tuple(parameters), self._engine.dialect)
        async with self._reading:
            try:
                [row] = await (await _driver_of(self._reader)).execute_fetchall(sql, values_of(parameters))
            except sqlite3.Error as error:
                raise self._explain(error) from error
        return tuple(row)

    async def _flush(self) -> None:
        while group := self._pending + self._pending_new:
            self._pending, self._pending_new = [], []
            await self._commit(group)
        self._flushing = None

    async def _commit(self, group: Sequence[_Pending]) -> None:
        failure: Exception | None = None
        try:
            await self._transact(_batched([writes for writes, _ in group]))
        except Exception as error:
            if len(group) > 1:  # One writer's failure must not fail the others.
                for pending in group:
                    await self._commit([pending])
                return
            failure = self._explain(error)
        for _, done in group:
            if done.cancelled():
                continue
            if failure:
                done.set_exception(failure)
            else:
                done.set_result(None)

    async def _transact(self, writes: Sequence[Write]) -> None:
        driver = await _driver_of(self._writer)
        await driver.execute("BEGIN IMMEDIATE")
        try:
            for statement, rows in writes:
                sql, values_of = _compiled(statement, tuple(rows[0]), self._engine.dialect)
                await driver.executemany(sql, list(map(values_of, rows)))
            await driver.commit()
        except Exception:
            await driver.rollback()
            raise

    def _explain(self, error: Exception) -> Exception:
        cause = error.orig if isinstance(error, DBAPIError) else error
        if isinstance(cause, sqlite3.IntegrityError):
            return AlreadyStored(str(cause))
        if not isinstance(cause, sqlite3.Error):
            return error
        if getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            message = f"The disk that holds {self._path} is full. Free some space, then try again."
            return StorageFailed("DISK_FULL", message, retryable=True)
        message = f"{self._path}: {cause}. Check that disk, and run `ymm4d doctor`."
        return StorageFailed("DATABASE_FAILED", message, retryable=True)


async def _driver_of(connection: AsyncConnection) -> aiosqlite.Connection:
    driver = (await connection.get_raw_connection()).driver_connection
    assert isinstance(driver, aiosqlite.Connection)
    return driver


@lru_cache(64)
def _compiled(
    statement: ClauseElement, keys: tuple[str, ...], dialect: Dialect
) -> tuple[str, Callable[[Parameters], list[Any]]]:
    """SQL, and what gives a row's values. SQLAlchemy's own execution costs several times what SQLite does."""
    compiled = statement.compile(dialect=dialect, column_keys=list(keys))
    assert isinstance(compiled, SQLCompiler)
    expanded = compiled.construct_expanded_state(dict.fromkeys(keys))
    converters = {name: bind.type.bind_processor(dialect) for name, bind in compiled.binds.items()}
    fields = [(name, expanded.parameters[name], converters.get(name)) for name in expanded.positiontup or ()]

    def values_of(row: Parameters) -> list[Any]:
        return [convert(row.get(name, own)) if convert else row.get(name, own) for name, own, convert in fields]

    return expanded.statement, values_of


def _batched(transactions: Sequence[Sequence[Write]]) -> list[Write]:
    """Merges neighbouring transactions of one shape, so that each statement runs once for all their rows."""
    batch: list[tuple[Executable, list[Parameters]]] = []
    shape: list[int] = []
    for writes in transactions:
        next_shape = [id(statement) for statement, _ in writes]
        if next_shape != shape:
            shape = next_shape
            batch += [(statement, []) for statement, _ in writes]
        for index, (_, rows) in enumerate(writes, len(batch) - len(writes)):
            batch[index][1].extend(rows)
    return [(statement, rows) for statement, rows in batch if rows]
