"""Who may call the plugin, and what the daemon says when it cannot."""

import asyncio
import copy
import http.client
import json
import stat
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from tests.support.editors import REIMU, make
from tests.support.processes import wait_for
from tests.support.standin import StandIn
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.messages import for_person
from ymm4d.timeline.changes import Change


def ask(connection, operation, body=b"", method="POST", **headers):
    with closing(http.client.HTTPConnection(urlsplit(connection["url"]).netloc, timeout=30)) as client:
        client.request(method, f"/{operation}", body, {name.replace("_", "-"): text for name, text in headers.items()})
        response = client.getresponse()
        return response.status, json.loads(response.read())


async def interruption(attempt):
    with pytest.raises(Interruption) as error:
        await attempt
    return error.value


async def status_after_a_change(editor, changed):
    """Asks only when told of a change, as a waiting job does."""
    while True:
        await asyncio.wait_for(changed.wait(), 60)
        changed.clear()
        try:
            return await editor.status()
        except Interruption:
            continue


def test_only_a_program_with_this_runs_token_is_answered(stand_in, home):
    first = stand_in.connection()
    bearer = f"Bearer {first['token']}"
    assert urlsplit(first["url"]).hostname == "127.0.0.1"
    assert stat.S_IMODE(home.plugin_connection.stat().st_mode) == 0o600
    assert ask(first, "ping", Authorization=bearer) == (200, {"protocol": first["protocol"]})
    assert ask(first, "status")[0] == ask(first, "status", Authorization=bearer[:-1])[0] == 401
    assert ask(first, "status", Authorization=bearer, Origin="null")[0] == 403
    assert ask(first, "status", Authorization=bearer, Sec_Fetch_Site="same-origin")[0] == 403
    assert ask(first, "status", method="GET", Authorization=bearer)[0] == 405
    for body in (b"", b"{", b"null", b"{}", b'{"changes": 3}'):
        assert ask(first, "commit", body, Authorization=bearer)[1]["code"] == "INVALID_ARGUMENT"
    assert ask(first, "dance", Authorization=bearer)[1]["code"] == "UNKNOWN_OPERATION"
    stand_in.stop()
    assert not home.plugin_connection.exists()
    assert ask(stand_in.start().connection(), "ping", Authorization=bearer)[0] == 401
    assert not stand_in.errors()


def test_a_port_that_is_taken_gives_way_to_a_free_one(stand_in, tmp_path):
    taken = urlsplit(stand_in.connection()["url"]).port
    with StandIn(tmp_path / "other") as other:
        assert urlsplit(other.start(port=taken).connection()["url"]).port != taken


async def test_ymm4_going_and_coming_back_is_announced(stand_in, editor, changed):
    before = await status_after_a_change(editor, changed)
    stand_in.kill()
    error = await interruption(editor.snapshot())
    assert (error.code, "Start YMM4" in error.message) == ("YMM4_NOT_RUNNING", True)
    stand_in.start(stand_in.project)
    after = await status_after_a_change(editor, changed)
    assert (after.pin, after.epoch != before.epoch) == (before.pin, True)


@pytest.mark.parametrize(
    ("content", "override", "code"),
    [
        (None, "", "YMM4_NOT_RUNNING"),
        ("{", "", "YMM4_NOT_RUNNING"),
        ('{"url": "http://127.0.0.1:8765", "token": "t", "protocol": 0}', "", "PLUGIN_TOO_OLD"),
        ('{"url": "http://127.0.0.1:8765", "token": "t", "protocol": 999}', "", "PLUGIN_TOO_NEW"),
        (None, "http://ymm4.invalid:8765", "CONFIG_INVALID"),
        (None, "8765", "CONFIG_INVALID"),
    ],
)
async def test_a_plugin_that_cannot_be_used_is_told_apart(editor, home, monkeypatch, tmp_path, content, override, code):
    monkeypatch.setenv("YMM4_API_BASE", override)
    if content:
        home.plugin_connection.write_text(content, encoding="utf-8")
    with pytest.raises(Ymm4dError) as error:
        await editor.status()
    assert error.value.code == code


async def test_the_address_that_ymm4mcp_used_finds_the_plugin(stand_in, editor, monkeypatch):
    monkeypatch.setenv("YMM4_API_BASE", f"http://localhost:{urlsplit(stand_in.connection()['url']).port}/api")
    assert (await editor.status()).pin.path == str(stand_in.project)


async def test_a_dialog_is_named_and_its_closing_announced(stand_in, editor, changed):
    base, item = await editor.snapshot(), await make(editor, "TextItem", "文")
    stand_in.show_dialog("保存しますか")
    error = await interruption(editor.commit("behind a dialog", base, [Change(None, item)]))
    assert (error.code, "保存しますか" in error.message) == ("YMM4_DIALOG_OPEN", True)
    assert "「保存しますか" in for_person(error.message, "ja")
    stand_in.close_dialog()
    await status_after_a_change(editor, changed)
    assert not await editor.settle("behind a dialog")
    assert not stand_in.items()


async def test_a_commit_that_a_hung_ymm4_never_began_does_not_land_later(stand_in, editor, changed):
    base, item = await editor.snapshot(), await make(editor, "TextItem", "文")
    stand_in.hang()
    assert (await interruption(editor.commit("hung", base, [Change(None, item)]))).code == "YMM4_BUSY"
    stand_in.resume()
    await status_after_a_change(editor, changed)
    assert not stand_in.items()
    assert not await editor.settle("hung")


@pytest.mark.parametrize("damage", [None, b"", b'{"url": "http://127.0'])
async def test_a_connection_file_that_is_lost_is_written_again(stand_in, editor, home, damage):
    path, whole = home.plugin_connection, home.plugin_connection.read_bytes()
    if damage is None:
        path.unlink()
    else:
        path.write_bytes(damage)
    await asyncio.to_thread(wait_for, lambda: path.exists() and path.read_bytes() == whole)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert (await editor.status()).pin.path == str(stand_in.project)


async def test_the_cast_is_saved_unasked_when_it_is_first_seen_and_when_it_changes(stand_in, editor, home, tmp_path):
    def is_saved(name):
        path = home.root / "cast.json"
        return path.exists() and name in [each["Name"] for each in json.loads(path.read_bytes())]

    await asyncio.to_thread(wait_for, lambda: is_saved(REIMU))
    other = tmp_path / "other.ymmp"
    other.write_text(json.dumps({"Timelines": [], "Characters": [{"Name": "新入り"}]}), encoding="utf-8")
    stand_in.open(other)
    await asyncio.to_thread(wait_for, lambda: is_saved("新入り"))


def test_a_second_ymm4_waits_until_the_first_has_gone(stand_in, home):
    first = stand_in.connection()
    second = copy.copy(stand_in)
    second.process, second._rename = None, lambda names: None
    with second.start():
        assert stand_in.connection() == first
        stand_in.kill()
        assert wait_for(lambda: stand_in.connection()["pid"] == second.process.pid)
