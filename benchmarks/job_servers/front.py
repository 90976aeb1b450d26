"""The same HTTP stack as the daemon's, in front of another job engine."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import orjson
import uvloop
from aiohttp import web

from ymm4d.files import write_atomically
from ymm4d.home import Home


def serve(submit: Callable[[dict[str, Any]], Awaitable[str]], completed: Callable[[], int]) -> None:
    async def call(request: web.Request) -> web.Response:
        envelope = orjson.loads(await request.read())
        if envelope["arguments"]["action"] == "probe":
            reply: dict[str, Any] = {"success": True, "job_id": await submit(envelope)}
        else:
            reply = {"count": await asyncio.to_thread(completed)}
        return web.Response(body=orjson.dumps(reply), content_type="application/json")

    async def listen() -> None:
        application = web.Application()
        application.router.add_post("/v1/call", call)
        runner = web.AppRunner(application, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        write_atomically(Home.locate().daemon_connection, orjson.dumps({"port": runner.addresses[0][1], "token": ""}))
        await asyncio.Event().wait()

    uvloop.run(listen())
