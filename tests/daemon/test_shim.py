import asyncio
import base64
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import MCPError

from tests.support.dotnet import USER_CACHE
from tests.support.processes import YMM4D, daemons_of, mcp_client
from ymm4d.actions.catalogue import GENERATED
from ymm4d.files import bundled_path
from ymm4d.shim import skills
from ymm4d.shim.content import as_result

TOOLS = json.loads((GENERATED / "tools.json").read_bytes())
SKILLS = sorted(path.parent.name for path in bundled_path("skills").glob("*/SKILL.md"))


async def test_tools_and_skills_are_served_without_a_daemon(daemon):
    async with mcp_client() as call:
        listed = (await call.client.list_tools()).tools
        assert [(tool.name, tool.input_schema) for tool in listed] == [(t["name"], t["inputSchema"]) for t in TOOLS]

        resources = (await call.client.list_resources()).resources
        prompts = (await call.client.list_prompts()).prompts
        assert [each.name for each in resources] == [each.name for each in prompts] == SKILLS
        assert all(each.title and each.description for each in (*resources, *prompts))
        skill = (await call.client.read_resource("ymm4://skills/kaisetsu")).contents[0].text
        prompt = await call.client.get_prompt("kaisetsu", {"theme": "𠮷野の桜", "duration_seconds": "１８０"})
        assert prompt.messages[0].content.text.startswith(skill)
        assert "𠮷野の桜" in prompt.messages[0].content.text
        with pytest.raises(MCPError, match="no skill"):
            await call.client.read_resource("ymm4://skills/../README")
    assert not daemons_of(daemon.home)


@pytest.mark.parametrize(
    "arguments",
    [{}, {"theme": " "}, {"theme": "a", "length": "1"}, *({"theme": "a", "duration_seconds": n} for n in "0x")],
)
def test_a_prompt_refuses_bad_arguments(arguments):
    with pytest.raises(MCPError, match=r"theme|duration_seconds"):
        skills.get_prompt("kaisetsu", arguments)


async def test_a_job_survives_a_cancelled_call_and_a_closed_client(waiting_daemon, tmp_path):
    daemon, reports, go = waiting_daemon.start(), asyncio.Queue(), tmp_path / "go"

    async def on_progress(*report):
        reports.put_nowait(report)

    async with mcp_client(PYTHONIOENCODING="cp932") as call:
        waiting = asyncio.create_task(call("test_wait", until=go, message="𠮷🎉～", on_progress=on_progress))
        while not (first := await reports.get())[2].endswith("𠮷🎉～"):
            pass
        assert first[:2] == (50, 100)
        assert (await reports.get())[0] > 50  # A job that stands still keeps the client's idle timer at bay.
        [job] = (await call("get_info/jobs"))["jobs"]
        assert '"message":"𠮷🎉～"' in call.last_result.content[0].text
        await call.fails("INVALID_ARGUMENT", "get_info/jobs", limt=1)
        waiting.cancel()
        polling = asyncio.create_task(call("get_info/job", job_id=job["job_id"], wait_seconds=600))
        await call("get_info/jobs")
    await asyncio.gather(waiting, polling, return_exceptions=True)

    assert (await daemon("get_info/job", job_id=job["job_id"]))["status"] == "running"
    go.touch()
    assert (await daemon("get_info/job", job_id=job["job_id"], wait_seconds=60))["result"] == {"echo": "𠮷🎉～"}


def test_pictures_are_attached_with_labels_until_the_reply_is_full(tmp_path):
    rows = [{"path": str(tmp_path / f"{number}.png"), "label": f"コマ {number}"} for number in range(5)]
    for row in rows[1:]:
        Path(row["path"]).write_bytes(os.urandom(222_000))
    result = as_result({"success": True, "images": rows})
    assert len(result.model_dump_json().encode()) < 900_000
    assert [block.text for block in result.content[1::2]] == ["コマ 1", "コマ 2", "コマ 3"]
    assert base64.b64decode(result.content[2].data) == Path(rows[1]["path"]).read_bytes()
    left_out = json.loads(result.content[0].text)["images_not_attached"]
    assert [row["path"] for row in left_out] == [rows[0]["path"], rows[4]["path"]]
    # A picture that was polled for is attached too.
    assert len(as_result({"success": True, "request": {}, "result": {"images": rows[1:2]}}).content) == 3
    assert len(as_result({"success": True, "result": "what a reflected method returned"}).content) == 1


def test_the_shim_and_the_commands_load_no_heavy_library():
    code = "import sys, ymm4d.cli.commands.jobs, ymm4d.cli.commands.call; {}print(*sys.modules)"

    def loaded(more):
        return set(subprocess.check_output([sys.executable, "-c", code.format(more)], encoding="utf-8").split())

    assert not loaded("") & {"asyncio", "pydantic", "orjson", "psutil", "filelock"}
    assert not loaded("import ymm4d.shim.server; ") & {"aiohttp", "sqlalchemy", "av", "numpy", "PIL", "google.genai"}


def test_the_inspector_finds_the_schemas_portable_and_calls_a_tool(daemon):
    path = os.pathsep.join([str(USER_CACHE / "ymm4d-tools" / "bin"), os.environ["PATH"]])
    inspector = shutil.which("mcp-inspector", path=path)
    if not inspector:
        pytest.skip("needs Node 24 and `npm install --global @modelcontextprotocol/inspector`")
    settings = daemon.home.root / "inspector.json"
    server = {"command": YMM4D[0], "args": [*YMM4D[1:], "mcp"], "env": {"YMM4D_HOME": str(daemon.home.root)}}
    settings.write_text(json.dumps({"mcpServers": {"ymm4d": server}}), encoding="utf-8")

    def inspect(*arguments):
        command = [inspector, "--cli", "--config", settings, "--server", "ymm4d", *arguments]
        environment = {**os.environ, "PATH": path, "HOME": str(daemon.home.root)}
        environment["MCP_INSPECTOR_SECRET_STORE"] = "memory"  # Or it looks for the user's keychain.
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        assert "ymm4_" not in done.stderr  # Where --strict reports on a tool.
        return json.loads(done.stdout)

    assert len(inspect("--method", "tools/list", "--strict")["tools"]) == len(TOOLS)
    call = ["--tool-name", "ymm4_interact", "--tool-arg", "action=get_info", "sub_action=jobs", "limit=1"]
    assert json.loads(inspect("--method", "tools/call", *call)["content"][0]["text"])["count"] == 0
    assert daemon.client.status()  # It has outlived the shim that started it.
