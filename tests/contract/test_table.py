"""Reaches every action, and every error code of the tool contract's editing, plan and job sections, through the shim.

Each subject has a file `rows_<subject>.py` in this folder, which is found by its name and holds:

    ROWS = [
        Row("edit_item/shift", {"delta": 5}, expect={"movedCount": 0}),
        Row("edit_item/shift", two_items_about_to_collide, code="OVERLAP"),
    ]
    CANNOT_ARISE = ["ADD_FAILED"]  # Optional. Each needs its reason in a page under docs/.

- `arguments` is a dict, or a function (async or not) of a `World` that prepares things and returns the dict.
- `expect` holds fields that the reply must have, or is a function of the reply that returns true.
- `code` is the error_code of a call that must fail. Every action needs a row without one, and such a
  row's reply must have what result_fields.py lists.
- `listed` is a code that a preview must have among its `warnings`.
- `finish=True` waits for the job that the call returns, and judges the job instead.
- `project=False`, on a file's first row, runs before any project is open.
- `editor="ymm4"` runs in the stand-in (`w.stand_in`), which is started again if a row has ended it.

The rows of one file and editor share a home, a shim and a daemon. Each starts in a folder of its own, with an empty,
saved 320x180 project at 30 fps. `CONFIG = "..."` in a file becomes its config.toml, and `ENVIRONMENT = {...}` is given
to its shim. Run one file with `pytest tests/contract -k rows_items`.
"""

import importlib
import inspect
import json
import traceback
from pathlib import Path

import pytest
from mcp import MCPError

from tests.contract.result_fields import missing_fields
from tests.contract.table import World
from tests.support.processes import Daemon, mcp_client
from ymm4d.actions.catalogue import GENERATED, modules_by_action

ROOT = Path(__file__).parents[2]
SUBJECTS = {
    path.stem: importlib.import_module(f"tests.contract.{path.stem}")
    for path in sorted(Path(__file__).parent.glob("rows_*.py"))
}
ROWS = [row for subject in SUBJECTS.values() for row in subject.ROWS]
CANNOT_ARISE = {code for subject in SUBJECTS.values() for code in getattr(subject, "CANNOT_ARISE", ())}

CONTRACT_CODES = """
    INVALID_ARGUMENT REVISION_CONFLICT ITEM_NOT_FOUND ITEM_ID_AMBIGUOUS ITEMS_UNAVAILABLE NO_TIMELINE EDIT_BUSY
    FILE_NOT_FOUND FILE_EXISTS DIRECTORY_NOT_FOUND
    ADD_FAILED ADD_NOT_VERIFIED TIMELINE_CHANGED PROPERTY_VERIFY_FAILED KEYFRAME_UNSUPPORTED KEYFRAME_METHOD_UNAVAILABLE
    FACE_PARAM_INVALID
    PROJECT_FPS_UNAVAILABLE SCRIPT_PARTIAL_FAILURE SCRIPT_REQUEST_FAILED VOICE_LENGTH_UNKNOWN VOICE_PLACEMENT_UNVERIFIED
    SCRIPT_VERIFY_FAILED
    PROJECT_SAVE_REQUIRED BGM_ITEM_NOT_FOUND VOICE_ITEM_NOT_FOUND BGM_VOLUME_UNSUPPORTED BGM_HAS_EXISTING_KEYFRAMES
    BGM_BACKUP_REQUIRED BGM_DUCKING_SNAPSHOT_CONFLICT BGM_DUCKING_PARTIAL BGM_DUCKING_OUTCOME_UNKNOWN
    BGM_DUCKING_VERIFY_FAILED JUMP_OUTSIDE_ITEM TACHIE_ITEM_NOT_FOUND TACHIE_HAS_EXISTING_Y_KEYFRAMES
    TACHIE_HAS_EXISTING_X_KEYFRAMES TACHIE_BACKUP_REQUIRED TACHIE_JUMP_PARTIAL TACHIE_JUMP_OUTCOME_UNKNOWN
    TACHIE_JUMP_VERIFY_FAILED FACE_ITEM_NOT_FOUND EXPRESSION_UPDATE_FAILED EXPRESSION_OUTCOME_UNKNOWN
    SOURCE_MISSING CHARACTER_UNKNOWN OVERLAP PROJECT_SETTINGS_MISMATCH PLAN_HASH_MISMATCH
    SNAPSHOT_HASH_MISMATCH BINDINGS_UNAVAILABLE IDEMPOTENCY_KEY_CONFLICT EDIT_STATE_CONFLICT SOURCE_CHECK_UNAVAILABLE
    EDIT_PARTIAL_FAILURE EDIT_REQUEST_FAILED SCENE_BOUNDARY_CONFLICT EDIT_VERIFY_FAILED BINDINGS_NOT_SAVED
    BACKUP_FAILED UNSAVED_CHANGES PROJECT_SAVE_STATE_UNKNOWN CHECKPOINT_NOT_FOUND CHECKPOINT_PROJECT_MISMATCH
    JOB_NOT_FOUND JOB_NOT_RESUMABLE JOB_INTERRUPTED
    EXPORT_METHOD_UNAVAILABLE EXPORT_DIALOG_REQUIRED EXPORT_TIMEOUT EXPORT_FILE_MISSING EXPORT_FILE_EMPTY
    EXPORT_VERIFY_FAILED
    TEMPLATE_NOT_FOUND TEMPLATE_DESTINATION_UNAVAILABLE CURRENT_PROJECT_NOT_SAVED TEMPLATE_OPEN_FAILED
    TEMPLATE_OPEN_NOT_VERIFIED TEMPLATE_SAVE_FAILED TEMPLATE_VERIFY_FAILED
"""
PREVIEW_CODES = "SOURCE_MISSING CHARACTER_UNKNOWN OVERLAP CONTENT_STATE_CONFLICT PROJECT_SETTINGS_MISMATCH EXTRA_ITEM"
SKILLS = {
    "chaban": "ゆっくり茶番",
    "jikkyou": "ゆっくり実況",
    "kaisetsu": "ゆっくり解説",
    "story": "ゆっくりストーリー",
}


