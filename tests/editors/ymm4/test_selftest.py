import json

import pytest

from tests.support.processes import run_cli
from ymm4d.editors.ymm4.selftest import without_paths


def test_the_command_passes_on_the_stand_in_and_spares_the_users_project(stand_in, daemon, tmp_path):
    stand_in.add_text("私の作業", 0, 0)
    refused = run_cli("selftest")
    assert (refused.returncode, "unsaved edits" in refused.stdout + refused.stderr) == (1, True)
    stand_in.save()
    saved = stand_in.project.read_bytes()
    done = run_cli("selftest", "--report", tmp_path / "report.json")
    assert done.returncode == 0, done.stdout + done.stderr
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert [row["status"] for row in report["checks"]] == ["passed"] * 18
    assert (stand_in.state()["path"], stand_in.project.read_bytes()) == (str(stand_in.project), saved)
    assert [item["Text"] for item in stand_in.items()] == ["私の作業"]


async def test_a_ymm4_that_misbehaves_fails_just_those_checks_and_no_path_is_reported(stand_in, call, tmp_path):
    stand_in.switch(VoiceCache=False)
    stand_in.fail("frame")
    stand_in.project.unlink()
    report = await call("control/selftest", wait_seconds=200)
    failed = [row["check"] for row in report["checks"] if row["status"] == "failed"]
    assert (report["passed"], failed) == (False, ["frames", "go_back"])
    assert tmp_path.name not in json.dumps(report)


@pytest.mark.parametrize(
    "path", [r"C:\Users\山田 太郎\a.ymmp", "c:/Users/J. Doe/a.ymmp", r"\\nas\山田\a.ymmp", "/home/yamada/a.ymmp"]
)
def test_paths_are_taken_out_of_messages(path):
    assert without_paths(f"See get_info/project at http://127.0.0.1:8765 for '{path}'") == (
        "See get_info/project at http://127.0.0.1:8765 for '<path>"
    )
