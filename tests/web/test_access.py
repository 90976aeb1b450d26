import json
import socket

import aiohttp
import pytest

from tests.support.browser import new_link
from tests.support.processes import run_cli
from ymm4d import protocol


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


async def greet(http, origin, **greeting):
    connection = await http.ws_connect(f"{origin}/ui/socket")
    await connection.send_json(greeting)
    return connection, await connection.receive_json()


async def ask(connection, what, **fields):
    await connection.send_json({"id": what + json.dumps(fields)[:80], "ask": what, **fields})
    while "reply" not in (message := await connection.receive_json()):
        pass
    return message["reply"]


async def test_only_a_link_admits_and_only_a_jobs_own_files_are_served(http, served):
    origin, ticket = run_cli("ui", "--no-browser").stdout.strip().split("/ui/#")

    async def status(path, method="GET", **headers):
        async with http.request(method, origin + path, headers=headers) as response:
            return response.status

    async with http.get(f"{origin}/ui/") as response:
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    for path in ("/ui/", "/ui/socket"):
        assert await status(path, Origin="http://127.0.0.1:1") == await status(path, Host="rebound.test") == 403
    assert await status(protocol.LINK_PATH, "POST") == 401
    assert await status("/ui/..%2Faccess.py") == 404
    assert (await greet(http, origin, ticket="guess"))[1] == {"refused": True}
    connection, _ = await greet(http, origin, challenge="c")
    await connection.send_json({"proof": "guess"})
    assert await connection.receive_json() == {"refused": True}

    connection, welcome = await greet(http, origin, ticket=ticket)
    assert await status(protocol.CALL_PATH, "POST", Authorization=f"Bearer {welcome['key']}") == 401
    assert (await ask(connection, "action", action="control/save", arguments={}))["error_code"] == "INVALID_ARGUMENT"
    for what, fields in (
        ("pictures", {"end": 10**6, "step": 1}),
        ("pictures", {"end": 9, "step": 0}),
        ("sound", {"end": 0}),
    ):
        assert (await ask(connection, what, start=0, **fields))["error_code"] == "INVALID_ARGUMENT"
    job = await served("preview/capture")
    [picture] = (await ask(connection, "job", job_id=job["job_id"]))["files"]
    assert await status(picture["url"]) == 200
    assert await status(picture["url"].partition("?")[0]) == await status(picture["url"].replace("/0?", "/1?")) == 403


async def test_a_daemon_whose_port_was_taken_moves_and_no_longer_knows_the_old_key(http, served):
    origin, ticket = new_link(served).split("/ui/#")
    connection, welcome = await greet(http, origin, ticket=ticket)
    await connection.close()
    port = served.client.status()["port"]
    served.stop()
    with socket.create_server((protocol.HOST, port)):
        moved = served.start().client.status()["port"]
    origin = f"http://{protocol.HOST}:{moved}"
    assert (await greet(http, origin, ticket=welcome["ticket"]))[1] == {"refused": True}
    connection, offer = await greet(http, origin, challenge="c")
    await connection.send_json({"proof": protocol.proof(welcome["key"], f"page {moved} {offer['challenge']}")})
    assert await connection.receive_json() == {"refused": True}