def test_every_action_has_a_row_that_succeeds():
    assert sorted(modules_by_action().keys() - {row.action for row in ROWS if not row.code}) == []


def test_every_contract_code_has_a_row_or_cannot_arise():
    reached = {row.code for row in ROWS}
    assert sorted(set(CONTRACT_CODES.split()) - reached - CANNOT_ARISE) == []
    assert reached & CANNOT_ARISE == set()


def test_every_code_of_a_preview_has_a_row():
    assert sorted(set(PREVIEW_CODES.split()) - {row.listed for row in ROWS}) == []


async def test_every_skill_is_a_resource_and_a_prompt(home):
    request = {"theme": "虹", "video_path": "C:/映像.mp4", "duration_seconds": "180"}
    async with mcp_client() as call:
        resources, prompts = (await call.client.list_resources()).resources, (await call.client.list_prompts()).prompts
        assert {str(each.uri): each.mime_type for each in resources} == {
            f"ymm4://skills/{name}": "text/markdown" for name in SKILLS
        }
        assert {each.name: each.title for each in prompts} == SKILLS
        for prompt in prompts:
            assert {each.name: each.required for each in prompt.arguments} == {
                name: name == "theme" for name in request
            }
            skill = (await call.client.read_resource(f"ymm4://skills/{prompt.name}")).contents[0].text
            text = (await call.client.get_prompt(prompt.name, request)).messages[0].content.text
            assert text.startswith(skill)
            for wanted in (*request.values(), "get_info/characters", "Dry-run", "validate"):
                assert wanted in text.removeprefix(skill)
            for wrong in ({}, {**request, "duration_seconds": "0"}, {**request, "length": "1"}):
                with pytest.raises(MCPError):
                    await call.client.get_prompt(prompt.name, wrong)


def test_codes_that_cannot_arise_are_explained_and_never_raised():
    docs = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "ymm4d").rglob("*.py"))
    assert sorted(code for code in CANNOT_ARISE if f"`{code}`" not in docs or f'"{code}"' in source) == []


def test_tool_schemas_stay_under_25_kb():
    tools = json.loads((GENERATED / "tools.json").read_bytes())
    assert len(json.dumps(tools, ensure_ascii=False, separators=(",", ":")).encode()) < 25_000


@pytest.mark.parametrize(
    ("name", "editor"), sorted({(name, row.editor) for name, subject in SUBJECTS.items() for row in subject.ROWS})
)
async def test_rows(name, editor, home, tmp_path, request):
    subject = SUBJECTS[name]
    home.config.write_text(getattr(subject, "CONFIG", ""), encoding="utf-8")
    stand_in = request.getfixturevalue("stand_in") if editor == "ymm4" else None
    failures = []
    with Daemon(home) as daemon:
        async with mcp_client(**getattr(subject, "ENVIRONMENT", {})) as call:
            for number, row in enumerate(row for row in subject.ROWS if row.editor == editor):
                world = World(call, tmp_path / f"row{number}", home, daemon, stand_in)
                try:
                    await run(row, world)
                except AssertionError:
                    failures.append(f"{row}\n{traceback.format_exc(limit=-2)}")
    assert not failures, "\n".join(failures)


def ready(stand_in):
    """Without what the row before left behind."""
    if not stand_in.running:
        stand_in.start()
    stand_in.release("open")
    stand_in.ignore_writes()
    if stand_in.state()["dialog"]:
        stand_in.close_dialog()


async def run(row, world):
    world.folder.mkdir()
    if world.stand_in:
        ready(world.stand_in)
    if row.project:
        await world.call("control/new", path=world.project, width=320, height=180, force=True, editor=row.editor)
    arguments = row.arguments(world) if callable(row.arguments) else row.arguments
    reply = await world.call.reply(row.action, **(await arguments if inspect.isawaitable(arguments) else arguments))
    if world.stand_in and row.code == "JOB_INTERRUPTED":
        world.stand_in.kill()  # Its sockets close before it is seen to have ended.
    if row.finish and reply["success"]:
        reply = await world.call.reply("get_info/job", job_id=reply["job_id"], wait_seconds=120)
    if row.code:
        assert (reply["success"], reply.get("error_code")) == (False, row.code), reply
        assert reply["error"] and {type(reply["retryable"]), type(reply["outcome_unknown"])} == {bool}, reply
    else:
        assert reply["success"], reply
        assert missing_fields(row.action, reply) == []
    if row.listed:
        assert row.listed in [each["code"] for each in reply["warnings"]], reply
        assert reply["passed"] == (row.listed == "EXTRA_ITEM"), reply
    if callable(row.expect):
        assert row.expect(reply), reply
    elif row.expect:
        assert {key: reply.get(key, "absent") for key in row.expect} == row.expect, reply
