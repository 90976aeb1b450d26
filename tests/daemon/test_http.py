import json
import stat
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest

from tests.support.processes import Daemon
from ymm4d import protocol
from ymm4d.daemon.main import LOG_BYTES
from ymm4d.home import Home

JOBS = json.dumps({"tool": "ymm4_interact", "arguments": {"action": "get_info", "sub_action": "jobs"}})


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Daemon(Home(tmp_path_factory.mktemp("home") / "new")) as daemon:
        yield daemon.start(YMM4D_EDITOR="file")


def post(daemon, body=JOBS, path=protocol.CALL_PATH, **headers):
    record = json.loads(daemon.home.daemon_connection.read_bytes())
    headers = {"Authorization": "Bearer {token}", **headers}
    with closing(HTTPConnection(protocol.HOST, record["port"], timeout=60)) as connection:
        connection.request("POST", path, body, {name: value.format_map(record) for name, value in headers.items()})
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def test_the_token_and_the_home_are_private(shared):
    assert stat.S_IMODE(shared.home.daemon_connection.stat().st_mode) == 0o600
    assert stat.S_IMODE(shared.home.root.stat().st_mode) == 0o700
    assert json.loads(shared.home.daemon_connection.read_bytes())["token"] not in shared.log()


def test_it_listens_on_loopback_only(shared):
    listening = [each for each in psutil.Process(shared.process.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


@pytest.mark.parametrize("headers", [{}, {"Origin": "http://127.0.0.1:{port}"}, {"Host": "localhost:{port}"}])
def test_its_own_clients_are_answered(shared, headers):
    status, reply = post(shared, **headers)
    assert (status, reply["success"], reply["jobs"]) == (200, True, [])


@pytest.mark.parametrize("path", [protocol.CALL_PATH, protocol.STOP_PATH, "/unknown"])
@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Authorization": ""}, (401, "UNAUTHORIZED")),
        ({"Authorization": "Bearer {token}x"}, (401, "UNAUTHORIZED")),
        ({"Authorization": "Bearer é"}, (401, "UNAUTHORIZED")),
        ({"Host": "rebound.invalid:{port}"}, (403, "FORBIDDEN")),
        ({"Origin": "http://page.invalid"}, (403, "FORBIDDEN")),
        ({"Origin": "http://127.0.0.1:1"}, (403, "FORBIDDEN")),
        ({"Origin": "null"}, (403, "FORBIDDEN")),
    ],
)
def test_strangers_are_refused(shared, path, headers, expected):
    status, reply = post(shared, path=path, **headers)
    assert (status, reply["error_code"]) == expected
    assert shared.client.status()


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"\xff", b'{"tool": 1}', b'{"tool": "x", "arguments": []}', b"[" * 100_000]
)
def test_a_malformed_request_gets_a_coded_error(shared, body):
    status, reply = post(shared, body)
    assert (status, reply["error_code"]) == (400, "INVALID_ARGUMENT")


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_request_is_refused(shared, chunked):
    body = b" " * (protocol.MAX_REQUEST_BYTES + 1)
    status, reply = post(shared, iter([body]) if chunked else body)
    assert (status, reply["error_code"]) == (413, "REQUEST_TOO_LARGE")


@pytest.mark.parametrize(
    ("value", "code"),
    [("x" * protocol.MAX_REQUEST_BYTES, "REQUEST_TOO_LARGE"), ("\ud842", "INVALID_ARGUMENT")],
    ids=["oversized", "half a character"],
)
def test_the_client_reports_what_cannot_be_sent_as_not_done(shared, value, code):
    reply = shared.reply_now("control/new", path=value)
    assert (reply["error_code"], reply["outcome_unknown"]) == (code, False)
    assert shared.reply_now("get_info/jobs")["count"] == 0


def test_the_log_rotates(daemon):
    daemon.home.logs.mkdir()
    (daemon.home.logs / "daemon.log").write_bytes(b"." * LOG_BYTES)
    daemon.start().stop()
    assert (daemon.home.logs / "daemon.log.1").stat().st_size == LOG_BYTES
    assert daemon.log().endswith("Stopped\n")
    assert not daemon.home.daemon_connection.exists()
