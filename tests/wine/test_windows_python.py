"""The shim, the daemon and the file editor on Windows Python with code page 932, under Wine."""

import json
import os
import socket
import struct

import av
import mcp

from tests.support.plans import line, plan
from tests.support.processes import McpCaller, wait_for
from tests.support.wine import python_command, run_python, started_daemons, windows_daemon, windows_path
from ymm4d.protocol import HOST

# Code page 932 has none of the first four, and the second byte of 表 is a backslash.
AWKWARD = "🎉—♥𠮷〜表"


def saved_lines(project):
    items = json.loads(project.read_text(encoding="utf-8-sig"))["Timelines"][0]["Items"]
    return [item["Serif"] for item in sorted(items, key=lambda item: item["Frame"])]


def abandon_connections(port):
    """As clients do that are killed while they connect."""
    for _ in range(60):
        with socket.create_connection((HOST, port)) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


async def test_a_video_is_made_through_the_shim_across_a_kill_of_the_daemon(windows_home, tmp_path):
    assert run_python("-c", "import locale; print(locale.getencoding(), end='')").stdout == b"cp932"
    project, video = tmp_path / f"{AWKWARD}.ymmp", tmp_path / f"{AWKWARD}.mp4"
    [program, *arguments] = python_command("-m", "ymm4d", "mcp")
    async with mcp.Client(mcp.StdioServerParameters(command=program, args=arguments, env=dict(os.environ))) as client:
        call = McpCaller(client)
        await call("control/new", path=f'"{windows_path(project)}"', fps=10, width=128, height=96)
        await call("apply_edit", plan=plan([line("a", AWKWARD)], [line("b", "さようなら")]))
        [daemon] = started_daemons(windows_home)
        daemon.kill()
        wait_for(lambda: not started_daemons(windows_home))

        assert [item["text"] for item in (await call("get_info/items"))["items"]] == [AWKWARD, "さようなら"]
        await call("control/save")
        exported = await call.result("control/export", path=windows_path(video))

    assert saved_lines(project) == [AWKWARD, "さようなら"]
    with av.open(video) as file:
        assert sum(1 for _ in file.decode(video=0)) == exported["frames"] > 0
    listed = run_python("-m", "ymm4d", "call", "ymm4_interact", '{"action": "get_info", "sub_action": "items"}')
    assert json.loads(listed.stdout)["items"][0]["text"] == AWKWARD, listed
    assert run_python("-m", "ymm4d", "daemon", "stop").returncode == 0
    wait_for(lambda: not started_daemons(windows_home))


def test_a_plan_and_a_save_happen_once_across_kills_and_dying_clients(windows_home, tmp_path):
    project, lines = tmp_path / "動画.ymmp", [f"{AWKWARD}{number}" for number in range(3)]
    with windows_daemon(windows_home) as daemon:
        daemon.start(fault="commit.sent:2")
        assert daemon.reply_now("control/new", path=windows_path(project))["success"]
        scenes = [[line(f"l{number}", text)] for number, text in enumerate(lines)]
        assert not daemon.reply_now("apply_edit", plan=plan(*scenes))["success"]
        daemon.wait_for_death()
        daemon.start(fault="file.save.written")
        assert not daemon.reply_now("control/save")["success"]
        daemon.wait_for_death()
        assert saved_lines(project) == []
        daemon.start()
        abandon_connections(daemon.client.status()["port"])
        wait_for(daemon.client.status)
        wait_for(lambda: {job["status"] for job in daemon.reply_now("get_info/jobs")["jobs"]} == {"completed"})

    assert saved_lines(project) == lines
