"""The dashboard's routes."""

import asyncio
import importlib
import secrets
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from ymm4d import protocol
from ymm4d.daemon.guard import without_token
from ymm4d.dispatch.service import Service
from ymm4d.errors import Ymm4dError
from ymm4d.web import access
from ymm4d.web.access import LINK_SECONDS, Access, matches
from ymm4d.web.job_files import MEDIA_TYPES, files_of
from ymm4d.web.wording import page_strings

_STATIC = Path(access.__file__).with_name("static")
# Not `mimetypes`: on Windows it reads the registry, where .js is often text/plain.
_STATIC_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_ADMISSION_SECONDS = 30


class Dashboard:
    def __init__(self, service: Service) -> None:
        self.open_pages = 0
        self._service = service
        self._access = Access(service.app.home)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post(protocol.LINK_PATH, self._link),
            web.get("/ui/socket", self._socket),
            web.get(r"/ui/files/{job_id}/{number:\d+}", self._job_file),
            web.get("/ui/strings/{language:en|ja}.json", self._strings),
            web.get("/ui/{name:.*}", self._static_file),
        ]

    async def listen(self, runner: web.AppRunner) -> int:
        """On the port where open pages look for the daemon, if there is one and it is free."""
        try:
            await web.TCPSite(runner, protocol.HOST, self._access.port, backlog=512).start()
        except OSError:
            await web.TCPSite(runner, protocol.HOST, 0, backlog=512).start()
        self._access.listen_at(runner.addresses[0][1])
        return self._access.port

    async def _link(self, request: web.Request) -> web.Response:
        await asyncio.to_thread(self._access.remember)
        # In the fragment, which a browser sends to no server.
        url = f"http://{protocol.HOST}:{self._access.port}/ui/#{self._access.issue_ticket(LINK_SECONDS)}"
        return web.json_response({"success": True, "url": url, "valid_seconds": LINK_SECONDS})

    @without_token
    async def _static_file(self, request: web.Request) -> web.StreamResponse:
        known = await asyncio.to_thread(
            lambda: {path.relative_to(_STATIC).as_posix(): path for path in _STATIC.rglob("*")}
        )
        path = known.get(request.match_info["name"] or "index.html")
        if path is None or path.suffix not in _STATIC_TYPES:
            raise web.HTTPNotFound
        return web.FileResponse(path, headers={**_HEADERS, "Content-Type": _STATIC_TYPES[path.suffix]})

    @without_token
    async def _strings(self, request: web.Request) -> web.Response:
        strings = await asyncio.to_thread(page_strings, request.match_info["language"])
        return web.json_response(strings, headers=_HEADERS)

    @without_token
    async def _job_file(self, request: web.Request) -> web.StreamResponse:
        if not matches(request.query.get("signature"), self._access.signature(request.path)):
            raise web.HTTPForbidden
        try:
            job = await self._service.app.jobs.get(request.match_info["job_id"])
            path, _ = files_of(job)[int(request.match_info["number"])]
        except (Ymm4dError, IndexError):
            raise web.HTTPNotFound from None
        return web.FileResponse(path, headers={**_HEADERS, "Content-Type": MEDIA_TYPES[path.suffix.lower()]})

    @without_token
    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=protocol.MAX_REQUEST_BYTES)
        await socket.prepare(request)
        with suppress(ConnectionError, TimeoutError, TypeError, ValueError):  # It left, or does not speak our JSON.
            if await asyncio.wait_for(self._admits(socket), _ADMISSION_SECONDS):
                await self._serve(socket)
            else:
                await socket.send_json({"refused": True})
        await socket.close()
        return socket

    async def _admits(self, socket: web.WebSocketResponse) -> bool:
        match await socket.receive_json():
            case {"ticket": str(ticket)}:
                return self._access.redeem(ticket)
            case {"challenge": str(theirs)}:
                ours = secrets.token_hex(16)
                await socket.send_json({"proof": self._access.proof("daemon", theirs), "challenge": ours})
                match await socket.receive_json():
                    case {"proof": proof}:
                        return matches(proof, self._access.proof("page", ours))
        return False

    async def _serve(self, socket: web.WebSocketResponse) -> None:
        # The new ticket is for a reload, after which the page no longer has the key.
        await socket.send_json(
            {"key": self._access.key, "ticket": self._access.issue_ticket(), "build": protocol.BUILD}
        )
        # Only now, so that a daemon without a dashboard holds no media library.
        page = await asyncio.to_thread(importlib.import_module, "ymm4d.web.page")
        self.open_pages += 1
        try:
            await page.Page(self._service, self._access, socket).serve()
        finally:
            self.open_pages -= 1
